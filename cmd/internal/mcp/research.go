package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle"
)

// maxTopics keeps a report within bounds. A run collects ten, and only looks up the rest.
const maxTopics = 100

type researchArgs struct {
	Topics  []string       `json:"topics,omitempty" jsonschema:"each one technology and one concept, such as 'postgresql advisory locks'; needed unless there is a caller"`
	Sources []string       `json:"sources,omitempty" jsonschema:"exact URLs, or files in the project"`
	Sites   []string       `json:"sites,omitempty" jsonschema:"documentation sites, or folders in the project, in which to find the pages"`
	Scope   pipeline.Scope `json:"scope,omitempty" jsonschema:"deep fetches a covered topic again"`
	Offline bool           `json:"offline,omitempty" jsonschema:"use only what is installed"`
	Budget  positive       `json:"budget,omitempty" jsonschema:"tokens for each reference; default 4000"`
	Tags    []string       `json:"tags,omitempty"`
	Domain  string         `json:"domain,omitempty"`
	TTL     positive       `json:"ttl,omitempty" jsonschema:"days until it expires; default 90"`
	MaxRisk riskName       `json:"max_risk,omitempty" jsonschema:"pass over riskier sources"`
	Print   bool           `json:"print,omitempty" jsonschema:"return each whole reference, not only its overview"`
	DryRun  bool           `json:"dry_run,omitempty" jsonschema:"only say what is covered"`

	Caller   lifecycle.Caller    `json:"caller,omitempty" jsonschema:"research for this phase of a task-ai task, and write into its files"`
	Notebook string              `json:"notebook,omitempty" jsonschema:"the task's folder in the project; default that of the branch"`
	Phase    string              `json:"phase,omitempty" jsonschema:"for the caller target: objective or requirements"`
	Brief    bool                `json:"brief,omitempty" jsonschema:"for the callers target and test: return numbered passages and a form, to write the text yourself"`
	Insights *lifecycle.Insights `json:"insights,omitempty" jsonschema:"your answer to the brief, in a second call with the same caller and phase"`
	Redo     bool                `json:"redo,omitempty" jsonschema:"append the insights although the task has some"`
}

type fetchArgs struct {
	Source string `json:"source" jsonschema:"a URL, or a file in the project"`
	PartArgs
}

type noteArgs struct {
	Name     string `json:"name" jsonschema:"a reference's name, such as 'advisory-locks', or a path in the library"`
	Text     string `json:"text" jsonschema:"Markdown. A line 'Source: URL' under a quotation has it checked against that page."`
	Notebook string `json:"notebook,omitempty" jsonschema:"the name of the task that it is for"`
}

func (s *server) addResearchTools() error {
	writes := &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(!s.Config.Offline)}
	return errors.Join(
		addTool(s, &sdk.Tool{Name: "research", Title: "Research a topic and keep it", Annotations: writes,
			Description: "Use for a topic that is worth keeping for later tasks: stores a cited reference and returns its overview. A covered topic costs nothing. " +
				"With a caller, it serves a phase of a task; for target and test, ask for a brief and then send your insights."}, s.research),
		addTool(s, &sdk.Tool{Name: "note", Title: "Save a note", Annotations: writes,
			Description: "Use to keep what you found out yourself. It is appended, never overwrites, and is shown as an unverified note but for quotations found in their source."}, s.note),
		addReadTool(s, &sdk.Tool{Name: "fetch", Title: "Read a page",
			Description: "Use to read one page or file, or one section of it, as sanitized Markdown. Stores nothing. For a question about the page, ask with sources costs less."}, s.fetch),
	)
}

// writing is one call that may write. It has a Researcher of its own, for its own progress, warnings and commit.
type writing struct {
	*pipeline.Researcher
	log func(string)

	mutex    sync.Mutex
	warnings []string
}

func (s *server) startWriting(config pipeline.Config) (*writing, error) {
	lib, err := s.OpenForWriting()
	if err != nil {
		return nil, err
	}
	w := &writing{log: config.Warn}
	config.Warn, config.Write.Warn = w.warn, w.warn
	w.Researcher, err = pipeline.New(lib, config)
	return w, err
}

func (w *writing) warn(message string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.warnings = append(w.warnings, message); w.log != nil {
		w.log(message)
	}
}

func (w *writing) warned() []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.warnings
}

// commit returns the commit's hash. The files are safe whatever git does.
func (w *writing) commit(ctx context.Context, message string) string {
	result, err := w.Writer().Commit(context.WithoutCancel(ctx), message)
	if err != nil {
		w.warn("saved, but not committed: " + err.Error())
	}
	return result.Hash
}

func (a researchArgs) request(topic string) pipeline.Request {
	return pipeline.Request{
		Topic: topic, Scope: a.Scope, Sources: a.Sources, Sites: a.Sites, Budget: int(a.Budget),
		Tags: a.Tags, Domain: a.Domain, TTLDays: int(a.TTL), MaxRisk: a.MaxRisk.limit(),
	}
}

