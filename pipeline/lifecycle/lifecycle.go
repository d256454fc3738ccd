// Package lifecycle runs research on behalf of a phase of a task.
//
// [Run] reads the task's notebook, settles its type, derives the topics that the
// calling phase needs, hands them to package pipeline, and writes what that
// phase is owed: a type profile, the stages of a target, or a note on testing.
// A run that finds nothing new to say changes no file.
//
// Text that needs judgement is the caller's to write: one run returns a [Brief],
// and the next takes the [Insights] that answer it.
package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/sanitize"
)

// Run does the caller's research, and commits what it wrote. A topic's failure
// is in the report. After an error, the report holds what was done until then.
func Run(ctx context.Context, researcher *pipeline.Researcher, options Options) (Report, error) {
	r, err := newRun(researcher, options)
	if err != nil {
		return Report{}, err
	}
	records := &recorder{run: r, subject: collectSubject}
	switch r.Caller {
	case Library:
		err = collector{run: r}.refreshLibrary(ctx)
	case Audit:
		err = runAudit(ctx, r)
	default:
		err = serveTask(ctx, r, records)
	}
	if !r.DryRun && r.report.Result != pipeline.ResultObjectiveComplete {
		err = errors.Join(err, records.finish(ctx, err == nil))
	}
	if err != nil {
		r.report.Result, r.report.Outcome, r.report.NextPhase = pipeline.ResultFailed, "", ""
	}
	r.report.Outcome = cmp.Or(r.report.Outcome, r.report.Pipeline().Summary())
	return r.report, err
}

func serveTask(ctx context.Context, r *run, records *recorder) error {
	t, err := readTask(r.Notebook)
	if err != nil {
		return err
	}
	f, err := formFor(r, t)
	if err != nil {
		return err
	}
	if f.isWritten && !r.Redo && !r.Brief {
		return f.declineRepeat(r)
	}
	records.readLibraryNews()
	typed, err := settleType(ctx, r, t)
	if err != nil {
		return err
	}
	w := writer{run: r, task: t, typing: typed, form: f, records: records}
	if r.Insights != nil {
		return w.takeInsights(ctx)
	}
	choices, err := chooser{r, t, typed}.choose(ctx)
	if err != nil {
		return err
	}
	// Requirements draw on what there is already, unless topics are given.
	if r.Phase != PhaseRequirements || len(r.Topics) > 0 {
		err = collector{r, typed.Type}.collect(ctx, choices)
	}
	if err != nil || r.DryRun {
		return err
	}
	if len(r.Topics) > 0 {
		if err := records.write(ctx, collectSubject, notebook.KeepTopics(string(r.Caller), textsOf(choices))); err != nil {
			return err
		}
	}
	if len(f.sections) == 0 {
		return profiler{r, t, typed, records}.write(ctx, choices)
	}
	return w.write(ctx, choices)
}

// run is what the steps of one call of Run share.
type run struct {
	Options
	researcher *pipeline.Researcher
	sanitizer  *sanitize.Sanitizer
	// model is nil where none is to be asked.
	model  *model.Client
	memory *memory
	date   string
	report Report
}

func newRun(researcher *pipeline.Researcher, options Options) (*run, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	for _, tell := range []*func(string){&options.Warn, &options.Note} {
		if *tell == nil {
			*tell = func(string) {}
		}
	}
	r := &run{Options: options, researcher: researcher, memory: newMemory(researcher), date: options.Now().UTC().Format(time.DateOnly), report: newReport(options)}
	switch {
	case !r.Caller.NeedsNotebook():
		r.Notebook = nil
	case r.Notebook == nil:
		return nil, notebook.ErrNoNotebook
	default:
		if err := r.Notebook.Status.CheckOpen(); err != nil {
			return nil, err
		}
		r.report.Notebook = r.Notebook.Name
	}
	r.report.Next = r.next()
	var err error
	if r.sanitizer, err = researcher.Library().Sanitizer(); err != nil || r.Notebook == nil || r.Brief || r.Insights != nil {
		return r, err
	}
	if r.model, err = model.New(options.Model, r.sanitizer); errors.Is(err, model.ErrOffline) {
		r.Warn(err.Error() + "; going on without it")
		return r, nil
	} else if r.model != nil {
		r.model.Memory = r.memory
	}
	return r, err
}

func (r *run) next() string {
	switch {
	case r.Brief:
		return string(r.Caller)
	case r.Caller == Audit, r.Caller == Target && r.Phase != PhaseRequirements:
		return NextStop
	case r.Caller == Test && r.Notebook.Status.IsUnderWay():
		return string(Verify)
	case r.Caller == Test, r.Caller == Target:
		return string(Plan)
	}
	return string(r.Caller)
}

// line makes text safe to store or print on one line.
func (r *run) line(text string) string {
	return strings.Join(strings.Fields(r.sanitizer.Line(text).String()), " ")
}

// withoutModel warns that a step goes on without the model.
func (r *run) withoutModel(step string, err error) {
	if !errors.Is(err, model.ErrGivenUp) && !errors.Is(err, context.Canceled) {
		r.Warn(fmt.Sprintf("%v; going on without the model for %s", err, step))
	}
}
