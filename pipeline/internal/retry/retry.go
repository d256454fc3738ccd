// Package retry tries a request again after a passing fault, as the server asks or with backoff.
package retry

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Attempts is how often a request is made in all.
const Attempts = 3

// Do calls try until it says that another attempt is of no use, and returns its last error. Between
// attempts it waits as long as try asks, or else a backoff that doubles. A wait longer than patience is not begun.
func Do(ctx context.Context, backoff, patience time.Duration, try func() (again bool, wait time.Duration, err error)) error {
	for attempt := 1; ; attempt, backoff = attempt+1, backoff*2 {
		again, wait, err := try()
		if wait = max(wait, backoff+rand.N(backoff/2+1)); !again || attempt == Attempts || !WorthWaiting(ctx, wait, patience) {
			return err
		}
		if err := Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// After reads Retry-After, as seconds or as a date; 0 if there is none.
func After(header http.Header) time.Duration {
	const longest = 24 * time.Hour
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's clock may differ from ours.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), 0), longest)
}

// WorthWaiting reports whether a wait is within patience, and ends before the context does.
func WorthWaiting(ctx context.Context, wait, patience time.Duration) bool {
	deadline, limited := ctx.Deadline()
	return wait <= patience && (!limited || wait < time.Until(deadline))
}

// Sleep waits, or returns the context's error.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