func (s *server) research(ctx context.Context, call *sdk.CallToolRequest, args researchArgs) (answer, error) {
	config := s.Config
	config.Offline, config.Progress = config.Offline || args.Offline, progressReporter(ctx, call)
	switch {
	case len(args.Topics) > maxTopics:
		return answer{}, library.WithHint(fmt.Errorf("one call takes %d topics, not %d", maxTopics, len(args.Topics)), "Give the rest in another call.")
	case args.Caller != "":
		return s.serveTask(ctx, config, args)
	case args.Phase != "" || args.Notebook != "" || args.Brief || args.Insights != nil || args.Redo:
		return answer{}, errors.New("notebook, phase, brief, insights and redo need a caller")
	case len(args.Topics) == 0:
		return answer{}, errors.New("research needs at least one topic, or a caller")
	}
	w, err := s.startWriting(config)
	if err != nil {
		return answer{}, err
	}
	defer w.Close()
	var requests []pipeline.Request
	for _, topic := range args.Topics {
		requests = append(requests, args.request(topic))
	}
	report, err := w.Run(ctx, requests, pipeline.RunOptions{DryRun: args.DryRun})
	if report.Count(pipeline.StatusCollected) > 0 {
		w.commit(ctx, pipeline.CommitMessage(""))
	}
	if err != nil {
		return answer{}, err
	}
	w.AddText(ctx, &report, args.Print, args.MaxRisk.limit())
	failure := report.Err()
	s.fitTopics(report.Topics, maxResult)
	a, err := answerOf(struct {
		pipeline.Report
		Warnings []string `json:"warnings,omitempty"`
	}{report, s.hints.warnings(w.warned())})
	return a, cmp.Or(failure, err)
}

// fitTopics rewords the topics' hints, and leaves out the last texts, and then the last sources, that room has no place for.
func (s *server) fitTopics(topics []pipeline.TopicResult, room int) {
	for i := range topics {
		t := &topics[i]
		t.Reason, t.Suggestion, t.Withheld = s.hints.reword(t.Reason), s.hints.reword(t.Suggestion), s.hints.reword(t.Withheld)
		for j := range t.Sources {
			t.Sources[j].Reason = s.hints.reword(t.Sources[j].Reason)
		}
	}
	for i := len(topics) - 1; i >= 0 && sizeOf(topics) > room; i-- {
		if t := &topics[i]; t.Text != "" {
			t.Text, t.Suggestion = "", "Its text does not fit here. Call the show tool with its path as `name`."
		}
	}
	for i := len(topics) - 1; i >= 0 && sizeOf(topics) > room; i-- {
		t := &topics[i]
		t.Sources, t.Sends, t.Topic, t.Reason, t.Suggestion = t.Sources[:0], nil, text.Shorten(t.Topic, 60), "", "Call again with this topic alone for details."
	}
}

// serveTask is research for a phase of a task.
func (s *server) serveTask(ctx context.Context, config pipeline.Config, args researchArgs) (a answer, err error) {
	options := lifecycle.Options{
		Caller: args.Caller, Phase: args.Phase, Topics: args.Topics, Request: args.request(""), Brief: args.Brief, Insights: args.Insights, Redo: args.Redo,
		DryRun: args.DryRun, NoCommit: config.Write.NoCommit, Model: s.Model,
	}
	if err := options.Validate(); err != nil {
		return a, err
	}
	if options.Model.Offline = config.Offline; options.Caller.NeedsNotebook() {
		if options.Notebook, err = findNotebook(ctx, config.ProjectDir, args.Notebook); err != nil {
			return a, err
		}
		config.ProjectDir = cmp.Or(options.Notebook.ProjectDir(), config.ProjectDir)
	}
	w, err := s.startWriting(config)
	if err != nil {
		return a, err
	}
	defer w.Close()
	options.Warn, options.Note = w.warn, w.warn
	report, failure := lifecycle.Run(ctx, w.Researcher, options)
	if failure != nil && len(report.Topics) == 0 {
		return a, failure
	}
	topics := report.Pipeline()
	failure = cmp.Or(failure, topics.Err())
	if report.Brief != nil {
		for i := range topics.Topics {
			topics.Topics[i].Text = "" // The brief has the passages.
		}
		for i, p := range report.Brief.Passages {
			report.Brief.Passages[i].Heading = wrapped(p.ID, p.Risk, p.Heading)
		}
	} else if report.Audit == nil && args.Insights == nil {
		w.AddText(ctx, &topics, args.Print, args.MaxRisk.limit())
	}
	report.LibraryChanges, report.LeftOut = first(report.LibraryChanges, maxListed), first(report.LeftOut, maxListed)
	if len(report.Topics) > maxTopics {
		w.warn(fmt.Sprintf("only the first %d of %d topics are listed; the list tool shows the entries", maxTopics, len(report.Topics)))
		report.Topics, topics.Topics = report.Topics[:maxTopics], topics.Topics[:maxTopics]
	}
	s.fitTopics(topics.Topics, maxResult-(sizeOf(report)-sizeOf(report.Pipeline().Topics)))
	for i := range report.Topics {
		report.Topics[i].TopicResult = topics.Topics[i]
	}
	a, err = answerOf(struct {
		lifecycle.Report
		Suggestion string   `json:"suggestion,omitempty"`
		Warnings   []string `json:"warnings,omitempty"`
	}{report, nextCall(report), s.hints.warnings(w.warned())})
	return a, cmp.Or(failure, err)
}

