// Package topic finds what a task's files name: technologies, and the concepts to look up in their manuals.
//
// It knows only what package question and rules/vocabulary/topics.txt know, and what is written as
// code. It guesses at no other phrase: a requirement in the task's own words is asked as a question instead.
package topic

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/rules"
)

// Source is one file of a task.
type Source struct {
	Name     string
	Document notebook.Document
}

// Topic is one thing to look up.
type Topic struct {
	Text string
	// Fallbacks are tried where Text finds nothing: the concept without its technology, then the task's own Chinese.
	Fallbacks []string
	// Product is the one that it is a concept of, if any.
	Product string
	Kind    Kind
	// File names it as Wording.
	File, Wording string
}

// Project is what a task's surroundings add to its words.
type Project struct {
	Language     string
	Dependencies []string
}

// ProjectAt reads the direct dependencies of the project in dir, which may be "".
func ProjectAt(dir, language string) Project {
	project := Project{Language: language}
	if dir != "" {
		for _, d := range deps.Around(dir, deps.Options{}).Read().Dependencies {
			if d.Direct {
				project.Dependencies = append(project.Dependencies, strings.ToLower(d.Name))
			}
		}
	}
	return project
}

// Found is what some files name.
type Found struct {
	// Topics come in the order of the files: in each the title and objective, then requirements, then the rest.
	Topics []Topic
	// Products and TestTools are those in use, the main one first. Language may be "".
	Products, TestTools []string
	Language            string
	// Avoided are the technologies that are being replaced, or are ruled out.
	Avoided []string

	// A framework is a product that is a package of a language.
	databases, frameworks []string
}

// Technologies returns the products and the language.
func (f Found) Technologies() []string {
	return slices.DeleteFunc(append(slices.Clone(f.Products), f.Language), func(name string) bool { return name == "" })
}

// Main returns the technology in whose manual to look first, or "".
func (f Found) Main() string { return first(f.Technologies()) }

// Questions returns a statement of the task's with each technology that it may take for granted, the likeliest first.
func (f Found) Questions(statement string) (questions []string) {
	const most = 3
	names := f.Technologies()
	if len(names) == 0 || slices.ContainsFunc(question.Parse(statement).Technologies, func(t question.Mention) bool { return slices.Contains(names, t.Name) }) {
		return []string{statement}
	}
	for _, name := range names[:min(len(names), most)] {
		questions = append(questions, name+" "+statement)
	}
	return questions
}

func first(names []string) string { return cmp.Or(names...) }

// mention is one name in one statement.
type mention struct {
	entry
	file, wording string
	statement     notebook.Statement
	stance        stance
}

func (m mention) isProduct() bool { return m.kind == Technology || m.kind == database }
func (m mention) isNamed() bool   { return m.isProduct() || m.kind == Language || m.kind == TestTool }

// Find reads the sources.
func Find(project Project, sources ...Source) Found {
	var all []mention
	for _, source := range sources {
		statements := append([]notebook.Statement{{Text: source.Document.Title, Heading: titleHeading}}, source.Document.Statements...)
		slices.SortStableFunc(statements, func(a, b notebook.Statement) int { return cmp.Compare(a.Role, b.Role) })
		for _, statement := range statements[:min(len(statements), mostStatements)] {
			for _, m := range mentionsIn(statement, project) {
				m.file = source.Name
				all = append(all, m)
			}
		}
	}
	var f Found
	used := slices.DeleteFunc(slices.Clone(all), func(m mention) bool { return m.stance != wanted || isReplaced(m, all) })
	for _, m := range all {
		if m.isNamed() && !slices.ContainsFunc(used, func(u mention) bool { return u.name == m.name }) {
			f.Avoided = with(f.Avoided, m.name)
		}
	}
	for _, m := range used {
		switch m.kind {
		case Language:
			f.Language = cmp.Or(f.Language, m.name)
		case TestTool:
			f.TestTools = with(f.TestTools, m.name)
		case database:
			f.databases = with(f.databases, m.name)
			fallthrough
		case Technology:
			if f.Products = with(f.Products, m.name); m.kind == Technology && question.IsLanguage(m.owner) {
				f.frameworks = with(f.frameworks, m.name)
			}
		}
	}
	f.Language = cmp.Or(f.Language, project.Language, impliedLanguage(used))
	f.addTopics(used)
	return f
}

