// Package words turns text into search terms, as programmers type them.
//
// Case and accents are folded and English words are stemmed. An identifier
// gives its parts and its whole, and the whole forgets its punctuation, so that
// every spelling of one name meets:
//
//	atomic_write_json   atom write json atomicwritejson
//	atomicWriteJSON     atomicwritejson atom write json
//	net/http            net http nethttp
//	C, C++, C#          c c++ c#
//	v1.0.21             1.0.21 1.0
//	异步任务            异步 步任 任务
//
// Scripts written without spaces give overlapping pairs of characters, which
// finds any stretch of a sentence without a dictionary. Start with [Terms], or [Scan] for positions.
package words

// Role says how a token relates to the text it came from.
type Role uint8

const (
	// Word is a run of letters and digits, a version, or a pair of characters
	// in an unspaced script. Words, in order, are the text as it is read.
	Word Role = iota
	// Part lies inside a word: a hump of camelCase, the digits of sha256.
	Part
	// Whole spans several words joined by punctuation: os.path.join.
	Whole
	// Character is one character of a longer run in an unspaced script. It is
	// indexed so that a query of a single character finds it.
	Character
)

// Token is one folded, unstemmed piece of text.
type Token struct {
	Text       []byte // valid only until the visit returns
	Start, End int    // byte offsets in the scanned text
	Role       Role
}

// Term returns the token's search term.
func (t Token) Term() string { return Stem(string(t.Text)) }

// IsStop reports whether the token is a stop word.
func (t Token) IsStop() bool { return len(t.Text) <= longestStop && IsStop(string(t.Text)) }

// Terms returns the search terms of text in order, repeats included: folded,
// stemmed, without stop words, identifiers both whole and in parts.
func Terms(text string) []string {
	return collect(text, func(r Role) bool { return r != Character })
}

// Words is like [Terms] but gives one term for each word as it is read, so
// "asyncio.TaskGroup" is asyncio and taskgroup. Use it to count how much of a
// topic a text holds.
func Words(text string) []string {
	return collect(text, func(r Role) bool { return r == Word })
}

func collect(text string, wanted func(Role) bool) []string {
	var terms []string
	Scan(text, func(t Token) {
		if wanted(t.Role) && !t.IsStop() {
			terms = append(terms, t.Term())
		}
	})
	return terms
}
