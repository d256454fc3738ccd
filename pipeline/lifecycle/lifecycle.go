// Package lifecycle runs research on behalf of a phase of a task.
//
// [Run] reads the task's notebook, settles its type, derives the topics that the
// calling phase needs, hands them to package pipeline, and writes what that
// phase is owed: a type profile, the stages of a target, or a note on testing.
// A run that finds nothing new to say changes no file.
package lifecycle

import (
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

// run is the state of one call of Run.
type run struct {
	Options
	Model      *model.Client
	researcher *pipeline.Researcher
	sanitizer  *sanitize.Sanitizer
	memory     *memory
	report     Report
	date       string
	// wrote says that something has changed, in the notebook or in the library.
	wrote bool

	task    task
	typing  typing
	answers []answer
	// uncommitted are the notebook's changes since its last commit, and subject what they are for.
	uncommitted []notebook.Change
	subject     string
	// skipped is the last reason given for not committing, which three stages would repeat.
	skipped string
}

// Run does the caller's research, and commits what it wrote. A topic's failure
// is in the report. After an error, the report holds what was done until then.
func Run(ctx context.Context, researcher *pipeline.Researcher, options Options) (Report, error) {
	r, err := newRun(researcher, options)
	if err != nil {
		return Report{}, err
	}
	switch r.Caller {
	case Library:
		err = r.refreshLibrary(ctx)
	case Audit:
		err = r.audit(ctx)
	default:
		err = r.serveTask(ctx)
	}
	if !r.DryRun && r.report.Result != pipeline.ResultObjectiveComplete {
		err = errors.Join(err, r.finish(ctx, err == nil))
	}
	if err != nil {
		r.report.Result = pipeline.ResultFailed
	}
	r.report.Outcome = r.report.outcome()
	return r.report, err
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
	r := &run{Options: options, researcher: researcher, date: options.Now().UTC().Format(time.DateOnly), subject: collectSubject}
	r.report = newReport(options)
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
	r.memory = &memory{library: researcher.Library(), pending: map[string][]byte{}}
	var err error
	if r.sanitizer, err = researcher.Library().Sanitizer(); err != nil || r.Notebook == nil {
		return r, err
	}
	if r.Model, err = model.New(options.Model, r.sanitizer); errors.Is(err, model.ErrOffline) {
		r.Warn(err.Error() + "; going on without it")
		return r, nil
	} else if r.Model != nil {
		r.Model.Memory = r.memory
	}
	return r, err
}

func (r *run) next() string {
	switch {
	case r.Caller == Audit, r.Caller == Target && r.Phase != PhaseRequirements:
		return NextStop
	case r.Caller == Test && r.wantsTools():
		return string(Verify)
	case r.Caller == Test, r.Caller == Target:
		return string(Plan)
	}
	return string(r.Caller)
}

// wantsTools reports whether the task is far enough along to need test tools, not a method.
func (r *run) wantsTools() bool {
	return r.Notebook.Status.State == notebook.Executing || r.Notebook.Status.State == notebook.Review
}

func (r *run) serveTask(ctx context.Context) (err error) {
	if r.task, err = readTask(r.Notebook); err != nil {
		return err
	}
	if r.Caller == Target {
		if done, err := r.checkTarget(); done || err != nil {
			return err
		}
	}
	r.readLibraryNews()
	if r.typing, err = r.settleType(ctx); err != nil {
		return err
	}
	if err := r.collect(ctx, r.chooseTopics(ctx)); err != nil || r.DryRun {
		return err
	}
	switch {
	case r.Phase == PhaseRequirements:
		return r.proposeRequirements(ctx)
	case r.Caller == Target:
		return r.deepenTarget(ctx)
	case r.Caller == Test:
		return r.writeTestNote(ctx)
	}
	return r.writeProfile(ctx)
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
