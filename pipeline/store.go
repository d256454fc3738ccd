package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Store writes what was collected under one lock, and returns each topic's final
// result. The text may have crossed a queue, so it is sanitized and judged by the
// library's source lists again. Storing a topic a second time changes nothing.
func (r *Researcher) Store(ctx context.Context, topics ...Collected) ([]TopicResult, error) {
	if r.writer == nil {
		return nil, errNoLibrary
	}
	results := make([]TopicResult, len(topics))
	additions := r.additionsOf(ctx, topics, results)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !slices.ContainsFunc(additions, func(a *write.Addition) bool { return a != nil }) {
		return results, nil
	}

	err := r.writer.Group(ctx, func(group *write.Group) error {
		for i, collected := range topics {
			if additions[i] == nil {
				continue
			}
			receipt, err := r.put(ctx, group, collected, *additions[i])
			if refused(err) {
				results[i].Status, results[i].Reason = StatusRejected, err.Error()
				continue
			} else if err != nil {
				return err
			}
			results[i] = resultOf(collected, receipt)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, collected := range topics {
		if results[i].Status == StatusCollected {
			r.noteConverters(ctx, collected.Converters)
		}
	}
	return results, nil
}

// additionsOf checks the topics on every core, before the lock is taken. It fills
// in results, and returns nil for each topic that has nothing to write.
func (r *Researcher) additionsOf(ctx context.Context, topics []Collected, results []TopicResult) []*write.Addition {
	additions := make([]*write.Addition, len(topics))
	var checkers errgroup.Group
	checkers.SetLimit(runtime.GOMAXPROCS(0))
	for i, collected := range topics {
		if results[i] = collected.Result; results[i].Status != StatusCollected {
			results[i] = keptAfterFailure(collected)
			continue
		}
		checkers.Go(func() error {
			if addition, err := r.additionOf(ctx, collected); err != nil {
				results[i].Status, results[i].Reason = StatusRejected, err.Error()
			} else {
				additions[i] = &addition
			}
			return nil
		})
	}
	_ = checkers.Wait() // Each error is its topic's result.
	return additions
}

// refused tells the errors that concern one file from those that concern the library.
func refused(err error) bool {
	return slices.ContainsFunc([]error{write.ErrBadPath, write.ErrNewerFormat, write.ErrTooLarge, write.ErrEmpty},
		func(refusal error) bool { return errors.Is(err, refusal) })
}

func (r *Researcher) additionOf(ctx context.Context, c Collected) (write.Addition, error) {
	request, err := r.normalized(c.Plan.Request)
	if err != nil {
		return write.Addition{}, err
	}
	line := r.sanitizer.Line
	addition := write.Addition{
		Topic: line(request.Topic), Title: line(c.Title), Path: request.Path,
		Keywords: r.lines(c.Keywords), Tags: r.lines(request.Tags), Domain: line(request.Domain), Type: line(request.Type),
		Phase: request.Phase, Caller: request.Caller, Notebook: request.Notebook, TTLDays: request.TTLDays,
		Findings: c.Findings, OriginalHash: originalHash(c.Provenance), Consulted: c.Consulted,
		AllowThinner: request.rewrites(), Budget: request.Budget,
	}
	if len(c.Provenance) == 0 {
		return addition, errors.New("the text names no source")
	}
	for _, source := range c.Provenance {
		floor, err := r.floorOf(source)
		if err != nil {
			return addition, err
		}
		source.Risk = max(source.Risk, floor)
		addition.Risk = max(addition.Risk, source.Risk)
		addition.Provenance = append(addition.Provenance, source)
	}
	if addition.Content, err = r.sanitizer.Document(ctx, c.Markdown); err != nil {
		return addition, err
	}
	if risk := max(addition.Risk, addition.Content.Risk); request.MaxRisk != nil && risk > *request.MaxRisk {
		return addition, fmt.Errorf("its risk is %s, above --max-risk %s", risk, *request.MaxRisk)
	}
	return addition, nil
}

// floorOf judges a source by this library's lists, which a worker elsewhere has not seen.
func (r *Researcher) floorOf(source library.Provenance) (sanitize.Risk, error) {
	address, err := url.Parse(source.URL)
	if err != nil {
		return sanitize.High, errors.New("a source has no valid address")
	}
	tier := r.client.Tier(source.URL)
	if tier != trust.Reject {
		return max(tier.Floor(), trust.Tier(source.Tier).Floor()), nil
	}
	// Only the worker that fetched knows which private hosts it was started to allow.
	var builtin *trust.Policy
	if trust.Tier(source.Tier) == trust.Trusted && builtin.Classify(address) == r.policy.Classify(address) {
		return sanitize.None, nil
	}
	return sanitize.High, fmt.Errorf("the library blocks the source %s", r.sanitizer.Line(source.URL))
}

func (r *Researcher) lines(texts []string) []sanitize.Text {
	clean := make([]sanitize.Text, len(texts))
	for i, text := range texts {
		clean[i] = r.sanitizer.Line(text)
	}
	return clean
}

// put writes one topic. The library that it is compared with holds the group's earlier ones.
func (r *Researcher) put(ctx context.Context, group *write.Group, c Collected, addition write.Addition) (write.Receipt, error) {
	if stored := c.Plan.Stored; stored != nil && stored.WholePage && !c.Unchanged {
		addition.Topic = addition.Title
		if len(stored.Sources) > 0 {
			addition.MovedFrom = stored.Sources[0].URL
		}
		receipts, err := group.PutPage(ctx, addition)
		if err != nil {
			return write.Receipt{}, err
		}
		return receipts[0], nil
	}
	return group.Put(ctx, addition, func(ctx context.Context) (write.Decision, error) {
		request, err := r.normalized(c.Plan.Request)
		if err != nil {
			return write.Decision{}, err
		}
		now, err := r.assess(ctx, request)
		return decide(c, now), err
	})
}

// changedPageHint is the next step where a source's new text was refused.
const changedPageHint = "Look at the source with `refshelf fetch`. If it has really changed so, --scope deep takes it; the old version is archived, and notes stay."

// decide compares the plan that was collected with the one the library asks for now.
func decide(c Collected, now Plan) write.Decision {
	decision := write.Decision{Action: now.Action, Path: now.Result.Path}
	before := c.Plan.Stored
	switch {
	case now.Covered:
		decision.Action = write.Skip
	case now.Stored == nil && c.Unchanged:
		decision.Action = write.Skip // The reference was deleted meanwhile, and there is no text to store.
	case now.Stored == nil:
	case before == nil && c.Plan.Request.Scope != Deep:
		decision.Action = write.Append // It expired meanwhile; only what it lacked was collected.
	case before == nil || !before.Verified.Equal(now.Stored.Verified):
		decision.Action = write.Skip // Another writer has just done the same.
	case c.Unchanged:
		decision.Action, decision.Topic = write.Reverify, now.Stored.Name
	default:
		decision.Topic = now.Stored.Name
	}
	return decision
}

func resultOf(c Collected, receipt write.Receipt) TopicResult {
	result := c.Result
	result.Path, result.Risk, result.Reason = receipt.Path, receipt.Risk, receipt.Note
	switch {
	case receipt.Action == write.Skip && receipt.Path == "":
		result.Status, result.Temporary, result.Reason = StatusNotFound, true, "the reference was deleted while its sources were checked"
		return result
	case receipt.Action == write.Skip && receipt.Note != "" && c.Plan.Stored != nil:
		result.Status = StatusNotFound
		result.Suggestion = changedPageHint
		return result
	case receipt.Action == write.Skip:
		result.Status, result.Reason = StatusCovered, "it was stored while this run was fetching"
	case receipt.Action == write.Reverify:
		result.Reason = "its sources have not changed"
	case receipt.Action == write.Refresh:
		result.Reason = fmt.Sprintf("version %d; the old one is archived", receipt.Version)
	case receipt.Action == write.Append && receipt.Note == "":
		result.Reason = "added to an existing reference"
	}
	result.Coverage = fullCoverage
	return result
}

// keptAfterFailure says what the library still holds for a topic that gave nothing new.
func keptAfterFailure(c Collected) TopicResult {
	result := c.Result
	switch {
	case result.Status == StatusCovered:
	case c.Plan.Stored != nil:
		result.Reason += "; the stored reference was kept"
	case c.Plan.Optional:
		result.Status, result.Suggestion = StatusCovered, ""
		result.Reason = "nothing was added: " + result.Reason
	case result.Coverage < coveredAt:
		result.Path = "" // It only overlaps.
	}
	return result
}
