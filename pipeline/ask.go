package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/manual"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

// DefaultAskBudget is the size of an answer, in tokens of 4 bytes.
const DefaultAskBudget = 2000

// Confidence says whether an answer is very likely there (strong), is only the
// nearest passages (weak), or is missing because the sources are about something else (none).
type Confidence = rank.Confidence

// The confidences.
const (
	None   = rank.None
	Weak   = rank.Weak
	Strong = rank.Strong
)

// AskRequest is one question. Only Question is required.
type AskRequest struct {
	Question string
	// Also are other wordings of it, whose rankings are fused with its own.
	Also []string
	// In names packages, as PACKAGE[@VERSION], or cached manuals. Sources are exact pages
	// or files, and Sites are sites or folders. With any of these, nothing else is consulted.
	In, Sources, Sites []string
	// Cached looks in the library and in every cached manual, or in those that In names, and reads nothing anew.
	Cached bool
	// Budget is the size of the answer's text, in tokens.
	Budget  int
	MaxRisk *sanitize.Risk
	// Explain accounts for each passage's score.
	Explain bool
	// Derived says that the question was drawn from a task's files, and not typed; see [Request].
	Derived bool
}

// Answer is passages that answer a question, or the sections that were asked for.
type Answer struct {
	Confidence Confidence `json:"confidence"`
	// Text is inside the wrapper and within the budget, and ends with More.
	Text     string    `json:"text"`
	Tokens   int       `json:"tokens"`
	Budget   int       `json:"budget"`
	Passages []Passage `json:"passages"`
	// More are the next sections, for [Researcher.Read].
	More       []Section  `json:"more"`
	Searched   []Searched `json:"searched"`
	Suggestion string     `json:"suggestion"`
	// Warnings name the sources that could not be read.
	Warnings []string `json:"warnings,omitempty"`
}

// Passage says where one passage of an answer is from.
type Passage struct {
	// ID names its section.
	ID      string        `json:"id"`
	Heading string        `json:"heading"`
	Source  string        `json:"source"`
	Package string        `json:"package"`
	Version string        `json:"version"`
	Risk    sanitize.Risk `json:"injection_risk"`
	// Path and Expired are set for a passage from the library.
	Path    string `json:"path,omitempty"`
	Expired bool   `json:"expired,omitempty"`
	// Score and the factors whose product it is are given where the request says Explain.
	Score   float64       `json:"score,omitempty"`
	Explain []rank.Factor `json:"explain,omitempty"`
	// Text is the passage as the answer's text has it, without the wrapper.
	Text string `json:"-"`
	// Symbol is what its section defines, if anything.
	Symbol string `json:"-"`
}

// Section is one that an answer names and does not quote.
type Section struct {
	ID      string `json:"id"`
	Heading string `json:"heading"`
}

// Searched is a manual, or the library, in which an answer was looked for.
type Searched struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Pages   int    `json:"pages"`
	// Complete is false for a site that has pages which are not yet fetched.
	Complete bool `json:"complete"`
}

// Validate reports what is wrong with the request itself. It reads no source.
func (q AskRequest) Validate() error {
	for _, wording := range append([]string{q.Question}, q.Also...) {
		if err := question.Validate(wording); err != nil {
			return library.WithHint(badRequest{err.Error()}, `Ask one thing in a sentence or two, such as "how do I read a file line by line in go".`)
		}
	}
	if q.Budget < 0 {
		return badRequestf("the budget must be a positive number of tokens")
	}
	return Request{Topic: "any", Sources: q.Sources, Sites: q.Sites}.Validate()
}

