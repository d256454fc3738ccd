package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/query"
)

const (
	// coveredAt is the coverage from which an unexpired entry answers a topic.
	coveredAt    = query.Covered
	fullCoverage = 10
)

// Plan says what the library lacks for a request. It survives JSON, so another
// machine may collect it.
type Plan struct {
	// Request is in its canonical spelling, with the project's pinned version filled in.
	Request Request `json:"request"`
	// Covered means that nothing needs fetching, and Result is final.
	Covered bool        `json:"covered"`
	Result  TopicResult `json:"result"`
	// Action is what will be done to the file at Result.Path: create, append or refresh.
	Action write.Action `json:"action,omitempty"`
	// Consulted are those of the request's sources and sites that need not be read again.
	Consulted []string `json:"consulted,omitempty"`
	// Optional says that the reference answers the topic even if nothing is added.
	Optional bool `json:"optional,omitempty"`
	// Stored is the topic to refresh.
	Stored *StoredTopic `json:"stored,omitempty"`
}

// StoredTopic is a topic as a reference holds it.
type StoredTopic struct {
	Name    string               `json:"name"`
	Sources []library.Provenance `json:"sources"`
	// Verified tells, under the lock, whether another writer has refreshed it since.
	Verified time.Time `json:"verified"`
	// WholePage marks a page that was added whole, and is refreshed whole.
	WholePage bool `json:"whole_page,omitempty"`
	// Quoted is its text. A reply is compared with it, and it stays where a source gives nothing.
	Quoted library.Composition `json:"quoted,omitzero"`
}

// Gap compares a request with the library. It makes no request and writes nothing.
func (r *Researcher) Gap(ctx context.Context, request Request) (Plan, error) {
	if r.library == nil {
		return Plan{}, errNoLibrary
	}
	request, err := r.normalized(request)
	if err != nil {
		return Plan{}, err
	}
	if request.Package == nil && !request.namesSources() {
		if pinned, ok := r.finder.Pinned(discover.Query{Question: question.Parse(request.Topic), Phase: request.Phase}); ok {
			request.Package = &pinned
		}
	}
	plan, err := r.assess(ctx, request)
	if err != nil || plan.Covered || plan.Result.Coverage >= coveredAt || request.Scope == Deep || request.Path != "" {
		return plan, err
	}
	return r.coverByKeptPages(ctx, plan)
}

// coverByKeptPages calls a topic covered that the pages kept with [Researcher.Add] answer strongly, whatever their titles.
func (r *Researcher) coverByKeptPages(ctx context.Context, plan Plan) (Plan, error) {
	request := plan.Request
	if request.Package != nil {
		return plan, nil
	}
	shelf, err := r.query.KeptPages(ctx, request.Topic, request.MaxRisk)
	if err != nil || len(shelf.Sources) == 0 {
		return plan, err
	}
	ranking, err := rank.Rank(question.Parse(request.Topic), shelf.Sources, rank.Options{Admit: shelf.Admit})
	if err != nil || ranking.Confidence != rank.Strong {
		return plan, err
	}
	best := shelf.Citation(ranking.Hits[0])
	entry, err := r.library.Read(best.Path)
	if err != nil || entry.Reference == nil || entry.Reference.PagePart == 0 {
		return plan, nil // It was deleted since it was indexed, or is somebody's own text.
	}
	if _, lacking := holdingOf(entry, entry.Reference.Topic, request.Topic).lacks(Request{Sources: request.Sources, Sites: request.Sites}); lacking != "" {
		return plan, nil
	}
	result := newTopicResult(request.Topic, StatusCovered, "a page that is kept whole answers it")
	result.Path, result.Coverage, result.Risk = best.Path, coveredAt, best.Risk
	layout := shelf.Layout()
	result.Text = layout.Render(ranking.Fit(nearestBudget*text.BytesPerToken/2, layout))
	return Plan{Request: request, Covered: true, Result: result}, nil
}

