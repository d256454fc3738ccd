package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

const (
	// A message is shown with at most linesBefore and linesAfter of its statement's first line.
	linesBefore, linesAfter = 8, 12
	// minifiedLine is longer than any line that a person wrote.
	minifiedLine = 1000
)

// Message is an error or a warning that a file may give.
type Message struct {
	// Text has "…" where the program fills something in.
	Text string
	Line int
	// Code is its statement, with the condition and the comment that lead to it.
	Code string
	// Owner is the function or type that it stands in, and Comment the first paragraph of that one's comment.
	Owner, Comment string
}

// place is what is known of the block around a statement.
type place struct {
	owner, comment string
	// head is the first token of the statement that opened the block.
	head int
	// alarming is set in an error type, and in a table of errors.
	alarming, inClass, isList bool
}

type messageFinder struct {
	*File
	found  []Message
	alarms map[string]bool
}

// Messages returns the sentences that stand where a name speaks of an error: after
// throw or raise, in a call such as Errorf or warn, in a variable such as message, or in an error type.
func (f *File) Messages() []Message {
	m := messageFinder{File: f, alarms: map[string]bool{}}
	m.block(f.All(), place{head: -1})
	slices.SortStableFunc(m.found, func(a, b Message) int { return a.Line - b.Line })
	return m.found
}

