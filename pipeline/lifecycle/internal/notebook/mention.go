package notebook

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/pipeline/internal/lazy"
	"github.com/refshelf/refshelf/typeprofile/phrase"
)

// mention is a stretch of a clause that names a topic.
type mention struct {
	start, end     int
	name, language string
	kind           Kind
	// subject is the technology that a compound such as "Redis sorted sets" is about.
	subject string
	// feature marks a phrase such as "partial indexes", which belongs to whatever technology its sentence is about.
	feature bool
}

func (m mention) isName() bool {
	return m.kind == Language || m.kind == Technology || m.kind == Standard || m.kind == TestTool
}

// clause is a piece of a sentence being searched for mentions. Each finder
// takes only words that an earlier, surer one has left.
type clause struct {
	*lexicon
	text     string
	words    []phrase.Word
	chinese  bool
	heading  bool // capitals mean nothing here
	mentions []mention
}

func findMentions(text string, chinese, heading bool) []mention {
	c := &clause{lexicon: loadLexicon(), text: text, words: phrase.Words(text), chinese: chinese, heading: heading}
	c.findCodeSpans()
	c.findTerms()
	c.findFeatures()
	c.findPhrases()
	c.findChinesePhrases()
	c.findNames()
	c.findParts()
	c.mentions = slices.DeleteFunc(c.mentions, func(m mention) bool { return m.name == "" || c.denied(m) })
	slices.SortFunc(c.mentions, func(a, b mention) int { return cmp.Compare(a.start, b.start) })
	return c.joined()
}

func (c *clause) taken(start, end int) bool {
	return slices.ContainsFunc(c.mentions, func(m mention) bool { return m.start < end && start < m.end })
}

// before and after return the neighbouring word in lower case, or "".
func (c *clause) before(offset int) string {
	for _, word := range slices.Backward(c.words) {
		if word.End <= offset {
			return strings.ToLower(word.Text)
		}
	}
	return ""
}

func (c *clause) after(offset int) string {
	for _, word := range c.words {
		if word.Start >= offset {
			return strings.ToLower(word.Text)
		}
	}
	return ""
}

func isOneOf(word, list string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}

// introduced reports whether the words around a stretch present it as something to build with.
func (c *clause) introduced(start, end int) bool {
	return isOneOf(c.before(start), "use uses using with via replace 用 于") ||
		isOneOf(c.after(end), "library package crate gem framework module sdk api 库 框")
}

var (
	deniedPattern = lazy.Pattern(`(?i)(?:\b(?:no|not|never|without|avoid|instead of|rather than|don't|do not)(?: (?:use|using|need|add|want|require|any|a|an|the))*` +
		`|(?:不|不要|不能|无需|禁止|避免)(?:用|使用|引入|依赖|需要|考虑)|无需)[ \x60]*(?:[\w.+-]+ (?:or|nor) )?$`)
	dottedPattern  = lazy.Pattern(`^[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)+$`)
	packagePattern = lazy.Pattern(`^@?[A-Za-z][\w.-]*(?:/[\w.-]+)*$`)
	numberedSpec   = lazy.Pattern(`\b(?:RFC|PEP|ISO|IEC|IEEE|JSR|CVE|CWE)[ -]?\d[\d.-]*\d`)
	memberPattern  = lazy.Pattern(`^(?:\.[A-Za-z_]\w*)+`)
	partNumber     = lazy.Pattern(`^[A-Z]{2,}\d{3,}[A-Z]?$`)
	versionPattern = lazy.Pattern(`^(?:['’]s)?[ \x60]*(?:v?\d[\d.x]*\+? *)?(?:的)?[ \x60]*$`)
)

// denied drops "Kafka" from "do not use Kafka". A fault that must not happen is still a topic.
func (c *clause) denied(m mention) bool {
	const reach = 60
	return m.kind != idiom && deniedPattern().MatchString(c.text[max(0, m.start-reach):m.start]) &&
		(m.kind != Concept || !isOneOf(c.before(m.start), "no avoid without"))
}

