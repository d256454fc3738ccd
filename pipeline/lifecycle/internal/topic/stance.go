package topic

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

// stance is what a statement makes of a name.
type stance int

const (
	wanted stance = iota
	// denied holds for that statement alone: "no Flask extensions" leaves Flask in use.
	denied
	// replaced holds for the whole task, which goes on to describe what it is leaving.
	replaced
)

// A cue reaches over a few words that only lead up to the name, and along a list.
const (
	leadIn = `(?: (?:the|our|an?|any|its|their|this|that|existing|current|old|legacy|own|separate|extra|new|another|to|use|using|run|running|add|adding|need|want|introduce|depend|rely|on|of))*`
	listed = `(?: \S+(?: \S+)? (?:or|nor)| \S+,(?: \S+,)*(?: \S+)? or)? ` + "[`(]?$"
)

var (
	replacingPattern = lazy.Pattern(`(?i)\b(?:replac(?:e|es|ing)|replacement for|retir(?:e|ing)|drop(?:ping)?|get rid of|rewrite|old|legacy|away from|` +
		`(?:migrat|mov|port|switch)\w*(?: \S+){0,4} (?:from|off))` + leadIn + listed + `|(?:取代|替换掉?|替代|代替|弃用|淘汰|下线|旧的?|老的)(?:现在|现有|原来|原有|旧)?的? ?$`)
	denyingPattern = lazy.Pattern(`(?i)(?:\b(?:no|not|never|without|avoid(?:ing)?|instead of|rather than|unlike)|n['’]t)` + leadIn + listed +
		`|(?:不|禁止|避免|无需)(?:想|要|再)?(?:使用|用|引入|依赖|部署)? ?(?:\w+ ?[或、] ?)*$`)
	excludingPattern = lazy.Pattern(`(?i)\b(?:out of scope|not in scope|non-goal|not (?:needed|required|an option))\b|不包括|不包含|不涉及|不考虑|暂不`)
)

// stanceAt reads the words before the name that starts at an offset of text.
func stanceAt(statement notebook.Statement, text string, start int) stance {
	const reach = 100
	before := text[max(0, start-reach):max(0, start)]
	switch {
	case replacingPattern().MatchString(before):
		return replaced
	case IsExcluded(statement) || denyingPattern().MatchString(before):
		return denied
	}
	return wanted
}

// IsExcluded reports whether a statement says what is not part of the task.
func IsExcluded(statement notebook.Statement) bool {
	return statement.Role == notebook.Excluded || excludingPattern().MatchString(statement.Text)
}

var forbiddingPattern = lazy.Pattern(`(?i)^(?:no|without|avoid|(?:do not|don['’]t|never|must not) (?:use|add|depend on)) |^(?:不使用|不用|不引入|不依赖|禁止使用)`)

// Forbids reports whether a statement only says what to do without. No manual explains that.
func Forbids(statement notebook.Statement) bool {
	mentions := mentionsIn(statement, Project{})
	return forbiddingPattern().MatchString(statement.Text) ||
		len(mentions) > 0 && !slices.ContainsFunc(mentions, func(m mention) bool { return m.stance == wanted || !m.isNamed() })
}

// isReplaced reports whether the task is leaving a technology. It is not where the title
// names it as the goal, or where one statement has it on both sides, as an upgrade does.
func isReplaced(m mention, all []mention) bool {
	same := slices.DeleteFunc(slices.Clone(all), func(other mention) bool { return other.name != m.name })
	isLeft := func(other mention) bool { return other.stance == replaced }
	isGoal := func(other mention) bool {
		if other.stance == wanted && other.statement.Heading == titleHeading {
			return !strings.Contains(other.statement.Text, other.wording+" to ")
		}
		return other.stance == wanted && slices.ContainsFunc(same, func(left mention) bool { return isLeft(left) && left.statement == other.statement })
	}
	return m.isNamed() && slices.ContainsFunc(same, isLeft) && !slices.ContainsFunc(same, isGoal)
}
