package write

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/refshelf/refshelf/library"
)

// victimVariable makes the test binary a writer that kills itself: "<operation> <step> <library>".
const victimVariable = "WRITE_TEST_VICTIM"

func failAt(at step, err error) func(step) error {
	return func(reached step) error {
		if reached == at {
			return err
		}
		return nil
	}
}

// operate runs one of the operations that the tests cut off. All but "first"
// need the reference "a".
func operate(ctx context.Context, w *Writer, operation string) (err error) {
	a := fetched("a", sections("New passage.", "New gotcha."))
	a.Related = []string{"b"}
	switch operation {
	case "first", "append":
		_, err = w.Put(ctx, a, nil)
	case "refresh":
		_, err = w.Put(ctx, a, decide(Refresh))
	case "delete":
		err = w.Delete(ctx, must(PlanDeletion(ctx, w.lib, "a")))
	}
	if err == nil {
		_, err = w.Commit(ctx, operation)
	}
	return err
}

func runVictim(order string) {
	words := strings.SplitN(order, " ", 3)
	w := must(Open(must(library.Open(words[2])), Options{failpoint: func(reached step) error {
		if reached == step(words[1]) {
			_ = must(os.FindProcess(os.Getpid())).Kill()
			time.Sleep(time.Minute)
		}
		return nil
	}}))
	fmt.Println("not killed:", operate(context.Background(), w, words[0]))
	os.Exit(0)
}

type cut struct {
	operation string
	at        step
	// landed says whether the change is on disk by then.
	landed bool
}

func everyCut() (cuts []cut) {
	for _, operation := range []string{"first", "append", "refresh", "delete"} {
		landed := false
		for _, at := range []step{stepLocked, stepJournaled, stepArchived, stepTempWritten, stepTempSynced, stepRenamed, stepChangelog, stepTable, stepRelations, stepIndexed, stepStaged} {
			landed = landed || at == stepRenamed
			if (at != stepArchived || operation == "refresh") && (operation != "delete" || !strings.HasPrefix(string(at), "temp")) {
				cuts = append(cuts, cut{operation, at, landed})
			}
		}
	}
	return cuts
}

func (c cut) prepare(t *testing.T) *shelf {
	s := newShelf(t)
	if c.operation != "first" {
		s.put(fetched("a", sections("Old passage.", "Old gotcha.")), nil, Create)
		must(s.Commit(t.Context(), "before"))
	}
	return s
}

// checkAftermath sees that readers are served at once, and that the next write mends all.
func (c cut) checkAftermath(s *shelf) {
	t := s.t
	if problems := s.problems(); problems != "" {
		t.Errorf("before the next write: %s", problems)
	}
	s.options.LockTimeout = time.Nanosecond // Any wait for a lock fails.
	s.put(note("next", "Text."), nil, Create)
	if result := must(s.Commit(t.Context(), "next")); result.Hash == "" || s.git("status", "--porcelain") != "" {
		t.Errorf("commit %+v leaves:\n%s", result, s.git("status", "--porcelain"))
	}
	s.isWhole()

	name, isDelete := referencePath("a"), c.operation == "delete"
	wantLines := 0
	if c.operation != "first" {
		wantLines++
	}
	if c.landed {
		wantLines++
	}
	for what, isRight := range map[string]bool{
		"the new text":  strings.Contains(s.read(name), "New passage.") == (c.landed && !isDelete),
		"the old text":  strings.Contains(s.read(name), "Old passage.") == (c.operation == "append" || c.operation != "first" && !c.landed),
		"the archive":   len(must(s.lib.Versions(name))) == 1 == (c.landed && c.operation == "refresh"),
		"the relation":  strings.Contains(s.read(library.RelationsFile), name) == (c.landed && !isDelete),
		"the changelog": strings.Count(s.read(library.ChangelogFile), name) == wantLines,
		"the table":     strings.Count(s.read(library.MasterIndexFile), name) == 1 == (s.read(name) != ""),
	} {
		if !isRight {
			t.Errorf("%s is wrong: %q", what, s.files())
		}
	}
}

func TestKillAtEachStep(t *testing.T) {
	t.Parallel()
	needGit(t)
	for _, c := range everyCut() {
		t.Run(c.operation+"/"+string(c.at), func(t *testing.T) {
			t.Parallel()
			s := c.prepare(t)
			victim := exec.Command(must(os.Executable()))
			victim.Env = append(os.Environ(), fmt.Sprintf("%s=%s %s %s", victimVariable, c.operation, c.at, s.lib.Root))
			if output, err := victim.CombinedOutput(); err == nil || len(output) > 0 {
				t.Fatalf("%v: %s", err, output)
			}
			c.checkAftermath(s)
		})
	}
}

func TestFullDiskAtEachStep(t *testing.T) {
	t.Parallel()
	needGit(t)
	if runtime.GOOS == "windows" {
		t.Skip("ENOSPC is not how Windows reports a full disk")
	}
	for _, c := range everyCut() {
		if c.operation != "refresh" || c.at == stepStaged {
			continue
		}
		t.Run(string(c.at), func(t *testing.T) {
			t.Parallel()
			s := c.prepare(t)
			before, works := s.files(), s.options.failpoint
			s.options.failpoint = failAt(c.at, syscall.ENOSPC)
			err := operate(t.Context(), s.Writer, c.operation)
			if hint, ok := errors.AsType[library.Hinted](err); !ok || !strings.Contains(hint.Error(), "the disk is full") {
				t.Errorf("error: %v", err)
			}
			if !c.landed && !maps.Equal(before, s.files()) {
				t.Errorf("the library changed: %q", s.files())
			}
			s.options.failpoint = works
			c.checkAftermath(s)
		})
	}
}

func TestInterruptFinishesWhatIsOnDisk(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	ctx, interrupt := context.WithCancel(t.Context())
	s.options.failpoint = func(reached step) error {
		if reached == stepRenamed {
			interrupt()
		}
		return nil
	}
	err := s.Group(ctx, func(g *Group) error {
		must(g.Put(ctx, note("done", "Text."), nil))
		_, err := g.Put(ctx, note("late", "Text."), nil)
		return err
	})
	if !errors.Is(err, context.Canceled) || s.read(referencePath("late")) != "" {
		t.Errorf("error: %v", err)
	}
	s.holds(library.SummaryFile, "done.md")
	s.maintain(MaintainOptions{})
	s.isWhole()
}

func TestLinesCutShortAreMended(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	s.put(note("a", "Text."), nil, Create)
	works := s.options.failpoint
	s.options.failpoint = failAt(stepIndexed, errors.New("power cut"))
	if _, err := s.Put(t.Context(), note("b", "Text."), nil); err == nil {
		t.Fatal("the step was not reached")
	}
	want := s.files()
	for name, lost := range map[string]int{library.ChangelogFile: 20, library.SummaryFile: 18, library.MasterIndexFile: 20, library.ReferenceIndexFile: 3} {
		s.write(name, want[name][:len(want[name])-lost])
	}
	s.options.failpoint = works
	s.put(Addition{}, decide(Skip), Skip)
	for name, got := range s.files() {
		if got != want[name] {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}
