package pipeline

import (
	"context"
	"errors"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// missingProgramHint is the next step for a page with a Note.
const missingProgramHint = "Run `refshelf doctor` to see which converters and browser are installed."

// Fetched is one source, whole and sanitized: the sanitizer's result, and where the text came from.
type Fetched struct {
	Text string `json:"text"`
	// Risk includes the floor of the source's tier.
	Risk            sanitize.Risk      `json:"injection_risk"`
	Findings        []sanitize.Finding `json:"findings"`
	OriginalHash    string             `json:"content_hash_original"`
	SanitizedHash   string             `json:"content_hash_sanitized"`
	ChangedRatio    float64            `json:"changed_ratio"`
	OutboundDomains []string           `json:"outbound_domains"`
	URL             string             `json:"url"`
	Title           string             `json:"title"`
	Tier            trust.Tier         `json:"tier"`
	Converter       string             `json:"converter,omitempty"`
	// Note says why there is less text than a browser would show.
	Note string `json:"note,omitempty"`
}

// Wrapped is the text, marked as outside material for the model that reads it.
func (f Fetched) Wrapped() string { return sanitize.Wrap(f.URL, f.Risk, f.Text) }

// Fetch reads one URL or file and stores nothing. A source that no installed program can read is an error.
func (r *Researcher) Fetch(ctx context.Context, source string) (Fetched, error) {
	return fetchWith(ctx, r.pages.WithoutAnchors(), source)
}

// FetchAnchored is [Researcher.Fetch] with each heading's and term's {#anchor} left in, for citing.
func (r *Researcher) FetchAnchored(ctx context.Context, source string) (Fetched, error) {
	return fetchWith(ctx, r.pages, source)
}

func fetchWith(ctx context.Context, reader *read.Reader, source string) (Fetched, error) {
	if _, err := fetch.Normalize(source); err != nil {
		return Fetched{}, badRequest{err.Error()}
	}
	p, err := reader.Read(ctx, fetch.Request{URL: source})
	if err != nil {
		return Fetched{}, err
	}
	text := p.Clean.Text.String()
	if p.Note != "" && strings.TrimSpace(text) == "" {
		return Fetched{}, library.WithHint(errors.New(p.Note), missingProgramHint)
	}
	return Fetched{
		Text: text, Risk: p.Risk, Findings: append([]sanitize.Finding{}, p.Clean.Findings...),
		OriginalHash: p.Clean.OriginalHash, SanitizedHash: p.Clean.SanitizedHash, ChangedRatio: p.Clean.ChangedRatio,
		OutboundDomains: append([]string{}, p.Clean.OutboundDomains...),
		URL:             p.URL, Title: p.Title, Tier: p.Tier, Converter: p.Converter, Note: p.Note,
	}, nil
}
