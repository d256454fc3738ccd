package compose

import (
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/rules"
)

var notices, definitions = rules.ReferenceSigns("notices"), rules.ReferenceSigns("definitions")

// overview returns the passage that says what the thing is. Authors say that where a section
// opens, so it weighs the openings of the best hits' sections and of the sections above those.
func (s *selection) overview() (best rank.Hit, found bool) {
	const leaders, openingPassages = 4, 3
	most := 0.0
	weigh := func(hit rank.Hit, weight float64) bool {
		hit.Text = withoutNotices(hit)
		if hit.Text == "" || isNotice(hit) || partOf(hit) == gotchaPart || partOf(hit) == examplePart && strings.Contains(strings.ToLower(hit.Heading()), "example") {
			return false
		}
		if definitions.CountIn(hit.Text[:min(len(hit.Text), hit.Lead+200)]) > 0 {
			weight *= 1.15
		}
		if weight > most {
			best, most, found = hit, weight, true
		}
		return true
	}
	for _, leader := range s.Hits[:min(len(s.Hits), leaders)] {
		if s.Coverage(leader) < 0.9*s.Coverage(s.Hits[0]) {
			continue
		}
		shape := s.Sources[leader.Source].Shape()
		page := shape.Page(shape.Section(leader.Section).Page)
		for section := leader.Section; section >= page.FirstSection; section-- {
			row := shape.Section(section)
			if row.Below <= leader.Section {
				continue
			}
			isPage := section == page.FirstSection
			if isPage { // Its introduction may have a heading of its own.
				row.End = shape.Section(row.Below - 1).End
			}
			for number := row.First; number < min(row.End, row.First+openingPassages); number++ {
				if opening, admitted := s.Neighbour(leader, number); admitted && weigh(opening, leader.Score*s.aptness(opening, leader, isPage)) {
					break
				}
			}
		}
	}
	for _, hit := range s.Hits {
		weigh(hit, 0.2*hit.Score)
	}
	return best, found
}

// aptness says how well a section's opening stands for the topic: by how much of
// its heading the topic is, and how much of the topic it has. One symbol is seldom the whole thing.
func (s *selection) aptness(opening, leader rank.Hit, opensPage bool) float64 {
	if s.Whole {
		return 1
	}
	focus := 0.0
	for i, heading := range opening.Headings {
		if opensPage || i == len(opening.Headings)-1 {
			focus = max(focus, s.Focus(opening.Source, heading))
		}
	}
	if opening.Section == leader.Section {
		focus = max(focus, 0.6)
	}
	apt := (0.4 + 0.6*focus) * (0.2 + 0.8*s.Holds(strings.Join(opening.Headings, " ")+"\n"+opening.Text))
	if opening.Symbol != "" {
		apt *= 0.8
	}
	return apt
}

// withoutNotices returns a passage from its first paragraph that describes something, or "" if it has none.
func withoutNotices(hit rank.Hit) string {
	blocks := markdown.Blocks(hit.Text)
	for i, block := range blocks {
		switch {
		case block.End <= hit.Lead:
		case block.Kind == markdown.Prose && block.Depth == 0 && describes(markdown.Plain(hit.Text[block.Start:block.End]), hit.Lead > 0):
			start, end := block.Line, len(hit.Text)
			if hit.Lead > 0 {
				start = 0
			}
			for _, later := range blocks[i+1:] {
				if later.Depth == 0 && !later.IsCode() && notices.CountIn(strings.ToLower(hit.Text[later.Start:later.End])) > 0 {
					end = min(end, later.Line)
				}
			}
			return strings.TrimRight(hit.Text[start:end], "\n")
		case block.IsCode() || block.Kind == markdown.Row:
			return "" // What follows would lean on it.
		}
	}
	return ""
}

// describes tells a statement from a slogan, a row of badges or a notice: it is a whole sentence of some length, and says nothing of the project itself.
func describes(prose string, underSignature bool) bool {
	const leastSentence = 40
	isPictograph := func(r rune) bool { return unicode.Is(unicode.So, r) }
	ends := strings.ContainsAny(prose, ".。:：") || len(prose) >= 2*leastSentence
	return ends && (underSignature || len(prose) >= leastSentence) && !strings.HasSuffix(prose, "!") &&
		!strings.ContainsFunc(prose, isPictograph) && strings.Count(prose, "|")+strings.Count(prose, "·")+strings.Count(prose, "•") < 2 && notices.CountIn(strings.ToLower(prose)) == 0
}
