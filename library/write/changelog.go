package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/refshelf/refshelf/internal/files"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
)

// changelogDays is how long a line stays in the changelog before it is archived.
const changelogDays = 90

func formatChange(change library.Change) string {
	name := strings.Map(func(letter rune) rune {
		if letter == '|' || unicode.IsControl(letter) {
			return '_'
		}
		return letter
	}, change.Path)
	line := fmt.Sprintf("%s | %s | %s | topic:%s caller:%s notebook:%s", change.Time.UTC().Format(time.RFC3339),
		word(string(change.Kind)), name, word(change.Topic), word(change.Caller), word(change.Notebook))
	if change.Action != "" {
		line += " action:" + word(change.Action)
	}
	return line + "\n"
}

// word keeps a value from being read as another tag, cell or line.
func word(value string) string {
	if value == "" {
		return "none"
	}
	return strings.Map(func(letter rune) rune {
		if letter < unicode.MaxASCII && unicode.In(letter, unicode.Letter, unicode.Digit) || letter == '_' {
			return letter
		}
		return '-'
	}, value)
}

// logChanges makes the transaction's changes durable, and then their lines in the changelog.
func (tx *transaction) logChanges(ctx context.Context) error {
	done := map[string]bool{}
	for _, intent := range tx.intents {
		if dir := path.Dir(intent.Path); !done[dir] {
			if err := files.SyncDir(tx.root, dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			done[dir] = true
		}
	}
	hasLines := tx.keepsBooks() && slices.ContainsFunc(tx.intents, func(intent library.Intent) bool { return intent.Change != nil })
	if err := tx.announceChanges(ctx); err != nil || !hasLines {
		return err
	}
	return syncFile(tx.root, library.ChangelogFile)
}

// announceChanges appends the latest changes' lines, less those that a killed
// writer had already appended. It waits for no disk: a group does this for each
// topic, and until logChanges the journal answers for a power cut.
func (tx *transaction) announceChanges(ctx context.Context) error {
	intents := tx.intents[tx.logged:]
	if len(intents) == 0 || !tx.keepsBooks() {
		return nil
	}
	return tx.locks.withFileLock(ctx, changelogLock, func() error {
		logged := map[string]int{}
		// After a compaction the offset means nothing, and the lines are written again.
		changes, _, _ := tx.lib.Changes(intents[0].ChangelogSize)
		for _, change := range changes {
			logged[formatChange(change)]++
		}
		var lines strings.Builder
		for _, intent := range intents {
			if intent.Change == nil {
				continue
			}
			line := formatChange(*intent.Change)
			if logged[line]--; logged[line] < 0 {
				lines.WriteString(line)
			}
		}
		if err := tx.append(library.ChangelogFile, lines.String(), unsynced); err != nil {
			return err
		}
		tx.logged = len(tx.intents)
		return tx.options.failpoint(stepChangelog)
	})
}

// compactChangelog moves old lines to one file for each month, and returns their
// number. The archives are written first: a kill may leave a line in both
// places, which the next run mends, but never in neither.
func (b *books) compactChangelog(ctx context.Context) (moved int, err error) {
	err = b.locks.withFileLock(ctx, changelogLock, func() error {
		data, err := b.lib.ReadOptional(library.ChangelogFile)
		if err != nil {
			return err
		}
		cutoff := b.now().AddDate(0, 0, -changelogDays)
		months := map[string][]string{}
		var kept strings.Builder
		for line := range strings.Lines(text.Decode(data)) {
			if change, ok := library.ParseChange(line); ok && change.Time.Before(cutoff) {
				month := change.Time.Format("2006-01")
				months[month] = append(months[month], strings.TrimSuffix(line, "\n")+"\n")
				moved++
			} else {
				kept.WriteString(line)
			}
		}
		if moved == 0 {
			return nil
		}
		for _, month := range slices.Sorted(maps.Keys(months)) {
			if err := b.archiveLines(library.ChangelogArchiveDir+"/"+month+".md", months[month]); err != nil {
				return err
			}
		}
		if err := b.options.failpoint(stepArchived); err != nil {
			return err
		}
		return b.save(library.ChangelogFile, string(data), kept.String())
	})
	return moved, err
}

func (b *books) archiveLines(name string, lines []string) error {
	data, err := b.lib.ReadOptional(name)
	if err != nil {
		return err
	}
	archived := map[string]int{}
	for line := range strings.Lines(text.Decode(data)) {
		archived[line]++
	}
	var out strings.Builder
	out.WriteString(endLine(text.Decode(data)))
	for _, line := range lines {
		if archived[line]--; archived[line] < 0 {
			out.WriteString(line)
		}
	}
	return b.save(name, string(data), out.String())
}

// endLine makes text that is not empty end in a line break.
func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
