package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
)

func searchSuite(flags *flag.FlagSet) suite {
	sizes := flags.String("search-sizes", "1000,10000,100000", "numbers of entries in the search suite")
	runs := flags.Int("search-runs", 30, "runs of each program and query in the search suite")
	rebuild := flags.Bool("search-rebuild", true, "time a rebuild of each index, even where a fresh one was kept")
	return suite{name: "search", run: func(ctx context.Context, b *bench) error {
		for _, peer := range []string{"sqlite3", "rg"} {
			if _, err := exec.LookPath(peer); err != nil {
				return fmt.Errorf("%w: %s is not installed", errSkipped, peer)
			}
		}
		var results []searchFigures
		for size := range strings.SplitSeq(*sizes, ",") {
			entries, err := strconv.Atoi(size)
			if err != nil {
				return fmt.Errorf("-search-sizes: %w", err)
			}
			figures, err := measureSearch(ctx, b, entries, *runs, *rebuild)
			if err != nil {
				return err
			}
			results = append(results, figures)
		}
		reportSearch(b, results)
		return nil
	}}
}

// searchQuery is three words of given ranks, of which an entry needs any one.
type searchQuery struct {
	name  string
	ranks [3]int
}

// searchQueries have words that are in about 60%, 10% and 0.5% of the entries.
func searchQueries() []searchQuery {
	return []searchQuery{{"common", [3]int{70, 90, 110}}, {"mixed", [3]int{80, 600, 9000}}, {"rare", [3]int{7000, 8000, 10000}}}
}

// searchTimes has refshelf twice: as it checks every file, and with --trust-index, as its peers do.
type searchTimes struct{ checked, refshelf, version, sqlite, bleve, ripgrep time.Duration }

func (t searchTimes) net() time.Duration { return t.refshelf - t.version }

func (t searchTimes) row(entries int, query string) []string {
	return []string{strconv.Itoa(entries), query, milliseconds(t.checked), milliseconds(t.refshelf), milliseconds(t.net()), milliseconds(t.sqlite), milliseconds(t.bleve), milliseconds(t.ripgrep)}
}

type searchFigures struct {
	entries       int
	byQuery       []searchTimes
	mean          searchTimes
	memory        int64
	rebuild       time.Duration // 0 if the kept index was used
	rebuildMemory int64
}

