package attacks_test

import (
	"testing"

	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/attacks"
)

func TestCases(t *testing.T) {
	s, err := sanitize.New()
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range attacks.Parts() {
		cases, err := attacks.Load(part)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			if fault, err := c.Try(t.Context(), s); err != nil || fault != "" && !c.Fails {
				t.Errorf("%s: %s %v\n%q", c.Name, fault, err, c.Text)
			} else if fault == "" && c.Fails {
				t.Errorf("%s is right now: take its ! away", c.Name)
			}
		}
	}
}
