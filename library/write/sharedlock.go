package write

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
)

// task-ai's lock is a file, or a folder holding meta.json, that names its holder.
// It outlives a killed process, so whoever finds it must judge if the holder lives.
const (
	sharedLockName = ".lock"
	// A lock is filled a moment after it is made, so one that stays unreadable is dead.
	unreadableLockAge = 30 * time.Second
	// A process on another host can't be asked.
	remoteLockAge = 10 * time.Minute
)

// lockRecord is what refshelf puts in a .lock.
type lockRecord struct {
	PID       int    `json:"pid"`
	Session   string `json:"session"`
	Timestamp string `json:"timestamp"`
	Host      string `json:"host"`
	// Flock says that the holder also has the kernel's lock beside this file.
	Flock bool `json:"flock,omitempty"`
}

// holder is a .lock as found.
type holder struct {
	lockRecord
	since time.Time
	// zoneless is true if since may be a local time.
	zoneless bool
}

func readHolder(name string) (holder, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return holder{}, err
	}
	found := holder{since: info.ModTime()}
	if info.IsDir() {
		name = filepath.Join(name, "meta.json")
	}
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return found, nil
	}
	// Shell scripts write these, with or without quotes around a number.
	var values map[string]json.RawMessage
	data, _ := os.ReadFile(name)
	if json.Unmarshal([]byte(text.Decode(data)), &values) != nil {
		return found, nil
	}
	text := func(key string) string { return strings.Trim(string(values[key]), `"`) }
	pid, _ := strconv.ParseInt(text("pid"), 10, 32)
	found.PID, found.Session, found.Flock = int(pid), text("session"), text("flock") == "true"
	found.Host = cmp.Or(text("host"), text("hostname"))
	if since, ok := library.ParseTime(text("timestamp")); ok && since.Before(found.since) {
		_, err := time.Parse(time.RFC3339, text("timestamp"))
		found.since, found.zoneless = since, err != nil && strings.Contains(text("timestamp"), "-")
	}
	return found, nil
}

func (h holder) String() string {
	since := " since " + h.since.UTC().Format(time.RFC3339)
	if h.PID <= 0 {
		return "an unknown process" + since
	}
	description := fmt.Sprintf("process %d (session %.80q)", h.PID, h.Session)
	if h.isRemote() {
		description += fmt.Sprintf(" on %.80q", h.Host)
	}
	return description + since
}

func (h holder) isRemote() bool {
	host, _ := os.Hostname()
	return h.Host != "" && h.Host != host
}

func (h holder) isDead(haveKernelLock bool) bool {
	switch {
	case h.PID <= 0:
		return time.Since(h.since) > unreadableLockAge
	case h.isRemote():
		return time.Since(h.since) > remoteLockAge
	case h.Flock && haveKernelLock:
		return true // Even if its process id has been given out again.
	}
	// A process that is younger than the lock has only inherited its number. The margin is for clocks being set.
	margin := time.Minute
	if h.zoneless {
		margin = 48 * time.Hour
	}
	return !isAlive(h.PID) || startOf(h.PID).After(h.since.Add(margin))
}

// LockNotebook takes the .lock in a notebook's folder, waiting for a live holder
// and recovering from a dead one.
func LockNotebook(ctx context.Context, dir, session string) (release func() error, err error) {
	return waiter{session: session, timeout: DefaultLockTimeout, warn: func(string) {}}.sharedLock(ctx, dir, false)
}

func (w waiter) sharedLock(ctx context.Context, dir string, haveKernelLock bool) (release func() error, err error) {
	name := filepath.Join(dir, sharedLockName)
	temp := filepath.Join(dir, tempName)
	if !haveKernelLock {
		temp = filepath.Join(dir, "."+rand.Text()+tempName)
	}
	host, _ := os.Hostname()
	var record []byte
	try := func() (bool, error) {
		if free, err := clearDeadLock(name, haveKernelLock); !free {
			return false, err
		}
		record, _ = json.Marshal(lockRecord{os.Getpid(), w.session, time.Now().UTC().Format(time.RFC3339), host, haveKernelLock})
		err := createWhole(name, temp, record)
		if errors.Is(err, fs.ErrExist) {
			return false, nil
		}
		return err == nil, err
	}
	if err := w.wait(ctx, name, try, holderIn(dir)); err != nil {
		return nil, err
	}
	return func() error {
		if current, _ := os.ReadFile(name); string(current) != string(record) {
			return nil // Someone took this writer for dead: the lock is theirs now.
		}
		return os.Remove(name)
	}, nil
}

// clearDeadLock removes the lock if its holder is dead, and reports whether it is free.
func clearDeadLock(name string, haveKernelLock bool) (free bool, err error) {
	if !haveKernelLock {
		// Of two that find the same dead lock, the slower must not remove the one the
		// faster has just made. Locking the folder itself leaves no file behind;
		// where the system can't, that small risk remains.
		guard := flock.New(filepath.Dir(name), flock.SetFlag(os.O_RDONLY))
		if taken, err := guard.TryLock(); err == nil && !taken {
			return false, nil
		}
		defer guard.Close()
	}
	found, err := readHolder(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, nil
	case err != nil || !found.isDead(haveKernelLock):
		return false, err
	}
	// The holder may have let go and ended after its lock was read, and a third taken it.
	if again, err := readHolder(name); err != nil || again != found {
		return false, nil
	}
	err = os.RemoveAll(name)
	return err == nil, err
}

// createWhole makes a file that must not exist yet. A hard link is as exclusive
// as O_EXCL, and a kill can't leave it empty for the next writer to wait on.
func createWhole(name, temp string, data []byte) error {
	_ = os.Remove(temp)
	if err := createExclusive(temp, data); err != nil {
		return err
	}
	defer os.Remove(temp)
	if err := os.Link(temp, name); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return createExclusive(name, data)
}

func createExclusive(name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}
