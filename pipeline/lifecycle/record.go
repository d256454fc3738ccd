package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

const collectSubject = "collect references"

// recorder makes a run's changes to the notebook and the library's own files, and commits them.
type recorder struct {
	*run
	// wrote says that something has changed, in the notebook or in the library.
	wrote bool
	// uncommitted are the notebook's changes since its last commit, and subject what they are for.
	uncommitted []notebook.Change
	subject     string
	// skipped is the last reason given for not committing, which three stages would repeat.
	skipped string
}

// write changes the notebook. The commit waits for the next write, or the end of
// the run, so that the last one can take the library state along.
func (r *recorder) write(ctx context.Context, subject string, edits ...notebook.Edit) error {
	if subject != r.subject {
		r.commitNotebook(ctx)
	}
	changes, err := r.Notebook.Write(ctx, edits...)
	for _, change := range changes {
		r.uncommitted, r.subject = append(r.uncommitted, change), subject
		if !slices.Contains(r.report.Written, change.Name) {
			r.report.Written = append(r.report.Written, change.Name)
		}
		r.wrote = true
	}
	return err
}

// commitNotebook never fails a run: the files are written, and the user can commit them.
func (r *recorder) commitNotebook(ctx context.Context) {
	changes, subject := r.uncommitted, r.subject
	r.uncommitted, r.subject = nil, collectSubject
	if r.NoCommit || len(changes) == 0 {
		return
	}
	message := fmt.Sprintf("task-ai(%s):research %s", r.Notebook.Name, subject)
	committed, err := r.Notebook.Commit(ctx, message, changes)
	if committed.Hash != "" {
		r.report.Commits = append(r.report.Commits, message)
	}
	if err != nil {
		r.Warn(fmt.Sprintf("the notebook's files are written, but committing them failed: %v", err))
	} else if committed.Skipped != "" && committed.Skipped != r.skipped {
		r.skipped = committed.Skipped
		r.Note("Not committed in the notebook: " + committed.Skipped + ".")
	} else if committed.Warning != "" && committed.Warning != r.skipped {
		r.skipped = committed.Warning
		r.Note(committed.Warning + ".")
	}
}

// finish does the bookkeeping of a run that succeeded, and in any case commits what was written.
func (r *recorder) finish(ctx context.Context, succeeded bool) (err error) {
	r.wrote = r.wrote || r.report.Pipeline().Count(pipeline.StatusCollected) > 0
	if saveErr := r.memory.save(); saveErr != nil {
		r.Warn(fmt.Sprintf("cannot write to the cache: %v", saveErr))
	}
	if succeeded {
		err = r.recordUse(ctx)
		if r.wrote {
			r.upkeep(ctx)
		}
		err = cmp.Or(err, r.advanceOffset(ctx))
	}
	// What was finished before an interrupt is committed too.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if r.wrote && !r.NoCommit && r.researcher.Library().Exists() {
		if committed, commitErr := r.researcher.Writer().Commit(ctx, pipeline.CommitMessage(r.report.Notebook)); commitErr != nil {
			r.Warn(fmt.Sprintf("the library's files are written, but committing them failed: %v", commitErr))
		} else if committed.Skipped != "" {
			r.Note("Not committed in the library: " + committed.Skipped + ".")
		}
	}
	r.commitNotebook(ctx)
	return err
}

// recordUse adds a used-by edge for each reference that the task has not used before.
func (r *recorder) recordUse(ctx context.Context) error {
	if r.Notebook == nil {
		return nil
	}
	var paths []string
	for _, topic := range r.report.Topics {
		if topic.Status.Answered() {
			paths = append(paths, topic.Path)
		}
	}
	known, err := r.researcher.Library().Relations()
	if err != nil {
		return err
	}
	var added []library.Relation
	for _, path := range paths {
		edge := library.Relation{Subject: path, Predicate: library.UsedBy, Object: "notebook:" + r.Notebook.Name, Weight: 1}
		if path != "" && !slices.ContainsFunc(known, edge.SameEdge) && !slices.ContainsFunc(added, edge.SameEdge) {
			added = append(added, edge)
		}
	}
	if len(added) == 0 {
		return nil
	}
	r.wrote = true
	return r.researcher.Writer().Relate(ctx, added...)
}

// upkeep leaves the run's reasons and runs quick maintenance. A failure in either is only a warning.
func (r *recorder) upkeep(ctx context.Context) {
	if len(r.report.Topics) > 0 || r.report.Audit != nil {
		path := fmt.Sprintf("%s/.thinking/raw/%s-research-%s.md", library.MemoryDir, cmp.Or(r.report.Notebook, string(Library)), r.date)
		err := r.updateLibraryFile(ctx, path, func(stored string) string {
			return cmp.Or(stored, "# Research notes, "+r.date+"\n") + r.reasons()
		})
		if err != nil {
			r.Warn(fmt.Sprintf("cannot leave the research notes: %v", err))
		}
	}
	if r.researcher.Library().Exists() {
		if _, err := r.researcher.Writer().Maintain(ctx, write.MaintainOptions{}); err != nil {
			r.Warn(fmt.Sprintf("quick maintenance failed: %v", err))
		}
	}
}

