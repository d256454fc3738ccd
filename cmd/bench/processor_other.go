//go:build !unix

package main

import "time"

// processorTime stands in for the process's own time with the clock's.
func processorTime() time.Duration { return time.Duration(time.Now().UnixNano()) }
