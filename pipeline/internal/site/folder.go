package site

import (
	"context"
	"io"
	"os"
	"path"
	"strings"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// ListFolder returns the addresses of a folder's documents in order of name, each in its best format only.
func ListFolder(ctx context.Context, client *fetch.Client, folder string) ([]string, error) {
	scope := folderScope(folder)
	var addresses []string
	type copyOf struct {
		place int
		rank  extract.Rank
	}
	best := map[string]copyOf{}
	err := client.WalkFolder(ctx, string(scope), func(address string) error {
		rank := extract.DocumentRank(path.Base(address), func() []byte { return openingOf(address) })
		if rank == extract.NoDocument || scope.isGenerated(address) {
			return nil
		}
		name := strings.TrimSuffix(address, path.Ext(address))
		if known, seen := best[name]; !seen {
			best[name], addresses = copyOf{len(addresses), rank}, append(addresses, address)
		} else if rank > known.rank {
			best[name], addresses[known.place] = copyOf{known.place, rank}, address
		}
		return nil
	})
	return addresses, err
}

func openingOf(address string) []byte {
	name, _ := fetch.LocalPath(address)
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	opening, _ := io.ReadAll(io.LimitReader(file, 4096))
	return opening
}
