package site

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// Skipped is a file or an address that a crawl left out, and why.
type Skipped struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// IsIgnored reports a document or folder that was left out only because git ignores it.
func (s Skipped) IsIgnored() bool { return s.Reason == fetch.ErrIgnored.Error() }

// IsOtherEdition reports a page that was left out for its version or its language.
func (s Skipped) IsOtherEdition() bool { return s.Reason == otherVersion || s.Reason == otherLanguage }

// Why a file or an address is not read.
const (
	noDocument    = "it is no document"
	isGenerated   = "it is a generator's index, or its copy of a source"
	otherVersion  = "it is of another version"
	otherLanguage = "it is in another language"
	// SameText is the reason for a page that was read, and is not kept.
	SameText = "another page has the same text"
)

// ListFolder returns the addresses of a folder's documents in order of name, each in its best format only, and all that is left out.
func ListFolder(ctx context.Context, client *fetch.Client, folder *fetch.Folder) (addresses []string, skipped []Skipped, err error) {
	err = client.Walk(ctx, folder, func(address string, passed error) {
		switch {
		case passed == nil:
			addresses = append(addresses, address)
		case strings.HasSuffix(address, "/") || extract.DocumentRank(address, nil) != extract.NoDocument:
			skipped = append(skipped, Skipped{address, passed.Error()})
		default:
			skipped = append(skipped, Skipped{address, noDocument})
		}
	})
	addresses, others := folderScope(folder.URL()).Documents(addresses, openingOf)
	return addresses, append(skipped, others...), err
}

// Documents returns those of some files that are documents, each in its best format only. opening gives a file's first bytes.
func (s Scope) Documents(files []string, opening func(address string) []byte) (addresses []string, skipped []Skipped) {
	type copyOf struct {
		place int
		rank  extract.Rank
	}
	best := map[string]copyOf{}
	for _, address := range files {
		name := strings.TrimSuffix(address, ".gz")
		name = strings.TrimSuffix(name, path.Ext(name))
		rank := extract.DocumentRank(path.Base(address), func() []byte { return opening(address) })
		// A mirror of a site keeps the names of its pages, such as node.js.
		if rank == extract.NoDocument && slices.Contains([]string{"", ".js"}, path.Ext(address)) && isHTML(opening(address)) {
			name, rank = address, extract.DocumentRank(".html", nil)
		}
		switch known, seen := best[name]; {
		case rank == extract.NoDocument:
			skipped = append(skipped, Skipped{address, noDocument})
		case s.isGenerated(address):
			skipped = append(skipped, Skipped{address, isGenerated})
		case !seen:
			best[name], addresses = copyOf{len(addresses), rank}, append(addresses, address)
		default:
			if rank > known.rank {
				best[name], addresses[known.place], address = copyOf{known.place, rank}, address, addresses[known.place]
			}
			skipped = append(skipped, Skipped{address, "it is read in another format"})
		}
	}
	return addresses, skipped
}

func isHTML(opening []byte) bool {
	start := bytes.ToLower(bytes.TrimSpace(opening))
	return bytes.HasPrefix(start, []byte("<!doctype html")) || bytes.HasPrefix(start, []byte("<html"))
}

func openingOf(address string) []byte {
	file, err := os.Open(fetch.PathOf(address))
	if err != nil {
		return nil
	}
	defer file.Close()
	opening, _ := io.ReadAll(io.LimitReader(file, 4096))
	return opening
}
