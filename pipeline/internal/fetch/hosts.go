package fetch

import (
	"context"
	"sync"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/retry"
)

// hostLimits keeps each host and port to MaxPerHost requests, and remembers
// those that asked for a pause or did not answer.
type hostLimits struct {
	mu     sync.Mutex
	busy   map[string]*hostSlots
	paused expiring[struct{}]
	silent expiring[*Error]
	// timeouts counts the requests in a row that got no answer at all.
	timeouts expiring[int]
}

type hostSlots struct {
	taken chan struct{}
	users int
}

// acquire waits for a free slot and for the end of any pause. A pause longer
// than patience, or than the context has left, is an error at once.
func (h *hostLimits) acquire(ctx context.Context, host string, patience time.Duration) (release func(), err error) {
	slots := h.join(host)
	select {
	case slots.taken <- struct{}{}:
	case <-ctx.Done():
		h.leave(host, slots)
		return nil, ctx.Err()
	}
	release = func() {
		<-slots.taken
		h.leave(host, slots)
	}
	for wait := h.pauseLeft(host); wait > 0; wait = h.pauseLeft(host) {
		if !retry.WorthWaiting(ctx, wait, patience) {
			release()
			failure := fail(Unreachable, "", "the server asked for a wait, of which %s is left", wait.Round(time.Second))
			failure.RetryAfter = wait
			return nil, failure.Suggest("try again after that")
		}
		if err := retry.Sleep(ctx, wait); err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

func (h *hostLimits) join(host string) *hostSlots {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.busy[host] == nil {
		h.busy[host] = &hostSlots{taken: make(chan struct{}, MaxPerHost)}
	}
	h.busy[host].users++
	return h.busy[host]
}

func (h *hostLimits) leave(host string, slots *hostSlots) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if slots.users--; slots.users == 0 {
		delete(h.busy, host)
	}
}

func (h *hostLimits) pause(host string, length time.Duration) {
	if length > h.pauseLeft(host) {
		h.paused.put(host, struct{}{}, length)
	}
}

func (h *hostLimits) pauseLeft(host string) time.Duration {
	_, left := h.paused.get(host)
	return left
}

func (h *hostLimits) silenced(host string, failure *Error) {
	h.silent.put(host, failure, silentHostMemory)
}

// timedOut silences a host that accepts connections but has stopped answering,
// which would else cost each of a batch's topics the full timeout.
func (h *hostLimits) timedOut(host string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	count, _ := h.timeouts.get(host)
	if h.timeouts.put(host, count+1, time.Hour); count+1 >= MaxPerHost {
		h.silenced(host, fail(Unreachable, "", "%s does not answer: its last %d requests timed out", host, count+1))
	}
}

func (h *hostLimits) answered(host string) {
	if count, _ := h.timeouts.get(host); count > 0 {
		h.timeouts.put(host, 0, 0)
		h.silent.put(host, nil, 0)
	}
}

func (h *hostLimits) silence(host string) *Error {
	failure, _ := h.silent.get(host)
	return failure
}
