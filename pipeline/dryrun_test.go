package pipeline

import (
	"slices"
	"testing"

	"github.com/refshelf/refshelf/library"
)

func TestADryRunNamesOnlyThePagesThatARefreshAsksFor(t *testing.T) {
	lib, err := library.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(lib, Config{Providers: []string{"none"}, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	sources := []library.Provenance{
		{URL: "https://docs.test/named", Via: "https://docs.test/"},
		{URL: "https://docs.test/found", ETag: `"1"`},
		{URL: "https://docs.test/installed@v1", Package: "installed"},
	}
	got := r.preview(Plan{Request: Request{Topic: "locks"}, Stored: &StoredTopic{Sources: sources}}).Sends
	if want := []Disclosure{{Provider: "source", To: sources[0].URL}, {Provider: "source", To: sources[1].URL}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
