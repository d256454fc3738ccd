//go:build unix

package index

import (
	"os"
	"syscall"
)

const openAtOnce = syscall.O_NONBLOCK

func replace(from, to string) error { return os.Rename(from, to) }
