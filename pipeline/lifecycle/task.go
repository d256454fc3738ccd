package lifecycle

import (
	"cmp"
	"strings"

	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/typeprofile"
)

// task is what a notebook's files say.
type task struct {
	title      string
	targetText string
	target     notebook.Document
	plan       notebook.Document
	// setbacks are the newest bugfix and analysis.
	setbacks    []notebook.Source
	profileText string
	// named are the topics of the target alone, and the task's language.
	named notebook.Named
}

func readTask(n *notebook.Notebook) (t task, err error) {
	read := func(name string) string {
		text, readErr := n.Read(name)
		err = cmp.Or(err, readErr)
		return text
	}
	t.targetText, t.profileText = read(notebook.TargetFile), read(notebook.ProfileFile)
	t.target, t.plan = notebook.ParseDocument(t.targetText), notebook.ParseDocument(read(notebook.PlanFile))
	for _, dir := range []string{notebook.BugfixDir, notebook.AnalysisDir} {
		if name := n.Newest(dir, ""); name != "" {
			t.setbacks = append(t.setbacks, notebook.Source{Name: name, Document: notebook.ParseDocument(read(name)), Weight: 1})
		}
	}
	// A notebook's name, which the plugin uses as a default title, says little.
	for _, title := range []string{n.Status.Title, t.target.Title, n.Name} {
		if t.title == "" || t.title == n.Name {
			t.title = cmp.Or(strings.Join(strings.Fields(title), " "), t.title)
		}
	}
	if t.target.Title = t.title; t.title == n.Name && len(t.target.Statements) > 0 {
		t.target.Title = ""
	}
	t.named = notebook.FindTopics([]notebook.Source{t.targetSource()}, n.Language())
	return t, err
}

func (t task) targetSource() notebook.Source {
	return notebook.Source{Name: notebook.TargetFile, Document: t.target, Weight: 1}
}

// objective returns the statements of the goal: those under that heading, else the first there is.
func (t task) objective() []notebook.Statement {
	if statements := t.target.With(notebook.Objective); len(statements) > 0 {
		return statements
	}
	all := t.target.With(notebook.Requirement, notebook.Context)
	return all[:min(1, len(all))]
}

// description says in a line what the task is: its title, unless that is only the notebook's name.
func (t task) description() string {
	if goal := t.objective(); t.target.Title == "" && len(goal) > 0 {
		return goal[0].Text
	}
	return t.title
}

// forClassifier returns the target, and with later the plan too.
func (t task) forClassifier(later bool) typeprofile.Target {
	target := typeprofile.Target{Title: t.target.Title, Objective: t.target.Text(notebook.Objective), Details: t.target.Text(notebook.Requirement, notebook.Context)}
	if target.Objective == "" {
		target.Objective, target.Details = target.Details, ""
	}
	if later {
		target.Details += "\n" + t.plan.Text(notebook.Objective, notebook.Requirement, notebook.Context)
	}
	return target
}

// wording is the text that a profile's conditions are matched against.
func (t task) wording() string {
	language := t.named.Language
	if language == "Go" {
		language = "golang" // "go" is in any text
	}
	return t.title + "\n" + t.target.Text(notebook.Objective, notebook.Requirement, notebook.Context) + "\n" + language
}

// material renders a task file for the model.
func material(id string, doc notebook.Document) model.Material {
	lines, heading := []string{doc.Title}, ""
	for _, statement := range doc.Statements {
		if statement.Heading != heading {
			heading = statement.Heading
			lines = append(lines, "", heading+":", "")
		}
		lines = append(lines, "- "+statement.Text)
	}
	return model.Material{ID: id, Text: strings.Join(lines, "\n")}
}
