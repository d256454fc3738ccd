package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

const defaultListed = 25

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
	Limit  positive `json:"limit,omitempty" jsonschema:"default 25"`
	Offset position `json:"offset,omitempty"`
	FilterArgs
}

type showArgs struct {
	Name string `json:"name" jsonschema:"an entry's id, title or path"`
	PartArgs
}

type relatedArgs struct {
	Name   string   `json:"name" jsonschema:"an entry's id, title or path"`
	Offset position `json:"offset,omitempty"`
}

func (s *server) addLibraryTools() error {
	return errors.Join(
		addReadTool(s, &sdk.Tool{Name: "context", Title: "Get passages from the library",
			Description: "Use in place of ask to quote only the library, with filters: its best whole passages, cited, within a token budget."}, s.context),
		addReadTool(s, &sdk.Tool{Name: "search", Title: "Search the library",
			Description: "Use to find which entries the library has on a topic. A coverage of 8 or more on an unexpired match means that the topic is answered."}, s.search),
		addReadTool(s, &sdk.Tool{Name: "show", Title: "Read an entry",
			Description: "Use to read an entry that search or list has named, or one section of it."}, s.show),
		addReadTool(s, &sdk.Tool{Name: "related", Title: "List an entry's relations",
			Description: "Use to find what an entry links to, what links to it, and which tasks used it."}, s.related),
		addReadTool(s, &sdk.Tool{Name: "list", Title: "List entries",
			Description: "Use to browse the library without a query, newest first, such as all that have expired or have a tag."}, s.list),
	)
}

// wrapMatch puts a match's prose inside the wrapper, once. Its names stay bare, as other tools take them.
func wrapMatch(m *query.Match) {
	snippet, description := strings.Trim(m.Snippet, "… "), strings.Trim(m.Description, "… ")
	switch {
	case len(m.Highlights) == 0 && strings.Contains(description, snippet):
		m.Snippet = ""
	case snippet != "" && (strings.Contains(description, snippet[:min(len(snippet), 50)]) || strings.Contains(snippet, description[:min(len(description), 50)])):
		m.Description = ""
	}
	bare := m.Snippet
	m.Snippet, m.Description = wrapped(m.ID, m.Risk, bare), wrapped(m.ID, m.Risk, m.Description)
	m.Title, m.Tags = text.Shorten(m.Title, 200), within(m.Tags, 500)
	shift := strings.Index(m.Snippet, "\n"+bare) + 1
	if shift == 0 { // The wrapper has escaped some of it.
		m.Highlights = m.Highlights[:0]
	}
	for i := range m.Highlights {
		m.Highlights[i][0] += shift
		m.Highlights[i][1] += shift
	}
}

// wrapMatches returns those that fit in room, unless a limit was asked for.
func wrapMatches(ctx context.Context, lib *library.Library, matches []query.Match, limit positive, room int) []query.Match {
	reply.AddLastCommits(ctx, lib, matches)
	for i := range matches {
		wrapMatch(&matches[i])
	}
	if limit > 0 {
		room = math.MaxInt
	}
	return within(matches, room)
}

func (s *server) search(ctx context.Context, kept *reply.Kept, args searchArgs) (answer, error) {
	filter, err := args.filter()
	if err != nil {
		return answer{}, err
	}
	result, err := kept.Search(ctx, query.SearchRequest{
		Query: args.Query, Rank: args.Rank, Limit: int(args.Limit), Explain: args.Explain, Expand: args.Expand, NoRecommend: args.NoRecommend, Count: true, Filter: filter,
	})
	if err != nil {
		return answer{}, err
	}
	for i := range result.Related {
		wrapMatch(&result.Related[i].Match)
	}
	result.Related, result.Corrections = within(result.Related, maxResult/4), within(result.Corrections, 1000)
	result.Matches = wrapMatches(ctx, kept.Library(), result.Matches, args.Limit, maxResult*3/4)
	rest := ""
	if len(result.Matches) < result.Total {
		rest = fmt.Sprintf("These are the best %d of %d matches. Raise `limit` for more, or add words or filters.", len(result.Matches), result.Total)
	}
	s.hints.status(&result.Status, rest)
	return answerOf(result)
}

func (s *server) list(ctx context.Context, kept *reply.Kept, args listArgs) (answer, error) {
	filter, err := args.filter()
	if err != nil {
		return answer{}, err
	}
	result, err := kept.List(ctx, query.ListRequest{Limit: cmp.Or(int(args.Limit), defaultListed), Offset: int(args.Offset), Filter: filter})
	if err != nil {
		return answer{}, err
	}
	result.Matches = wrapMatches(ctx, kept.Library(), result.Matches, args.Limit, maxResult)
	s.hints.status(&result.Status, nextPage(int(args.Offset)+len(result.Matches), result.Total, "entries"))
	return answerOf(result)
}

func nextPage(next, total int, things string) string {
	if next >= total {
		return ""
	}
	return fmt.Sprintf("%d of %d %s are left. Call again with `offset` %d for the next.", total-next, total, things, next)
}

