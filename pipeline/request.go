package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/compose"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize"
)

// Scope says whether a covered topic is fetched again.
type Scope string

// The scopes. The empty one means Gap.
const (
	Gap  Scope = "gap"  // fetch only what the library lacks
	Deep Scope = "deep" // fetch again, and archive the old version
)

// Sizes of a reference, in tokens of 4 bytes.
const (
	DefaultBudget = compose.DefaultBudget
	MinBudget     = 200
)

const maxTopicLength = 200

// ErrBadRequest is wrapped by every error of [Request.Validate].
var ErrBadRequest = errors.New("bad request")

// Request is one topic to research. Only Topic is required.
type Request struct {
	Topic string `json:"topic"`
	Scope Scope  `json:"scope,omitempty"`
	// KeepUnchanged makes the scope Deep ask a stored topic's sources again, and archive it only if they have changed.
	KeepUnchanged bool `json:"keep_unchanged,omitempty"`
	// Sources are exact pages or files; Sites are sites or folders in which to
	// find the pages. With either, nothing else is consulted.
	Sources []string `json:"sources,omitempty"`
	Sites   []string `json:"sites,omitempty"`
	// Package pins the topic to one version of a package.
	Package *Package `json:"package,omitempty"`
	// Derived says that the user did not give these words as a topic: they come from a task's
	// files or a manifest. Only a known technology or a public dependency among them leaves the machine.
	Derived bool `json:"derived,omitempty"`
	// MaxRisk passes over riskier sources.
	MaxRisk *sanitize.Risk `json:"max_risk,omitempty"`
	// Budget is the size of what is stored, in tokens.
	Budget int `json:"budget,omitempty"`

	Tags    []string `json:"tags,omitempty"`
	Domain  string   `json:"domain,omitempty"`
	Type    string   `json:"type,omitempty"`
	TTLDays int      `json:"ttl,omitempty"`

	// Phase shapes what is collected: plan, verify, check, exec, test or target.
	Phase    string `json:"phase,omitempty"`
	Caller   string `json:"caller,omitempty"`
	Notebook string `json:"notebook,omitempty"`
	// Path is the file to store the topic in, where the caller has one in mind.
	Path string `json:"path,omitempty"`
}

type badRequest struct{ message string }

func (e badRequest) Error() string { return e.message }
func (badRequest) Unwrap() error   { return ErrBadRequest }

func badRequestf(format string, args ...any) error {
	return badRequest{fmt.Sprintf(format, args...)}
}

// Validate reports what is wrong with the request itself. It reads no source.
func (q Request) Validate() error {
	if err := validateTopic(strings.TrimSpace(q.Topic)); err != nil {
		return err
	}
	switch {
	case q.Scope != "" && q.Scope != Gap && q.Scope != Deep:
		return badRequestf("the scope %q is neither gap nor deep", q.Scope)
	case q.Budget != 0 && q.Budget < MinBudget:
		return badRequestf("a budget of %d tokens is too small for a reference: the least is %d", q.Budget, MinBudget)
	case q.TTLDays < 0:
		return badRequestf("a reference cannot stay fresh for %d days", q.TTLDays)
	}
	for _, source := range slices.Concat(q.Sources, q.Sites) {
		if _, err := fetch.Normalize(source); err != nil {
			return badRequest{err.Error()}
		}
	}
	return nil
}

func validateTopic(topic string) error {
	const example = `Name a technology and a concept, such as "postgresql advisory locks".`
	isSeparator := func(r rune) bool { return r == '/' || r == '\\' }
	oneWord := !strings.ContainsFunc(topic, unicode.IsSpace)
	switch {
	case topic == "":
		return library.WithHint(badRequestf("the topic is empty"), example)
	case utf8.RuneCountInString(topic) > maxTopicLength:
		return library.WithHint(badRequestf("the topic is longer than %d characters", maxTopicLength), example)
	case oneWord && (slices.Contains(strings.FieldsFunc(topic, isSeparator), "..") || strings.HasPrefix(topic, "./")):
		return library.WithHint(badRequestf("the topic %q is a path", topic), example+" To read a file, name it with --source.")
	case oneWord && (strings.HasPrefix(topic, "http://") || strings.HasPrefix(topic, "https://")):
		return library.WithHint(badRequestf("the topic is a URL"),
			"Name a topic and pass the page with --source, or keep the whole page with `refshelf library add URL`.")
	case !strings.ContainsFunc(topic, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return library.WithHint(badRequestf("the topic %q has no word in it", topic), example)
	}
	return nil
}

// normalized returns a request in the one spelling that is compared and stored.
func (r *Researcher) normalized(q Request) (Request, error) {
	if err := q.Validate(); err != nil {
		return q, err
	}
	q.Topic = strings.Join(strings.Fields(r.sanitizer.Line(address.Scrub(q.Topic)).String()), " ")
	if strings.HasPrefix(q.Topic, "[REMOVED") && strings.Index(q.Topic, "]") == len(q.Topic)-1 {
		return q, library.WithHint(badRequestf("nothing of the topic is left after sanitizing"), "Name a subject, not an instruction.")
	}
	if q.Scope == "" {
		q.Scope = Gap
	}
	q.Sources, q.Sites = r.take(q.Sources), r.take(q.Sites)
	return q, nil
}

// take is the way in for sources. It returns their public addresses; their credentials stay with the client.
func (r *Researcher) take(sources []string) []string {
	var canonical []string
	for _, source := range sources {
		if url, err := r.client.Take(source); err == nil && !slices.Contains(canonical, url) {
			canonical = append(canonical, url)
		}
	}
	return canonical
}

// rewrites reports whether a stored topic is composed anew even from the same sources.
func (q Request) rewrites() bool { return q.Scope == Deep && !q.KeepUnchanged }

// namesSources reports whether the request says where to look.
func (q Request) namesSources() bool { return len(q.Sources)+len(q.Sites) > 0 }
