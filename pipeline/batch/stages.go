package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/refshelf/refshelf/internal/files"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch/internal/queue"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/retry"
)

// handler returns the work of one stage. A job that has not begun to fetch when stopping ends is put back.
func (w *worker) handler(stopping context.Context, stage queue.Stage) func(context.Context, *queue.Task) error {
	return func(ctx context.Context, task *queue.Task) (err error) {
		if err := readable(task.Job); err != nil {
			return w.finish(ctx, task, unfinished(task.Job, err.Error()))
		}
		defer func() {
			// One page that trips a parser must not hold up its batch for hours of retries.
			if cause := recover(); cause != nil {
				err = w.fault(ctx, task, fmt.Errorf("internal error: %v", cause))
			}
		}()
		switch stage {
		case queue.Check:
			return w.check(ctx, task)
		case queue.Fetch:
			return w.fetch(ctx, stopping, task)
		default:
			return w.write(ctx, task)
		}
	}
}

// check ends a covered topic, and sends any other on with what the library knows of it.
func (w *worker) check(ctx context.Context, task *queue.Task) error {
	plan, err := w.gap(ctx, task)
	if err != nil {
		return w.fault(ctx, task, err)
	}
	if plan.Covered {
		return w.finish(ctx, task, plan.Result)
	}
	return advance(ctx, task, queue.Fetch, plan)
}

func (w *worker) gap(ctx context.Context, task *queue.Task) (pipeline.Plan, error) {
	var request pipeline.Request
	if err := json.Unmarshal(task.Request, &request); err != nil {
		return pipeline.Plan{}, fmt.Errorf("the job is damaged: %w", err)
	}
	for _, source := range absolute(slices.Concat(request.Sources, request.Sites)) {
		path, _ := fetch.LocalPath(source)
		if _, listed := slices.BinarySearch(w.options.Named, path); !listed && !w.options.Confined && !w.researcher.WasNamedHere(ctx, source, w.options.Named...) {
			return pipeline.Plan{}, fmt.Errorf("%w: %s", errNotNamedHere, source)
		}
	}
	return w.researcher.Gap(ctx, request)
}

var errNotNamedHere = errors.New("the queue names a file that nobody has named on this machine")

func (w *worker) fetch(ctx, stopping context.Context, task *queue.Task) error {
	plan, err := w.planFor(ctx, task)
	if err != nil {
		return w.fault(ctx, task, err)
	}
	if plan.Covered {
		return w.finish(ctx, task, plan.Result)
	}

	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	defer context.AfterFunc(stopping, stopWaiting)()
	leave, err := w.turnstile.enter(waiting, task.Host)
	switch {
	case errors.Is(err, errLineFull):
		return task.Park()
	case err != nil:
		return task.PutBack()
	}
	defer leave()
	if w.awaitWriter(waiting) != nil {
		return task.PutBack()
	}

	collected, err := w.researcher.Collect(ctx, plan)
	switch result := collected.Result; {
	case err != nil:
		return w.fault(ctx, task, err)
	case result.Temporary && !task.LastAttempt():
		task.WaitAtLeast(result.RetryAfter)
		return w.again(task, errors.New(result.Reason))
	case w.options.Confined && result.Status == pipeline.StatusRejected && slices.ContainsFunc(result.Sources, isRefusedFile):
		collected.Result.Suggestion = "Start the worker with --allow-local DIR around this file, then run `refshelf batch retry`."
	case w.options.Confined && result.Status == pipeline.StatusNotFound && w.hadNowhereToLook(plan.Request):
		collected.Result.Reason = "a worker does not read the documentation installed on its machine, and no other provider is on"
		collected.Result.Suggestion = "Name a source or site, allow the worker more providers, or use `refshelf research`."
	}
	if w.options.Role == RoleFetch { // Its topics finish in another process's log.
		w.log.Info("topic fetched", "topic", collected.Result.Topic, "status", collected.Result.Status)
	}
	// A failure goes on too: what it means for a topic that the library partly holds is Store's to say.
	return advance(ctx, task, queue.Write, collected)
}

// awaitWriter holds a fetch back while the writer is behind. The writer is one
// goroutine among a hundred busy ones, and would otherwise crawl, with the
// library's lock held, until the last page was fetched.
func (w *worker) awaitWriter(ctx context.Context) error {
	for w.backlogged.Load() {
		if err := retry.Sleep(ctx, busyTick); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) hadNowhereToLook(request pipeline.Request) bool {
	return len(request.Sources)+len(request.Sites) == 0 &&
		!slices.ContainsFunc(w.researcher.Providers(), func(p pipeline.ProviderInfo) bool { return p.Enabled })
}

func isRefusedFile(source pipeline.SourceResult) bool {
	_, local := fetch.LocalPath(source.URL)
	return local && source.Outcome == pipeline.OutcomeRejected
}

// planFor asks the library where there is one, even after a check: the topic may have been covered since.
func (w *worker) planFor(ctx context.Context, task *queue.Task) (pipeline.Plan, error) {
	if w.researcher.Library() != nil {
		return w.gap(ctx, task)
	}
	return unpack[pipeline.Plan](task.Handoff)
}

func (w *worker) write(ctx context.Context, task *queue.Task) error {
	collected, err := unpack[pipeline.Collected](task.Handoff)
	if err != nil {
		return w.finish(ctx, task, unfinished(task.Job, err.Error()))
	}
	// After a failure each topic is stored alone, so that a bad one cannot fail its group twice.
	result, err := w.groups.store(ctx, collected, task.Position, task.Attempt > 1)
	if err != nil {
		return w.fault(ctx, task, err)
	}
	return w.finish(ctx, task, result)
}

func advance[Handoff pipeline.Plan | pipeline.Collected](ctx context.Context, task *queue.Task, next queue.Stage, handoff Handoff) error {
	packed, err := pack(handoff)
	if err != nil {
		return err
	}
	return task.Advance(ctx, next, packed)
}

// fault ends an attempt that failed for a reason other than the sources'.
func (w *worker) fault(ctx context.Context, task *queue.Task, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err() // The worker is stopping or the job was cancelled, and River knows which.
	case errors.Is(err, pipeline.ErrBadRequest):
		return w.finish(ctx, task, pipeline.TopicResult{Topic: topicOf(task.Job), Status: pipeline.StatusRejected, Reason: err.Error()})
	case files.IsDiskFull(err) && !w.queue.Shared():
		w.diskFull.Store(true)
		return task.PutBack()
	case errors.Is(err, errNotNamedHere):
		return w.finish(ctx, task, pipeline.TopicResult{Topic: topicOf(task.Job), Status: pipeline.StatusRejected, Reason: err.Error(),
			Suggestion: "If it is yours, queue the topic again, or run `refshelf batch retry` and then `refshelf batch run --allow-local DIR`."})
	case task.LastAttempt():
		return w.finish(ctx, task, unfinished(task.Job, err.Error()))
	}
	return w.again(task, err)
}

func (w *worker) again(task *queue.Task, err error) error {
	w.log.Info("topic will be tried again", "topic", topicOf(task.Job), "attempt", task.Attempt, "error", err)
	return err
}

func (w *worker) finish(ctx context.Context, task *queue.Task, result pipeline.TopicResult) error {
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	if err := task.Finish(ctx, encoded); err != nil {
		return err
	}
	level, detail := slog.LevelInfo, slog.String("path", result.Path)
	if !result.Status.Answered() {
		level, detail = slog.LevelWarn, slog.String("reason", result.Reason)
	}
	w.log.Log(ctx, level, "topic finished", "topic", result.Topic, "status", result.Status, detail)
	return nil
}