// assess runs once before fetching and again under the write lock.
func (r *Researcher) assess(ctx context.Context, request Request) (Plan, error) {
	coverings, err := r.query.Coverage(ctx, request.Topic)
	if err != nil {
		return Plan{}, err
	}
	// Another version's file is neither an answer nor ours to change: another project may need it.
	var upgrade library.OtherVersion
	coverings = slices.DeleteFunc(coverings, func(c query.Covering) bool {
		if other, differs := r.otherVersionIn(c.Path, request); differs {
			upgrade = other
			return true
		}
		// A type profile names topics without explaining them.
		return c.Kind == library.KindTypeProfile || request.Path != "" && c.Path != request.Path && path.Base(c.Path) != request.Path ||
			request.Package != nil && r.isForOtherPackages(c.Path, *request.Package)
	})

	var best *Plan
	for _, covering := range coverings {
		if covering.Coverage < coveredAt {
			continue
		}
		entry, err := r.library.Read(covering.Path)
		if err != nil {
			continue // deleted since it was indexed
		}
		plan := r.planFor(request, entry, covering)
		if plan.Covered {
			return plan, nil
		}
		if plan.Action != write.Create && (best == nil || plan.Action == write.Refresh && (best.Action != write.Refresh || best.Stored.WholePage && !plan.Stored.WholePage)) {
			best = &plan
		}
	}
	if best != nil {
		return *best, nil
	}
	plan := r.planForNewTopic(request, coverings)
	if plan.Action != write.Create || request.Path != "" {
		return plan, nil
	}
	switch name, used, pin := library.ReferencesDir+"/"+library.Slug(request.Topic), upgrade.Used, request.Package; {
	case used.Name != "":
		plan.Result.Path = name + "-" + library.Slug(cmp.Or(used.Version, used.Range)) + ".md"
		plan.Result.Reason = "the nearest reference was " + upgrade.String()
	case pin != nil && r.isForOtherPackages(name+".md", *pin): // npm's "redis" and PyPI's are one topic and two packages.
		plan.Result.Path = name + "-" + library.ShortDigest(pin.Ecosystem+"/"+pin.Name) + ".md"
	case r.isKeptPage(name + ".md"):
		plan.Result.Path = name + "-reference.md"
	}
	return plan, nil
}

// otherVersionIn compares a file with the version that a request asks for, and with the project's.
// A request that names the file, or its own sources, asks for no version.
func (r *Researcher) otherVersionIn(path string, request Request) (library.OtherVersion, bool) {
	entry, err := r.library.Read(path)
	if err != nil || request.Path != "" || request.namesSources() {
		return library.OtherVersion{}, false
	}
	for _, topic := range entry.Topics() {
		if len(topic.Packages) == 0 {
			continue
		}
		used := r.library.Dependencies()
		if pin := request.Package; pin != nil {
			used = append(slices.DeleteFunc(slices.Clone(used), func(d Package) bool { return d.Is(pin.Ecosystem, pin.Name) }), *pin)
		}
		if other, differs := topic.OtherVersion(used); differs {
			return other, true
		}
	}
	return library.OtherVersion{}, false
}

// isForOtherPackages keeps packages apart whose names share their words, as a
// module and its driver do.
func (r *Researcher) isForOtherPackages(path string, wanted deps.Dependency) bool {
	entry, err := r.library.Read(path)
	if err != nil || entry.Reference == nil {
		return false
	}
	others := false
	for _, consulted := range entry.Reference.Consulted {
		pin, isPin := consulted.Pin()
		if isPin && pin.Is(wanted.Ecosystem, wanted.Name) {
			return false
		}
		others = others || isPin
	}
	return others
}

// isKeptPage reports whether an entry is a page that is kept whole. Nothing is added to one.
func (r *Researcher) isKeptPage(path string) bool {
	entry, err := r.library.Read(path)
	return err == nil && entry.Reference != nil && entry.Reference.PagePart > 0
}