func (c *clause) findCodeSpans() {
	offset := 0
	parts := strings.Split(c.text, "`")
	for i, part := range parts {
		if i%2 == 1 && i < len(parts)-1 {
			m := c.codeMention(strings.TrimSpace(part), c.introduced(offset, offset+len(part)))
			m.start, m.end = offset, offset+len(part)
			c.mentions = append(c.mentions, m) // a nameless one still keeps the other finders out
		}
		offset += len(part) + 1
	}
}

// commonModules are named with everyday words, so they count only as code.
const commonModules = "logging threading csv gzip pickle decimal datetime typing collections socket ssl struct secrets shelve selectors curses requests"

// codeMention tells a package or API from the task's own files, values and names.
func (c *clause) codeMention(code string, introduced bool) mention {
	code, _, _ = strings.Cut(code, "(")
	code = strings.TrimSpace(code)
	if at := strings.IndexAny(code[min(1, len(code)):], "@=<>"); at > 0 && !strings.Contains(code, " ") {
		code = code[:at+1] // a pinned version
	}
	known := c.terms.Find(code)
	if len(known) > 0 && known[0].Start == 0 {
		t, rest := known[0].Values[0], strings.Fields(code[known[0].End:])
		switch {
		case len(rest) == 0:
			return mention{name: t.name, kind: t.kind, language: t.language}
		case code[known[0].End] == ' ' && t.kind != Concept: // a command, such as "git rebase -i"
			if strings.Trim(rest[0], "abcdefghijklmnopqrstuvwxyz-") == "" && rest[0][0] != '-' && t.kind != Language && c.classOf(rest[0])&stopWord == 0 {
				return mention{name: t.name + " " + rest[0], kind: t.kind, subject: t.name}
			}
			return mention{name: t.name, kind: t.kind, language: t.language}
		}
	}
	first, _, nested := strings.Cut(code, "/")
	switch {
	case isFileName(code) && !strings.Contains(first, ".com"), isOneOf(first, "src cmd internal pkg lib app test tests docs bin build dist config scripts api feature task origin"):
	case nested && packagePattern().MatchString(code) && strings.Contains(first, "."):
		return mention{name: code, kind: Technology}
	case nested && packagePattern().MatchString(code) && code == strings.ToLower(code):
		if isOneOf(first, "archive compress container crypto database encoding go hash html image io log math mime net os path runtime sync testing text unicode") {
			return mention{name: code, kind: Technology, language: "Go"}
		}
		if first[0] == '@' || introduced {
			return mention{name: code, kind: Technology}
		}
	case dottedPattern().MatchString(code):
		owner, _, _ := strings.Cut(code, ".")
		if len(known) > 0 && known[0].Start == 0 {
			return mention{name: code, kind: Technology, language: known[0].Values[0].language, subject: known[0].Values[0].name}
		}
		if introduced || isOneOf(owner, "context sync http io os time errors json sql slices strings signal logging threading collections typing functools re fs") || strings.Contains(code, "::") {
			return mention{name: code, kind: idiom}
		}
	case strings.HasPrefix(code, "pg_") && packagePattern().MatchString(code):
		return mention{name: "PostgreSQL " + code, kind: Technology, subject: "PostgreSQL"}
	case len(known) > 0 && known[0].Start == 0 && known[0].Values[0].kind == Technology && !known[0].Values[0].ambiguous && packagePattern().MatchString(code) && code[known[0].End] == '-':
		return mention{name: code, kind: Technology} // an add-on, such as mkdocs-material
	case partNumber().MatchString(code):
		return mention{name: code, kind: Technology}
	case isOneOf(code, commonModules), introduced && packagePattern().MatchString(code) && len(code) > 1 && code != strings.ToUpper(code):
		return mention{name: code, kind: idiom}
	}
	return mention{}
}

func isFileName(text string) bool {
	return isOneOf(strings.TrimPrefix(path.Ext(text), "."),
		"go py rs js jsx ts tsx java kt rb php c h cc cpp cs sh md txt rst json jsonl yaml yml toml ini cfg conf env lock mod sum xml html css sql csv log db "+
			"png jpg pdf zip gz tf proto sv v wav mp4 com org net io local")
}

