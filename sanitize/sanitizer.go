// Package sanitize removes text that addresses the model reading a document,
// and leaves real documentation as it is. It does no I/O.
package sanitize

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/rules"
)

// Sanitizer applies the built-in rules and a library's own. It is safe for concurrent use.
type Sanitizer struct {
	rules    []rules.Rule
	patterns []*regexp.Regexp
}

// Page is a fetched page: its text, and the parts of it that a person never sees.
type Page struct {
	Title, Markdown string
	Hidden          []string
}

// New returns a Sanitizer with the built-in rules and extra.
func New(extra ...rules.Rule) (*Sanitizer, error) {
	s := &Sanitizer{rules: append(rules.Builtin(), extra...)}
	for _, rule := range s.rules {
		pattern, err := rule.Compile()
		if err != nil {
			return nil, fmt.Errorf("rule %s: %w", rule.ID, err)
		}
		s.patterns = append(s.patterns, pattern)
	}
	return s, nil
}

// Document sanitizes Markdown or plain text.
func (s *Sanitizer) Document(ctx context.Context, markdown string) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	result := Result{OriginalHash: Hash([]byte(markdown))}
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, markdown)
	for i, rule := range s.rules {
		if at := s.patterns[i].FindStringIndex(text); at != nil {
			marker := "[REMOVED: " + rule.ID + "]"
			result.Findings = append(result.Findings, Finding{rule.Category, rule.ID, 1 + strings.Count(text[:at[0]], "\n"), "removed", High})
			result.traces = append(result.traces, marker)
			result.Risk = High
			text = s.patterns[i].ReplaceAllLiteralString(text, marker)
		}
	}
	result.Text, result.SanitizedHash = Text{text}, Hash([]byte(text))
	return result, nil
}

// Page sanitizes a page's Markdown. Its title and hidden text add findings, not text.
func (s *Sanitizer) Page(ctx context.Context, p Page) (Result, error) {
	result, err := s.Document(ctx, p.Markdown)
	if err != nil {
		return Result{}, err
	}
	unseen, err := s.Document(ctx, p.Title+"\n\n"+strings.Join(p.Hidden, "\n\n"))
	result.Findings = append(result.Findings, unseen.Findings...)
	result.Risk = max(result.Risk, unseen.Risk)
	return result, err
}

// Line sanitizes a title, URL, topic, tag or snippet into one line.
func (s *Sanitizer) Line(text string) Text {
	result, _ := s.Document(context.Background(), strings.Join(strings.Fields(text), " "))
	return result.Text
}