func (r *Researcher) planForNewTopic(request Request, coverings []query.Covering) Plan {
	plan := Plan{Request: request, Action: write.Create, Result: newTopicResult(request.Topic, StatusGap, "no entry covers it")}
	if len(coverings) > 0 {
		plan.Result.Coverage = coverings[0].Coverage
		if coverings[0].Coverage >= coveredAt {
			plan.Result.Reason = fmt.Sprintf("%s is about it, but is out of date or lacks what was asked for", coverings[0].Path)
		}
	}
	for _, covering := range coverings {
		if covering.Overlap && covering.Kind == library.KindReference && library.IsMarkdown(covering.Path) && !r.isKeptPage(covering.Path) {
			plan.Action, plan.Result.Path = write.Append, covering.Path
			plan.Result.Reason = "no entry covers it, and it overlaps this reference"
			break
		}
	}
	return plan
}

// planFor decides what a request needs beyond an entry that is about its topic.
// Where that entry is not refshelf's to change, the action is write.Create.
func (r *Researcher) planFor(request Request, entry *library.Entry, covering query.Covering) Plan {
	plan := Plan{Request: request, Action: write.Append, Result: newTopicResult(request.Topic, StatusGap, "")}
	plan.Result.Path, plan.Result.Coverage, plan.Result.Risk = entry.Path, covering.Coverage, entry.Risk
	held := holdingOf(entry, covering.Topic, request.Topic)
	storedTopic := library.Topic{Expires: entry.Expires}
	for _, topic := range entry.Topics() {
		if topic.Name == covering.Topic {
			storedTopic = topic
		}
	}
	switch {
	case storedTopic.Expired(r.config.Now()):
		plan.Action, plan.Result.Reason = write.Refresh, "the reference has expired"
	case request.Scope == Deep && query.SameTopic(covering.Topic, request.Topic):
		plan.Action, plan.Result.Reason = write.Refresh, "the scope is deep"
	case request.rewrites():
		plan.Result.Reason = "the scope is deep"
	default:
		plan.Consulted, plan.Result.Reason = held.lacks(request)
		plan.Optional = len(plan.Consulted) > 0 || !held.serves(phaseNeed(request.Phase))
	}
	switch {
	case plan.Result.Reason == "":
		plan.Covered, plan.Action, plan.Consulted, plan.Result.Status = true, "", nil, StatusCovered
	case entry.Reference == nil, plan.Action == write.Append && r.isKeptPage(entry.Path):
		plan.Action = write.Create
	case plan.Action == write.Refresh:
		plan.Stored = r.storedTopicOf(entry, covering.Topic)
		plan.Stored.Quoted = entry.Reference.CompositionOf(covering.Topic)
		plan.Request.Budget = cmp.Or(request.Budget, entry.Reference.BudgetOf(covering.Topic), plan.Stored.apparentBudget())
		// A file stays with its version, wherever it is refreshed.
		if pins := storedTopic.Packages; len(pins) > 0 && pins[0].Ecosystem != "" && (request.Package == nil || request.Path != "") {
			pins[0].Private = slices.ContainsFunc(entry.Reference.Consulted, func(c library.Consulted) bool { return c.Source == privateMark })
			plan.Request.Package = &pins[0]
		}
		plan.Stored.WholePage = plan.Stored.WholePage && (!request.namesSources() || request.namesOnly(plan.Stored.Sources))
	}
	return plan
}

func (r *Researcher) storedTopicOf(entry *library.Entry, name string) *StoredTopic {
	front := entry.Reference
	stored := &StoredTopic{Name: name, Sources: front.ProvenanceOf(name), Verified: front.LastVerifiedAt}
	stored.WholePage = front.PagePart > 0 && name == front.Topic
	if len(stored.Sources) == 0 && front.SourceURL != "" {
		// Other tools record one address for the whole file.
		stored.Sources = []library.Provenance{{Topic: name, URL: front.SourceURL, Via: front.SourceURL}}
	} else if len(stored.Sources) > 0 {
		stored.Verified = slices.MaxFunc(stored.Sources, func(a, b library.Provenance) int { return a.VerifiedAt.Compare(b.VerifiedAt) }).VerifiedAt
	}
	for i := range stored.Sources {
		source := &stored.Sources[i]
		source.URL, source.Via = r.client.Keyring().TakeLink(source.URL).String(), r.client.Keyring().TakeLink(source.Via).String()
	}
	return stored
}

