package lifecycle

import (
	"slices"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/internal/lazy"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/typeprofile/phrase"
)

var (
	// A figure counts where it has a unit or a bound: "PostgreSQL 15" is none.
	measurePattern = lazy.Pattern(`(?i)\d[ -]?(?:%|(?:ms|[µu]s|ns|s|sec|seconds?|min|minutes?|h|hours?|days?|weeks?|[kmgt]i?b|[kmg]?bps|[kmg]?hz|db|lufs|fps|[qrt]ps|mm|cm|kg|[km]?w|px|words?|pages?|lines?)\b|` +
		`个|条|次|秒|毫秒|分钟|小时|天|字|页|万|倍)|` +
		`\d[km]? (?:[a-z]+ ){0,2}(?:per|an?|each) (?:second|minute|hour|day)|\d ?[a-z]*/(?:s|sec|min|h|day)\b|` +
		`(?:\b(?:under|below|above|over|within|at least|at most|up to|less than|more than|fewer than|better than|exceed|max|maximum(?: of)?|minimum(?: of)?)|[<>≤≥±]=?|不低于|不超过|不少于|不高于|低于|小于|大于|至少|最多|达到) ?[$€£-]?\d`)
	obligationPattern = lazy.Pattern(`(?i)\b(?:must|should|shall|has to|have to|needs? to|never|always)\b|必须|应该|应当|不得|不能|需要|要求`)
)

func matching(statements []notebook.Statement, holds func(text string) bool) []notebook.Statement {
	const most = 25
	statements = slices.DeleteFunc(slices.Clone(statements), func(s notebook.Statement) bool { return !holds(s.Text) })
	return statements[:min(len(statements), most)]
}

// measurable returns the target's statements that hold a figure to meet.
func (t task) measurable() []notebook.Statement {
	return matching(t.demands(), measurePattern().MatchString)
}

// unmeasured returns its other requirements, but for those too vague to show.
func (t task) unmeasured() []notebook.Statement {
	const fewWords = 5
	return matching(t.demands(), func(text string) bool {
		return !measurePattern().MatchString(text) && (vagueWord(text) == "" || len(words.Words(text)) > fewWords)
	})
}

// demands are the statements that the result must satisfy. A figure in the background describes today, not the goal.
func (t task) demands() []notebook.Statement {
	return slices.DeleteFunc(t.target.With(notebook.Objective, notebook.Requirement, notebook.Context), func(s notebook.Statement) bool {
		return notebook.RulesOut(s.Text) || s.Role != notebook.Requirement && !obligationPattern().MatchString(s.Text) &&
			(s.Role == notebook.Context || !measurePattern().MatchString(s.Text))
	})
}

// excluded returns what the target rules out.
func (t task) excluded() []notebook.Statement {
	return append(t.target.With(notebook.Excluded), matching(t.target.With(notebook.Objective, notebook.Requirement, notebook.Context), notebook.RulesOut)...)
}

var forbiddingPattern = lazy.Pattern(`(?i)^(?:no|without|avoid|(?:do not|don't|never|must not) (?:use|add|change|depend on)) |^(?:不使用|不用|不引入|不依赖|不要|禁止)`)

// forbidden returns the requirements that close a route, such as "No third-party packages".
func (t task) forbidden() []notebook.Statement {
	return matching(t.target.With(notebook.Objective, notebook.Requirement), func(text string) bool {
		return forbiddingPattern().MatchString(text) && !notebook.RulesOut(text) && !measurePattern().MatchString(text)
	})
}

// vague asks what is meant by each word that promises a quality without a figure.
func (t task) vague() []point {
	const most = 4
	var points []point
	for _, statement := range matching(t.target.With(notebook.Objective, notebook.Requirement), func(text string) bool { return !measurePattern().MatchString(text) }) {
		if word := vagueWord(statement.Text); word != "" && len(points) < most {
			points = append(points, question("what figure or test decides “%s” in “%s”?", word, statement.Text))
		}
	}
	return points
}

func vagueWord(text string) string {
	cues := phrase.List("fast, faster, quick, quickly, efficient, efficiently, scalable, performant, responsive, low latency, high performance, high throughput, real time, " +
		"robust, reliable, reliably, stable, secure, accurate, accurately, high quality, user friendly, intuitive, easy to use, lightweight, cheap, reasonable, " +
		"快速, 高效, 高性能, 高并发, 低延迟, 稳定, 可靠, 易用, 准确, 高质量")
	return phrase.First(text, cues)
}
