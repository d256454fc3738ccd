package extract

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// A trait is a goquery.Matcher. Trying each of its selectors on each element would take
// longer than parsing the page, so they are filed, as in a browser, under a name that a match must have.

// Match reports whether n has any of the traits.
func (t trait) Match(n *html.Node) bool { return t.of(n) != 0 }

// MatchAll returns the elements that match, from n down, in the page's order.
func (t trait) MatchAll(n *html.Node) []*html.Node { return t.appendMatches(nil, n) }

func (t trait) appendMatches(found []*html.Node, n *html.Node) []*html.Node {
	if t.Match(n) {
		found = append(found, n)
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode {
			found = t.appendMatches(found, c)
		}
	}
	return found
}

// Filter returns the nodes that match.
func (t trait) Filter(nodes []*html.Node) []*html.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *html.Node) bool { return !t.Match(n) })
}

// of returns those of the traits that n has.
func (t trait) of(n *html.Node) (found trait) {
	if n == nil || n.Type != html.ElementNode {
		return 0
	}
	index := signIndex()
	found = index.tags.match(t, n.Data, n)
	for i := range n.Attr {
		a := &n.Attr[i]
		found |= index.attributes.match(t, a.Key, n)
		switch a.Key {
		case "id":
			found |= index.ids.match(t, a.Val, n)
		case "class":
			classes := a.Val[:min(len(a.Val), maxClassBytes)]
			for rest := classes; rest != "" && t&index.classes.traits != 0; {
				end := 0
				for end < len(rest) && rest[end] > ' ' {
					end++
				}
				found |= index.classes.match(t, rest[:end], n)
				rest = rest[min(end+1, len(rest)):]
			}
			found |= t.inWords(classes)
		}
	}
	return found
}

// inWords returns those of the traits that a word of class names or of an id is a sign of.
func (t trait) inWords(names string) (found trait) {
	if words := &signIndex().words; t&words.traits != 0 {
		for word := range nameWords(names) {
			found |= words.match(t, word, nil)
		}
	}
	return found
}

// nameWords yields the words of class names or an id: "VPDocFooter md-nav__list" gives VP, Doc, Footer, md, nav, list.
func nameWords(names string) iter.Seq[string] {
	return func(yield func(string) bool) {
		upper := func(i int) bool { return i < len(names) && names[i] >= 'A' && names[i] <= 'Z' }
		lower := func(i int) bool { return i < len(names) && names[i] >= 'a' && names[i] <= 'z' }
		for i := 0; i < len(names); {
			if !isLetter(names[i]) {
				i++
				continue
			}
			start := i
			for i++; lower(i) || upper(i) && upper(i-1) && !lower(i+1); {
				i++
			}
			if !yield(names[start:i]) {
				return
			}
		}
	}
}

type sign struct {
	trait    trait
	selector cascadia.Sel // nil where the name is enough
}

// signTable files signs by name, whatever its case.
type signTable struct {
	byName map[string][]sign
	traits trait
	// likely holds the traits filed under each hash, which spares most names the look-up.
	likely [512]trait
}

func nameHash(name string) int {
	return (len(name)*97 + int(name[0]|0x20)*31 + int(name[len(name)/2]|0x20)*7 + int(name[len(name)-1]|0x20)) & 511
}

func (s *signTable) add(name string, found sign) {
	if s.byName == nil {
		s.byName = map[string][]sign{}
	}
	name = strings.ToLower(name)
	s.byName[name] = append(s.byName[name], found)
	s.traits |= found.trait
	s.likely[nameHash(name)] |= found.trait
}

func (s *signTable) match(wanted trait, name string, n *html.Node) (found trait) {
	if s.traits&wanted == 0 || name == "" || s.likely[nameHash(name)]&wanted == 0 {
		return 0
	}
	for _, sign := range s.byName[strings.ToLower(name)] {
		if sign.trait&wanted&^found != 0 && (sign.selector == nil || sign.selector.Match(n)) {
			found |= sign.trait
		}
	}
	return found
}

type signTables struct{ tags, classes, ids, attributes, words signTable }

var signIndex = sync.OnceValue(func() *signTables {
	var index signTables
	for _, row := range signs {
		for word := range strings.FieldsSeq(row.words) {
			index.words.add(word, sign{trait: row.trait})
		}
		for text := range strings.FieldsFuncSeq(row.css, func(r rune) bool { return r == ',' }) {
			text = strings.TrimSpace(text)
			key, found := selectorKey(text), sign{trait: row.trait}
			if !strings.EqualFold(key, text) {
				var err error
				if found.selector, err = cascadia.Parse(text); err != nil {
					panic(err) // in the table of signs
				}
			}
			switch {
			case key == "":
				index.attributes.add(text[1:strings.IndexAny(text, "]=*^#")], found)
			case key[0] == '.':
				index.classes.add(key[1:], found)
			case key[0] == '#':
				index.ids.add(key[1:], found)
			default:
				index.tags.add(key, found)
			}
		}
	}
	return &index
})
