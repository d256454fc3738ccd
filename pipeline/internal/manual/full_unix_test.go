//go:build unix

package manual

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/site"
)

func TestAWriteThatFailsHalfwayLeavesTheOlderManual(t *testing.T) {
	if os.Getenv("WITH_SMALL_FILES") == "" { // The limit would also hit the log that `go test` keeps.
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "WITH_SMALL_FILES=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
		return
	}
	b := newBench(t)
	dir := b.folder("amber")
	b.expect(b.cache(), dir, "amber")
	b.write(dir, "basalt.md", about("basalt"))

	// A limit on the size of files fails a write as a full disk does.
	var usual syscall.Rlimit
	b.ok(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	b.ok(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 500, Max: usual.Max}))
	m, err := b.cache().Folder(t.Context(), fetch.FileURL(dir), Pin{}, site.Edition{})
	b.ok(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	if got := b.titles(m, err); got != "amber, basalt" || len(b.warnings) != 1 || !strings.Contains(b.warnings[0], "is not cached") {
		t.Errorf("got %q, with warnings %q", got, b.warnings)
	}
	if listed := b.cache().List(Folder); len(listed) != 1 || listed[0].Pages != 1 || len(b.files("*")) != 1 {
		t.Errorf("listed %+v, files %q", listed, b.files("*"))
	}
}
