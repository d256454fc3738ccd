package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

// mediansInTurn measures each rival the given number of times and returns each one's median. They take turns,
// so that a busy moment on the machine falls on all of them alike; round 0 warms the caches and is not counted.
func mediansInTurn(runs, rivals int, measure func(rival, round int) (time.Duration, error)) ([]time.Duration, error) {
	samples := make([][]time.Duration, rivals)
	for round := range runs + 1 {
		for rival := range rivals {
			took, err := measure(rival, round)
			if err != nil {
				return nil, err
			}
			samples[rival] = append(samples[rival], took)
		}
	}
	medians := make([]time.Duration, rivals)
	for rival := range rivals {
		medians[rival] = median(samples[rival][1:])
	}
	return medians, nil
}

// medianTimes returns each command line's median wall time.
func medianTimes(ctx context.Context, runs int, commandLines ...[]string) ([]time.Duration, error) {
	return mediansInTurn(runs, len(commandLines), func(rival, _ int) (time.Duration, error) {
		var stderr bytes.Buffer
		line := commandLines[rival]
		command := exec.CommandContext(ctx, line[0], line[1:]...)
		command.Stderr = &stderr
		start := time.Now()
		if err := command.Run(); err != nil {
			return 0, fmt.Errorf("%q: %w\n%s", line, err, &stderr)
		}
		return time.Since(start), nil
	})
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
