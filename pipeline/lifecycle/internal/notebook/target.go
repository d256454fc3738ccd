package notebook

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/internal/markdown"

	"github.com/refshelf/refshelf/internal/text"
)

// InsightsHeading is the section of a target that research appends to.
const InsightsHeading = "Research Insights"

const dateLayout = "2006-01-02"

var (
	datePattern    = lazy.Pattern(`\d{4}-\d\d-\d\d`)
	commentPattern = lazy.Pattern(`(?s)<!--.*?-->`)
	markerPattern  = lazy.Pattern(`^\s*(?:>\s*)*(?:[-*+•]\s+|\d{1,3}[.)]\s+|\d{1,3}、|[（(]\d{1,2}[)）]\s*)(?:\[[ xX]\]\s+)?`)
	rulePattern    = lazy.Pattern(`^[\s|:=*_-]*$`)
	labelPattern   = lazy.Pattern(`^(?:\*\*([^*]{1,30}?)[:：]?\*\*[:：]?|([\pL -]{1,30})[:：])$`)
)

// Role says what a statement is for, by the heading it stands under.
type Role int

// The roles.
const (
	Objective Role = iota
	Requirement
	Excluded // out of scope
	Context
)

// Statement is one sentence or list item that a person wrote.
type Statement struct {
	Text string
	Role Role
	// Heading is the heading that it stands under, if any.
	Heading string
}

// Document is a task file as statements: a target, a plan, or a note on a bug.
// What research has appended is left out, so that its own words never become topics.
type Document struct {
	Title      string
	Statements []Statement
}

// ParseDocument reads Markdown, or plain prose, which is all objective.
func ParseDocument(text string) Document {
	_, text, _ = markdown.CutFrontMatter(text, markdown.YAML)
	var doc Document
	var current Statement
	var roles [7]Role // by heading level
	isItem, inInsights := false, false
	flush := func() {
		if isItem {
			doc.add(current, current.Text)
		} else {
			doc.add(current, slices.Collect(document.Sentences(current.Text))...)
		}
		current.Text, isItem = "", false
	}
	for line := range markdown.Lines(commentPattern().ReplaceAllString(text, "")) {
		plain := strings.TrimSpace(line.Text)
		if line.Level == 1 || line.Level == 2 {
			inInsights = strings.HasPrefix(strings.ToLower(line.Heading), strings.ToLower(InsightsHeading))
		}
		label := labelPattern().FindStringSubmatch(plain)
		switch {
		case inInsights:
		case line.Code:
			flush()
		case line.Level > 0:
			flush()
			role, known := roleOf(line.Heading)
			if line.Level == 1 && doc.Title == "" {
				doc.Title, role = titleOf(line.Heading), Objective
			} else if !known && line.Level > 2 {
				role = roles[line.Level-1]
			}
			for level := line.Level; level < len(roles); level++ {
				roles[level] = role
			}
			current.Role, current.Heading = role, line.Heading
		case label != nil && hasRole(label[1]+label[2]): // "Requirements:" serves as a heading
			flush()
			current.Heading = label[1] + label[2]
			current.Role, _ = roleOf(current.Heading)
		case rulePattern().MatchString(plain):
			flush()
		case strings.HasPrefix(plain, "|"):
			flush()
			doc.add(current, strings.ReplaceAll(strings.Trim(plain, "| "), " |", ","))
		case markerPattern().MatchString(plain):
			flush()
			current.Text, isItem = markerPattern().ReplaceAllString(plain, ""), true
		default:
			current.Text = joinLines(current.Text, strings.TrimLeft(plain, "> "))
		}
	}
	flush()
	return doc
}

// joinLines undoes a line wrap, which in Chinese stands for no space.
func joinLines(first, second string) string {
	if first == "" || first[len(first)-1] >= 0x80 && second != "" && second[0] >= 0x80 && lexicon.HasHan(second) {
		return first + second
	}
	return first + " " + second
}

