// Package rules holds refshelf's embedded data (injection rules and their word
// lists, source tiers, known technologies) and reads the rules that a library adds.
package rules

// Rule describes one kind of text that the sanitizer acts on. A built-in rule
// has word patterns, a regular expression, or neither where the sanitizer finds it
// from the text's structure or by [Weights]. A library's rule has a regular expression.
type Rule struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Category int    `json:"category"`
	// Action is what happens to a match: "remove", "mark", "escape" and so on.
	Action string `json:"action"`
	// Risk is "none", "low", "medium" or "high".
	Risk string `json:"risk"`
	// Extent is how much is removed with a match: the "match" or its group named
	// part, its "line", its code "block", its chat "turn", its sentence with the
	// orders "following" it, or with those "around" it. A rule with the extent
	// "decoded" sees only what other text decodes to.
	Extent string `json:"extent,omitempty"`
	// Words are patterns over word classes, of which any may match.
	Words []string `json:"words,omitempty"`
	// Pattern is an RE2 expression. In a built-in rule, {name} stands for a shared piece: see Expand.
	Pattern string `json:"pattern,omitempty"`
	// Except is an expression that a match of Pattern must not hold.
	Except string `json:"except,omitempty"`
	// Keywords names word classes, and each of Needs lists pieces of text, one a
	// line. Pattern is compiled and run only where one from every list occurs.
	Keywords        string   `json:"keywords,omitempty"`
	Needs           []string `json:"needs,omitempty"`
	CaseInsensitive bool     `json:"case_insensitive"`
	Enabled         bool     `json:"enabled"`
	// Source is "built-in", or where a library's rule says it came from.
	Source string `json:"source"`
	// Path is a library rule's file, relative to the library.
	Path string `json:"path,omitempty"`
	// Match and NoMatch are samples that the rule must and must not act on.
	Match   []string `json:"match,omitempty"`
	NoMatch []string `json:"no_match,omitempty"`
}

// SourceBuiltin is the Source of every embedded rule.
const SourceBuiltin = "built-in"
