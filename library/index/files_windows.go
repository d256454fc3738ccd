package index

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

const openAtOnce = 0

// originOf returns what tells a file from any copy of it: its volume and number.
func originOf(file *os.File) string {
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) != nil {
		return ""
	}
	return fmt.Sprint(info.VolumeSerialNumber, info.FileIndexHigh, info.FileIndexLow)
}

// replace waits out a reader: Windows renames nothing over an open file.
func replace(from, to string) (err error) {
	for range 100 {
		if err = os.Rename(from, to); err == nil {
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
