// Package postgrestest starts a real PostgreSQL server for a test, on loopback,
// and skips the test where PostgreSQL is not installed.
package postgrestest

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is the server's. It has punctuation, as real ones do.
const Password = "tall/giraffe@7"

// Server is a running PostgreSQL that is stopped and removed when the test ends.
type Server struct {
	// Address is a postgres:// URL, password included.
	Address string

	t        *testing.T
	programs string
	folder   string
	port     int
	account  account
	process  *exec.Cmd
}

// Start makes a new database and starts its server.
func Start(t *testing.T) *Server {
	t.Helper()
	s := &Server{t: t, programs: findPrograms(t)}
	var err error
	// The server's user may not be ours, and could not enter t.TempDir.
	s.folder, err = os.MkdirTemp("", "refshelf-postgres")
	s.check(err)
	t.Cleanup(func() {
		s.Crash()
		s.check(os.RemoveAll(s.folder))
	})
	s.account = serverAccount(t, s.folder)
	s.check(os.WriteFile(filepath.Join(s.folder, "password"), []byte(Password), 0o644))
	initdb := s.command("initdb", "-D", "data", "-U", "refshelf", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.port = listener.Addr().(*net.TCPAddr).Port
	s.check(listener.Close())
	s.Address = fmt.Sprintf("postgres://%s@127.0.0.1:%d/postgres?sslmode=disable", url.UserPassword("refshelf", Password), s.port)
	s.Resume()
	return s
}

func findPrograms(t *testing.T) string {
	t.Helper()
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1])
	}
	path, err := exec.LookPath("initdb")
	if err != nil {
		t.Skip("PostgreSQL is not installed: there is no initdb on PATH or under /usr/lib/postgresql")
	}
	return filepath.Dir(path)
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.programs, program), args...)
	command.Dir = s.folder
	s.account.apply(command)
	return command
}

// Resume starts the server after Crash, and waits until it answers.
func (s *Server) Resume() {
	s.t.Helper()
	log, err := os.Create(filepath.Join(s.folder, "log"))
	s.check(err)
	defer log.Close()
	// Without fsync a crash of the server loses nothing; only one of the machine would.
	s.process = s.command("postgres", "-D", "data", "-p", strconv.Itoa(s.port), "-c", "listen_addresses=127.0.0.1",
		"-c", "unix_socket_directories=", "-c", "fsync=off", "-c", "shared_buffers=16MB")
	s.process.Stderr = log
	s.check(s.process.Start())

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, s.Address)
		if err == nil {
			s.check(conn.Close(ctx))
			return
		}
		if ctx.Err() != nil {
			said, _ := os.ReadFile(log.Name())
			s.t.Fatalf("PostgreSQL did not start: %v\n%s", err, said)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// Crash stops the server without a checkpoint or a goodbye, so that it has to recover when it is resumed.
func (s *Server) Crash() {
	s.t.Helper()
	if s.process == nil || s.process.Process == nil {
		return
	}
	s.check(s.process.Process.Signal(syscall.SIGQUIT))
	_ = s.process.Wait() // Its exit code says only that it was stopped.
	s.process = nil
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
