package write

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

// field is a key of a note's front matter with its sanitized value.
type field struct {
	key   string
	value *yaml.Node
}

// isOwnKey reports whether a key is refshelf's to set: a note can't vouch for itself.
func isOwnKey(key string) bool {
	return slices.Contains([]string{
		"format", "title", "topic", "keywords", "tags", "domain", "type", "phase", "external", "fetched_at", "last_verified_at",
		"staleness_threshold_days", "version", "sanitized", "injection_risk", "injection_findings", "content_hash_original",
		"content_hash_sanitized", "outbound_domains", "related_references", "provenance", "consulted", "sections", "page_part",
		"quotations", "adopted",
	}, key)
}

// ReadNote sanitizes a Markdown file, however it was saved, and returns it as an
// addition without a Path. Front matter at its top gives the title, topic, tags
// and so on; keys that refshelf does not know are kept.
func (w *Writer) ReadNote(ctx context.Context, content []byte) (Addition, error) {
	sanitizer, err := w.lib.Sanitizer()
	if err != nil {
		return Addition{}, err
	}
	entry := w.lib.Parse("note.md", content)
	switch {
	case entry.Problem == library.ProblemNotText:
		return Addition{}, library.WithHint(ErrNotText, "Give Markdown or plain text; `refshelf library add` converts other files.")
	case entry.Problem != "":
		w.options.Warn("in the content, " + entry.Problem + "; it is stored as text")
		front, _, _ := markdown.CutFrontMatter(text.Decode(content), markdown.YAML)
		entry.Body = markdown.Fence("yaml", front) + entry.Body
	}
	front := entry.AsReference()
	for key, moment := range map[string]time.Time{"fetched_at": front.FetchedAt, "last_verified_at": front.LastVerifiedAt} {
		if library.Field(entry.Meta, key) != nil && moment.IsZero() {
			w.options.Warn("in the content, " + key + " is not a date such as 2026-01-15, and is left out")
		}
	}
	lines := func(texts []string) (clean []sanitize.Text) {
		for _, text := range texts {
			clean = append(clean, sanitizer.Line(text))
		}
		return clean
	}
	notLater := func(moment time.Time) time.Time {
		if moment.After(w.now()) {
			return time.Time{}
		}
		return moment
	}
	a := Addition{
		Topic: sanitizer.Line(front.Topic), Title: sanitizer.Line(front.Title), Keywords: lines(front.Keywords), Tags: lines(front.Tags),
		Domain: sanitizer.Line(front.Domain), Type: sanitizer.Line(front.Type), Phase: front.Phase, Related: front.RelatedReferences,
		Risk: front.Risk, OriginalHash: sanitize.Hash(content), fetchedAt: notLater(front.FetchedAt), verifiedAt: notLater(front.LastVerifiedAt),
	}
	if library.Field(entry.Meta, "staleness_threshold_days") != nil {
		a.TTLDays = front.TTLDays
	}
	if a.Content, err = sanitizer.Document(ctx, entry.Body); err != nil || entry.Meta == nil {
		return a, err
	}

	// Line removes what it finds without a word, so the values are scanned as well.
	scan, err := sanitizer.Document(ctx, strings.Join(scalars(entry.Meta), "\n\n"))
	a.Risk, a.Findings = max(a.Risk, scan.Risk), scan.Findings
	for i := range a.Findings {
		a.Findings[i].Line = 0
	}
	for pair := range slices.Chunk(cleanNode(sanitizer, entry.Meta).Content, 2) {
		if !isOwnKey(pair[0].Value) {
			pair[1].Value = address.Scrub(pair[1].Value)
			a.extra = append(a.extra, field{pair[0].Value, pair[1]})
		}
	}
	return a, err
}

// cleanNode returns a copy of a YAML tree with sanitized values, and no comments or tags.
func cleanNode(sanitizer *sanitize.Sanitizer, node *yaml.Node) *yaml.Node {
	clean := &yaml.Node{Kind: node.Kind, Style: node.Style & yaml.FlowStyle, Value: sanitizer.Line(node.Value).String()}
	if node.Kind == yaml.ScalarNode && (node.Tag == "!!str" || clean.Value != node.Value) {
		clean.Tag = "!!str"
	}
	for _, child := range node.Content {
		clean.Content = append(clean.Content, cleanNode(sanitizer, child))
	}
	return clean
}
