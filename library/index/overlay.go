package index

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index/internal/table"
)

// overlay holds, in memory, segments for the files that the index lacks. A
// server over a store without an index so sanitizes each file once.
type overlay struct {
	mutex    sync.Mutex
	rules    uint32
	segments []memorySegment
}

type memorySegment struct {
	info  segmentInfo
	bytes []byte
	files []library.File
}

// maxSmallSegments bounds how many segments a long run of single edits can leave.
const maxSmallSegments = 32

// cover adds segments to the view that hold exactly the given files.
func (o *overlay) cover(ctx context.Context, view *View, files map[string]library.File) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	small := func(s memorySegment) bool { return len(s.files) < smallBatch }
	if o.rules != view.rules.fingerprint {
		o.rules, o.segments = view.rules.fingerprint, nil
	} else if large := slices.DeleteFunc(slices.Clone(o.segments), small); len(o.segments)-len(large) > maxSmallSegments {
		o.segments = large
	}

	var kept []memorySegment
	for _, s := range o.segments {
		var outdated []int
		for number, file := range s.files {
			if wanted, ok := files[file.Path]; ok && sameFile(wanted, file) {
				delete(files, file.Path)
			} else {
				outdated = append(outdated, number)
			}
		}
		if len(outdated) == len(s.files) {
			continue
		}
		kept = append(kept, s)
		opened := s.openIn(view)
		for _, number := range outdated {
			view.check(opened.kill(number))
		}
	}
	o.segments = kept
	if len(files) == 0 {
		return nil
	}

	var mutex sync.Mutex
	return build{lib: view.lib, rules: view.rules, keepText: len(files) <= 5*EveryFileLimit, store: func(b *builder, batch []library.File) error {
		var memory bytes.Buffer
		info, err := b.writeTo(&memory)
		s := memorySegment{info, memory.Bytes(), batch}
		mutex.Lock()
		defer mutex.Unlock()
		o.segments = append(o.segments, s)
		s.openIn(view)
		return err
	}}.run(ctx, slices.Collect(maps.Values(files)))
}

func (s memorySegment) openIn(view *View) *segment {
	opened := &segment{segmentInfo: s.info, table: table.Open(bytes.NewReader(s.bytes), s.info.root)}
	view.segments.append(opened)
	return opened
}
