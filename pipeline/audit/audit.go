// Package audit keeps a library's own sanitizer rules up to date.
//
// [Run] reads threat reports and proposes a rule for each attack sample that
// today's rules miss. [Test] scores rules on the library's corpus, and [Promote],
// which only a person's command calls, makes one active. Nothing that Run writes
// is ever loaded: proposals go to review/, not to candidates/, from where task-ai
// promotes rules unseen.
package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Options describes one audit.
type Options struct {
	// Sources and Sites, if any are given, replace those in the library's list.
	Sources, Sites []string
	// Keywords, if given, replace each source's own.
	Keywords []string
	// DryRun only lists the sources.
	DryRun bool
	// Warn must not be nil.
	Warn func(string)
}

// Findings is what an audit found. It never holds a sample's text.
type Findings struct {
	// Sources has a result for each source: collected if it gave a proposal, covered if it needed none.
	Sources []pipeline.TopicResult `json:"-"`
	Reports int                    `json:"reports"`
	Samples int                    `json:"samples"`
	// Caught counts the samples that today's rules stop.
	Caught    int        `json:"caught"`
	Proposals []Proposal `json:"proposals"`
}

// Proposal is a rule that waits for review.
type Proposal struct {
	ID     string `json:"id"`
	Path   string `json:"path"`
	Sample string `json:"sample"` // the path of the sample that it was made from
	Source string `json:"source"`
}

// A person has to read every proposal, so a hostile feed must not be able to bury them.
const maxProposals = 25

type auditor struct {
	Options
	researcher *pipeline.Researcher
	library    *library.Library
	sanitizer  *sanitize.Sanitizer
	findings   Findings
}

// Run reads the sources and writes the proposals and their samples. It does not commit.
func Run(ctx context.Context, researcher *pipeline.Researcher, options Options) (Findings, error) {
	a := &auditor{Options: options, researcher: researcher, library: researcher.Library(), findings: Findings{Proposals: []Proposal{}}}
	sources, err := a.sources()
	if err != nil {
		return a.findings, err
	}
	if a.sanitizer, err = a.library.Sanitizer(); err != nil {
		return a.findings, err
	}
	for _, source := range sources {
		result, err := a.auditSource(ctx, source)
		if err != nil {
			return a.findings, err
		}
		a.findings.Sources = append(a.findings.Sources, result)
	}
	return a.findings, nil
}

func (a *auditor) line(text string) string { return a.sanitizer.Line(text).String() }

func (a *auditor) auditSource(ctx context.Context, s source) (pipeline.TopicResult, error) {
	address := a.line(withoutQuery(s.URL))
	from := pipeline.SourceResult{URL: address, Tier: a.researcher.Pages().Client().Tier(s.URL), Outcome: pipeline.OutcomeUnused}
	result := pipeline.TopicResult{Topic: a.line(s.Name), Status: pipeline.StatusGap, Reason: "would read " + address, Sources: []pipeline.SourceResult{}}
	if a.DryRun {
		return result, nil
	}
	reports, err := a.read(ctx, s)
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	if err != nil {
		result.Status, result.Reason, from.Outcome = pipeline.StatusUnreachable, a.line(err.Error()), pipeline.OutcomeUnreachable
		if kind := fetch.KindOf(err); kind == fetch.Rejected || kind == fetch.Robots {
			result.Status, from.Outcome, from.Tier = pipeline.StatusRejected, pipeline.OutcomeRejected, trust.Reject
		}
		if hinted, ok := errors.AsType[library.Hinted](err); ok {
			result.Suggestion = a.line(hinted.Suggestion())
		}
		result.Sources = append(result.Sources, from)
		return result, nil
	}

	before := a.findings
	a.findings.Reports += len(reports)
	for _, r := range reports {
		for _, found := range r.samples() {
			if err := a.consider(ctx, r, found); err != nil {
				return result, err
			}
		}
	}
	result.Status = pipeline.StatusCovered
	proposed := a.findings.Proposals[len(before.Proposals):]
	if len(proposed) > 0 {
		result.Status, result.Path, from.Outcome = pipeline.StatusCollected, proposed[0].Path, pipeline.OutcomeQuoted
	}
	result.Reason = fmt.Sprintf("reports: %d, samples: %d, already caught: %d, rules proposed: %d",
		len(reports), a.findings.Samples-before.Samples, a.findings.Caught-before.Caught, len(proposed))
	result.Sources = append(result.Sources, from)
	return result, nil
}
