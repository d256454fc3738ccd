package notebook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/lazy"
	"github.com/refshelf/refshelf/typeprofile/phrase"
)

// Source is a task file to draw topics from.
type Source struct {
	// Name is the file's name in the notebook.
	Name     string
	Document Document
	// Weight scales the file's topics; a target's is 1.
	Weight float64
}

// Topic is a technology, package or concept that a task's files name.
type Topic struct {
	Text string
	Kind Kind
	// Subject is the technology that the topic is, or is a part of. It may be "".
	Subject string
	// File is where the topic weighs most, and Wording how that file puts it.
	File, Wording string

	score, best float64
	// isTheme marks what follows "about" in the objective.
	isTheme bool
}

// Named is what a task's files name.
type Named struct {
	// Topics are ordered by relevance.
	Topics []Topic
	// Language is the programming language named most, or the project's, or "".
	Language string
}

// sighting is a mention with its place among the files.
type sighting struct {
	mention
	file, wording string
	weight        float64
}

// Reading stops here, so that a pasted log does not make a run slow.
const (
	maxStatements  = 2000
	maxClauseBytes = 1000
)

// FindTopics draws topics from English or Chinese text. A known Chinese term gives
// its English name, in which most documentation is written. projectLanguage is
// used where the files name no language.
func FindTopics(sources []Source, projectLanguage string) Named {
	var sightings []sighting
	for _, source := range sources {
		sightings = append(sightings, source.sightings()...)
	}
	named := Named{Language: cmp.Or(mainLanguage(sightings), projectLanguage)}
	owners := map[string]bool{}
	for _, s := range sightings {
		if s.kind != Part {
			owners[s.language], owners[cmp.Or(s.subject, s.name)] = true, true
		}
	}
	sightings = slices.DeleteFunc(sightings, func(s sighting) bool { return s.kind == Part && !owners[s.language] })
	database := mainDatabase(sightings)
	index := map[string]int{}
	for _, s := range sightings {
		topic := s.topic(named.Language, database)
		key := topicKey(topic.Text)
		if _, seen := index[key]; !seen {
			index[key] = len(named.Topics)
			named.Topics = append(named.Topics, topic)
		}
		known := &named.Topics[index[key]]
		weight := s.weight * s.sureness()
		// A repeat counts for little: the place of a mention says more than their number.
		known.score = min(max(known.score, weight)+min(known.score, weight)/5, 1.4*max(known.best, weight))
		if weight > known.best {
			known.best, known.File, known.Wording = weight, s.file, s.wording
		}
	}
	named.Topics = withoutBroader(named.Topics)
	const few, enough = 2, 3
	wanting := len(named.Topics) < few
	for _, topic := range subjectPhrases(sources, len(named.Topics) == 0) {
		known := slices.ContainsFunc(named.Topics, func(t Topic) bool { return overlaps(topic.Text, t.Text+" "+t.Wording) })
		if !known && (topic.isTheme || wanting && len(named.Topics) < enough) {
			named.Topics = append(named.Topics, topic)
		}
	}
	slices.SortStableFunc(named.Topics, func(a, b Topic) int { return cmp.Compare(b.score, a.score) })
	return named
}

var (
	addressPattern = lazy.Pattern(`\b[a-z]+://[!-_a-~]+`)
	themePattern   = lazy.Pattern(`(?:\babout (?:an? |the |my |our )?|关于)$`)
	importPattern  = lazy.Pattern(`^(?:from ([a-z]\w+)[\w.]* import |import ([a-z]\w+)(?:$|\.| as )|import .*['"]([@a-z][^'"]+)['"]|.*require\(['"]([@a-z][^'"]+)['"]\)|` +
		`(?:\$ )?(?:pip install|npm install|npm i|go get|cargo add) ([@a-z][\w./-]+)|"([a-z]+\.[a-z]+/[\w./-]+)"$)`)
)