func (d *Document) add(like Statement, texts ...string) {
	for _, text := range texts {
		like.Text = strings.Join(strings.Fields(strings.ReplaceAll(markdown.Unlink(text, nil), "**", "")), " ")
		blank := slices.Contains([]string{"", "tbd", "todo", "n/a", "none", "待定", "无"}, strings.ToLower(strings.Trim(like.Text, " .。…_*()（）[]")))
		if !blank {
			d.Statements = append(d.Statements, like)
		}
	}
}

func titleOf(heading string) string {
	for _, label := range []string{"task target", "target", "task", "plan", "任务目标", "任务", "目标"} {
		if len(heading) >= len(label) && strings.EqualFold(heading[:len(label)], label) {
			rest := strings.TrimSpace(heading[len(label):])
			if trimmed := strings.TrimLeft(rest, ":：—–- "); trimmed != rest || rest == "" {
				return trimmed
			}
		}
	}
	return heading
}

func hasRole(heading string) bool {
	_, known := roleOf(heading)
	return known
}

func roleOf(heading string) (role Role, known bool) {
	const longest = 5 // more words make a step or a sentence, not a label
	if !lexicon.HasHan(heading) && len(strings.Fields(heading)) > longest {
		return Context, false
	}
	for _, kind := range []struct {
		role  Role
		words string
	}{
		{Excluded, "out of scope, non goal, not in scope, excluded, won't do, 非目标, 不在范围, 范围外, 不做, 不包含"},
		{Requirement, "requirement, constraint, acceptance, criteria, must have, definition of done, 需求, 要求, 约束, 验收, 指标"},
		{Objective, "objective, goal, purpose, 目标, 目的"},
		{Context, "context, background, notes, references, 背景, 备注"},
	} {
		if lexicon.First(heading, lexicon.List(kind.words)) != "" {
			return kind.role, true
		}
	}
	return Context, false
}

// With returns the statements that have one of the roles.
func (d Document) With(roles ...Role) []Statement {
	return slices.DeleteFunc(slices.Clone(d.Statements), func(s Statement) bool { return !slices.Contains(roles, s.Role) })
}

// Text returns the statements that have one of the roles, a line each.
func (d Document) Text(roles ...Role) string {
	var lines []string
	for _, statement := range d.With(roles...) {
		lines = append(lines, statement.Text)
	}
	return strings.Join(lines, "\n")
}

// HasInsight reports whether a target holds a heading that starts with label, such as "O2".
func HasInsight(target, label string) bool {
	inInsights := false
	for line := range markdown.Lines(target) {
		if line.Level == 1 || line.Level == 2 {
			inInsights = strings.HasPrefix(line.Heading, InsightsHeading)
		}
		rest, found := strings.CutPrefix(strings.TrimPrefix(line.Heading, "[PROPOSED] "), label)
		// Elsewhere, "O1" may be a person's first objective, unless it is dated as ours are.
		if found && line.Level >= 3 && (rest == "" || rest[0] == ' ' || rest[0] == ':') && (inInsights || strings.Contains(rest, " · ")) {
			return true
		}
	}
	return false
}

// AppendInsight is the edit that appends block to the target's Research Insights,
// unless a heading that starts with label is there and it is not wanted again.
func AppendInsight(label, block string, again bool) Edit {
	return Edit{Name: TargetFile, Apply: func(old []byte) ([]byte, error) {
		target := text.Decode(old)
		if !again && HasInsight(target, label) {
			return old, nil
		}
		inInsights := false
		for line := range markdown.Lines(target) {
			if line.Level == 1 || line.Level == 2 {
				inInsights = strings.HasPrefix(line.Heading, InsightsHeading)
			}
		}
		added := block
		if !inInsights {
			added = "## " + InsightsHeading + "\n\n" + added
		}
		if fence := markdown.MissingFence(target); fence != "" {
			added = fence + "\n\n" + added // or all that follows would be code
		}
		return appendText(old, added)
	}}
}
