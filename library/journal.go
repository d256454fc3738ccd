package library

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
)

// JournalFile lists the writes that are under way. It is empty between writes.
const JournalFile = DerivedDir + "/journal"

// Intent is one line of the journal: a change to one file that a writer is
// about to make, and what must follow if the change takes place.
type Intent struct {
	Path string `json:"path"`
	// Before is the file's hash before the change; "" if there was no file.
	Before string `json:"before"`
	// Archive is the copy of the old version that is made first.
	Archive string `json:"archive,omitempty"`
	// Change is the line for the changelog, which was ChangelogSize bytes long.
	Change        *Change    `json:"change,omitempty"`
	ChangelogSize int64      `json:"changelog_size"`
	Relations     []Relation `json:"relations,omitempty"`
	// Remove and Names are set for a deletion: the files that go with the entry,
	// and the names under which other entries point to it.
	Remove []string `json:"remove,omitempty"`
	Names  []string `json:"names,omitempty"`
}

// Unfinished returns the writes that are under way, or that a killed writer left.
func (l *Library) Unfinished() ([]Intent, error) {
	data, err := l.ReadOptional(JournalFile)
	var intents []Intent
	for line := range bytes.Lines(data) {
		// A line cut short is a write that never began.
		var intent Intent
		if json.Unmarshal(line, &intent) == nil && intent.isSound() {
			intents = append(intents, intent)
		}
	}
	return intents, err
}

// isSound refuses what no writer would note: a journal may come with a stranger's files.
func (i Intent) isSound() bool {
	isForeign := func(name string) bool {
		return !fs.ValidPath(name) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
	}
	return !isForeign(i.Path) && !slices.ContainsFunc(i.Remove, isForeign) &&
		(i.Archive == "" || !isForeign(i.Archive) && strings.HasPrefix(i.Archive, ArchiveDirOf(i.Path)+"/"))
}