func measureSearch(ctx context.Context, b *bench, entries, runs int, rebuild bool) (figures searchFigures, err error) {
	refshelf, err := b.refshelf(ctx)
	if err != nil {
		return figures, err
	}
	bleve, err := b.build(ctx, "cmd/bench/blevepeer")
	if err != nil {
		return figures, err
	}
	root := filepath.Join(b.workDir, fmt.Sprint("search-", entries))
	folder := filepath.Join(root, library.ReferencesDir)
	run := func(line ...string) error {
		_, _, err := runMeasured(ctx, line...)
		return err
	}
	for _, step := range []struct {
		path  string
		build func() error
	}{
		{root, func() error { return writeCorpus(ctx, root, entries) }},
		{root + ".bleve", func() error { return run(bleve, "index", root+".bleve", folder) }},
		{root + ".db", func() error {
			return run("sqlite3", root+".db", "CREATE VIRTUAL TABLE docs USING fts5(name UNINDEXED, text, tokenize='porter unicode61');"+
				"INSERT INTO docs SELECT name, CAST(data AS TEXT) FROM fsdir("+sqlString(folder)+") WHERE name GLOB '*entry-*.md';"+
				"INSERT INTO docs(docs) VALUES('optimize');")
		}},
	} {
		if err := madeOnce(step.path, step.build); err != nil {
			return figures, err
		}
	}

	figures.entries = entries
	search := func(query string) []string {
		return []string{refshelf, "--library", root, "library", "search", "--require-index", query}
	}
	if rebuild || run(search("probe")...) != nil {
		if err := os.RemoveAll(filepath.Join(root, library.DerivedDir)); err != nil {
			return figures, err
		}
		if figures.rebuild, figures.rebuildMemory, err = runMeasured(ctx, refshelf, "--library", root, "library", "maintain", "--rebuild-index"); err != nil {
			return figures, err
		}
	}
	queries := searchQueries()
	for _, query := range queries {
		words := []string{corpusWord(query.ranks[0]), corpusWord(query.ranks[1]), corpusWord(query.ranks[2])}
		ours := search(strings.Join(words, " "))
		// Ordering by rank lets FTS5 make snippets for the ten winners only.
		sql := "SELECT name, snippet(docs, 1, '[', ']', '…', 24) FROM docs WHERE docs MATCH " + sqlString(strings.Join(words, " OR ")) + " ORDER BY rank LIMIT 10"
		times, err := medianTimes(ctx, runs, append(slices.Clone(ours), "--trust-index"), []string{refshelf, "--version"}, []string{"sqlite3", "-readonly", root + ".db", sql},
			[]string{bleve, "search", root + ".bleve", strings.Join(words, " ")}, ours)
		if err != nil {
			return figures, err
		}
		scan, err := medianTimes(ctx, 3, []string{"rg", "--no-ignore", "-l", "-w", strings.Join(words, "|"), folder})
		if err != nil {
			return figures, err
		}
		_, memory, err := runMeasured(ctx, ours...)
		if err != nil {
			return figures, err
		}
		figures.memory = max(figures.memory, memory)
		figures.byQuery = append(figures.byQuery, searchTimes{times[4], times[0], times[1], times[2], times[3], scan[0]})
		n, mean := time.Duration(len(queries)), figures.mean
		figures.mean = searchTimes{mean.checked + times[4]/n, mean.refshelf + times[0]/n, mean.version + times[1]/n, mean.sqlite + times[2]/n, mean.bleve + times[3]/n, mean.ripgrep + scan[0]/n}
	}
	return figures, nil
}

func reportSearch(b *bench, results []searchFigures) {
	var times, costs [][]string
	for _, f := range results {
		for i, query := range searchQueries() {
			times = append(times, f.byQuery[i].row(f.entries, query.name))
		}
		times = append(times, f.mean.row(f.entries, "mean"))
		cost := []string{strconv.Itoa(f.entries), fmt.Sprint(f.memory >> 20), "-", "-"}
		if f.rebuild > 0 {
			cost[2], cost[3] = fmt.Sprintf("%.1f", f.rebuild.Seconds()), fmt.Sprint(f.rebuildMemory>>20)
		}
		costs = append(costs, cost)
	}
	b.out.Println("One search as a whole process, median ms:")
	b.table([]string{"entries", "words", "refshelf", "--trust-index", "that, less --version", "sqlite3 FTS5", "bleve", "ripgrep"}, times)
	b.table([]string{"entries", "search MB", "rebuild s", "rebuild MB"}, costs)

	for i, f := range results {
		switch f.entries {
		case 10_000:
			b.ratio("10,000 entries, --trust-index, less start-up, over sqlite3", f.mean.net(), f.mean.sqlite, 0.5)
		case 100_000:
			b.ratio("100,000 entries, --trust-index, whole process, over sqlite3", f.mean.refshelf, f.mean.sqlite, 0.5)
			b.ratio("100,000 entries, --trust-index, less start-up, over bleve", f.mean.net(), f.mean.bleve, 1)
			b.target("100,000 entries, memory of a search", fmt.Sprint(f.memory>>20, " MB"), "under 100", f.memory < 100<<20)
			if f.rebuild > 0 {
				b.target("100,000 entries, memory of a rebuild", fmt.Sprint(f.rebuildMemory>>20, " MB"), "under 1024", f.rebuildMemory < 1<<30)
			}
		}
		if i > 0 && f.entries == 10*results[i-1].entries && f.rebuild > 0 && results[i-1].rebuild > 0 {
			b.ratio(fmt.Sprintf("rebuild time, %d entries over %d", f.entries, results[i-1].entries), f.rebuild, results[i-1].rebuild, 12)
		}
	}
}
