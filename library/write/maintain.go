package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/mdtable"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/check"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/library/internal/catalog"
)

// cursorFile holds how much of the changelog has been maintained.
const cursorFile = library.DerivedDir + "/maintained"

// MaintainOptions choose the upkeep. The zero value is quick mode, which follows
// only the changelog's new lines: those that other tools or a git pull brought.
type MaintainOptions struct {
	// Full rebuilds the tables and .ioc.md from the files, and does all of the next four.
	Full             bool
	RebuildIndex     bool
	RebuildRelations bool
	// Compact moves changelog lines older than 90 days to .changelog-archive.
	Compact bool
	// CheckStaleness lists what has expired, and marks it in the table.
	CheckStaleness bool
	// AcceptEdits records the hashes of files that people have edited.
	AcceptEdits bool
	// Progress follows the rebuilding of the index. It may be nil.
	Progress func(done, total int)
}

// MaintainReport says what upkeep did.
type MaintainReport struct {
	Mode string `json:"mode"`
	// NewChanges counts the changelog lines that had not been seen.
	NewChanges int `json:"new_changes"`
	// Entries counts the files that were read.
	Entries          int                `json:"entries"`
	IndexRebuilt     bool               `json:"index_rebuilt"`
	RelationsRebuilt bool               `json:"relations_rebuilt"`
	ArchivedLines    int                `json:"archived_lines"`
	Accepted         []string           `json:"accepted"`
	Expired          []check.Expired    `json:"expired"`
	Converging       []check.Converging `json:"converging_domains"`
}

// Maintain brings what is derived from the files into line with them.
func (w *Writer) Maintain(ctx context.Context, options MaintainOptions) (MaintainReport, error) {
	report := MaintainReport{Mode: "quick", Accepted: []string{}, Expired: []check.Expired{}, Converging: []check.Converging{}}
	if options.Full {
		report.Mode = "full"
		options.RebuildIndex, options.RebuildRelations, options.Compact, options.CheckStaleness = true, true, true, true
	}
	if !w.lib.Exists() {
		return report, nil
	}
	err := w.transact(ctx, func(tx *transaction) error { return upkeep{tx}.maintain(ctx, options, &report) })
	return report, err
}

// upkeep is the transaction of one [Writer.Maintain].
type upkeep struct{ *transaction }

func (u upkeep) maintain(ctx context.Context, options MaintainOptions, report *MaintainReport) (err error) {
	if err := u.prepare(ctx); err != nil {
		return err
	}
	u.wrote = true // What upkeep makes is to stay, even if that is only an index.
	changed, end, err := u.newChanges(report)
	if err != nil {
		return err
	}
	if options.AcceptEdits {
		if report.Accepted, err = u.acceptEdits(ctx); err != nil {
			return err
		}
	}
	if u.keepsBooks() && !options.Full && len(changed) > 0 {
		report.Entries = len(changed)
		if err := u.books.updateTables(ctx, changed); err != nil {
			return err
		}
	}
	if options.RebuildRelations || options.CheckStaleness {
		if err := u.rebuildFromFiles(ctx, options, report); err != nil {
			return err
		}
	}
	if options.Compact && exists(u.root, library.ChangelogFile) {
		if report.ArchivedLines, err = u.books.compactChangelog(ctx); err != nil {
			return err
		}
		if report.ArchivedLines > 0 {
			end = u.lib.ChangelogSize()
		}
	}
	if options.RebuildIndex {
		if err = u.locks.releaseFolders(); err == nil {
			err = index.Rebuild(ctx, u.lib, options.Progress)
		}
		report.IndexRebuilt = err == nil
	} else {
		err = u.updateIndex(ctx, changed)
	}
	if err != nil {
		return err
	}
	old, _ := u.lib.ReadOptional(cursorFile)
	return u.save(cursorFile, string(old), strconv.FormatInt(end, 10))
}

