package site

import (
	"container/list"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

const (
	rememberFor = 5 * time.Minute
	// entrySize and linkSize are rough sizes in memory, beside the text they hold.
	entrySize = 512
	linkSize  = 160
)

// memory loads each key once for all who ask, and keeps the most recently used up to a size in bytes.
type memory[V any] struct {
	limit int

	mu      sync.Mutex
	entries map[string]*entry[V]
	recent  list.List // of the loaded entries' keys, newest first
	size    int
}

type entry[V any] struct {
	done   chan struct{} // closed once the rest is set
	value  V
	err    error
	size   int
	loaded time.Time
	place  *list.Element
	// abandoned is set when its loader's context or requests ended, which says nothing about the key.
	abandoned bool
}

// get returns the value for key, from memory if it was loaded after since.
// A lasting failure, such as a 404, is remembered like a value.
func (m *memory[V]) get(ctx context.Context, key string, since time.Time, load func() (V, int, error)) (V, error) {
	for {
		e, mine := m.claim(key, since)
		if mine {
			e.value, e.size, e.err = load()
			e.abandoned = ctx.Err() != nil || errors.Is(e.err, errSpent)
			m.settle(key, e)
			return e.value, e.err
		}
		select {
		case <-e.done:
			if !e.abandoned {
				return e.value, e.err
			}
		case <-ctx.Done():
			var none V
			return none, ctx.Err()
		}
	}
}

// claim returns key's entry, and whether the caller has to load it.
func (m *memory[V]) claim(key string, since time.Time) (*entry[V], bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e := m.entries[key]; e != nil {
		if e.place == nil {
			return e, false
		}
		if e.loaded.After(since) && time.Since(e.loaded) < rememberFor {
			m.recent.MoveToFront(e.place)
			return e, false
		}
		m.forget(key)
	}
	if m.entries == nil {
		m.entries = map[string]*entry[V]{}
	}
	e := &entry[V]{done: make(chan struct{})}
	m.entries[key] = e
	return e, true
}

func (m *memory[V]) settle(key string, e *entry[V]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer close(e.done)
	e.size += entrySize
	if e.abandoned || e.size > m.limit || fetch.KindOf(e.err) == fetch.Unreachable {
		delete(m.entries, key)
		return
	}
	e.loaded, e.place = time.Now(), m.recent.PushFront(key)
	for m.size += e.size; m.size > m.limit; {
		m.forget(m.recent.Back().Value.(string))
	}
}

func (m *memory[V]) forget(key string) {
	e := m.entries[key]
	m.recent.Remove(e.place)
	m.size -= e.size
	delete(m.entries, key)
}
