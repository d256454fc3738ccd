//go:build unix && !linux

package index

import (
	"os"
	"strconv"
	"syscall"
)

// originOf returns what tells a file from any copy of it: its inode.
func originOf(file *os.File) string {
	var info syscall.Stat_t
	if syscall.Fstat(int(file.Fd()), &info) != nil {
		return ""
	}
	return strconv.FormatUint(info.Ino, 16)
}
