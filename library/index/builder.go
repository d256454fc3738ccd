package index

import (
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
)

// builder makes one segment from documents given in the order of their paths.
type builder struct {
	info      segmentInfo
	records   [][]byte
	texts     [][]byte
	rows      []byte
	lists     map[string]*termList // by whole key
	spellings map[string]spelling  // spares stemming a word twice
	touched   []*termList
}

type termList struct {
	index.Postings
	count int // in the field being read
}

type spelling struct {
	list *termList
	stop bool
}

func newBuilder() *builder {
	return &builder{lists: map[string]*termList{}, spellings: map[string]spelling{}}
}

func (b *builder) list(key Key, value string) *termList {
	name := string(rune(key)) + value
	list := b.lists[name]
	if list == nil {
		list = new(termList)
		b.lists[name] = list
	}
	return list
}

// add indexes a document. Without keepText, readers go to the file for its text.
func (b *builder) add(doc document, keepText bool) {
	number := len(b.records)
	b.list(byFile, fileKey(doc.File.Path)).Add(number, stampOf(doc.File))
	if doc.Problem != "" {
		b.list(byProblem, "").Add(number, nil)
	}
	if !doc.Unreadable {
		for field := range FieldCount {
			doc.lengths[field] = b.addField(number, field, strings.ReplaceAll(library.WithoutCitations(doc.text[field]), library.NoteMark, ""))
		}
		b.addNames(number, doc.Entry)
		b.addAbout(number, doc.Entry)
	}
	var text index.Encoder
	if keepText {
		text.String(doc.text[:]...)
	}
	b.records, b.texts = append(b.records, doc.encode()), append(b.texts, text)
	b.rows = doc.row().appendTo(b.rows)
	b.info.entries++
	b.info.totals.count(doc.Entry, 1)
}

// addField indexes one field and returns its length. Stop words are indexed,
// for phrases and for queries such as "with", but add nothing to the length.
func (b *builder) addField(number int, field Field, text string) (length int) {
	if text == "" {
		return 0
	}
	b.touched = b.touched[:0]
	words.Scan(text, func(token words.Token) {
		known, ok := b.spellings[string(token.Text)]
		if !ok {
			word := string(token.Text)
			known = spelling{b.list(byTerm, words.Stem(word)), token.IsStop()}
			b.spellings[word] = known
			if IsSpelled(word) {
				b.list(bySpelling, word)
			}
		}
		if known.list.count++; known.list.count == 1 {
			b.touched = append(b.touched, known.list)
		}
		if token.Role == words.Word && !known.stop {
			length++
		}
	})
	length = max(length, 1)
	var scratch [20]byte
	for _, list := range b.touched {
		list.Add(number, Hit{field, list.count, length}.appendTo(scratch[:0]))
		list.count = 0
	}
	return length
}

// IsSpelled reports whether a folded word is one that can be misspelled, and so
// is listed by [View.Spellings]: numbers and pairs of Chinese characters are not.
func IsSpelled(word string) bool {
	for _, r := range word {
		if r < 'a' || r >= 0x800 {
			return false
		}
	}
	return true
}

func (b *builder) addNames(number int, e *Entry) {
	add := func(key Key, value string) {
		if value != "" {
			b.list(key, value).Add(number, nil)
		}
	}
	add(ByID, Normal(e.ID))
	add(ByTitle, Normal(e.Title))
	add(ByKind, string(e.Kind))
	add(ByDomain, Normal(e.Domain))
	add(ByType, Normal(e.Type))
	for _, tag := range e.Tags {
		add(ByTag, Normal(tag))
	}
	for _, handle := range e.Handles() {
		add(ByHandle, handle)
	}
	for _, link := range e.Links {
		add(ByLink, link.Handle())
	}
}

// addAbout indexes the words that say what an entry is about, each with the
// size of the shortest title or topic that holds it.
func (b *builder) addAbout(number int, e *Entry) {
	sizes := map[string]int{}
	note := func(term string, size int) {
		if known, ok := sizes[term]; !ok || size < known {
			sizes[term] = size
		}
	}
	add := func(text string, isSubject bool) {
		topic, size := question.Words(text), math.MaxUint8
		if isSubject {
			size = min(size, len(topic))
			b.list(ByTopic, question.Key(text)).Add(number, nil)
		}
		for i, word := range topic {
			note(word.Term, size)
			if i > 0 && isSubject {
				note(question.Joined(topic[i-1], word), size)
			}
		}
	}
	for _, subject := range e.Subjects() {
		add(subject.Name, true)
	}
	for _, text := range slices.Concat(e.Keywords, e.Tags, e.Headings) {
		add(text, false)
	}
	for term, size := range sizes {
		b.list(byAbout, term).Add(number, []byte{byte(size)})
	}
}

// Subjects returns the entry's topics, and its title as one more.
func (e *Entry) Subjects() []library.Topic {
	if len(e.Topics) > 0 && e.Topics[0].Name != e.Title {
		title := e.Topics[0]
		title.Name = e.Title
		return append(slices.Clip(e.Topics), title)
	}
	return e.Topics
}

func (b *builder) writeTo(out io.Writer) (segmentInfo, error) {
	writer := table.NewWriter(out)
	for number, record := range b.records {
		writer.Add(recordKey.numbered(number), record)
	}
	for number, text := range b.texts {
		writer.Add(textKey.numbered(number), text)
	}
	addRows(writer, b.rows)
	for _, key := range slices.Sorted(maps.Keys(b.lists)) {
		writer.Add([]byte(key), b.lists[key].Bytes)
	}
	var err error
	b.info.root, err = writer.Finish()
	return b.info, err
}

func addRows(writer *table.Writer, rows []byte) {
	number := 0
	for block := range slices.Chunk(rows, rowsPerBlock*rowSize) {
		writer.Add(rowsKey.numbered(number), block)
		number++
	}
}