func (s *server) related(ctx context.Context, kept *reply.Kept, args relatedArgs) (answer, error) {
	result, err := kept.Related(ctx, args.Name)
	if err != nil {
		return answer{}, err
	}
	// The offset counts through the edges out, and then those in.
	total, offset := len(result.Out)+len(result.In), int(args.Offset)
	out, in := result.Out[min(offset, len(result.Out)):], result.In[min(max(offset-len(result.Out), 0), len(result.In)):]
	if result.Out, result.In = within(out, maxResult/2), in[:0]; len(result.Out) == len(out) {
		result.In = within(in, maxResult/2)
	}
	s.hints.status(&result.Status, nextPage(offset+len(result.Out)+len(result.In), total, "relations"))
	return answerOf(result)
}

func (s *server) context(ctx context.Context, kept *reply.Kept, args contextArgs) (answer, error) {
	filter, err := args.filter()
	if err != nil {
		return answer{}, err
	}
	result, err := kept.Context(ctx, query.ContextRequest{Query: args.Query, Budget: int(args.Budget), Filter: filter})
	if err != nil {
		return answer{}, err
	}
	for i, cited := range result.Passages {
		result.Passages[i].Heading = wrapped(cited.ID, cited.Risk, cited.Heading)
	}
	result.Corrections = within(result.Corrections, 1000)
	result.Passages = within(result.Passages, max(maxResult-sizeOf(result.Text), len(result.Text)))
	s.hints.status(&result.Status, "")
	lines := []string{result.Text, fmt.Sprintf("Confidence: %s.", result.Confidence)}
	for _, correction := range result.Corrections {
		lines = append(lines, fmt.Sprintf("%q is in no entry, so %q was used.", correction.Word, correction.Used))
	}
	return answerOf(result, append(lines, result.Suggestion, warningLines(result.Warnings))...)
}

type showResult struct {
	query.ShowResult
	part
}

func (s *server) show(ctx context.Context, kept *reply.Kept, args showArgs) (answer, error) {
	shown, err := kept.Show(ctx, args.Name)
	if err != nil {
		return answer{}, err
	}
	// A YAML reference's fields are its text. Long ones of any entry are read as sections, like a long body.
	const maxMeta = 6000
	fields, isYAML := shown.Meta.Items, shown.Body == ""
	shown.Meta = wrapValue(shown.ID, shown.Risk, shown.Meta)
	var small []query.Value
	all, large, room := "", "", maxMeta
	if isYAML {
		room = defaultPart
	}
	for i, field := range shown.Meta.Items {
		section := markdown.HeadingLine(2, field.Key, "") + valueText(fields[i])
		if all += section; sizeOf(field) <= room {
			small, room = append(small, field), room-sizeOf(field)-len(field.Key)
		} else if isYAML || field.Key != "sections" && field.Key != "quotations" { // These two are only digests.
			large += "\n" + section
		}
	}
	shown.Meta.Items = small
	body, isWhole := shown.Body+large, isYAML && large == "" && args.PartArgs == PartArgs{}
	if isYAML {
		body = all
	}
	if isYAML && !isWhole || args.Section != "" || args.Offset > 0 {
		shown.Meta.Items = nil
	}
	result := showResult{ShowResult: shown}
	result.part, err = args.of(cmp.Or(shown.Source, shown.Path), shown.Risk, body, false)
	if result.Body = result.text; isWhole {
		result.Body = ""
	}
	result.Similar = wrapMatches(ctx, kept.Library(), result.Similar, 0, maxResult/10)
	s.hints.status(&result.Status, result.rest)
	a, fault := answerOf(result, result.lines(), standing(shown), result.Suggestion, warningLines(result.Warnings))
	return a, cmp.Or(err, fault)
}

// standing says in words what the structured result has in fields.
func standing(shown query.ShowResult) string {
	facts := []string{fmt.Sprintf("The %s %s, at %s", shown.Kind, shown.ID, shown.Path)}
	if !shown.Updated.IsZero() {
		facts[0] += ", updated " + shown.Updated.Format("2006-01-02")
	}
	if shown.Expired {
		facts = append(facts, strings.TrimSuffix("This entry has expired: "+shown.OtherVersion, ": "))
	}
	if shown.HasNotes {
		facts = append(facts, "Some of it is an unverified note, not a quotation")
	}
	if len(shown.Similar) > 0 {
		var ids []string
		for _, match := range shown.Similar {
			ids = append(ids, match.ID)
		}
		facts = append(facts, "Similar: "+strings.Join(ids, ", "))
	}
	return strings.Join(facts, ". ") + "."
}

func valueText(v query.Value) string {
	if v.Shape == query.String {
		return v.Text + "\n\n"
	}
	object, _ := reply.Marshal(v) // A Value always marshals.
	return markdown.Fence("json", string(object))
}

// wrapValue returns stored fields with their prose inside the wrapper. Names, dates and addresses stay bare.
func wrapValue(id string, risk sanitize.Risk, v query.Value) query.Value {
	isName := v.Key == "title" || v.Key == "name" || v.Key == "topic"
	// Chinese prose has no spaces.
	if !isName && (strings.Count(v.Text, " ") >= 3 || len(v.Text)-utf8.RuneCountInString(v.Text) > 16) {
		v.Text = wrapped(id, risk, v.Text)
	}
	items := v.Items
	v.Items = nil
	for _, item := range items {
		v.Items = append(v.Items, wrapValue(id, risk, item))
	}
	return v
}
