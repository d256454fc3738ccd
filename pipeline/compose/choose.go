package compose

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strings"
)

const (
	// relevantShare of the best passage's score is the least worth quoting: a
	// reference is never padded out to its budget.
	relevantShare = 0.42
	// overviewSize is what the overview aims at; research prints it.
	overviewSize = 900
)

// group is the passages of one node within one section. They share a label and a citation.
type group struct {
	section section
	node    *node
}

// selection is the passages chosen so far, and the room that is left.
type selection struct {
	room     int
	chosen   []*passage
	taken    map[*passage]bool
	groups   map[group]bool
	sources  map[*source]bool
	shingles map[uint64]bool
}

// choose fills room bytes: the overview first, then one passage for each other
// section, so that a small budget is not spent on one of them, then the rest by score.
func choose(sources []*source, room int, named bool) *selection {
	s := &selection{room: room, taken: map[*passage]bool{}, groups: map[group]bool{}, sources: map[*source]bool{}, shingles: map[uint64]bool{}}
	var ranked []*passage
	for _, source := range sources {
		for _, p := range source.passages {
			if p.score > 0 {
				ranked = append(ranked, p)
			}
		}
	}
	if len(ranked) == 0 {
		return s
	}
	slices.SortStableFunc(ranked, func(a, b *passage) int { return cmp.Compare(b.score, a.score) })
	floor := relevantShare * ranked[min(1, len(ranked)-1)].score

	s.chooseOverview(sources[0], ranked, floor)
	for _, wanted := range []section{keyAPIs, examples, gotchas} {
		s.takeFirst(ranked, s.room/2, func(p *passage) bool { return p.section == wanted && p.score >= 0.7*floor })
	}
	for _, source := range sources {
		if named && source.fit.Covers && !s.sources[source] {
			s.takeFirst(ranked, s.room/2, func(p *passage) bool { return p.node.source == source })
		}
	}
	for _, p := range ranked {
		// On a small page that is about the topic, everything is.
		if p.score >= floor || p.node.source.isBrief() {
			s.take(p, s.room)
		}
	}
	return s
}

func (s *source) isBrief() bool { return s.fit.Headed && len(s.page.Clean.Text.String()) <= 4000 }

// chooseOverview takes the opening of the section that is most about the
// topic, since that is where authors say what a thing is and what it is for.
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
	focus := best.focus()
	// Where no heading names the topic, the page's own introduction sets the scene.
	if opening := best.opening(); len(opening) > 0 && (focus == nil || focus.focus < 0.6 || best.topic.IsSubject()) && best.titleMatches() && len(opening[0].text) <= limit {
		add(opening[0])
	}
	if focus != nil && (focus.focus >= 0.6 || best.topic.IsSubject()) {
		for _, p := range focus.opening() {
			if size >= limit/2 || !s.taken[p] && !add(p) {
				break
			}
		}
	}
	for _, p := range ranked {
		if size >= limit/3 && (focus != nil && focus.focus >= 0.6 || len(s.chosen) > 1) || size > 0 && p.score < floor {
			break
		}
		if p.orients() && (size == 0 || p.node.source == best) && len(p.needs) == 0 && p.section == keyAPIs {
			add(p)
		}
	}
	if size == 0 {
		for _, p := range ranked {
			if p.score >= floor && len(p.needs) == 0 && add(p) {
				break
			}
		}
	}
}

func (s *source) titleMatches() bool {
	return s.topic.IsSubject() || s.topic.Match(s.title).Words&s.topic.Required() != 0
}

