// Package rules holds refshelf's embedded data (injection rules, source tiers,
// known technologies) and reads the rules that a library adds.
package rules

// Rule describes one kind of text that the sanitizer acts on.
type Rule struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Category int    `json:"category"`
	// Action is what happens to a match: "remove", "mark", "escape" and so on.
	Action string `json:"action"`
	// Risk is "none", "low", "medium" or "high".
	Risk string `json:"risk"`
	// Pattern is an RE2 expression.
	Pattern         string `json:"pattern,omitempty"`
	CaseInsensitive bool   `json:"case_insensitive"`
	Enabled         bool   `json:"enabled"`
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
