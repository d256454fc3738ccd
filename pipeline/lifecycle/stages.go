package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/internal/lazy"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/typeprofile"
)

const proposed = "[PROPOSED] "

// checkTarget reports whether the caller target has nothing left to do.
func (r *run) checkTarget() (done bool, err error) {
	if len(r.task.objective()) == 0 {
		return false, library.WithHint(fmt.Errorf("%s states no objective", r.Notebook.Path(notebook.TargetFile)),
			"Write what the task is to achieve under ## Objective, and run the command again.")
	}
	if r.Phase != PhaseRequirements && notebook.HasInsight(r.task.targetText, "O3") {
		r.report.Result = pipeline.ResultObjectiveComplete
		return true, nil
	}
	return false, nil
}

var errNoEvidence = errors.New("no source could be reached, so the target's stages were not written")

// deepenTarget appends each missing stage, and commits it.
func (r *run) deepenTarget(ctx context.Context) error {
	// A stage is written once. A passing outage must not leave it without evidence for good.
	if r.report.Result == pipeline.ResultFailed && r.report.Pipeline().Count(pipeline.StatusUnreachable) > 0 {
		return library.WithHint(errNoEvidence, "Run the command again later, or with --offline to use what is on this machine.")
	}
	found, err := r.gatherEvidence(ctx)
	if err != nil {
		return err
	}
	for _, stage := range []struct {
		label, title, subject, purpose string
		parts                          func(evidence) []part
	}{
		{"O1", "Background Research", "background", "the background research", r.background},
		{"O2", "Feasibility & Constraints", "feasibility", "the feasibility study", r.feasibility},
		{"O3", "Refined Objective", "objective", "the refined objective", r.refinedObjective},
	} {
		parts := stage.parts(found) // also for a stage that is there, so that a resumed run quotes the same passages
		if notebook.HasInsight(r.task.targetText, stage.label) {
			continue
		}
		block := fmt.Sprintf("### %s: %s · %s\n", stage.label, stage.title, r.date) + render(r.rewritten(ctx, parts, stage.purpose), 4)
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.write(ctx, "deepen target "+stage.subject, notebook.AppendInsight(stage.label, block)); err != nil {
			return err
		}
	}
	return nil
}

var definitionPattern = lazy.Pattern(`^(?:An? |The )?((?:[^ ,]+ ){0,2}[^ ,]+) (?:(?:is|are) (?:an?|the|defined as) |refers? to |stands for )|` +
	`\b(?:is|are) (?:called|known as) (?:an? |the )?((?:[^ ,.]+ ){0,2}[^ ,.]+)[,.]|^([^，。]{2,16}?)(?:是一种|是一个|是指|指的是)`)

// definedTerm returns the term that a passage defines, or "".
func definedTerm(p passage) string {
	if p.code {
		return ""
	} else if p.term != "" {
		return p.term
	}
	groups := definitionPattern().FindStringSubmatch(p.text)
	if groups == nil || slices.ContainsFunc(strings.Fields(strings.ToLower(strings.Join(groups[1:], ""))), words.IsStop) {
		return ""
	}
	return strings.Trim(strings.Join(groups[1:], ""), `*"“”`)
}

func (r *run) background(found evidence) []part {
	domain := []point{{
		text:   fmt.Sprintf("This is %s work, with %s confidence. %s", list(r.typing.Type, "and"), r.typing.Confidence, r.typing.Rationale),
		source: targetSource,
	}}
	const mostTopics = 8
	overviews := found.pick(mostTopics, 1, inSection("overview"))
	// Entries that people wrote have sections of their own, and an overview may hold nothing to quote.
	overviews = append(overviews, found.pick(mostTopics-len(overviews), 1, func(p passage) bool {
		return isProse(p) && p.term == "" && !isPitfall(p) && !slices.ContainsFunc(overviews, func(o passage) bool { return o.topic == p.topic })
	})...)
	domain = append(domain, fromPassages(overviews)...)
	domain = append(domain, fromAdvice(r.advice(typeprofile.DomainMethodology, "Practice"))...)
	if missing := r.unanswered(); len(missing) > 0 {
		domain = append(domain, question("what is current practice for %s? The sources consulted did not say.", list(missing, "and")))
	}

	examples := fromPassages(found.pick(3, 1, isShortCode))
	if len(examples) == 0 {
		examples = fromPassages(found.pick(3, 1, inSection("usage")))
	}
	if len(examples) == 0 {
		examples = []point{question("which finished work is closest to this objective, and what can be taken from it? The library holds no worked example.")}
	}

	return []part{{heading: "Domain & State of the Art", points: domain}, {heading: "Reference Implementations", points: examples}, {heading: "Terminology", points: r.terminology(found)}}
}

