// Package topic says whether a text is about a topic. Package site uses it to
// choose pages and package compose to choose passages, so the two agree.
//
// [Parse] splits a topic into words, [Topic.Match] finds them in a text in any
// spelling, and [Topic.Assess] judges a whole page by where they stand.
package topic

import (
	"iter"
	"math/bits"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/words"
)

// MaxWords is how many of a topic's words are matched.
const MaxWords = 32

// Set holds some of a topic's words, by position.
type Set uint32

// Len returns the number of words in the set.
func (s Set) Len() int { return bits.OnesCount32(uint32(s)) }

// Has reports whether the set holds the word at position i.
func (s Set) Has(i int) bool { return s&(1<<i) != 0 }

// All yields the positions of the set's words.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(bits.TrailingZeros32(uint32(s))); s &= s - 1 {
		}
	}
}

// Weights says how much each of a topic's words counts. They sum to one.
type Weights [MaxWords]float64

// Of returns the share of the topic that a set of its words makes up.
func (w *Weights) Of(s Set) float64 {
	var sum float64
	for i := range s.All() {
		sum += w[i]
	}
	return sum
}

// Topic is a parsed topic. It never changes, and is safe for concurrent use.
type Topic struct {
	text  string
	words []string // folded; each character of an unspaced script is a word

	required     Set // a source must hold these
	glue         Set // stop words: they count only beside their neighbours, as in "on conflict"
	implied      Set // named by the source as a whole, so its pages need not repeat them
	technologies Set // a source that lacks one of these is about something else
	languages    Set // the technologies that are programming languages
	aspects      Set // "tuning", "security": a side of the topic that its pages may not name
	concerns     Set // the aspects that they must name all the same
	everyday     Set // "software", "data": on every site
	hyphenated   Set // they count only side by side: a commit hook is no pre-commit hook
	unspaced     Set

	forms    [256][]form // by first byte
	literals []literal
}

// Parse reads a topic. It never fails: a topic without words matches nothing.
func Parse(text string) *Topic {
	t := &Topic{text: strings.Join(strings.Fields(text), " ")}
	shouted := strings.ToUpper(text) == text
	for field := range strings.FieldsSeq(text) {
		pieces := splitField(field)
		if len(pieces) == 0 && isOperator(field) {
			t.addLiteral(field)
		}
		before := t.all()
		for _, piece := range pieces {
			if isUnspaced([]rune(piece)[0]) {
				t.addUnspaced(piece)
			} else {
				t.addWord(piece, shouted)
			}
		}
		if added := t.all() &^ before; added.Len() == 2 && added&t.unspaced == 0 && strings.Contains(strings.Trim(field, "-"), "-") {
			t.hyphenated |= added
		}
	}
	t.markPairings()
	// In "error handling" and "software architecture" neither word says enough alone.
	if t.Counted().Len() == 2 && t.required&^t.aspects&^t.everyday == 0 {
		t.required, t.everyday, t.aspects = t.Counted(), t.Counted(), 0
	}
	// "best practices" and "for" are topics too, when nothing else is said.
	if t.required == 0 {
		t.required = t.all() &^ t.glue
	}
	if t.required == 0 {
		t.required, t.glue = t.all(), 0
	}
	t.addCompounds()
	t.addInitials()
	t.markTechnologies()
	return t
}

// String returns the topic as it was typed, on one line.
func (t *Topic) String() string { return t.text }

// Required returns the words that a source must hold to be about the topic.
func (t *Topic) Required() Set { return t.required }

// Counted returns the words that have weight: all but the stop words.
func (t *Topic) Counted() Set { return t.all() &^ t.glue }

// IsSubject reports whether the topic only names what its source is about as a
// whole, as a bare package name does.
func (t *Topic) IsSubject() bool { return t.required != 0 && t.required&^t.implied == 0 }

