package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

// Note is a person's or a model's own Markdown.
type Note struct {
	// Name is a reference's name, or a path relative to the library.
	Name    string
	Content []byte
	// Notebook, if set, names the task that it is for.
	Notebook string
}

// SavedNote says what became of a [Note].
type SavedNote struct {
	write.Receipt
	Findings []sanitize.Finding `json:"findings"`
	// Cited counts the blocks above a "Source:" line, and Found those that are in that source.
	Cited int `json:"cited_blocks"`
	Found int `json:"verified_blocks"`
	// Commit is for the caller to fill in, once it has committed with CommitMessage.
	Commit        string `json:"commit,omitempty"`
	CommitMessage string `json:"-"`
}

// Validate reports what is wrong with the note's names.
func (n Note) Validate() error {
	switch {
	case strings.TrimSpace(n.Name) == "":
		return badRequestf("the note's name or PATH is empty")
	case strings.Trim(strings.ToLower(n.Notebook), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "":
		return badRequestf("--notebook %q: a name holds only letters, digits, _ and -", n.Notebook)
	}
	return nil
}

// SaveNote stores a note, or appends it to its entry. It looks for the note's quotations
// in the sources that they cite; one that can't be read costs the note only its standing.
func (r *Researcher) SaveNote(ctx context.Context, n Note) (saved SavedNote, err error) {
	if r.writer == nil {
		return saved, errNoLibrary
	}
	if err := n.Validate(); err != nil {
		return saved, err
	}
	note, err := r.writer.ReadNote(ctx, n.Content)
	if err != nil {
		return saved, err
	}
	note.Path, note.Caller, note.Notebook = newestVersion(ctx, r.library, notePath(r.library, n.Name)), "library", n.Notebook
	saved.Cited, saved.Found = note.Prove(func(address string) string {
		source, err := r.Fetch(ctx, address)
		if err == nil {
			note.Risk = max(note.Risk, source.Tier.Floor())
		} else if ctx.Err() == nil {
			r.config.Warn("a cited source was not read: " + err.Error())
		}
		return source.Text
	})
	saved.Findings = append(append([]sanitize.Finding{}, note.Content.Findings...), note.Findings...)
	saved.Receipt, err = r.writer.Put(ctx, note, nil)
	saved.CommitMessage = fmt.Sprintf("task-ai(%s):library write %s", cmp.Or(n.Notebook, "library"), library.Stem(saved.Path))
	return saved, err
}

// notePath tells a reference's name from a file at the library's root: notes.md
// is that file, unless only a reference has the name.
func notePath(lib *library.Library, name string) string {
	if strings.ContainsAny(name, `/\`) || !library.IsMarkdown(name) && name != "." && name != ".." && !strings.HasPrefix(name, ".") && !hasFileEnding(name) {
		return name
	}
	_, rootErr := lib.Stat(name)
	if _, err := lib.Stat(library.ReferencesDir + "/" + name); err == nil && rootErr != nil {
		return library.ReferencesDir + "/" + name
	}
	return "./" + name
}

// newestVersion returns the path of the newest <name>-v<N>-<date>.md where task-ai
// keeps a reference only under such names, and else name.
func newestVersion(ctx context.Context, lib *library.Library, name string) string {
	slug := library.Slug(name)
	exists := func(stem string) bool {
		_, err := lib.Stat(library.ReferencesDir + "/" + stem + ".md")
		return err == nil
	}
	if strings.ContainsAny(name, `/\`) || exists(slug) {
		return name
	}
	// A library that can't be read fails the write, with a better message.
	ids, _ := query.Open(lib, query.Options{}).Values(ctx, index.ByID, slug+"-v")
	newest := 0
	for _, id := range ids {
		if version, ok := library.ParseVersionName(id); ok && version.Name == slug && version.Number > newest && exists(id) {
			name, newest = library.ReferencesDir+"/"+id+".md", version.Number
		}
	}
	return name
}

// hasFileEnding is true for notes.txt, and false for topics such as node.js and go1.22.
func hasFileEnding(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".txt", ".yaml", ".yml", ".json", ".jsonl", ".html", ".sh":
		return true
	}
	return false
}
