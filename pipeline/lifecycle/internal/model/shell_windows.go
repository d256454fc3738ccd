package model

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand hands line to cmd.exe as it is: Go's quoting of arguments is not cmd's.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, "cmd")
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + line + `"`}
	return command
}
