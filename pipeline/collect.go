package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/compose"
	"github.com/refshelf/refshelf/pipeline/internal/manual"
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
	defer g.close()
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
		if err := g.compose(ctx, &collected); err != nil {
			collected.Result = g.failure(collected.Result, err)
			return collected, ctx.Err()
		}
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

var (
	errSourceDown = errors.New("a source of the stored reference did not answer")
	errElsewhere  = errors.New("the sources are about something else")
	errWeak       = errors.New("the sources have only passages near the topic, and a weak match is not stored")
)

// nearestBudget is the size, in tokens, of the passages shown for a topic that is not stored.
const nearestBudget = DefaultAskBudget

// compose fills in the reference, if the ranking is sure enough of it.
func (g *gathering) compose(ctx context.Context, c *Collected) error {
	kept := g.unanswered()
	if slices.ContainsFunc(kept, func(p library.Provenance) bool { return g.wholePage || g.stored.textOf(p.URL) == "" }) {
		return errSourceDown
	}
	var quoted []rank.Hit
	if g.wholePage && len(g.manuals) == 1 {
		m := g.manuals[0]
		c.Title, c.Markdown = m.page.Title, markdown.StripAnchors(m.page.Clean.Text.String())
		c.quote(g, m, m.Page(0), m.page.Risk, m.page.Clean.Findings)
	} else {
		ranking := g.rank(ctx)
		g.explainRefusals(ctx)
		// A stored topic's own sources, read alone, need not prove themselves again.
		switch {
		case ranking.Confidence == rank.None && g.insistOn(ctx, ranking):
		case ranking.Confidence == rank.None:
			return errElsewhere
		case ranking.Confidence == rank.Weak && c.Plan.Stored == nil:
			layout := g.layout()
			c.Result.Text = layout.Render(ranking.Fit(cmp.Or(g.request.Budget, DefaultBudget)*text.BytesPerToken, layout))
			return errWeak
		}
		var keptPages []string
		for _, source := range kept {
			// A site's manual may still hold the page.
			if !slices.ContainsFunc(ranking.Hits, func(hit rank.Hit) bool { return hit.Page.URL == source.URL }) {
				keptPages = append(keptPages, source.URL)
			}
		}
		draft, err := compose.Reference(compose.Request{Ranking: ranking, Budget: g.request.Budget, Named: len(g.request.Sources) > 0, Notes: g.notes(), Kept: g.stored.from(keptPages...)})
		if err != nil {
			return err
		}
		c.Title, c.Markdown, c.Keywords, quoted = draft.Title, draft.Markdown, draft.Keywords, draft.Quoted
	}
	for _, hit := range quoted {
		m := g.manualOf(hit)
		risk, findings := g.riskOf(ctx, m, hit)
		c.quote(g, m, hit.Page, risk, findings)
	}
	sources := g.sourceResults(c.Provenance)
	for _, source := range kept {
		if !slices.ContainsFunc(c.Provenance, func(p library.Provenance) bool { return p.URL == source.URL }) {
			c.Provenance = append(c.Provenance, source)
		}
	}
	if len(kept) > 0 && sameTexts(g.stored.Sources, c.Provenance) {
		return errSourceDown
	}
	c.Result.Status, c.Result.Reason, c.Result.Sources = StatusCollected, "", sources
	c.Result.Risk = slices.MaxFunc(c.Provenance, func(a, b library.Provenance) int { return cmp.Compare(a.Risk, b.Risk) }).Risk

	if stored := c.Plan.Stored; stored != nil && !c.Plan.Request.rewrites() && sameTexts(stored.Sources, c.Provenance) {
		c.Unchanged, c.Markdown = true, ""
		for i := range c.Provenance {
			c.Result.Sources[i].Outcome = OutcomeUnchanged
		}
	}
	return nil
}

// insistOn takes what is left of a stored topic's own pages, such as "removed in version 3", where the scope is deep.
func (g *gathering) insistOn(ctx context.Context, ranking *rank.Ranking) bool {
	ranking.Hits = nil
	for i, m := range g.manuals {
		if !g.request.rewrites() || m.page == nil || len(m.page.Prose()) >= words.Short || g.stored.textOf(m.request.URL) == "" {
			continue
		}
		for n := range len(document.Parse(m.Page(0).Origin, m.Markdown(0)).Passages) {
			if hit := ranking.Load(i, n); g.admit(ctx, &hit, g.request.MaxRisk) {
				hit.Score = 1
				ranking.Hits = append(ranking.Hits, hit)
			}
		}
	}
	return len(ranking.Hits) > 0
}

// quote records that some of a page is in the reference.
func (c *Collected) quote(g *gathering, m *opened, page *index.Page, risk sanitize.Risk, findings []sanitize.Finding) {
	m.quoted = true
	for _, finding := range findings {
		if !slices.Contains(c.Findings, finding) {
			c.Findings = append(c.Findings, finding)
		}
	}
	if at := slices.IndexFunc(c.Provenance, func(p library.Provenance) bool { return p.URL == page.URL }); at >= 0 {
		c.Provenance[at].Risk = max(c.Provenance[at].Risk, risk)
		return
	}
	// A folder has just been compared with its manual, and a package's version never changes.
	fetched := g.config.Now().UTC()
	if m.Kind == manual.Site {
		fetched = page.FetchedAt.UTC()
	}
	c.Provenance = append(c.Provenance, library.Provenance{
		Topic: g.question.Text, Phase: g.phase, URL: page.URL, Via: m.via, Tier: page.Tier,
		FetchedAt: fetched, VerifiedAt: fetched, ETag: page.ETag, LastModified: page.LastModified,
		Package: page.Package, PackageVersion: page.Version,
		Risk: risk, OriginalHash: page.OriginalHash, SanitizedHash: page.SanitizedHash,
	})
	notes := m.NotesOf(page)
	c.Converters = withConverter(c.Converters, notes.Format, notes.Converter)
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
