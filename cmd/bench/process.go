package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

// medianTimes runs each command line the given number of times and returns each
// one's median wall time. The lines take turns, so that a busy moment on the
// machine falls on all of them alike; a first round warms the caches and is not counted.
func medianTimes(ctx context.Context, runs int, commandLines ...[]string) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(commandLines))
	for round := range runs + 1 {
		for i, line := range commandLines {
			var stderr bytes.Buffer
			command := exec.CommandContext(ctx, line[0], line[1:]...)
			command.Stderr = &stderr
			start := time.Now()
			if err := command.Run(); err != nil {
				return nil, fmt.Errorf("%q: %w\n%s", line, err, &stderr)
			}
			if round > 0 {
				samples[i] = append(samples[i], time.Since(start))
			}
		}
	}
	medians := make([]time.Duration, len(samples))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians, nil
}

func median(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func milliseconds(d time.Duration) string {
	return fmt.Sprintf("%.1f", d.Seconds()*1000)
}

// runMeasured runs a program once and returns its time and peak memory.
func runMeasured(ctx context.Context, line ...string) (time.Duration, int64, error) {
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		return 0, 0, fmt.Errorf("%q: %w\n%s", line, err, output)
	}
	return time.Since(start), peakMemory(command.ProcessState), nil
}
