//go:build !unix

package postgrestest

import (
	"os/exec"
	"testing"
)

type account struct{}

func serverAccount(t *testing.T, _ string) account {
	t.Skip("the test's PostgreSQL is stopped with a Unix signal")
	return account{}
}

func (account) apply(*exec.Cmd) {}