func holdsAny(name, parts string) bool {
	name = strings.ToLower(name)
	for part := range strings.FieldsSeq(parts) {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

func (m *messageFinder) isAlarm(name string) bool {
	alarm, known := m.alarms[name]
	if !known {
		// Go's plain err stands before every call, whatever that does.
		alarm = holdsAny(name, "error exception panic fatal warn throw raise assert expect invariant bail fail msg message deprecat") ||
			name != "err" && strings.HasPrefix(strings.ToLower(name), "err")
		m.alarms[name] = alarm
	}
	return alarm
}

func (m *messageFinder) block(r Range, p place) {
	for s := range m.split(r, p.isList || m.Language == Rust) {
		isDocstring := m.Language == Python && m.Kind(s.Start) == String && !p.isList
		if !isDocstring && (m.Language != Rust || !m.IsTest(s)) {
			m.statement(s, p)
		}
	}
}

// IsTest reports whether a Rust item is compiled only for the crate's own tests.
func (f *File) IsTest(item Range) bool {
	for i := item.Start; f.At(i) == "#"; i = f.Next(i + 1) {
		if attribute := f.Compact(f.Inside(i+1), 20); attribute == "test" || strings.HasPrefix(attribute, "cfg(test") || strings.HasPrefix(attribute, "cfg(all(test") {
			return true
		}
	}
	return false
}

func (m *messageFinder) statement(s Range, p place) {
	var text strings.Builder
	alarming, isSentence, first, last := p.alarming, false, 0, 0
	for i := s.Start; i < s.End; i++ {
		switch kind := m.Kind(i); {
		case m.At(i) == "#" && m.Language == Rust && !m.Is(i+2, "error display"):
			i = m.Next(i+1) - 1
		case kind == Word:
			alarming = alarming || m.isAlarm(m.At(i))
		case kind == String && alarming:
			if last == 0 {
				first = i
			} else if i > last+2 || i == last+2 && m.At(i-1) != "+" {
				text.WriteString(" … ")
			}
			value := m.Value(i)
			text.WriteString(value)
			isSentence, last = isSentence || hasWords(value), i
		case kind == Open && m.Language == Go && m.Is(i-1, "var const"):
			m.block(m.Inside(i), place{head: -1})
			i = m.Next(i) - 1
		case kind == Open && m.opensBlock(i):
			m.block(m.Inside(i), m.enter(Range{s.Start, i}, p))
			i, alarming = m.Next(i)-1, p.alarming
		case kind == Open && m.At(i) != "(" && m.Line(m.Next(i)-1)-m.Line(i) > linesBefore:
			m.block(m.Inside(i), place{owner: p.owner, head: -1, alarming: alarming, isList: true})
			i = m.Next(i) - 1
		}
	}
	if !isSentence {
		return
	}
	if excerpt := m.excerpt(s, first, last, p.head); excerpt != "" {
		m.found = append(m.found, Message{Text: strings.Join(strings.Fields(text.String()), " "), Line: m.Line(first), Code: excerpt, Owner: p.owner, Comment: p.comment})
	}
}

// hasWords tells a sentence from a key or a format such as "%s: %v".
func hasWords(text string) bool {
	count := 0
	for word := range strings.FieldsSeq(text) {
		if word = strings.Trim(strings.ToLower(word), ".,:;!?"); len(word) > 1 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz'-") == "" {
			count++
		}
	}
	return count >= 2
}

// opensBlock tells the brace of a body from that of a value.
func (f *File) opensBlock(i int) bool {
	if f.Language == Python || f.At(i) != "{" {
		return f.token(i).implied != 0
	}
	return !f.Is(i-1, "= ( , : [ ? return") && (f.Language != Go || f.token(i).start > f.token(i-1).end)
}

// enter returns the place inside the block that follows head.
func (m *messageFinder) enter(head Range, outer place) place {
	p := place{owner: outer.owner, comment: outer.comment, head: head.Start, alarming: outer.alarming}
	// A long chain of calls or branches declares nothing.
	head.End = min(head.End, head.Start+200)
	keyword := m.Find(head, "func fn function def class impl enum")
	name := ""
	switch call := m.Find(head, "( < ="); {
	case keyword == head.End && call < head.End && (outer.inClass || m.Language == TypeScript && outer.owner == "" && m.At(call) == "="):
		name = m.At(call - 1)
	case keyword == head.End:
	case m.At(keyword) == "impl":
		name = m.Implemented(Range{keyword + 1, head.End})
	case m.Language == Go && keyword == head.Start && m.At(keyword+1) == "(":
		receiver := m.Inside(keyword + 1)
		name = m.At(m.Find(receiver, "[")-1) + "." + m.At(receiver.End+1)
	case m.Kind(keyword+1) == Word:
		name = m.At(keyword + 1)
	}
	if name == "" || outer.owner != "" && !outer.inClass {
		return p
	}
	p.inClass = keyword < head.End && m.Is(keyword, "class impl enum")
	p.owner = strings.TrimPrefix(outer.owner+"."+name, ".")
	p.alarming = p.alarming || holdsAny(name, "error exception warning")
	comment := m.Above(head.Start, "/")
	if m.Language == Python {
		comment = m.Value(m.Find(Range{head.Start, len(m.tokens)}, "{") + 1)
	}
	comment, _, _ = strings.Cut(strings.TrimSpace(comment), "\n\n")
	comment, _, _ = strings.Cut("\n"+comment, "\n@")
	p.comment = cmp.Or(strings.TrimSpace(comment), p.comment)
	return p
}

// Implemented returns the name of the type in the head of a Rust impl block, which starts after that keyword.
func (f *File) Implemented(head Range) (name string) {
	head.End = f.Find(head, "where {")
	angles := 0
	for i := head.Start; i < head.End; i = f.Next(i) {
		if angles = f.angles(i, angles); angles == 0 && f.Kind(i) == Word {
			name = f.At(i)
		}
	}
	return name
}

// excerpt returns the lines around the strings from first to last of a statement; "" in minified code.
func (f *File) excerpt(s Range, first, last, head int) string {
	near := func(i int) bool { return i >= 0 && f.Line(first)-f.Line(i) <= linesBefore }
	from := first
	if near(head) {
		from = head
	} else if near(s.Start) {
		from = s.Start
	}
	if f.Line(s.End-1)-f.Line(first) <= linesAfter {
		last = s.End - 1
		if closing := f.Find(Range{s.End, s.End + 2}, "}"); from == head && closing < s.End+2 {
			last = closing
		}
	}
	start, end := int(f.token(from).start), int(f.token(last).end)
	before, after := f.Text[max(0, start-minifiedLine):start], f.Text[end:min(len(f.Text), end+minifiedLine)]
	if len(before) == minifiedLine && !strings.Contains(before, "\n") || len(after) == minifiedLine && !strings.Contains(after, "\n") {
		return ""
	}
	// The comment above a declaration is its owner's, and is told apart.
	if comments := f.Comments(from); f.token(from).first && (from != head || f.Is(from, "if elif else except")) {
		for i := len(comments) - 1; i >= max(0, len(comments)-linesBefore) && !comments[i].Detached && !comments[i].Trailing; i-- {
			start = strings.LastIndex(f.Text[:start], comments[i].Text)
		}
	}
	lines := strings.Split(f.Text[markdown.LineStart(f.Text, start):markdown.LineEnd(f.Text, end)], "\n")
	if slices.ContainsFunc(lines, func(line string) bool { return len(line) > minifiedLine }) {
		return ""
	}
	return strings.Join(markdown.Dedent(lines[:min(len(lines), 2*linesBefore+linesAfter)]), "\n")
}