func (s Source) sightings() []sighting {
	var all []sighting
	read := func(text string, weight float64, heading bool) {
		chinese := phrase.HasHan(text)
		var subjects []string
		for _, clause := range clauses(addressPattern().ReplaceAllString(text, ",")) {
			if RulesOut(clause) {
				continue
			}
			for _, m := range findMentions(clause, chinese, heading) {
				if subject := cmp.Or(m.language, m.subject, m.name); (m.kind == Technology || m.kind == Language) && !slices.Contains(subjects, subject) {
					subjects = append(subjects, subject)
				}
				if m.feature && len(subjects) == 1 {
					m.name = subjects[0] + " " + m.name
				}
				all = append(all, sighting{m, s.Name, strings.ReplaceAll(clause[m.start:m.end], "`", ""), weight * s.Weight})
			}
		}
	}
	weights := map[Role]float64{Objective: 1.4, Requirement: 1.1, Context: 0.9}
	statements := s.Document.With(Objective, Requirement, Context)
	for _, statement := range statements[:min(len(statements), maxStatements)] {
		read(statement.Text, weights[statement.Role], false)
	}
	read(s.Document.Title, weights[Objective], true)
	for _, heading := range s.Document.Headings[:min(len(s.Document.Headings), maxStatements)] {
		read(heading, weights[Context], true)
	}
	for _, line := range s.Document.Code[:min(len(s.Document.Code), maxStatements)] {
		if groups := importPattern().FindStringSubmatch(line); groups != nil && !isOneOf(strings.Join(groups[1:], ""), "os sys re json time typing fmt path") {
			read("using `"+strings.Join(groups[1:], "")+"`", weights[Context], false)
		}
	}
	return all
}

// clauses cuts a statement at its punctuation, but not inside a code span.
func clauses(text string) []string {
	var all []string
	start, inCode := 0, false
	for i, r := range text {
		if r == '`' && (inCode || strings.Contains(text[i+1:], "`")) {
			inCode = !inCode
		}
		ends := strings.ContainsRune(",;()，；：、。（）！？—", r) || strings.ContainsRune(".:!?", r) && strings.HasPrefix(text[i+1:], " ")
		if ends && !inCode || i-start > maxClauseBytes {
			all, start = append(all, text[start:i]), i+len(string(r))
		}
	}
	return append(all, text[min(start, len(text)):])
}

func mainLanguage(sightings []sighting) string {
	weights := map[string]float64{}
	main := ""
	for _, s := range sightings {
		language := s.language
		if name := cmp.Or(s.subject, s.name); s.isName() && loadLexicon().isLanguage(name) {
			language = name
		}
		if s.kind != Part && loadLexicon().isLanguage(language) {
			if weights[language] += s.weight; weights[language] > weights[main] {
				main = language
			}
		}
	}
	return main
}

// mainDatabase returns the first relational database that the files name, or "".
func mainDatabase(sightings []sighting) string {
	for _, s := range sightings {
		if name := cmp.Or(s.subject, s.name); slices.Contains([]string{"PostgreSQL", "MySQL", "MariaDB", "SQLite", "SQL Server", "Oracle"}, name) {
			return name
		}
	}
	return ""
}

func (s sighting) topic(taskLanguage, database string) Topic {
	topic := Topic{Text: s.name, Kind: s.kind, Subject: s.subject}
	if s.isName() {
		topic.Subject = cmp.Or(s.subject, s.name)
	}
	language := s.language
	if s.kind == idiom {
		topic.Kind, language = Concept, taskLanguage
	} else if language == anyDatabase {
		language = database
	}
	if language != "" {
		topic.Text, topic.Subject = language+" "+s.name, language
	}
	return topic
}

func (s sighting) sureness() float64 {
	switch {
	case s.subject != "":
		return 1.2
	case s.kind == Guess || s.kind == Part:
		return 0.6
	case s.kind == Language || s.kind == TestTool:
		return 0.7
	}
	return 1
}

func keyWords(text string) []string {
	var keys []string
	for _, word := range phrase.Words(text) {
		keys = append(keys, phrase.Singular(word.Text))
	}
	return keys
}

func topicKey(text string) string {
	return strings.Join(slices.Sorted(slices.Values(keyWords(text))), " ")
}

func overlaps(a, b string) bool {
	words := keyWords(b)
	return slices.ContainsFunc(keyWords(a), func(word string) bool { return slices.Contains(words, word) })
}

