package queue

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

const (
	connectTimeout = 10 * time.Second
	// setUpLock is the advisory lock under which tables are made: "refshelf" in ASCII.
	setUpLock = 0x7265667368656c66
)

// OpenPostgres opens the queue in the database at a postgres:// address.
func OpenPostgres(ctx context.Context, address string, mode Mode) (*Queue, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	q := &Queue{secret: secretOf(config.ConnConfig.Password), dialect: dialect{
		now:        `now()`,
		withResult: `(args - 'handoff') || jsonb_build_object('result', $1::text::jsonb)`,
		skipLocked: ` FOR UPDATE SKIP LOCKED`,
	}}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, q.failed("open", err)
	}
	q.db = stdlib.OpenDBFromPool(pool)
	q.close = func() error {
		defer pool.Close()
		return q.db.Close()
	}

	driver := riverpgxv5.New(pool)
	err = bind(q, driver, func(ctx context.Context, tx pgx.Tx, statement string, id int64) (int64, error) {
		tag, err := tx.Exec(ctx, statement, id)
		return tag.RowsAffected(), err
	})
	if err == nil && mode != ReadOnly {
		err = q.setUpPostgres(ctx, config.ConnConfig, mode, driver)
	}
	return q.opened(ctx, mode, err)
}

// setUpPostgres makes or upgrades the tables, one process at a time.
func (q *Queue) setUpPostgres(ctx context.Context, config *pgx.ConnConfig, mode Mode, driver *riverpgxv5.Driver) error {
	if mode == Existing {
		if exist, err := q.hasTables(ctx); !exist {
			return cmp.Or(err, ErrNoQueue)
		}
	}
	// The lock has a connection of its own, as the pool may have only one.
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(setUpLock)); err != nil {
			return err
		}
		return migrate(ctx, driver)
	})
}

// IsAddress reports whether text is meant as a PostgreSQL address, and so may hold a password.
func IsAddress(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// parseAddress never quotes the address or the parser's message, which repeats it.
func parseAddress(address string) (*pgxpool.Config, error) {
	bad := &Error{
		message:    "the queue's address is not of the form postgres://user:password@host:port/database",
		suggestion: "Correct --queue or REFSHELF_QUEUE. Percent-encode punctuation in a password (@ is %40, / is %2F), or give it in PGPASSWORD.",
	}
	// A password with a bare @ or / would be read in part as the host or the
	// database, and connection errors quote those.
	_, rest, _ := strings.Cut(address, "://")
	before, _, hasUser := strings.Cut(rest, "@")
	if !IsAddress(address) || strings.Count(rest, "@") > 1 || hasUser && strings.ContainsAny(before, "/?#") {
		return nil, bad
	}
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, bad
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	return config, nil
}

// secret is a password in the spellings that a message might hold.
type secret []string

func secretOf(password string) secret {
	if password == "" {
		return nil
	}
	return secret{password, url.QueryEscape(password), url.PathEscape(password)}
}

func (s secret) hide(text string) string {
	for _, spelling := range s {
		text = strings.ReplaceAll(text, spelling, "xxxxx")
	}
	return text
}
