package index

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/library"
)

// overlay holds, in memory, segments for the files that the index lacks. A
// server over a store without an index so sanitizes each file once.
type overlay struct {
	detail detail

	mutex    sync.Mutex
	rules    uint32
	segments []*memorySegment
}

type memorySegment struct {
	info  segmentInfo
	bytes []byte
	files []library.File // by number
}

// overlayTexts is the most files whose text is kept in memory.
const overlayTexts = 10_000

// cover adds segments to the view that hold exactly the given files.
func (o *overlay) cover(ctx context.Context, view *View, files map[string]library.File) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.rules != view.rules.fingerprint {
		o.rules, o.segments = view.rules.fingerprint, nil
	}
	var open segments
	behind := map[*segment]*memorySegment{}
	add := func(s *memorySegment) *segment {
		opened := &segment{segmentInfo: s.info, table: table.Open(bytes.NewReader(s.bytes), s.info.root)}
		open, behind[opened] = append(open, opened), s
		return opened
	}
	for _, s := range o.segments {
		opened := add(s)
		for number, file := range s.files {
			if wanted, ok := files[file.Path]; ok && sameFile(wanted, file) {
				delete(files, file.Path)
			} else if err := opened.kill(number); err != nil {
				return err
			}
		}
	}
	open = slices.DeleteFunc(open, func(s *segment) bool { return s.totals.live == 0 })

	// Only what earlier reads left is merged: a command that reads once gains nothing by it.
	for sources := nextMerge(open); sources != nil && len(files) > 0; sources = nextMerge(open) {
		merged, err := inMemory(func(out io.Writer) (segmentInfo, error) { return merge(ctx, sources, out) })
		if err != nil {
			return err
		}
		for _, source := range sources {
			for number, file := range behind[source].files {
				if !source.isDead(number) {
					merged.files = append(merged.files, file)
				}
			}
		}
		slices.SortFunc(merged.files, byPath)
		open = slices.DeleteFunc(open, func(s *segment) bool { return slices.Contains(sources, s) })
		add(merged)
	}

	detail := o.detail
	if len(files) > overlayTexts {
		detail = max(detail, withoutText)
	}
	var mutex sync.Mutex
	err := build{lib: view.lib, rules: view.rules, detail: detail, store: func(b *builder, batch []library.File) error {
		built, err := inMemory(b.writeTo)
		built.files = batch
		mutex.Lock()
		defer mutex.Unlock()
		add(built)
		return err
	}}.run(ctx, slices.Collect(maps.Values(files)))

	o.segments = nil
	for _, s := range open {
		o.segments = append(o.segments, behind[s])
		view.segments.append(s)
	}
	return err
}

func inMemory(write func(io.Writer) (segmentInfo, error)) (*memorySegment, error) {
	var memory bytes.Buffer
	info, err := write(&memory)
	return &memorySegment{info: info, bytes: memory.Bytes()}, err
}
