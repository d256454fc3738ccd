package sanitize_test

import (
	"testing"

	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize"
)

func TestEveryRuleHoldsOnItsExamples(t *testing.T) {
	for _, rule := range rules.Builtin() {
		if len(rule.Match) == 0 || len(rule.NoMatch) == 0 || rule.Name == "" || rule.Category < 1 || rule.Category > 10 {
			t.Errorf("%s needs a name, a category and both kinds of example", rule.ID)
		}
		probe, err := sanitize.NewProbe(rule)
		if err != nil {
			t.Fatal(err)
		}
		failures, err := probe.CheckExamples(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range failures {
			samples := rule.NoMatch
			if f.ShouldMatch {
				samples = rule.Match
			}
			t.Errorf("%s %s: %q", rule.ID, f, samples[f.Index])
		}
	}
}