// Ask answers from the library, then from the manuals on this machine, and goes to the network
// only without a strong answer. It never writes to the library. Finding nothing is no error.
func (r *Researcher) Ask(ctx context.Context, request AskRequest) (Answer, error) {
	if err := request.Validate(); err != nil {
		return emptyAnswer(request.Budget), err
	}
	g := r.newGathering(Plan{Request: Request{
		Topic: address.Scrub(request.Question), Sources: r.take(request.Sources), Sites: r.take(request.Sites), MaxRisk: request.MaxRisk, Derived: request.Derived,
	}})
	defer g.close()
	g.asking = true
	for _, wording := range request.Also {
		g.also = append(g.also, question.Parse(wording))
	}
	var err error
	switch wordings := slices.Concat([]string{request.Question}, request.Also); {
	case request.Cached:
		err = g.openKept(ctx, wordings, request.In)
	case len(request.In) > 0 || g.request.namesSources():
		err = g.openNamed(ctx, request.In)
	default:
		err = g.openLikely(ctx, wordings)
	}
	ranking := g.rank(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return emptyAnswer(request.Budget), err
	}
	if ranking.Confidence != Strong {
		g.explainRefusals(ctx)
	}
	answer := emptyAnswer(request.Budget)
	for _, p := range g.problems {
		answer.Warnings = append(answer.Warnings, g.shown(p.err.Error()))
		r.config.Warn(g.shown(p.err.Error()))
	}
	excerpt := ranking.Fit(answer.room(), g.layout())
	g.fill(&answer, excerpt, request.Explain)
	answer.Confidence = ranking.Confidence
	answer.Suggestion = g.suggest(answer, excerpt)
	return answer, nil
}

func emptyAnswer(budget int) Answer {
	return Answer{Budget: cmp.Or(budget, DefaultAskBudget), Passages: []Passage{}, More: []Section{}, Searched: []Searched{}}
}

func (a Answer) room() int {
	return min(a.Budget, math.MaxInt32/text.BytesPerToken) * text.BytesPerToken
}

// openNamed opens what the request names. It fails if none of that can be read.
func (g *gathering) openNamed(ctx context.Context, packages []string) error {
	for _, name := range packages {
		if err := g.openPackage(ctx, name); err != nil {
			return err
		}
	}
	if g.readNamed(ctx, nil); len(g.manuals) == 0 && len(g.problems) > 0 {
		return g.problems[0].err
	}
	return nil
}

// openPackage opens a package's manual: an installed or cached one, or else the registry's.
func (g *gathering) openPackage(ctx context.Context, name string) error {
	before := len(g.manuals)
	pkg, parseErr := g.finder.ParsePackage(ctx, name)
	q := discover.Query{Question: g.question, Package: &pkg}
	if parseErr == nil {
		g.follow(ctx, g.finder.Local(ctx, q), nil)
	}
	if len(g.manuals) == before {
		g.openCached(ctx, g.cache.List(manual.Package, manual.Folder, manual.Site), func(m manual.Listed) bool { return m.IsCalled(name) })
	}
	// A repository's name may be private, and a registry's package of that name somebody else's.
	isRepository := len(g.manuals) > before && g.manuals[before].Kind == manual.Repository
	if parseErr == nil && !isRepository && len(g.remoteProviders()) > 0 && (len(g.manuals) == before || g.question.Text != "" && !g.isAnswered(ctx)) {
		leads, failures := g.finder.Official(ctx, q)
		g.follow(ctx, leads, failures)
	}
	if len(g.manuals) > before {
		return nil
	}
	if len(g.problems) > 0 {
		return g.problems[0].err
	}
	return cmp.Or(parseErr, library.WithHint(fmt.Errorf("there is no manual of %q on this machine", g.shown(name)),
		"Install the package, allow the network, or see the names with `refshelf manual list`."))
}

func (g *gathering) openCached(ctx context.Context, listed []manual.Listed, wanted func(manual.Listed) bool) {
	var targets []target
	for _, m := range listed {
		if !wanted(m) || m.Edition != "" {
			continue
		}
		t := target{origin: origin{official: true}, request: fetch.Request{URL: m.Address}, cached: &m.Info}
		if m.Kind == manual.Folder { // It is compared with its files, and may lie outside what can be read here.
			if _, err := g.client.Check(ctx, m.Address); err == nil {
				t.cached, t.isSite, t.pkgVersion = nil, true, m.Version
			} else if !g.isOffered(m) {
				continue
			}
		}
		targets = append(targets, t)
	}
	g.read(ctx, targets)
}

