package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"time"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Status sums up a library. Its text has been sanitized.
type Status struct {
	Entries int                  `json:"entries"`
	Kinds   map[library.Kind]int `json:"kinds"`
	// Risks counts the entries by the risk that their files declare, until [Status.Rescan].
	Risks      map[string]int   `json:"risks"`
	HighRisk   []string         `json:"high_risk"`
	Expired    []Expired        `json:"expired"`
	Converging []Converging     `json:"converging_domains"`
	Blocked    []Blocked        `json:"blocked_sources"`
	Loosened   []trust.Override `json:"loosened_overrides"`
	Warnings   []string         `json:"warnings"`
}

// Expired is an entry with at least one topic that is out of date.
type Expired struct {
	Path   string   `json:"path"`
	Topics []string `json:"topics"`
	// Since is when it grew too old, or else when it was last verified.
	Since time.Time `json:"since"`
	// OtherVersion says which version of a package it was written for, where that is why it is expired.
	OtherVersion string `json:"other_version,omitempty"`
}

// Blocked is a stored source that the library's lists would now reject.
type Blocked struct {
	Path   string `json:"path"`
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

type survey struct {
	Status
	now       time.Time
	policy    *trust.Policy
	sanitizer *sanitize.Sanitizer
	links     linkCounts
	// used are the project's dependencies. held are the keys of the topics that are there for their versions.
	used []library.Package
	held map[string]bool
}

// Survey reads every entry and sums them up. visit, which may be nil, sees each.
// tiers are those in the user's settings.
func Survey(ctx context.Context, lib *library.Library, now time.Time, visit func(*library.Entry), tiers ...trust.Override) (Status, error) {
	s := survey{now: now, links: linkCounts{}, used: lib.Dependencies(), held: map[string]bool{}, Status: Status{
		Kinds: map[library.Kind]int{}, Risks: noRisks(),
		HighRisk: []string{}, Expired: []Expired{}, Blocked: []Blocked{}, Warnings: []string{},
	}}
	var err error
	if s.sanitizer, err = lib.Sanitizer(); err != nil {
		return Status{}, err
	}
	if s.policy, err = trust.LoadPolicy(lib.FS(), tiers...); err != nil {
		s.warn(err.Error())
	}
	for _, problem := range lib.RuleProblems() {
		s.warn(problem.Error())
	}
	s.Loosened = append([]trust.Override{}, s.policy.Loosened()...)
	err = lib.Walk(ctx, func(file library.File) error {
		entry, err := lib.Read(file.Path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			s.warn(err.Error())
		default:
			s.add(entry)
			if visit != nil {
				visit(entry)
			}
		}
		return nil
	})
	// What has been researched again for this project is kept for others, and needs no attention.
	s.Expired = slices.DeleteFunc(s.Expired, func(e Expired) bool {
		return e.OtherVersion != "" && !slices.ContainsFunc(e.Topics, func(topic string) bool { return !s.held[question.Key(topic)] })
	})
	s.Converging = s.links.converging(s.policy)
	return s.Status, err
}

func noRisks() map[string]int {
	counts := map[string]int{}
	for risk := sanitize.None; risk <= sanitize.High; risk++ {
		counts[risk.String()] = 0
	}
	return counts
}

// Rescan counts risks as a search does: a file's is the higher of what it declares
// and what the sanitizer finds in it. It returns the state of the index, which it
// reads for this and never changes.
func (s *Status) Rescan(ctx context.Context, lib *library.Library) (state index.State, err error) {
	err = index.NewReader(lib).Read(ctx, index.Thorough, func(view *index.View) error {
		state, s.HighRisk, s.Risks = view.State, []string{}, noRisks()
		for doc := range view.All() {
			risk := view.Row(doc).Risk
			if view.Foreign {
				risk = view.Entry(doc).Risk // A stranger's index proves nothing.
			}
			if s.Risks[risk.String()]++; risk == sanitize.High {
				s.HighRisk = append(s.HighRisk, view.Entry(doc).Path)
			}
		}
		slices.Sort(s.HighRisk)
		return nil
	})
	return state, err
}

func (s *survey) line(text string) string { return s.sanitizer.Line(text).String() }

func (s *survey) warn(message string) { s.Warnings = append(s.Warnings, s.line(message)) }

func (s *survey) add(entry *library.Entry) {
	s.Entries++
	s.Kinds[entry.Kind]++
	s.Risks[entry.Risk.String()]++
	if entry.Risk == sanitize.High {
		s.HighRisk = append(s.HighRisk, entry.Path)
	}
	if problem := entry.ProblemAt(s.now); problem != "" {
		s.warn(entry.Path + ": " + problem)
	}
	expired := Expired{Path: entry.Path, Since: entry.Expires}
	for _, topic := range entry.Topics() {
		other, differs := topic.OtherVersion(s.used)
		if differs {
			expired.OtherVersion = s.line(other.String())
		} else if len(topic.Packages) > 0 {
			s.held[question.Key(topic.Name)] = true
		}
		if differs || topic.Expired(s.now) {
			expired.Topics = append(expired.Topics, s.line(topic.Name))
		}
	}
	if !entry.Expired(s.now) {
		expired.Since = entry.Updated
	} else if expired.Since.After(s.now) {
		expired.Since = s.now
	}
	if entry.Expired(s.now) || expired.OtherVersion != "" {
		s.Expired = append(s.Expired, expired)
	}

	front := entry.AsReference()
	if front.Format > library.Format && entry.Reference != nil {
		s.warn(fmt.Sprintf("%s has format %d: it is read, but only a newer refshelf can change it", entry.Path, front.Format))
	}
	addresses := []string{entry.Source}
	for _, source := range front.Provenance {
		if !slices.Contains(addresses, source.URL) {
			addresses = append(addresses, source.URL)
		}
	}
	var sourceHosts []string
	for _, text := range addresses {
		address, err := url.Parse(text)
		if err != nil || address.Hostname() == "" {
			continue
		}
		sourceHosts = append(sourceHosts, address.Hostname())
		// What the built-in lists reject was let in on purpose, with --allow-host.
		var builtin *trust.Policy
		if verdict := s.policy.Classify(address); verdict.Tier == trust.Reject && verdict != builtin.Classify(address) {
			s.Blocked = append(s.Blocked, Blocked{Path: entry.Path, URL: s.line(text), Reason: s.line(verdict.Reason)})
		}
	}
	s.links.add(entry, front.OutboundDomains, sourceHosts)
}
