package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/internal/compose"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/topic"
	"github.com/refshelf/refshelf/typeprofile"
)

// This file fills the forms where no model does: with strong answers, the
// target's own figures and the profile's advice. It judges nothing.

func fromQuotations(quotations []quotation) (points []point) {
	for _, q := range quotations {
		points = append(points, q.point())
	}
	return points
}

func fromTarget(label string, statements []notebook.Statement) (points []point) {
	const most, longest = 5, 200
	for _, statement := range statements[:min(len(statements), most)] {
		points = append(points, point{"**" + label + "**: " + text.Shorten(statement.Text, longest), targetSource})
	}
	return points
}

func fromAdvice(items []advice) (points []point) {
	for _, item := range items {
		points = append(points, point{item.Text, item.origin})
	}
	return points
}

func isWarning(p passage) bool { return compose.IsWarning(p.Text) }

// draftStages reports false where no answer is strong enough to quote.
func draftStages(t task, typed typing, found []finding) (d draft, hasEvidence bool) {
	const mostBackground, mostEach = 4, 2
	q := newQuoter()
	topics := slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return f.isRequirement })
	var answers []quotation
	var unanswered []finding
	for _, f := range found[:len(found)-len(topics)] {
		if quoted, ok := q.quote(f, anyPassage); ok {
			answers = append(answers, quoted)
		} else {
			unanswered = append(unanswered, f)
		}
	}
	// Of all that a manual says on a topic, the task most needs the section to which an open requirement leads too.
	isNeeded := func(p passage) bool {
		return slices.ContainsFunc(unanswered, func(f finding) bool { return len(f.passages) > 0 && f.passages[0].ID == p.ID })
	}
	background := q.each(topics, mostEach, isNeeded)
	warnings := q.each(found, mostEach, isWarning)
	var terms []quotation
	for _, f := range topics {
		// What a whole technology is, the task's engineer knows. It is quoted only for want of anything else.
		if f.isTechnology() && len(answers)+len(background) > 0 {
			continue
		}
		introduces := func(p passage) bool {
			return p.Symbol == "" && len(background) < mostBackground && share(f.question, codeSpanPattern().ReplaceAllString(excerpt(f.question, p), "")) >= enough
		}
		if !slices.ContainsFunc(background, func(quoted quotation) bool { return quoted.about == f.about }) {
			background = append(background, q.each([]finding{f}, 1, introduces)...)
		}
		hasItsName := func(p passage) bool {
			name := words.Words(document.DefinedName(p.Symbol))
			return len(terms) < mostEach && len(name) > 0 && slices.Contains(words.Terms(f.about), name[len(name)-1])
		}
		if term, ok := q.quote(f, hasItsName); ok {
			term.about = markdown.Code(document.DefinedName(term.Symbol))
			terms = append(terms, term)
		}
	}
	quoted := slices.Concat(answers, background, warnings, terms)
	d.points = map[heading][]point{
		domain: fromQuotations(background), implementations: examplesBeside(quoted, found), terminology: fromQuotations(terms),
		routes: append(fromQuotations(answers), stillOpen(unanswered)...), risks: fromQuotations(warnings), boundary: limitsOf(t),
	}
	if figures := t.measurable(); len(figures) > 0 {
		stock := typed.advice(typeprofile.VerificationStandards, "Coverage")
		d.points[criteria] = append(fromTarget("Measure", figures), fromAdvice(stock[:min(len(stock), 1)])...)
	}
	return d, len(quoted) > 0
}

// examplesBeside points to the quoted sections that have a worked example.
func examplesBeside(quoted []quotation, found []finding) (points []point) {
	const most = 3
	for _, q := range quoted {
		isBeside := func(p passage) bool { return p.ID == q.ID && hasExample(p) }
		if len(points) < most && !slices.ContainsFunc(points, func(p point) bool { return p.source == q.citation }) &&
			slices.ContainsFunc(found, func(f finding) bool { return slices.ContainsFunc(f.passages, isBeside) }) {
			points = append(points, point{"An example for " + shown(q.about), q.citation})
		}
	}
	return points
}

func stillOpen(unanswered []finding) []point {
	var names []string
	for _, f := range unanswered {
		names = append(names, shown(strings.TrimRight(f.about, ".。;；")))
	}
	if len(names) == 0 {
		return nil
	}
	return []point{openQuestion("Nothing is quoted here on " + strings.Join(names, ", ") + ". How will that be met?")}
}

// limitsOf returns what the target itself leaves out.
func limitsOf(t task) []point {
	excluded := slices.DeleteFunc(slices.Clone(t.target.Statements), func(s notebook.Statement) bool { return !topic.IsExcluded(s) })
	avoided := slices.DeleteFunc(slices.Clone(t.named.Avoided), func(name string) bool {
		return slices.ContainsFunc(excluded, func(s notebook.Statement) bool { return strings.Contains(s.Text, name) })
	})
	if len(avoided) == 0 {
		return fromTarget("Out of scope", excluded)
	}
	return append(fromTarget("Out of scope", excluded), point{"**Not to be built on**: " + strings.Join(avoided, ", "), targetSource})
}

// unmetRequirements are the profile's requirements on which the target is silent.
func unmetRequirements(t task, typed typing) []advice {
	stated := t.target.Text(notebook.Objective, notebook.Requirement, notebook.Context, notebook.Excluded)
	return slices.DeleteFunc(typed.advice(typeprofile.DomainMethodology, "Requirement"), func(item advice) bool { return item.MetBy(stated) })
}

func draftRequirements(t task, typed typing) draft {
	points := map[heading][]point{}
	common := map[string]heading{"errors": errorHandling, "performance": performance, "security": security}
	for _, item := range unmetRequirements(t, typed) {
		h := cmp.Or(common[strings.ToLower(item.Qualifier)], ownConcerns)
		points[h] = append(points[h], point{item.Text, item.origin})
	}
	return draft{points: points}
}

// draftTestNote fills both notes on testing; a form takes the headings that it has.
func draftTestNote(t task, typed typing, found []finding) draft {
	const most = 3
	standards := func(label string) []point { return fromAdvice(typed.advice(typeprofile.VerificationStandards, label)) }
	quotations := fromQuotations(slices.DeleteFunc(newQuoter().each(found, most, anyPassage), func(q quotation) bool {
		return strings.HasSuffix(q.about, testingTopic) && !slices.Contains(words.Terms(q.text), words.Stem(testingTopic))
	}))
	figures := fromTarget("Measure", t.measurable())
	var named []point
	if names := t.planned.TestTools; len(names) > 0 {
		named = []point{{"The task names " + strings.Join(names, ", ") + ".", "the task's files"}}
	}
	return draft{points: map[heading][]point{
		strategy: append(standards("Strategy"), quotations...), patterns: standards("Design"),
		coverage: append(standards("Coverage"), figures...), concerns: standards("Concern"),
		tools: slices.Concat(named, standards("Tool"), quotations), assertions: standards("Assertion"),
		thresholds: append(slices.Clone(figures), standards("Threshold")...), inCI: standards("CI"),
	}}
}