// openLikely looks ever further, until the answer is strong.
func (g *gathering) openLikely(ctx context.Context, wordings []string) (err error) {
	if g.library != nil {
		if g.shelf, err = g.query.Shelf(ctx, wordings, query.Filter{MaxRisk: g.request.MaxRisk}); err != nil {
			return err
		}
		if g.isAnswered(ctx) && !g.shelf.Citation(g.ranking.Hits[0]).Expired {
			return nil
		}
	}
	q := discover.Query{Question: g.question, Derived: g.request.Derived}
	leads := g.finder.Local(ctx, q)
	g.follow(ctx, leads, nil)
	if !slices.ContainsFunc(leads, func(lead discover.Lead) bool { return lead.Parts != nil && !lead.Guessed }) && !g.isAnswered(ctx) {
		others := g.finder.Defaults(ctx)
		// A dependency that the question may have named stands above those that it did not.
		if slices.ContainsFunc(leads, func(lead discover.Lead) bool { return lead.Guessed && lead.Package != "" }) {
			for i := range others {
				others[i].Official = false
			}
		}
		near, guessed := g.rankByWords(ctx).Confidence == Weak, len(g.manuals)
		// Among many manuals every word is rarer, and the passages that were near must not be lost for that.
		if g.follow(ctx, others, nil); near && g.rankByWords(ctx).Confidence == None && len(g.manuals) > guessed {
			for _, m := range g.manuals[guessed:] {
				m.Close()
			}
			g.manuals, g.ranking = g.manuals[:guessed], nil
		}
	}
	if !g.config.Confined {
		g.openCached(ctx, g.cache.List(manual.Site), func(m manual.Listed) bool {
			return m.Added && !g.holdsOtherVersion(m) || slices.ContainsFunc(g.question.Technologies, func(t question.Mention) bool {
				return m.Kind == manual.Site && m.Version == "" && slices.Contains(m.Subject, t.Name)
			})
		})
	}
	if !g.isAnswered(ctx) {
		g.discoverRemote(ctx, q)
	}
	return nil
}

// holdsOtherVersion reports whether the project's own version of a listed package is open already.
func (g *gathering) holdsOtherVersion(listed manual.Listed) bool {
	return slices.ContainsFunc(g.manuals, func(m *opened) bool { return m.Name == listed.Name && m.Version != listed.Version })
}

func (g *gathering) fill(answer *Answer, excerpt rank.Excerpt, explain bool) {
	layout := g.layout()
	answer.Text = layout.Render(excerpt)
	answer.Tokens = text.Tokens(answer.Text)
	for _, quote := range excerpt.Quotes {
		p := g.passageOf(quote.Hit)
		if p.Text = quote.Shown; explain {
			p.Score, p.Explain = quote.Score, quote.Why
		}
		answer.Passages = append(answer.Passages, p)
	}
	for _, hit := range excerpt.More {
		answer.More = append(answer.More, Section{g.passageOf(hit).ID, hit.Heading()})
	}
	if g.shelf.Entries > 0 {
		answer.Searched = append(answer.Searched, Searched{Name: "library", Pages: g.shelf.Entries, Complete: true})
	}
	for _, m := range g.manuals {
		answer.Searched = append(answer.Searched, Searched{m.Name, m.Version, m.Pages, m.Unread == 0})
	}
}

