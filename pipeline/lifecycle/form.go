package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

// heading is one part of a text that research writes. Its question
// tells a model what belongs there, and stands there when nothing else does.
type heading struct{ title, question string }

// The headings.
var (
	domain          = heading{"Domain & State of the Art", "How is this usually done, and with what?"}
	implementations = heading{"Reference Implementations", "Which finished work or worked example is closest to this objective?"}
	terminology     = heading{"Terminology", "Which terms must everyone on this task read the same way?"}
	routes          = heading{"Technical Routes", "How can each requirement be met, and which route is best?"}
	risks           = heading{"Risks & Limitations", "What is most likely to go wrong on that route?"}
	boundary        = heading{"Scope Boundary", "What is left out on purpose?"}
	refined         = heading{"Refined Objective", "What should the objective say, now that the routes and risks are known?"}
	criteria        = heading{"Acceptance Criteria", "Which test or figure shows that each requirement is met?"}

	errorHandling = heading{"Error Handling", "Which failures does the target not provide for?"}
	performance   = heading{"Performance", "Which limits on time, size or load does the target not state?"}
	security      = heading{"Security", "Which threats does the target not answer?"}
	ownConcerns   = heading{"Domain Concerns", "What else does work of this kind require?"}

	strategy   = heading{"Testing Strategy", "What is tested at which level, and against what?"}
	patterns   = heading{"Test Design Patterns", "How are the cases built?"}
	coverage   = heading{"Coverage Standards", "What must be covered before the work is done?"}
	concerns   = heading{"Domain-Specific Testing Concerns", "What makes this task hard to test?"}
	tools      = heading{"Recommended Tools", "Which tools run the tests?"}
	assertions = heading{"Assertion Patterns", "What do the tests assert?"}
	thresholds = heading{"Thresholds & Benchmarks", "Which figures must the result meet?"}
	inCI       = heading{"CI Integration", "How do the tests run on every change?"}
)

const (
	proposed          = "[PROPOSED] "
	requirementsTitle = "Proposed Requirements"
	modelWritten      = "_Model-written"
	targetSource      = "`" + notebook.TargetFile + "`"
)

// section is what one commit adds.
type section struct {
	// label opens its title in a target, and subject ends its commit's.
	label, title, subject string
	headings              []heading
}

func allStages() []section {
	return []section{
		{"O1", "O1: Background Research", "background", []heading{domain, implementations, terminology}},
		{"O2", "O2: Feasibility & Constraints", "feasibility", []heading{routes, risks, boundary}},
		{"O3", "O3: Refined Objective", "objective", []heading{refined, criteria}},
	}
}

// form is the text that a caller is owed. That of a caller who gets only a profile has no sections.
type form struct {
	// name is "stages", "requirements", or for a test note "methodology" or "tools".
	name, purpose string
	sections      []section
	// isWritten says that the target has it already.
	isWritten bool
}

func formFor(r *run, t task) (form, error) {
	switch {
	case r.Caller == Test && r.Notebook.Status.IsUnderWay():
		return form{name: "tools", purpose: "a note on the tools that test it", sections: []section{{headings: []heading{tools, assertions, thresholds, inCI}}}}, nil
	case r.Caller == Test:
		return form{name: "methodology", purpose: "a note on how to test it", sections: []section{{headings: []heading{strategy, patterns, coverage, concerns}}}}, nil
	case r.Caller != Target:
		return form{}, nil
	case len(t.objective()) == 0:
		return form{}, library.WithHint(fmt.Errorf("%s states no objective", r.Notebook.Path(notebook.TargetFile)),
			"Write what the task is to achieve under ## Objective, and run the command again.")
	case r.Phase == PhaseRequirements:
		only := section{requirementsTitle, requirementsTitle, "requirements", []heading{errorHandling, performance, security, ownConcerns}}
		return form{PhaseRequirements, "the requirements that its target lacks", []section{only}, notebook.HasInsight(t.targetText, only.label)}, nil
	}
	f := form{"stages", "its background, its feasibility and a refined objective", allStages(), notebook.HasInsight(t.targetText, "O3")}
	if !f.isWritten && !r.Redo {
		f.sections = slices.DeleteFunc(f.sections, func(s section) bool { return notebook.HasInsight(t.targetText, s.label) })
	}
	if !r.Brief {
		r.report.NextPhase = PhaseRequirements
	}
	return f, nil
}

// declineRepeat ends a run whose text the target has already. Insights would be lost, so with them it is an error.
func (f form) declineRepeat(r *run) error {
	switch {
	case r.Insights != nil:
		return library.WithHint(errors.New("the target has its "+f.name+" already, so the insights were not written"), "Add --redo to append them as a newer set.")
	case f.name == PhaseRequirements:
		r.report.Outcome = "requirements already proposed, nothing appended"
	default:
		r.report.Result = pipeline.ResultObjectiveComplete
	}
	return nil
}

func (f form) headings() (all []heading) {
	for _, s := range f.sections {
		all = append(all, s.headings...)
	}
	return all
}

// point is one item of a text: a statement with its source, or an open question, which has none.
type point struct{ text, source string }

func openQuestion(text string) point { return point{text: "**Open question**: " + text} }

// draft is a form's content.
type draft struct {
	points map[heading][]point
	// author is the model that wrote the points, or "".
	author string
}

// render writes a section's headings at a level. A heading without points
// gets its question, but among the requirements it only means that nothing is lacking.
func (d draft) render(s section, level int) string {
	var text strings.Builder
	if d.author != "" {
		fmt.Fprintf(&text, "\n%s by %s, from the sources cited._\n", modelWritten, d.author)
	}
	for _, h := range s.headings {
		title, mark, points := h.title, "", d.points[h]
		switch {
		case s.label == requirementsTitle && len(points) == 0:
			continue
		case s.label == requirementsTitle:
			mark = proposed
		case len(points) == 0:
			points = []point{openQuestion(h.question)}
		}
		if s.label == "O3" {
			title = proposed + title
		}
		fmt.Fprintf(&text, "\n%s %s\n\n", strings.Repeat("#", level), title)
		for _, p := range points {
			if p.source == "" {
				fmt.Fprintf(&text, "- %s\n", p.text)
			} else {
				fmt.Fprintf(&text, "- %s%s (source: %s)\n", mark, p.text, p.source)
			}
		}
	}
	return text.String()
}
