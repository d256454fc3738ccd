package lifecycle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/typeprofile"
)

// Brief is what a model needs to write a task's stages, requirements or test note.
type Brief struct {
	// Text is complete by itself: the target's lines (T1, T2), the type profile's advice (A1, A2), the
	// passages (P1, P2) inside the wrapper, and the form of the [Insights]. It names no command.
	Text string `json:"text"`
	// Headings are those that a point may have.
	Headings []string `json:"headings"`
	// Passages say where each passage of Text is from.
	Passages []BriefPassage `json:"passages"`
	// NeedsRedo says that the target has this text already, so the insights need Redo.
	NeedsRedo bool `json:"needs_redo"`
}

// BriefPassage is the origin of one numbered passage.
type BriefPassage struct {
	ID      string        `json:"id"`
	Heading string        `json:"heading"`
	Source  string        `json:"source"`
	Risk    sanitize.Risk `json:"injection_risk"`
}

// piece is one numbered thing that a point may cite.
type piece struct{ ID, Text, Citation string }

// briefing is a brief with all that may be cited in answer to it.
type briefing struct {
	Brief
	pieces []piece
}

// number returns a piece's id. A number that an earlier brief gave keeps its meaning.
func (b *briefing) number(letter, text, citation string) string {
	count := 0
	for _, p := range b.pieces {
		if strings.HasPrefix(p.ID, letter) {
			if count++; p.Text == text && p.Citation == citation {
				return p.ID
			}
		}
	}
	b.pieces = append(b.pieces, piece{letter + strconv.Itoa(count+1), text, citation})
	return b.pieces[len(b.pieces)-1].ID
}

func newBriefing(w writer, found []finding, earlier []piece) *briefing {
	const mostBytes, longestLine = 8000, 600
	b := &briefing{Brief{Passages: []BriefPassage{}, NeedsRedo: w.form.isWritten}, earlier}
	var out strings.Builder
	fmt.Fprintf(&out, "# Brief: %s\n\n## The target\n", w.line(text.Shorten(w.task.title, longestLine)))
	under := "\x00"
	for _, statement := range w.task.target.Statements {
		if out.Len() > mostBytes {
			out.WriteString("\nThe rest is in " + notebook.TargetFile + ".\n")
			break
		}
		if statement.Heading != under {
			under = statement.Heading
			out.WriteString("\n" + strings.TrimPrefix(w.line(text.Shorten(under, longestLine))+":\n", ":\n"))
		}
		line := targetLine(w.run, statement)
		fmt.Fprintf(&out, "[%s] %s\n", b.number("T", line, targetSource), line)
	}
	if items := adviceFor(w); len(items) > 0 {
		out.WriteString("\n## General advice from the type profile\n\n")
		for _, item := range items {
			fmt.Fprintf(&out, "[%s] %s\n", b.number("A", w.line(item.Text), item.origin), w.line(item.Text))
		}
	}
	out.WriteString("\n## Passages\n\n" + b.passages(found) + "\n")

	fmt.Fprintf(&out, "\n## What to write\n\nFor this task, write %s, in the language of the target. The headings are:\n\n", w.form.purpose)
	for _, h := range w.form.headings() {
		b.Headings = append(b.Headings, h.title)
		fmt.Fprintf(&out, "- %s: %s\n", h.title, h.question)
	}
	out.WriteString(`
Make one to three short points for a heading, and only those that the task's engineer would keep. Leave a heading out
rather than pad it. The passages were found by their words, so pass over any that miss the point.
"cites" lists the numbers that a point rests on. "quote" is optional, and must stand word for word in one of them; so must
a quotation or an address within "text". What nothing here supports, put as a question: a text that ends in "?" needs no cites.

Reply as JSON: {"points": [{"heading": "` + b.Headings[0] + `", "text": "...", "cites": ["P1", "T2"], "quote": "..."}]}
`)
	b.Text = out.String()
	return b
}

func targetLine(r *run, statement notebook.Statement) string {
	const longest = 1000
	return r.line(text.Shorten(statement.Text, longest))
}

// adviceFor returns the items of the profile that bear on a form.
func adviceFor(w writer) (items []advice) {
	const most = 10
	switch w.form.name {
	case PhaseRequirements:
		items = unmetRequirements(w.task, w.typing)
	case "tools":
		items = w.typing.advice(typeprofile.VerificationStandards, "Tool", "Assertion", "Threshold", "CI")
	case "methodology":
		items = w.typing.advice(typeprofile.VerificationStandards, "Strategy", "Design", "Coverage", "Concern")
	default:
		items = w.typing.advice(typeprofile.DomainMethodology, "Route", "Risk")
	}
	return items[:min(len(items), most)]
}

// passages takes each question's best passage, then each one's second, while there is room.
func (b *briefing) passages(found []finding) string {
	const room, longest, deepest = 12000, 1400, 7
	depth := func(f finding) int {
		switch {
		case f.given:
			return deepest
		case f.strong:
			return 3
		}
		return 1
	}
	taken := make([][]passage, len(found))
	seen, size, risk := map[string]bool{}, 0, sanitize.None
	for place := range deepest {
		for i, f := range found {
			if place >= min(len(f.passages), depth(f)) {
				continue
			}
			p := f.passages[place]
			if len(p.Text) > longest {
				p.Text = text.Shorten(p.Text, longest)
				p.Text = strings.TrimSpace(p.Text + "\n" + markdown.MissingFence(p.Text))
			}
			if !seen[p.Text] && size+len(p.Text) <= room {
				taken[i], seen[p.Text], size, risk = append(taken[i], p), true, size+len(p.Text), max(risk, p.Risk)
			}
		}
	}
	var out []string
	for i, f := range found {
		for _, p := range taken[i] {
			id := b.number("P", p.Text, p.citation)
			b.Passages = append(b.Passages, BriefPassage{id, p.Heading, p.Source, p.Risk})
			match := map[bool]string{true: "For", false: "A weak match for"}[f.strong]
			out = append(out, fmt.Sprintf("[%s] %s “%s”, from %s\n%s", id, match, text.Shorten(f.about, 60), p.citation, p.Text))
		}
	}
	if len(out) == 0 {
		return "None was found. Ask for the brief again with topics or a site, or write from the target alone."
	}
	wrapped := sanitize.Wrap("passages", risk, strings.Join(out, "\n\n"))
	if slices.ContainsFunc(found, func(f finding) bool { return !f.strong }) {
		wrapped += "\n\nWhere a match is weak or missing, ask for the brief again with topics in the documentation's own words."
	}
	return wrapped
}
