package write

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/mdtable"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/internal/catalog"
	"github.com/refshelf/refshelf/sanitize"
)

// books keeps the lists that follow from the entries: tables, relations and the changelog's archive.
type books struct {
	*disk
	locks *locks
}

// maxCellBytes keeps a hand-written title or keyword list from swamping a table.
const maxCellBytes = 300

// listing gathers the rows of the three tables that list entries.
type listing struct {
	now       time.Time
	sanitizer *sanitize.Sanitizer
	summary   []mdtable.Row
	versions  []mdtable.Row
	master    []mdtable.Row
}

func (b *books) newListing() (*listing, error) {
	sanitizer, err := b.lib.Sanitizer()
	return &listing{now: b.now(), sanitizer: sanitizer}, err
}

// text prepares a stored value for a table. Models read the tables, and the
// file may be a stranger's.
func (l *listing) text(value string) string {
	if value == "" {
		return ""
	}
	if len(value) > maxCellBytes {
		value = strings.ToValidUTF8(value[:maxCellBytes], "") + "…"
	}
	return l.sanitizer.Line(value).String()
}

func (l *listing) add(entry *library.Entry) {
	if entry.IsYAML() {
		return // Its store has a list of its own.
	}
	front := entry.AsReference()
	// Another tool's row may say more than its file does.
	keep := front.Format != library.Format
	cells := map[string]string{
		"topic":     l.text(cmp.Or(front.Topic, entry.Title)),
		"type":      string(entry.Kind),
		"keywords":  l.text(strings.Join(entry.Keywords, ", ")),
		"source":    l.text(entry.Source),
		"updated":   day(entry.Updated),
		"file_path": entry.Path, "path": entry.Path, "file": entry.Path,
	}
	l.master = append(l.master, mdtable.Row{Keys: []string{entry.Path}, Cells: cells, Keep: keep})
	if entry.Reference == nil {
		return
	}

	file := strings.TrimPrefix(entry.Path, library.ReferencesDir+"/")
	keys := []string{entry.Path, catalog.TopicKey(entry.Path)}
	l.summary = append(l.summary, mdtable.Row{Keys: append(keys, library.Slug(cells["topic"])), Keep: keep, Cells: map[string]string{
		"file": file, "file_path": entry.Path, "path": entry.Path,
		"topic": cells["topic"], "keywords": cells["keywords"], "phase": l.text(front.Phase), "updated": cells["updated"],
	}})

	version, sharesRow := library.ParseVersionName(library.Stem(entry.Path))
	number := strconv.Itoa(max(front.Version, version.Number, 1))
	stale := "no"
	if entry.Expired(l.now) {
		stale = "yes"
	}
	l.versions = append(l.versions, mdtable.Row{Keys: []string{keys[1], entry.Path}, Keep: keep || sharesRow, Cells: map[string]string{
		"file": file, "file_path": entry.Path, "path": entry.Path,
		"topic": keys[1], "versions": number, "marked_version": "v" + number, "source_domain": l.text(sourceDomain(entry.Source)),
		"last_verified": day(cmp.Or(front.LastVerifiedAt, front.FetchedAt)), "stale": stale, "injection_risk": entry.Risk.String(),
	}})
}

func day(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.Format(time.DateOnly)
}

func sourceDomain(source string) string {
	address, err := url.Parse(source)
	if err != nil || source == "" {
		return ""
	}
	return cmp.Or(address.Hostname(), "local")
}

// updateTables rewrites the rows of the files at paths, and drops those of the
// ones that are gone.
func (b *books) updateTables(ctx context.Context, paths []string) error {
	rows, err := b.newListing()
	if err != nil {
		return err
	}
	gone := map[string]bool{}
	for _, name := range paths {
		if !b.lib.Searchable(name) {
			continue
		}
		if _, err := b.lib.Stat(name); errors.Is(err, fs.ErrNotExist) {
			gone[name] = true
			if isReference(name) && !b.hasTopic(catalog.TopicKey(name)) {
				gone[catalog.TopicKey(name)] = true
			}
			continue
		}
		entry, err := b.lib.Read(name)
		if err != nil {
			return err
		}
		rows.add(entry)
	}
	var drop func(mdtable.Listed) bool
	if len(gone) > 0 {
		drop = func(row mdtable.Listed) bool { return gone[row.Key] }
	}
	return b.writeTables(ctx, rows, drop)
}

// hasTopic reports whether any reference is listed under a topic's key.
func (b *books) hasTopic(key string) bool {
	files, _ := fs.ReadDir(b.root.FS(), library.ReferencesDir)
	return slices.ContainsFunc(files, func(file fs.DirEntry) bool {
		return library.IsMarkdown(file.Name()) && file.Name()[0] != '.' && catalog.TopicKey(file.Name()) == key
	})
}

func (b *books) writeTables(ctx context.Context, rows *listing, drop func(mdtable.Listed) bool) error {
	for _, each := range []struct {
		file catalog.File
		rows []mdtable.Row
	}{{catalog.Summary(), rows.summary}, {catalog.Versions(), oneForEachKey(rows.versions)}, {catalog.Master(), rows.master}} {
		if len(each.rows) == 0 && (drop == nil || !exists(b.root, each.file.Path)) {
			continue
		}
		if path.Dir(each.file.Path) == library.ReferencesDir {
			if err := b.locks.lockFor(ctx, each.file.Path); err != nil {
				return err
			}
		}
		if err := b.editTable(each.file, mdtable.Edit{Put: each.rows, Drop: drop}); err != nil {
			return err
		}
		if err := b.options.failpoint(stepTable); err != nil {
			return err
		}
	}
	return nil
}

// oneForEachKey keeps the last of the rows of task-ai's files of one topic.
func oneForEachKey(rows []mdtable.Row) []mdtable.Row {
	places := map[string]int{}
	var unique []mdtable.Row
	for _, row := range rows {
		if at, ok := places[row.Keys[0]]; ok {
			unique[at] = row
			continue
		}
		places[row.Keys[0]] = len(unique)
		unique = append(unique, row)
	}
	return unique
}

func (b *books) editTable(file catalog.File, edit mdtable.Edit) error {
	text, verbatim, err := b.lib.ReadText(file.Path)
	if err != nil {
		return err
	}
	edited := file.Apply(text, edit)
	if edited == text {
		return nil
	}
	if !verbatim {
		text = "" // Saved in another encoding: it can't be appended to.
	}
	return b.save(file.Path, text, edited)
}