func (g *gathering) suggest(answer Answer, excerpt rank.Excerpt) string {
	switch {
	case excerpt.LeftOut != nil:
		return fmt.Sprintf("The best passage does not fit the budget of %d. It needs --budget %d.", answer.Budget, g.layout().Tokens(*excerpt.LeftOut))
	case answer.Confidence == Strong:
		return ""
	case slices.ContainsFunc(g.problems, func(p problem) bool { return p.outcome == OutcomeTooRisky }):
		return "The best passages are riskier than --max-risk allows."
	case slices.ContainsFunc(g.manuals, (*opened).hasRejectedHit):
		return "Passages were left out, as their host is private or blocked. If it is yours, give --allow-host, or add it to `allow_hosts` in your settings."
	case len(g.notes()) > 0:
		return g.notes()[0] + ". " + missingProgramHint
	case answer.Confidence == Weak:
		return "These are the nearest passages, and may not hold the answer. Read a section with `refshelf read ID`, or add the documentation's likely words with --also."
	case len(answer.Searched) == 0:
		return "There is no manual here to look in. Name the package or language in the question, or give --in, --site or --source."
	}
	var names []string
	for _, searched := range answer.Searched[:min(len(answer.Searched), 5)] {
		names = append(names, searched.Name)
	}
	return "Nothing in " + strings.Join(names, ", ") + " is about this. Try other words, or name where to look with --in, --site or --source."
}

// ErrUnknownID is wrapped by the error for an id that names no section.
var ErrUnknownID = errors.New("no section has the id")

// ReadRequest asks for sections by the ids that an answer gave.
type ReadRequest struct {
	IDs     []string
	Budget  int
	MaxRisk *sanitize.Risk
}

// Read returns sections with those under them, in reading order, as far as the budget goes. More names the rest.
func (r *Researcher) Read(ctx context.Context, request ReadRequest) (Answer, error) {
	answer := emptyAnswer(request.Budget)
	if len(request.IDs) == 0 || request.Budget < 0 {
		return answer, badRequestf("reading takes at least one id, and a positive budget")
	}
	g := r.newGathering(Plan{Request: Request{MaxRisk: request.MaxRisk}})
	defer g.close()
	places, err := g.openSections(ctx, request.IDs)
	if err != nil {
		return answer, err
	}
	excerpt, rest := rank.Sections(g.sources(), places, g.rankOptions(ctx, request.MaxRisk), answer.room(), g.layout())
	if g.mend(ctx, false) {
		return answer, library.WithHint(errors.New("the cached manual was damaged"), "Ask the question again, which reads it anew.")
	}
	g.fill(&answer, excerpt, false)
	switch answer.Confidence = Strong; {
	case len(excerpt.Quotes) == 0 && excerpt.LeftOut == nil:
		answer.Confidence, answer.Suggestion = None, "That text is blocked, or riskier than --max-risk allows."
	case excerpt.LeftOut != nil:
		answer.Suggestion = g.suggest(answer, excerpt)
	case rest > 0:
		answer.Suggestion = fmt.Sprintf("About %d more tokens are left out. Read the sections under More, or raise --budget.", rest/text.BytesPerToken+1)
	}
	return answer, nil
}

// openSections opens the library's entries and the manuals that ids name.
func (g *gathering) openSections(ctx context.Context, ids []string) (places []rank.Place, err error) {
	if g.library != nil {
		if g.shelf, err = g.query.ShelfOfSections(ctx, ids, query.Filter{MaxRisk: g.request.MaxRisk}); err != nil {
			return nil, err
		}
	}
	for _, id := range ids {
		id = strings.Trim(id, "[] ")
		if place, found := g.shelf.Find(id); found {
			places = append(places, place)
			continue
		}
		m, section := g.cache.Section(ctx, id)
		if m != nil && (m.Kind == manual.Folder || m.Kind == manual.Page) {
			if _, local := fetch.LocalPath(m.Address); local {
				if _, err := g.client.Check(ctx, m.Address); err != nil && !slices.ContainsFunc(g.cache.List(), func(l manual.Listed) bool { return l.Key == m.Key && g.isOffered(l) }) {
					m.Close()
					return nil, err
				}
			}
		}
		if m == nil {
			return nil, library.WithHint(fmt.Errorf("%w %q", ErrUnknownID, text.Shorten(g.shown(id), 80)),
				"Ids are those in brackets in an answer. If its manual has changed or left the cache, ask again.")
		}
		key := m.Key
		g.keep(target{cached: &m.Info}, visit{manual: m})
		places = append(places, rank.Place{Source: len(g.shelf.Sources) + slices.IndexFunc(g.manuals, func(o *opened) bool { return o.Key == key }), Section: section})
	}
	return places, nil
}