func (c *clause) findTerms() {
	for _, span := range numberedSpec().FindAllStringIndex(c.text, -1) {
		c.mentions = append(c.mentions, mention{start: span[0], end: span[1], name: c.text[span[0]:span[1]], kind: Standard})
	}
	for _, match := range c.terms.Find(c.text) {
		t := match.Values[0]
		if !c.taken(match.Start, match.End) && (!t.ambiguous || c.standsAsName(t, match.Start, match.End)) {
			m := mention{start: match.Start, end: match.End, name: t.name, kind: t.kind, language: t.language}
			// "asyncio.TaskGroup" is one name, with or without backticks.
			if member := memberPattern().FindString(c.text[m.end:]); member != "" && t.kind == Technology && t.language != "" && !isFileName(member) {
				m.name, m.subject, m.end = m.name+member, m.name, m.end+len(member)
			}
			c.mentions = append(c.mentions, m)
		}
	}
}

// findParts takes a word once for each technology that has such a part. FindTopics keeps those whose owner is named.
func (c *clause) findParts() {
	var parts []mention
	for _, match := range c.parts.Find(c.text) {
		written := c.text[match.Start:match.End]
		isVerb := isOneOf(c.after(match.End), "the a an all each every") || isOneOf(c.before(match.Start), "to that which it must should")
		for _, t := range match.Values {
			// The list has the form that names a subject: "hooks", not "a hook"; "exceptions", not "no exception".
			if !c.taken(match.Start, match.End) && !isVerb && !c.heading && strings.EqualFold(written, t.spelling) {
				parts = append(parts, mention{start: match.Start, end: match.End, name: t.name, kind: Part, language: t.language})
			}
		}
	}
	c.mentions = append(c.mentions, parts...)
}

// standsAsName tells "written in Go" and "a Go service" from "Go through the logs".
func (c *clause) standsAsName(t term, start, end int) bool {
	written, before, after := c.text[start:end], c.before(start), c.after(end)
	if !strings.EqualFold(written, t.spelling) || start > 0 && strings.ContainsAny(c.text[start-1:start], "./°&-") || strings.HasPrefix(c.text[end:], "&") {
		return false
	}
	placed := isOneOf(before, "in use uses using with via") ||
		isOneOf(before, "a an our the my") && (t.kind == Language && c.classOf(after)&genericWord != 0 || isOneOf(after, "app application project backend frontend server api codebase"))
	switch {
	case len(written) == 1:
		return written == t.spelling && (placed || isOneOf(before, "用 于"))
	case c.chinese:
		return true
	case t.name == strings.ToUpper(t.name) && strings.EqualFold(written, t.name) && written != t.name && !placed: // "Acme" is not ACME
		return false
	case written == strings.ToLower(written):
		return placed && (after == "" || c.classOf(after) != 0 || unicode.IsDigit(rune(after[0])))
	case before == "": // any word has a capital here
		return !isOneOf(after, "to through the a an over back ahead with for on into up all every each it that this") && !strings.HasPrefix(c.text[end:], "-")
	}
	return true
}

// modifier reports whether a word can qualify a noun in a topic.
func (c *clause) modifier(word phrase.Word) bool {
	return !c.taken(word.Start, word.End) && c.classOf(word.Text)&stopWord == 0 && !phrase.HasHan(word.Text) &&
		!unicode.IsDigit(rune(word.Text[0])) && (!strings.HasSuffix(word.Text, "ly") || len(word.Text) < 5)
}

