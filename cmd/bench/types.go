package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/typeprofile"
)

func typesSuite(flags *flag.FlagSet) suite {
	pattern := flags.String("types-targets", "typeprofile/testdata/targets-*.tsv", "`files` of primary type, title and objective for the types suite")
	return suite{name: "types", run: func(_ context.Context, b *bench) error {
		files, err := filepath.Glob(*pattern)
		if err != nil || len(files) == 0 {
			return fmt.Errorf("%w: no file matches %s", errSkipped, *pattern)
		}
		var rows [][]string
		allRight, all := 0, 0
		for _, file := range files {
			right, targets, err := classifyTargets(file)
			if err != nil {
				return err
			}
			allRight, all = allRight+right, all+targets
			rows = append(rows, []string{filepath.Base(file), strconv.Itoa(targets), share(right, targets)})
		}
		b.table([]string{"model-written file", "targets", "right primary type"}, rows)
		b.target("primary type", fmt.Sprintf("%s of %d", share(allRight, all), all), "at least 90%", all > 0 && allRight*10 >= all*9)
		return nil
	}}
}

func classifyTargets(file string) (right, targets int, err error) {
	data, err := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		if len(cells) != 3 {
			continue
		}
		got := typeprofile.Classify(typeprofile.Target{Title: cells[1], Objective: strings.ReplaceAll(cells[2], `\n`, "\n")}, nil)
		if targets++; typeprofile.Family(got.Type.Primary()) == cells[0] {
			right++
		}
	}
	return right, targets, err
}
