package write

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/check"
)

func TestTaskAILibraryKeepsItsOwn(t *testing.T) {
	t.Parallel()
	s := copyShelf(t, "task-ai")
	before := s.files()
	if problems := s.problems(); problems != "" {
		t.Errorf("as found: %s", problems)
	}
	const queues = library.ReferencesDir + "/job-queues-v2-2025-02-10.md"
	a := fetched("dead letters", sections("A job that keeps failing is set aside.", "Someone must look at it."))
	a.Path = queues
	s.put(a, nil, Append)
	s.put(note("retry budgets", "Count retries for each client."), nil, Append)
	s.put(note("backoff", "Double the wait."), nil, Create)
	s.maintain(MaintainOptions{Full: true})

	s.holds(queues, "# Collected for the billing task.\ntopic: job-queues\nversion: 2\n", "failure_count: 0\neffectiveness_mark: true # set after review\nused_in:\n  - notebook: billing\n", "A worker leases", "set aside")
	if topics := must(s.lib.Read(queues)).Topics(); !topics[0].Expired(s.now) || topics[1].Expired(s.now) {
		t.Errorf("the append made the old topic fresh: %v", topics)
	}
	s.holds(library.SummaryFile, "Kept by hand", "| lease, worker | plan |", "| `retry-budgets.md` |", "| retry, budget | exec |", "| backoff.md |", "\n\nAsk before removing a row.\n")
	s.holds(library.ReferenceIndexFile, "| job-queues | v1, v2 | v2 | queues.example | 2025-02-10 | no | 0 |\n", "| retry-budgets |", "| 2 |\n", "| backoff | 1 | v1 | - | 2026-03-01 | no | - |\n")
	s.holds(library.MasterIndexFile, "job-queues-v2-2025-02-10.md | system |", "| .references/retry-budgets.md | system |", "| billing | software | invoices |")
	s.holds(library.ChangelogArchiveDir+"/2025-02.md", "1739181600 | add | references |")
	s.holds(library.ChangelogFile, "# Append only.\n2026-03-01")
	for _, name := range []string{library.RelationsFile, library.ExperiencesDir + "/software/billing-complete.md"} {
		if s.read(name) != before[name] {
			t.Errorf("%s changed", name)
		}
	}
	s.isWhole()

	// Nothing in its files is known to have been fetched, so a refresh removes nothing.
	a = fetched("job-queues", sections("Leases can be extended.", "Clocks drift."))
	a.Path = queues
	s.put(a, decide(Refresh), Refresh)
	s.holds(queues, "version: 3", "A worker leases", "Leases can be extended.")
}

func TestFormat1LibraryTakesWrites(t *testing.T) {
	t.Parallel()
	s := copyShelf(t, "format1")
	if verdict := must(check.Verify(t.Context(), s.lib)); len(verdict.Problems) > 0 || verdict.Hashed != 2 {
		t.Errorf("verdict %+v", verdict)
	}
	s.put(fetched("widget locks", sections("A lock may now have many holders, if all only read.", "Readers can starve a writer.")), decide(Refresh), Refresh)
	s.holds(referencePath("widget-locks"), "version: 3", "many holders", "We hold it for at most a second.", "A wait ends after a minute.")
	s.lacks(referencePath("widget-locks"), "one holder")
	s.isWhole()
}

