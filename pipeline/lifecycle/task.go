package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/topic"
	"github.com/refshelf/refshelf/typeprofile"
)

// task is what a notebook's files say.
type task struct {
	title                   string
	targetText, profileText string
	target, plan            notebook.Document
	// setbacks are the newest bugfix and analysis.
	setbacks []topic.Source
	project  topic.Project
	// named is what the target names, and planned what the target and the plan do.
	named, planned topic.Found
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
			t.setbacks = append(t.setbacks, topic.Source{Name: name, Document: notebook.ParseDocument(read(name))})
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
	t.project = topic.ProjectAt(n.ProjectDir(), n.Language())
	t.named, t.planned = topic.Find(t.project, t.sources()[0]), topic.Find(t.project, t.sources()...)
	return t, err
}

func (t task) sources() []topic.Source {
	return []topic.Source{{Name: notebook.TargetFile, Document: t.target}, {Name: notebook.PlanFile, Document: t.plan}}
}

// objective returns the statements of the goal: those under that heading, else the first there is.
func (t task) objective() []notebook.Statement {
	if statements := t.target.With(notebook.Objective); len(statements) > 0 {
		return statements
	}
	all := t.target.With(notebook.Requirement, notebook.Context)
	return all[:min(1, len(all))]
}

// requirements are the statements that the result must satisfy. A target that lists none has its objective.
func (t task) requirements() []notebook.Statement {
	statements := t.target.With(notebook.Requirement)
	if len(statements) == 0 {
		statements = t.objective()
	}
	return slices.DeleteFunc(statements, topic.IsExcluded)
}

// A figure has a unit or a bound: "PostgreSQL 15" and "a 404" are none.
var figurePattern = lazy.Pattern(`(?i)\d[ -]?(?:%|(?:ms|[µu]s|ns|s|sec|seconds?|min|minutes?|h|hours?|days?|weeks?|[kmgt]i?b|[kmg]?bps|[kmg]?hz|db|lufs|fps|[qrt]ps|mm|cm|kg|[km]?w|px|words?|pages?|lines?)\b|` +
	`个|条|次|秒|毫秒|分钟|小时|天|字|页|万|倍)|\d[km]? (?:[a-z]+ ){0,2}(?:per|an?|each) [a-z]+|\d ?[a-z]*/(?:s|sec|min|h|day)\b|` +
	`(?:\b(?:under|below|above|over|within|at least|at most|up to|than|exceed|max|maximum(?: of)?|minimum(?: of)?)|[<>≤≥±]=?|不低于|不超过|不少于|不高于|低于|小于|大于|至少|最多|达到) ?[$€£-]?\d`)

// measurable returns the requirements that hold a figure to meet.
func (t task) measurable() []notebook.Statement {
	return slices.DeleteFunc(t.requirements(), func(s notebook.Statement) bool { return !figurePattern().MatchString(s.Text) })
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

// wording is the text that a profile's conditions are matched against. It lacks what the task avoids.
func (t task) wording() string {
	text := t.title
	for _, statement := range t.target.Statements {
		if !topic.IsExcluded(statement) {
			text += "\n" + statement.Text
		}
	}
	for _, name := range t.planned.Avoided {
		text = strings.ReplaceAll(text, name, "")
	}
	if t.planned.Language == "Go" {
		text += "\ngolang" // "go" is in any text
	}
	return text + "\n" + strings.Join(t.planned.Technologies(), "\n")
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
