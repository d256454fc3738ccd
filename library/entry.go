package library

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/sanitize"
)

// Kind says what an entry is.
type Kind string

// The kinds of entry.
const (
	KindReference   Kind = "reference"
	KindTypeProfile Kind = "type-profile"
	KindExperience  Kind = "experience"
	KindPattern     Kind = "pattern"
	KindPrompt      Kind = "prompt"
	KindSkill       Kind = "skill"
	KindAgent       Kind = "agent"
	KindDocument    Kind = "document"
)

// Kinds lists every kind.
func Kinds() []Kind {
	return []Kind{KindReference, KindTypeProfile, KindExperience, KindPattern, KindPrompt, KindSkill, KindAgent, KindDocument}
}

// MaxFileSize is the size past which a file's text is not read.
const MaxFileSize = 20 << 20

// ProblemNotText is the Problem of a binary file.
const ProblemNotText = "the file is not text"

// Entry is one file of a library, as stored: none of its text has been sanitized.
type Entry struct {
	ID          string
	Kind        Kind
	Title       string
	Path        string
	Source      string
	Description string // the stored one, else the first paragraph of the Overview or the body
	Described   bool   // the description is a stored one
	Domain      string
	Type        string
	Category    string
	Tags        []string
	Keywords    []string

	WhenToUse    string
	SearchText   string
	AllowedTools []string
	UsageCount   int

	// Updated is absorbed_at, fetched_at or updated; without them, the file's own time.
	Updated time.Time
	// Expires is when the first of the entry's topics goes out of date; zero is never.
	Expires time.Time
	// Verified is the latest of the times from which Expires is counted.
	Verified time.Time
	// Risk is the risk that the file itself declares.
	Risk sanitize.Risk

	// SchemaValid is false if there is a Problem or the kind needs a field that is Missing.
	SchemaValid bool
	Missing     []string
	// Problem says why a date, the front matter or the whole file could not be read.
	Problem string

	Hash string // of the file's bytes
	// Body is the text after the front matter. A YAML reference has none, unless it
	// does not parse: then its whole text is here.
	Body string
	// Meta is a mapping of every stored field, or nil. It holds no aliases.
	Meta *yaml.Node
	// Reference is set for every Markdown reference, with or without front matter.
	Reference *Reference

	file *Reference // of any kind of entry
}

// Expired reports whether any of the entry's topics is out of date.
func (e *Entry) Expired(now time.Time) bool {
	return Topic{Expires: e.Expires, Verified: e.Verified}.Expired(now)
}

// ProblemAt is Problem, or else names a date that is still to come.
func (e *Entry) ProblemAt(now time.Time) string {
	if e.Problem != "" || !IsFuture(e.Verified, now) {
		return e.Problem
	}
	key := "a source's verified_at"
	for _, each := range []string{"absorbed_at", "fetched_at", "last_verified_at"} {
		if (fields{e.Meta}).time(each).Equal(e.Verified) {
			key = each
		}
	}
	return fmt.Sprintf("%s: %s is in the future, so the entry counts as expired; correct it, or research the topic again", key, e.Verified.Format(time.DateOnly))
}

// IsYAML reports whether the entry is a YAML store's reference, whose content is Meta.
func (e *Entry) IsYAML() bool { return isYAML(e.Path) }

// Read returns the entry at a path relative to the library. Only a file that
// can't be opened is an error; one that does not parse has a Problem.
func (l *Library) Read(name string) (*Entry, error) {
	data, info, err := l.readBounded(name, MaxFileSize)
	if err != nil {
		return nil, err
	}
	entry := l.Parse(name, data)
	if info.Size() > MaxFileSize {
		entry.Problem = fmt.Sprintf("the file is larger than %d MB and was not read", MaxFileSize>>20)
		entry.SchemaValid, entry.Hash = false, ""
	}
	if entry.Updated.IsZero() {
		entry.Updated = info.ModTime().UTC().Truncate(time.Second)
	}
	return entry, nil
}

// Parse returns the entry that data would be at this path.
func (l *Library) Parse(name string, data []byte) *Entry {
	entry := &Entry{Path: name, Hash: sanitize.Hash(data)}
	text := text.Decode(data)
	var err error
	switch {
	case strings.IndexByte(text, 0) >= 0 && strings.Count(text, "\x00") > len(text)/100:
		entry.Problem = ProblemNotText
	case isYAML(name):
		if entry.Meta, err = parseMapping(text); err != nil {
			entry.Problem, entry.Body = "the YAML does not parse: "+err.Error(), text
		}
	default:
		if entry.file, err = ParseReference(text); err != nil {
			entry.Problem = "the front matter does not parse: " + err.Error()
		}
		entry.Meta, entry.Body = entry.file.Head, entry.file.Body
	}
	if entry.file == nil {
		entry.file = &Reference{*ReadFrontMatter(entry.Meta), entry.Meta, entry.Body}
	}
	stored := fields{entry.Meta}
	entry.Kind = l.kindOf(name, stored)
	if err != nil && (entry.Kind == KindSkill || entry.Kind == KindAgent) {
		// Their tools accept "description: Use when: …", so it is common.
		front, _, _ := markdown.CutFrontMatter(text, markdown.YAML)
		stored = salvage(front)
	}
	entry.fill(stored)
	switch {
	case entry.IsYAML():
		l.fillStoreReference(entry, stored)
	case entry.Kind == KindReference:
		entry.fillReference()
	case entry.Kind == KindDocument && entry.Domain == "":
		entry.Domain = l.domainOf(name)
	}
	if entry.Kind == KindReference || entry.Kind == KindPrompt {
		entry.Problem = cmp.Or(entry.Problem, unreadableValue(stored))
	}
	entry.Missing = missingFields(entry, stored)
	entry.SchemaValid = entry.Problem == "" && len(entry.Missing) == 0
	return entry
}

