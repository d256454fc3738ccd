package fetch

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// maxRemembered bounds each table, as a batch worker meets hosts without end.
const maxRemembered = 2048

// expiring is a bounded table whose entries run out.
type expiring[V any] struct {
	mu      sync.Mutex
	entries map[string]timed[V]
}

type timed[V any] struct {
	value V
	until time.Time
}

// get returns the value and how long it has left, or zeros.
func (e *expiring[V]) get(key string) (value V, left time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if entry, ok := e.entries[key]; ok && time.Until(entry.until) > 0 {
		return entry.value, time.Until(entry.until)
	}
	return value, 0
}

func (e *expiring[V]) put(key string, value V, life time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.entries == nil {
		e.entries = map[string]timed[V]{}
	}
	if len(e.entries) >= maxRemembered {
		soonest := key
		for other, entry := range e.entries {
			if soonest == key || entry.until.Before(e.entries[soonest].until) {
				soonest = other
			}
		}
		delete(e.entries, soonest)
	}
	e.entries[key] = timed[V]{value, time.Now().Add(life)}
}

// memo loads each key once for all who ask at the same time, and keeps it for as long as load says.
type memo[V any] struct {
	// life ends the loads still under way when the client closes.
	life    context.Context
	kept    expiring[V]
	loading singleflight.Group
}

func (m *memo[V]) get(ctx context.Context, key string, load func(context.Context) (V, time.Duration, error)) (V, error) {
	var none V
	if value, left := m.kept.get(key); left > 0 {
		return value, nil
	}
	loaded := m.loading.DoChan(key, func() (any, error) {
		if value, left := m.kept.get(key); left > 0 {
			return value, nil
		}
		// One caller giving up must not fail the others.
		value, keep, err := load(m.life)
		if err == nil {
			m.kept.put(key, value, keep)
		}
		return value, err
	})
	select {
	case result := <-loaded:
		return result.Val.(V), result.Err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
