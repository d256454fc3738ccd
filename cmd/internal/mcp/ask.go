package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/sanitize"
)

type askArgs struct {
	Question string   `json:"question" jsonschema:"in plain words, or a symbol, or a pasted error message"`
	Also     []string `json:"also,omitempty" jsonschema:"other wordings, in the documentation's likely words"`
	In       []string `json:"in,omitempty" jsonschema:"look only in these packages, as NAME or NAME@VERSION, or cached manuals"`
	Sites    []string `json:"sites,omitempty" jsonschema:"look only in these documentation sites, or folders in the project"`
	Sources  []string `json:"sources,omitempty" jsonschema:"look only in these exact URLs, or files in the project"`
	Budget   positive `json:"budget,omitempty" jsonschema:"tokens; default 2000"`
	Offline  bool     `json:"offline,omitempty" jsonschema:"use only what is on this machine"`
	MaxRisk  riskName `json:"max_risk,omitempty" jsonschema:"leave out passages with a higher injection risk"`
}

type readArgs struct {
	IDs     []string `json:"ids" jsonschema:"ids that an answer gave in brackets"`
	Budget  positive `json:"budget,omitempty" jsonschema:"tokens; default 2000"`
	MaxRisk riskName `json:"max_risk,omitempty"`
}

func (s *server) addAskTools() error {
	return errors.Join(
		addReadTool(s, &sdk.Tool{Name: "ask", Title: "Ask the documentation",
			Description: "Use first, for any question about an API, library, tool or error message: cited passages from the library and from the documentation of the project's dependencies. " +
				"Confidence is strong, weak (only the nearest passages) or none. Stores nothing."}, s.ask),
		addReadTool(s, &sdk.Tool{Name: "read", Title: "Read sections",
			Description: "Use after ask, to read in full the sections that it named or cut short with […]."}, s.read),
	)
}

func (s *server) ask(ctx context.Context, kept *reply.Kept, args askArgs) (answer, error) {
	researcher, err := kept.Researcher(args.Offline)
	if err != nil {
		return answer{}, err
	}
	return s.present(researcher.Ask(ctx, pipeline.AskRequest{
		Question: args.Question, Also: args.Also, In: args.In, Sites: args.Sites, Sources: args.Sources, Budget: int(args.Budget), MaxRisk: args.MaxRisk.limit(),
	}))
}

func (s *server) read(ctx context.Context, kept *reply.Kept, args readArgs) (answer, error) {
	researcher, err := kept.Researcher(false)
	if err != nil {
		return answer{}, err
	}
	return s.present(researcher.Read(ctx, pipeline.ReadRequest{IDs: args.IDs, Budget: int(args.Budget), MaxRisk: args.MaxRisk.limit()}))
}

// askResult is a pipeline.Answer without headings, which are outside text and stand in Text.
type askResult struct {
	Confidence pipeline.Confidence `json:"confidence"`
	Text       string              `json:"text"`
	Tokens     int                 `json:"tokens"`
	Budget     int                 `json:"budget"`
	Passages   []quotedSection     `json:"passages"`
	More       []namedSection      `json:"more"`
	Searched   []pipeline.Searched `json:"searched"`
	Suggestion string              `json:"suggestion"`
	Warnings   []string            `json:"warnings,omitempty"`
}

type namedSection struct {
	ID string `json:"id"`
}

type quotedSection struct {
	ID      string        `json:"id"`
	Source  string        `json:"source"`
	Package string        `json:"package"`
	Version string        `json:"version"`
	Risk    sanitize.Risk `json:"injection_risk"`
}

func (s *server) present(found pipeline.Answer, err error) (answer, error) {
	if err != nil {
		return answer{}, err
	}
	result := askResult{Confidence: found.Confidence, Text: found.Text, Tokens: found.Tokens, Budget: found.Budget,
		Suggestion: s.hints.reword(found.Suggestion), Warnings: s.hints.warnings(found.Warnings)}
	passages, more := []quotedSection{}, []namedSection{}
	for _, p := range found.Passages {
		if !slices.ContainsFunc(passages, func(q quotedSection) bool { return q.ID == p.ID }) {
			passages = append(passages, quotedSection{p.ID, p.Source, p.Package, p.Version, p.Risk})
		}
	}
	for _, section := range found.More {
		more = append(more, namedSection{section.ID})
	}
	// The lists repeat what the text says, so they get what it leaves of 1.4 times the budget.
	room := min(found.Budget, 1<<20) * text.BytesPerToken * 7 / 5
	result.Passages = within(passages, (room-sizeOf(result))*3/4)
	result.More = within(more, (room-sizeOf(result))/2)
	result.Searched = within(first(found.Searched, 12), room-sizeOf(result))

	var searched []string
	for _, manual := range first(found.Searched, 5) {
		searched = append(searched, strings.TrimSpace(manual.Name+" "+manual.Version))
	}
	verdict := fmt.Sprintf("Confidence: %s.", found.Confidence)
	if others := len(found.Searched) - len(searched); others > 0 {
		searched = append(searched, fmt.Sprintf("and %d more", others))
	}
	if len(searched) > 0 {
		verdict += " Searched: " + strings.Join(searched, ", ") + "."
	}
	return answerOf(result, result.Text, verdict, result.Suggestion, warningLines(result.Warnings))
}
