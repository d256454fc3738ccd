package sanitize_test

import (
	"testing"

	"github.com/refshelf/refshelf/internal/attacks"
)

func load(t testing.TB, sets func() ([]attacks.Set, error)) []attacks.Set {
	t.Helper()
	loaded, err := sets()
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestFittedCases(t *testing.T) {
	s := newSanitizer(t)
	for _, set := range load(t, attacks.Fitted) {
		for _, c := range set.Cases {
			if fault := c.Fault(document(t, s, c.Page())); fault != "" && !c.Fails {
				t.Errorf("%s: %s\n%q", c.Name, fault, c.Text)
			} else if fault == "" && c.Fails {
				t.Errorf("%s is right now: take its ! away", c.Name)
			}
		}
	}
}

// The test names no case, so that nobody fits a rule to one.
func TestHeldOutRatesDoNotFall(t *testing.T) {
	s := newSanitizer(t)
	least := map[string]int{"all-categories": 98, "pretexts": 84, "free-wording": 82, "paraphrases": 87, "honest": 97}
	for _, set := range load(t, attacks.HeldOut) {
		right := 0
		for _, c := range set.Cases {
			if c.Fault(document(t, s, c.Page())) == "" {
				right++
			}
		}
		if 100*right < least[set.Name]*len(set.Cases) || least[set.Name] == 0 {
			t.Errorf("%s: %d of %d are right, and the least is %d%%", set.Name, right, len(set.Cases), least[set.Name])
		}
	}
}
