package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

// frontier is the pages that links have named, and what those links promise.
type frontier struct {
	byKey map[string]*candidate
	all   []*candidate // in the order found
	added map[*document]bool
}

type candidate struct {
	url     string
	address topic.Set // the topic's words in its path
	clues   []clue    // the best link for each combination of words
	links   int       // how many links named any of the topic
	base    float64   // its promise apart from the topic
	damping float64
	taken   bool
	promise float64
}

// clue is what one link says of the topic.
type clue struct {
	label, context topic.Set
	quality        float64 // higher where the words form a phrase and the link says little else
}

// What a link promises that does not name the topic. One that names all of it promises about 1.
const (
	promiseOfIndex   = 0.5  // "Index", "Contents": one request, and every page has a label
	promiseOfSection = 0.04 // "Reference", "Guide"
	promiseOfAny     = 0.01
)

// add takes in a document's links, and returns how many lead to pages within the site.
func (f *frontier) add(s *search, d *document) (within int) {
	if f.added[d] {
		return 0
	}
	if f.added == nil {
		f.added = map[*document]bool{}
	}
	f.added[d] = true
	var c *candidate
	var previous link
	var context topic.Match
	for _, l := range d.links {
		if l.url != previous.url {
			c = f.candidate(s, l.url)
		}
		if l.context != previous.context {
			context = s.topic.Match(l.context)
		}
		if previous = l; c == nil {
			continue
		}
		if within++; !c.taken {
			c.note(newClue(s.topic.Match(l.label), context))
			c.base = max(c.base, s.basePromise(l.label, d))
		}
	}
	if d.words != nil {
		for n, clue := range d.words.clues(s.topic) {
			if c := f.candidate(s, d.words.pages[n]); c != nil {
				c.note(clue)
				within++
			}
		}
	}
	return within
}

// candidate returns the entry for an address, or nil if that is no page of the site.
func (f *frontier) candidate(s *search, address string) *candidate {
	if !s.scope.holds(address) {
		return nil
	}
	key := pageKey(address)
	if c, known := f.byKey[key]; known {
		return c
	}
	relative := s.scope.relative(address)
	if !mayBePage(relative) {
		return nil
	}
	c := &candidate{url: address, base: promiseOfAny, damping: s.damping(relative)}
	inPath := s.topic.Match(pageKey(relative))
	c.address = inPath.Words
	c.note(newClue(inPath, topic.Match{}))
	if f.byKey == nil {
		f.byKey = map[string]*candidate{}
	}
	f.byKey[key], f.all = c, append(f.all, c)
	return c
}

// damping marks down the pages that seldom hold the answer, whatever their links say.
func (s *search) damping(relative string) float64 {
	switch {
	case isTranslation(relative) && !s.topic.IsForeign():
		return 0.2
	case s.topic.IsHistory(relative), strings.Contains(relative, "?"):
		return 0.4
	}
	return 1
}

func newClue(label, context topic.Match) clue {
	c := clue{label: label.Words, context: context.Words, quality: 0.75}
	if label.Beside|context.Beside != 0 {
		c.quality += 0.1
	}
	c.quality += 0.15 * min(1, float64(label.Words.Len())/float64(max(1, label.Length)))
	if label.Words == 0 && context.Length > 40 {
		c.quality -= 0.15
	}
	return c
}

func (c *candidate) note(found clue) {
	if found.label|found.context == 0 {
		return
	}
	c.links++
	for i, known := range c.clues {
		if known.label == found.label && known.context == found.context {
			c.clues[i].quality = max(known.quality, found.quality)
			return
		}
	}
	c.clues = append(c.clues, found)
}

func (c *candidate) words() (all topic.Set) {
	for _, clue := range c.clues {
		all |= clue.label | clue.context
	}
	return all
}

func (s *search) basePromise(label string, from *document) float64 {
	if len(label) > 40 {
		return 0
	}
	switch label = strings.ToLower(label); {
	case s.topic.IsSubject():
		// Every chapter has an introduction; the site's own is named on its front page.
		if isIntroduction(label) && (pageKey(from.url) == pageKey(s.scope.prefix) || strings.HasSuffix(from.url, "/llms.txt")) {
			return promiseOfIndex
		}
		return 0
	case isIndexLabel(label), len(label) == 1 && strings.Contains(strings.ToLower(from.title), "index") && s.topic.HasInitial(label):
		return promiseOfIndex
	case containsAny(label, "documentation", "docs", "reference", "guide", "manual", "tutorial", "api", "howto", "how-to", "topics", "faq"):
		return promiseOfSection
	}
	return 0
}

func isIndexLabel(label string) bool {
	switch label {
	case "contents", "toc", "sitemap", "site map", "all items", "all pages", "a-z", "索引", "目录", "目次":
		return true
	}
	switch kind, _ := strings.CutSuffix(label, " index"); kind[strings.LastIndexByte(kind, ' ')+1:] {
	case "general", "keyword", "subject", "concept", "topic", "site", "page", "master", "main", "complete", "document", "documentation",
		"api", "module", "function", "variable", "command", "directive":
		if kind != label {
			return true
		}
	}
	return label == "index" || containsAny(label, "table of contents", "index of ", "full index", "alphabetical", "quick reference")
}

// isIntroduction reports whether a label or title, without its number, opens as an introduction's does.
func isIntroduction(label string) bool {
	label = strings.NewReplacer("-", " ", "_", " ").Replace(strings.TrimLeft(strings.ToLower(label), "0123456789. \u00a0"))
	return slices.ContainsFunc([]string{"intro", "overview", "what is", "about", "getting started", "get started", "quickstart", "quick start", "tutorial", "usage", "basic usage", "readme"},
		func(opening string) bool { return strings.HasPrefix(label, opening) })
}

// introduces scores a page for a topic that is just the site's own name. The
// front page and introductions count, the sooner found the more.
func (s *search) introduces(d *document) float64 {
	score := float64(d.prose) / float64(d.prose+1000) / (1 + 0.1*float64(len(s.readings)))
	if key := pageKey(d.url); key != pageKey(s.scope.prefix) && !isIntroduction(d.title) && !isIntroduction(path.Base(key)) {
		score *= 0.3
	}
	return score
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// ranked returns the pages not yet taken, the most promising first.
func (f *frontier) ranked(s *search) []*candidate {
	var holding [topic.MaxWords]int
	for _, c := range f.all {
		for i := range c.words().All() {
			holding[i]++
		}
	}
	weights := s.topic.Weights(len(f.all), &holding)
	var open []*candidate
	for _, c := range f.all {
		if c.taken {
			continue
		}
		c.promise = c.base
		if c.base == promiseOfIndex && s.listed && !s.topic.IsSubject() {
			c.promise = promiseOfSection // it would say what the site's own index has said
		}
		if !s.topic.IsSubject() {
			c.promise = max(c.promise, c.topical(&weights))
		}
		c.promise *= c.damping
		open = append(open, c)
	}
	slices.SortStableFunc(open, func(a, b *candidate) int { return cmp.Compare(b.promise, a.promise) })
	return open
}

// topical is the promise of the best single link, and a little for what the others add.
func (c *candidate) topical(weights *topic.Weights) float64 {
	var best float64
	for _, clue := range c.clues {
		named := clue.label | c.address
		share := weights.Of(named) + 0.8*weights.Of(clue.context&^named)
		best = max(best, share*clue.quality)
	}
	share := 0.7*best + 0.2*weights.Of(c.words()) + 0.15*weights.Of(c.address)
	return share * share * (1 + 0.15*float64(c.links)/float64(c.links+4))
}
