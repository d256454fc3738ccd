package notebook

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// ChangelogOffset returns how far into the library's changelog this task has
// read: 0 if it never has, and false if the state file is broken.
func (n *Notebook) ChangelogOffset() (offset int64, ok bool) {
	text, err := n.Read(StateFile)
	if err != nil || !n.Has(StateFile) {
		return 0, err == nil
	}
	var state *struct {
		Offset int64 `json:"changelog_offset"`
	}
	if json.Unmarshal([]byte(text), &state) != nil || state == nil || state.Offset < 0 {
		return 0, false
	}
	return state.Offset, true
}

// SetChangelogOffset is the edit that records a read of the library. Other keys stay; a broken file is replaced.
func SetChangelogOffset(offset int64, now time.Time) Edit {
	read := strconv.Quote(now.UTC().Format(time.RFC3339))
	return Edit{Name: StateFile, Apply: func(old []byte) ([]byte, error) {
		updated, err := rewrite(old, func(text []byte) ([]byte, error) {
			text, err := setKey(text, "last_library_read", []byte(read))
			if err != nil {
				return nil, err
			}
			return setKey(text, "changelog_offset", strconv.AppendInt(nil, offset, 10))
		})
		if err != nil {
			return fmt.Appendf(nil, "{\n  \"last_library_read\": %s,\n  \"changelog_offset\": %d\n}\n", read, offset), nil
		}
		return updated, nil
	}}
}