// reasons says why each topic was chosen, and what became of each source.
func (r *recorder) reasons() string {
	var text strings.Builder
	item := func(indent string, parts ...string) {
		text.WriteString(indent + "- " + r.line(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")) + "\n")
	}
	fmt.Fprintf(&text, "\n## %s UTC, for %s, scope %s\n\n", r.Now().UTC().Format(time.TimeOnly), r.Caller, r.report.Scope)
	if r.report.Type != "" {
		item("", fmt.Sprintf("Type %s, %s confidence", r.report.Type, r.report.Confidence), r.report.Rationale)
	}
	for _, topic := range r.report.Topics {
		item("", fmt.Sprintf("%s: %s", topic.Topic, topic.Status), topic.Path, topic.Reason, "chosen because "+topic.Why)
		for _, source := range topic.Sources {
			item("  ", source.URL, "tier "+cmp.Or(string(source.Tier), "unknown"), string(source.Outcome), source.Reason)
		}
	}
	if r.report.Audit != nil {
		for _, proposal := range r.report.Audit.Proposals {
			item("", "Proposed the rule "+proposal.ID, "no rule caught a sample in "+proposal.Source)
		}
	}
	return text.String()
}

// readLibraryNews lists what has been written since the task last looked. Without
// a usable place in the changelog, that is everything in the master index.
func (r *recorder) readLibraryNews() {
	const most = 100
	lib := r.researcher.Library()
	offset, usable := r.Notebook.ChangelogOffset()
	changes, _, err := lib.Changes(offset)
	if !usable || errors.Is(err, library.ErrOffsetPastEnd) {
		r.Note(fmt.Sprintf("%s does not match the changelog; starting from %s.", notebook.StateFile, library.MasterIndexFile))
		changes = masterIndexEntries(lib)
	} else if err != nil {
		r.Warn(fmt.Sprintf("cannot read the changelog: %v", err))
	}
	seen := map[string]bool{}
	for _, change := range slices.Backward(changes) {
		if !seen[change.Path] && change.Action != library.ActionDelete && change.Notebook != r.Notebook.Name && len(r.report.LibraryChanges) < most {
			r.report.LibraryChanges = append(r.report.LibraryChanges, r.line(change.Path))
		}
		seen[change.Path] = true
	}
}

func masterIndexEntries(lib *library.Library) []library.Change {
	table, _ := lib.ReadFile(library.MasterIndexFile) // a new library has none
	var entries []library.Change
	for line := range strings.Lines(text.Decode(table)) {
		for cell := range strings.SplitSeq(line, "|") {
			if cell = strings.Trim(cell, " `\n"); strings.Contains(cell, "/") && !strings.Contains(cell, "://") && library.IsMarkdown(cell) {
				entries = append(entries, library.Change{Path: library.NormalizePath(cell)})
				break
			}
		}
	}
	return entries
}

func (r *recorder) advanceOffset(ctx context.Context) error {
	if r.Notebook == nil || r.Brief {
		return nil
	}
	end := r.researcher.Library().ChangelogSize()
	if offset, usable := r.Notebook.ChangelogOffset(); usable && offset == end {
		return nil
	}
	return r.write(ctx, r.subject, notebook.SetChangelogOffset(end, r.Now()))
}

// updateLibraryFile takes the library's lock only if change has something to change.
func (r *recorder) updateLibraryFile(ctx context.Context, path string, change func(stored string) string) error {
	apply := func(old []byte) ([]byte, error) {
		stored := text.Decode(old)
		if changed := change(stored); changed != stored {
			return []byte(changed), nil
		}
		return nil, nil
	}
	current, _ := r.researcher.Library().ReadFile(path) // UpdateFile reports a file that cannot be read
	if changed, _ := apply(current); changed == nil {
		return nil
	}
	if err := r.researcher.Writer().UpdateFile(ctx, path, apply); err != nil {
		return err
	}
	r.wrote = true
	return nil
}

// withoutMachinePaths makes text fit to commit: it names the task's folder, the library and the home folder as anybody would.
func withoutMachinePaths(r *run, text string) string {
	home, _ := os.UserHomeDir() // Without one, there is none to hide.
	for _, dir := range [...][2]string{{r.Notebook.Root(), "."}, {r.researcher.Library().Root, "<library>"}, {home, "~"}} {
		if filepath.IsAbs(dir[0]) && filepath.Dir(dir[0]) != dir[0] {
			whole := regexp.MustCompile(`(?:file://|(^|[^\w/.~-]))` + regexp.QuoteMeta(dir[0]) + `([^\w-]|$)`)
			text = whole.ReplaceAllString(text, "${1}"+dir[1]+"${2}")
		}
	}
	return text
}
