package mcp

import (
	"context"
	"errors"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/refshelf/refshelf/pipeline"
)

type researchArgs struct {
	Topics  []string       `json:"topics" jsonschema:"each one technology and one concept, such as 'postgresql advisory locks'"`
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
}

type fetchArgs struct {
	Source string `json:"source" jsonschema:"a URL, or a file in the project"`
}

func addResearchTools(server *sdk.Server, options Options) error {
	return errors.Join(
		addTool(server, &sdk.Tool{
			Name: "research", Title: "Research a topic",
			Description: "Use when the library lacks a topic: finds sources, stores a cited reference and returns its overview. A covered topic costs nothing.",
			Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)},
		}, options.researchTool),
		addTool(server, &sdk.Tool{
			Name: "fetch", Title: "Read a page",
			Description: "Use to read one whole page or file as sanitized Markdown, without storing it. Prefer research for anything needed again.",
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(true)},
		}, options.fetchTool),
	)
}

func (o Options) openResearcher(config pipeline.Config) (*pipeline.Researcher, error) {
	lib, err := o.OpenLibrary()
	if err != nil {
		return nil, err
	}
	return pipeline.New(lib, config)
}

func (o Options) researchTool(ctx context.Context, call *sdk.CallToolRequest, args researchArgs) (*answer[pipeline.Report], error) {
	if len(args.Topics) == 0 {
		return nil, errors.New("research needs at least one topic")
	}
	config := *o.Research
	config.Offline = config.Offline || args.Offline
	config.Progress = progressReporter(ctx, call)
	researcher, err := o.openResearcher(config)
	if err != nil {
		return nil, err
	}
	defer researcher.Close()

	requests := make([]pipeline.Request, len(args.Topics))
	for i, topic := range args.Topics {
		requests[i] = pipeline.Request{
			Topic: topic, Scope: args.Scope, Sources: args.Sources, Sites: args.Sites, Budget: int(args.Budget),
			Tags: args.Tags, Domain: args.Domain, TTLDays: int(args.TTL), MaxRisk: args.MaxRisk.limit(),
		}
	}
	report, err := researcher.Run(ctx, requests, pipeline.RunOptions{DryRun: args.DryRun})
	if report.Count(pipeline.StatusCollected) > 0 {
		if _, err := researcher.Commit(context.WithoutCancel(ctx)); err != nil && config.Warn != nil {
			config.Warn("saved, but not committed: " + err.Error())
		}
	}
	if err != nil {
		return nil, err
	}
	researcher.AddText(ctx, &report, args.Print, args.MaxRisk.limit())
	return &answer[pipeline.Report]{result: report}, report.Err()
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

func (o Options) fetchTool(ctx context.Context, _ *sdk.CallToolRequest, args fetchArgs) (*answer[pipeline.Fetched], error) {
	researcher, err := o.openResearcher(*o.Research)
	if err != nil {
		return nil, err
	}
	defer researcher.Close()
	fetched, err := researcher.Fetch(ctx, args.Source)
	if err != nil {
		return nil, err
	}
	return &answer[pipeline.Fetched]{result: fetched, text: fetched.Wrapped()}, nil
}