func TestVerifyAndFullUpkeep(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	for _, topic := range []string{"edited", "missing", "converted"} {
		a := note(topic, "Text.")
		a.Related = []string{"converted"}
		s.put(a, nil, Create)
	}
	s.ok(s.Relate(t.Context(), library.Relation{Subject: referencePath("converted"), Predicate: library.UsedBy, Object: "notebook:shop"}))
	s.edit(referencePath("edited"), "Text.", "Other text.")
	s.ok(os.Remove(s.lib.Abs(referencePath("missing"))))
	s.write(referencePath("converted"), strings.ReplaceAll(s.read(referencePath("converted")), "\n", "\r\n"))
	s.write(referencePath("unlisted"), "---\ntopic: unlisted\nrelated_references: [edited.md]\n---\n")
	s.write("docs/mine.md", "# Mine\n")
	if got := s.problems(); got != "edited edited, missing missing, unlisted unlisted" {
		t.Errorf("problems: %s", got)
	}

	s.ok(os.Remove(s.lib.Abs(library.ReferenceIndexFile)))
	s.maintain(MaintainOptions{Full: true})
	if got := s.problems(); got != "edited edited" {
		t.Errorf("after full upkeep: %s", got)
	}
	s.holds(library.ReferenceIndexFile, "| converted |", "| edited |", "| unlisted |")
	s.holds(library.MasterIndexFile, "docs/mine.md")
	s.holds(library.RelationsFile, "notebook:shop", `unlisted.md","p":"related-to","o":"edited"`)
	s.lacks(library.RelationsFile, "missing")

	if report := s.maintain(MaintainOptions{AcceptEdits: true}); !slices.Equal(report.Accepted, []string{referencePath("edited")}) {
		t.Errorf("accepted %v", report.Accepted)
	}
	before := s.files()
	s.maintain(MaintainOptions{Full: true})
	if !maps.Equal(before, s.files()) {
		t.Error("upkeep of a tidy library changed it")
	}
	s.isWhole()
}

func TestQuickUpkeepReadsOnlyNewLines(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	s.put(note("a", "Text."), nil, Create)
	s.maintain(MaintainOptions{})
	s.write(referencePath("logged"), "# Logged\n")
	s.write(referencePath("silent"), "# Silent\n")
	s.write(library.ChangelogFile, s.read(library.ChangelogFile)+"1772355600 | add | references | logged | "+referencePath("logged")+" | shop\n")
	if report := s.maintain(MaintainOptions{}); report.NewChanges != 1 || report.Entries != 1 || s.problems() != "unlisted silent" {
		t.Errorf("report %+v, problems %s", report, s.problems())
	}
	if report := s.maintain(MaintainOptions{}); report.NewChanges != 0 {
		t.Errorf("again: %+v", report)
	}
}

func TestCompactionKeepsEachLineOnce(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	s.put(note("a", "One."), nil, Create)
	s.put(note("a", "Two."), nil, Append)
	old := s.read(library.ChangelogFile)
	s.now = s.now.AddDate(0, 0, 91)
	s.put(note("b", "Text."), nil, Create)

	works := s.options.failpoint
	s.options.failpoint = failAt(stepArchived, errors.New("power cut"))
	if _, err := s.Maintain(t.Context(), MaintainOptions{Compact: true}); err == nil {
		t.Fatal("the step was not reached")
	}
	s.options.failpoint = works
	report := s.maintain(MaintainOptions{Compact: true, CheckStaleness: true})
	if report.ArchivedLines != 2 || s.read(library.ChangelogArchiveDir+"/2026-03.md") != old || len(report.Expired) != 1 {
		t.Errorf("report %+v, files %q", report, s.files())
	}
	s.lacks(library.ChangelogFile, "topic:a")
	s.holds(library.ReferenceIndexFile, "| a | 1 | v1 | - | 2026-03-01 | yes |", "| b |", "| no |")
	s.isWhole()
}

func TestConvergingAndBlockedDomains(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	for topic, hosts := range map[string][]string{
		"a": {"one.lure.example", "twice.example", "93.184.216.34"}, "b": {"two.lure.example", "twice.example"}, "c": {"lure.example"},
	} {
		a := fetched(topic, "Text.")
		a.Content.OutboundDomains = append(hosts, "docs.example", "docs.python.org", "github.com", "127.0.0.1", "example.com")
		s.put(a, nil, Create)
	}
	s.write(library.IOCFile, "| domain | doc_count | first_seen | last_seen | risk | note |\n|-|-|-|-|-|-|\n| seen.example | 1 | - | - | high | reported |\n| past.example | 3 | - | - | medium | linked from x.md |\n")
	if report := s.maintain(MaintainOptions{Full: true}); len(report.Converging) != 2 {
		t.Errorf("converging: %+v", report.Converging)
	}
	s.holds(library.IOCFile, "reported", "| lure.example | 3 | 2026-03-01 | 2026-03-01 | medium | linked from a.md, b.md, c.md |", "| 93.184.216.34 | 1 |")
	s.lacks(library.IOCFile, "past.example")

	s.write(".blocked-domains.txt", "docs.example\n")
	if status := must(check.Survey(t.Context(), s.lib, s.now, nil)); len(status.Blocked) != 3 {
		t.Errorf("blocked: %+v", status.Blocked)
	}
}

