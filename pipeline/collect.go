package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/compose"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/sanitize"
)

// Collected is a topic's text, ready to be stored, or its failure. It survives
// JSON; [Researcher.Store] therefore trusts none of it.
type Collected struct {
	Plan Plan `json:"plan"`
	// Result has StatusCollected where there is something to store.
	Result TopicResult `json:"result"`
	// Unchanged says that a refresh found the sources as they were. There is no text then.
	Unchanged bool `json:"unchanged,omitempty"`

	Title      string               `json:"title,omitempty"`
	Markdown   string               `json:"markdown,omitempty"`
	Keywords   []string             `json:"keywords,omitempty"`
	Findings   []sanitize.Finding   `json:"findings,omitempty"`
	Provenance []library.Provenance `json:"provenance,omitempty"`
	// Consulted are the named sources and sites that answered, quoted or not.
	Consulted []string `json:"consulted,omitempty"`
	// Converters are those that read the quoted files.
	Converters []ConverterUse `json:"converters,omitempty"`
}

// Collect gathers the sources of a plan, each fetched, extracted and sanitized,
// and composes the reference. It neither reads nor writes the library. A topic's
// failure is in the result; the error is the context's.
func (r *Researcher) Collect(ctx context.Context, plan Plan) (Collected, error) {
	collected := Collected{Plan: plan, Result: plan.Result}
	if plan.Covered {
		return collected, nil
	}
	g := r.newGathering(plan)
	switch {
	case plan.Stored != nil:
		collected.Unchanged = g.refresh(ctx, *plan.Stored)
	case plan.Request.namesSources():
		g.readNamed(ctx, plan.Consulted)
	default:
		g.discover(ctx)
	}
	if err := ctx.Err(); err != nil {
		return collected, err
	}

	if collected.Unchanged {
		collected.keepSources(plan.Stored.Sources, r.config.Now().UTC())
	} else {
		g.progress("composing")
		draft, err := g.compose()
		if err != nil {
			collected.Result = g.failure(plan.Result, err)
			return collected, nil
		}
		collected.takeDraft(draft, g)
	}
	collected.Consulted = g.consulted
	if pin := plan.Request.Package; pin != nil && !plan.Request.namesSources() {
		collected.Consulted = append(collected.Consulted, library.PinName(*pin))
		if pin.Private {
			collected.Consulted = append(collected.Consulted, privateMark)
		}
	}
	g.progress("ready to write")
	return collected, nil
}

var errSourceDown = errors.New("a source of the stored reference did not answer")

// compose drafts the reference from the pages whose risk the request allows.
func (g *gathering) compose() (compose.Draft, error) {
	if g.incomplete {
		return compose.Draft{}, errSourceDown
	}
	if g.wholePage && len(g.pages) == 1 {
		whole := compose.Quoted{Page: g.pages[0], Text: markdown.StripAnchors(g.pages[0].Clean.Text.String())}
		return compose.Draft{Title: whole.Page.Title, Markdown: whole.Text, Quoted: []compose.Quoted{whole}}, nil
	}
	limit := sanitize.High
	if g.request.MaxRisk != nil {
		limit = *g.request.MaxRisk
	}
	// Some findings count only where their passage is quoted, so a page's risk
	// is known only once the passages are chosen.
	for {
		draft, err := compose.Reference(compose.Request{
			Topic: g.topic, Phase: g.phase, Budget: g.request.Budget, Pages: g.pages, Named: len(g.request.Sources) > 0,
		})
		if err != nil {
			return draft, err
		}
		passedOver := false
		for _, quoted := range draft.Quoted {
			if risk, _ := riskOf(quoted); risk > limit {
				g.passOver(quoted.Page, fmt.Sprintf("its risk is %s, above --max-risk %s", risk, limit))
				passedOver = true
			}
		}
		if !passedOver {
			return draft, nil
		}
	}
}

// riskOf returns what a page's quoted passages bring to a reference.
func riskOf(quoted compose.Quoted) (sanitize.Risk, []sanitize.Finding) {
	const rewrittenRatio = 0.30
	clean := quoted.Page.Clean
	findings := slices.DeleteFunc(slices.Clone(clean.Findings), func(f sanitize.Finding) bool { return !f.PageWide() })
	findings = append(findings, clean.FindingsIn(quoted.Text)...)
	risk := quoted.Page.Tier.Floor()
	if clean.ChangedRatio > rewrittenRatio {
		risk = sanitize.High
	}
	for _, finding := range findings {
		risk = max(risk, finding.Risk)
	}
	return risk, findings
}

func (c *Collected) takeDraft(draft compose.Draft, g *gathering) {
	c.Title, c.Markdown, c.Keywords = draft.Title, draft.Markdown, draft.Keywords
	c.Result.Status, c.Result.Reason, c.Result.Risk = StatusCollected, "", sanitize.None
	var quotedPages []*read.Page
	for _, quoted := range draft.Quoted {
		p := quoted.Page
		risk, findings := riskOf(quoted)
		quotedPages = append(quotedPages, p)
		c.Result.Risk = max(c.Result.Risk, risk)
		c.Findings = append(c.Findings, findings...)
		c.Provenance = append(c.Provenance, library.Provenance{
			Topic: g.topic, Phase: g.phase, URL: p.URL, Via: p.Via, Tier: string(p.Tier),
			FetchedAt: p.FetchedAt.UTC(), VerifiedAt: p.FetchedAt.UTC(), ETag: p.ETag, LastModified: p.LastModified,
			Package: p.Package, PackageVersion: p.Version,
			Risk: risk, OriginalHash: p.Clean.OriginalHash, SanitizedHash: p.Clean.SanitizedHash,
		})
	}
	c.Result.Sources, c.Converters = g.sourceResults(quotedPages), converterUses(quotedPages...)

	if stored := c.Plan.Stored; stored != nil && c.Plan.Request.Scope != Deep && sameTexts(stored.Sources, c.Provenance) {
		c.Unchanged, c.Markdown = true, ""
		for i := range c.Provenance {
			c.Result.Sources[i].Outcome = OutcomeUnchanged
		}
	}
}

// originalHash covers the sources' text before sanitizing: it is the one
// source's hash, or the hash of all their hashes, a line each.
func originalHash(sources []library.Provenance) string {
	if len(sources) == 1 {
		return sources[0].OriginalHash
	}
	var hashes strings.Builder
	for _, source := range sources {
		hashes.WriteString(source.OriginalHash + "\n")
	}
	return sanitize.Hash([]byte(hashes.String()))
}
