package term

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableSequences asks the console to interpret escape sequences, which older
// ones print as text.
func enableSequences(file *os.File) bool {
	console := windows.Handle(file.Fd())
	var mode uint32
	if windows.GetConsoleMode(console, &mode) != nil {
		return false
	}
	return windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
