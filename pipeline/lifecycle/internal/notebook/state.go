package notebook

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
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

// KeptTopic is a topic that a caller gave.
type KeptTopic struct {
	Topic  string `json:"topic"`
	Caller string `json:"caller"`
}

type keptTopics struct {
	Topics []KeptTopic `json:"topics"`
}

func parseKept(text string) (kept keptTopics, err error) {
	if strings.TrimSpace(text) != "" {
		err = json.Unmarshal([]byte(text), &kept)
	}
	return kept, err
}

// KeptTopics returns the topics that callers have given, the earliest first.
func (n *Notebook) KeptTopics() ([]KeptTopic, error) {
	text, err := n.Read(TopicsFile)
	if err != nil {
		return nil, err
	}
	kept, err := parseKept(text)
	if err != nil {
		return nil, library.WithHint(fmt.Errorf("%s is broken: %w", n.Path(TopicsFile), err), `Write it as {"topics": [{"topic": "…"}]}, or delete it.`)
	}
	return kept.Topics, nil
}

// KeepTopics is the edit that adds the topics which are not kept yet.
func KeepTopics(caller string, topics []string) Edit {
	return Edit{Name: TopicsFile, Apply: func(old []byte) ([]byte, error) {
		kept, err := parseKept(text.Decode(old))
		known := len(kept.Topics)
		for _, topic := range topics {
			if !slices.ContainsFunc(kept.Topics, func(k KeptTopic) bool { return question.Key(k.Topic) == question.Key(topic) }) {
				kept.Topics = append(kept.Topics, KeptTopic{topic, caller})
			}
		}
		if err != nil || len(kept.Topics) == known {
			return old, err
		}
		updated, err := json.MarshalIndent(kept, "", "  ")
		return append(updated, '\n'), err
	}}
}
