// Package files holds the steps of writing a file that differ between systems, or are easy to get wrong.
package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

const onWindows = runtime.GOOS == "windows"

// Replace gives name new content in one step: fill writes the file temp, which then takes name's place.
// After a failure name is as it was. To be durable, fill syncs the file and the caller the folder.
func Replace(root *os.Root, name, temp string, fill func(*os.File) error) error {
	if err := root.Remove(temp); err != nil && !errors.Is(err, fs.ErrNotExist) { // A killed writer's.
		return err
	}
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file), file.Close()); err == nil {
		err = rename(root, temp, name)
	}
	if err != nil {
		_ = root.Remove(temp)
	}
	return err
}

// rename waits out a reader or a virus scanner: Windows renames nothing over an open file.
func rename(root *os.Root, from, to string) error {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		err := root.Rename(from, to)
		busy := onWindows && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation))
		if !busy || time.Now().After(deadline) {
			return err
		}
	}
}

// SyncDir makes a rename in dir durable. Windows and some network file systems can't sync a folder, and don't need to.
func SyncDir(root *os.Root, dir string) error {
	if onWindows {
		return nil
	}
	folder, err := root.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// HideFromGit gives a folder of derived data a .gitignore, unless it has one.
func HideFromGit(dir string) error {
	file, err := os.OpenFile(filepath.Join(dir, ".gitignore"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString("*\n")
	return errors.Join(err, file.Close())
}

// IsDiskFull reports whether the system gave that as an error's cause.
func IsDiskFull(err error) bool {
	const handleDiskFull, diskFull = syscall.Errno(39), syscall.Errno(112)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || onWindows && (errors.Is(err, handleDiskFull) || errors.Is(err, diskFull))
}
