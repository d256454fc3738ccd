package query

import (
	"slices"
	"testing"

	"github.com/refshelf/refshelf/internal/question"
)

func TestSameTopic(t *testing.T) {
	for _, pair := range [][2]string{
		{"asyncio task cancellation", "How to cancel the tasks in AsyncIO?"}, {"OAuth 2.0 PKCE", "pkce oauth2"},
		{"postgres indexes", "PostgreSQL index guide"}, {"Node.js streams", "nodejs stream"}, {"异步任务", " 异步任务 "},
	} {
		if !SameTopic(pair[0], pair[1]) {
			t.Errorf("%q: keys %q and %q differ", pair, question.Key(pair[0]), question.Key(pair[1]))
		}
	}
	distinct := []string{"C", "C++", "C#", "topic 17", "topic 18", "topic a", "topic", "python with statement", "python if statement",
		"git", "git am", "grep -i", "grep -a", "javascript ?? operator", "javascript ?. operator", "python iterators", "python iterables",
		".NET", "net", "python 3.1", "python 3.10", "??", "=>", "go work", "go", "JSON to YAML", "YAML to JSON"}
	seen := map[string]string{}
	for _, topic := range distinct {
		if other, taken := seen[question.Key(topic)]; taken {
			t.Errorf("%q and %q share the key %q", topic, other, question.Key(topic))
		}
		seen[question.Key(topic)] = topic
	}
}

func researched(topic, verified, more string) string {
	return "---\nformat: 1\ntitle: " + topic + "\ntopic: " + topic + "\nkeywords: [timeout, CancelledError]\nprovenance:\n" +
		"  - {topic: " + topic + ", url: 'https://example.com/', verified_at: " + verified + "}\n" + more +
		"---\n# " + topic + "\n\n## Key APIs / Patterns\n\nA timeout is one way, and bisect another.\n"
}

func TestCoverageAndOverlap(t *testing.T) {
	s := newShelf(t, map[string]string{
		refs + "cancel.md": researched("asyncio task cancellation", "2026-05-01", "  - {topic: asyncio task cancellation shielding, url: 'https://example.com/', verified_at: 2025-01-01}\n"),
		refs + "push.md":   researched("git push", "2026-05-01", "") + "\n## 2026-05-02 · git push options\n\nText.\n",
		refs + "t17.md":    researched("topic 17", "2026-05-01", ""),
		refs + "signs.md":  researched("'??'", "2026-05-01", ""),
	})
	for _, want := range []struct {
		topic, path               string
		covered, overlap, expired bool
	}{
		{"cancelling asyncio tasks", "cancel.md", true, true, false},
		{"asyncio task cancellation CancelledError", "cancel.md", true, true, false},
		{"asyncio task cancellation timeouts", "cancel.md", false, true, false},
		{"asyncio task cancellation shielding", "cancel.md", true, true, true},
		{"asyncio timeouts", "cancel.md", false, false, false},
		{"git push options", "push.md", true, true, false},
		{"git bisect", "push.md", false, false, false},
		{"git", "push.md", false, false, false},
		{"topic 18", "t17.md", false, false, false},
		{"??", "signs.md", true, true, false},
	} {
		found, err := s.Coverage(t.Context(), want.topic)
		must(t, err)
		at := slices.IndexFunc(found, func(c Covering) bool { return c.Path == refs+want.path })
		if at != 0 || found[0].Coverage >= Covered != want.covered || found[0].Overlap != want.overlap || found[0].Expired != want.expired {
			t.Errorf("want %+v, got %+v", want, found)
		}
	}
}

func TestCoverageOfTopicsWithTheSameWords(t *testing.T) {
	for _, test := range []struct {
		stored, topic string
		covered       bool
	}{
		{"convert JSON to YAML", "how to convert json into yaml", true},
		{"convert JSON to YAML", "YAML JSON convert", true},
		{"convert JSON to YAML", "convert YAML to JSON", false},
		{"migrate from Vue 2 to Vue 3", "Vue 2 to Vue 3 migration", true},
		{"migrate from Vue 2 to Vue 3", "migrate to Vue 3 from Vue 2", true},
		{"migrate from Vue 2 to Vue 3", "migrate from Vue 3 to Vue 2", false},
		{"non-blocking sockets in Java", "Java nonblocking sockets", true},
		{"non-blocking sockets in Java", "blocking sockets in Java", false},
		{"TLS without client certificates", "TLS client certificates", false},
		{"git shallow clone", "git clone", false},
		{"Rust async traits", "Rust traits", false},
		{"PostgreSQL row locks", "postgres lock", false},
		{"asyncio task cancellation", "asyncio cancellation", true},
		{"Kafka consumer rebalancing", "rebalance Kafka consumers", true},
	} {
		found, err := newShelf(t, map[string]string{refs + "a.md": researched(test.stored, "2026-05-01", "")}).Coverage(t.Context(), test.topic)
		must(t, err)
		if len(found) == 0 || found[0].Coverage >= Covered != test.covered {
			t.Errorf("want %+v, got %+v", test, found)
		}
	}
}
