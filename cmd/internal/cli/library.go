package cli

import (
	"os"

	"github.com/refshelf/refshelf/library"
)

// openLibrary opens the library that the flags, the variables or the working
// folder name. It creates nothing.
func (a *app) openLibrary() (*library.Library, error) {
	dir, err := library.Locate(a.libraryFlag, ".", os.Getenv)
	if err != nil {
		return nil, err
	}
	return library.Open(dir)
}
