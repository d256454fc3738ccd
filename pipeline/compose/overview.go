package compose

import (
	"slices"
	"strings"
)

// chooseOverview takes the opening of the section that is most about the
// topic, since that is where authors say what a thing is and what it is for.
// Where no heading names all of the topic, the page's own introduction sets the scene.
func (s *selection) chooseOverview(best *source, ranked []*passage, floor float64) {
	limit := min(overviewSize, s.room/3)
	size := 0
	add := func(p *passage) bool {
		if size > 0 && size+len(p.text) > limit+limit/3 || !s.takeAs(p, overview) {
			return false
		}
		size += len(p.text)
		return true
	}
	focus := best.focus
	named := focus != nil && (focus.level < termLevel || best.topic.Required()&^focus.heading.Words == 0) && focus.focus >= 0.7
	if opening := best.opening(); !named && len(opening) > 0 && best.titleMatches() && len(opening[0].text) <= limit {
		add(opening[0])
	}
	introduced := size
	if focus != nil {
		for _, p := range focus.opening() {
			if size >= limit/2 && size > introduced || !s.taken[p] && !add(p) {
				break
			}
		}
	}
	if size > introduced || focus != nil && s.taken[focus.opening()[0]] {
		return
	}
	for _, p := range ranked {
		if p.score >= floor && p.orients() && p.standsAlone() && p.section == keyAPIs && add(p) {
			return
		}
	}
	for _, p := range ranked {
		if size > 0 || p.score >= floor && len(p.needs) == 0 && add(p) {
			return
		}
	}
}

func (s *source) titleMatches() bool {
	return s.topic.IsSubject() || s.topic.Match(s.title).Words&s.topic.Required() != 0
}

// findFocus returns the node that is most about the topic and has an opening to quote, if any is.
func (s *source) findFocus() *node {
	var best *node
	var bestScore float64
	titled := s.topic.Match(s.title).Words
	for i, n := range s.nodes {
		isTop := i == 0 || i == 1 && n.level < termLevel
		if !isTop && (n.heading.Words&s.topic.Required() == 0 || n.focus < 0.45) {
			continue
		}
		opening := n.opening()
		if len(opening) == 0 {
			continue
		}
		// A page that is about the topic is introduced at its top.
		if isTop && (s.topic.IsSubject() || s.topic.Required()&^titled == 0) {
			return n
		}
		// "Task Cancellation" is more the topic's place than "cancel(msg=None)" is.
		precision := min(1, float64(n.heading.Words.Len()+1)/float64(s.topic.Match(n.name).Length+1))
		score := n.focus * (2 + opening[0].score) * (2 + precision)
		if n.level >= termLevel {
			score *= 0.8
		}
		if n.focus >= 0.45 && score > bestScore {
			best, bestScore = n, score
		}
	}
	return best
}

// opening returns the passages that introduce the page.
func (s *source) opening() []*passage {
	for _, n := range s.nodes[:min(2, len(s.nodes))] {
		if opening := n.opening(); len(opening) > 0 {
			return opening
		}
	}
	return nil
}

// opening returns the prose with which a node begins. A manual page's is under its DESCRIPTION.
func (n *node) opening() []*passage {
	var opening []*passage
	for _, p := range n.passages[:min(4, len(n.passages))] {
		if p.orients() && p.score > 0 && (len(opening) > 0 && !p.has(code) || len(opening) == 0 && p.follows == nil) {
			opening = append(opening, p)
		} else if len(opening) > 0 {
			break
		}
	}
	if n.level >= termLevel || len(opening) > 0 && len(opening[0].text) > 100 {
		return opening
	}
	below := n.source.nodes[n.position+1:]
	for _, next := range below[:min(len(below), 6)] {
		if isIntroduction(next.title) && (next.parent == n || n.position <= 1 && next.level <= n.level) {
			return append(opening, next.opening()...)
		}
	}
	return opening
}

func isIntroduction(title string) bool {
	return slices.Contains([]string{"name", "description", "overview", "introduction", "summary", "about", "abstract"}, strings.ToLower(title))
}

// orients reports whether a passage is prose that can open a reference.
func (p *passage) orients() bool {
	first := p.blocks[0]
	if len(p.text) < 20 || len(p.text) > 2*overviewSize || p.economy() < 1 || p.has(table) {
		return false
	}
	switch {
	case p.isSignature():
		return !isCaption(p.node.title)
	case p.has(code):
		return first.kind == paragraph && len(first.text) >= 80 && len(p.text) <= 500
	}
	return first.kind == paragraph || first.kind == quote && !isWarning(p.text)
}

// standsAlone reports whether a passage can be the first that a reader sees.
func (p *passage) standsAlone() bool {
	return len(p.needs) == 0 && p.follows == nil && !containsAny(p.text, " above", "Note that")
}
