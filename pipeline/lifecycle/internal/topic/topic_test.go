package topic

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

func find(text string) (topics []string, found Found) {
	found = Find(Project{Dependencies: []string{"tenacity"}}, Source{notebook.TargetFile, notebook.ParseDocument(text)})
	for _, topic := range found.Topics {
		topics = append(topics, topic.Text)
	}
	return slices.Sorted(slices.Values(topics)), found
}

func TestTopicsOfTargetsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"Log in with OAuth 2.0. We need Postgres advisory locks.\n\nRequirements:\n- Keep config in `config/app.yaml`\n- Return JSON over HTTP": "OAuth 2.0; PostgreSQL advisory locks",
		"## 目标\n用 Go 写一个服务，使用 Redis 实现分布式锁。\n## 需求\n1、系统需要支持优雅退出\n2、不使用消息队列":                                                                    "Go graceful shutdown; Redis distributed lock",
		"Rework our Python scraper with `asyncio.TaskGroup`. Parse dates using `pendulum`, and retry through tenacity.":                         "Python asyncio; Python asyncio.TaskGroup; Python pendulum; Python tenacity",
		"React to events quickly and show the result in a React component.":                                                                     "React",
		"Protect the blocks with Reed-Solomon codes. Talk to Finance.":                                                                          "Reed-Solomon",
		"Write a short story with an unreliable narrator.":                                                                                      "short story; unreliable narrator",
		"Improve the system so that it works better for our users. The code should be clean.":                                                   "",
		"Add a `--json` flag to `mytool list`, and rename `limit` in `cmd/main.go`.":                                                            "",
		"Use Vue for the hooks and triggers of the sockets.":                                                                                    "Vue",
		"Store events in PostgreSQL, with a GIN index, and add triggers.":                                                                       "PostgreSQL GIN index; PostgreSQL triggers",
		"Use Vue. GraphQL is out of scope.\n\n<!-- e.g. Redis -->\n## Research Insights\n- MongoDB is it\nSee https://example.com/kafka":        "Vue",
	} {
		if got, _ := find(text); strings.Join(got, "; ") != want {
			t.Errorf("%s\n got: %s\nwant: %s", text, strings.Join(got, "; "), want)
		}
	}
}

func TestWhatIsReplacedOrAvoidedIsNoTopic(t *testing.T) {
	for text, want := range map[string]string{
		"Replace the old PHP app with Flask. The PHP app is slow.":         "Flask, Python; not PHP",
		"# PHP to Flask\nWe are retiring PHP.":                             "Flask, Python; not PHP",
		"Keep jobs in PostgreSQL. We don't want to run RabbitMQ or Redis.": "PostgreSQL; not RabbitMQ, Redis",
		"Migrate the sessions from MySQL to Redis, instead of Memcached.":  "Redis; not MySQL, Memcached",
		"Serve it with Flask. No Flask extensions.":                        "Flask, Python; not ",
		"Move from PostgreSQL 12 to PostgreSQL 16.":                        "PostgreSQL; not ",
		"Never lose a row in SQLite.\n## Non-goals\n- MongoDB":             "SQLite; not MongoDB",
		"用 SQLite 取代现有的 MySQL，不引入 Redis。":                                  "SQLite; not MySQL, Redis",
	} {
		topics, found := find(text)
		if got := strings.Join(found.Technologies(), ", ") + "; not " + strings.Join(found.Avoided, ", "); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", text, got, want)
		}
		for _, avoided := range found.Avoided {
			if strings.Contains(strings.Join(topics, " "), avoided) {
				t.Errorf("%s: topics %q", text, topics)
			}
		}
	}
}

func TestAnyTextGivesTopicsThatAreNotEmpty(t *testing.T) {
	pieces := []string{"`", "Go", "Redis ", " ", "\n", "## ", "- ", "用", "限流", "é", "C++", "(", ".", "no ", "index", "\xff", "```", "|", "with ", "PKCE", "。", "@", "/", "**", ":"}
	rapid.Check(t, func(t *rapid.T) {
		topics, _ := find(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "text"), ""))
		if slices.ContainsFunc(topics, func(topic string) bool { return strings.TrimSpace(topic) == "" }) {
			t.Fatal("an empty topic")
		}
	})
}
