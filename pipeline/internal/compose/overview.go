package compose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
)

// chooseOverview takes the opening of the section that is most about the
// topic, since that is where authors say what a thing is and what it is for.
// Where no heading is just the topic, the page's own introduction sets the scene.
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
	addOpening := func(opening []*passage, enough int) {
		for i, p := range opening {
			if i > 0 && size >= enough || !s.taken[p] && !add(p) {
				return
			}
		}
	}
	var opening []*passage
	if best.focus != nil {
		opening = best.focus.opening()
		if best.focus.isTop() && !best.isAbout {
			opening = opening[max(0, slices.IndexFunc(opening, (*passage).setsTheScene)):]
		}
	}
	if introduction := best.introduction(); best.titled != 0 {
		if len(opening) == 0 {
			addOpening(introduction, limit/4)
		} else if at := slices.IndexFunc(introduction, (*passage).setsTheScene); at >= 0 && !best.focus.isTheTopic() &&
			len(introduction[at].text)+len(opening[0].text) <= limit+limit/3 {
			add(introduction[at])
		}
	}
	addOpening(opening, limit/2)
	if len(opening) > 0 && size > 0 {
		return
	}
	for _, p := range ranked {
		if p.score >= floor && p.node.source == best && p.section == keyAPIs && p.orients() && p.standsAlone() && add(p) {
			return
		}
	}
	for _, p := range ranked {
		if size > 0 || p.score >= floor && len(p.needs) == 0 && add(p) {
			return
		}
	}
}

// isTop reports whether a node is the page itself: its title, or the text before any heading.
func (n *node) isTop() bool { return n.position == 0 || n.position == 1 && n.level < termLevel }

// precision is how much of a node's name is the topic: all of "Task Cancellation", less of "Shielding From Cancellation".
func (n *node) precision() float64 {
	name := n.source.topic.Match(n.name)
	if hasAnyPrefix(strings.ToLower(n.name), "introduction", "overview", "about", "what is", "what are") {
		return 1
	}
	if n.defines {
		if n.isNamedByTopic() {
			return 1
		}
		return min(1, float64(name.Words.Len())/float64(name.Length+1))
	}
	return min(1, float64(name.Words.Len())/float64(max(1, len(words.Words(n.name)))))
}

// isNamedByTopic reports whether the topic spells out the very name that a node defines.
func (n *node) isNamedByTopic() bool {
	name := strings.ToLower(strings.TrimLeft(definedName(n.title), "-"))
	return slices.ContainsFunc(strings.FieldsFunc(n.source.topic.String(), func(r rune) bool { return !isNameRune(r) }), func(word string) bool {
		word = strings.ToLower(word)
		// "formatting" and "parsing" name Format and Parse; "cancellation" does not name Canceled.
		return words.Stem(word) == words.Stem(name) && len(word) >= len(name) && strings.HasPrefix(word, strings.TrimRight(name, "ey"))
	})
}

// isTheTopic reports whether a node's opening can be understood without the page's.
func (n *node) isTheTopic() bool {
	t := n.source.topic
	return n.isTop() || n.precision() > 0.9 && n.focus >= 0.6 && (n.heading.Words&t.Required()).Len() >= min(2, t.Required().Len())
}

// findFocus returns the node that is most about the topic, if any is.
func (s *source) findFocus() *node {
	const leastFocus = 0.4
	var best, named *node
	var bestScore, namedScore float64
	for _, n := range s.nodes {
		// A page that is about the topic is introduced at its top.
		if n.isTop() && s.isAbout && len(n.opening()) > 0 {
			return n
		}
		if n.isTop() || n.heading.Words&s.topic.Required() == 0 || n.focus < leastFocus || isExampleHeading(strings.ToLower(n.title)) {
			continue
		}
		if n.heading.Words&^s.titled == 0 && s.topic.Required()&^n.heading.Words != 0 {
			continue // it only repeats the title
		}
		var top, size float64
		for _, p := range n.lead().passages {
			top, size = max(top, p.score), size+float64(len(p.text))
		}
		top *= size / (size + 120)
		score := n.focus * top * (1 + n.precision()) * (1 - 0.3*float64(n.position)/float64(len(s.nodes)))
		if n.level >= termLevel {
			score *= 0.8
		}
		if n.defines && n.isNamedByTopic() && score > namedScore {
			named, namedScore = n, score
		}
		if score > bestScore {
			best, bestScore = n, score
		}
	}
	if named != nil && best.defines && namedScore >= bestScore/2 {
		best = named // Shutdown, and not RegisterOnShutdown
	}
	// One declaration that happens to share a word is a poor start, where the introduction speaks of the topic.
	if best == nil || best.defines && !best.isNamedByTopic() {
		for _, p := range s.introduction() {
			if s.topic.Required()&^s.titled&^p.match.Words == 0 && p.node.isTop() {
				return p.node
			}
		}
	}
	if best == nil || !best.defines && best.precision() < 0.3 {
		return s.busiest(best)
	}
	// "A simple data race" is one case of what "Data races" introduces.
	for best.precision() <= 0.9 && !best.parent.isTop() && best.heading.Words&^best.parent.heading.Words == 0 && len(best.parent.ownOpening()) > 0 {
		best = best.parent
	}
	return best
}