// findFeatures extends a technology's name over the noun phrase that follows it.
func (c *clause) findFeatures() {
	const longest = 3
	for i, m := range c.mentions {
		first := slices.IndexFunc(c.words, func(w phrase.Word) bool {
			return w.Start >= m.end && w.Text != "s" && !unicode.IsDigit(rune(w.Text[0]))
		})
		if !m.isName() || first < 0 || !versionPattern().MatchString(c.text[m.end:c.words[first].Start]) {
			continue
		}
		last := -1
		for j := first; j < min(first+longest, len(c.words)) && (j == first || c.words[j].Joined) && c.modifier(c.words[j]); j++ {
			wordClass := c.classOf(c.words[j].Text)
			// In "Redis stores sessions", a plural before another noun is a verb.
			if plural := strings.HasSuffix(c.words[j].Text, "s") && wordClass&(headWord|featureWord) != 0; plural && j+1 < len(c.words) && c.words[j+1].Joined &&
				(isOneOf(strings.ToLower(c.words[j+1].Text), "the a an all each every") || j == first && c.modifier(c.words[j+1])) {
				break
			}
			// "A Python script" is the thing to be made, not a part of Python.
			isProduct := j == first && phrase.Singular(c.words[j].Text) == "script"
			if wordClass&(headWord|featureWord) != 0 && (wordClass&genericWord == 0 || j > first) && !isProduct {
				last = j
			}
		}
		if last >= 0 {
			c.mentions[i] = compound(m, c.text[c.words[first].Start:c.words[last].End], c.words[last].End)
		}
	}
}

func compound(technology mention, about string, end int) mention {
	if strings.Contains(strings.ToLower(about), strings.ToLower(technology.name)) {
		technology.name = about
	} else {
		technology.subject, technology.name = cmp.Or(technology.subject, technology.name), technology.name+" "+about
	}
	if technology.kind == Language {
		technology.kind = Technology
	}
	technology.end = max(technology.end, end)
	return technology
}

var classifyingPattern = lazy.Pattern(`^(?:[A-Z]{2,}|[a-z]{3,}(?:al|ed|ing|ive|ic|ent|ant|able|ary|ous))$`)

// findPhrases takes "Reed-Solomon encoding": a head noun with telling words before it.
func (c *clause) findPhrases() {
	const longest = 3
	for last, head := range slices.Backward(c.words) {
		wordClass := c.classOf(head.Text)
		if wordClass&(headWord|featureWord) == 0 || c.taken(head.Start, head.End) {
			continue
		}
		first, telling := last, false
		for first > 0 && (last-first < longest-1 || c.text[c.words[first].Start-1] == '-') && c.words[first].Joined && c.modifier(c.words[first-1]) && !c.looksLikeVerb(first-1) {
			first--
			word := c.words[first]
			// "The orders table" is the task's own; "BRIN index" and "rolling hash" are kinds of thing.
			telling = telling || c.classOf(word.Text)&genericWord == 0 && (wordClass&headWord != 0 || classifyingPattern().MatchString(word.Text))
		}
		if start := c.words[first].Start; telling {
			c.mentions = append(c.mentions, mention{start: start, end: head.End, name: c.text[start:head.End], kind: Guess, feature: wordClass&headWord == 0})
		}
	}
}

// looksLikeVerb spots the verb of "it guarantees ordered delivery" and "to defeat timing attacks".
func (c *clause) looksLikeVerb(i int) bool {
	word := c.words[i]
	if word.Text != strings.ToLower(word.Text) || strings.HasPrefix(c.text[word.End:], "-") {
		return false
	}
	return isOneOf(c.before(word.Start), "to must should will can we") || strings.HasSuffix(word.Text, "s") && phrase.Singular(word.Text) != word.Text && !strings.HasSuffix(word.Text, "ss")
}

// findChinesePhrases takes "雪花算法": the characters between a function word and a head noun.
func (c *clause) findChinesePhrases() {
	const shortest, longest = 2, 6
	if !c.chinese {
		return
	}
	floor := 0
	for _, match := range c.hanClasses.Find(c.text) {
		if match.Values[0] == wholeWord {
			continue
		}
		start, count := match.Start, 0
		for _, word := range slices.Backward(c.words) {
			if word.End == start && word.Start >= floor && phrase.HasHan(word.Text) && !c.taken(word.Start, word.End) {
				start, count = word.Start, count+1
			}
		}
		floor = match.End
		switch {
		case c.taken(match.Start, match.End) || match.Values[0]&(headWord|featureWord) == 0:
		case match.Values[0]&headWord != 0 && count >= shortest && count <= longest:
			c.mentions = append(c.mentions, mention{start: start, end: match.End, name: c.text[start:match.End], kind: Guess})
		case count == 0:
			for i, m := range c.mentions {
				if m.isName() && (m.kind != Language || c.text[start:match.End] != "脚本") && m.end <= start && versionPattern().MatchString(c.text[m.end:start]) {
					c.mentions[i] = compound(m, c.text[start:match.End], match.End)
				}
			}
		}
	}
}

