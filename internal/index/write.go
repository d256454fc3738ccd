package index

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"io"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index/table"
)

// The first byte of a key says what it holds. Pages, sections and passages are
// each numbered through the whole index, in reading order.
const (
	metaKey     = 1   // and a name: what the index's owner keeps
	pageKey     = 2   // and a number: its origin and notes
	passageKey  = 3   // and a number: its text and place
	markdownKey = 4   // and a page's number: its whole text
	shapeKey    = 5   // the rows of all pages, sections and passages
	idKey       = 'i' // and a section's id: its number
	sectionsKey = 's' // and a term: the sections whose heading or links hold it
	termKey     = 't' // and a term: the passages that hold it
)

// Revision must rise with any change to the layout, or to how documents are cut and their words counted.
const Revision = 4

const footerSize = 8 + 1

func numbered(kind byte, n int) []byte { return binary.BigEndian.AppendUint32([]byte{kind}, uint32(n)) }

// Write writes an index of passages, for [Open]. The pages must have been analyzed with the dictionary.
// named are further links to them, such as those of a site's own index.
func Write(out io.Writer, dictionary *Dictionary, pages []*Analysis, named []document.Link, meta map[string]string) error {
	w := writer{Writer: table.NewWriter(out), pages: pages, ids: map[string]int{}}
	w.layOut()
	w.followLinks(dictionary, named)

	for _, name := range sortedKeys(meta) {
		w.Add(append([]byte{metaKey}, name...), []byte(meta[name]))
	}
	for i, page := range pages {
		w.Add(numbered(pageKey, i), encodePage(page))
	}
	number := 0
	for _, page := range pages {
		ids := w.sectionIDs(page)
		for _, p := range page.Passages {
			var record Encoder
			record.String(p.Text, p.Anchor, p.Symbol, p.Source, ids[p.Section])
			record.Strings(p.Headings)
			record.Int(p.Lead)
			w.Add(numbered(passageKey, number), record)
			number++
		}
	}
	for i, page := range pages {
		w.Add(numbered(markdownKey, i), []byte(page.Markdown))
	}
	w.Add([]byte{shapeKey}, w.shape.encode())
	for _, id := range sortedKeys(w.ids) {
		w.Add(append([]byte{idKey}, id...), binary.AppendUvarint(nil, uint64(w.ids[id])))
	}
	w.addPostings(dictionary)

	root, err := w.Finish()
	if err == nil {
		_, err = out.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(root.Offset)), byte(root.Depth)))
	}
	return err
}

func sortedKeys[V any](m map[string]V) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

type writer struct {
	*table.Writer
	pages []*Analysis
	shape shapeBuilder
	ids   map[string]int
	// numberedSections counts those that have been given their ids.
	numberedSections int
	// linksTo holds the links that lead to each section.
	linksTo map[int][]linkWords
}

func (w *writer) layOut() {
	for number, page := range w.pages {
		firstSection, firstPassage := len(w.shape.sections), len(w.shape.passages)
		row := PageRow{FirstSection: firstSection, Kind: kindOf(page.Origin), Uses: page.Uses[""]}
		for i, s := range page.Sections {
			section := SectionRow{Page: number, First: firstPassage + s.First, End: firstPassage + s.End, Below: firstSection + i + 1,
				HeadingLength: page.headings[i].length, Defines: s.Defines}
			for _, anchor := range s.Anchors {
				section.Links += page.Uses[anchor]
			}
			for _, bag := range page.passages[s.First:s.End] {
				w.shape.passages = append(w.shape.passages, PassageRow{Section: firstSection + i, Length: bag.length})
				section.Length += bag.length
			}
			for above := s.Parent; above >= 0; above = page.Sections[above].Parent {
				w.shape.sections[firstSection+above].Below = section.Below
			}
			row.Length += section.Length
			w.shape.sections = append(w.shape.sections, section)
		}
		w.shape.pages = append(w.shape.pages, row)
	}
}

// sectionIDs names each section after its place in its page, so that an id outlasts a rebuild.
func (w *writer) sectionIDs(page *Analysis) []string {
	ids := make([]string, len(page.Sections))
	for i, s := range page.Sections {
		if s.First < s.End {
			hash := fnv.New64a()
			hash.Write([]byte(page.URL + "\n" + strings.Join(page.Passages[s.First].Headings, "\n")))
			for taken := true; taken; _, taken = w.ids[ids[i]] {
				hash.Write([]byte{0})
				const sixDigits = 36 * 36 * 36 * 36 * 36 * 36
				ids[i] = strconv.FormatUint(sixDigits+(hash.Sum64()>>8)%sixDigits, 36)[1:]
			}
			w.ids[ids[i]] = w.numberedSections
		}
		w.numberedSections++
	}
	return ids
}

