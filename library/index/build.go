package index

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/library"
)

// A batch is built in memory, so these bound the memory of a rebuild.
const (
	batchBytes   = 8 << 20
	batchEntries = 4096
	maxWorkers   = 4
	// smallBatch is the most files that are not worth sharing between workers.
	smallBatch = 64
)

// detail says how much of a file goes into a segment.
type detail int

const (
	withText    detail = iota
	withoutText        // readers go to the file for it
	namesOnly          // and the body's terms, which are not sanitized
)

// build is the work of turning files into segments.
type build struct {
	lib      *library.Library
	rules    ruleSet
	detail   detail
	progress func(done, total int)
	// store receives each batch. It may be called from several goroutines.
	store func(*builder, []library.File) error
}

func byPath(x, y library.File) int { return strings.Compare(x.Path, y.Path) }

func (b build) run(ctx context.Context, files []library.File) error {
	slices.SortFunc(files, byPath)
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)

	var mutex sync.Mutex
	done := 0
	advance := func() {
		mutex.Lock()
		defer mutex.Unlock()
		if done++; b.progress != nil && (done%smallBatch == 0 || done == len(files)) {
			b.progress(done, len(files))
		}
	}
	most := min(batchEntries, max(smallBatch, len(files)/workers+1))
	for rest := files; len(rest) > 0; {
		count, size := 0, int64(0)
		for ; count < min(len(rest), most) && size < batchBytes; count++ {
			size += rest[count].Size
		}
		batch := rest[:count]
		rest = rest[count:]
		group.Go(func() error {
			segment := newBuilder()
			for _, file := range batch {
				if err := ctx.Err(); err != nil {
					return err
				}
				doc, err := load(ctx, b.lib, b.rules, file, b.detail)
				if err != nil {
					return err
				}
				segment.add(doc, b.detail == withText)
				advance()
			}
			return b.store(segment, batch)
		})
	}
	return group.Wait()
}
