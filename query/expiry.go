package query

import (
	"slices"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// An entry is expired when it is too old, or when it was written for another version
// of a package than the project's. The project is read only once such an entry is met.

// otherVersion says which version a topic was written for, if not the project's.
func (r reading) otherVersion(topics ...library.Topic) string {
	for _, topic := range topics {
		if len(topic.Packages) == 0 {
			continue
		}
		if other, differs := topic.OtherVersion(r.dependencies()); differs {
			return other.String()
		}
	}
	return ""
}

func (r reading) expired(e *index.Entry) bool {
	return e.Expired(r.now) || r.otherVersion(e.Topics...) != ""
}

func (r reading) rowExpired(doc index.Doc, row index.Row) bool {
	return row.Expired(r.now) || row.Versioned && r.otherVersion(r.Entry(doc).Topics...) != ""
}

// expiryNote says why an entry is expired; "" if it is not.
func (r reading) expiryNote(e *index.Entry) string {
	if other := r.otherVersion(e.Topics...); other != "" {
		return "expired: " + other
	} else if e.Expired(r.now) {
		return "expired " + e.Expires.Format("2006-01-02")
	}
	return ""
}

// superseded reports whether all of an entry is for another version, and has been researched again for the project's.
func (r reading) superseded(doc index.Doc) bool {
	return r.Row(doc).Versioned && !slices.ContainsFunc(r.Entry(doc).Topics, func(topic library.Topic) bool {
		return r.otherVersion(topic) == "" || !slices.ContainsFunc(r.Lookup(index.ByTopic, question.Key(topic.Name)), func(other index.Doc) bool {
			return r.Row(other).Versioned && r.otherVersion(r.Entry(other).Topics...) == ""
		})
	})
}
