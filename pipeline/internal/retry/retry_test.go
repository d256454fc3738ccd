package retry

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-1": 0, " 120 ": 2 * time.Minute, "0.5": time.Second / 2, "1e99": 24 * time.Hour,
		"Mon, 01 Jan 2001 00:01:00 GMT": time.Minute, "Sun, 31 Dec 2000 00:00:00 GMT": 0,
	} {
		if got := After(http.Header{"Retry-After": {value}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}}); got != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}

func TestDo(t *testing.T) {
	fault := errors.New("busy")
	for _, c := range []struct {
		again       bool
		asked, wait time.Duration
		tries       int
	}{{false, 0, 0, 1}, {true, 5 * time.Second, 10 * time.Second, Attempts}, {true, time.Hour, 0, 1}} {
		synctest.Test(t, func(t *testing.T) {
			start, tries := time.Now(), 0
			err := Do(t.Context(), time.Second, time.Minute, func() (bool, time.Duration, error) { tries++; return c.again, c.asked, fault })
			if !errors.Is(err, fault) || tries != c.tries || time.Since(start) != c.wait {
				t.Errorf("%+v: %d tries in %s, %v", c, tries, time.Since(start), err)
			}
		})
	}
}
