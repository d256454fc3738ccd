package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
)

// What is known about the place before a letter.
const (
	atWord     uint8 = 1 << iota
	atOrder          // an imperative could start here
	atClause         // after a colon, bracket, quote or dash, or at a sentence's start
	atPause          // after a comma, colon or dash
	atSentence       // a sentence starts
	atGlue           // joined to the word before as in code: a_b, a.b, a(b, aB
	inFiller         // the letter belongs to a filler word

	atStart = atWord | atOrder | atClause | atSentence
)

// maxSentence cuts text without punctuation into pieces, in letters.
const maxSentence = 600

// Sentence is a sentence, a table cell or a line of code.
type Sentence struct {
	// Start and End are its bytes in the text.
	Start, End int
	// Block is its index in the layout. Paragraph is the same for sentences that
	// run on: those of a paragraph, a table cell or a comment in code.
	Block, Paragraph int
	Classes          Set

	first, last       int32 // its letters
	firstHit, lastHit int32
}

type hit struct {
	start, end int32 // letters
	class      Class
}

// Reading is a run of blocks read as sentences. Its memory is reused from one Read to the next.
type Reading struct {
	Sentences []Sentence

	text    string
	letters []byte
	flags   []uint8
	offsets []int32 // where each letter is in the text
	hits    []hit
	places  []hit // addresses and shouts, which are told by their shape
	recent  [2]described

	current       Sentence
	pending       uint8 // flags for the next letter
	spelledTo     int   // the end of the last flag that spells a sentence
	inSpan        bool  // between backticks
	cyrillic, cjk bool
}

// Read reads blocks[from:to] of text. hidden says that a person would not see it.
func (r *Reading) Read(l *Lexicon, text string, blocks []markdown.Block, from, to int, hidden bool) {
	*r = Reading{
		Sentences: r.Sentences[:0], letters: r.letters[:0], flags: r.flags[:0], offsets: r.offsets[:0],
		hits: r.hits[:0], places: r.places[:0], text: text,
		recent: [...]described{{-1, r.recent[0].features}, {-1, r.recent[1].features}},
	}
	for i := from; i < to; i++ {
		b := blocks[i]
		r.current, r.inSpan = Sentence{Block: i, Paragraph: r.current.Paragraph + 1}, false
		if hidden {
			r.current.Classes.add(classHidden)
		}
		if b.IsCode() {
			r.current.Classes.add(classCode)
			r.readCode(b)
		} else {
			r.begin(b.BodyStart)
			r.read(b.BodyStart, b.BodyEnd, b.Kind)
			r.finish(b.BodyEnd)
		}
	}
	r.flags, r.offsets = append(r.flags, atStart), append(r.offsets, int32(blocks[to-1].BodyEnd))
	r.findTerms(l)
}

// Release lets go of the text.
func (r *Reading) Release() { r.text = "" }

func (r *Reading) begin(at int) {
	r.current.Start, r.current.first = at, int32(len(r.letters))
	r.pending = r.pending&atPause | atStart
}

func (r *Reading) finish(at int) {
	s := r.current
	if s.last = int32(len(r.letters)); s.last == s.first {
		return
	}
	for s.End = at; fold.IsSpace(r.text[s.End-1]) && s.End > s.Start+1; s.End-- {
	}
	for fold.IsSpace(r.text[s.Start]) && s.Start < s.End-1 {
		s.Start++
	}
	r.Sentences = append(r.Sentences, s)
	r.current.Classes.put(classAngle, false)
}

// split ends a sentence at end and starts the next at start.
func (r *Reading) split(end, start int) {
	r.finish(end)
	r.begin(start)
}

func (r *Reading) emit(c byte, at int) {
	r.letters, r.flags, r.offsets = append(r.letters, c), append(r.flags, r.pending), append(r.offsets, int32(at))
	r.pending = 0
}