const (
	mostStatements = 200
	titleHeading   = "#"
)

func with(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// impliedLanguage is that of the first package or module that is named.
func impliedLanguage(used []mention) string {
	for _, m := range used {
		if m.kind != part && question.IsLanguage(m.owner) {
			return m.owner
		}
	}
	return ""
}

// addTopics puts each concept with its technology. A product alone is a topic only where nothing more is said of it.
func (f *Found) addTopics(used []mention) {
	var served []string
	add := func(m mention, text, product string, fallbacks ...string) {
		if !slices.ContainsFunc(f.Topics, func(t Topic) bool { return question.Key(t.Text) == question.Key(text) }) {
			f.Topics = append(f.Topics, Topic{text, fallbacks, product, m.kind, m.file, m.wording})
		}
	}
	var done []string
	for _, m := range used {
		owner, applies := f.ownerOf(m, used)
		if m.isNamed() || !applies || slices.Contains(done, m.name) {
			continue
		}
		if done = append(done, m.name); m.kind != Standard {
			m.kind = Concept
		}
		var fallbacks []string
		if owner != "" && m.owner == "" {
			fallbacks = append(fallbacks, m.name)
		}
		if lexicon.HasHan(m.wording) {
			fallbacks = append(fallbacks, m.wording)
		}
		product := ""
		if slices.Contains(f.Products, owner) {
			product = owner
		}
		add(m, strings.TrimSpace(owner+" "+m.name), product, fallbacks...)
		served = append(served, owner)
	}
	for _, m := range used {
		if m.isProduct() && !slices.Contains(served, m.name) {
			m.kind = Technology
			add(m, m.name, "")
		} else if m.kind == TestTool {
			add(m, m.name, "")
		}
	}
}

// ownerOf returns the technology whose manual should explain a concept, and false if the task has none that it needs.
func (f *Found) ownerOf(m mention, used []mention) (owner string, applies bool) {
	beside := func(among []string, otherwise string) string {
		at := slices.IndexFunc(used, func(u mention) bool { return u.statement == m.statement && slices.Contains(among, u.name) })
		if at < 0 {
			return otherwise
		}
		return used[at].name
	}
	switch {
	case m.kind == Standard:
		return "", true
	case m.kind == part:
		return m.owner, m.owner == f.Main() || slices.ContainsFunc(used, func(u mention) bool { return u.name == m.owner })
	case m.owner == string(database):
		return beside(f.databases, first(f.databases)), len(f.databases) > 0 || f.Main() == ""
	case m.owner != "":
		return m.owner, true
	case m.kind == idiom:
		return cmp.Or(f.Language, f.Main()), true
	}
	return beside(f.Products, cmp.Or(first(f.frameworks), f.Language)), true
}

var (
	codePattern = lazy.Pattern("`([^`]+)`")
	// A name that no list has is known by its capital, after a word that says it is used.
	toolPattern    = lazy.Pattern(`\b(?:[Uu]s(?:e|es|ing)|with|via) (?:the |an? )?(\p{Lu}[\w+-]*[\w+](?: \p{Lu}[\w+-]+)*)`)
	addressPattern = lazy.Pattern(`\w+://\S+`)
	filePattern    = lazy.Pattern(`(?i)^[-./~$]|[\s=<>{}"':]|\.(?:go|py|rs|[jt]sx?|java|md|txt|json|ya?ml|toml|csv|sql|html|sh|ini|conf|log|db)$|/$`)
)

// mentionsIn returns what one statement names, the technologies first.
func mentionsIn(statement notebook.Statement, project Project) (found []mention) {
	text := addressPattern().ReplaceAllString(statement.Text, "")
	add := func(e entry, wording string, start int) {
		found = append(found, mention{entry: e, wording: wording, statement: statement, stance: stanceAt(statement, text, start)})
	}
	isKnown := func(name string) bool {
		return slices.ContainsFunc(found, func(m mention) bool {
			return m.kind != part && (strings.EqualFold(m.wording, name) || slices.Contains(strings.Fields(name), m.wording) || slices.Contains(strings.Fields(m.wording), name))
		})
	}
	// A file's name, such as app.yaml, names nothing to look up.
	text = codePattern().ReplaceAllStringFunc(text, func(span string) string {
		if filePattern().MatchString(strings.ReplaceAll(strings.Trim(span, "`"), "::", "")) {
			return ""
		}
		return span
	})
	q, listed := question.Parse(text), vocabulary().Find(text)
	for _, technology := range q.Technologies {
		if e, counts := entryOf(technology); counts {
			for _, at := range places(text, technology.Text) {
				// The GIN of "GIN index" is no web framework.
				if !slices.ContainsFunc(listed, func(m lexicon.Match[entry]) bool {
					return m.Start <= at && at < m.End && m.End-m.Start > len(technology.Text) && m.Values[0].owner != "" && m.Values[0].owner != e.name
				}) {
					add(e, technology.Text, at)
				}
			}
		}
	}
	for _, match := range listed {
		wording := text[match.Start:match.End]
		isTechnology := slices.ContainsFunc(found, func(m mention) bool { return m.wording == wording })
		for _, e := range match.Values {
			if !isTechnology && (e.exact == "" || e.exact == wording && match.Start > 0) {
				add(e, wording, match.Start)
			}
		}
	}
	names := slices.Clone(q.Symbols)
	for _, span := range codePattern().FindAllStringSubmatch(text, -1) {
		names = append(names, strings.TrimSuffix(span[1], "()"))
	}
	for _, name := range q.Names {
		if isDependency := slices.Contains(project.Dependencies, strings.ToLower(name)); isDependency && !isCommon(name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if !isKnown(name) && !filePattern().MatchString(strings.ReplaceAll(name, "::", "")) && (!isCommon(name) || slices.Contains(project.Dependencies, name)) {
			add(entry{name: name, kind: idiom}, name, strings.Index(text, name))
		}
	}
	for _, at := range toolPattern().FindAllStringSubmatchIndex(text, -1) {
		if name := text[at[2]:at[3]]; !isKnown(name) && !isCommon(name) && strings.ContainsFunc(name, unicode.IsLower) {
			add(entry{name: name, kind: Standard}, name, at[2])
		}
	}
	return found
}

func places(text, name string) (starts []int) {
	for at := 0; name != ""; at += len(name) {
		next := strings.Index(text[at:], name)
		if next < 0 {
			break
		}
		at += next
		starts = append(starts, at)
	}
	return starts
}

// entryOf describes a technology of the built-in table. A format that every manual speaks of, such as JSON, is no topic.
func entryOf(t question.Mention) (e entry, counts bool) {
	e = entry{name: t.Name, kind: Technology}
	ecosystem, _, _ := strings.Cut(t.Package, "/")
	e.owner = first(question.LanguagesOf(ecosystem))
	if question.IsLanguage(t.Name) {
		e.kind = Language
	} else if t.Site == "" || t.Name == "HTML" || t.Name == "HTTP" {
		e.kind, e.owner = Standard, ""
	}
	for _, match := range vocabulary().Find(t.Name) {
		for _, listed := range match.Values {
			if listed.name == t.Name && (listed.kind == database || listed.kind == TestTool) {
				e.kind = listed.kind
			}
		}
	}
	return e, e.kind != Standard || !isCommon(t.Name)
}

// isCommon reports whether a name is one word that documentation at large often has.
func isCommon(name string) bool {
	const often = 0.0008
	terms := words.Terms(name)
	if len(terms) != 1 {
		return len(terms) == 0
	}
	share, _ := rules.Commonness(terms[0])
	return share >= often
}
