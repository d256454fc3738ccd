package compose

import (
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

// How much a word of the topic counts for a passage, by where it stands.
const (
	inOwnHeading   = 0.95
	inHeadingAbove = 0.8
	inPageTitle    = 0.7
	inClassName    = 0.45
	inOwnText      = 0.85 // when repeated; less for one mention
	inSiblings     = 0.55 // when every passage under the same heading has it
)

// weigh matches every passage, and weighs the topic's words by their rarity among them all.
func weigh(sources []*source) {
	var holding [topic.MaxWords]int
	total := 0
	for _, s := range sources {
		for _, p := range s.passages {
			p.match = s.topic.Match(p.text)
			for i := range p.match.Words.All() {
				holding[i]++
			}
			total++
		}
	}
	for _, s := range sources {
		s.weights = s.topic.Weights(total, &holding)
	}
}

// scorePassages gives every passage its relevance, the best about 1.
func scorePassages(sources []*source, phase string) {
	for _, s := range sources {
		s.score(&s.weights)
	}
	followNames(sources)
	aim := aimOf(phase)
	for _, s := range sources {
		shown := map[*node]float64{}
		for _, n := range s.nodes {
			if !slices.ContainsFunc(n.passages, func(p *passage) bool { return p.score > 0 }) {
				continue
			}
			for _, p := range n.passages {
				p.section = p.classify()
				p.score *= aim.factor(p)
				// A function's third example tells less than another's first.
				if n.parent != nil && n.parent.defines && p.section == examples {
					p.score *= math.Pow(0.7, shown[n.parent])
					shown[n.parent]++
				}
			}
		}
	}
}

// credit says, for each word of the topic, how sure it is that a text concerns it.
type credit [topic.MaxWords]float64

// raise adds one more independent sign for each of the words.
func (c *credit) raise(words topic.Set, by float64) {
	for i := range words.All() {
		c[i] += (1 - c[i]) * by
	}
}

// relevance is squared so that half of the topic is worth far less than half,
// and falls further with the weakest of the words that are needed.
func (c *credit) relevance(weights *topic.Weights, needed topic.Set) float64 {
	share, weakest := 0.0, 1.0
	for i, weight := range weights {
		share += weight * c[i]
	}
	for i := range needed.All() {
		weakest = min(weakest, c[i])
	}
	return share * share * (0.7 + 0.3*min(1, 2*weakest))
}

func (s *source) score(weights *topic.Weights) {
	s.matchHeadings()
	for _, n := range s.nodes {
		context, named := n.context()
		n.focus = context.relevance(weights, 0)
		shared := n.sharedWords()
		var inText topic.Set
		for i := range s.topic.Counted().All() {
			if shared[i] > 0 {
				context.raise(1<<i, inSiblings*shared[i])
				inText |= 1 << i
			}
		}
		// Of two equal passages the earlier is the more basic, on the page and under a heading.
		early := 1 - 0.12*float64(n.position)/float64(len(s.nodes))
		for i, p := range n.passages {
			if !s.fit.Covers && s.topic.Required()&^(named|p.match.Words) != 0 {
				continue
			}
			relevance := n.generality()
			if !s.topic.IsSubject() {
				relevance = p.relevance(context, weights)
				// Everything on a page repeats its title.
				if rest := s.topic.Required() &^ s.titled; 2*rest.Len() >= s.topic.Required().Len() && rest&(named|inText) == 0 {
					relevance /= 2
				}
			}
			p.score = relevance * s.standing * early * (0.75 + 0.25/(1+float64(i)/4)) * p.economy()
		}
		n.shareWithNeighbours()
	}
	for _, n := range s.nodes {
		n.shareWithAnnounced()
	}
	s.focus = s.findFocus()
}

// shareWithAnnounced lifts the definitions of a short list to the sentence that announces them: "Two forms are supported:".
func (n *node) shareWithAnnounced() {
	if n.defines || len(n.passages) == 0 {
		return
	}
	lead := n.passages[len(n.passages)-1]
	if !strings.HasSuffix(lead.text, ":") {
		return
	}
	var announced []*passage
	size := 0
	for _, next := range n.source.nodes[n.position+1:] {
		if !next.defines || next.level < termLevel || size > longList {
			break
		}
		if len(next.passages) > 0 {
			announced, size = append(announced, next.passages[0]), size+len(next.passages[0].text)
		}
	}
	if size > longList {
		return
	}
	for _, p := range announced {
		p.score = max(p.score, lead.score*p.economy())
	}
}

// matchHeadings finds the topic in the page's title and headings. Where a long
// title lists what one section is named for, those words are that section's alone.
func (s *source) matchHeadings() {
	var sectioned topic.Set
	for _, n := range s.nodes {
		n.heading = s.topic.Match(n.label())
		if n.isTop() {
			s.titled |= n.heading.Words
		} else if n.level < termLevel && n.heading.Words != 0 && n.precision() > 0.9 {
			sectioned |= n.heading.Words
		}
	}
	concise := s.topic.Match(s.title).Words.Len()*5 >= len(words.Words(s.title))*2
	if !concise && !s.topic.IsSubject() {
		s.titled &^= sectioned &^ s.topic.Match(topic.PageName("", s.page.URL)).Words
	}
	s.isAbout = s.topic.Required()&^s.titled == 0
}

// context returns the credit that headings give the passages under a node, and the words they name.
func (n *node) context() (credit, topic.Set) {
	s := n.source
	var above topic.Set
	for a := n.parent; a != nil && !a.isTop(); a = a.parent {
		above |= a.heading.Words
	}
	var c credit
	c.raise(s.titled&^above, inPageTitle)
	c.raise(above, inHeadingAbove)
	if s.isAbout {
		c.raise(s.titled, 0.6)
	}
	if n.isTop() {
		c.raise(s.titled, 0.4) // the page's introduction
	} else if n.heading.Words != 0 {
		// One parameter of many says less of a function than its name does, and so does its class's name.
		own := s.topic.Match(n.title)
		c.raise(own.Words, inOwnHeading*max(0.7, min(1, float64(2*own.Words.Len()+3)/float64(own.Length+1))))
		c.raise(n.heading.Words&^own.Words, inClassName)
	}
	return c, s.titled | above | n.heading.Words
}

// sharedWords returns, for each word, how much of a node's text has it.
func (n *node) sharedWords() (shared credit) {
	for _, p := range n.passages {
		for i := range p.match.Words.All() {
			shared[i]++
		}
	}
	for i, holding := range shared {
		shared[i] = math.Sqrt(holding / float64(len(n.passages)+1))
	}
	return shared
}

func (p *passage) relevance(c credit, weights *topic.Weights) float64 {
	// A long table holds every word somewhere.
	dilution := 0.35 + float64(p.match.Length)/350
	for i := range p.match.Words.All() {
		count := float64(p.match.Count[i])
		c.raise(1<<i, inOwnText*count/(count+dilution))
	}
	return c.relevance(weights, p.node.source.topic.Required()) * (0.85 + 0.15*weights.Of(p.match.Beside|p.node.heading.Beside)) * min(p.match.Order(), p.node.heading.Order())
}

// generality stands in for relevance when the topic is a package as a whole:
// the guide comes first, and of the declarations those that the guide names.
func (n *node) generality() float64 {
	switch {
	case n.isTop():
		return 1
	case hasAnyPrefix(n.title, "var ", "const ", "field "):
		return 0.3
	case n.defines, n.parent.defines:
		return 0.45
	}
	return 0.9
}

// economy marks down what tells little for its size.
func (p *passage) economy() float64 {
	switch {
	case isBoilerplate(p), p.isBanner(), p.isSignature() && len(p.blocks) == 2 && p.blocks[1].text == "Description":
		return 0
	case len(p.text) < 160 && p.isVersionNote():
		return 0.35
	case len(p.text) > 2500:
		return math.Pow(2500/float64(len(p.text)), 0.3)
	}
	return 1
}

func (p *passage) isVersionNote() bool {
	return hasAnyPrefix(strings.TrimLeft(p.text, "*_> "), "New in version", "Added in", "Since version", "Changed in version")
}

// isBanner reports whether a passage is a site's short notice above the page's title.
func (p *passage) isBanner() bool {
	s := p.node.source
	aboveTitle := p.node.position == 0 && len(s.nodes) > 1 && s.nodes[1].level == 1 && s.nodes[1].title == s.title
	return aboveTitle && len(p.text) < 300 && p.match.Words == 0 && !s.topic.IsSubject()
}

func isBoilerplate(p *passage) bool {
	if len(p.text) < 400 && hasAnyPrefix(strings.ToLower(strings.TrimLeft(p.text, "*_>^( ")),
		"source code:", "see also", "table of contents", "last updated", "copyright ", "©", "edit this page", "supported by:", "sponsored by") {
		return true
	}
	title := strings.ToLower(p.node.title)
	switch title {
	case "see also", "license", "licence", "copyright", "author", "authors", "contributors", "contributing", "sponsors", "backers",
		"acknowledgements", "acknowledgments", "table of contents", "contents", "reporting bugs", "colophon", "changelog", "star history", "code of conduct", "credits", "donate", "funding", "maintainers":
		return p.node.heading.Words == 0
	}
	return false
}

// shareWithNeighbours lifts the passages around a relevant one: an explanation
// names its subject once, and then goes on.
func (n *node) shareWithNeighbours() {
	own := make([]float64, len(n.passages))
	for i, p := range n.passages {
		own[i] = p.score
	}
	for i, p := range n.passages {
		var near float64
		if i > 0 {
			near = 0.7 * own[i-1]
			if p.follows != nil || p.has(code) {
				near = 0.85 * own[i-1]
			}
		}
		if i+1 < len(own) {
			near = max(near, 0.5*own[i+1])
		}
		if own[i] > 0 {
			p.score = max(own[i], (own[i]+3*near*p.economy())/4)
		}
	}
}

// followNames lifts the definitions of what the best passages name. A section
// on cancellation speaks of Done, whose own entry may never say "cancel".
func followNames(sources []*source) {
	var best float64
	for _, s := range sources {
		for _, p := range s.passages {
			best = max(best, p.score)
		}
	}
	named := map[string]float64{}
	for _, s := range sources {
		for _, p := range s.passages {
			if p.score > 0 && p.score >= 0.7*best {
				for _, name := range namesIn(p.text) {
					named[name] += p.score / best
				}
			}
		}
	}
	definitions := map[string]float64{}
	for _, s := range sources {
		for _, n := range s.nodes {
			if n.defines {
				definitions[definedName(n.title)]++
			}
		}
	}
	for _, s := range sources {
		for _, n := range s.nodes {
			if !n.defines || len(n.passages) == 0 || !s.fit.Covers {
				continue
			}
			// A name that many classes define is evidence for none of them.
			if name := definedName(n.title); named[name] > 0 {
				votes := named[name] / (definitions[name] * definitions[name])
				p := n.passages[0]
				p.score += max(0, 0.8*best*s.standing-p.score) * votes / (votes + 2) * p.economy()
			}
		}
	}
}
