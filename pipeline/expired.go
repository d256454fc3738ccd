package pipeline

import (
	"context"
	"slices"

	"github.com/refshelf/refshelf/library"
)

// Expired returns a request for each stored topic that is out of date and has a source to ask again,
// or that the library holds only for another version than the project's. Researching it renews it.
func (r *Researcher) Expired(ctx context.Context) ([]Request, error) {
	if r.library == nil {
		return nil, errNoLibrary
	}
	now, used := r.config.Now(), r.library.Dependencies()
	var requests []Request
	err := r.library.Walk(ctx, func(file library.File) error {
		entry, err := r.library.Read(file.Path)
		if err != nil || entry.Reference == nil {
			return nil // A file that cannot be read is for `library verify` to report.
		}
		for _, topic := range entry.Topics() {
			request := Request{Topic: topic.Name, Path: entry.Path}
			other, differs := topic.OtherVersion(used)
			switch {
			case request.Validate() != nil:
			case differs:
				front := entry.Reference
				request = Request{Topic: topic.Name, Package: &other.Used, Tags: front.Tags, Domain: front.Domain, Type: front.Type, Budget: front.BudgetOf(topic.Name)}
				// Where the project's version has a file, that file's own age decides.
				plan, err := r.Gap(ctx, request)
				if err == nil && !plan.Covered && plan.Stored == nil && !slices.ContainsFunc(requests, func(q Request) bool { return sameWork(q, request) }) {
					requests = append(requests, request)
				}
			case topic.Expired(now) && len(r.storedTopicOf(entry, topic.Name).Sources) > 0:
				requests = append(requests, request)
			}
		}
		return nil
	})
	return requests, err
}
