package mcp

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refshelf/refshelf/sanitize"
)

func inside(wrapped string) string {
	_, text, _ := strings.Cut(wrapped, ">\n")
	return strings.TrimSuffix(text, "\n</external-reference>")
}

func TestASectionIsFoundByHeadingAnchorOrTerm(t *testing.T) {
	const page = "# Guide\n\nIntro.\n\n## 2.1. Locks {#locking}\n\nOn locks.\n\n```sh\n# Timeouts\n```\n\n### Lock modes\n\nModes.\n\n## Timeouts\n\n**`wait(n)`** {#lib.wait}\n\nWaits.\n"
	for name, want := range map[string][2]string{
		"Locks": {"## 2.1. Locks\n", "Modes."}, "2.1. locks": {"## 2.1. Locks\n", "Modes."}, "#locking": {"## 2.1. Locks\n", "Modes."},
		"lock-modes": {"### Lock modes", "Modes."}, "## Timeouts": {"## Timeouts", "Waits."}, "lib.wait": {"**`wait(n)`**", "Waits."},
	} {
		p, err := PartArgs{Section: name}.of("page", sanitize.None, page, true)
		if got := inside(p.text); err != nil || !strings.HasPrefix(got, want[0]) || !strings.HasSuffix(got, want[1]) {
			t.Errorf("%s gave %q, %v", name, got, err)
		}
	}
	if p, err := (PartArgs{Section: "Deadlocks"}).of("page", sanitize.None, page, true); err == nil || !strings.Contains(inside(p.Contents), "### Lock modes") {
		t.Errorf("an unknown section gave %+v, %v", p, err)
	}
}

func TestThePartsOfATextAreBoundedAndLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 0))
	pieces := []string{"## Heading\n\n", "Some \"words\".\n\n", "```\ncode\n\n\tmore\n```\n\n", strings.Repeat("长", 300), "- item\n", strings.Repeat("\"\\", 200)}
	for range 30 {
		var whole, got strings.Builder
		for range 1 + random.IntN(60) {
			whole.WriteString(pieces[random.IntN(len(pieces))])
		}
		for args := (PartArgs{Budget: positive(1 + random.IntN(300))}); ; {
			p, err := args.of("page", sanitize.None, whole.String(), false)
			if err != nil || !utf8.ValidString(p.text) || sizeOf(inside(p.text)) > 4*int(args.Budget)+8 || p.NextOffset != 0 && p.NextOffset <= int(args.Offset) {
				t.Fatalf("%+v gave %+v, %v", args, p, err)
			}
			if got.WriteString(inside(p.text)); p.NextOffset == 0 {
				break
			}
			args.Offset = position(p.NextOffset)
		}
		if strings.Join(strings.Fields(got.String()), "") != strings.Join(strings.Fields(whole.String()), "") {
			t.Fatalf("the parts are\n%s\nof\n%s", &got, &whole)
		}
	}
}
