package write

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

// Action is what a write does to a file.
type Action string

const (
	// Create makes a new file. If its name is another topic's, it gets a different
	// one; if it is this topic's, the text is appended.
	Create Action = "create"
	// Append adds a dated section, without the passages that the file already holds.
	Append Action = "append"
	// Refresh archives the file and makes its next version, in which one topic's
	// fetched passages are replaced and all else is carried over.
	Refresh Action = "refresh"
	// Reverify records that a topic's sources are unchanged. The body stays as it is.
	Reverify Action = "reverify"
	// Skip changes nothing.
	Skip Action = "skip"
)

// Decision is what a [DuplicateCheck] wants done.
type Decision struct {
	Action Action
	// Path is the file meant, relative to the library; "" is the addition's own.
	Path string
	// Topic is the stored topic that a Refresh or Reverify means.
	Topic string
}

// DuplicateCheck looks at the library again once the lock is held, as another
// writer may have stored the topic in the meantime. It must not write.
type DuplicateCheck func(ctx context.Context) (Decision, error)

// Receipt says what a write did.
type Receipt struct {
	Path    string `json:"path"`
	Action  Action `json:"action"`
	Version int    `json:"version"`
	// Risk is that of the whole file.
	Risk sanitize.Risk `json:"injection_risk"`
	// Note says why less was done than asked, or what else the user should know.
	Note string `json:"note,omitempty"`
	// Thinner says that the text was refused as much thinner than the stored one; see [Addition.AllowThinner].
	Thinner bool `json:"-"`
}

// Put stores an addition, durably. With a nil check it appends if the file
// exists, and creates it otherwise.
func (w *Writer) Put(ctx context.Context, a Addition, check DuplicateCheck) (receipt Receipt, err error) {
	d, err := w.newDraft(a)
	if err != nil {
		return Receipt{}, err
	}
	err = w.transact(ctx, func(tx *transaction) error {
		receipt, err = (&Group{tx: tx}).put(ctx, d, check)
		return err
	})
	return receipt, err
}

// Put is [Writer.Put] within a group.
func (g *Group) Put(ctx context.Context, a Addition, check DuplicateCheck) (Receipt, error) {
	d, err := g.tx.newDraft(a)
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := g.put(ctx, d, check)
	return receipt, g.tx.explain(err)
}

func (g *Group) put(ctx context.Context, d *draft, check DuplicateCheck) (Receipt, error) {
	decision := Decision{Action: Append}
	if check != nil {
		// The check learns of a group's earlier writes from the changelog.
		err := g.tx.announceChanges(ctx)
		if err != nil {
			return Receipt{}, err
		}
		if decision, err = check(ctx); err != nil {
			return Receipt{}, err
		}
	}
	switch decision.Action {
	case Skip:
		receipt := Receipt{Path: decision.Path, Action: Skip}
		if entry, err := g.tx.lib.Read(decision.Path); err == nil {
			receipt.Risk, receipt.Version = entry.Risk, entry.AsReference().Version
		}
		return receipt, nil
	case Create, Append, Refresh:
		if err := d.checkSize(); err != nil {
			return Receipt{}, err
		}
	case Reverify:
	default:
		return Receipt{}, fmt.Errorf("unknown action %q", decision.Action)
	}
	name, err := g.target(d, decision)
	if err != nil {
		return Receipt{}, err
	}
	file, err := g.tx.load(ctx, name)
	if err == nil && decision.Action == Create && d.Path == "" && decision.Path == "" && file.isAnothers(d.topic) {
		file, err = g.tx.load(ctx, referencePath(library.Stem(name)+"-"+library.ShortDigest(strings.ToLower(d.topic))))
	}
	if err != nil {
		return Receipt{}, err
	}
	return g.store(ctx, file, d, decision)
}

// target returns the path of the file that a draft goes to.
func (g *Group) target(d *draft, decision Decision) (string, error) {
	name := cmp.Or(decision.Path, d.Path)
	switch {
	case name == "" && cmp.Or(d.topic, d.title) == "":
		return "", errors.New("an addition needs a topic or a path")
	case name == "":
		name = referencePath(library.Slug(cmp.Or(d.topic, d.title)))
	case decision.Path == "" && !strings.ContainsAny(name, `/\`):
		name = referencePath(library.Slug(strings.TrimSuffix(name, ".md")))
	}
	return entryPath(g.tx.lib, name)
}

// store carries out a decision on a loaded file.
func (g *Group) store(ctx context.Context, file *document, d *draft, decision Decision) (Receipt, error) {
	if err := errors.Join(checkFormat(file.entry), file.checkText()); err != nil {
		return Receipt{}, err
	}
	d.topic = cmp.Or(decision.Topic, file.storedSpelling(d.topic), file.front.Topic, d.title, library.Stem(file.entry.Path))
	receipt := Receipt{Path: file.entry.Path}
	intent := library.Intent{Path: file.entry.Path, Relations: relatedTo(file.entry.Path, d.Related)}
	switch {
	case decision.Action == Reverify:
		receipt.Action, receipt.Note = file.reverify(d)
	case file.isEmpty():
		receipt.Action = file.create(d)
	case decision.Action == Refresh && file.head != nil && (file.front.PagePart > 0) == (d.pagePart > 0):
		receipt.Action, receipt.Note = file.refresh(d)
		receipt.Thinner = receipt.Action == Skip
	default:
		receipt.Action, receipt.Note = file.append(d)
	}
	if receipt.Action == Refresh {
		var version int
		intent.Archive, version = g.archiveName(file, d.now)
		set(file.head, "version", version+1)
	}

	receipt.Version, receipt.Risk = file.front.Version, file.front.Risk
	if receipt.Action == Skip {
		return receipt, nil
	}
	data, err := file.render()
	if err != nil {
		return Receipt{}, err
	}
	if bytes.Equal(data, file.data) {
		receipt.Action = Skip
		return receipt, nil
	}
	if receipt.Risk = max(receipt.Risk, d.Risk); file.head != nil {
		front := file.head.read()
		receipt.Version, receipt.Risk = front.Version, front.Risk
	}
	intent.Change = &library.Change{
		Time: d.now, Kind: file.entry.Kind, Path: file.entry.Path, Topic: library.Slug(d.topic), Caller: d.Caller, Notebook: d.Notebook,
	}
	if receipt.Action == Reverify {
		intent.Change.Action = library.ActionReverify
	} else if file.wasEdited() {
		// The new hash covers the edit, so this is the last time that it shows.
		g.tx.options.Warn(file.entry.Path + " had been edited by hand; the edits are kept")
	}
	return receipt, g.tx.change(ctx, intent, file.data, data)
}

// archiveName returns a free name for the file's present version, and its number.
func (g *Group) archiveName(file *document, now time.Time) (string, int) {
	name := file.entry.Path
	for version := max(file.front.Version, 1); ; version++ {
		archive := path.Join(library.ArchiveDirOf(name), fmt.Sprintf("%s-v%d-%s.md", library.Stem(name), version, day(now)))
		if !exists(g.tx.root, archive) {
			return archive, version
		}
	}
}

// isAnothers reports whether the file is there and was written for other topics
// only. Those differ from this one in more than case, spaces and hyphens.
func (f *document) isAnothers(topic string) bool {
	fold := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(letter rune) bool { return letter == ' ' || letter == '-' }), " ")
	}
	isSame := func(stored library.Topic) bool {
		return fold(stored.Name) == fold(topic) || stored.Name == library.Stem(f.entry.Path)
	}
	return !f.isEmpty() && f.front.Topic != "" && !slices.ContainsFunc(f.entry.Topics(), isSame)
}
