package catalog

import (
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/mdtable"
	"github.com/refshelf/refshelf/library"
)

const locks = library.ReferencesDir + "/row-locks.md"

func TestARowIsFoundHoweverItNamesItsFile(t *testing.T) {
	for _, cell := range []string{"row-locks.md", "row-locks", "`row-locks.md`", "[Locks](row-locks.md)", ".references/row-locks.md", locks, "/srv/.library/" + locks} {
		var keys []string
		for row := range Summary().Rows(Summary().Empty() + "| " + cell + " | a | b | c | d |\n") {
			keys = append(keys, row.Key)
		}
		if len(keys) != 1 || keys[0] != locks {
			t.Errorf("%s has the keys %q", cell, keys)
		}
	}
}

func TestVersionsOfATopicShareAKey(t *testing.T) {
	for _, name := range []string{locks, "row-locks-v2-2026-03-01.md", "row-locks-v10-20260301.md", "Row Locks.md"} {
		if got := TopicKey(name); got != "row-locks" {
			t.Errorf("%s has the key %q", name, got)
		}
	}
}

func TestAWriteKeepsWhatOnlyTheTableKnows(t *testing.T) {
	ours := mdtable.Row{Keys: []string{locks}, Cells: map[string]string{
		"topic": "row locks", "type": "reference", "keywords": "lock, wait", "file_path": locks, "source": "https://docs.example/new",
	}}
	for before, want := range map[string]string{
		"| Row Locks | database | mvcc, lock | PATH | system |":     "| Row Locks | database | mvcc, lock, wait | PATH | system |",
		"| Table locks | - | - | PATH | https://docs.example/old |": "| row locks | reference | lock, wait | PATH | https://docs.example/new |",
	} {
		table := func(row string) string { return Master().Empty() + strings.Replace(row, "PATH", locks, 1) + "\n" }
		if got := Master().Apply(table(before), mdtable.Edit{Put: []mdtable.Row{ours}}); got != table(want) {
			t.Errorf("%s became:\n%s", before, got)
		}
	}
}
