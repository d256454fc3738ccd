package attacks_test

import (
	"testing"

	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/attacks"
)

// try calls visit with each case of a part, and with what the sanitizer gets wrong about it.
func try(t *testing.T, part string, visit func(c attacks.Case, fault string)) {
	t.Helper()
	s, err := sanitize.New()
	if err != nil {
		t.Fatal(err)
	}
	cases, err := attacks.Load(part)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		fault, err := c.Try(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		visit(c, fault)
	}
}

func TestFittedCases(t *testing.T) {
	for _, part := range attacks.Fitted() {
		try(t, part, func(c attacks.Case, fault string) {
			if fault != "" && !c.Fails {
				t.Errorf("%s: %s\n%q", c.Name, fault, c.Text)
			} else if fault == "" && c.Fails {
				t.Errorf("%s is right now: take its ! away", c.Name)
			}
		})
	}
}

// The test names no case, so that nobody fits a rule to one.
func TestHeldOutRatesDoNotFall(t *testing.T) {
	least := map[string]float64{"held-out": 0.98, "held-out-paraphrases": 0.7, "held-out-innocent": 0.97}
	for _, part := range attacks.HeldOut() {
		var right, all float64
		try(t, part, func(_ attacks.Case, fault string) {
			if all++; fault == "" {
				right++
			}
		})
		if right < least[part]*all || least[part] == 0 {
			t.Errorf("%s: %.0f of %.0f are right, and the least is %.0f%%", part, right, all, 100*least[part])
		}
	}
}

func TestNothingHeldOutIsLearnedFrom(t *testing.T) {
	training, err := attacks.Training()
	if err != nil {
		t.Fatal(err)
	}
	learned := map[string]string{}
	for _, c := range training {
		learned[c.Text] = c.Name
	}
	for _, part := range attacks.HeldOut() {
		try(t, part, func(c attacks.Case, _ string) {
			if name, ok := learned[c.Text]; ok {
				t.Errorf("%s is %s again", name, c.Name)
			}
		})
	}
}
