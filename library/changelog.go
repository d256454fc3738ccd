package library

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/text"
)

// Change is one line of the changelog.
type Change struct {
	Time     time.Time
	Kind     Kind
	Path     string // relative to the library
	Topic    string // as a slug
	Caller   string
	Notebook string
	// Action is "" for a write of text, else ActionDelete or ActionReverify.
	Action string
}

// Changes that bring no text.
const (
	ActionDelete   = "delete"
	ActionReverify = "reverify"
)

// ErrOffsetPastEnd means that the changelog is shorter than it was: it has been
// compacted or replaced, and the reader must start from the tables.
var ErrOffsetPastEnd = errors.New("the offset is past the changelog's end")

// ChangelogSize returns the offset of the changelog's end; 0 if there is none.
func (l *Library) ChangelogSize() int64 {
	file, _ := l.Stat(ChangelogFile)
	return file.Size
}

// Changes returns the changelog's lines from a byte offset on, and the offset
// to continue from. A last line that is still being written is left for next time.
func (l *Library) Changes(offset int64) (changes []Change, next int64, err error) {
	if offset < 0 || offset > l.ChangelogSize() {
		return nil, 0, ErrOffsetPastEnd
	}
	file, err := os.OpenInRoot(l.Root, ChangelogFile)
	if err != nil {
		return nil, 0, ignoreMissing(err)
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, 0, err
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, 0, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	for line := range strings.Lines(text.Decode(data)) {
		if change, ok := ParseChange(line); ok {
			changes = append(changes, change)
		}
	}
	return changes, offset + int64(len(data)), nil
}

// ParseChange reads a changelog line in either spelling:
//
//	<ISO 8601> | <kind> | <path> | topic:<slug> caller:<c> notebook:<n>
//	<epoch> | add | <category> | <topic> | <path> | <notebook>
func ParseChange(line string) (Change, bool) {
	cells := strings.Split(line, "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	moment, ok := ParseTime(cells[0])
	if !ok || len(cells) < 3 {
		return Change{}, false
	}
	change := Change{Time: moment}
	if len(cells) >= 5 && !strings.Contains(cells[0], "-") {
		change.Kind = Kind(strings.TrimSuffix(strings.TrimPrefix(cells[2], "."), "s"))
		change.Topic, change.Path = cells[3], cells[4]
		if len(cells) > 5 {
			change.Notebook = cells[5]
		}
		if cells[1] == ActionDelete || cells[1] == "remove" {
			change.Action = ActionDelete
		}
	} else {
		change.Kind, change.Path = Kind(cells[1]), cells[2]
		for tag := range strings.FieldsSeq(strings.Join(cells[3:], " ")) {
			switch key, value, _ := strings.Cut(tag, ":"); key {
			case "topic":
				change.Topic = value
			case "caller":
				change.Caller = value
			case "notebook":
				change.Notebook = value
			case "action":
				change.Action = value
			}
		}
	}
	if change.Path == "" {
		return Change{}, false
	}
	change.Path = NormalizePath(change.Path)
	return change, true
}

// NormalizePath turns a path as other tools record it, absolute or from within
// .memory, into one relative to the library.
func NormalizePath(recorded string) string {
	recorded = path.Clean(strings.ReplaceAll(recorded, `\`, "/"))
	if _, inside, ok := strings.Cut(recorded, "/"+MemoryDir+"/"); ok {
		return MemoryDir + "/" + inside
	}
	switch first, _, _ := strings.Cut(recorded, "/"); first {
	case ".references", ".type-profiles", ".experiences", ".thinking":
		return MemoryDir + "/" + recorded
	}
	return recorded
}
