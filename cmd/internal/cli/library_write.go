package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

// maxNoteFileBytes leaves room for front matter, and for a section saved as UTF-32.
const maxNoteFileBytes = 8 * write.MaxSectionBytes

type libraryWriteOptions struct {
	contentFile, notebook string
	noCommit, offline     bool
}

type libraryWriteResult struct {
	write.Receipt
	Findings []sanitize.Finding `json:"findings"`
	// Cited counts the blocks above a "Source:" line, and Found those that are in that source.
	Cited  int    `json:"cited_blocks"`
	Found  int    `json:"verified_blocks"`
	Commit string `json:"commit,omitempty"`
}

func (a *app) newLibraryWriteCommand() *cobra.Command {
	var options libraryWriteOptions
	command := &cobra.Command{
		Use:   "write PATH --content-file FILE",
		Short: "Store your own Markdown, sanitized, or append it to an entry",
		Long: `write sanitizes a Markdown file and stores it at PATH, which is relative to the
library. A name without folder or ending is a reference's. If the entry exists,
the text goes below it under a dated heading: nothing is overwritten, and a
refresh leaves it in place.

Front matter at the top of the content gives title, topic, keywords and tags.
One write adds at most 50 KB.

The text is shown as an unverified note, but for what is found word for word in
the page, or the project's file, that a "Source:" line below it cites.`,
		Example: `  refshelf library write advisory-locks --content-file findings.md
  refshelf library write notes/deploy.md --content-file deploy.md --notebook api-v2
  echo "Retries need jitter." | refshelf library write retries --content-file -`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeEntryName,
		RunE:              func(command *cobra.Command, args []string) error { return a.libraryWrite(command, args[0], options) },
	}
	flags := command.Flags()
	flags.StringVar(&options.contentFile, "content-file", "", "the Markdown `file` to store; - is standard input")
	flags.StringVar(&options.notebook, "notebook", "", "the `name` of the task that this write is for")
	flags.BoolVar(&options.noCommit, "no-commit", false, "leave the change uncommitted")
	flags.BoolVar(&options.offline, "offline", false, "look for quotations only in local files")
	_ = command.MarkFlagRequired("content-file") // The flag is defined just above.
	return command
}

func (a *app) libraryWrite(command *cobra.Command, name string, options libraryWriteOptions) error {
	ctx := command.Context()
	switch {
	case strings.TrimSpace(name) == "":
		return usageErrorf("PATH is empty")
	case strings.Trim(strings.ToLower(options.notebook), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "":
		return usageErrorf("--notebook %q: a name holds only letters, digits, _ and -", options.notebook)
	}
	if err := a.requireWritable(command); err != nil {
		return err
	}
	content, err := a.readNoteFile(command, options.contentFile)
	if err != nil {
		return err
	}
	lib, err := a.openLibrary()
	if err != nil {
		return err
	}
	writeOptions := a.writeOptions(options.noCommit)
	writeOptions.Session = options.notebook
	writer, err := write.Open(lib, writeOptions)
	if err != nil {
		return err
	}
	note, err := writer.ReadNote(ctx, content)
	if err != nil {
		return err
	}
	note.Path, note.Caller, note.Notebook = newestVersion(ctx, lib, notePath(lib, name)), "library", options.notebook
	cited, found := a.prove(ctx, &note, options.offline)
	receipt, err := writer.Put(ctx, note, nil)
	if err != nil {
		return err
	}
	result := libraryWriteResult{Receipt: receipt, Cited: cited, Found: found, Findings: append(append([]sanitize.Finding{}, note.Content.Findings...), note.Findings...)}
	result.Commit = a.commit(ctx, writer, fmt.Sprintf("task-ai(%s):library write %s", cmp.Or(options.notebook, "library"), library.Stem(receipt.Path))).Hash
	if receipt.Note != "" && receipt.Action != write.Skip {
		a.warn(receipt.Path + ": " + receipt.Note)
	}
	return emit(a, result, func(out *term.Stream, result libraryWriteResult) { printWritten(out, lib, result) })
}

// prove looks for a note's quotations in their sources. One that can't be read
// costs the note only its standing.
func (a *app) prove(ctx context.Context, note *write.Addition, offline bool) (cited, found int) {
	config := a.pipelineConfig(true)
	config.Offline, config.LocalRoots = config.Offline || offline, []string{config.ProjectDir}
	return note.Prove(func(address string) string {
		var source pipeline.Fetched
		researcher, err := a.openResearcher(config)
		if err == nil {
			defer researcher.Close()
			source, err = researcher.Fetch(ctx, address)
		}
		if err != nil && ctx.Err() == nil {
			a.warn("a cited source was not read: " + err.Error())
		}
		if err == nil {
			note.Risk = max(note.Risk, source.Tier.Floor())
		}
		return source.Text
	})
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

// readNoteFile reads in the background, so that Ctrl-C also ends a wait for standard input.
func (a *app) readNoteFile(command *cobra.Command, name string) ([]byte, error) {
	source := a.in
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, withSuggestion(fmt.Errorf("cannot read the content: %w", err), "Check the path given to --content-file.")
		}
		defer file.Close()
		source = file
	}
	var content []byte
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = io.ReadAll(io.LimitReader(source, maxNoteFileBytes+1))
		done <- err
	}()
	select {
	case <-command.Context().Done():
		return nil, command.Context().Err()
	case err := <-done:
		if err != nil {
			return nil, withSuggestion(fmt.Errorf("cannot read the content: %w", err), "Give --content-file one Markdown file.")
		}
	}
	if len(content) > maxNoteFileBytes {
		return nil, withSuggestion(fmt.Errorf("the content is %w, whose limit is %d KB", write.ErrTooLarge, write.MaxSectionBytes>>10),
			"Write it in several pieces, or use `refshelf library add`, which splits at headings.")
	}
	return content, nil
}

func printWritten(out *term.Stream, lib *library.Library, result libraryWriteResult) {
	where := printable(lib.Abs(result.Path))
	switch result.Action {
	case write.Create:
		out.Printf("%s %s\n", out.Paint(term.Good, "Created"), where)
	case write.Skip:
		out.Printf("Unchanged %s: %s\n", where, result.Note)
		return
	default:
		out.Printf("%s %s\n", out.Paint(term.Good, "Appended to"), where)
	}
	if result.Found < result.Cited {
		out.Printf("%d of %s could not be found in the source cited, and will be shown as an unverified note.\n", result.Cited-result.Found, term.Count(result.Cited, "block", "blocks"))
	}
	if len(result.Findings) > 0 {
		out.Printf("%s; the entry's risk is %s.\n", out.Paint(term.Warning, "The sanitizer made "+term.Count(len(result.Findings), "finding", "findings")), result.Risk)
	}
	for _, finding := range result.Findings[:min(len(result.Findings), 10)] {
		place := "front matter"
		if finding.Line > 0 {
			place = fmt.Sprintf("line %d", finding.Line)
		}
		out.Printf("  %s: %s, %s (%s)\n", place, printable(finding.Rule), finding.Action, finding.Risk)
	}
}
