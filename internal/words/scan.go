package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// longestToken drops hashes and encoded blobs, which nobody types.
	longestToken = 80
	// longestPath keeps the whole of os.path.join but not of every URL.
	longestPath = 5
)

// Scan calls visit for each token of text. A word comes before its parts, and
// a whole after its last word. Stop words are included.
func Scan(text string, visit func(Token)) {
	s := scanner{text: text, visit: visit, buf: make([]byte, 0, 128)}
	for i := 0; i < len(text); {
		switch class, size := classAt(text, i); class {
		case spaced:
			i = s.path(i)
		case unspaced:
			i = s.unspacedRun(i)
		default:
			i += size
		}
	}
}

type scanner struct {
	text  string
	visit func(Token)
	buf   []byte // the folded words of the current path, end to end
	spare []byte
}

type class uint8

const (
	separator class = iota
	spaced          // a letter or digit of a script that spaces its words
	unspaced
	mark
)

func classAt(text string, i int) (class, int) {
	if i >= len(text) {
		return separator, 0
	}
	if c := text[i]; c < utf8.RuneSelf {
		if isLetter(c) || isDigit(c) {
			return spaced, 1
		}
		return separator, 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	switch {
	case unicode.IsMark(r), r == 'ﾞ', r == 'ﾟ':
		return mark, size
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		return separator, size
	case r >= 0xE00 && (r == 'ー' || r == 'ｰ' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer)):
		return unspaced, size
	}
	return spaced, size
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

func (s *scanner) emit(text []byte, start, end int, role Role) {
	if len(text) > 0 && len(text) <= longestToken {
		s.visit(Token{Text: text, Start: start, End: end, Role: role})
	}
}

// path scans identifiers joined by dots, slashes or colons.
func (s *scanner) path(start int) int {
	s.buf = s.buf[:0]
	end := s.identifier(start)
	count := 1
	for next := s.joined(end, false); next > 0; next = s.joined(end, false) {
		end = s.identifier(next)
		count++
	}
	if count > 1 && count <= longestPath {
		s.emit(s.buf, start, end, Whole)
	}
	return end
}

// identifier scans words joined by underscores or hyphens.
func (s *scanner) identifier(start int) int {
	from := len(s.buf)
	end := s.word(start)
	count := 1
	for next := s.joined(end, true); next > 0; next = s.joined(end, true) {
		end = s.word(next)
		count++
	}
	if count > 1 {
		s.emit(s.buf[from:], start, end, Whole)
	}
	return end
}

// joined returns where the next word starts if punctuation at i ties it to the
// one before, or else 0.
func (s *scanner) joined(i int, tight bool) int {
	text := s.text
	if i+1 >= len(text) {
		return 0
	}
	next := i + 1
	switch c := text[i]; {
	case tight && c == '_', !tight && c == ':':
		if text[next] == c {
			next++
		}
	case tight && c == '-', !tight && (c == '.' || c == '/'):
	default:
		return 0
	}
	if class, _ := classAt(text, next); class != spaced {
		return 0
	}
	return next
}

// word scans one word, appends it to buf, and returns where it ends.
func (s *scanner) word(start int) int {
	text, from := s.text, len(s.buf)
	end, plain, ascii := start, true, true
scan:
	for end < len(text) {
		c := text[end]
		switch {
		case isLower(c):
		case isUpper(c):
			plain = plain && end == start
		case isDigit(c):
			plain = false
		case c == '.' && isDigit(text[end-1]) && end+1 < len(text) && isDigit(text[end+1]):
		case c < utf8.RuneSelf:
			break scan
		default:
			class, size := classAt(text, end)
			if class != spaced && class != mark {
				break scan
			}
			ascii = false
			end += size - 1
		}
		end++
	}
	if end-start > 1 && text[start]|0x20 == 'v' && isNumber(text[start+1:end]) {
		s.buf = append(s.buf, text[start+1:end]...)
	} else {
		s.buf = appendFolded(s.buf, text[start:end])
	}
	suffix := languageSuffix(text, start, end)
	s.buf = append(s.buf, suffix...)
	s.emit(s.buf[from:], start, end+len(suffix), Word)
	if !plain && ascii && end-start <= longestToken && !isName(s.buf[from:]) {
		s.parts(start, end)
	}
	if suffix != "" {
		return end + len(suffix)
	}
	return end + contraction(text[end:])
}

func isNumber(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) && text[i] != '.' {
			return false
		}
	}
	return true
}

