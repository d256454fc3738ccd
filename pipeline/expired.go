package pipeline

import (
	"context"

	"github.com/refshelf/refshelf/library"
)

// Expired returns a request for each stored topic that is out of date and has a
// source to ask again. Researching it refreshes it.
func (r *Researcher) Expired(ctx context.Context) ([]Request, error) {
	if r.library == nil {
		return nil, errNoLibrary
	}
	now := r.config.Now()
	var requests []Request
	err := r.library.Walk(ctx, func(file library.File) error {
		entry, err := r.library.Read(file.Path)
		if err != nil || entry.Reference == nil || !entry.Expired(now) {
			return nil // A file that cannot be read is for `library verify` to report.
		}
		for _, topic := range entry.Topics() {
			request := Request{Topic: topic.Name, Path: entry.Path}
			if topic.Expired(now) && len(storedTopicOf(entry, topic.Name).Sources) > 0 && request.Validate() == nil {
				requests = append(requests, request)
			}
		}
		return nil
	})
	return requests, err
}
