package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
)

// smallLibrary is the size that a large library's writes are compared with.
const smallLibrary = 100

func writeSuite(flags *flag.FlagSet) suite {
	entries := flags.Int("write-entries", 10_000, "entries in the write suite's large library")
	runs := flags.Int("write-runs", 31, "writes of each kind in the write suite")
	return suite{name: "write", run: func(ctx context.Context, b *bench) error {
		refshelf, err := b.refshelf(ctx)
		if err != nil {
			return err
		}
		var libraries []string
		for _, size := range []int{smallLibrary, *entries} {
			dir := filepath.Join(b.workDir, fmt.Sprintf("write-%d", size))
			if err := fillWithNotes(ctx, dir, size); err != nil {
				return err
			}
			libraries = append(libraries, dir)
		}
		kinds := []struct {
			name  string
			entry func(run int) int
		}{
			{"new entry", func(run int) int { return *entries + run }},
			// Each append brings a keyword, so its rows grow and the tables must be rewritten.
			{"append", func(run int) int { return run % smallLibrary }},
		}
		var rows [][]string
		ratios := make([]float64, len(kinds))
		for i, kind := range kinds {
			times, err := timeWrites(ctx, refshelf, libraries, *runs, kind.entry)
			if err != nil {
				return err
			}
			ratios[i] = float64(times[1]) / float64(times[0])
			rows = append(rows, []string{kind.name, milliseconds(times[0]), milliseconds(times[1])})
		}
		b.table([]string{"library write --no-commit, median ms", fmt.Sprint(smallLibrary, " entries"), fmt.Sprint(*entries, " entries")}, rows)
		for i, kind := range kinds {
			b.target(kind.name, fmt.Sprintf("%.2f times as long", ratios[i]), "at most 3", ratios[i] <= 3)
		}
		return nil
	}}
}

// timeWrites returns the median time of one whole process in each library.
func timeWrites(ctx context.Context, refshelf string, libraries []string, runs int, entry func(run int) int) ([]time.Duration, error) {
	return mediansInTurn(runs, len(libraries), func(rival, run int) (time.Duration, error) {
		dir := libraries[rival]
		content := dir + ".md"
		if err := os.WriteFile(content, writeSuiteNote(entry(run), run+1), 0o644); err != nil {
			return 0, err
		}
		command := exec.CommandContext(ctx, refshelf, "library", "write", fmt.Sprint("topic-", entry(run)), "--content-file", content, "--library", dir, "--no-commit")
		start := time.Now()
		output, err := command.CombinedOutput()
		if err != nil || strings.Contains(string(output), "Unchanged") || strings.Contains(string(output), "warning") {
			return 0, fmt.Errorf("%s: exit %d: %s", command, command.ProcessState.ExitCode(), output)
		}
		return time.Since(start), nil
	})
}

// fillWithNotes makes a library as refshelf itself would, with tables, relations and index.
func fillWithNotes(ctx context.Context, dir string, entries int) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	lib, err := library.Open(dir)
	if err != nil {
		return err
	}
	writer, err := write.Open(lib, write.Options{NoCommit: true})
	if err != nil {
		return err
	}
	return writer.Group(ctx, func(group *write.Group) error {
		for entry := range entries {
			note, err := writer.ReadNote(ctx, writeSuiteNote(entry, 0))
			if err == nil {
				_, err = group.Put(ctx, note, nil)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// writeSuiteNote returns about 4 KB of text that differs for each entry and revision.
func writeSuiteNote(entry, revision int) []byte {
	text := fmt.Appendf(nil, "---\ntopic: topic %d\nkeywords: [lease, queue, worker, revision%d]\nsource_url: https://docs.example/guide/%d\nrelated_references: [topic-%d]\n---\n",
		entry, revision, entry, entry/2)
	for n := 0; len(text) < 4096; n++ {
		text = fmt.Appendf(text, "In revision %d, the option setting%d limits how long worker%d may hold a lease before the job returns to its queue.\n\n",
			revision, (entry*31+n)%5000, (entry*17+n*7)%20000)
	}
	return text
}