// terminology quotes definitions of terms that share a word with the task, and then one API name for each topic.
func (r *run) terminology(found evidence) []point {
	const most = 6
	own := words.Terms(r.task.wording())
	isOwn := func(p passage) bool {
		return p.term == "" && slices.ContainsFunc(words.Words(definedTerm(p)), func(word string) bool {
			return slices.Contains(own, word) || slices.Contains(words.Words(p.topic), word)
		})
	}
	definitions := found.pick(most, 3, isOwn)
	definitions = append(definitions, found.pick(most-len(definitions), 1, func(p passage) bool { return !p.code && p.term != "" && p.named })...)
	var terms []point
	for _, p := range definitions {
		terms = append(terms, point{text: fmt.Sprintf("**%s**: “%s”", definedTerm(p), p.text), source: p.source()})
	}
	if len(terms) == 0 {
		return []point{question("what exactly does the target mean by %s?", list(r.ownTerms(), "and"))}
	}
	return terms
}

// ownTerms are the target's main terms, in its own words.
func (r *run) ownTerms() []string {
	const most = 4
	var concepts, names []string
	for _, topic := range r.task.named.Topics {
		if topic.Text == topic.Subject {
			names = append(names, "“"+topic.Wording+"”")
		} else {
			concepts = append(concepts, "“"+topic.Wording+"”")
		}
	}
	for _, terms := range [][]string{concepts, names} {
		if len(terms) > 0 {
			return terms[:min(len(terms), most)]
		}
	}
	return []string{"“" + r.task.title + "”"}
}

// technologies are the languages, products and standards that the target names.
func (r *run) technologies() []string {
	var names []string
	for _, topic := range r.task.named.Topics {
		// A language that only the project's files imply is not the target's word.
		implied := topic.Subject == r.task.named.Language && !strings.Contains(strings.ToLower(r.task.targetText), strings.ToLower(topic.Subject))
		if topic.Subject != "" && !implied && !slices.Contains(names, topic.Subject) {
			names = append(names, topic.Subject)
		}
	}
	return names
}

func (r *run) feasibility(found evidence) []part {
	var routes []point
	if names := r.technologies(); len(names) > 0 {
		routes = append(routes, point{text: "The target already names " + list(names, "and") + ".", source: targetSource})
	}
	routes = append(routes, fromPassages(found.pick(6, 1, inSection("key api")))...)
	for i, route := range fromAdvice(r.advice(typeprofile.DomainMethodology, "Route")) {
		route.text = fmt.Sprintf("**Route %d**: %s", i+1, route.text)
		routes = append(routes, route)
	}
	if figures := r.task.measurable(); len(figures) > 0 {
		routes = append(routes, question("which route can meet “%s”, and what small trial would show it?", figures[0].Text))
	} else {
		routes = append(routes, question("which route suits this task, and what small trial would show it?"))
	}

	risks := fromPassages(found.pick(6, 2, isPitfall))
	risks = append(risks, fromAdvice(r.advice(typeprofile.DomainMethodology, "Risk"))...)
	if missing := r.unanswered(); len(missing) > 0 {
		risks = append(risks, question("what are the limits of %s? Nothing is in the library yet.", list(missing, "and")))
	}

	scope := fromTarget("**In scope**: ", r.task.objective())
	scope = append(scope, fromTarget("**Out of scope**: ", r.task.excluded())...)
	scope = append(scope, fromTarget("**Ruled out**: ", r.task.forbidden())...)
	var silent []string
	for _, item := range r.unmetRequirements() {
		if item.Qualifier != "" && !slices.Contains(commonConcerns(), item.Qualifier) && !slices.Contains(silent, item.Qualifier) {
			silent = append(silent, item.Qualifier)
		}
	}
	if len(silent) > 0 {
		scope = append(scope, question("is %s in scope? The type profile asks about it, and the target does not say.", list(silent, "or")))
	}
	if len(r.task.excluded())+len(r.task.forbidden()) == 0 {
		scope = append(scope, question("what is left out on purpose?"))
	}
	return []part{{heading: "Technical Routes", points: routes}, {heading: "Risks & Limitations", points: risks}, {heading: "Scope Boundary", points: scope}}
}

func (r *run) refinedObjective(evidence) []part {
	goal := r.task.objective()
	var sentences []string
	for _, statement := range goal {
		sentences = append(sentences, endSentence(statement.Text))
	}
	objective := []point{{text: strings.Join(sentences, " "), source: targetSource}}
	var figures []string
	for _, statement := range r.task.measurable() {
		if !slices.Contains(goal, statement) {
			figures = append(figures, "“"+strings.TrimRight(statement.Text, ".。;；")+"”")
		}
	}
	if len(figures) > 0 {
		objective = append(objective, point{text: "It is reached only when these hold: " + strings.Join(figures, "; ") + ".", source: targetSource})
	}
	objective = append(objective, r.task.vague()...)

	criteria := slices.Concat(
		fromTarget("**Measure**: ", r.task.measurable()), fromTarget("**Show**: ", r.task.unmeasured()),
		fromAdvice(r.advice(typeprofile.VerificationStandards, "Threshold")), fromAdvice(r.advice(typeprofile.VerificationStandards, "Coverage")),
	)
	if len(r.task.measurable()) == 0 {
		criteria = append(criteria, question("which figure would show that the objective is met? The target states none."))
	}
	return []part{{heading: proposed + "Refined Objective", points: objective}, {heading: proposed + "Acceptance Criteria", points: criteria}}
}

func endSentence(text string) string {
	if strings.TrimRight(text, ".!?:;。！？：；") != text {
		return text
	}
	return text + "."
}