// holding is what went into an entry's text on one topic.
type holding struct {
	sources   []library.Provenance
	consulted []string
}

// holdingOf counts the topic as it is stored and as it is asked for, since an
// addition is recorded under the words that asked for it.
func holdingOf(entry *library.Entry, storedTopic, askedTopic string) holding {
	held := holding{consulted: []string{entry.Source}}
	if entry.Reference == nil {
		return held
	}
	meant := func(topic string) bool { return topic == storedTopic || query.SameTopic(topic, askedTopic) }
	for _, source := range entry.Reference.Provenance {
		if meant(source.Topic) {
			held.sources = append(held.sources, source)
			held.consulted = append(held.consulted, source.URL, source.Via)
		}
	}
	for _, consulted := range entry.Reference.Consulted {
		if meant(consulted.Topic) {
			held.consulted = append(held.consulted, consulted.Source)
		}
	}
	return held
}

// lacks says why the holding does not serve the request, or "". It also returns
// the named sources and sites that it has already been through.
func (h holding) lacks(request Request) (consulted []string, reason string) {
	if need := phaseNeed(request.Phase); !h.serves(need) {
		return nil, "the reference was not written for " + need
	}
	if pin := request.Package; pin != nil && pin.Version != "" && !request.namesSources() && !h.hasRead(library.PinName(*pin)) &&
		!slices.ContainsFunc(h.sources, func(p library.Provenance) bool { return sameVersion(p.PackageVersion, pin.Version) }) {
		return nil, fmt.Sprintf("the reference is not about the pinned version, %s %s", pin.Name, pin.Version)
	}
	for _, named := range slices.Concat(request.Sources, request.Sites) {
		if h.hasRead(named) || slices.Contains(request.Sites, named) && h.standsForSite(named) {
			consulted = append(consulted, named)
		} else if reason == "" {
			reason = "the reference was written without " + named
		}
	}
	return consulted, reason
}

func (h holding) hasRead(source string) bool {
	return slices.ContainsFunc(h.consulted, func(read string) bool {
		return strings.TrimSuffix(address.Of(read).String(), "/") == strings.TrimSuffix(source, "/")
	})
}

// standsForSite is false only where the text is known to come from elsewhere:
// "partial indexes" from one database's manual does not answer for another's.
func (h holding) standsForSite(site string) bool {
	return len(h.sources) == 0 || slices.ContainsFunc(h.sources, func(p library.Provenance) bool { return within(p.URL, site) })
}

func within(url, site string) bool {
	return strings.HasPrefix(url, strings.TrimSuffix(strings.TrimSuffix(site, "index.html"), "/")+"/")
}

// privateMark is consulted beside the pin of a private package, so that a refresh outside its project asks no public service.
const privateMark = "private package"

func sameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

// The needs of the calling phases. Design, APIs and recipes are one need, as
// every reference has a section for each.
const (
	needGeneral   = "design and use"
	needTesting   = "testing"
	needStandards = "standards and benchmarks"
)

func phaseNeed(phase string) string {
	switch phase {
	case "verify", "test":
		return needTesting
	case "check":
		return needStandards
	}
	return needGeneral
}

// serves holds for text of unknown origin: a person who wrote about a topic is not second-guessed.
func (h holding) serves(need string) bool {
	return len(h.sources) == 0 || slices.ContainsFunc(h.sources, func(p library.Provenance) bool { return phaseNeed(p.Phase) == need })
}