// focus returns the node that is most about the topic and has an opening to quote.
func (s *source) focus() *node {
	var best *node
	var bestScore float64
	for _, n := range s.nodes {
		if n.heading.Words&s.topic.Required() == 0 && n.level > 1 {
			continue
		}
		opening := n.opening()
		if len(opening) == 0 {
			continue
		}
		score := n.focus * (1 + opening[0].score) * (1 - 0.03*float64(n.level))
		if n.level <= 1 && s.topic.IsSubject() {
			return n
		}
		if score > bestScore {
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
		if p.orients() && p.score > 0 {
			opening = append(opening, p)
		} else if len(opening) > 0 {
			break
		}
	}
	if n.level >= termLevel || len(opening) > 0 && len(opening[0].text) > 100 {
		return opening
	}
	for _, child := range n.source.nodes {
		if child.parent == n && isIntroduction(child.title) {
			opening = append(opening, child.opening()...)
		}
	}
	return opening
}

func isIntroduction(title string) bool {
	switch strings.ToLower(title) {
	case "name", "description", "overview", "introduction", "summary", "about", "abstract":
		return true
	}
	return false
}

// orients reports whether a passage is prose that can open a reference.
func (p *passage) orients() bool {
	first := p.blocks[0].kind
	prose := first == paragraph || first == quote && !isWarning(p.text) || p.isSignature() && !isExampleHeading(strings.ToLower(p.node.title))
	return prose && len(p.text) >= 20 && len(p.text) <= 2*overviewSize && p.economy() == 1 && !p.has(table) &&
		(p.isSignature() || !p.has(code) || len(p.blocks[0].text) > 200)
}

func (s *selection) takeFirst(ranked []*passage, limit int, wanted func(*passage) bool) {
	for _, p := range ranked {
		if wanted(p) && s.take(p, limit) {
			return
		}
	}
}

func (s *selection) takeAs(p *passage, into section) bool {
	if s.taken[p] {
		return false
	}
	was := p.section
	p.section = into
	if !s.take(p, s.room) {
		p.section = was
		return false
	}
	return true
}

// take chooses a passage with those it needs, if they are new and cost at most limit bytes.
func (s *selection) take(p *passage, limit int) bool {
	if s.taken[p] || len(p.text) > limit {
		return false
	}
	bundle := s.bundle(nil, p)
	cost := s.cost(bundle)
	if cost > limit || slices.ContainsFunc(bundle, s.repeats) {
		return false
	}
	s.room -= cost
	for _, member := range bundle {
		s.chosen = append(s.chosen, member)
		s.taken[member] = true
		s.groups[group{member.section, member.node}] = true
		s.sources[member.node.source] = true
		for _, shingle := range shingles(member.text) {
			s.shingles[shingle] = true
		}
	}
	return true
}

func (s *selection) bundle(bundle []*passage, p *passage) []*passage {
	if s.taken[p] || slices.Contains(bundle, p) {
		return bundle
	}
	for _, needed := range p.needs {
		bundle = s.bundle(bundle, needed)
	}
	return append(bundle, p)
}

// cost is the most that a bundle can add to the rendered reference.
func (s *selection) cost(bundle []*passage) int {
	cost := 0
	var opened []group
	for _, p := range bundle {
		cost += len(p.text) + len("\n\n")
		if g := (group{p.section, p.node}); s.groups[g] || slices.Contains(opened, g) {
			cost += len(omission)
		} else {
			opened = append(opened, g)
			cost += len(g.label()) + len(g.citation())
		}
	}
	if source := bundle[0].node.source; !s.sources[source] {
		cost += len(source.listing())
	}
	return cost
}

// repeats reports whether nearly all of a passage has been quoted already.
func (s *selection) repeats(p *passage) bool {
	all, known := shingles(p.text), 0
	for _, shingle := range all {
		if s.shingles[shingle] {
			known++
		}
	}
	return known*10 >= len(all)*9
}

// shingles hashes every run of four words, so that a copy is found however it is wrapped or marked up.
func shingles(text string) []uint64 {
	fields := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \t\n`*_>\\", r) })
	hashes := make([]uint64, 0, len(fields))
	hash := fnv.New64a()
	for start := 0; start == 0 || start+4 <= len(fields); start++ {
		hash.Reset()
		for _, field := range fields[start:min(start+4, len(fields))] {
			hash.Write([]byte(field))
		}
		hashes = append(hashes, hash.Sum64())
	}
	return hashes
}
