package queue

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"

	"modernc.org/sqlite"
)

// River sends SQLite the same dozen statements over and over, as text, and
// compiling them takes twice as long as running them. So connections keep what
// they have compiled.
const statementsKept = 100

// connector opens such connections to the SQLite file at its address.
type connector string

func (c connector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(string(c))
	if err != nil {
		return nil, err
	}
	return &connection{conn.(sqliteConnection), map[string]statement{}}, nil
}

type sqliteConnection interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// connection has no methods to run text directly, so database/sql prepares
// every statement, and closes it once its rows are read.
type connection struct {
	sqliteConnection
	idle map[string]statement
}

func (c *connection) PrepareContext(ctx context.Context, text string) (driver.Stmt, error) {
	text = strings.TrimSpace(text) // With anything after it, the driver takes a statement for a script.
	if kept, found := c.idle[text]; found {
		delete(c.idle, text)
		return lent{kept, text, c}, nil
	}
	fresh, err := c.sqliteConnection.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	return lent{fresh.(statement), text, c}, nil
}

func (c *connection) Close() (err error) {
	for _, kept := range c.idle {
		err = errors.Join(err, kept.Close())
	}
	return errors.Join(err, c.sqliteConnection.Close())
}

// lent is a statement that goes back to its connection when it is closed.
type lent struct {
	statement
	text  string
	owner *connection
}

func (l lent) Close() error {
	if _, twin := l.owner.idle[l.text]; twin || len(l.owner.idle) == statementsKept {
		return l.statement.Close()
	}
	l.owner.idle[l.text] = l.statement
	return nil
}