// IsForeign reports whether the topic is written in more than English's letters.
func (t *Topic) IsForeign() bool {
	return strings.ContainsFunc(t.text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
}

// HasInitial reports whether one of the required words starts with a lower-case letter.
func (t *Topic) HasInitial(letter string) bool {
	for i := range t.required.All() {
		if strings.HasPrefix(t.words[i], letter) {
			return true
		}
	}
	return false
}

// Within returns the topic as seen from a source about subject: on a site
// titled "PostgreSQL 15", "postgres advisory locks" asks for advisory locks.
func (t *Topic) Within(subject string) *Topic {
	if t.technologies != 0 {
		subject += "\n" + aliasesIn(subject)
	}
	return t.implying(t.Match(subject).Words)
}

func (t *Topic) implying(implied Set) *Topic {
	if implied&^t.implied == 0 {
		return t
	}
	within := *t
	within.implied |= implied
	if rest := t.required &^ implied; rest != 0 {
		within.required = rest
	}
	return &within
}

// Weights weighs the words by their rarity among total texts, of which
// holding[i] hold word i. With no texts, required words count alike.
func (t *Topic) Weights(total int, holding *[MaxWords]int) Weights {
	var weights Weights
	var sum float64
	for i := range t.Counted().All() {
		weight := 1.0
		if total > 0 {
			weight = rarity(total, holding[i])
		}
		switch {
		case t.aspects.Has(i) && t.required&^t.aspects != 0:
			weight *= 0.6
		case t.required.Has(i):
		case t.implied.Has(i):
			weight *= 0.15
		default:
			weight *= 0.3
		}
		if t.unspaced.Has(i) {
			weight /= 2
		}
		weights[i] = weight
		sum += weight
	}
	for i := range t.Counted().All() {
		weights[i] /= sum
	}
	return weights
}

// Stems returns lower-case strings that a text holding word i is likely to
// contain, for sifting much text by substring before matching any.
func (t *Topic) Stems(i int) []string {
	var stems []string
	for _, forms := range t.forms {
		for _, f := range forms {
			if f.words == 1<<i {
				stems = append(stems, f.sieve)
			}
		}
	}
	for _, l := range t.literals {
		if l.words.Has(i) {
			stems = append(stems, l.text)
		}
	}
	return stems
}

func (t *Topic) all() Set { return Set(1<<len(t.words) - 1) }

// add appends a word and returns it as a set, which is empty if the topic is full.
func (t *Topic) add(word string) Set {
	if len(t.words) == MaxWords {
		return 0
	}
	t.words = append(t.words, word)
	return 1 << (len(t.words) - 1)
}

func (t *Topic) addLiteral(text string) {
	word := t.add(text)
	t.required |= word
	t.literals = append(t.literals, literal{text: text, words: word})
}

func (t *Topic) addWord(typed string, shouted bool) {
	folded := words.Fold(strings.ReplaceAll(typed, "_", ""))
	word := t.add(folded)
	if word == 0 || folded == "" {
		return
	}
	f := newForm(folded, word)
	if parts := strings.FieldsFunc(words.Fold(typed), func(r rune) bool { return r == '_' }); len(parts) > 1 {
		f.sieve = parts[0] + "_" + parts[1][:min(3, len(parts[1]))]
	}
	switch {
	case words.IsStop(typed) || words.IsStop(folded) && !isKeyword(typed, shouted):
		t.glue |= word
		f.exact = true
	case words.IsStop(folded):
		t.required |= word
		f.exact, f.capitals = true, true
	case !isVersion(folded) && (!isGeneric(f.stem) || len(typed) > 4 && isKeyword(typed, false)):
		t.required |= word
		f.acronym = len(typed) >= 3 && len(typed) <= 5 && isKeyword(typed, false)
		if isEveryday(f.stem) {
			t.everyday |= word
		}
		if isAspect(f.stem) && !isKeyword(typed, false) {
			t.aspects |= word
			if isConcern(f.stem) {
				t.concerns |= word
			}
		}
	}
	t.addForm(f)
	for _, other := range otherSpellings(f.stem) {
		t.addForm(newForm(other, word))
	}
}

// isKeyword tells SQL's WITH from English's, and __all__ from "all".
func isKeyword(typed string, shouted bool) bool {
	return len(typed) > 1 && !shouted && strings.ToUpper(typed) == typed
}

// addUnspaced adds a run of Chinese, Japanese or Thai. Without a dictionary its
// words are unknown, so a character counts as found where it stands beside
// either of its neighbours.
func (t *Topic) addUnspaced(run string) {
	for _, phrase := range withoutParticles(run) {
		characters := strings.Split(phrase, "")
		var previous Set
		for i, character := range characters {
			word := t.add(character)
			t.required |= word
			t.unspaced |= word
			if len(characters) == 1 {
				t.literals = append(t.literals, literal{text: character, words: word})
			} else if i > 0 && word != 0 {
				t.literals = append(t.literals, literal{text: characters[i-1] + character, words: previous | word, whole: len(characters) == 2})
			}
			previous = word
		}
	}
}

// markPairings makes one term of "many to many" and "end to end", which "one to many" is not.
func (t *Topic) markPairings() {
	for i := 2; i < len(t.words); i++ {
		if t.glue.Has(i-1) && t.words[i] == t.words[i-2] {
			pair := Set(5) << (i - 2)
			t.hyphenated, t.required, t.glue = t.hyphenated|pair, t.required|pair, t.glue&^pair
		}
	}
}

// addCompounds lets "sub-commands" find "subcommands", and "regular expression" find "regex".
func (t *Topic) addCompounds() {
	for i := 1; i < len(t.words); i++ {
		pair := Set(3) << (i - 1)
		if pair&t.unspaced != 0 {
			continue
		}
		f := newForm(t.words[i-1]+t.words[i], pair)
		f.solid = true
		t.addForm(f)
		for _, other := range otherSpellings(f.stem) {
			t.addForm(newForm(other, pair))
		}
	}
}

// addInitials lets "write-ahead logging" find WAL.
func (t *Topic) addInitials() {
	for start := range t.words {
		var initials []byte
		var run Set
		for i := start; i < min(start+4, len(t.words)) && t.words[i] != "" && isLower(t.words[i][0]); i++ {
			initials, run = append(initials, t.words[i][0]), run|1<<i
			if len(initials) >= 3 && !t.glue.Has(start) && !t.glue.Has(i) && !words.IsStop(string(initials)) {
				t.addForm(form{word: string(initials), prefix: string(initials[:1]), words: run, capitals: true})
			}
		}
	}
}

func (t *Topic) addForm(f form) {
	if f.prefix != "" {
		t.forms[f.prefix[0]] = append(t.forms[f.prefix[0]], f)
	}
}

// splitField cuts a space-free piece of a topic at its punctuation. It keeps
// lru_cache, C++ and 2.0 whole, and parts Go语言 where the script changes.
func splitField(field string) []string {
	field = strings.TrimSuffix(strings.TrimSuffix(field, "'s"), "’s")
	runes := []rune(field)
	var pieces []string
	for i := 0; i < len(runes); {
		if !isWordRune(runes[i]) {
			i++
			continue
		}
		start, unspaced := i, isUnspaced(runes[i])
		for i++; i < len(runes); i++ {
			r := runes[i]
			decimal := r == '.' && i+1 < len(runes) && unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1])
			if !decimal && (r != '_' && !isWordRune(r) || isUnspaced(r) != unspaced) {
				break
			}
		}
		if !unspaced {
			i += languageSuffix(string(runes[start:i]), string(runes[i:]))
		}
		pieces = append(pieces, string(runes[start:i]))
	}
	return pieces
}

// languageSuffix returns the length of the "++" or "#" that makes C into C++ or C#.
func languageSuffix(word, rest string) int {
	switch {
	case len(word) != 1:
		return 0
	case strings.HasPrefix(rest, "++"):
		return 2
	case strings.HasPrefix(rest, "#"):
		return 1
	}
	return 0
}

func isOperator(field string) bool {
	return len(field) >= 2 && strings.Trim(field, "<>=!@:|&?*~#%^+-") == "" && strings.Trim(field, "-?!") != ""
}

func isVersion(word string) bool {
	return strings.Contains(word, ".") && strings.Trim(word, "v.0123456789") == ""
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func isUnspaced(r rune) bool {
	return r >= 0xE00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}
