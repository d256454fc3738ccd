// Package notebook reads and changes the files of one task: a folder, usually
// .working, that holds .status.json and .target.md.
//
// The files are a person's. Every change is an [Edit], a function from old bytes
// to new, so that the same change can be made to the working file, the staged
// one and the committed one, and none of the three leaks into another.
package notebook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/library"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/internal/text"
)

// The files of a notebook.
const (
	StatusFile  = ".status.json"
	TargetFile  = ".target.md"
	ProfileFile = ".type-profile.md"
	PlanFile    = ".plan.md"
	StateFile   = ".library-state.json"
	TopicsFile  = ".research-topics.json"
	BugfixDir   = ".bugfix"
	AnalysisDir = ".analysis"
	TestDir     = ".test"

	workingDir   = ".working"
	worktreesDir = ".worktrees"
	branchPrefix = "task/"
	folderPrefix = "task-"
)

// ErrNoNotebook means that no task was found.
var ErrNoNotebook = errors.New("no notebook was found here")

// Notebook is one task's folder.
type Notebook struct {
	Dir  string
	Name string
	// Status is .status.json as it was when the notebook was opened.
	Status Status
}

// Find opens the notebook in $TASKAI_WORK_DIR, else $NB_WORK_DIR/.working, else
// the nearest at or above workDir, else the one in the worktree of the current
// branch, task/<name> or task/<project>/<name>.
func Find(ctx context.Context, workDir string, getenv func(string) string) (*Notebook, error) {
	for _, variable := range []string{"TASKAI_WORK_DIR", "NB_WORK_DIR"} {
		named := getenv(variable)
		if named == "" {
			continue
		}
		if !filepath.IsAbs(named) {
			named = filepath.Join(workDir, named)
		}
		if variable == "TASKAI_WORK_DIR" && holdsStatus(named) {
			return Open(named)
		}
		if dir := within(named); dir != "" {
			return Open(dir)
		}
		return nil, library.WithHint(fmt.Errorf("$%s names %s, which holds no %s", variable, named, StatusFile), "Point it at the task's folder, or unset it.")
	}
	if dir := nearest(workDir, ""); dir != "" {
		return Open(dir)
	}
	if dir := ofBranch(ctx, workDir); dir != "" {
		return Open(dir)
	}
	return nil, library.WithHint(ErrNoNotebook, `Name a topic, as in refshelf research "postgresql advisory locks", or run this in a task's folder, or set TASKAI_WORK_DIR.`)
}

func holdsStatus(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, StatusFile))
	return err == nil
}

// isProject reports whether the status in dir is a project's. Such a file has no task's status, or
// stands beside the tasks' worktrees; a task whose status is only misspelled has its target beside it.
func isProject(dir string) bool {
	n := Notebook{Dir: dir}
	text, _ := n.Read(StatusFile) // opening the notebook names the fault
	var keys map[string]json.RawMessage
	isObject := json.Unmarshal([]byte(text), &keys) == nil && keys != nil
	_, err := parseStatus(text)
	if n.Has(TargetFile) {
		return isObject && err != nil && filepath.Base(dir) != workingDir && (keys["status"] == nil || n.Has(worktreesDir))
	}
	return isObject && err != nil || n.Has(worktreesDir)
}

// within returns dir/.working or dir, whichever holds a task's status first, or "".
func within(dir string) string {
	for _, candidate := range []string{filepath.Join(dir, workingDir), dir} {
		if holdsStatus(candidate) && !isProject(candidate) {
			return candidate
		}
	}
	return ""
}

