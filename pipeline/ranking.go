package pipeline

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/pipeline/internal/compose"
	"github.com/refshelf/refshelf/pipeline/internal/embed"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/manual"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// unofficialStanding is what an article or an answer counts for beside official documentation.
const unofficialStanding = 0.8

// opened is a manual in use, with what led to it.
type opened struct {
	*manual.Manual
	target
	// page is set where it is a single page.
	page   *read.Page
	quoted bool
	// judged holds what this library makes of each page. The cache serves many libraries.
	judged map[*index.Page]judgement
}

type judgement struct {
	tier  trust.Tier
	notes manual.Notes
}

func (m *opened) note() string {
	if m.page == nil {
		return ""
	}
	return m.page.Note
}

func (m *opened) tier(client *fetch.Client) trust.Tier {
	if m.page == nil {
		return client.Tier(m.Address)
	}
	return m.page.Tier
}

// notes says which of the sources could not be read.
func (g *gathering) notes() (notes []string) {
	for _, m := range g.manuals {
		if note := m.note(); note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// manualOf returns the manual that a hit is from, and nil for one from the library.
func (g *gathering) manualOf(hit rank.Hit) *opened {
	if hit.Source < len(g.shelf.Sources) {
		return nil
	}
	return g.manuals[hit.Source-len(g.shelf.Sources)]
}

// judge applies the library's source lists and its own rules to a cached page.
func (g *gathering) judge(ctx context.Context, m *opened, hit rank.Hit) judgement {
	j, known := m.judged[hit.Page]
	if known {
		return j
	}
	j = judgement{tier: trust.Tier(hit.Page.Tier), notes: *m.NotesOf(hit.Page)}
	// What was fetched for this question has been admitted, perhaps as a host that a provider's settings name.
	if tier := g.client.Tier(hit.Page.URL); tier.Below(j.tier) && (tier != trust.Reject || m.Kind == manual.Site || m.cached != nil || g.isBlocked(hit.Page.URL)) && (tier.Floor() > j.tier.Floor() || tier == trust.Reject) {
		j.tier = tier
	}
	if g.sanitizer.HasOwnRules() {
		page := m.Shape().Section(hit.Section).Page
		text := m.Markdown(page)
		clean, err := g.sanitizer.Document(ctx, text)
		j.notes.Own = nil
		j.notes.Add(clean, document.Parse(hit.Page.Origin, clean.Text.String()).Passages)
		j.notes.Rewritten = j.notes.Rewritten || err != nil
	}
	if m.judged == nil {
		m.judged = map[*index.Page]judgement{}
	}
	m.judged[hit.Page] = j
	return j
}

// riskOf returns what quoting a manual's passage brings with it.
func (g *gathering) riskOf(ctx context.Context, m *opened, hit rank.Hit) (sanitize.Risk, []sanitize.Finding) {
	j := g.judge(ctx, m, hit)
	risk, findings := j.notes.Findings(hit.Text)
	if g.sanitizer.HasOwnRules() {
		builtIn, own := m.NotesOf(hit.Page).Findings(hit.Text)
		risk, findings = max(risk, builtIn), slices.Concat(findings, own)
	}
	return max(risk, j.tier.Floor()), findings
}

// admit refuses what is blocked or too risky, and takes out what the library's own rules remove.
func (g *gathering) admit(ctx context.Context, hit *rank.Hit, maxRisk *sanitize.Risk) bool {
	m := g.manualOf(*hit)
	if m == nil {
		return g.shelf.Admit(hit)
	}
	if g.sanitizer.HasOwnRules() {
		clean, err := g.sanitizer.Document(ctx, hit.Text)
		if err != nil {
			return false
		}
		if text := clean.Text.String(); text != hit.Text {
			hit.Text, hit.Lead = text, 0
		}
		hit.Headings = slices.Clone(hit.Headings)
		for i, heading := range hit.Headings {
			hit.Headings[i] = g.shown(heading)
		}
		hit.Page.Title = g.shown(hit.Page.Title)
	}
	risk, _ := g.riskOf(ctx, m, *hit)
	return g.judge(ctx, m, *hit).tier != trust.Reject && (maxRisk == nil || risk <= *maxRisk)
}

func (m *opened) hasRejectedHit() bool {
	for _, j := range m.judged {
		if j.tier == trust.Reject {
			return true
		}
	}
	return false
}

func (g *gathering) sources() []rank.Source {
	sources := slices.Clone(g.shelf.Sources)
	official := slices.ContainsFunc(g.manuals, func(m *opened) bool { return m.official })
	for _, m := range g.manuals {
		source := m.Source(strings.Fields(m.subject)...)
		if official && !m.official {
			source.Standing = unofficialStanding
		}
		sources = append(sources, source)
	}
	return sources
}

func (g *gathering) rankOptions(ctx context.Context, maxRisk *sanitize.Risk) rank.Options {
	options := rank.Options{Admit: func(hit *rank.Hit) bool { return g.admit(ctx, hit, maxRisk) }, Weigh: compose.ForPhase(g.phase)}
	if g.embedder != nil {
		options.Depth = embed.Depth
	}
	return options
}

// rank is for the end of gathering: it asks the embeddings endpoint, if there is one.
func (g *gathering) rank(ctx context.Context) *rank.Ranking {
	ranking := *g.rankByWords(ctx)
	if g.embedder != nil && ranking.Confidence != rank.None {
		ranking.Hits = slices.Clone(ranking.Hits)
		if err := g.embedder.Reorder(ctx, &ranking, g.holderOf); err != nil && ctx.Err() == nil {
			g.config.Warn("the passages are ranked by their words alone: " + g.shown(err.Error()))
		}
	}
	return &ranking
}

// rankByWords ranks all that has been gathered. A manual that proves damaged is read again.
func (g *gathering) rankByWords(ctx context.Context) *rank.Ranking {
	for attempt := 0; g.ranking == nil; attempt++ {
		sources, options := g.sources(), g.rankOptions(ctx, g.request.MaxRisk)
		ranking, _ := rank.Rank(g.question, sources, options) // Each manual is asked for its fault below.
		for _, wording := range g.also {
			other, _ := rank.Rank(wording, sources, options)
			ranking.Fuse(other)
		}
		if !g.mend(ctx, attempt == 0) {
			g.ranking = ranking
		}
	}
	return g.ranking
}

// mend drops the manuals that proved damaged, reads them again if asked to, and reports whether there were any.
func (g *gathering) mend(ctx context.Context, readAgain bool) bool {
	var again []target
	g.manuals = slices.DeleteFunc(g.manuals, func(m *opened) bool {
		if m.Err() != nil {
			m.Close()
			g.cache.Discard(m.Manual)
			again = append(again, m.target)
		}
		return m.Err() != nil
	})
	if readAgain {
		g.read(ctx, again)
	}
	return len(again) > 0
}

func (g *gathering) isAnswered(ctx context.Context) bool {
	return g.rankByWords(ctx).Confidence == rank.Strong
}

// explainRefusals notes the pages that would have led the ranking but for --max-risk.
func (g *gathering) explainRefusals(ctx context.Context) {
	limit := g.request.MaxRisk
	if limit == nil {
		return
	}
	unlimited, _ := rank.Rank(g.question, g.sources(), g.rankOptions(ctx, nil)) // The ranking itself has met any fault.
	var passed []string
	for _, hit := range unlimited.Hits[:min(len(unlimited.Hits), 10)] {
		if m := g.manualOf(hit); m != nil && unlimited.Confidence != rank.None && !slices.Contains(passed, hit.Page.URL) {
			if risk, _ := g.riskOf(ctx, m, hit); risk > *limit {
				passed = append(passed, hit.Page.URL)
				g.passOver(m, hit.Page.URL, risk)
			}
		}
	}
}

func (g *gathering) holderOf(hit rank.Hit) string {
	if m := g.manualOf(hit); m != nil {
		return m.Address
	}
	return g.shelf.Citation(hit).Path
}

// passageOf describes a hit for a result.
func (g *gathering) passageOf(hit rank.Hit) Passage {
	p := Passage{Heading: hit.Heading(), Source: hit.Address(hit.Page.URL), Package: hit.Page.Package, Version: hit.Page.Version, Symbol: hit.Symbol}
	if m := g.manualOf(hit); m != nil {
		p.ID = m.ID(hit.ID)
		p.Risk, _ = g.riskOf(context.Background(), m, hit) // Its page has been judged already.
	} else {
		cited := g.shelf.Citation(hit)
		p.ID, p.Risk, p.Path, p.Expired = cited.Section, cited.Risk, cited.Path, cited.Expired
	}
	return p
}

func (g *gathering) layout() rank.Layout {
	return rank.Layout{
		Holder: g.holderOf,
		ID:     func(hit rank.Hit) string { return g.passageOf(hit).ID },
		Note: func(hit rank.Hit) string {
			if g.manualOf(hit) != nil {
				return ""
			}
			return g.shelf.Layout().Note(hit)
		},
		Wrap: func(holder string, hits []rank.Hit, text string) string {
			risk := sanitize.None
			for _, hit := range hits {
				risk = max(risk, g.passageOf(hit).Risk)
			}
			return sanitize.Wrap(holder, risk, text)
		},
	}
}

// isBlocked reports whether the library's lists, and not the address guard, refuse an address.
func (r *Researcher) isBlocked(address string) bool {
	parsed, err := url.Parse(address)
	var builtIn *trust.Policy
	return err != nil || builtIn.Classify(parsed) != r.policy.Classify(parsed)
}
