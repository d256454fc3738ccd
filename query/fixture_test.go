package query

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

const refs = library.ReferencesDir + "/"

func today() time.Time { return time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC) }

// shelf is an indexed library and a reader of it.
type shelf struct {
	*Reader
	t *testing.T
}

func newShelf(t *testing.T, files map[string]string) shelf {
	t.Helper()
	lib, err := library.Open(t.TempDir())
	must(t, err)
	s := shelf{Open(lib, Options{Now: today}), t}
	for path, text := range files {
		s.write(path, text)
	}
	must(t, index.Rebuild(t.Context(), lib, nil))
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s shelf) write(path, text string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.lib.Abs(path)), 0o755))
	must(s.t, os.WriteFile(s.lib.Abs(path), []byte(text), 0o644))
}

func (s shelf) search(request SearchRequest) SearchResult {
	s.t.Helper()
	result, err := s.Search(s.t.Context(), request)
	must(s.t, err)
	return result
}

func ids(matches []Match) string {
	var names []string
	for _, match := range matches {
		names = append(names, match.ID)
	}
	return strings.Join(names, " ")
}

// expect checks the ids that a search returns, in order.
func (s shelf) expect(request SearchRequest, want string) SearchResult {
	s.t.Helper()
	result := s.search(request)
	if got := ids(result.Matches); got != want {
		s.t.Errorf("%+v found %q, want %q", request, got, want)
	}
	return result
}