// nextCall says how a task's research goes on, where that takes another call.
func nextCall(report lifecycle.Report) string {
	const answerIt = "Answer the brief: call again with the same `caller`, `notebook` and `phase`, no `topics`, and your points as `insights`."
	switch {
	case report.Brief != nil && report.Brief.NeedsRedo:
		return answerIt + " The task has this text already, so add `redo`."
	case report.Brief != nil:
		return answerIt
	case report.NextPhase != "":
		return "The next step is a call with the `caller` target and the `phase` " + report.NextPhase + "."
	}
	return ""
}

// findNotebook opens the task in a folder of the project, or else the project's present one.
func findNotebook(ctx context.Context, project, folder string) (*lifecycle.Notebook, error) {
	if project == "" {
		return nil, library.WithHint(errors.New("the server was started outside any project, so it has no task"), "Ask the user to set --project.")
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(project, folder)
	}
	root, _ := filepath.EvalSymlinks(project) // Without it, nothing lies within.
	resolved, err := filepath.EvalSymlinks(folder)
	if within, _ := filepath.Rel(root, resolved); err != nil || !filepath.IsLocal(within) {
		return nil, library.WithHint(fmt.Errorf("%s is no folder in the project", folder), "Give as `notebook` the folder that holds the task's files.")
	}
	notebook, err := lifecycle.FindNotebook(ctx, folder)
	if errors.Is(err, lifecycle.ErrNoNotebook) {
		err = library.WithHint(err, "Give the task's folder as `notebook`, or leave `caller` out and give `topics`.")
	}
	return notebook, err
}

// progressReporter passes the pipeline's events on to a client that has asked for them.
func progressReporter(ctx context.Context, call *sdk.CallToolRequest) func(pipeline.Event) {
	token := call.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	var mu sync.Mutex
	steps := 0.0
	return func(event pipeline.Event) {
		if event.Result != nil {
			event.Activity = string(event.Result.Status)
		}
		mu.Lock() // The protocol wants the count to rise with every notification.
		defer mu.Unlock()
		steps++
		// Progress that cannot be sent is not worth failing the research for.
		_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: steps, Message: event.Topic + ": " + event.Activity})
	}
}

func (s *server) note(ctx context.Context, _ *sdk.CallToolRequest, args noteArgs) (answer, error) {
	config := s.Config
	config.Write.Session = args.Notebook
	w, err := s.startWriting(config)
	if err != nil {
		return answer{}, err
	}
	defer w.Close()
	saved, err := w.SaveNote(ctx, pipeline.Note{Name: args.Name, Content: []byte(args.Text), Notebook: args.Notebook})
	if err != nil {
		return answer{}, err
	}
	saved.Commit, saved.Findings, saved.Note = w.commit(ctx, saved.CommitMessage), first(saved.Findings, maxListed), s.hints.reword(saved.Note)
	return answerOf(struct {
		pipeline.SavedNote
		Warnings []string `json:"warnings,omitempty"`
	}{saved, s.hints.warnings(w.warned())})
}

type fetchResult struct {
	pipeline.Fetched
	part
	Suggestion string `json:"suggestion,omitempty"`
}

func (s *server) fetch(ctx context.Context, kept *reply.Kept, args fetchArgs) (answer, error) {
	researcher, err := kept.Researcher(false)
	if err != nil {
		return answer{}, err
	}
	read, anchored := researcher.Fetch, args.Section != ""
	if anchored {
		read = researcher.FetchAnchored
	}
	var result fetchResult
	if result.Fetched, err = read(ctx, args.Source); err != nil {
		return answer{}, err
	}
	result.part, err = args.of(result.URL, result.Risk, result.Text, anchored)
	result.Text, result.Suggestion, result.Note, result.Title = result.text, result.rest, s.hints.reword(result.Note), text.Shorten(result.Title, 200)
	result.Findings, result.OutboundDomains = first(result.Findings, maxListed), first(result.OutboundDomains, maxListed)
	verdict := ""
	if len(result.Findings) > 0 {
		verdict = fmt.Sprintf("The sanitizer changed or marked some of the page, whose risk is %s.", result.Risk)
	}
	a, fault := answerOf(result, cmp.Or(result.lines(), "The page has no text here."), verdict, result.Note, result.Suggestion)
	return a, cmp.Or(err, fault)
}
