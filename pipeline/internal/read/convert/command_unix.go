//go:build unix

package convert

import (
	"os/exec"
	"syscall"
)

// killWithChildren gives the command a process group: soffice is a script that starts the real program.
func killWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
