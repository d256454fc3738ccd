//go:build !unix

package convert

import (
	"os/exec"
	"strconv"
)

// killWithChildren ends the command's whole tree: soffice starts the real program as a child.
func killWithChildren(command *exec.Cmd) {
	command.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run() == nil {
			return nil
		}
		return command.Process.Kill()
	}
}
