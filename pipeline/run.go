package pipeline

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/refshelf/refshelf/query"
)

// Limits of one run.
const (
	// MaxTopicsPerRun counts only topics that need fetching.
	MaxTopicsPerRun      = 10
	maxUnreachableInARow = 3
)

// RunOptions changes what Run does.
type RunOptions struct {
	// DryRun only says what the library lacks, why, and what would be sent to whom. It makes no request and writes nothing.
	DryRun bool
}

// Run researches the requests, given with the most relevant first, and reports
// them in the same order. A topic's failure is in its result; an error is a bad
// request, a library that cannot be written, or the context's. What was stored
// before an error stays. Run does not commit: call [Researcher.Commit].
func (r *Researcher) Run(ctx context.Context, requests []Request, options RunOptions) (Report, error) {
	plans := make([]Plan, len(requests))
	results := make([]TopicResult, len(requests))
	var gaps []int
	repeats := map[int]int{}
	for i, request := range requests {
		var err error
		if plans[i], err = r.Gap(ctx, request); err != nil {
			return Summarize(nil), err
		}
		if results[i] = plans[i].Result; options.DryRun {
			results[i] = r.preview(plans[i])
		}
		first := slices.IndexFunc(gaps, func(j int) bool { return sameWork(plans[j].Request, plans[i].Request) })
		switch {
		case plans[i].Covered:
		case first >= 0:
			repeats[i] = gaps[first]
		case len(gaps) == MaxTopicsPerRun:
			results[i].Status = StatusDeferred
			results[i].Reason = fmt.Sprintf("one run fetches %d topics", MaxTopicsPerRun)
			results[i].Suggestion = "Run the command again, or use `refshelf batch run`, which has no such limit."
		default:
			gaps = append(gaps, i)
		}
	}
	if options.DryRun || len(gaps) == 0 {
		return Summarize(results), nil
	}
	if err := r.writer.Check(); err != nil {
		return Summarize(nil), err
	}
	err := r.fill(ctx, plans, gaps, results)
	for repeat, first := range repeats {
		results[repeat] = results[first].Repeated(results[repeat].Topic)
	}
	return Summarize(results), err
}

// fill collects the plans numbered in gaps all at once, and stores them in the
// order given, so that the library does not depend on which host was quicker.
func (r *Researcher) fill(ctx context.Context, plans []Plan, gaps []int, results []TopicResult) error {
	type attempt struct {
		collected Collected
		err       error
		done      chan struct{}
	}
	fetching, stopFetching := context.WithCancel(ctx)
	var collectors sync.WaitGroup
	defer collectors.Wait()
	defer stopFetching()
	attempts := make([]attempt, len(gaps))
	for n, i := range gaps {
		a := &attempts[n]
		a.done = make(chan struct{})
		results[i].Status = StatusDeferred // until it is stored
		r.config.Progress(Event{Topic: plans[i].Request.Topic, Activity: "starting"})
		collectors.Go(func() {
			defer close(a.done)
			a.collected, a.err = r.Collect(fetching, plans[i])
		})
	}

	unreachable := 0
	for n, i := range gaps {
		a := &attempts[n]
		<-a.done
		gaveUp := unreachable == maxUnreachableInARow
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case gaveUp && (a.err != nil || a.collected.Result.Status == StatusUnreachable):
			results[i].Status, results[i].Temporary = StatusSkipped, true
			results[i].Reason = fmt.Sprintf("%d topics in a row were unreachable", maxUnreachableInARow)
		case a.err != nil:
			return a.err
		default:
			stored, err := r.Store(ctx, a.collected)
			if err != nil {
				return err
			}
			results[i] = stored[0]
		}
		r.config.Progress(Event{Topic: results[i].Topic, Result: &results[i]})
		switch {
		case gaveUp:
		case results[i].Status != StatusUnreachable:
			unreachable = 0
		default:
			if unreachable++; unreachable == maxUnreachableInARow {
				stopFetching()
			}
		}
	}
	return nil
}

// sameWork reports whether two requests differ at most in how the topic is worded.
func sameWork(a, b Request) bool {
	same := query.SameTopic(a.Topic, b.Topic)
	a.Topic, b.Topic = "", ""
	return same && reflect.DeepEqual(a, b)
}
