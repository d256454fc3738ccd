package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/query"
)

func coverageSuite(flags *flag.FlagSet) suite {
	folder := flags.String("coverage-set", "testdata/search/coverage", "the `folder` of pairs.tsv and the libraries that it names")
	return suite{name: "coverage", run: func(ctx context.Context, b *bench) error {
		if _, err := os.Stat(*folder); err != nil {
			return fmt.Errorf("%w: %w", errSkipped, err)
		}
		verdicts, err := judgePairs(ctx, *folder)
		if err != nil {
			return err
		}
		var rows [][]string
		for _, label := range []string{"covered", "near-miss", "unrelated"} {
			rows = append(rows, []string{label, fmt.Sprint(verdicts.pairs[label]), fmt.Sprint(len(verdicts.wrong[label]))})
		}
		b.table([]string{"model's label", "pairs", "wrong"}, rows)
		for _, row := range rows {
			for _, topic := range verdicts.wrong[row[0]] {
				b.out.Printf("wrong: %s is labelled %s\n", topic, row[0])
			}
		}
		b.target("coverage", fmt.Sprintf("%.1f%% right", verdicts.percentRight()), "at least 95%", verdicts.percentRight() >= 95)
		return nil
	}}
}

// pairVerdicts holds, by label, the number of pairs and the topics that were judged wrongly.
type pairVerdicts struct {
	pairs map[string]int
	wrong map[string][]string
}

func (v pairVerdicts) percentRight() float64 {
	pairs, wrong := 0, 0
	for label, count := range v.pairs {
		pairs, wrong = pairs+count, wrong+len(v.wrong[label])
	}
	return 100 * float64(pairs-wrong) / float64(pairs)
}

func judgePairs(ctx context.Context, folder string) (pairVerdicts, error) {
	verdicts := pairVerdicts{map[string]int{}, map[string][]string{}}
	data, err := os.ReadFile(filepath.Join(folder, "pairs.tsv"))
	readers := map[string]*query.Reader{}
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		if len(cells) != 3 || strings.HasPrefix(line, "#") {
			continue
		}
		name, topic, label := cells[0], cells[1], cells[2]
		if readers[name] == nil {
			lib, err := library.Open(filepath.Join(folder, name))
			if err != nil {
				return verdicts, err
			}
			readers[name] = query.Open(lib, query.Options{})
		}
		entries, err := readers[name].Coverage(ctx, topic)
		if err != nil {
			return verdicts, err
		}
		covered := slices.ContainsFunc(entries, func(c query.Covering) bool { return c.Coverage >= query.Covered && !c.Expired })
		if verdicts.pairs[label]++; covered != (label == "covered") {
			verdicts.wrong[label] = append(verdicts.wrong[label], fmt.Sprintf("%q", topic))
		}
	}
	return verdicts, err
}
