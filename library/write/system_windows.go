package write

import (
	"errors"
	"syscall"
	"time"
)

const queryLimitedInformation = 0x1000

func isAlive(pid int) bool {
	const stillActive = 259
	handle, err := syscall.OpenProcess(queryLimitedInformation, false, uint32(pid))
	if err != nil {
		return errors.Is(err, syscall.ERROR_ACCESS_DENIED)
	}
	defer syscall.CloseHandle(handle)
	var code uint32
	return syscall.GetExitCodeProcess(handle, &code) != nil || code == stillActive
}

// startOf returns when a process began, or zero if that is unknown.
func startOf(pid int) time.Time {
	handle, err := syscall.OpenProcess(queryLimitedInformation, false, uint32(pid))
	if err != nil {
		return time.Time{}
	}
	defer syscall.CloseHandle(handle)
	var created, unused syscall.Filetime
	if syscall.GetProcessTimes(handle, &created, &unused, &unused, &unused) != nil {
		return time.Time{}
	}
	return time.Unix(0, created.Nanoseconds())
}

// checkWritable leaves the answer to the write: access lists can't be judged from outside.
func checkWritable(string) error { return nil }