// followLinks finds the section that each link leads to, and counts the links in running text.
func (w *writer) followLinks(dictionary *Dictionary, named []document.Link) {
	pageAt, sectionAt := map[string]int{}, map[string]int{}
	for number, page := range w.pages {
		key := PageKey(page.URL)
		pageAt[key] = number
		for i, s := range page.Sections {
			for _, anchor := range s.Anchors {
				sectionAt[key+"#"+anchor] = w.shape.pages[number].FirstSection + i
			}
		}
	}
	w.linksTo = map[int][]linkWords{}
	follow := func(link linkWords, from int, seen map[int]bool) {
		key := PageKey(link.url)
		to, known := pageAt[key]
		if !known {
			return
		}
		_, anchor, _ := strings.Cut(link.url, "#")
		if unescaped, err := url.PathUnescape(anchor); err == nil {
			anchor = unescaped
		}
		section, known := sectionAt[key+"#"+anchor]
		if !known && to == from {
			return
		} else if !known {
			section = w.shape.pages[to].FirstSection
		}
		w.linksTo[section] = append(w.linksTo[section], link)
		if link.listed || to == from || w.shape.pages[from].Kind == History {
			return
		}
		if !seen[section] {
			w.shape.sections[section].Links++
		}
		if !seen[^to] {
			w.shape.pages[to].Links++
		}
		seen[section], seen[^to] = true, true
	}
	for from, page := range w.pages {
		seen := map[int]bool{}
		for _, link := range page.links {
			follow(link, from, seen)
		}
	}
	c := dictionary.counter()
	defer dictionary.counters.Put(c)
	for _, link := range named {
		if _, known := pageAt[PageKey(link.URL)]; known {
			follow(linkWords{link.URL, true, c.bagOf(link.Label), c.bagOf(link.Context)}, -1, nil)
		}
	}
}

// Naming says how a section is named by a term.
type Naming struct {
	// Heading is true if its own heading holds the term.
	Heading bool
	// Label is the largest share, in 255ths, that the term has of the label of a link to it.
	Label uint8
	// Context counts the links to it whose sentence holds the term.
	Context uint8
}

func (w *writer) addPostings(dictionary *Dictionary) {
	dictionary.mutex.Lock()
	terms := dictionary.terms
	dictionary.mutex.Unlock()
	sections, passages := make([]Postings, len(terms)), make([]Postings, len(terms))
	sectionNumber, passageNumber := 0, 0
	namings := map[uint32]Naming{}
	copies := copiesIn(w.pages)
	for number, page := range w.pages {
		copied := copies[number]
		for i, bag := range page.passages {
			for _, o := range bag.terms {
				if !copied[i] {
					passages[o.term()].Add(passageNumber, []byte{byte(o.counts)})
				}
			}
			passageNumber++
		}
		for i, heading := range page.headings {
			if s := page.Sections[i]; s.First == s.End || slices.Contains(copied[s.First:s.End], false) {
				nameSection(namings, heading, w.linksTo[sectionNumber])
			}
			for term, n := range namings {
				flags := n.Context << 1
				if n.Heading {
					flags |= 1
				}
				sections[term].Add(sectionNumber, []byte{flags, n.Label})
				delete(namings, term)
			}
			sectionNumber++
		}
	}
	order := make([]int, len(terms))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(terms[a], terms[b]) })
	add := func(kind byte, lists []Postings) {
		for _, term := range order {
			if list := lists[term].Bytes; list != nil {
				w.Add(append([]byte{kind}, terms[term]...), list)
			}
		}
	}
	add(sectionsKey, sections)
	add(termKey, passages)
}

// copiesIn marks, for each page, the passages that a page less than half its size has too, as a
// manual's one-page edition does. They can be read, and are not found.
func copiesIn(pages []*Analysis) [][]bool {
	smallest := map[string]int{}
	for _, page := range pages {
		for _, p := range page.Passages {
			if size, known := smallest[p.Text]; !known || len(page.Markdown) < size {
				smallest[p.Text] = len(page.Markdown)
			}
		}
	}
	copies := make([][]bool, len(pages))
	for number, page := range pages {
		copied := 0
		for _, p := range page.Passages {
			copies[number] = append(copies[number], 2*smallest[p.Text] < len(page.Markdown))
			if copies[number][len(copies[number])-1] {
				copied++
			}
		}
		// Two commands may share an option's text, and each is still to be found by it.
		if 2*copied < len(page.Passages) {
			clear(copies[number])
		}
	}
	return copies
}

func nameSection(namings map[uint32]Naming, heading bag, links []linkWords) {
	for _, o := range heading.terms {
		namings[o.term()] = Naming{Heading: true}
	}
	for _, link := range links {
		for _, o := range link.label.terms {
			n := namings[o.term()]
			n.Label = max(n.Label, uint8(math.MaxUint8/max(link.label.length, 1)), 1)
			namings[o.term()] = n
		}
		for _, o := range link.context.terms {
			n := namings[o.term()]
			n.Context = min(n.Context+1, math.MaxInt8)
			namings[o.term()] = n
		}
	}
}