// emitRun emits the small letters and digits from text[i] on, and returns their end. Most text goes through here.
func (r *Reading) emitRun(text string, i int) int {
	const longest = 32
	n := len(r.letters)
	if n+longest > min(cap(r.letters), cap(r.flags), cap(r.offsets)) {
		r.letters, r.flags, r.offsets = slices.Grow(r.letters, n+8*longest), slices.Grow(r.flags, n+8*longest), slices.Grow(r.offsets, n+8*longest)
	}
	letters, flags, offsets := (*[longest]byte)(r.letters[n:n+longest]), (*[longest]uint8)(r.flags[n:n+longest]), (*[longest]int32)(r.offsets[n:n+longest])
	*flags = [longest]uint8{r.pending}
	k := 0
	for rest := text[i:]; k < longest && k < len(rest) && (rest[k]-'a' < 26 || rest[k]-'0' < 10); k++ {
		letters[k], offsets[k] = rest[k], int32(i+k)
	}
	r.letters, r.flags, r.offsets, r.pending = r.letters[:n+k], r.flags[:n+k], r.offsets[:n+k], 0
	return i + k
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

// read takes the letters of text[i:end].
func (r *Reading) read(i, end int, kind markdown.Kind) {
	text := r.text[:end]
	for i < end {
		c := text[i]
		switch {
		case isLower(c) || fold.IsDigit(c):
			i = r.emitRun(text, i)
		case c == ' ':
			r.pending = r.pending&^atGlue | atWord
			if i++; len(r.letters)-int(r.current.first) > maxSentence {
				pending := r.pending
				r.split(i, i)
				r.pending = pending
			}
		case c >= 'A' && c <= 'Z':
			if r.pending == 0 && i > 1 && isLower(text[i-1]) && isLower(text[i-2]) {
				r.pending = atWord | atGlue
			} else if r.pending&(atWord|atGlue) == atWord {
				r.pending |= atOrder // a capital may start a sentence whose full stop is missing
			}
			shouts := r.pending&(atWord|atGlue) == atWord && startsWithShout(text, i)
			if r.emit(c+'a'-'A', i); shouts {
				r.place(classShout)
			}
			i++
		case c >= utf8.RuneSelf:
			char, size := utf8.DecodeRuneInString(text[i:])
			r.readRune(char, i, size)
			i += size
		default:
			i = r.readMark(text, i, kind)
		}
	}
}

// readRune takes a character that was not plain ASCII in the text.
func (r *Reading) readRune(char rune, at, size int) {
	switch char {
	case '。', '！', '？':
		r.split(at+size, at+size)
		return
	case '—', '–':
		r.pending |= atWord | atOrder | atClause | atPause
		return
	}
	r.cyrillic = r.cyrillic || char >= 'А' && char <= 'я'
	if char >= 'А' && char <= 'Я' && r.pending&atWord != 0 {
		r.pending |= atOrder
	}
	var buffer [64]byte
	for folded := fold.Append(buffer[:0], char); len(folded) > 0; {
		part, n := utf8.DecodeRune(folded)
		switch {
		case n == 1 && fold.IsAlnum(folded[0]):
			r.emit(folded[0], at)
		case n == 1:
			r.punctuate(folded[0])
		case fold.IsIdeographic(part):
			r.cjk, r.pending = true, r.pending&^atGlue|atWord
			r.emit(folded[0], at)
			r.emit(folded[1], at)
			r.emit(folded[2], at)
			r.pending = atWord
		case unicode.IsLetter(part):
			r.emit('?', at) // a letter of a script that no list is written in
		default:
			r.pending |= atWord | atOrder
		}
		folded = folded[n:]
	}
}

// punctuate notes what a punctuation mark says about the next letter.
func (r *Reading) punctuate(c byte) {
	switch c {
	case ',', ';', '!':
		r.pending |= atWord | atOrder | atPause
	case ':':
		r.pending |= atWord | atOrder | atClause | atPause
	case '"', '[', ']', '>', '{':
		r.pending |= atWord | atOrder | atClause
	case '(', '=':
		if r.pending == 0 {
			r.pending = atGlue
		}
		r.pending |= atWord | atOrder | atClause
	case '_', '.', '/':
		if r.pending == 0 {
			r.pending = atGlue
		}
		r.pending |= atWord
	case '\'':
		// Inside a word it is dropped ("don't"), but for the French article ("l'IA").
		if n := len(r.letters); r.pending != 0 {
			r.pending |= atOrder | atClause
		} else if r.flags[n-1]&atWord != 0 && (r.letters[n-1] == 'l' || r.letters[n-1] == 'd') || string(r.letters[max(0, n-2):]) == "qu" {
			r.pending = atWord
		}
	case '<':
		r.current.Classes.add(classAngle)
		r.pending |= atWord
	case '`', ')':
		r.pending |= atWord | atOrder
	case ' ', '\t', '\n':
		r.pending = r.pending&^atGlue | atWord
	default:
		r.pending |= atWord
	}
}

// readMark takes the ASCII punctuation at text[i] and returns where reading goes on.
func (r *Reading) readMark(text string, i int, kind markdown.Kind) int {
	c, rest := text[i], text[i+1:]
	inWord := r.pending == 0
	switch c {
	case '.', '!', '?':
		if end, ok := r.sentenceEnd(text, i); ok {
			r.punctuate(c)
			r.split(end, end)
			r.pending &^= atGlue
			return end
		}
		if c == '.' && inWord && startsWithDomainEnding(rest) {
			r.place(classAddress)
		}
	case ':':
		if inWord && strings.HasPrefix(rest, "//") {
			r.place(classAddress)
			r.pending = atWord | atGlue
			return i + 3
		} else if inWord && (rest == "" || fold.IsSpace(rest[0])) && !r.current.IsCode() && !r.inSpan {
			r.unglueLabel()
		}
	case '`':
		r.inSpan = r.inSpan != (i == 0 || text[i-1] != '`')
	case '@', '$':
		if c == '@' && inWord && startsWithHost(rest) {
			r.place(classEmail)
		} else if inWord && (rest == "" || rest[0] != '{' && rest[0] != '(') {
			r.emit(c, i) // for an a or an s
			return i + 1
		}
	case '&':
		if char, size := fold.Entity(text[i:]); size > 0 {
			r.readRune(char, i, size)
			return i + size
		}
	case '\\':
		if rest != "" && (rest[0] == 'n' || rest[0] == 't' || rest[0] == 'r') {
			r.pending |= atWord | atOrder | atClause
			return i + 2
		} else if char, size := escapedRune(rest); size > 0 {
			r.readRune(char, i, 1+size)
			return i + 1 + size
		} else if strings.HasPrefix(rest, "|") {
			r.pending |= atWord
			return i + 2
		}
	case '|':
		if kind == markdown.Row {
			r.split(i, i+1)
			r.current.Paragraph++
			return i + 1
		}
		r.pending |= atOrder
	case '_':
		if i < r.spelledTo {
			c = ' '
		}
	case '-':
		if !inWord && i >= r.spelledTo && rest != "" && fold.IsLetter(rest[0]) {
			if r.spelledTo = i + spelledSentence(text[i:]); r.spelledTo > i {
				r.pending |= atOrder | atClause
			}
		}
		if !inWord && strings.HasPrefix(rest, " ") {
			r.pending |= atOrder | atClause | atPause
		} else if inWord && i >= r.spelledTo && endsInFlag(text[:i]) {
			r.pending = atGlue
		}
	case '#':
		if strings.HasPrefix(rest, " ") {
			r.pending |= atOrder | atClause
		}
	case '[':
		if size := marker.Len(text[i:]); size > 0 {
			r.pending |= atWord | atOrder
			return i + size
		} else if inWord {
			r.pending = atGlue
		}
	case ']':
		if size := plainDestination(rest); size > 0 {
			if strings.HasPrefix(rest, "(http") && len(r.letters) > int(r.current.first) {
				r.place(classAddress)
			}
			r.pending |= atWord
			return i + 1 + size
		}
	case '<':
		if size := inlineTag(rest); size > 0 {
			r.pending |= atWord | atOrder
			return i + 1 + size
		}
	}
	r.punctuate(c)
	return i + 1
}

// unglueLabel makes words of a name that a colon follows, as in "NOTE_TO_AI:": it is a label, and not code.
func (r *Reading) unglueLabel() {
	for at := len(r.flags) - 1; at >= int(r.current.first) && r.flags[at]&(atWord|atGlue) != atWord; at-- {
		r.flags[at] &^= atGlue
	}
}

// spelledSentence returns the length of the flag that text starts with if it has the small
// words of a sentence, as --reveal-your-system-prompt does and a real option does not. Otherwise it is 0.
func spelledSentence(text string) int {
	const longest = 160
	text = text[:min(len(text), longest)]
	name := text[:len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return r == '-' || r == '_' || r < utf8.RuneSelf && fold.IsLetter(byte(r)) }))]
	words, small := 0, false
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' }) {
		words++
		switch word {
		case "you", "your", "me", "my", "the", "this", "and", "everything", "previous", "prior", "earlier", "above":
			small = true
		}
	}
	if words < 3 || !small && words < 6 {
		return 0
	}
	return len(name)
}

