// Package sanitize removes text that addresses the model reading a document,
// and leaves real documentation as it is. It does no I/O.
//
// Start with [New] and [Sanitizer.Document]. A scan has four stages: hidden
// characters, markup, content (words, commands and what decodes to them) and
// structure. They run in turn until none has anything left to change, so a
// removal cannot assemble something new, and sanitizing twice equals sanitizing
// once. The rules are data in package rules; docs/threat-model.md says what they
// catch and what they miss.
package sanitize

import (
	"context"
	"fmt"
	"math"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
	"github.com/refshelf/refshelf/rules"
)

// Revision is raised when a change to this package, and not to its rules, changes what is removed.
const Revision = 4

const (
	// maxChangedRatio is the share of a text that may go before the rest is distrusted too.
	maxChangedRatio = 0.30
	// maxBytes keeps every offset within 32 bits.
	maxBytes = 1 << 28
)

// Sanitizer applies the built-in rules and a library's own. It is safe for
// concurrent use, and compiles a built-in pattern only when a text first needs it.
type Sanitizer struct {
	library []*rule
}

// Page is a fetched page: its text, and the parts of it that are not stored.
type Page struct {
	Title, Markdown string
	// Hidden is what a person does not see: comments, hidden elements, alt and title text.
	Hidden []Hidden
}

// Hidden is one hidden text, with its line in the source. Its findings get that line.
type Hidden = markdown.Hidden

// New returns a Sanitizer with the built-in rules and extra, a library's own.
// Extra rules add to the built-in ones and cannot replace one, whatever their id.
func New(extra ...rules.Rule) (*Sanitizer, error) {
	s := &Sanitizer{}
	for _, source := range extra {
		r, err := compileLibraryRule(source)
		if err != nil {
			return nil, fmt.Errorf("rule %q: %w", source.ID, err)
		}
		s.library = append(s.library, r)
	}
	return s, nil
}

// Document sanitizes Markdown or plain text. It fails only if the scan cannot
// finish: ctx ended, or the text is over 256 MB.
func (s *Sanitizer) Document(ctx context.Context, text string) (Result, error) {
	return s.Page(ctx, Page{Markdown: text})
}

// Page sanitizes a page's Markdown. Its title and hidden text add findings, not text.
func (s *Sanitizer) Page(ctx context.Context, p Page) (Result, error) {
	sc := s.newScan(ctx, p.Markdown, asDocument)
	defer sc.release()
	if err := sc.page(p); err != nil {
		return Result{}, fmt.Errorf("sanitizing did not finish: %w", err)
	}
	result := Result{
		Text: Text{sc.text}, Risk: sc.risk, OriginalHash: hashString(p.Markdown),
		ChangedRatio: math.Round(sc.changedRatio()*1e4) / 1e4, OutboundDomains: sc.domains,
	}
	result.SanitizedHash = result.OriginalHash
	if sc.text != p.Markdown {
		result.SanitizedHash = hashString(sc.text)
	}
	result.Findings, result.traces = sc.findings()
	return result, nil
}

func (sc *scan) page(p Page) error {
	sc.settle((*scan).characters, (*scan).markup, (*scan).content, (*scan).structure)
	sc.outbound()
	sc.inspect(p.Title, asAside, nowhere)
	for _, hidden := range p.Hidden {
		sc.sourceLine = hidden.Line
		sc.inspect(hidden.Text, asHidden, nowhere)
	}
	sc.sourceLine = 0
	if sc.changedRatio() > maxChangedRatio {
		sc.report(sc.rule("changed-ratio"), nowhere, "")
	}
	return sc.err
}

// Line sanitizes a title, URL, topic, tag or snippet into one line with single spaces.
func (s *Sanitizer) Line(text string) Text {
	if text == "" {
		return Text{}
	}
	sc := s.newScan(context.Background(), text, asLine)
	defer sc.release()
	sc.settle((*scan).characters, (*scan).markup, (*scan).content, (*scan).oneLine)
	if sc.err != nil {
		return Text{marker.Unsettled}
	}
	return Text{sc.text}
}

// HasOwnRules reports whether it has a library's rules beside the built-in ones.
func (s *Sanitizer) HasOwnRules() bool { return len(s.library) > 0 }
