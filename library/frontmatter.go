package library

import (
	"cmp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/sanitize"
)

// DefaultTTLDays is how long a reference stays fresh unless it says otherwise.
const DefaultTTLDays = 90

// FrontMatter is the head of a Markdown reference.
type FrontMatter struct {
	Format            int // 0 in a file that another tool wrote
	Title             string
	Topic             string
	Keywords          []string
	Tags              []string
	Domain            string
	Type              string
	Phase             string
	External          bool
	SourceURL         string
	FetchedAt         time.Time
	LastVerifiedAt    time.Time
	TTLDays           int // staleness_threshold_days
	Version           int
	Status            string
	Sanitized         bool
	Risk              sanitize.Risk
	Findings          []sanitize.Finding
	OriginalHash      string
	SanitizedHash     string
	OutboundDomains   []string
	RelatedReferences []string
	Provenance        []Provenance
	Consulted         []Consulted
	Sections          []SectionRecord
	// Quotations holds, for each citation in a note, its digest after those of the blocks that were found in its source.
	Quotations []string
	// Adopted is true of another tool's file that refshelf has added to.
	Adopted bool
	// PagePart counts from 1 in a file that keeps a whole page, or a part of one.
	// It is 0 in a file of chosen passages or notes.
	PagePart int
}

// Provenance is one source of one topic.
type Provenance struct {
	Topic          string        `json:"topic" yaml:"topic"`
	Phase          string        `json:"phase,omitempty" yaml:"phase,omitempty"`
	URL            string        `json:"url" yaml:"url"`
	Tier           string        `json:"tier" yaml:"tier,omitempty"`
	FetchedAt      time.Time     `json:"fetched_at" yaml:"fetched_at"`
	VerifiedAt     time.Time     `json:"verified_at" yaml:"verified_at"`
	ETag           string        `json:"etag,omitempty" yaml:"etag,omitempty"`
	LastModified   string        `json:"last_modified,omitempty" yaml:"last_modified,omitempty"`
	Package        string        `json:"package,omitempty" yaml:"package,omitempty"`
	PackageVersion string        `json:"package_version,omitempty" yaml:"package_version,omitempty"`
	Risk           sanitize.Risk `json:"injection_risk" yaml:"injection_risk"`
	OriginalHash   string        `json:"content_hash_original" yaml:"content_hash_original,omitempty"`
	SanitizedHash  string        `json:"content_hash_sanitized" yaml:"content_hash_sanitized,omitempty"`
	// Via is the --source or --site, as named, that led to URL.
	Via string `json:"via,omitempty" yaml:"via,omitempty"`
}

// Consulted records that a --source or --site was read for a topic, quoted or not.
type Consulted struct {
	Topic  string `json:"topic" yaml:"topic"`
	Source string `json:"source" yaml:"source"`
}

// SectionRecord says which blocks of the body one write brought, so that a
// refresh can tell them from what people have typed since.
type SectionRecord struct {
	Topic string `yaml:"topic"`
	Phase string `yaml:"phase,omitempty"`
	// Budget is the size in tokens that the passages were chosen for; 0 is unknown.
	Budget int `yaml:"budget,omitempty"`
	// Blocks holds a short digest for each block, in order, with spaces between.
	Blocks string `yaml:"blocks"`
}

// BudgetOf returns the budget that a stored topic was researched with, or 0 if none is recorded.
func (f *FrontMatter) BudgetOf(topic string) (tokens int) {
	for _, record := range f.Sections {
		if strings.EqualFold(record.Topic, topic) {
			tokens = max(tokens, record.Budget)
		}
	}
	return tokens
}

// Topic is one of the topics that a reference was written for.
type Topic struct {
	Name    string
	Expires time.Time // zero is never
	// Verified is the latest time at which it is said to have been checked.
	Verified time.Time
	// Packages are the versions that it was written for. Their Ecosystem may be unknown.
	Packages []Package
}

// Expired reports whether the topic is out of date. A check that is dated in the
// future vouches for nothing.
func (t Topic) Expired(now time.Time) bool {
	return !t.Expires.IsZero() && (now.After(t.Expires) || IsFuture(t.Verified, now))
}

// IsFuture reports whether a time is further ahead than time zones and wrong clocks explain.
func IsFuture(moment, now time.Time) bool { return moment.After(now.Add(48 * time.Hour)) }

// Topics returns the entry's topics, the first one first, each with its own
// expiry. An entry that names no topic has one, its title.
func (e *Entry) Topics() []Topic {
	front := e.Reference
	if front == nil {
		return []Topic{{Name: e.Title, Expires: e.Expires, Verified: e.Verified}}
	}
	var topics []Topic
	add := func(name string) {
		for _, topic := range topics {
			if strings.EqualFold(topic.Name, name) {
				return
			}
		}
		if name != "" {
			topic := Topic{name, front.TopicExpires(name), cmp.Or(front.LastVerifiedAt, front.FetchedAt), front.packagesOf(name)}
			for _, source := range front.ProvenanceOf(name) {
				topic.Verified = later(topic.Verified, source.VerifiedAt)
			}
			topics = append(topics, topic)
		}
	}
	add(cmp.Or(front.Topic, e.Title))
	for _, source := range front.Provenance {
		add(source.Topic)
	}
	return topics
}