func TestDeleteTakesWhatBelongsToTheEntry(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	s.put(fetched("locks", "Old."), nil, Create)
	s.put(fetched("locks", "New."), decide(Refresh), Refresh)
	other := note("locks advanced", "Text.")
	other.Related = []string{"locks", "queues"}
	s.put(other, nil, Create)
	s.write("docs/locks.md", "# Mine\n")
	for _, name := range []string{"locks", "Locks", "lock", "locks-adv", "*", ".", "../library"} {
		if plan, err := PlanDeletion(t.Context(), s.lib, name); err == nil {
			t.Errorf("%q would delete %s", name, plan.Path)
		}
	}
	s.ok(s.Delete(t.Context(), must(PlanDeletion(t.Context(), s.lib, "docs/locks.md"))))

	outdated := must(PlanDeletion(t.Context(), s.lib, "locks"))
	s.put(note("locks", "Just now."), nil, Append)
	if err := s.Delete(t.Context(), outdated); err == nil {
		t.Fatal("deleted text that the user had not seen")
	}
	s.ok(s.Delete(t.Context(), must(PlanDeletion(t.Context(), s.lib, "locks"))))
	for name, text := range s.files() {
		if strings.Contains(name, "locks-v1") || name != library.ChangelogFile && (strings.Contains(text, "locks.md") || strings.Contains(text, "| locks |")) {
			t.Errorf("%s is left:\n%s", name, text)
		}
	}
	s.lacks(library.RelationsFile, `"o":"locks"`)
	s.holds(library.RelationsFile, `"o":"queues"`)
	s.isWhole()
}

func TestDeleteFromAYAMLStore(t *testing.T) {
	t.Parallel()
	project := openShelf(t, t.TempDir())
	for name, text := range map[string]string{
		"project-refs/design/shop.yaml":   "name: Shop\nscreenshots:\n  - shots/home.png\n  - {path: project-refs/design/shots/cart.png}\n  - shots/both.png\n  - ../../logo.png\n  - blog.yaml\n",
		"project-refs/design/blog.yaml":   "name: Blog\nscreenshots: [shots/both.png]\n",
		"project-refs/design/_index.yaml": "# Generated.\n- name: Shop\n  file: shop.yaml\n- name: Blog\n  file: blog.yaml\n  rank: 1\n",
		"logo.png":                        "png", "project-refs/design/shots/home.png": "png", "project-refs/design/shots/cart.png": "png", "project-refs/design/shots/both.png": "png",
	} {
		project.write(name, text)
	}
	s := openShelf(t, project.lib.Root)
	s.ok(s.Delete(t.Context(), must(PlanDeletion(t.Context(), s.lib, "shop"))))
	left := slices.DeleteFunc(slices.Sorted(maps.Keys(s.files())), func(name string) bool { return strings.HasSuffix(name, kernelLockName) })
	if !slices.Equal(left, []string{"design/_index.yaml", "design/blog.yaml", "design/shots/both.png"}) || project.read("logo.png") == "" {
		t.Errorf("left %q", left)
	}
	if got := s.read("design/_index.yaml"); got != "# Generated.\n- name: Blog\n  file: blog.yaml\n  rank: 1\n" {
		t.Errorf("_index.yaml:\n%s", got)
	}
	s.isWhole()
}