// newChanges returns the paths in the changelog's lines since the last upkeep,
// and where those lines end.
func (u upkeep) newChanges(report *MaintainReport) (paths []string, end int64, err error) {
	cursor, _ := u.lib.ReadOptional(cursorFile)
	offset, _ := strconv.ParseInt(string(cursor), 10, 64) // Without a cursor, start at the top.
	changes, end, err := u.lib.Changes(offset)
	if errors.Is(err, library.ErrOffsetPastEnd) {
		changes, end, err = u.lib.Changes(0)
	}
	report.NewChanges = len(changes)
	for _, change := range changes {
		if u.lib.Searchable(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), end, err
}

// acceptEdits makes each edited file's hash that of its present body. The text
// stays as it was typed; what the sanitizer finds in it is recorded.
func (u upkeep) acceptEdits(ctx context.Context) ([]string, error) {
	verdict, err := check.Verify(ctx, u.lib)
	if err != nil {
		return nil, err
	}
	sanitizer, err := u.lib.Sanitizer()
	if err != nil {
		return nil, err
	}
	accepted := []string{}
	for _, problem := range verdict.Problems {
		if problem.Kind != check.Edited {
			continue
		}
		file, err := u.load(ctx, problem.Path)
		if err != nil {
			return nil, err
		}
		if file.head == nil || checkFormat(file.entry) != nil {
			continue
		}
		scan, err := sanitizer.Document(ctx, file.body)
		if err != nil {
			return nil, err
		}
		set(file.head, "injection_risk", max(file.front.Risk, scan.Risk))
		file.head.addFindings(scan.Findings)
		file.head.addToList("outbound_domains", file.front.OutboundDomains, scan.OutboundDomains)
		data, err := file.render()
		if err == nil {
			err = u.change(ctx, u.plainIntent(problem.Path, ""), file.data, data)
		}
		if err != nil {
			return nil, err
		}
		accepted = append(accepted, problem.Path)
	}
	return accepted, u.settle(ctx)
}

// rebuildFromFiles is the part of upkeep that reads every entry.
func (u upkeep) rebuildFromFiles(ctx context.Context, options MaintainOptions, report *MaintainReport) error {
	rows, err := u.books.newListing()
	if err != nil {
		return err
	}
	listsEntries := u.keepsBooks() && options.CheckStaleness
	var relations []library.Relation
	names := map[string]bool{}
	status, err := check.Survey(ctx, u.lib, u.now(), func(entry *library.Entry) {
		if listsEntries {
			rows.add(entry)
		}
		for _, name := range append(namesOf(entry), catalog.TopicKey(entry.Path)) {
			names[name] = true
		}
		if entry.Reference != nil {
			relations = append(relations, relatedTo(entry.Path, entry.Reference.RelatedReferences)...)
		}
	}, u.options.Tiers...)
	if err != nil {
		return err
	}
	for _, warning := range status.Warnings {
		u.options.Warn(warning)
	}
	report.Entries = status.Entries
	if options.CheckStaleness {
		report.Expired = status.Expired
	}
	if options.Full {
		report.Converging = status.Converging
	}
	if !u.keepsBooks() {
		return nil
	}
	switch {
	case options.Full:
		// A faulty row goes first, or it would be taken for its entry's and kept.
		err = u.books.writeTables(ctx, &listing{}, func(row mdtable.Listed) bool { return catalog.Fault(u.lib, row) != "" })
		if err == nil {
			err = u.books.writeTables(ctx, rows, func(row mdtable.Listed) bool {
				return u.isGone(row.Key) || !strings.ContainsAny(row.Key, "./") && !names[row.Key]
			})
		}
		if err == nil {
			err = u.listDomains(status.Converging)
		}
	case options.CheckStaleness:
		err = u.books.writeTables(ctx, &listing{versions: rows.versions}, nil)
	}
	if err != nil || !options.RebuildRelations {
		return err
	}
	// Uses by tasks are recorded nowhere else, so the file is mended, not replaced.
	if err := u.books.dropRelations(ctx, func(relation library.Relation) bool { return u.isGone(library.NormalizePath(relation.Subject)) }); err != nil {
		return err
	}
	report.RelationsRebuilt = true
	return u.books.addRelations(ctx, slices.DeleteFunc(relations, func(relation library.Relation) bool { return !names[library.Slug(relation.Object)] }))
}

// isGone reports whether name is the path of an entry that is not there. Rows
// and edges about anything else are another tool's business.
func (u upkeep) isGone(name string) bool {
	if !u.lib.Searchable(name) {
		return false
	}
	_, err := u.root.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// listDomains writes .ioc.md. Rows that people or other tools added stay.
func (u upkeep) listDomains(domains []check.Converging) error {
	const notePrefix = "linked from "
	file := catalog.Domains()
	var rows []mdtable.Row
	for _, domain := range domains {
		shown := domain.Paths[:min(len(domain.Paths), 3)]
		note := notePrefix + strings.ReplaceAll(strings.Join(shown, ", "), library.ReferencesDir+"/", "")
		if more := len(domain.Paths) - len(shown); more > 0 {
			note += fmt.Sprintf(" and %d more", more)
		}
		rows = append(rows, mdtable.Row{Keys: []string{domain.Domain}, Cells: map[string]string{
			"domain": domain.Domain, "doc_count": strconv.Itoa(len(domain.Paths)), "first_seen": day(domain.FirstSeen),
			"last_seen": day(domain.LastSeen), "risk": domain.Risk.String(), "note": note,
		}})
	}
	if !exists(u.root, file.Path) {
		if err := u.save(file.Path, "", file.Empty()); err != nil {
			return err
		}
	}
	return u.books.editTable(file, mdtable.Edit{Put: rows, Drop: func(row mdtable.Listed) bool { return strings.HasPrefix(row.Cell("note"), notePrefix) }})
}