func (l *Library) kindOf(name string, stored fields) Kind {
	switch {
	case isYAML(name), strings.HasPrefix(name, ReferencesDir+"/"):
		return KindReference
	case strings.HasPrefix(name, TypeProfilesDir+"/"):
		return KindTypeProfile
	case strings.HasPrefix(name, ExperiencesDir+"/"):
		return KindExperience
	case strings.HasPrefix(name, PatternsDir+"/"):
		return KindPattern
	case strings.EqualFold(path.Base(name), "SKILL.md"):
		return KindSkill
	}
	// The library may be the store's own folder, so the root's name counts too.
	dir := path.Dir(name)
	fullDir := filepath.ToSlash(l.Abs(dir))
	switch {
	case strings.HasSuffix(fullDir, "/prompts/library"), stored.has("usage_count") && stored.has("id"):
		return KindPrompt
	case strings.HasSuffix(fullDir, "/agents") && (dir == "." || dir == "agents" || dir == ".claude/agents" || stored.has("name")):
		return KindAgent
	}
	return KindDocument
}

// fill sets the fields that every kind spells alike.
func (e *Entry) fill(stored fields) {
	name := Stem(e.Path)
	if e.Kind == KindSkill && path.Dir(e.Path) != "." {
		name = path.Base(path.Dir(e.Path))
	}
	e.ID = cmp.Or(stored.text("id"), name)
	if e.Kind == KindSkill || e.Kind == KindAgent {
		e.ID = cmp.Or(stored.text("name"), e.ID)
	}
	if e.Title = stored.text("title", "name"); e.Title == "" {
		e.Title = cmp.Or(firstTitle(e.Body), stored.text("topic"), e.ID)
	}
	e.Description = stored.text("description", "summary")
	if e.Described = e.Description != ""; !e.Described && !e.IsYAML() {
		e.Description = describe(e.Body, e.Kind)
	}
	e.Source = stored.text("source_url", "source")
	e.Domain = stored.text("domain")
	e.Type = stored.text("type")
	e.Category = stored.text("category")
	e.Tags = stored.list("tags")
	e.Keywords = stored.list("keywords")
	e.WhenToUse = stored.text("when_to_use", "when-to-use")
	e.SearchText = stored.text("search_text")
	e.AllowedTools = stored.list("allowed-tools", "allowed_tools", "tools")
	e.UsageCount, _ = stored.number("usage_count")
	e.Updated = stored.time("absorbed_at", "fetched_at", "updated", "updated_at", "last_verified_at", "date", "created")
	e.Risk = stored.risk("injection_risk")

	switch e.Kind {
	case KindTypeProfile:
		e.Type = cmp.Or(e.Type, name)
	case KindExperience: // Experiences are filed by type.
		if folder, _, nested := strings.Cut(strings.TrimPrefix(e.Path, ExperiencesDir+"/"), "/"); nested {
			e.Type = cmp.Or(e.Type, folder)
		}
	}
}

func (e *Entry) fillReference() {
	e.Reference = e.file
	for _, topic := range e.Topics() {
		e.Verified = later(e.Verified, topic.Verified)
		if e.Expires.IsZero() || !topic.Expires.IsZero() && topic.Expires.Before(e.Expires) {
			e.Expires = topic.Expires
		}
	}
	if version, ok := ParseVersionName(Stem(e.Path)); ok && e.Updated.IsZero() {
		e.Updated = version.Date
	}
}

// unreadableValue names a value without which an entry would silently never
// expire, or do so on the wrong day.
func unreadableValue(stored fields) string {
	for _, key := range []string{"absorbed_at", "fetched_at", "last_verified_at", "updated"} {
		if stored.has(key) && stored.time(key).IsZero() {
			return fmt.Sprintf("%s: %.40q is not a date; write it as 2026-01-15", key, stored.text(key))
		}
	}
	for _, key := range []string{"ttl_days", "staleness_threshold_days"} {
		if _, ok := stored.number(key); !ok && stored.has(key) {
			return fmt.Sprintf("%s: %.40q is not a number of days", key, stored.text(key))
		}
	}
	return ""
}

func missingFields(e *Entry, stored fields) []string {
	var needed, missing []string
	switch {
	case e.IsYAML():
		needed = []string{"name", "source", "domain", "absorbed_at"}
	case e.Kind == KindReference && !stored.has("title"):
		needed = []string{"topic"}
	case e.Kind == KindPrompt:
		needed = []string{"id", "title"}
	case e.Kind == KindSkill, e.Kind == KindAgent:
		needed = []string{"name", "description"}
	}
	for _, key := range needed {
		if !stored.has(key) {
			missing = append(missing, key)
		}
	}
	return missing
}
