package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/refshelf/refshelf/cmd/internal/config"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
)

// openLibrary opens the library that the flags, the variables or the working
// folder name. It creates nothing.
func (a *app) openLibrary() (*library.Library, error) { return a.openLocated(library.Locate) }

// openLibraryOrStore is openLibrary for a command that adds no entry, to which another tool's store will do.
func (a *app) openLibraryOrStore() (*library.Library, error) {
	return a.openLocated(library.LocateForReading)
}

func (a *app) openLocated(locate func(flag, workDir string, getenv func(string) string) (string, error)) (*library.Library, error) {
	dir, err := locate(a.libraryFlag, a.projectDir(), os.Getenv)
	if err != nil {
		return nil, err
	}
	lib, err := library.Open(dir)
	if err != nil {
		return nil, err
	}
	return lib.InProject(a.projectDir(), config.CacheDir()), nil
}

// firstWriteHint is the next step where there is no library.
const firstWriteHint = "`refshelf research TOPIC` starts one, and --library names another."

// openExistingLibrary is openLibrary for a command that has no use for a new one.
func (a *app) openExistingLibrary() (*library.Library, error) {
	lib, err := a.openLibraryOrStore()
	if err == nil && !lib.Exists() {
		return nil, withSuggestion(fmt.Errorf("there is no library at %s", lib.Root), firstWriteHint)
	}
	return lib, err
}

// writeOptions returns the writer's options under the settings and a command's --no-commit.
func (a *app) writeOptions(noCommit bool) write.Options {
	return write.Options{
		LockTimeout: time.Duration(a.settings.LockTimeout),
		Warn:        a.warn,
		Tiers:       a.settings.Tiers,
		NoCommit:    noCommit || !a.settings.Commit,
	}
}

// commit ends a run that may have written. The files are safe whatever git does,
// so a commit that fails is a warning, and the next run takes it up again.
func (a *app) commit(ctx context.Context, writer *write.Writer, message string) write.CommitResult {
	result, err := writer.Commit(ctx, message)
	switch {
	case err != nil && ctx.Err() != nil, errors.Is(err, context.Canceled):
		result.Skipped = "interrupted"
		a.warn("interrupted: saved, and left for the next run to commit")
	case err != nil:
		result.Skipped = err.Error()
		a.warn("saved, but not committed: " + result.Skipped)
	case result.Skipped != "":
		a.note("Saved, but not committed: %s.", result.Skipped)
	case result.Hash != "":
		a.debug("committed " + result.Hash)
	}
	return result
}
