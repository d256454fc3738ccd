package main

import (
	"context"
	"flag"
	"fmt"
)

func startupSuite(flags *flag.FlagSet) suite {
	runs := flags.Int("startup-runs", 300, "runs of each program in the startup suite")
	return suite{name: "startup", run: func(ctx context.Context, b *bench) error {
		refshelf, err := b.refshelf(ctx)
		if err != nil {
			return err
		}
		baseline, err := b.build(ctx, "cmd/bench/baseline")
		if err != nil {
			return err
		}
		times, err := medianTimes(ctx, *runs, []string{refshelf, "--version"}, []string{baseline})
		if err != nil {
			return err
		}
		b.table([]string{"program", "median ms"}, [][]string{
			{"refshelf --version", milliseconds(times[0])},
			{"only the five required imports", milliseconds(times[1])},
		})
		ratio := float64(times[0]) / float64(times[1])
		b.target("start-up", fmt.Sprintf("%.2f times the baseline", ratio), "at most 1.8", ratio <= 1.8)
		return nil
	}}
}
