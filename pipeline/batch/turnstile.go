package batch

import (
	"context"
	"errors"
	"sync"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// longestLine is how many of one host's topics a process holds, fetching or waiting to.
const longestLine = 8 * fetch.MaxPerHost

var errLineFull = errors.New("this host has enough topics waiting")

// turnstile shares a process's fetches fairly among hosts.
//
// The fetch client already limits each host's requests. But a job that waits
// for a slow host there keeps its place among the jobs, and a few hundred of
// them would stop all others. So only as many topics go in for a host as it may
// have requests, a short line waits behind them, and the rest are turned away to
// be parked in the queue. The lines together never fill all of a worker's
// slots, so there is always one for a topic whose host is free.
type turnstile struct {
	fetching chan struct{}

	mutex sync.Mutex
	lines map[string]*line
	// waiting counts the topics that stand behind their host's turn.
	waiting, maxWaiting int
}

type line struct {
	turns chan struct{}
	held  int
}

func newTurnstile(concurrency int) *turnstile {
	return &turnstile{fetching: make(chan struct{}, concurrency), lines: map[string]*line{}, maxWaiting: 2 * concurrency}
}

// slots is how many jobs a worker has to hold to keep the turnstile busy.
func (t *turnstile) slots() int { return cap(t.fetching) + t.maxWaiting }

// enter waits for the host's turn, or returns errLineFull at once.
func (t *turnstile) enter(ctx context.Context, host string) (leave func(), err error) {
	l := t.join(host)
	if l == nil {
		return nil, errLineFull
	}
	select {
	case l.turns <- struct{}{}:
		select {
		case t.fetching <- struct{}{}:
			return func() {
				<-t.fetching
				<-l.turns
				t.quit(host, l)
			}, nil
		case <-ctx.Done():
			<-l.turns
		}
	case <-ctx.Done():
	}
	t.quit(host, l)
	return nil, ctx.Err()
}

// turnsFor gives the topics without a named source a quarter of the fetches:
// they spread over many hosts, but all begin at the same few providers.
func (t *turnstile) turnsFor(host string) int {
	if host == anyHost {
		return max(fetch.MaxPerHost, cap(t.fetching)/4)
	}
	return fetch.MaxPerHost
}

func (t *turnstile) join(host string) *line {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.roomLocked(host) == 0 {
		return nil
	}
	l := t.lines[host]
	if l == nil {
		l = &line{turns: make(chan struct{}, t.turnsFor(host))}
		t.lines[host] = l
	}
	if l.held++; l.held > cap(l.turns) {
		t.waiting++
	}
	return l
}

func (t *turnstile) quit(host string, l *line) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if l.held > cap(l.turns) {
		t.waiting--
	}
	if l.held--; l.held == 0 {
		delete(t.lines, host)
	}
}

// room returns how many more of the host's topics would be let in now.
func (t *turnstile) room(host string) int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.roomLocked(host)
}

func (t *turnstile) roomLocked(host string) int {
	held, turns := 0, t.turnsFor(host)
	if l := t.lines[host]; l != nil {
		held = l.held
	}
	behind := longestLine - fetch.MaxPerHost - max(held-turns, 0)
	return max(turns-held, 0) + min(behind, t.maxWaiting-t.waiting)
}

func (t *turnstile) idle() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return len(t.lines) == 0
}
