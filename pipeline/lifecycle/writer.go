package lifecycle

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

// writer has a form filled in, and adds it to the notebook.
type writer struct {
	*run
	task    task
	typing  typing
	form    form
	records *recorder
}

var errNoEvidence = errors.New("no source gave a strong answer, so the target's stages were not written")

// write hands the caller a brief, or has the configured model fill that in, or else does without judgement.
func (w writer) write(ctx context.Context, choices []choice) (err error) {
	isJudged := w.Brief || w.model != nil
	var found []finding
	if isJudged || w.Phase != PhaseRequirements {
		if found, err = ask(ctx, w.run, w.task, isJudged || w.Caller == Target, choices); err != nil {
			return err
		}
	}
	if w.Brief {
		return w.giveBrief(found)
	}
	if w.model != nil {
		d, err := w.askModel(ctx, found)
		if err == nil {
			return w.add(ctx, d)
		}
		w.withoutModel("the "+w.form.name, err)
	}
	switch {
	case w.Caller == Test:
		return w.add(ctx, draftTestNote(w.task, w.typing, found))
	case w.Phase == PhaseRequirements:
		return w.add(ctx, draftRequirements(w.task, w.typing))
	}
	d, hasEvidence := draftStages(w.task, w.typing, found)
	if !hasEvidence {
		// A stage is written once. An outage must not leave it without evidence for good.
		return library.WithHint(errNoEvidence, "Name topics or a --site, or try again later. To write the stages yourself, start with --brief.")
	}
	return w.add(ctx, d)
}

func (w writer) briefKey() string { return memoryKey("brief", w.Notebook.Dir, w.form.name) }

// given returns the pieces of this form's briefs so far.
func (w writer) given() (pieces []piece, ok bool) {
	data, _ := w.memory.Recall(w.briefKey())
	return pieces, json.Unmarshal(data, &pieces) == nil
}

func (w writer) giveBrief(found []finding) error {
	earlier, _ := w.given()
	b := newBriefing(w, found, earlier)
	data, _ := json.Marshal(b.pieces) // strings always marshal
	w.memory.Remember(w.briefKey(), data)
	if err := w.memory.save(); err != nil {
		return fmt.Errorf("cannot keep the brief, against which the insights are checked: %w", err)
	}
	w.report.Brief = &b.Brief
	w.report.settle("")
	return nil
}

// takeInsights writes all of the caller's points or none, so that the mended set can be sent whole.
func (w writer) takeInsights(ctx context.Context) error {
	pieces, ok := w.given()
	if !ok {
		return library.WithHint(fmt.Errorf("no brief for this task's %s has been given on this machine", w.form.name), "Run the same command with --brief first, and answer that.")
	}
	d, faults := checker{w.run, w.task, w.form, pieces}.check(ctx, *w.Insights)
	if len(faults) > 0 {
		return library.WithHint(fmt.Errorf("%w, so nothing was written: %s", ErrRefusedPoints, strings.Join(faults, "; ")), "Mend or drop those points, and send all of them again.")
	}
	if d.author = "the calling agent"; w.DryRun {
		w.report.Outcome, w.report.NextPhase = "(dry run: every point would be taken)", ""
		return nil
	}
	return w.add(ctx, d)
}

// askModel drops the points that a caller would be told to mend.
func (w writer) askModel(ctx context.Context, found []finding) (draft, error) {
	b := newBriefing(w, found, nil)
	insights, err := model.Fill[Insights](ctx, w.model, b.Text, insightsSchema)
	if err != nil {
		return draft{}, err
	}
	d, faults := checker{w.run, w.task, w.form, b.pieces}.check(ctx, insights)
	if len(faults) > 0 {
		w.Warn("dropped the model's " + strings.Join(faults, "; "))
	}
	if d.author = w.model.Name(); len(d.points) == 0 {
		return d, errors.New("the model made no point that it could cite")
	}
	return d, nil
}

// add writes each section, for a commit of its own.
func (w writer) add(ctx context.Context, d draft) error {
	if w.Caller == Test {
		return w.addTestNote(ctx, d)
	}
	for _, s := range w.form.sections {
		title := s.title + " · " + w.date
		if s.label == requirementsTitle && !w.form.isWritten {
			title = s.title
		}
		body := cmp.Or(d.render(s, 4), "\nThe target already speaks of every concern that the type profile lists.\n")
		if err := ctx.Err(); err != nil {
			return err
		}
		block := withoutMachinePaths(w.run, "### "+title+"\n"+body)
		if err := w.records.write(ctx, "deepen target "+s.subject, notebook.AppendInsight(s.label, block, w.Redo)); err != nil {
			return err
		}
	}
	w.report.settle("(" + w.form.name + " written)")
	return nil
}

// addTestNote adds a dated file to .test/, unless the last one says the same. It never overwrites one.
func (w writer) addTestNote(ctx context.Context, d draft) error {
	note := withoutMachinePaths(w.run, fmt.Sprintf("# Test %s: %s\n", w.form.name, w.task.title)+d.render(w.form.sections[0], 2))
	suffix := "-research-" + w.form.name + ".md"
	name := notebook.TestDir + "/" + w.date + suffix
	if last := w.Notebook.Newest(notebook.TestDir, suffix); last != "" && !w.Redo {
		text, err := w.Notebook.Read(last)
		// Without a new source, there is nothing to add to a note that has been edited today, that a model wrote, or that differs only in what it quotes.
		stands := w.Insights == nil && w.report.Result != pipeline.ResultCollected &&
			(w.Notebook.Has(name) || strings.Contains(text, modelWritten) || unquoted(text) == unquoted(note))
		if err != nil || text == note || stands {
			return err
		}
	}
	for number := 2; w.Notebook.Has(name); number++ {
		name = fmt.Sprintf("%s/%s.%d%s", notebook.TestDir, w.date, number, suffix)
	}
	if w.Insights != nil {
		w.report.settle("(note written)")
	}
	return w.records.write(ctx, collectSubject, notebook.EditText(name, func(old string) string { return cmp.Or(old, note) }))
}

func unquoted(note string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(note, "\n"), func(line string) bool { return strings.Contains(line, quotationStart) }), "\n")
}
