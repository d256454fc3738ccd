// Package manual keeps whole manuals, read once and indexed by passage, in the user's cache.
//
// A [Manual] is all the documents of a package at one version, of a folder, or of
// a site. It is derived data: whatever is missing, damaged or out of date is read
// again, and where the cache cannot be written, it lives in memory.
//
// Its text has passed the built-in rules of the sanitizer. What depends on a
// library, its tiers and its own rules, is for the caller to apply at each use.
package manual

import (
	"encoding/json"
	"hash/crc32"
	"io"
	"slices"
	"time"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/site"
	"github.com/refshelf/refshelf/sanitize"
)

// Kind says what a manual was made from.
type Kind string

// The kinds.
const (
	Package    Kind = "package"
	Folder     Kind = "folder"
	Site       Kind = "site"
	Page       Kind = "page"       // one page or file
	Repository Kind = "repository" // at a tag
)

// Info describes a manual.
type Info struct {
	// Key names its file, and begins the ids of its sections.
	Key           string
	Kind          Kind
	Name, Version string
	// Address is the folder or site that it is, or where a package's pages are cited.
	Address string
	// Edition names its version and language, where the source has several and these are not the usual ones.
	Edition string
	// Subject holds the technologies and names that it is about as a whole.
	Subject []string
	Pages   int
	// Unread counts the pages of a site that are known and not yet fetched.
	Unread int
	// Read is when it was built, or for a site when its map was made.
	Read time.Time
	// Problems say which of its files could not be read.
	Problems []string

	oldest time.Time // when the page was fetched that has gone longest unchecked
	stamp  string    // of its source, when it was read
	rules  uint32    // of the sanitizer
}

// Manual is an open manual. It is not safe for concurrent use: each caller opens its own.
type Manual struct {
	Info
	*index.Passages

	file  io.Closer
	notes map[*index.Page]*Notes
}

// Close releases its file.
func (m *Manual) Close() {
	if m.file != nil {
		_ = m.file.Close() // It was only read.
	}
}

// Source returns the manual as package rank takes it. named is what a question calls its subject.
func (m *Manual) Source(named ...string) rank.Source {
	return rank.Source{Passages: m.Passages, Subject: slices.Concat(m.Subject, named), Unread: float64(m.Unread) / float64(max(1, m.Pages+m.Unread))}
}

// idKeyLength is how much of a manual's key begins its ids.
const idKeyLength = 4

// ID returns what `read` takes for a section.
func (m *Manual) ID(section string) string { return m.Key[:idKeyLength] + section }

// Notes are what the sanitizer and the reader had to say of a page.
type Notes struct {
	// Wide are the findings that count against all of the page, and Own those of single passages, by their checksum.
	Wide []sanitize.Finding            `json:"wide,omitempty"`
	Own  map[uint32][]sanitize.Finding `json:"own,omitempty"`
	// Rewritten is true where so much was removed that the rest is distrusted.
	Rewritten bool   `json:"rewritten,omitempty"`
	Converter string `json:"converter,omitempty"`
	Format    string `json:"format,omitempty"`
	// Note says why the page has little or no content.
	Note  string     `json:"note,omitempty"`
	Marks site.Marks `json:"marks,omitzero"`
}

// NotesOf returns the notes on one of the manual's pages.
func (m *Manual) NotesOf(page *index.Page) *Notes {
	if m.notes[page] == nil {
		if m.notes == nil {
			m.notes = map[*index.Page]*Notes{}
		}
		m.notes[page] = new(Notes)
		if page.Notes != "" && json.Unmarshal([]byte(page.Notes), m.notes[page]) != nil {
			m.notes[page].Rewritten = true
		}
	}
	return m.notes[page]
}

// Findings returns what quoting a passage of the page brings with it.
func (n *Notes) Findings(passage string) (risk sanitize.Risk, findings []sanitize.Finding) {
	if findings = n.Wide; len(n.Own) > 0 {
		findings = slices.Concat(findings, n.Own[crc32.ChecksumIEEE([]byte(passage))])
	}
	if n.Rewritten {
		risk = sanitize.High
	}
	for _, finding := range findings {
		risk = max(risk, finding.Risk)
	}
	return risk, findings
}

// Add takes in what a sanitizer found in a document's text.
func (n *Notes) Add(clean sanitize.Result, passages []document.Passage) {
	const rewrittenRatio = 0.30
	n.Rewritten = n.Rewritten || clean.ChangedRatio > rewrittenRatio
	wide := slices.DeleteFunc(slices.Clone(clean.Findings), func(f sanitize.Finding) bool { return !f.PageWide() })
	if n.Wide = slices.Concat(n.Wide, wide); len(wide) == len(clean.Findings) {
		return
	}
	for _, p := range passages {
		if found := clean.FindingsIn(p.Text); len(found) > 0 {
			if n.Own == nil {
				n.Own = map[uint32][]sanitize.Finding{}
			}
			n.Own[crc32.ChecksumIEEE([]byte(p.Text))] = found
		}
	}
}

func (n *Notes) encode() string {
	if len(n.Wide)+len(n.Own) == 0 && !n.Rewritten && n.Converter+n.Note == "" && n.Marks == (site.Marks{}) {
		return ""
	}
	encoded, _ := json.Marshal(n) // It holds nothing that JSON cannot.
	return string(encoded)
}

// Pin says which package's text some pages are.
type Pin struct{ Package, Version string }

// analyze makes a page ready for a manual.
func analyze(dictionary *index.Dictionary, page *read.Page, pin Pin) *index.Analysis {
	doc := document.Parse(document.Origin{
		URL: page.URL, Title: page.Title, Package: pin.Package, Version: pin.Version, Tier: string(page.Tier),
		ETag: page.ETag, LastModified: page.LastModified, FetchedAt: page.FetchedAt,
		OriginalHash: page.Clean.OriginalHash, SanitizedHash: page.Clean.SanitizedHash,
	}, page.Clean.Text.String())
	notes := Notes{Converter: page.Converter, Format: page.Format, Note: page.Note, Marks: site.MarksOf(page)}
	notes.Add(page.Clean, doc.Passages)
	analysis := dictionary.Analyze(doc)
	analysis.Notes = notes.encode()
	return analysis
}
