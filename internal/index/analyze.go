package index

import (
	"cmp"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/words"
)

// Dictionary numbers the terms of the documents that go into one index. It is safe for concurrent use.
type Dictionary struct {
	mutex   sync.Mutex
	numbers map[string]uint32
	terms   []string
	// counters each remember the spellings they have met, which spares the stemmer and the lock.
	counters sync.Pool
}

func (d *Dictionary) number(term string) uint32 {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	number, known := d.numbers[term]
	if !known {
		if d.numbers == nil {
			d.numbers = map[string]uint32{}
		}
		number = uint32(len(d.terms))
		d.numbers[term], d.terms = number, append(d.terms, term)
	}
	return number
}

// Counts says how a text holds a term. Each count stops at its field's largest.
type Counts uint8

const (
	inProse   Counts = 1
	inCode    Counts = 1 << 4
	inOpening Counts = 1 << 7
)

// Prose is how often the term stands in running text.
func (c Counts) Prose() int { return int(c & 15) }

// Code is how often it stands in a code block.
func (c Counts) Code() int { return int(c >> 4 & 7) }

// Opening reports whether it is in the first sentence of a section.
func (c Counts) Opening() bool { return c&inOpening != 0 }

func (c *Counts) add(where Counts) {
	switch {
	case where == inOpening:
		*c |= inOpening
	case where == inProse && c.Prose() < 15, where == inCode && c.Code() < 7:
		*c += where
	}
}

// occurrence has no padding, as a large manual has ten million.
type occurrence struct {
	number [4]byte
	counts Counts
}

func (o occurrence) term() uint32 { return order.Uint32(o.number[:]) }

// bag is a text's terms, and its length in words.
type bag struct {
	terms  []occurrence
	length int
}

type spelling struct {
	term uint32
	stop bool
}

type counter struct {
	dictionary *Dictionary
	spellings  map[string]spelling
	counts     []Counts // by term
	touched    []uint32
	length     int
}

func (d *Dictionary) counter() *counter {
	if c, ok := d.counters.Get().(*counter); ok {
		return c
	}
	return &counter{dictionary: d, spellings: map[string]spelling{}}
}

func (c *counter) read(text string, where Counts) {
	words.Scan(text, func(token words.Token) {
		known, ok := c.spellings[string(token.Text)]
		if !ok {
			word := string(token.Text)
			known = spelling{c.dictionary.number(words.Stem(word)), token.IsStop()}
			c.spellings[word] = known
			if lacking := int(known.term) + 1 - len(c.counts); lacking > 0 {
				c.counts = append(c.counts, make([]Counts, lacking)...)
			}
		}
		// A stop word counts only where it is written as a keyword: in code, or in capitals.
		if known.stop && where != inCode && (token.Start == 0 || text[token.Start-1] != '`') && (token.End-token.Start < 2 || text[token.End-1] > 'Z') {
			return
		}
		if c.counts[known.term] == 0 {
			c.touched = append(c.touched, known.term)
		}
		c.counts[known.term].add(where)
		if token.Role == words.Word && where != inOpening {
			c.length++
		}
	})
}

// take returns what was read, and starts afresh.
func (c *counter) take() bag {
	taken := bag{make([]occurrence, len(c.touched)), c.length}
	for i, term := range c.touched {
		order.PutUint32(taken.terms[i].number[:], term)
		taken.terms[i].counts, c.counts[term] = c.counts[term], 0
	}
	c.touched, c.length = c.touched[:0], 0
	return taken
}

func (c *counter) bagOf(text string) bag {
	c.read(text, inProse)
	return c.take()
}

// Analysis is a document with its words counted, ready for [Write].
type Analysis struct {
	*document.Document
	// Notes is kept beside the page for its owner, and never read here.
	Notes string
	// Uses counts the code that uses what each anchor defines, and under "" the page's module.
	Uses map[string]int

	passages []bag
	headings []bag // by section
	links    []linkWords
}

type linkWords struct {
	url            string
	listed         bool
	label, context bag
}

// Analyze counts a document's words. It may be called from several goroutines.
func (d *Dictionary) Analyze(doc *document.Document) *Analysis {
	c := d.counter()
	defer d.counters.Put(c)
	a := &Analysis{Document: doc}
	for i, p := range doc.Passages {
		opens := doc.Sections[p.Section].First == i
		for _, block := range markdown.Blocks(p.Text) {
			body := p.Text[block.BodyStart:block.BodyEnd]
			if block.IsCode() {
				c.read(p.Text[block.Start:block.BodyEnd], inCode) // with the label of its language
				continue
			}
			body = markdown.Unlink(body, nil)
			if block.End <= p.Lead {
				c.read(body, inCode) // a signature's parameters
				continue
			}
			if c.read(body, inProse); opens {
				c.read(document.FirstSentence(body), inOpening)
				opens = false
			}
		}
		a.passages = append(a.passages, c.take())
	}
	for i, s := range doc.Sections {
		name := s.Name
		if i == 0 {
			name += " " + fileName(doc.URL)
		}
		c.read(name, inCode)
		a.headings = append(a.headings, c.take())
	}
	for _, link := range doc.Links {
		a.links = append(a.links, linkWords{link.URL, link.Listed, c.bagOf(link.Label), c.bagOf(link.Context)})
	}
	return a
}

// fileName returns the last part of a page's address, which often holds a word that its title leaves out.
func fileName(address string) string {
	address = PageKey(address)
	if strings.Count(address, "/") < 3 {
		return ""
	}
	name, _, _ := strings.Cut(address[strings.LastIndexByte(address, '/')+1:], "@")
	return name
}

// PageKey is equal for the spellings of one page's address, its Markdown twin's included.
func PageKey(address string) string {
	address, _, _ = strings.Cut(address, "#")
	key := address
	for _, suffix := range [...]string{".md", ".html", "/index", "/"} {
		key = strings.TrimSuffix(key, suffix)
	}
	return cmp.Or(key, address)
}

// Least returns the counts of a phrase, at most, from those of two of its words.
func (c Counts) Least(other Counts) Counts {
	return Counts(min(c.Prose(), other.Prose()))*inProse | Counts(min(c.Code(), other.Code()))*inCode | c&other&inOpening
}
