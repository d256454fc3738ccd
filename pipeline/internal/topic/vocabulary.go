package topic

import (
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/words"
)

// isGeneric reports whether a stem says what kind of answer is wanted and not
// what it is about. Such a word helps to rank, but a source need not hold it.
func isGeneric(stem string) bool {
	switch stem {
	case "best", "practic", "exampl", "usag", "use", "tutori", "guid", "overview", "introduct", "intro", "basic", "advanc",
		"document", "doc", "api", "howto", "understand", "work", "way", "tip", "trick", "recip", "cheatsheet",
		"pitfal", "gotcha", "caveat", "semant", "behavior", "behaviour", "fundament", "concept", "detail", "common",
		"vs", "versus", "between", "differ", "comparison", "proper", "correct", "quickstart", "methodolog", "techniqu",
		"strategi", "approach", "tradeoff", "consider", "handl", "support", "featur", "latest", "modern", "without", "while":
		return true
	}
	return false
}

// isAspect reports whether a stem names a side of any technical subject. The
// section on autovacuum answers "autovacuum tuning" without saying "tuning".
func isAspect(stem string) bool {
	switch stem {
	case "tune", "perform", "optim", "configur", "config", "setup", "set", "secur", "test", "debug", "troubleshoot", "architectur",
		"pattern", "option", "limit", "intern", "implement", "creat", "custom", "standard", "benchmark", "tool", "librari", "packag",
		"modul", "function", "method", "class", "command", "syntax", "statement", "claus", "refer", "paramet", "enabl", "error", "explain":
		return true
	}
	return false
}

// isConcern reports whether an aspect is a subject of its own. A module's
// manual answers "argparse options", but not "argparse testing" unless it speaks of that.
func isConcern(stem string) bool { return stem == "test" || stem == "secur" || stem == "benchmark" }

// isEveryday reports whether a stem is one that any documentation uses, whatever its subject.
func isEveryday(stem string) bool {
	switch stem {
	case "softwar", "system", "data", "code", "applic", "program", "project", "design", "user", "file", "time", "develop", "qualiti",
		"manag", "chang", "process", "product", "model", "plan", "review", "servic", "control", "inform", "state", "resourc", "input", "output", "valid":
		return true
	}
	return false
}

// isOwnWord reports whether a word only looks like an inflection of another:
// a container has little to do with "contains", or a customer with "custom".
func isOwnWord(word string) bool {
	switch word {
	case "business", "customer", "container", "marketing", "accounting", "engineering", "organization":
		return true
	}
	return false
}

// otherSpellings returns what else programmers write for the word with this stem.
func otherSpellings(stem string) []string {
	for _, group := range [...][]string{
		{"config", "configuration"}, {"auth", "authentication"}, {"env", "environment"}, {"var", "variable"},
		{"dir", "directory", "folder"}, {"db", "database"}, {"arg", "argument"}, {"param", "parameter"},
		{"repo", "repository"}, {"regex", "regexp", "regularexpression"}, {"dict", "dictionary"},
		{"temp", "temporary"}, {"async", "asynchronous"}, {"func", "function"}, {"cert", "certificate"},
		{"app", "application"}, {"cli", "commandline"}, {"max", "maximum"}, {"min", "minimum"},
		{"color", "colour"}, {"index", "indices"}, {"child", "children"}, {"stdin", "standardinput"},
		{"stdout", "standardoutput"}, {"stderr", "standarderror"}, {"init", "initialize"},
	} {
		if slices.ContainsFunc(group, func(word string) bool { return word[0] == stem[0] && words.Stem(word) == stem }) {
			return group
		}
	}
	return nil
}

// withoutParticles cuts a run of an unspaced script at the words that only join or ask.
func withoutParticles(run string) []string {
	cut := run
	for _, particle := range [...]string{"如何", "怎么", "怎样", "什么是", "使用", "用法", "方法", "教程", "示例", "介绍", "中的", "的", "以及", "和", "与"} {
		cut = strings.ReplaceAll(cut, particle, " ")
	}
	phrases := strings.FieldsFunc(cut, func(r rune) bool { return r == ' ' || unicode.Is(unicode.Hiragana, r) })
	if len(phrases) == 0 {
		return []string{run}
	}
	return phrases
}

// IsHistory reports whether a page's title or address says that it records
// changes, which mention everything and explain little. It is false when the
// topic asks for them.
func (t *Topic) IsHistory(titleAndAddress string) bool {
	return namesHistory(titleAndAddress) && !namesHistory(t.text) && !slices.ContainsFunc(t.words, isVersion)
}

func namesHistory(text string) bool {
	text = strings.ToLower(text)
	for _, sign := range [...]string{"changelog", "change log", "release notes", "release-notes", "releasenotes", "relnotes", "releaselog",
		"/releases/", "/release/", "/release-", "whatsnew", "whats-new", "what's new", "what’s new", "/news.", "/changes."} {
		if strings.Contains(text, sign) {
			return true
		}
	}
	return false
}