// findNames takes words that are shaped or placed like the name of a technology.
func (c *clause) findNames() {
	// People and places have capitals too, but not in a clause about software.
	technical := slices.ContainsFunc(c.mentions, func(m mention) bool { return m.name != "" }) || hostingPattern().MatchString(c.text)
	for i := 0; i < len(c.words); i++ {
		first := i
		if !c.couldBeName(c.words[i]) {
			continue
		}
		for i+1 < len(c.words) && i-first < 2 && c.words[i+1].Joined && c.couldBeName(c.words[i+1]) && (c.chinese || unicode.IsUpper(rune(c.words[i+1].Text[0]))) {
			i++
		}
		start, end := c.words[first].Start, c.words[i].End
		name := c.text[start:end]
		inner := strings.ContainsFunc(c.words[first].Text[1:], unicode.IsUpper) && c.text != strings.ToUpper(c.text)
		capital := unicode.IsUpper(rune(name[0])) && first > 0 && !c.heading
		partOfPath := start > 0 && strings.ContainsAny(c.text[start-1:start], "/._") || strings.HasPrefix(c.text[end:], "_") || isFileName(name)
		if suffix := brandSuffix().FindString(c.text[end:]); suffix != "" {
			end += len(suffix)
			name, inner = c.text[start:end], true
		}
		// "Dave from Acme" names a person's firm.
		employer := first > 2 && c.words[first-1].Text == "from" && c.couldBeName(c.words[first-2])
		if !partOfPath && !employer && len(name) > 2 && (inner || c.chinese || capital && (c.introduced(start, end) || technical && isOneOf(c.before(start), "in on to from into and"))) {
			m := mention{start: start, end: end, name: name, kind: Guess}
			if c.introduced(start, end) {
				m.kind = Technology
			}
			c.mentions = append(c.mentions, m)
		}
	}
}

var hostingPattern = lazy.Pattern(`(?i)\b(?:migrat|mov|port|deploy|host|run|stor|built|written|implement|integrat|sync|export|import|load)(?:e|es|s|ed|ing|ning)?\b`)

var brandSuffix = lazy.Pattern(`^\.(?:io|js|ai|dev|NET)\b`)

func (c *clause) couldBeName(word phrase.Word) bool {
	return c.modifier(word) && c.classOf(word.Text) == 0 && word.Text[0] < unicode.MaxASCII && (c.chinese || word.Text != strings.ToLower(word.Text))
}

var (
	forPattern = lazy.Pattern(`^[ \x60]*(?:for|to (?:do|implement|handle)|(?:来)?(?:实现|做|进行|完成|处理))(?: an?| the)? *$`)
	inPattern  = lazy.Pattern(`^ (?:in|with|using|via|on|backed by|based on) \x60?$`)
)

// joined makes one topic of a technology and the concept that the text ties to
// it: "PostgreSQL advisory locks", "rate limiting in Redis", "用 Redis 实现分布式锁".
func (c *clause) joined() []mention {
	var joined []mention
	for _, m := range c.mentions {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			gap := c.text[last.end:max(last.end, m.start)]
			isConcept := func(m mention) bool { return m.kind == Concept || m.kind == idiom }
			switch {
			case last.isName() && last.subject == "" && last.kind != TestTool && isConcept(m) && versionPattern().MatchString(gap),
				last.kind == Technology && last.subject == "" && m.kind == Concept && forPattern().MatchString(gap),
				last.kind == Technology && last.subject == "" && m.kind == Guess && !m.feature && gap == " ",
				last.kind == Standard && last.subject == "" && m.kind == Standard && versionPattern().MatchString(gap):
				*last = compound(*last, m.name, m.end)
				continue
			case (last.kind == Concept || last.kind == idiom && m.language != "") && m.kind == Technology && m.subject == "" && inPattern().MatchString(gap):
				m.start = last.start
				*last = compound(m, last.name, m.end)
				continue
			}
		}
		joined = append(joined, m)
	}
	return joined
}
