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
	// modestSize is the size below which a reference takes in less relevant passages too.
	modestSize = 9000
	// overviewSize is what the overview aims at; research prints it.
	overviewSize = 900
)

// group is the passages that share a label and a citation: those of one node within one section.
type group struct {
	section section
	node    *node
}

// group returns where a passage is shown. Terms without an anchor stay together under their heading.
func (p *passage) group() group {
	n := p.node
	if n.level > termLevel && p.section == n.passages[0].section {
		n = n.parent
	}
	return group{p.section, n}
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
	// One outstanding passage sets the bar only so far, but far enough to keep out what merely shares its page.
	floor := relevantShare * max(ranked[min(1, len(ranked)-1)].score, 0.75*ranked[0].score)

	s.chooseOverview(sources[0], ranked, floor)
	findQuietGotchas(slices.DeleteFunc(slices.Clone(ranked), func(p *passage) bool { return p.score < floor || s.taken[p] }))
	for _, wanted := range []section{keyAPIs, examples, gotchas} {
		s.takeFirst(ranked, s.room/2, func(p *passage) bool { return p.section == wanted && p.score >= 0.7*floor })
	}
	for _, source := range sources {
		if named && source.fit.Covers && !s.sources[source] {
			s.takeFirst(ranked, s.room/2, func(p *passage) bool { return p.node.source == source })
		}
	}
	for _, p := range ranked {
		// Little on the topic itself leaves room for what surrounds it; on a small page that is about it, for all.
		near := p.node.source == sources[0] && (p.score >= 0.6*floor || p.node.inFocus()) && room-s.room < min(room*2/3, modestSize)
		if p.score >= floor || near || p.node.source.isBrief() {
			s.take(p, s.room)
		}
	}
	s.closeGaps()
	return s
}

// closeGaps takes the short passages that stand between two chosen ones. They cost little more than marking them left out.
func (s *selection) closeGaps() {
	for _, p := range slices.Clone(s.chosen) {
		onPage := p.node.source.passages
		if p.index+2 >= len(onPage) {
			continue
		}
		gap, after := onPage[p.index+1], onPage[p.index+2]
		if s.taken[after] && after.node == p.node && len(gap.text) <= 400 && gap.score > 0 {
			s.take(gap, s.room)
		}
	}
}

func (s *source) isBrief() bool { return s.isAbout && len(s.page.Clean.Text.String()) <= 4000 }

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
		s.groups[member.group()] = true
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
		if g := p.group(); s.groups[g] || slices.Contains(opened, g) {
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
