//go:build unix && !darwin

package write

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"
)

// startOf returns when a process began, or zero if that is unknown.
func startOf(pid int) time.Time {
	const startField, ticksPerSecond = 19, 100 // see proc(5)
	process, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	system, _ := os.ReadFile("/proc/stat")
	fields := bytes.Fields(process[bytes.LastIndexByte(process, ')')+1:])
	_, bootLine, _ := bytes.Cut(system, []byte("\nbtime "))
	var boot, ticks int64
	if len(fields) <= startField {
		return time.Time{}
	}
	if _, err := fmt.Sscan(string(fields[startField])+" "+string(bootLine), &ticks, &boot); err != nil {
		return time.Time{}
	}
	return time.Unix(boot+ticks/ticksPerSecond, 0)
}
