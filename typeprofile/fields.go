package typeprofile

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lexicon"
)

const (
	typeLabel       = "Type"
	confidenceLabel = "Confidence"
	rationaleLabel  = "Rationale"
	logHeading      = "Refinement log"
)

// Classification reads the Domain Classification section. A confidence that is
// missing or unknown is Low, and a type that does not parse is empty.
func (p *Profile) Classification() Classification {
	c := Classification{Confidence: Low}
	for _, item := range p.Items(DomainClassification) {
		value := strings.Trim(item.Text, "`*")
		switch fieldOf(item) {
		case typeLabel:
			c.Type, _ = ParseType(value)
		case confidenceLabel:
			for _, level := range []Confidence{Medium, High} {
				if strings.HasPrefix(strings.ToLower(value), string(level)) {
					c.Confidence = level
				}
			}
		case rationaleLabel:
			c.Rationale = item.Text
		}
	}
	return c
}

func fieldOf(item Item) string {
	switch strings.ToLower(item.Label) {
	case "type", "primary type", "task type":
		return typeLabel
	case "confidence":
		return confidenceLabel
	case "rationale", "classification rationale":
		return rationaleLabel
	}
	return item.Label
}

// SetClassification writes c into the Domain Classification section and the title.
func (p *Profile) SetClassification(c Classification) {
	for i, line := range p.head {
		if strings.HasPrefix(line, titlePrefix) {
			p.head[i] = titlePrefix + c.Type.String()
		}
	}
	p.SetField(typeLabel, c.Type.String())
	p.SetField(confidenceLabel, string(c.Confidence))
	p.SetField(rationaleLabel, c.Rationale)
}

// SetField sets one labelled item of Domain Classification, the section that describes the task and is never shared.
// An empty value removes it.
func (p *Profile) SetField(label, value string) {
	s := p.ensure(DomainClassification)
	var lines []string
	if value != "" {
		lines = []string{"- **" + label + "**: " + strings.Join(strings.Fields(value), " ")}
	}
	own := blocks(s.lines)
	if i := slices.IndexFunc(own, func(b block) bool { return b.isItem() && fieldOf(b.item()) == label }); i >= 0 {
		s.lines = slices.Replace(s.lines, own[i].end-len(own[i].lines), own[i].end, lines...)
	} else if value != "" {
		s.add(block{lines: lines})
	}
}

// Log adds a line to the refinement log, unless the same line is there.
func (p *Profile) Log(date, entry string) {
	p.ensure(DomainClassification).add(block{under: logHeading, lines: []string{"- " + date + " " + strings.Join(strings.Fields(entry), " ")}})
}

// Direction is what Phase Intelligence says about one phase.
type Direction struct {
	Text string
	// Topics are the code spans that follow "Research:" in the text.
	Topics []string
}

// Directions returns the advice for a phase: the items labelled with it, and those under a subheading that names it.
func (p *Profile) Directions(phase string) []Direction {
	var directions []Direction
	for _, item := range p.Items(PhaseIntelligence) {
		if lexicon.First(item.Label+", "+item.Under, []string{phase}) == "" {
			continue
		}
		text, list, listed := strings.Cut(item.Text, "Research:")
		if strings.EqualFold(item.Label, "Research") {
			text, list, listed = "", item.Text, true
		}
		direction := Direction{Text: strings.TrimSpace(text)}
		if listed {
			direction.Topics = topicList(list)
		}
		directions = append(directions, direction)
	}
	return directions
}

// topicList reads "`a`, `b`." or, as a person may write it, "a, b".
func topicList(list string) []string {
	if !strings.Contains(list, "`") {
		return lexicon.List(strings.ReplaceAll(strings.TrimRight(list, ". "), ";", ","))
	}
	var topics []string
	for i, part := range strings.Split(list, "`") {
		if part = strings.TrimSpace(part); i%2 == 1 && part != "" {
			topics = append(topics, part)
		}
	}
	return topics
}
