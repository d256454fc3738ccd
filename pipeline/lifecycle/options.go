package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

// Caller is the phase that asks for research.
type Caller string

// The callers. The last two need no notebook.
const (
	Target  Caller = "target"
	Plan    Caller = "plan"
	Test    Caller = "test"
	Verify  Caller = "verify"
	Check   Caller = "check"
	Exec    Caller = "exec"
	Library Caller = "library"
	Audit   Caller = "audit"
)

// Callers lists the callers.
func Callers() []Caller { return []Caller{Target, Plan, Test, Verify, Check, Exec, Library, Audit} }

// NeedsNotebook reports whether the caller works on a task.
func (c Caller) NeedsNotebook() bool { return c != Library && c != Audit }

// The phases of the Target caller.
const (
	PhaseObjective    = "objective"
	PhaseRequirements = "requirements"
)

// NextStop is the next step after a caller whose result a person should read.
const NextStop = "(stop)"

// Notebook is one task's folder. Its ProjectDir, unless "", belongs in the [pipeline.Config] of the run.
type Notebook = notebook.Notebook

// ErrNoNotebook is wrapped by the error of [FindNotebook] where there is no task.
var ErrNoNotebook = notebook.ErrNoNotebook

// FindNotebook opens the task that the environment names, else the one at or above dir,
// else that of dir's branch. It refuses a task that is satisfied or cancelled.
func FindNotebook(ctx context.Context, dir string) (*Notebook, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	found, err := notebook.Find(ctx, dir, os.Getenv)
	if err != nil {
		return nil, err
	}
	return found, found.Status.CheckOpen()
}

// Model names a language model by its Provider (openai, anthropic or command), URL, Name, Key,
// Command and Timeout. With Offline, only one on this machine is asked. The zero value is no model.
type Model = model.Config

// Options describes one run.
type Options struct {
	Caller Caller
	// Phase is for Target only; "" is PhaseObjective.
	Phase string
	// Notebook is required where the caller needs one.
	Notebook *Notebook
	// Topics, if given, replace the derived ones, and are kept for the task's later phases.
	Topics []string
	// Request holds what applies to every topic: sources, sites, scope, budget and labels.
	Request pipeline.Request
	// Model is not asked where the caller is the judge, by Brief or Insights.
	Model Model

	// Brief collects, and returns in [Report.Brief] what the caller needs to write the text itself.
	// Insights is that text. Redo appends it although the target has it already. All are for Target and Test.
	Brief    bool
	Insights *Insights
	Redo     bool

	DryRun, NoCommit bool
	Now              func() time.Time
	// Warn is told of what went wrong without failing the run, and Note of what was left undone.
	Warn, Note func(string)
}

// Validate reports what is wrong with the options themselves. It reads nothing.
func (o Options) Validate() error {
	switch {
	case !slices.Contains(Callers(), o.Caller):
		return fmt.Errorf("the caller %q is not target, plan, test, verify, check, exec, library or audit", o.Caller)
	case o.Phase != "" && o.Phase != PhaseObjective && o.Phase != PhaseRequirements:
		return fmt.Errorf("the phase %q is neither objective nor requirements", o.Phase)
	case o.Phase != "" && o.Caller != Target:
		return errors.New("a phase is only for the caller target")
	case (o.Brief || o.Insights != nil || o.Redo) && o.Caller != Target && o.Caller != Test:
		return errors.New("brief, insights and redo are only for the callers target and test")
	case o.Insights != nil && (o.Brief || len(o.Topics) > 0):
		return errors.New("insights answer an earlier brief: ask for the brief, with any topics, in a call of its own")
	case o.Insights != nil && (len(o.Insights.Points) == 0 || len(o.Insights.Points) > mostPoints):
		return fmt.Errorf("the insights hold %d points, and must hold 1 to %d", len(o.Insights.Points), mostPoints)
	case o.Brief && o.DryRun:
		return errors.New("a brief collects, which a dry run does not")
	}
	for _, topic := range append(slices.Clone(o.Topics), "a derived topic") {
		request := o.Request
		request.Topic = topic
		if err := request.Validate(); err != nil {
			return err
		}
	}
	return nil
}
