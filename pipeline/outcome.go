package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/compose"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

func (g *gathering) addProblem(url string, err error) {
	outcome := OutcomeUnreachable
	if fetchErr, ok := errors.AsType[*fetch.Error](err); ok {
		if fetchErr.URL != "" {
			url = fetchErr.URL
		}
		if fetchErr.Kind == fetch.Rejected || fetchErr.Kind == fetch.Robots {
			outcome = OutcomeRejected
		}
	} else if errors.Is(err, errOutOfRequests) {
		outcome = OutcomeSkipped
	}
	g.problems = append(g.problems, problem{url: url, outcome: outcome, err: err})
}

// passOver notes that a page would have been quoted but for its risk.
func (g *gathering) passOver(m *opened, url string, risk sanitize.Risk) {
	g.consulted = slices.DeleteFunc(g.consulted, func(named string) bool { return named == m.via && slices.Contains(g.request.Sources, named) })
	g.problems = append(g.problems, problem{url: url, outcome: OutcomeTooRisky,
		err: library.WithHint(fmt.Errorf("%s: its risk is %s, above --max-risk %s", url, risk, *g.request.MaxRisk), "Name another source, or raise --max-risk.")})
}

func (p problem) temporary() bool {
	fetchErr, ok := errors.AsType[*fetch.Error](p.err)
	return ok && fetchErr.Temporary()
}

func (g *gathering) anyTemporaryProblem() bool {
	return slices.ContainsFunc(g.problems, problem.temporary)
}

// sourceResults lists the quoted pages, then the other sources that were read, then the failures.
func (g *gathering) sourceResults(quoted []library.Provenance) []SourceResult {
	results := []SourceResult{}
	for _, p := range quoted {
		results = append(results, SourceResult{URL: p.URL, Tier: trust.Tier(p.Tier), Outcome: OutcomeQuoted})
	}
	for _, m := range g.manuals {
		if !m.quoted && !slices.ContainsFunc(g.problems, func(p problem) bool { return p.url == m.Address }) {
			results = append(results, SourceResult{URL: m.Address, Tier: m.tier(g.client), Outcome: OutcomeUnused, Reason: m.note()})
		}
	}
	for _, p := range g.problems {
		tier := g.client.Tier(p.url)
		if fetch.KindOf(p.err) == fetch.Rejected {
			tier = trust.Reject
		}
		results = append(results, SourceResult{URL: g.shown(p.url), Tier: tier, Outcome: p.outcome, Reason: g.shown(p.err.Error())})
	}
	return results
}

// failure explains why no reference could be composed.
func (g *gathering) failure(result TopicResult, composeErr error) TopicResult {
	result.Sources = g.sourceResults(nil)
	result.Temporary = g.anyTemporaryProblem()
	for _, p := range g.problems {
		if fetchErr, ok := errors.AsType[*fetch.Error](p.err); ok {
			result.RetryAfter = max(result.RetryAfter, fetchErr.RetryAfter)
		}
	}
	cause, blamed := g.blame()
	switch {
	case errors.Is(composeErr, compose.ErrBudget):
		result.Status, result.Reason, result.Suggestion = StatusNotFound, composeErr.Error(), "Raise --budget."
	case !blamed:
		result.Status = StatusNotFound
		result.Reason, result.Suggestion = g.explainNotFound(composeErr)
		if g.searched && !result.Temporary {
			g.memory.remember(g.fruitlessSearch(g.request)...)
		}
	default:
		result.Status, result.Reason = StatusUnreachable, g.shown(cause.err.Error())
		if cause.outcome != OutcomeUnreachable {
			result.Status = StatusRejected
		}
		if hinted, ok := errors.AsType[library.Hinted](cause.err); ok {
			result.Suggestion = g.shown(hinted.Suggestion())
		}
		if g.searched && result.Status == StatusUnreachable {
			result.Suggestion = "Check the network, or name a local --source or --site; --offline uses what is installed."
		}
	}
	return result
}

// blame finds the problem that left the topic without a reference, if one did.
// Where a source was read and is about something else, the topic is not found.
func (g *gathering) blame() (problem, bool) {
	first := func(is func(problem) bool) (problem, bool) {
		if i := slices.IndexFunc(g.problems, is); i >= 0 {
			return g.problems[i], true
		}
		return problem{}, false
	}
	if risky, ok := first(func(p problem) bool { return p.outcome == OutcomeTooRisky }); ok {
		return risky, true
	}
	if kept := g.unanswered(); len(kept) > 0 {
		cause := cmp.Or(g.failed[kept[0].URL], g.failed[kept[0].Via])
		return first(func(p problem) bool { return errors.Is(p.err, cause) })
	}
	// A site whose front page alone is open has not said what it is about.
	isWall := func(p problem) bool { return fetch.KindOf(p.err) == fetch.Wall }
	pages := 0
	for _, m := range g.manuals {
		pages += m.Pages
	}
	if walls := slices.DeleteFunc(slices.Clone(g.problems), func(p problem) bool { return !isWall(p) }); len(walls) >= max(pages, 1) && !g.searched {
		return walls[0], true
	}
	switch {
	case g.searched:
		// One provider's failure never fails a topic; having no network at all does.
		if len(g.manuals) > 0 || !g.providersSilent() {
			return problem{}, false
		}
		return first(problem.temporary)
	case len(g.consulted)+len(g.manuals) > 0:
		return problem{}, false
	}
	if down, ok := first(func(p problem) bool { return p.outcome == OutcomeUnreachable }); ok {
		return down, true
	}
	return first(func(problem) bool { return true })
}

// providersSilent reports whether nothing answered. Not every provider is asked
// about every topic, so two silent ones are taken for a network that is down.
func (g *gathering) providersSilent() bool {
	silent := 0
	for _, p := range g.problems {
		if fetchErr, ok := errors.AsType[*fetch.Error](p.err); ok && fetchErr.Kind == fetch.Unreachable {
			silent++
		}
	}
	return silent > 0 && silent >= min(2, len(g.remoteProviders()))
}

func (g *gathering) explainNotFound(composeErr error) (reason, suggestion string) {
	if i := slices.IndexFunc(g.manuals, func(m *opened) bool { return m.note() != "" }); i >= 0 {
		return g.manuals[i].note(), missingProgramHint
	}
	switch {
	case errors.Is(composeErr, errWeak):
		return composeErr.Error(), "If one of the nearest passages is what you meant, research it in its words."
	case g.stored.Name != "" && !g.searched && !g.spared && len(g.manuals) > 0:
		return "its sources no longer cover it", changedPageHint
	case g.request.namesSources():
		return composeErr.Error(), "Try other words, or name another --source or --site."
	case g.client.Offline():
		return "nothing installed on this machine covers it", "Name a --source or --site, or drop --offline."
	case len(g.remoteProviders()) == 0:
		return "nothing installed on this machine covers it", "Name a --source or --site, or allow more providers."
	case g.spared:
		return "a search within the last day found nothing", "Name a --source or --site, or search again with --scope deep."
	}
	if _, withheld := g.finder.Disclosures(discover.Query{Question: g.question, Package: g.request.Package, Derived: g.request.Derived}); withheld != "" {
		return "no search service was asked: " + g.shown(withheld), "Install the package, or name a --source or --site."
	}
	return "no provider found enough about it", "Name the technology in the topic, or name a --source or --site."
}
