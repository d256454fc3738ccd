package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

type searchArgs struct {
	Query       string        `json:"query" jsonschema:"words, \"a phrase\", prefix*, AND, OR, NOT"`
	Rank        query.Ranking `json:"rank,omitempty"`
	Limit       positive      `json:"limit,omitempty" jsonschema:"default 10"`
	Explain     bool          `json:"explain,omitempty" jsonschema:"account for each score"`
	Expand      bool          `json:"expand,omitempty" jsonschema:"add terms from the best hits"`
	NoRecommend bool          `json:"no_recommend,omitempty" jsonschema:"leave out related entries"`
	FilterArgs
}

type contextArgs struct {
	Query  string   `json:"query"`
	Budget positive `json:"budget,omitempty" jsonschema:"tokens; default 4000"`
	FilterArgs
}

type listArgs struct {
	Limit positive `json:"limit,omitempty" jsonschema:"default all"`
	FilterArgs
}

type nameArgs struct {
	Name string `json:"name" jsonschema:"an entry's id, title or path"`
}

func addReadTools(server *sdk.Server, options Options) error {
	return errors.Join(
		addReadTool(server, options, "context", "Get cited passages",
			"Use first, to answer a question about an API, tool or standard: the best whole passages from the library, cited, within a token budget.", contextTool),
		addReadTool(server, options, "search", "Search the library",
			"Use to find which entries exist on a topic. A coverage of 8 or more on an unexpired match means that the topic is answered.", searchTool),
		addReadTool(server, options, "show", "Read an entry",
			"Use to read one whole entry that search or list has named.", showTool),
		addReadTool(server, options, "related", "List an entry's relations",
			"Use to find what an entry links to, what links to it, and which tasks used it.", relatedTool),
		addReadTool(server, options, "list", "List entries",
			"Use to browse without a query, newest first, such as all that have expired or have a tag.", listTool),
	)
}

func addReadTool[Args, Result any](server *sdk.Server, options Options, name, title, description string,
	run func(context.Context, *query.Reader, Args) (answer[Result], error),
) error {
	tool := &sdk.Tool{Name: name, Title: title, Description: description,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}}
	return addTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, args Args) (*answer[Result], error) {
		lib, err := options.OpenLibrary()
		if err != nil {
			return nil, err
		}
		answered, err := run(ctx, query.Open(lib, query.Options{}), args)
		if err != nil {
			return nil, err
		}
		return &answered, nil
	})
}

func searchTool(ctx context.Context, reader *query.Reader, args searchArgs) (a answer[query.SearchResult], err error) {
	request := query.SearchRequest{
		Query: args.Query, Rank: args.Rank, Limit: int(args.Limit), Explain: args.Explain, Expand: args.Expand, NoRecommend: args.NoRecommend,
	}
	if request.Filter, err = args.filter(); err == nil {
		a.result, err = reader.Search(ctx, request)
		reply.AddLastCommits(ctx, reader.Library(), a.result.Matches)
	}
	return a, err
}

func contextTool(ctx context.Context, reader *query.Reader, args contextArgs) (a answer[query.ContextResult], err error) {
	request := query.ContextRequest{Query: args.Query, Budget: int(args.Budget)}
	if request.Filter, err = args.filter(); err == nil {
		a.result, err = reader.Context(ctx, request)
	}
	a.text = cmp.Or(a.result.Text, a.result.Suggestion)
	return a, err
}

func listTool(ctx context.Context, reader *query.Reader, args listArgs) (a answer[query.ListResult], err error) {
	request := query.ListRequest{Limit: int(args.Limit)}
	if request.Filter, err = args.filter(); err == nil {
		a.result, err = reader.List(ctx, request)
		reply.AddLastCommits(ctx, reader.Library(), a.result.Matches)
	}
	return a, err
}

func showTool(ctx context.Context, reader *query.Reader, args nameArgs) (a answer[query.ShowResult], err error) {
	if a.result, err = reader.Show(ctx, args.Name); a.result.Body != "" {
		a.text = sanitize.Wrap(cmp.Or(a.result.Source, a.result.Path), a.result.Risk, a.result.Body)
		if a.result.Expired {
			a.text = strings.TrimSuffix("This entry has expired: "+a.result.OtherVersion, ": ") + ".\n" + a.text
		}
	}
	return a, err
}

func relatedTool(ctx context.Context, reader *query.Reader, args nameArgs) (a answer[query.RelatedResult], err error) {
	a.result, err = reader.Related(ctx, args.Name)
	return a, err
}
