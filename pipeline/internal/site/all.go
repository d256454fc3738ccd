package site

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
)

// ReadAll calls visit with each page of a site or folder, at most limit of them if that is positive.
// Pages that cannot be read are in the account. The error is the root's, visit's or the context's.
func ReadAll(ctx context.Context, reader *read.Reader, root string, limit int, visit func(*read.Page) error) (Account, error) {
	root, err := reader.Client().Take(root)
	if err != nil {
		return Account{}, err
	}
	if limit <= 0 {
		limit = math.MaxInt32 / 4
	}
	if fetch.IsFolder(root) {
		return readFolder(ctx, reader, root, limit, visit)
	}
	// Index pages and dead links cost requests too, and a site can make up addresses without end.
	const surveyRequests = 40
	crawl := NewCrawl(ctx, reader, surveyRequests+3*limit)
	survey, err := crawl.Survey(root)
	if err != nil {
		return Account{}, err
	}
	return crawl.All(survey.Pages, limit, visit)
}

// readFolder reads some files at a time, and visits them in order of name.
func readFolder(ctx context.Context, reader *read.Reader, root string, limit int, visit func(*read.Page) error) (account Account, err error) {
	folder := fetch.NewFolder(root)
	addresses, skipped, err := ListFolder(ctx, reader.Client(), folder)
	if err != nil {
		return account, err
	}
	candidates := make([]Candidate, len(addresses))
	for i, address := range addresses {
		candidates[i].URL = address
	}
	others, _ := folderScope(folder.URL()).OtherEditions(candidates, Edition{})
	isOther := map[string]bool{}
	for _, other := range others {
		isOther[other.URL] = true
	}
	addresses = slices.DeleteFunc(addresses, func(address string) bool { return isOther[address] })
	account.Skipped = slices.Concat(skipped, others)
	account.Left = max(0, len(addresses)-limit)
	texts := map[string]bool{}
	for some := range slices.Chunk(addresses[:len(addresses)-account.Left], 2*fetch.MaxPerHost) {
		pages, faults := make([]*read.Page, len(some)), make([]error, len(some))
		var readers errgroup.Group
		for i, address := range some {
			readers.Go(func() error {
				pages[i], faults[i] = reader.Read(ctx, fetch.Request{URL: address, Within: folder})
				return ctx.Err()
			})
		}
		if err := readers.Wait(); err != nil {
			return account, err
		}
		for i, page := range pages {
			if faults[i] != nil {
				account.Failures = append(account.Failures, faults[i])
			} else if page.Note != "" || !texts[page.Clean.SanitizedHash] {
				texts[page.Clean.SanitizedHash] = true
				if err := visit(page); err != nil {
					return account, err
				}
			} else {
				account.Skipped = append(account.Skipped, Skipped{page.URL, SameText})
			}
		}
	}
	return account, nil
}