func TestFullMaintenanceMendsTaskAIsRows(t *testing.T) {
	t.Parallel()
	s := copyShelf(t, "format1")
	const locks, archived = library.ReferencesDir + "/widget-locks.md", "widget-locks-v1-2026-03-11.md"
	s.write(library.MasterIndexFile, "| Topic | Type | Keywords | File Path | Source |\n|--|--|--|--|--|\n"+
		"| Locks | Guide | generic | lock | "+locks+" | system |\n| Locks | generic | lock | "+library.ArchiveDir+"/"+archived+" | system |\n")
	s.write(library.ReferenceIndexFile, "| Topic | Type | Updated | File |\n|--|--|--|--|\n"+
		"| Locks | Guide | generic | 2026-03-11 | widget-locks.md |\n| Locks | generic | 2026-03-01 | "+archived+" |\n")
	if problems := s.problems(); strings.Count(problems, "bad-row") != 4 || strings.Contains(problems, "missing") {
		t.Errorf("problems: %s", problems)
	}
	s.maintain(MaintainOptions{Full: true})
	s.holds(library.MasterIndexFile, "| widget locks | reference | lock, holder | "+locks+" |")
	s.lacks(library.MasterIndexFile, archived, "Guide")
	s.lacks(library.ReferenceIndexFile, archived, "Guide")
	s.isWhole()
}

func TestDeleteTakesShowsNamesAndKeepsACopy(t *testing.T) {
	t.Parallel()
	s := copyShelf(t, "format1")
	name := referencePath("widget-locks")
	for _, each := range []string{"Widget locks", "widget lock timeouts", "widget-locks.md", ".references/widget-locks.md", ".references/widget-locks", s.lib.Abs(name)} {
		if plan, err := PlanDeletion(t.Context(), s.lib, each); err != nil || plan.Path != name {
			t.Errorf("%s: %+v, %v", each, plan, err)
		}
	}
	s.edit(name, "We hold it", "Uncommitted: we hold it")
	plan := must(PlanDeletion(t.Context(), s.lib, "Widget locks"))
	s.ok(s.Delete(t.Context(), plan))
	s.holds(plan.KeptIn+"/"+name, "Uncommitted")
	s.holds(plan.KeptIn+"/"+plan.Files[0], "version: 1")
}

func TestNoLinkRedirectsAWrite(t *testing.T) {
	t.Parallel()
	for _, link := range []string{
		".refshelf", ".refshelf/journal", ".refshelf/uncommitted", ".refshelf/index", ".refshelf/deleted", ".refshelf/maintained", ".refshelf/.gitignore",
		".memory", library.ArchiveDir, library.ChangelogFile, library.ChangelogArchiveDir, library.SummaryFile, library.RelationsFile,
		".flock", changelogLock, library.ReferencesDir + "/.lock", library.ReferencesDir + "/" + tempName, ".git/logs", ".git/" + commitMarkName,
	} {
		for _, target := range []string{".", "file"} {
			s, outside := newShelf(t), openShelf(t, t.TempDir())
			s.options.LockTimeout = time.Millisecond
			s.write(".git/HEAD", "ref: refs/heads/main\n")
			s.write(".git/objects/.keep", "")
			s.write(".git/refs/.keep", "")
			outside.write("file", "Mine.")
			s.ok(os.MkdirAll(filepath.Dir(s.lib.Abs(link)), 0o755))
			if err := os.Symlink(outside.lib.Abs(target), s.lib.Abs(link)); err != nil {
				t.Skip("no symbolic links:", err)
			}
			// Each may be refused; none may reach outside.
			for _, text := range []string{"Old.", "New."} {
				_, _ = s.Put(t.Context(), fetched("a", text), decide(Refresh))
			}
			_, _ = s.Maintain(t.Context(), MaintainOptions{Full: true})
			if plan, err := PlanDeletion(t.Context(), s.lib, "a"); err == nil {
				_ = s.Delete(t.Context(), plan)
			}
			_, _ = s.Commit(t.Context(), "all")
			if entries := must(os.ReadDir(outside.lib.Root)); len(entries) != 1 || outside.read("file") != "Mine." {
				t.Errorf("%s led to %v", link, entries)
			}
		}
	}
}
