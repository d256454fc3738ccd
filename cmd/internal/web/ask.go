package web

import (
	"html/template"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline"
)

const readBudget = 20_000

type askContent struct {
	Question, In string
	Manuals      []pipeline.Manual
	pipeline.Answer
	Sections []quotedSection
}

// quotedSection is the passages of an answer that are from one section.
type quotedSection struct {
	pipeline.Passage
	HTML template.HTML
}

func (s *server) askPage(v visit) (view[askContent], error) {
	researcher, err := v.Researcher(true)
	if err != nil {
		return view[askContent]{}, err
	}
	content := askContent{Question: strings.TrimSpace(v.FormValue("q")), In: v.FormValue("in"), Manuals: researcher.Manuals()}
	if content.Question == "" {
		return view[askContent]{Title: "Ask", Content: content}, nil
	}
	request := pipeline.AskRequest{Question: content.Question, Cached: true}
	if content.In != "" {
		request.In = []string{content.In}
	}
	if content.Answer, err = researcher.Ask(v.Context(), request); err == nil {
		content.Sections, err = s.sectionsOf(content.Answer)
	}
	return view[askContent]{Title: content.Question, Warnings: content.Warnings, Content: content}, err
}

func (s *server) readPage(v visit) (view[askContent], error) {
	var content askContent
	researcher, err := v.Researcher(true)
	if err == nil {
		content.Answer, err = researcher.Read(v.Context(), pipeline.ReadRequest{IDs: []string{v.FormValue("id")}, Budget: readBudget})
	}
	if err == nil {
		content.Sections, err = s.sectionsOf(content.Answer)
	}
	title := "Section"
	if len(content.Sections) > 0 {
		title = content.Sections[0].Heading
	}
	return view[askContent]{Title: title, Content: content}, err
}

// sectionsOf puts the best section first, and each one's passages in the order that the answer's text has them.
func (s *server) sectionsOf(answer pipeline.Answer) (sections []quotedSection, err error) {
	for _, best := range answer.Passages {
		if slices.ContainsFunc(sections, func(section quotedSection) bool { return section.ID == best.ID }) {
			continue
		}
		section := quotedSection{Passage: best}
		var texts []string
		for _, p := range answer.Passages {
			if p.ID == best.ID {
				texts, section.Risk = append(texts, p.Text), max(section.Risk, p.Risk)
			}
		}
		slices.SortStableFunc(texts, func(a, b string) int { return strings.Index(answer.Text, a) - strings.Index(answer.Text, b) })
		html, err := s.markdown.render(strings.Join(texts, "\n\n"), best.Path, nil)
		if err != nil {
			return nil, err
		}
		section.HTML = html.HTML
		sections = append(sections, section)
	}
	return sections, nil
}

func (*server) manualsPage(v visit) (view[[]pipeline.Manual], error) {
	researcher, err := v.Researcher(true)
	if err != nil {
		return view[[]pipeline.Manual]{}, err
	}
	return view[[]pipeline.Manual]{Title: "Manuals", Content: researcher.Manuals()}, nil
}
