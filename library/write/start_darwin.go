package write

import (
	"time"

	"golang.org/x/sys/unix"
)

// startOf returns when a process began, or zero if that is unknown.
func startOf(pid int) time.Time {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(info.Proc.P_starttime.Unix())
}
