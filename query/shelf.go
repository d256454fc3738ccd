package query

import (
	"context"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	passages "github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
)

// The best entries for a question are cut into passages at each read, so these bound its time.
const (
	shelfEntries = 24
	shelfBytes   = 600 << 10
	// sectionMark parts an entry's id from a section's.
	sectionMark = "~"
)

// Shelf is some entries of the library, indexed by passage as a manual is, so that one ranking serves both.
type Shelf struct {
	// Sources holds one for each entry.
	Sources []rank.Source
	// Entries is how many the library has.
	Entries int

	entries []*index.Entry
	// expiry says why an entry is out of date, and other which version it was for.
	expiry, other []string
}

// Shelf returns the entries that best match the wordings of a question, but for those on another version than the project's.
func (r *Reader) Shelf(ctx context.Context, wordings []string, filter Filter) (Shelf, error) {
	return r.shelve(ctx, func(in reading) (hits []ranked) {
		for _, wording := range wordings {
			hits = append(hits, in.plan(wording).byRelevance(wording, in.admits(filter), shelfEntries/len(wordings)+1)...)
		}
		return slices.DeleteFunc(hits, func(hit ranked) bool { return in.otherVersion(hit.entry.Topics...) != "" })
	})
}

// KeptPages is [Reader.Shelf] for unexpired references that research did not compose. It is cheap
// enough to call for every topic of a batch.
func (r *Reader) KeptPages(ctx context.Context, topic string, maxRisk *sanitize.Risk) (shelf Shelf, err error) {
	best := func(in reading) []ranked {
		hits := in.plan(topic).byRelevance(topic, in.admits(Filter{Kind: library.KindReference, MaxRisk: maxRisk}), shelfEntries)
		return slices.DeleteFunc(hits, func(hit ranked) bool {
			return hit.entry.Composed || hit.entry.Source == "" || in.expired(hit.entry)
		})
	}
	isAny := false
	err = r.index.Read(ctx, index.Quick, func(view *index.View) error {
		isAny = len(best(r.reading(view))) > 0
		return nil
	})
	if err != nil || !isAny {
		return shelf, err
	}
	return r.shelve(ctx, best)
}

// ShelfOfSections returns the entries whose sections some of the ids name.
func (r *Reader) ShelfOfSections(ctx context.Context, ids []string, filter Filter) (Shelf, error) {
	if !slices.ContainsFunc(ids, func(id string) bool { return strings.Contains(id, sectionMark) }) {
		return Shelf{}, nil
	}
	return r.shelve(ctx, func(in reading) (hits []ranked) {
		for _, id := range ids {
			if end := strings.LastIndex(id, sectionMark); end > 0 {
				hits = append(hits, in.named(strings.Trim(id[:end], "[ "))...)
			}
		}
		admits := in.admits(filter)
		return slices.DeleteFunc(hits, func(hit ranked) bool { return !admits(hit.doc) })
	})
}

func (r *Reader) shelve(ctx context.Context, choose func(reading) []ranked) (Shelf, error) {
	return look(ctx, r, func(in reading) (Shelf, error) { return in.shelf(choose(in)), nil })
}

func (r reading) shelf(hits []ranked) Shelf {
	s := Shelf{Entries: r.Count()}
	size := 0
	for _, hit := range hits {
		e := hit.entry
		if size > shelfBytes || slices.ContainsFunc(s.entries, func(other *index.Entry) bool { return other.Path == e.Path }) {
			continue
		}
		r.Confirm(e)
		text := r.Text(hit.doc)
		size += len(text[index.Body])
		source := rank.Source{
			Passages: passages.InMemory(document.Parse(document.Origin{URL: e.Source, Title: e.Title}, contentOf(text))),
			Subject:  question.Subject(nil, e.Title, document.Host(e.Source)),
			Standing: r.standing(hit.doc).factor(), Excerpts: e.Composed || e.Source == "",
		}
		s.Sources, s.entries = append(s.Sources, source), append(s.entries, e)
		s.expiry, s.other = append(s.expiry, r.expiryNote(e)), append(s.other, r.otherVersion(e.Topics...))
	}
	return s
}

// contentOf returns an entry's description and body, without the lines that are a reference's frame.
func contentOf(text index.Text) string {
	var content strings.Builder
	if description := text[index.Description]; description != "" {
		content.WriteString(markdown.Paragraph(description))
	}
	for line := range markdown.Lines(text[index.Body]) {
		if words := strings.TrimSpace(line.Text); line.Code || strings.HasPrefix(words, library.CitationPrefix) || !library.IsFrame(words) {
			content.WriteString(line.Text)
		}
	}
	return content.String()
}

// Admit is for [rank.Options]. It leaves out the list of sources, and takes a note's citation away.
func (s Shelf) Admit(hit *rank.Hit) bool {
	if library.IsNote(hit.Text) {
		uncited := *hit.Page
		uncited.URL, hit.Passage.Source = "", ""
		hit.Page = &uncited
	}
	return !slices.Contains(hit.Headings[min(1, len(hit.Headings)):], library.SectionSources)
}

// Citation says where one passage is from.
type Citation struct {
	// ID and Path are the entry's. Section is what `read` takes.
	ID      string        `json:"id"`
	Section string        `json:"section"`
	Path    string        `json:"path"`
	Heading string        `json:"heading"`
	Source  string        `json:"source"`
	Risk    sanitize.Risk `json:"injection_risk"`
	Expired bool          `json:"expired"`
	// OtherVersion says which version of a package it was written for, where that is why it is expired.
	OtherVersion string `json:"other_version,omitempty"`
}

// Citation describes a hit in one of the shelf's sources.
func (s Shelf) Citation(hit rank.Hit) Citation {
	e := s.entries[hit.Source]
	heading := ""
	if len(hit.Headings) > 0 {
		heading = hit.Headings[len(hit.Headings)-1]
	}
	return Citation{e.ID, e.ID + sectionMark + hit.ID, e.Path, heading, hit.Address(hit.Page.URL), e.Risk, s.expiry[hit.Source] != "", s.other[hit.Source]}
}

// Find returns the section that an id names.
func (s Shelf) Find(id string) (rank.Place, bool) {
	for source, e := range s.entries {
		if own, named := strings.CutPrefix(id, e.ID+sectionMark); named {
			if section, found := s.Sources[source].SectionOf(own); found {
				return rank.Place{Source: source, Section: section}, true
			}
		}
	}
	return rank.Place{}, false
}

// Layout wraps each entry's passages apart, under its path.
func (s Shelf) Layout() rank.Layout {
	return rank.Layout{
		Holder: func(hit rank.Hit) string { return s.entries[hit.Source].Path },
		ID:     func(hit rank.Hit) string { return s.Citation(hit).Section },
		Note: func(hit rank.Hit) (note string) {
			if expiry := s.expiry[hit.Source]; expiry != "" {
				note = " (" + expiry + ")"
			}
			if library.IsNote(hit.Text) {
				note += " (unverified note)"
			}
			return note
		},
		Wrap: func(path string, hits []rank.Hit, text string) string {
			risk := sanitize.None
			for _, hit := range hits {
				risk = max(risk, s.entries[hit.Source].Risk)
			}
			return sanitize.Wrap(path, risk, text)
		},
	}
}
