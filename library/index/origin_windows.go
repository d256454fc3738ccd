package index

import (
	"fmt"
	"os"
	"syscall"
)

// originOf returns what tells a file from any copy of it: its volume and number.
func originOf(file *os.File) string {
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) != nil {
		return ""
	}
	return fmt.Sprint(info.VolumeSerialNumber, info.FileIndexHigh, info.FileIndexLow)
}