// nearest looks for a notebook in the folder below, at dir and each folder above it.
func nearest(dir, below string) string {
	for {
		if found := within(filepath.Join(dir, below)); found != "" {
			return found
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

func ofBranch(ctx context.Context, workDir string) string {
	repo := git.Repo{Dir: workDir}
	branch, _ := repo.Line(ctx, "symbolic-ref", "--quiet", "HEAD")
	project, name, ok := cutBranch(strings.TrimPrefix(branch, "refs/heads/"))
	if !ok {
		return ""
	}
	worktree := filepath.Join(worktreesDir, folderPrefix+name)
	if found := cmp.Or(nearest(workDir, filepath.Join(project, worktree)), nearest(workDir, worktree)); found != "" {
		return found
	}
	common, err := repo.Line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return ""
	}
	return within(filepath.Join(filepath.Dir(common), worktree))
}

// cutBranch reads task/<name> and task/<project>/<name>.
func cutBranch(branch string) (project, name string, ok bool) {
	rest, ok := strings.CutPrefix(branch, branchPrefix)
	project, name = path.Split(rest)
	return project, name, ok && ValidName(name) && strings.Count(rest, "/") <= 1
}

// ValidName reports whether name matches [a-zA-Z0-9_-]+.
func ValidName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// Open reads the notebook in dir. Its name is that of its branch, else of its folder.
func Open(dir string) (*Notebook, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	n := &Notebook{Dir: dir}
	if n.Status, err = n.readStatus(); err != nil {
		return nil, err
	}
	if _, name, ok := cutBranch(n.Status.Branch); ok {
		n.Name = name
		return n, nil
	}
	n.Name = filepath.Base(n.Root())
	if filepath.Base(filepath.Dir(n.Root())) == worktreesDir {
		n.Name = strings.TrimPrefix(n.Name, folderPrefix)
	}
	if !ValidName(n.Name) {
		return nil, library.WithHint(fmt.Errorf("%q is not a notebook's name, which holds only letters, digits, - and _", n.Name),
			`Rename the folder, or set "branch": "task/<name>" in `+StatusFile+".")
	}
	return n, nil
}

// Root is the folder that the task works in: the one that holds .working.
func (n *Notebook) Root() string {
	if filepath.Base(n.Dir) == workingDir {
		return filepath.Dir(n.Dir)
	}
	return n.Dir
}

// Path returns the absolute path of a file in the notebook.
func (n *Notebook) Path(name string) string { return filepath.Join(n.Dir, filepath.FromSlash(name)) }

// readBytes returns nil for a missing file. It follows no link out of the
// notebook: the task may come from a stranger's repository.
func (n *Notebook) readBytes(name string) ([]byte, error) {
	root, err := os.OpenRoot(n.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && (!info.Mode().IsRegular() || info.Size() > library.MaxFileSize):
		err = errors.New("it is not a text file of at most 20 MB")
	case err == nil:
		var data []byte
		if data, err = root.ReadFile(name); err == nil {
			return append([]byte{}, data...), nil
		}
	}
	return nil, library.WithHint(fmt.Errorf("cannot read %s: %w", n.Path(name), err), "Make it an ordinary, readable file inside the notebook.")
}

// Read returns a file's text, however it was saved, or "" if it is missing.
func (n *Notebook) Read(name string) (string, error) {
	data, err := n.readBytes(name)
	return text.Decode(data), err
}

// Has reports whether the notebook holds a file.
func (n *Notebook) Has(name string) bool {
	_, err := os.Lstat(n.Path(name))
	return err == nil
}

// Newest returns the name, within the notebook, of the latest file in dir that ends in suffix, or "".
// The date in a name counts before the file's time, which a checkout resets.
func (n *Notebook) Newest(dir, suffix string) string {
	type dated struct {
		name, date string
		modified   int64
	}
	var newest dated
	entries, _ := os.ReadDir(n.Path(dir)) // a missing folder has no files
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), "~") || !strings.HasSuffix(entry.Name(), suffix) {
			continue
		}
		file := dated{dir + "/" + entry.Name(), info.ModTime().UTC().Format(dateLayout), info.ModTime().Unix()}
		if date := datePattern().FindString(entry.Name()); date != "" {
			file.date = date
		}
		if cmp.Or(cmp.Compare(file.date, newest.date), cmp.Compare(file.modified, newest.modified)) >= 0 {
			newest = file
		}
	}
	return newest.name
}

// Language guesses the project's language from the files beside the notebook. It may be "".
func (n *Notebook) Language() string {
	for _, marker := range [...][2]string{
		{"go.mod", "Go"}, {"Cargo.toml", "Rust"}, {"pyproject.toml", "Python"}, {"requirements.txt", "Python"}, {"tsconfig.json", "TypeScript"},
		{"package.json", "JavaScript"}, {"pom.xml", "Java"}, {"build.gradle", "Java"}, {"Gemfile", "Ruby"}, {"composer.json", "PHP"},
	} {
		if _, err := os.Stat(filepath.Join(n.Root(), marker[0])); err == nil {
			return marker[1]
		}
	}
	return ""
}

// ProjectDir is the folder whose pinned versions count, wherever the command runs, or "" if the task has no manifest.
func (n *Notebook) ProjectDir() string {
	if n.Language() == "" {
		return ""
	}
	return n.Root()
}