// busiest returns the section whose own text says most about the topic, where
// that is far more than rival's, and it opens on the topic. Else it returns rival.
func (s *source) busiest(rival *node) *node {
	wanted := cmp.Or(s.topic.Required()&^s.titled, s.topic.Required())
	said := map[*node]float64{}
	for _, p := range s.passages {
		if p.match.Words&wanted != 0 {
			said[p.node] += p.score * p.score * (1 + p.node.precision())
		}
	}
	best, most := rival, 2*said[rival]
	for _, n := range s.nodes {
		if said[n] <= most || n.isTop() || isExampleHeading(strings.ToLower(n.title)) {
			continue
		}
		if opening := n.ownOpening(); len(opening) > 0 && (n.heading.Words&wanted != 0 || n.level < termLevel && opening[0].match.Words&wanted != 0) {
			best, most = n, said[n]
		}
	}
	return best
}

// inFocus reports whether a node lies in the section that is most about the topic.
func (n *node) inFocus() bool {
	section := n.source.focus
	if section == nil || section.isTop() {
		return false
	}
	if section.level >= termLevel && !section.parent.isTop() && section.parent.heading.Words&^n.source.titled != 0 {
		section = section.parent
	}
	return n.within(section)
}

// lead returns the node, or if nothing stands directly under it, the first below it.
func (n *node) lead() *node {
	for _, next := range n.source.nodes[n.position:] {
		if !next.within(n) {
			break
		}
		if len(next.passages) > 0 {
			return next
		}
	}
	return n
}

// introduction returns the passages that introduce the page.
func (s *source) introduction() []*passage {
	for _, n := range s.nodes {
		if !n.isTop() {
			break
		}
		if opening := n.opening(); len(opening) > 0 {
			return opening
		}
	}
	return nil
}

// opening returns the prose with which a node begins. Where that is a line or
// none, it goes on below: a manual page's is under its DESCRIPTION.
func (n *node) opening() []*passage {
	opening, size := n.ownOpening(), 0
	for _, p := range opening {
		size += len(p.text)
	}
	if n.level >= termLevel || size > 150 {
		return opening
	}
	below := n.source.nodes[n.position+1:]
	for _, next := range below[:min(len(below), 6)] {
		if isIntroduction(next.title) && (next.parent == n || n.isTop() && next.level <= n.level) {
			return append(opening, next.opening()...)
		}
	}
	if len(below) > 0 && below[0].parent == n && !isExampleHeading(strings.ToLower(below[0].title)) && (n.position > 0 || !below[0].isTop()) && (!n.isTop() || !below[0].defines) {
		if more := below[0].ownOpening(); len(more) > 0 && more[0] == below[0].passages[0] && len(more[0].text) >= 100 {
			return append(opening, more...)
		}
	}
	return opening
}

func (n *node) ownOpening() []*passage {
	var opening []*passage
	for _, p := range n.passages[:min(5, len(n.passages))] {
		switch {
		case p.score > 0 && p.orients() && (len(opening) == 0 || !p.has(code)):
			opening = append(opening, p)
		case len(opening) > 0, p.isSignature(), p.blocks[0].kind == paragraph && len(p.blocks[0].text) > 150 && !n.isTop():
			return opening // what follows would lean on what was passed over
		}
	}
	return opening
}

func isIntroduction(title string) bool {
	return slices.Contains([]string{"name", "description", "overview", "introduction", "summary", "about", "abstract"}, strings.ToLower(title))
}

// orients reports whether a passage is prose that can open a reference.
func (p *passage) orients() bool {
	first, last := p.blocks[0], p.blocks[len(p.blocks)-1]
	onPage := p.node.source.passages
	switch {
	case len(p.text) < 20, len(p.text) > 2*overviewSize, p.economy() < 1, p.has(table), p.isVersionNote(), isWarning(p.text):
		return false
	case last.kind == item && len(first.text) < 200 && p.index+1 < len(onPage) && slices.Contains(onPage[p.index+1].needs, p) && onPage[p.index+1].blocks[0].kind == item:
		return false // the start of a long list
	case p.isSignature():
		return !isCaption(p.node.title) && !containsAny(p.text, "is deprecated", "Deprecated")
	case p.has(code):
		return first.kind == paragraph && (len(first.text) >= 80 || len(first.text) >= 40 && strings.HasSuffix(first.text, ".")) && len(p.text) <= overviewSize
	case first.kind == quote:
		return len(p.text) >= 40 && !strings.HasPrefix(p.text, "> **")
	}
	return first.kind == paragraph && (len(p.blocks) == 1 || len(first.text) >= 24)
}

// setsTheScene tells a page's introduction from a banner, or from the lead-in to something else.
func (p *passage) setsTheScene() bool {
	return p.match.Words != 0 && p.follows == nil && !strings.HasSuffix(p.text, ":")
}

// standsAlone reports whether a passage can be the first that a reader sees.
func (p *passage) standsAlone() bool {
	return len(p.needs) == 0 && p.follows == nil && len(p.text) >= 100 && !p.has(item) && !containsAny(p.text, " above", "Note that")
}
