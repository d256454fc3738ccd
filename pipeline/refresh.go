package pipeline

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// refresh gathers a stored topic's sources anew. It reports true, having
// gathered nothing, where they all say that they have not changed.
func (g *gathering) refresh(ctx context.Context, stored StoredTopic) (unchanged bool) {
	g.question, g.stored = question.Parse(stored.Name), stored
	if len(stored.Sources) > 0 && g.phase == "" {
		g.phase = stored.Sources[0].Phase
	}
	deep := g.request.rewrites()
	wasNamed := func(p library.Provenance) bool { return p.Via != "" }
	g.fresh = true
	switch {
	case stored.WholePage:
		g.wholePage = true
		return g.readAgain(ctx, stored.Sources, true)
	case g.request.namesSources() && (deep || !g.request.namesOnly(stored.Sources)):
		g.readNamed(ctx, nil)
	case len(stored.Sources) > 0 && !slices.ContainsFunc(stored.Sources, func(p library.Provenance) bool { return !wasNamed(p) }):
		return g.readAgain(ctx, stored.Sources, !deep)
	default:
		// What discovery found may have been rendered here or handed over by an
		// API, so only a page that gave a validator can be asked directly.
		if !deep && len(stored.Sources) > 0 && !slices.ContainsFunc(stored.Sources, lacksValidator) {
			return g.readAgain(ctx, stored.Sources, true)
		}
		if named := slices.DeleteFunc(slices.Clone(stored.Sources), func(p library.Provenance) bool { return !wasNamed(p) }); len(named) > 0 {
			g.readAgain(ctx, named, false)
		}
		g.discover(ctx)
	}
	return false
}

func lacksValidator(p library.Provenance) bool { return p.ETag == "" && p.LastModified == "" }

// namesOnly reports whether the request names just what led to the stored sources.
func (q Request) namesOnly(sources []library.Provenance) bool {
	ledTo := func(named string, p library.Provenance) bool { return p.Via == named || p.URL == named }
	named := slices.Concat(q.Sources, q.Sites)
	for _, name := range named {
		if !slices.ContainsFunc(sources, func(p library.Provenance) bool { return ledTo(name, p) }) {
			return false
		}
	}
	return !slices.ContainsFunc(sources, func(p library.Provenance) bool {
		return !slices.ContainsFunc(named, func(name string) bool { return ledTo(name, p) })
	})
}

// readAgain reads stored sources. If conditional, it first asks whether they have
// changed. A site is searched again where its page is gone, or the scope is deep.
func (g *gathering) readAgain(ctx context.Context, sources []library.Provenance, conditional bool) (unchanged bool) {
	var targets []target
	var before []library.Provenance
	for _, source := range sources {
		if !g.mayReadAgain(ctx, source) {
			g.problems = append(g.problems, problem{url: source.URL, outcome: OutcomeRejected, err: errNotNamedHere})
			g.failed[source.URL], conditional = errNotNamedHere, false
			continue
		}
		if slices.ContainsFunc(targets, func(t target) bool { return t.request.URL == source.URL }) {
			continue
		}
		t := target{origin: origin{via: source.Via, pkg: source.Package, pkgVersion: source.PackageVersion}, request: fetch.Request{URL: source.URL}}
		if conditional {
			t.request.ETag, t.request.LastModified = source.ETag, source.LastModified
		}
		targets, before = append(targets, t), append(before, source)
	}

	visits := g.visitAll(ctx, targets)
	unchanged = conditional
	for i, v := range visits {
		unchanged = unchanged && v.err == nil && v.page.MovedFrom == "" && (v.page.NotModified || v.page.Clean.OriginalHash == before[i].OriginalHash)
	}
	if unchanged {
		return true
	}

	var rest []target
	for i, v := range visits {
		t := targets[i]
		gone := fetch.KindOf(v.err) == fetch.NotFound
		if v.err == nil && v.page.NotModified {
			t.request = fetch.Request{URL: t.request.URL} // Composing needs its text after all.
			rest = append(rest, t)
			continue
		}
		g.keep(t, v)
		searched := slices.ContainsFunc(rest, func(other target) bool { return other.isSite && other.via == t.via })
		if (gone || g.request.Scope == Deep) && t.via != "" && t.via != t.request.URL && !searched && !g.wholePage {
			rest = append(rest, target{origin: t.origin, request: fetch.Request{URL: t.via}, isSite: true})
		}
	}
	g.read(ctx, rest)
	return false
}

// apparentBudget is the budget of a topic that is larger than the default allows and has none recorded, or else 0.
func (s StoredTopic) apparentBudget() int {
	if tokens := text.Tokens(s.Quoted.Render()); tokens > DefaultBudget && !s.WholePage {
		return tokens + tokens/8 // The list of sources and the margins are not counted.
	}
	return 0
}

// from returns what is quoted from some pages.
func (s StoredTopic) from(pages ...string) (quoted library.Composition) {
	for i, part := range s.Quoted.Parts() {
		for _, excerpt := range *part {
			page, _, _ := strings.Cut(excerpt.Source.Address, "#")
			link := library.Link{Label: excerpt.Source.Label, Address: address.Of(page).String()}
			if !slices.Contains(pages, link.Address) {
				continue
			}
			excerpt.Source.Address = address.Of(excerpt.Source.Address).String()
			*quoted.Parts()[i] = append(*quoted.Parts()[i], excerpt)
			if !slices.ContainsFunc(quoted.Sources, func(l library.Link) bool { return l.Address == link.Address }) {
				quoted.Sources = append(quoted.Sources, link)
			}
		}
	}
	return quoted
}

// textOf returns the passages that are quoted from a page.
func (s StoredTopic) textOf(page string) string {
	var passages []string
	quoted := s.from(page)
	for _, part := range quoted.Parts() {
		for _, excerpt := range *part {
			passages = append(passages, excerpt.Passages...)
		}
	}
	return strings.Join(passages, "\n\n")
}

// unanswered returns the stored sources that gave nothing this time, and so keep their passages.
// A page that is gone keeps none if its site was searched again, or the scope is deep.
func (g *gathering) unanswered() []library.Provenance {
	return slices.DeleteFunc(slices.Clone(g.stored.Sources), func(source library.Provenance) bool {
		err := cmp.Or(g.failed[source.URL], g.failed[source.Via])
		return err == nil || fetch.KindOf(err) == fetch.NotFound && (g.request.rewrites() || g.failed[source.Via] == nil)
	})
}

// keepSources records that the stored sources were found as they were.
func (c *Collected) keepSources(sources []library.Provenance, now time.Time) {
	c.Result.Status, c.Result.Reason = StatusCollected, ""
	c.Result.Sources = []SourceResult{}
	for _, source := range sources {
		source.VerifiedAt = now
		c.Provenance = append(c.Provenance, source)
		c.Result.Sources = append(c.Result.Sources, SourceResult{URL: source.URL, Tier: trust.Tier(source.Tier), Outcome: OutcomeUnchanged})
	}
}

// sameTexts reports whether two lists name the same sources with the same text.
func sameTexts(stored, fresh []library.Provenance) bool {
	holds := func(all, some []library.Provenance) bool {
		return !slices.ContainsFunc(some, func(p library.Provenance) bool {
			return !slices.ContainsFunc(all, func(q library.Provenance) bool { return p.URL == q.URL && p.OriginalHash == q.OriginalHash })
		})
	}
	return holds(stored, fresh) && holds(fresh, stored)
}
