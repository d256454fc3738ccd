package discover

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
)

// This file alone decides what leaves the machine. A registry is handed a lookup,
// and a search service the text that searchText returns; neither reads the topic's own.

// lookup is one package to ask one registry for.
type lookup struct {
	candidate
	// registry is the one that the project's tools would ask. With no URL, it is the provider's own.
	registry deps.Registry
}

// lookups returns what may be asked of an ecosystem's registries. A private package is
// asked of its own alone, so that neither its name gets out nor a namesake comes in.
func (t *topic) lookups(ecosystem string) (all []lookup) {
	for _, c := range t.packages {
		if c.Ecosystem != ecosystem || !c.wellFormed() {
			continue
		}
		registries, private := t.project.Registries(c.Dependency)
		known := t.isListed(c) && (c.used || !c.ordinary) || isTechnologyPackage(c.Dependency)
		switch c.Private = private; {
		case !known && (t.derived || c.ordinary):
		case private:
			for _, registry := range registries {
				all = append(all, lookup{c, registry})
			}
		case c.used || t.privateNameIn(c.Name) == "":
			if len(registries) > 0 && ecosystem == deps.NPM {
				all = append(all, lookup{c, registries[0]})
			} else {
				all = append(all, lookup{candidate: c})
			}
		}
	}
	return all
}

// isListed reports whether a candidate is a dependency: of this project, or of the one that queued it.
func (t *topic) isListed(c candidate) bool {
	_, listed := t.project.Find(c.Ecosystem, c.Name)
	return listed || t.whole
}

// searchText returns the topic as search services get it, or else why they get nothing.
func (t *topic) searchText() (text, withheld string) {
	if name := t.privateName(); name != "" {
		return "", name + " is private"
	}
	text = t.Text
	var cleared []string
	for _, mention := range t.Technologies {
		cleared = append(append(cleared, mention.Text), mention.Signs...)
	}
	for _, c := range t.packages {
		if t.whole && (t.Text == c.Name || t.Text == c.Name+" "+c.Ecosystem) || t.derived && c.used && t.Text == c.word {
			return "", "a dependency needs only its own documentation"
		} else if c.used {
			cleared = append(cleared, c.word)
		}
		if prefix := c.Ecosystem + ":"; strings.HasPrefix(c.word, prefix) {
			text = strings.Replace(text, c.word, c.word[len(prefix):], 1)
		}
	}
	known := question.Words(strings.Join(cleared, " , "))
	for _, word := range question.Words(text) {
		isKnown := word.Class != question.Specific || slices.ContainsFunc(known, func(k question.Word) bool { return k.Term == word.Term })
		if t.derived && !isKnown {
			return "", `"` + word.Text + `" was not given as a topic, and is neither a known technology nor a public dependency`
		}
	}
	return text, ""
}

// HoldsPrivateName reports whether a topic names something that the project or the user's settings mark private.
func (f *Finder) HoldsPrivateName(q Query) bool { return f.readTopic(q).privateName() != "" }

// privateName returns a private package that the topic is about, or whose name it holds.
func (t *topic) privateName() string {
	for _, c := range t.packages {
		_, private := t.project.Registries(c.Dependency)
		meant := c.certainty == certain || !c.ordinary || strings.Contains(c.word, " ") || slices.Index(t.names, c.word) == 0
		if private && meant && t.isListed(c) && !isTechnologyPackage(c.Dependency) && !t.isTechnology(c.word) {
			return c.Name
		}
	}
	return t.privateNameIn(t.Text)
}

// privateNameIn returns a private name that stands anywhere in a text, however it is spelled: in a path,
// a stack trace or a symbol. A name that is one English word, such as "api", gives nothing away.
func (t *topic) privateNameIn(text string) string {
	isWord := func(r rune) bool { return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	partsOf := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWord(r) })
	}
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWord(r) && !strings.ContainsRune("-_./@~", r) }) {
		for at := range field {
			startsName := at == 0 || field[at] == '@' || field[at-1] == '/' || field[at-1] == '@'
			if name := strings.TrimRight(field[at:], "."); startsName && t.project.Reserves(name) {
				return name
			}
		}
	}
	parts := partsOf(text)
	joined, spaced := strings.Join(parts, ""), " "+strings.Join(parts, " ")+" "
	for _, d := range t.project.Dependencies {
		if !d.Private {
			continue
		}
		names := []string{d.Name}
		if strings.Contains(d.Name, "/") {
			names = append(names, namesOf(d, 1)[0])
		}
		if d.Direct {
			names = append(names, namesOf(d, 2)[0])
		}
		for _, name := range names {
			const distinctive = 7
			own := partsOf(name)
			whole := strings.Join(own, "")
			held := slices.Contains(parts, whole) || len(own) > 1 && strings.Contains(spaced, " "+strings.Join(own, " ")+" ") ||
				len(own) > 1 && len(whole) >= distinctive && strings.Contains(joined, whole)
			if held && (len(own) > 1 || !t.isOrdinary(whole)) && !isTechnologyPackage(d) {
				return d.Name
			}
		}
	}
	return ""
}

// Disclosure is what one remote provider would be sent for a topic.
type Disclosure struct {
	Provider string `json:"provider"`
	// To is its address, without credentials.
	To string `json:"to"`
	// Sends is a package's name or the topic. It is empty for a site, which is only asked for its pages.
	Sends string `json:"sends"`
}

// Disclosures returns all that the remote stages would send for a topic, and why search services
// would get nothing, if so. The stages stop early once they have enough. It makes no request.
func (f *Finder) Disclosures(q Query) (sent []Disclosure, withheld string) {
	t := f.readTopic(q)
	text, withheld := t.searchText()
	for _, p := range f.providers {
		add := func(to, sends string) { sent = append(sent, Disclosure{p.name, citation(to), sends}) }
		switch {
		case p.whyNot() != "":
		case p.kind == official:
			for _, lead := range p.officialSites(t) {
				add(lead.URL, "")
			}
		case p.search != nil && text != "":
			add(p.addressFor(text), text)
		case p.ecosystem != "":
			for _, l := range t.lookups(p.ecosystem) {
				if to := p.addressOf(l); to != "" && (p.load != nil || !l.Private) {
					add(to, strings.TrimSuffix(l.Name+"@"+cmp.Or(l.Version, l.Range), "@"))
				}
			}
		}
	}
	return sent, withheld
}