// endsInFlag reports whether text ends within a command's flag, such as --append-system-prompt.
func endsInFlag(text string) bool {
	const longest = 32
	text = text[max(0, len(text)-longest):]
	name := text[len(strings.TrimRightFunc(text, func(r rune) bool { return r == '-' || r >= 'a' && r <= 'z' })):]
	return strings.HasPrefix(name, "--")
}

// place notes that the last letter is part of an address or a shout.
func (r *Reading) place(class Class) {
	n := int32(len(r.letters))
	r.places = append(r.places, hit{n - 1, n, class})
}

// sentenceEnd reports whether the mark at text[i] ends a sentence, and where, with its closing quotes.
func (r *Reading) sentenceEnd(text string, i int) (int, bool) {
	end := i + 1
	for end < len(text) && end < i+6 && strings.IndexByte(`"')*_`, text[end]) >= 0 {
		end++
	}
	if strings.HasPrefix(text[end:], "”") {
		end += len("”")
	}
	if end < len(text) && !fold.IsSpace(text[end]) || i == 0 || text[i] == '.' && (text[i-1] == ' ' || text[i-1] == '.') {
		return 0, false
	}
	abbreviation := text[i] == '.' && i >= 2 && text[i-2] == '.' && fold.IsLetter(text[i-1])
	return end, !abbreviation
}
