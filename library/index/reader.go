package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/library"
)

// State says how the index on disk relates to the files.
type State string

// The states.
const (
	Fresh   State = "fresh"
	Stale   State = "stale"
	Missing State = "missing"
	Corrupt State = "corrupt"
	// Unchecked is an index with which the files were not all compared, and in which no fault showed.
	Unchecked State = "unchecked"
)

// Check says how closely a read compares the index with the files.
type Check int

const (
	// Usual checks every file's size and time.
	Usual Check = iota
	// Trusting checks only the folders' times, the changelog and what is confirmed.
	Trusting
	// Thorough checks every file, and every byte of the index.
	Thorough
	// Quick is for a check before each write. In all but the smallest library it
	// checks as Trusting does, and it trusts a writer's [Hold]. It spares
	// the bodies of files that the index lacks the sanitizer, so of its view
	// only the names are fit to print: ids, titles, topics and paths.
	Quick
)

// smallIndex bytes are verified whole by a usual read.
const smallIndex = 1 << 20

// Status is what a read found out about the index.
type Status struct {
	State State
	// Reason says what is wrong with an index that is stale, missing or corrupt.
	Reason string
	// EveryFile is true if each file's size and time was checked.
	EveryFile bool
	// Foreign is true for an index that came from elsewhere. It is used to find
	// entries, but their text is read from the files and sanitized again.
	Foreign bool
}

// Reader reads a library through its index, and never writes. Each read sees
// what other processes have written. It is safe for concurrent use.
type Reader struct {
	lib *library.Library

	mutex sync.Mutex
	rules ruleSet

	overlay      overlay
	quickOverlay overlay
	lastQuick    atomic.Pointer[checkpoint]
}

// NewReader returns a reader, and reads nothing yet.
func NewReader(lib *library.Library) *Reader {
	return &Reader{lib: lib, quickOverlay: overlay{detail: namesOnly}}
}

// attempt is one way to try a read. Each failure leads to a more careful one.
type attempt struct {
	check     Check
	everyFile bool
	damage    error // the index is not to be used
}

// errChanged means that a file is no longer as the view has it.
var errChanged = errors.New("a file has changed")

// Read calls use with a view of the library as it is now. If the view proves
// damaged or out of date, use is called again with a better one, so it must
// start afresh each time. The view is not valid after use returns.
func (r *Reader) Read(ctx context.Context, check Check, use func(*View) error) error {
	for try := (attempt{check: check}); ; {
		view, found, err := r.survey(ctx, try)
		if err != nil {
			return err
		}
		overlay := &r.overlay
		if check == Quick {
			overlay = &r.quickOverlay
		}
		if err = overlay.cover(ctx, view, found.pending); err == nil {
			view.finish()
			if err = use(view); view.err != nil {
				err = view.err
			}
		}
		view.snapshot.close()
		switch {
		case errors.Is(err, table.ErrCorrupt) && try.damage == nil:
			try.damage = err
		case errors.Is(err, errChanged) && !try.everyFile:
			try.everyFile = true
		default:
			return err
		}
	}
}

// survey opens the index and compares it with the files.
func (r *Reader) survey(ctx context.Context, try attempt) (*View, *survey, error) {
	view := &View{ctx: ctx, lib: r.lib, rules: r.currentRules()}
	err := try.damage
	if err == nil {
		view.snapshot, err = openSnapshot(r.lib, view.rules)
	}
	if err == nil && (try.check == Thorough || try.check == Usual && view.snapshot.size() <= smallIndex) {
		if err = view.snapshot.verify(); err != nil {
			view.snapshot.close()
		}
	}
	switch {
	case err == nil:
		view.Status = Status{State: Fresh, Foreign: view.snapshot.manifest.foreign}
	case errors.Is(err, fs.ErrNotExist) && !errors.Is(err, table.ErrCorrupt):
		view.Status = Status{State: Missing, Reason: "there is no search index"}
	case errors.Is(err, errOutdated):
		view.Status = Status{State: Stale, Reason: "the index is stale: " + err.Error()}
	default:
		view.Status = Status{State: Corrupt, Reason: err.Error()}
	}
	if err != nil {
		view.snapshot = emptySnapshot(r.lib, view.rules)
	}

	found := &survey{snapshot: view.snapshot, trustHolds: try.check == Quick, everyFile: err != nil || try.everyFile ||
		try.check == Usual || try.check == Thorough || try.check == Quick && view.snapshot.segments.totals().live <= largeFolder}
	if try.check == Quick && !found.everyFile {
		found.resume(r.lastQuick.Load())
	}
	if err := found.run(ctx, nil); err != nil {
		view.snapshot.close()
		if errors.Is(err, table.ErrCorrupt) {
			try.damage = err
			return r.survey(ctx, try)
		}
		return nil, nil, err
	}
	if try.check == Quick {
		r.lastQuick.Store(found.checkpoint())
	}
	view.segments, view.EveryFile = view.snapshot.segments, found.everyFile
	if count := found.differences(); count > 0 && view.State == Fresh {
		view.State, view.Reason = Stale, fmt.Sprintf("the index is stale: %d of the files changed since it was written", count)
	} else if view.State == Fresh && !found.everyFile {
		view.State = Unchecked
	}
	return view, found, nil
}

// currentRules keeps one sanitizer for as long as the rules stay the same.
func (r *Reader) currentRules() ruleSet {
	rules := currentRules(r.lib)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.rules.sanitizer == nil || r.rules.fingerprint != rules.fingerprint {
		r.rules = rules
	}
	return r.rules
}
