package write

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/refshelf/refshelf/library"
)

func deadPID(t *testing.T) int {
	command := exec.Command(must(os.Executable()), "-test.list=none")
	if err := command.Run(); err != nil {
		t.Fatal(err)
	}
	return command.Process.Pid
}

func TestForeignLocks(t *testing.T) {
	t.Parallel()
	const lock = library.ReferencesDir + "/" + sharedLockName
	host, live, dead := must(os.Hostname()), os.Getpid(), deadPID(t)
	record := func(pid int, rest string) string { return fmt.Sprintf(`{"pid": %d, "session": "other"%s}`, pid, rest) }
	for name, test := range map[string]struct {
		file, text string
		age        time.Duration
		isLive     bool
	}{
		"live file":           {lock, record(live, ""), 0, true},
		"pid reused":          {lock, record(live, ""), 5 * time.Hour, false},
		"pid reused, copied":  {lock, record(live, `, "timestamp": "2020-01-01T00:00:00Z"`), 0, false},
		"live, in local time": {lock, record(live, `, "timestamp": "`+time.Now().UTC().Add(-8*time.Hour).Format(time.DateTime)+`"`), 0, true},
		"live folder":         {lock + "/meta.json", fmt.Sprintf(`{"pid": "%d", "session": "other"}`, live), 0, true},
		"dead file":           {lock, record(dead, ""), 0, false},
		"dead folder":         {lock + "/meta.json", record(dead, `, "timestamp": 1739181600`), 0, false},
		"being filled":        {lock, "", 0, true},
		"long unreadable":     {lock, "{", time.Hour, false},
		"other host":          {lock, record(dead, `, "host": "elsewhere"`), time.Minute, true},
		"other host, old":     {lock, record(live, `, "host": "elsewhere"`), time.Hour, false},
		"our own, pid reused": {lock, record(live, `, "flock": true, "host": "`+host+`"`), 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShelf(t)
			s.options.LockTimeout = 30 * time.Millisecond
			s.write(test.file, test.text)
			s.ok(os.Chtimes(s.lib.Abs(lock), time.Time{}, time.Now().Add(-test.age)))
			if test.isLive {
				_, err := s.Put(t.Context(), note("a", "Text."), nil)
				if !errors.Is(err, ErrLocked) || test.text != "" && !strings.Contains(err.Error(), `session "other"`) || s.read(test.file) != test.text {
					t.Fatalf("error: %v", err)
				}
				s.options.LockTimeout = time.Minute
				time.AfterFunc(20*time.Millisecond, func() { _ = os.RemoveAll(s.lib.Abs(lock)) })
			}
			s.put(note("a", "Text."), nil, Create)
			s.isWhole()
		})
	}
}

func TestKernelLocksAreWaitedFor(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	s.put(note("a", "Text."), nil, Create)
	s.options.LockTimeout = 20 * time.Millisecond
	for _, name := range []string{kernelLockName, library.ReferencesDir + "/" + kernelLockName, changelogLock, relationsLock} {
		held := flock.New(s.lib.Abs(name))
		s.ok(held.Lock())
		a := note("a", "Under "+name)
		a.Related = []string{"b"}
		if _, err := s.Put(t.Context(), a, nil); !errors.Is(err, ErrLocked) {
			t.Errorf("%s: %v", name, err)
		}
		s.ok(held.Unlock())
	}
	s.maintain(MaintainOptions{})
	s.isWhole()
}

func TestSharedLockNamesItsHolder(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	s.ok(s.UpdateFile(t.Context(), library.TypeProfilesDir+"/a.md", func([]byte) ([]byte, error) {
		s.holds(library.TypeProfilesDir+"/"+sharedLockName, fmt.Sprintf(`{"pid":%d,"session":"refshelf","timestamp":"`, os.Getpid()))
		return []byte("# A\n"), nil
	}))
	s.isWhole()
}

func TestNotebookLockHasOneHolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, sharedLockName), fmt.Appendf(nil, `{"pid": %d}`, deadPID(t)), 0o644); err != nil {
		t.Fatal(err)
	}
	var holders atomic.Int32
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			release := must(LockNotebook(t.Context(), dir, "test"))
			if holders.Add(1) > 1 {
				t.Error("two hold the lock")
			}
			cancelled, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
			defer cancel()
			if _, err := LockNotebook(cancelled, dir, "test"); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a second holder: %v", err)
			}
			holders.Add(-1)
			if err := release(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestFirstWritersRace(t *testing.T) {
	t.Parallel()
	needGit(t)
	s := newShelf(t)
	var group sync.WaitGroup
	for n := range 12 {
		group.Go(func() {
			w, text := s.Writer, fmt.Sprintf("Addition %d.", n)
			if n%3 > 0 {
				w = openShelf(t, s.lib.Root).Writer
			}
			if n%2 == 0 {
				text = "" // This one fails, and takes the new folder away if it can.
			}
			if _, err := w.Put(t.Context(), note("a", text), nil); text != "" && err != nil || text == "" && !errors.Is(err, ErrEmpty) {
				t.Error(err)
			}
			if _, err := w.Commit(t.Context(), "add"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := strings.Count(s.read(referencePath("a")), "Addition"); got != 6 || s.git("status", "--porcelain") != "" {
		t.Errorf("%d additions; uncommitted: %s", got, s.git("status", "--porcelain"))
	}
	s.isWhole()
}
