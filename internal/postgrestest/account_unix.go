//go:build unix

package postgrestest

import (
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
	"testing"
)

// account is whom the server runs as; without a credential, as ourselves.
type account struct{ credential *syscall.Credential }

// serverAccount gives folder to "nobody" if we are root, as whom PostgreSQL refuses to run.
func serverAccount(t *testing.T, folder string) account {
	t.Helper()
	if os.Geteuid() != 0 {
		return account{}
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		t.Skipf("PostgreSQL does not run as root, and there is no other user for it: %v", err)
	}
	uid, _ := strconv.Atoi(nobody.Uid) // Numbers, on Unix.
	gid, _ := strconv.Atoi(nobody.Gid)
	if err := os.Chown(folder, uid, gid); err != nil {
		t.Skipf("PostgreSQL does not run as root, and its folder cannot be given to another user: %v", err)
	}
	return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
}

func (a account) apply(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential}
}
