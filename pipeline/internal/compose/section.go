package compose

import (
	"slices"
	"strings"
)

// section is one of the four parts of a reference that hold passages.
type section uint8

const (
	keyAPIs section = iota
	overview
	examples
	gotchas
)

func (s section) heading() string {
	return [...]string{
		overview: "## Overview", keyAPIs: "## Key APIs / Patterns",
		examples: "## Usage Examples", gotchas: "## Gotchas & Limitations",
	}[s]
}

func readingOrder() []section { return []section{overview, keyAPIs, examples, gotchas} }

// classify says where a passage belongs, unless it is wanted for the overview.
func (p *passage) classify() section {
	if previous := p.follows; previous != nil && !previous.isSignature() && (!p.hasCode() || previous.section != keyAPIs) {
		return previous.section
	}
	title := strings.ToLower(p.node.title)
	if p.node.level >= termLevel && !isExampleHeading(title) {
		title = strings.ToLower(p.node.parent.title)
	}
	switch {
	case isExampleHeading(title):
		return examples
	case p.isSignature(), containsAny(title, "synopsis", "syntax", "signature", "constants", "variables") && p.has(code):
		return keyAPIs
	case isWarning(p.text), isGotchaHeading(title) && p.node.heading.Words == 0, p.node.isUnderGotchas():
		return gotchas
	case p.hasCode():
		return examples
	case caution(p.text) >= 3:
		return gotchas
	}
	return keyAPIs
}

func (p *passage) hasCode() bool { return p.has(code) || strings.Contains(p.text, " ```") }

func isExampleHeading(title string) bool {
	return containsAny(title, "example", "recipe", "示例", "范例", "例子")
}

func isGotchaHeading(title string) bool {
	return title == "notes" || title == "bugs" || containsAny(title, "caveat", "gotcha", "pitfall", "limitation", "restriction", "known issue", "known problem",
		"troubleshoot", "warning", "considerations", "common mistake", "common problem", "注意", "限制")
}

// isUnderGotchas reports whether a section is one of those in a chapter on pitfalls.
func (n *node) isUnderGotchas() bool {
	return n.level < termLevel && !n.isTop() && !n.parent.isTop() && n.parent.heading.Words == 0 && isGotchaHeading(strings.ToLower(n.parent.title))
}

func isWarning(text string) bool {
	opening := strings.ToLower(strings.TrimLeft(text[:min(len(text), 40)], ">*_[! \n"))
	return hasAnyPrefix(opening, "warning", "caution", "danger", "important", "attention", "note:", "note*", "note]", "deprecated", "beware", "警告", "注意", "小心")
}

// caution says how much prose sounds like a warning: 3 for each strong sign, 1 for each weak one.
func caution(text string) int {
	text = strings.ToLower(text)
	strong := countSigns(text, "be careful", "beware", "be aware", "keep in mind", "care must", "take care", "pitfall", "gotcha", "caveat", "limitation",
		"not recommended", "discouraged", "dangerous", "unsafe", "insecure", "not safe", "not thread-safe", "vulnerab", "data loss", "common mistake",
		"should never", "very badly", "undefined behavio", "not supported", "surpris", "leaks ", "a bad idea", "failing to")
	weak := countSigns(text, "must not", "should not", "must not be", "should not call", "misbehav", "note that", "however", "cannot", "can't", "do not ", "don't ", "does not ", "will not", "won't", "never", "avoid",
		"fail", "unexpected", "silently", "deadlock", "risk", "not guaranteed", "only if", "deprecated", "problem")
	return 3*strong + weak - len(text)/900
}

// findQuietGotchas settles for milder warnings where no relevant passage has a plain one.
func findQuietGotchas(relevant []*passage) {
	if slices.ContainsFunc(relevant, func(p *passage) bool { return p.section == gotchas }) {
		return
	}
	for _, p := range relevant {
		onPage := p.node.source.passages
		continued := p.index+1 < len(onPage) && onPage[p.index+1].follows == p
		if p.section == keyAPIs && p != p.node.passages[0] && p.follows == nil && !continued && !p.has(item) && caution(p.text) >= 2 {
			p.section = gotchas
		}
	}
}

// aim is what a calling phase wants most from a topic.
type aim struct {
	sections [4]float64 // added to a passage's factor, by its section
	signs    []string   // words that mark a passage as this phase's business
}

func aimOf(phase string) aim {
	switch phase {
	case "plan":
		return aim{
			sections: [4]float64{examples: -0.15, gotchas: 0.1},
			signs:    []string{"architect", "design", "trade-off", "tradeoff", "alternative", "advantage", "overhead", "scal", "instead of", "compared", "choos"},
		}
	case "exec":
		return aim{sections: [4]float64{examples: 0.3}, signs: []string{"parameter", "argument", "returns", "option", "default", "install"}}
	case "verify", "test":
		return aim{
			sections: [4]float64{examples: 0.1},
			signs:    []string{"test", "assert", "mock", "fixture", "coverage", "verif", "benchmark", "threshold", "debug", "validat"},
		}
	case "check":
		return aim{
			sections: [4]float64{examples: -0.15, gotchas: 0.3},
			signs:    []string{"standard", "specification", "rfc", "conform", "complian", "secur", "benchmark", "limit", "must", "guarantee"},
		}
	case "target":
		return aim{sections: [4]float64{examples: -0.3, gotchas: 0.1}, signs: []string{"purpose", "background", "motivat", "use case", "designed", "is a ", "known as"}}
	}
	return aim{}
}

func (a aim) factor(p *passage) float64 {
	factor := 1 + a.sections[p.section]
	if len(a.signs) > 0 {
		factor += 0.15 * float64(min(3, countSigns(strings.ToLower(p.node.title+" "+p.text), a.signs...)))
	}
	return factor
}