// withoutBroader drops "Redis" where "Redis streams" is a topic, and lets the narrower one take its rank.
func withoutBroader(topics []Topic) []Topic {
	const most = 200
	slices.SortStableFunc(topics, func(a, b Topic) int { return cmp.Compare(b.score, a.score) })
	topics = topics[:min(len(topics), most)]
	keys := make([]string, len(topics))
	for i, topic := range topics {
		keys[i] = " " + strings.Join(keyWords(topic.Text), " ") + " "
	}
	broad := map[string]bool{}
	for i, topic := range topics {
		for j := range topics {
			if i != j && strings.Contains(keys[j], keys[i]) && topics[j].Kind != Guess && topic.Kind != TestTool && (topics[j].Kind != Part || topic.Kind == Language) {
				broad[topic.Text], topics[j].score = true, max(topics[j].score, topic.score)
				break
			}
		}
	}
	return slices.DeleteFunc(topics, func(t Topic) bool { return broad[t.Text] })
}

// subjectPhrases serves a task outside every list, such as baking or a family
// history: it returns the runs of content words in the title and the objective.
// A word on its own is a last resort.
func subjectPhrases(sources []Source, lastResort bool) []Topic {
	const opening = 2
	lex := loadLexicon()
	var several, single []Topic
	for _, source := range sources {
		texts := []string{source.Document.Title}
		for _, statement := range source.Document.With(Objective) {
			if !RulesOut(statement.Text) {
				texts = append(texts, statement.Text)
			}
		}
		for _, text := range texts[:min(len(texts), 1+opening)] {
			for _, run := range lex.contentRuns(text) {
				topic := Topic{Kind: Guess, File: source.Name, score: 0.3}
				if !phrase.HasHan(run[0].Text) {
					run = nounPhrase(text, run)
				}
				topic.Text = text[run[0].Start:run[len(run)-1].End]
				topic.Wording, topic.isTheme = topic.Text, themePattern().MatchString(text[:run[0].Start])
				if strings.ContainsAny(string([]rune(topic.Text)[:1]), "两二三四五六七八九十") && len(run) <= 3 {
					continue // an amount, such as 二十集
				}
				if phrase.HasHan(topic.Text) && len(run) > 2 && len(run) <= 10 || !phrase.HasHan(topic.Text) && len(run) > 1 {
					several = append(several, topic)
				} else if len(run) <= 2 && len(topic.Text) > 5 && (text == source.Document.Title || !strings.Contains(text, "`") && !strings.HasSuffix(topic.Text, "s")) {
					single = append(single, topic)
				}
			}
		}
	}
	if len(several) > 0 || !lastResort {
		return several
	}
	return single[:min(1, len(single))]
}

// nounPhrase returns the last few words of a run, without a participle after them and without cutting at a hyphen.
func nounPhrase(text string, run []phrase.Word) []phrase.Word {
	const longest = 3
	if last := run[len(run)-1].Text; len(run) > 1 && strings.HasSuffix(last, "ed") && !strings.HasSuffix(last, "eed") {
		run = run[:len(run)-1]
	}
	first := max(0, len(run)-longest)
	for first > 0 && text[run[first].Start-1] == '-' {
		first--
	}
	if start := run[0].Start; first == 0 && len(run) > 1 && start > 0 && text[start-1] == '-' {
		first++ // the rest of "in-order" or "right-size"
	}
	return run[first:]
}

// contentRuns returns the stretches of text between grammar, filler, code and punctuation.
func (l *lexicon) contentRuns(text string) [][]phrase.Word {
	c := &clause{lexicon: l, text: text[:min(len(text), maxClauseBytes)]}
	c.words = phrase.Words(c.text)
	c.findCodeSpans()
	for _, match := range l.hanClasses.Find(c.text) {
		if match.Values[0]&(stopWord|genericWord) != 0 {
			c.mentions = append(c.mentions, mention{start: match.Start, end: match.End})
		}
	}
	var runs [][]phrase.Word
	open := false
	for i, word := range c.words {
		content := phrase.HasHan(word.Text) && !c.taken(word.Start, word.End) ||
			c.modifier(word) && l.classOf(word.Text)&genericWord == 0 && !c.takesObject(word) && !isOneOf(c.before(word.Start), "must should will can it they we he she who that")
		if content && open && word.Joined && phrase.HasHan(word.Text) == phrase.HasHan(c.words[i-1].Text) {
			runs[len(runs)-1] = append(runs[len(runs)-1], word)
		} else if content {
			runs = append(runs, []phrase.Word{word})
		}
		open = content
	}
	return runs
}

// takesObject spots the verb of "the coordinator approves the swap".
func (c *clause) takesObject(word phrase.Word) bool {
	return strings.HasPrefix(c.text[word.End:], " ") && isOneOf(c.after(word.End), "the a an up our their its them")
}
