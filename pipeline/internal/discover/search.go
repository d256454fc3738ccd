package discover

import (
	"strings"
	"sync"
)

// search is what a search service is asked.
type search struct {
	text string
	// heldBy is the share of what the question needs that a result's text holds.
	heldBy func(text string) float64
	// subject is the Lead.Subject of what is found, and repos are the named packages' own repositories, where known.
	subject string
	repos   []string
}

// query is the text as plain words: within the service's limit, and free of its operators.
func (s search) query(maxBytes int) string {
	const maxWords = 40
	var kept []string
	size := 0
	for word := range strings.FieldsSeq(strings.NewReplacer(`"`, " ", "::", "::", ":", " ").Replace(s.text)) {
		if word = strings.TrimLeft(word, "-!"); word == "AND" || word == "OR" || word == "NOT" {
			word = strings.ToLower(word)
		}
		if len(kept) == 0 && len(word) > maxBytes {
			return strings.ToValidUTF8(word[:maxBytes], "")
		}
		if size += len(word) + 1; size > maxBytes+1 || len(kept) == maxWords {
			break
		}
		kept = append(kept, word)
	}
	return strings.Join(kept, " ")
}

// repoMemory carries the repository that one stage learned of a package to the next, which searches its issues.
type repoMemory struct {
	mu     sync.Mutex
	byName map[string][]string
}

// remember notes the repository that a candidate's leads name, and returns them.
func (m *repoMemory) remember(c candidate, leads []Lead) []Lead {
	const most = 1024
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byName == nil || len(m.byName) >= most {
		m.byName = map[string][]string{}
	}
	if len(leads) > 0 && len(leads[0].OwnRepos) > 0 && !c.Private {
		m.byName[c.Ecosystem+"/"+c.Name] = leads[0].OwnRepos
	}
	return leads
}

func (m *repoMemory) of(packages []candidate) (repos []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range packages {
		if c.certainty == certain || !c.ordinary && !c.unplaced {
			repos = append(repos, m.byName[c.Ecosystem+"/"+c.Name]...)
		}
	}
	return repos
}
