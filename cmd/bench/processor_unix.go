//go:build unix

package main

import (
	"syscall"
	"time"
)

// processorTime returns the time that this process has computed for, which other work on the machine does not inflate.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
