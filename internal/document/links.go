package document

import (
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/markdown"
)

const (
	// longestEntry is the most that a line of a table of contents or an index says beside its links.
	longestEntry = 160
	// contextReach is how far from its label a link's sentence is followed.
	contextReach = 120
)

// linkReader takes the links out of blocks, and keeps what they say.
type linkReader struct {
	document *Document
	// term holds the places of a linked term's links, which the next paragraph describes.
	term []int
}

func (r *linkReader) read(b *block) {
	described := r.term
	r.term = nil
	if len(described) > 0 && b.kind == paragraph && len(b.text) <= 2*longestEntry {
		for _, at := range described {
			r.document.Links[at].Context += " " + markdown.Plain(b.text)
		}
	}
	if !strings.Contains(b.text, "](") {
		b.text = markdown.Unlink(b.text, nil)
		return
	}
	first := len(r.document.Links)
	letters, linked, entries, lines := 0, 0, 0, 0
	var above []string // the entry at each depth of a nested list
	for line := range markdown.Lines(b.text) {
		if line.Code || strings.TrimSpace(line.Text) == "" {
			letters += countLetters(line.Text)
			continue
		}
		words, _ := markdown.CutAnchor(strings.TrimRight(line.Text, "\n"))
		plain, links := markdown.UnlinkLine(words, nil)
		own, labels := countLetters(plain), 0
		for _, link := range links {
			labels += countLetters(plain[link.Start:link.End])
		}
		listed := b.kind != paragraph && len(links) > 0 && own-labels < longestEntry && (2*labels > own || countLetters(plain[:links[0].Start]) == 0)
		if listed {
			entries++
		}
		letters, linked, lines = letters+own, linked+labels, lines+1
		depth := min(markdown.Indent(line.Text)/2, len(above))
		above = append(above[:depth], plain)
		for _, link := range links {
			found := Link{URL: link.Address, Label: markdown.Plain(plain[link.Start:link.End]), Context: sentenceAround(plain, link), Listed: listed}
			if listed && depth > 0 && len(above[depth-1]) < longestEntry {
				found.Context = above[depth-1] + " " + found.Context
			}
			r.document.Links = append(r.document.Links, found)
		}
	}
	switch b.kind {
	case item:
		b.navigation = 2*entries > lines && 4*linked > letters
	case paragraph, table:
		b.navigation = 10*linked > 8*letters || letters == 0
	case term:
		// A book's index has terms such as "UPSERT, [INSERT](…)". A signature's links are its types.
		b.navigation = 2*linked > letters && !strings.Contains(b.text, "`") || strings.Contains(b.text, ", [") && strings.HasSuffix(b.text, ")**")
		for at := first; at < len(r.document.Links) && b.navigation; at++ {
			link := &r.document.Links[at]
			if entry, _, found := strings.Cut(b.text, ", ["); found && !strings.Contains(entry, "](") {
				link.Label, link.Context = markdown.Plain(entry), ""
			}
			link.Listed, r.term = true, append(r.term, at)
		}
	}
	b.text = strings.TrimRight(markdown.Unlink(b.text, r.leavesSite), " \n")
}

// leavesSite reports whether a reader needs a link's address, which the manual itself does not hold.
func (r *linkReader) leavesSite(address string) bool {
	return (strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")) && Host(address) != Host(r.document.URL)
}

// Host returns the host of an address.
func Host(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

func countLetters(text string) (count int) {
	for _, r := range text {
		if unicode.IsLetter(r) {
			count++
		}
	}
	return count
}

// sentenceAround returns the sentence that holds a link, without the label.
func sentenceAround(line string, link markdown.Link) string {
	before, after := line[max(0, link.Start-contextReach):link.Start], line[link.End:min(len(line), link.End+contextReach)]
	if at := strings.LastIndex(before, ". "); at >= 0 {
		before = before[at+2:]
	}
	after, _, _ = strings.Cut(after, ". ")
	return strings.ToValidUTF8(strings.TrimSpace(before+" "+after), "")
}
