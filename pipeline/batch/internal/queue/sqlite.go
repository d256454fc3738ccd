package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/refshelf/refshelf/internal/files"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// Mode says what opening a queue may change.
type Mode int

const (
	// Create makes the queue where there is none.
	Create Mode = iota
	// Existing opens a queue for changes, and returns ErrNoQueue where there is none.
	Existing
	// ReadOnly is Existing, and writes nothing.
	ReadOnly
)

// ErrNoQueue says that nothing has ever been queued there.
var ErrNoQueue = errors.New("there is no queue")

const (
	databaseFile = "queue.db"
	lockPoll     = 50 * time.Millisecond
)

// OpenSQLite opens the queue kept in folder.
func OpenSQLite(ctx context.Context, folder string, mode Mode) (*Queue, error) {
	q := &Queue{folder: folder, dialect: dialect{
		now:           `datetime('now', 'subsec')`,
		withResult:    `jsonb_set(jsonb_remove(args, '$.handoff'), '$.result', jsonb($1))`,
		byParkedIndex: ` INDEXED BY refshelf_parked`,
	}}
	path, err := filepath.Abs(filepath.Join(folder, databaseFile))
	if err != nil {
		return nil, q.failed("open", err)
	}
	if err := refuseLinks(folder); err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); mode != Create && errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoQueue
	}
	q.db = sql.OpenDB(connector(sqliteAddress(path, mode)))
	q.db.SetMaxOpenConns(1) // SQLite has one writer at a time, and waiting here is cheaper than on its lock.
	q.close = q.db.Close

	driver := riversqlite.New(q.db)
	err = bind(q, driver, func(ctx context.Context, tx *sql.Tx, statement string, id int64) (int64, error) {
		result, err := tx.ExecContext(ctx, statement, id)
		if err != nil {
			return 0, err
		}
		return result.RowsAffected()
	})
	if err == nil && mode != ReadOnly {
		err = prepareFolder(ctx, folder, func() error { return migrate(ctx, driver) })
	}
	return q.opened(ctx, mode, err)
}

// refuseLinks keeps a stranger's library from having files made or changed elsewhere.
func refuseLinks(folder string) error {
	paths := []string{folder}
	entries, _ := os.ReadDir(folder) // Opening it reports a folder that cannot be read.
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name()))
	}
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return &Error{message: path + " is a symbolic link or a special file, and the queue stays inside its library", suggestion: "Remove it, and run the command again."}
		}
	}
	return nil
}

// CheckSpace fails once a SQLite queue's disk is full. River only logs that, and tries again for ever.
// knownFull says that the library, which is on that disk, has already found it so.
func (q *Queue) CheckSpace(knownFull bool) error {
	const every = time.Second
	if knownFull {
		return q.failed("write", ErrDiskFull)
	}
	if q.Shared() || time.Since(time.Unix(0, q.spaceChecked.Load())) < every {
		return nil
	}
	q.spaceChecked.Store(time.Now().UnixNano())
	return q.failed("write", q.probeSpace())
}

// probeSpace returns an error only for a disk that has no room for a transaction.
func (q *Queue) probeSpace() error {
	probe, err := os.CreateTemp(q.folder, "probe")
	if err == nil {
		_, err = probe.WriteString(strings.Repeat(rand.Text(), 5000))
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	if files.IsDiskFull(err) {
		return ErrDiskFull
	}
	return nil
}

// ErrDiskFull ends a run: no topic could be stored, and each would spend its attempts on it.
var ErrDiskFull = errors.New("the disk is full")

// opened ends either kind of open: it closes q after an error, or where there are no tables to read.
func (q *Queue) opened(ctx context.Context, mode Mode, err error) (*Queue, error) {
	ready := true
	if err == nil && mode == ReadOnly {
		ready, err = q.hasTables(ctx)
	}
	if err == nil && ready {
		return q, nil
	}
	_ = q.Close() // The first error is the one to report.
	if err == nil || errors.Is(err, ErrNoQueue) {
		return nil, ErrNoQueue
	}
	return nil, q.failed("open", err)
}

func (q *Queue) hasTables(ctx context.Context) (exist bool, err error) {
	statement := `SELECT count(*) > 0 FROM sqlite_schema WHERE name = 'refshelf_parked'`
	if q.Shared() {
		statement = `SELECT to_regclass('refshelf_parked') IS NOT NULL`
	}
	err = q.db.QueryRowContext(ctx, statement).Scan(&exist)
	return exist, err
}

func sqliteAddress(path string, mode Mode) string {
	options := url.Values{"_pragma": {"busy_timeout(60000)"}}
	if mode != ReadOnly {
		// With a log, a killed process loses nothing even though commits are not synced one by one.
		options["_pragma"] = append(options["_pragma"], "journal_mode(WAL)", "synchronous(NORMAL)")
		options.Set("_txlock", "immediate")
	} else if _, err := os.Stat(path + "-wal"); err == nil {
		options.Set("mode", "ro")
	} else {
		// Nobody has the queue open, and an ordinary read would create the log's files.
		options.Set("immutable", "1")
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	return address.String()
}

// prepareFolder makes the folder, hides it from git, and runs setUp while no other process does.
func prepareFolder(ctx context.Context, folder string, setUp func() error) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(folder, "setup.lock"))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer lock.Close()
	if err := files.HideFromGit(folder); err != nil {
		return err
	}
	return setUp()
}

// ErrClaimed says that another process on this machine is working the batch.
var ErrClaimed = errors.New("another process is working this batch")

// Claim makes this process the only one to work a batch of a SQLite queue,
// until release is called or the process dies. Jobs that are still marked as
// running then belong to a dead process, and are queued again at once.
//
// On PostgreSQL any number of workers share a batch, and leases do that work.
func (q *Queue) Claim(ctx context.Context, batch BatchID) (release func(), err error) {
	if q.Shared() {
		return func() {}, nil
	}
	lock := flock.New(filepath.Join(q.folder, string(batch)+".lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, q.failed("lock", err)
	}
	if !held {
		return nil, ErrClaimed
	}
	release = func() { _ = lock.Close() } // Closing the file frees the lock whatever it returns.
	for _, stage := range Stages() {
		if _, err := q.takeBack(ctx, batch.queueName(stage), "TRUE"); err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}
