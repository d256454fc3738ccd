package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/markdown"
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
	const most = 8
	for _, statement := range statements[:min(len(statements), most)] {
		points = append(points, point{"**" + label + "**: " + statement.Text, targetSource})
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
	const mostRoutes, mostEach, mostRisks = 6, 3, 2
	used, points := quoter{}, map[heading][]point{}
	var topics []finding
	var unanswered []string
	var quoted []quotation
	for _, f := range found {
		if !f.isRequirement {
			topics = append(topics, f)
		} else if len(quoted) == mostRoutes {
			continue
		} else if q, ok := used.quote(f, anyPassage); ok {
			quoted = append(quoted, q)
		} else {
			unanswered = append(unanswered, "“"+strings.TrimRight(f.about, ".。;；")+"”")
		}
	}
	points[routes] = fromQuotations(quoted)
	if len(unanswered) > 0 {
		points[routes] = append(points[routes], openQuestion("No source gave a strong answer to "+strings.Join(unanswered, ", ")+". Which route meets each?"))
	}
	warnings := used.each(found, mostRisks, isWarning)
	background := used.each(topics, mostEach+1, func(p passage) bool { return p.Symbol == "" })
	// Few topics leave room for a second passage on each.
	background = append(background, used.each(topics, mostEach-min(mostEach, len(background)), func(p passage) bool { return p.Symbol == "" })...)
	terms := used.each(topics, mostRisks, func(p passage) bool { return p.Symbol != "" })
	for i := range terms {
		terms[i].about = markdown.Code(document.DefinedName(terms[i].Symbol))
	}
	points[domain], points[terminology] = fromQuotations(background), fromQuotations(terms)
	quoted = slices.Concat(quoted, warnings, background, terms)
	for _, f := range found {
		for _, p := range f.passages {
			example := point{"An example for “" + strings.TrimRight(f.about, ".。;；") + "”", p.citation}
			isQuoted := slices.ContainsFunc(quoted, func(q quotation) bool { return q.ID == p.ID })
			if isQuoted && hasExample(p) && len(points[implementations]) < mostEach && !slices.ContainsFunc(points[implementations], func(e point) bool { return e.source == example.source }) {
				points[implementations] = append(points[implementations], example)
			}
		}
	}
	// Advice that holds for any task of the type is in the profile, and need not be in each target.
	own := slices.DeleteFunc(typed.advice(typeprofile.DomainMethodology, "Risk"), func(a advice) bool { return a.trigger == "" })
	points[risks] = append(fromQuotations(warnings), fromAdvice(own[:min(len(own), mostRisks)])...)

	points[boundary] = fromTarget("Out of scope", slices.DeleteFunc(slices.Clone(t.target.Statements), func(s notebook.Statement) bool { return !topic.IsExcluded(s) }))
	if avoided := t.named.Avoided; len(avoided) > 0 {
		points[boundary] = append(points[boundary], point{"**Not to be built on**: " + strings.Join(avoided, ", "), targetSource})
	}
	if figures := t.measurable(); len(figures) > 0 {
		stock := typed.advice(typeprofile.VerificationStandards, "Coverage")
		points[criteria] = append(fromTarget("Measure", figures), fromAdvice(stock[:min(len(stock), 1)])...)
	}
	return draft{points: points}, len(quoted) > 0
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
	quotations := fromQuotations(quoter{}.each(found, most, anyPassage))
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
