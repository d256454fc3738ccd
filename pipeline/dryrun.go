package pipeline

import (
	"context"
	"slices"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// Disclosure is what one service or site would be sent for a topic.
type Disclosure = discover.Disclosure

// Preview says what the library lacks for a request, and what researching it would send to whom.
// It makes no request and writes nothing.
func (r *Researcher) Preview(ctx context.Context, request Request) (TopicResult, error) {
	plan, err := r.Gap(ctx, request)
	return r.preview(plan), err
}

func (r *Researcher) preview(plan Plan) TopicResult {
	result, request := plan.Result, plan.Request
	if result.Sends = []Disclosure{}; plan.Covered || r.config.Offline {
		return result
	}
	addresses, discovers := slices.Concat(request.Sources, request.Sites), !request.namesSources()
	if plan.Stored != nil {
		named := 0
		for _, source := range plan.Stored.Sources {
			if source.Via != "" {
				named++
			}
			// As in a refresh, the others are found anew: an installed package is only cited at its web page.
			if source.Via != "" || plan.Stored.WholePage || !lacksValidator(source) {
				addresses = append(addresses, source.URL)
			}
		}
		discovers = discovers && (named == 0 || named < len(plan.Stored.Sources))
	}
	for _, address := range slices.Compact(addresses) {
		if _, local := fetch.LocalPath(address); !local {
			result.Sends = append(result.Sends, Disclosure{Provider: "source", To: r.sanitizer.Line(address).String()})
		}
	}
	if discovers {
		sent, withheld := r.finder.Disclosures(discover.Query{Question: question.Parse(request.Topic), Package: request.Package, Derived: request.Derived})
		for _, d := range sent {
			d.To, d.Sends = r.sanitizer.Line(d.To).String(), r.sanitizer.Line(d.Sends).String()
			result.Sends = append(result.Sends, d)
		}
		result.Withheld = r.sanitizer.Line(withheld).String()
	}
	return result
}
