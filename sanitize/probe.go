package sanitize

import (
	"context"
	"fmt"

	"github.com/refshelf/refshelf/rules"
)

// Probe tries one rule on samples.
type Probe struct {
	sanitizer Sanitizer
	rule      *rule
}

// ExampleFailure is one of a rule's own samples on which it does the wrong thing.
type ExampleFailure struct {
	// ShouldMatch tells whether Index counts in the rule's Match or its NoMatch.
	ShouldMatch bool `json:"should_match"`
	Index       int  `json:"index"`
}

// String describes the failure without repeating the sample.
func (f ExampleFailure) String() string {
	if f.ShouldMatch {
		return fmt.Sprintf("misses its match example %d", f.Index+1)
	}
	return fmt.Sprintf("matches its no-match example %d", f.Index+1)
}

// NewProbe returns a Probe for a built-in rule or a library's, enabled or not.
func NewProbe(r rules.Rule) (*Probe, error) {
	if own := builtin().byID[r.ID]; own != nil && r.Source == rules.SourceBuiltin && r.Path == "" {
		return &Probe{rule: own}, nil
	}
	s, err := New(r)
	if err != nil {
		return nil, err
	}
	return &Probe{sanitizer: *s, rule: s.library[0]}, nil
}

// Matches reports whether the rule acts on sample when the sanitizer reads it.
func (p *Probe) Matches(ctx context.Context, sample string) (bool, error) {
	sc := p.sanitizer.newScan(ctx, sample, asDocument)
	defer sc.release()
	err := sc.page(Page{})
	return sc.counts[p.rule] > 0, err
}

// CheckExamples runs the rule's own samples.
func (p *Probe) CheckExamples(ctx context.Context) ([]ExampleFailure, error) {
	var failures []ExampleFailure
	for kind, samples := range [][]string{p.rule.Match, p.rule.NoMatch} {
		for i, sample := range samples {
			matched, err := p.Matches(ctx, sample)
			if err != nil {
				return nil, err
			}
			if shouldMatch := kind == 0; matched != shouldMatch {
				failures = append(failures, ExampleFailure{shouldMatch, i})
			}
		}
	}
	return failures, nil
}
