package index

import (
	"os"

	"github.com/refshelf/refshelf/internal/index"

	"golang.org/x/sys/unix"
)

// originOf returns what tells a file from any copy of it, and what the maker of
// a clone or an archive can neither foresee nor set: its inode and birth time.
func originOf(file *os.File) string {
	var out index.Encoder
	var extended unix.Statx_t
	if unix.Statx(int(file.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_INO|unix.STATX_BTIME, &extended) == nil {
		out.Uint(extended.Ino)
		out.Int64(extended.Btime.Sec)
		out.Uint(uint64(extended.Btime.Nsec))
	} else if plain := new(unix.Stat_t); unix.Fstat(int(file.Fd()), plain) == nil {
		out.Uint(plain.Ino)
	}
	return string(out)
}