// ProvenanceOf returns the sources of one stored topic.
func (f *FrontMatter) ProvenanceOf(topic string) []Provenance {
	var sources []Provenance
	for _, source := range f.Provenance {
		if strings.EqualFold(source.Topic, topic) {
			sources = append(sources, source)
		}
	}
	return sources
}

// TopicExpires returns when a stored topic goes out of date, or zero for never.
// A topic is as old as the source that was verified longest ago.
func (f *FrontMatter) TopicExpires(topic string) time.Time {
	verified := cmp.Or(f.LastVerifiedAt, f.FetchedAt)
	var newest, oldest time.Time
	for _, source := range f.Provenance {
		at := cmp.Or(source.VerifiedAt, source.FetchedAt)
		if at.After(newest) {
			newest = at
		}
		if strings.EqualFold(source.Topic, topic) && !at.IsZero() && (oldest.IsZero() || at.Before(oldest)) {
			oldest = at
		}
	}
	// refshelf keeps last_verified_at equal to the newest source's time. If it is
	// later, a person or another tool has vouched for the whole file since.
	if !oldest.IsZero() && !verified.After(newest) && (verified.IsZero() || oldest.Before(verified)) {
		verified = oldest
	}
	return expiry(verified, f.TTLDays)
}

// expiry returns the moment ttlDays after start. A century or more is never.
func expiry(start time.Time, ttlDays int) time.Time {
	if start.IsZero() || ttlDays >= 36500 {
		return time.Time{}
	}
	return start.AddDate(0, 0, ttlDays)
}

// ReadFrontMatter reads the keys that refshelf knows from a mapping, which may be nil.
func ReadFrontMatter(mapping *yaml.Node) *FrontMatter {
	stored := fields{mapping}
	front := &FrontMatter{
		Title:             stored.text("title"),
		Topic:             stored.text("topic"),
		Keywords:          stored.list("keywords"),
		Tags:              stored.list("tags"),
		Domain:            stored.text("domain"),
		Type:              stored.text("type"),
		Phase:             stored.text("phase"),
		External:          stored.flag("external"),
		Adopted:           stored.flag("adopted"),
		SourceURL:         stored.text("source_url"),
		FetchedAt:         stored.time("fetched_at"),
		LastVerifiedAt:    stored.time("last_verified_at"),
		TTLDays:           DefaultTTLDays,
		Status:            stored.text("status"),
		Sanitized:         stored.flag("sanitized"),
		Risk:              stored.risk("injection_risk"),
		OriginalHash:      stored.text("content_hash_original"),
		SanitizedHash:     stored.text("content_hash_sanitized"),
		OutboundDomains:   stored.list("outbound_domains"),
		RelatedReferences: stored.list("related_references"),
	}
	front.Format, _ = stored.number("format")
	front.Version, _ = stored.number("version")
	front.PagePart, _ = stored.number("page_part")
	if days, ok := stored.number("staleness_threshold_days"); ok {
		front.TTLDays = days
	}
	for _, record := range stored.records("injection_findings") {
		finding := sanitize.Finding{Rule: record.text("rule"), Action: record.text("action"), Risk: record.risk("risk")}
		finding.Category, _ = record.number("category")
		finding.Line, _ = record.number("line")
		front.Findings = append(front.Findings, finding)
	}
	for _, record := range stored.records("provenance") {
		front.Provenance = append(front.Provenance, Provenance{
			Topic:          cmp.Or(record.text("topic"), front.Topic),
			Phase:          record.text("phase"),
			URL:            record.text("url"),
			Tier:           record.text("tier"),
			FetchedAt:      record.time("fetched_at"),
			VerifiedAt:     record.time("verified_at"),
			ETag:           record.text("etag"),
			LastModified:   record.text("last_modified"),
			Package:        record.text("package"),
			PackageVersion: record.text("package_version"),
			Risk:           record.risk("injection_risk"),
			OriginalHash:   record.text("content_hash_original"),
			SanitizedHash:  record.text("content_hash_sanitized"),
			Via:            record.text("via"),
		})
	}
	for _, record := range stored.records("consulted") {
		front.Consulted = append(front.Consulted, Consulted{Topic: record.text("topic"), Source: record.text("source")})
	}
	for _, record := range stored.records("sections") {
		budget, _ := record.number("budget")
		front.Sections = append(front.Sections, SectionRecord{record.text("topic"), record.text("phase"), budget, record.text("blocks")})
	}
	front.Quotations = stored.list("quotations")
	return front
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
