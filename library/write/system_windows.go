package write

import (
	"errors"
	"os"
	"syscall"
	"time"
)

const (
	errSharingViolation syscall.Errno = 32
	errHandleDiskFull   syscall.Errno = 39
	errDiskFull         syscall.Errno = 112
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

func isDiskFull(err error) bool {
	return errors.Is(err, errDiskFull) || errors.Is(err, errHandleDiskFull)
}

// syncDir has nothing to do: Windows can't sync a folder.
func syncDir(*os.Root, string) error { return nil }

// rename retries for a moment, as a reader or a virus scanner may have the target open.
func rename(root *os.Root, from, to string) error {
	deadline := time.Now().Add(2 * time.Second)
	for {
		err := root.Rename(from, to)
		busy := errors.Is(err, errSharingViolation) || errors.Is(err, syscall.ERROR_ACCESS_DENIED)
		if !busy || time.Now().After(deadline) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
