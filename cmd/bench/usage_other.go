//go:build !unix

package main

import (
	"os"
	"time"
)

// peakMemory is unknown here.
func peakMemory(*os.ProcessState) int64 { return 0 }

// processorTime stands in for the process's own time with the clock's.
func processorTime() time.Duration { return time.Duration(time.Now().UnixNano()) }