// languageSuffix returns the "++" of C++ or the "#" of C# that follows a word.
// The counter in i++ and the anchor in a#b get none.
func languageSuffix(text string, start, end int) string {
	if end == len(text) || text[end] != '+' && text[end] != '#' {
		return ""
	}
	switch word, rest := strings.ToLower(text[start:end]), text[end:]; {
	case strings.HasPrefix(rest, "++") && (word == "c" || word == "g" || word == "clang" || word == "libc" || word == "libstdc" || word == "notepad"):
		return "++"
	case rest[0] == '#' && (word == "c" || word == "f" || word == "q") && (len(rest) == 1 || !isLetter(rest[1])):
		return "#"
	}
	return ""
}

// contraction returns the length of a leading 's, 't, 'll or the like.
func contraction(rest string) int {
	var after string
	switch {
	case strings.HasPrefix(rest, "'"):
		after = rest[1:]
	case strings.HasPrefix(rest, "’"):
		after = rest[len("’"):]
	default:
		return 0
	}
	n := 0
	for n < len(after) && isLetter(after[n]) {
		n++
	}
	switch strings.ToLower(after[:n]) {
	case "s", "t", "d", "m", "re", "ll", "ve":
		return len(rest) - len(after) + n
	}
	return 0
}

// parts emits the humps and numbers inside an ASCII word, and the release
// series of a version.
func (s *scanner) parts(start, end int) {
	text := s.text
	if digits := strings.TrimLeft(text[start:end], "vV"); isNumber(digits) {
		if strings.Count(digits, ".") == 2 {
			s.spare = append(s.spare[:0], digits[:strings.LastIndexByte(digits, '.')]...)
			s.emit(s.spare, start, end, Part)
		}
		return
	}
	from := start
	for i := start + 1; i <= end; i++ {
		if i < end && !startsPart(text[:end], i) {
			continue
		}
		if i-from < end-start && (i-from > 1 || isDigit(text[from])) {
			s.spare = appendFolded(s.spare[:0], text[from:i])
			s.emit(s.spare, from, i, Part)
		}
		from = i
	}
}

func startsPart(word string, i int) bool {
	before, c := word[i-1], word[i]
	switch {
	case isLetter(before) != isLetter(c):
		return true
	case !isUpper(c):
		return false
	case isLower(before):
		return true
	}
	// The last capital of HTTPServer starts a part; that of URLs does not.
	return i+1 < len(word) && isLower(word[i+1]) && word[i+1:] != "s"
}

// unspacedRun emits each pair of neighbouring characters, and each character.
func (s *scanner) unspacedRun(start int) int {
	s.buf = s.buf[:0]
	previous, i := -1, start
	for {
		class, size := classAt(s.text, i)
		if class != unspaced {
			return i
		}
		end := i + size
		for class, size = classAt(s.text, end); class == mark; class, size = classAt(s.text, end) {
			end += size
		}
		from := len(s.buf)
		s.buf = appendComposed(s.buf, s.text[i:end])
		if previous >= 0 {
			s.emit(s.buf, previous, end, Word)
		}
		if previous < 0 && class != unspaced {
			s.emit(s.buf, i, end, Word)
		} else {
			s.emit(s.buf[from:], i, end, Character)
		}
		s.buf = append(s.buf[:0], s.buf[from:]...)
		previous, i = i, end
	}
}
