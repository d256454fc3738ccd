package notebook

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func topicsOf(text string) []string {
	var topics []string
	for _, topic := range FindTopics([]Source{{TargetFile, ParseDocument(text), 1}}, "").Topics {
		topics = append(topics, topic.Text)
	}
	return topics
}

func TestTopicsOfTargetsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"The system should let users log in with OAuth 2.0 PKCE. We need Postgres advisory locks so only one worker runs.\n\n" +
			"Requirements:\n- The system must be fast\n- Use `golang.org/x/oauth2`, and keep config in `config/app.yaml`\n- Don't use Kafka or RabbitMQ": "OAuth 2.0 PKCE; PostgreSQL advisory locks; golang.org/x/oauth2",
		"## 目标\n用 Go 实现一个短链接服务，使用 Redis 实现分布式锁和限流。\n## 需求\n1、系统需要支持优雅退出\n2、不使用消息队列\n3、采用漏斗调度算法":                                    "Redis distributed lock; URL shortener; rate limiting; Go graceful shutdown; 漏斗调度",
		"Go through our Python scraper and replace the thread pool with `asyncio.TaskGroup`. Parse dates using `pendulum`.":        "Python asyncio.TaskGroup; Python thread pool; Python pendulum",
		"React to events quickly and express the result in a React component.":                                                     "React",
		"We're moving from Heroku to Fly.io. The app is Phoenix LiveView. Talk to Priya in Finance.":                               "Phoenix LiveView; Heroku; Fly.io",
		"Add Reed-Solomon encoding to the storage layer. It uses content-defined chunking.":                                        "Reed-Solomon encoding; content-defined chunking",
		"Postgres is slow here; try partial indexes or a BRIN index. Redis stores sessions.":                                       "PostgreSQL partial indexes; PostgreSQL BRIN index; Redis",
		"A Rust CLI that watches a folder using the `notify` crate, as in RFC 3339.":                                               "Rust notify; RFC 3339",
		"Figure out why my sourdough starter keeps collapsing in a cold kitchen.":                                                  "sourdough starter; cold kitchen",
		"Write a short story about a lighthouse keeper, with an unreliable narrator.":                                              "short story; unreliable narrator; lighthouse keeper",
		"Improve the system so that it works better for our users. The code should be clean.":                                      "",
		"Add a `--json` flag to `mytool list`, and rename `max_items` to `limit` in `cmd/main.go`.":                                "",
		"I want a pre-commit hook, and a script that uses git bisect. Should work with submodules and worktrees.":                  "Git pre-commit hook; Git bisect; Git submodules; Git worktrees",
		"A Python script with sockets and selectors, plus TLS through the ssl module.":                                             "Python sockets; Python selectors; Python ssl; TLS",
		"Use Vue for the hooks and triggers of the sockets.":                                                                       "Vue",
		"Store events in PostgreSQL, with a GIN index, and add triggers.":                                                          "PostgreSQL GIN index; PostgreSQL triggers",
		"用 Python 的 argparse 写一个记账工具，并用 logging 记录日志":                                                                              "Python argparse; Python logging",
		"add oauth login to the flask app":                                                                                         "OAuth 2.0; Flask",
		"So Dave from Acme moved the 6-axis arm to `mkdocs-material` and `TMC2209`.":                                               "mkdocs-material; TMC2209",
		"研究不同温度下酶活性的变化，设计对照实验":                                                                                                     "酶活性; 对照实验",
		"Prove the bound for triangle-free planar graphs.":                                                                         "triangle-free planar graphs",
		"Use asyncio.TaskGroup to fetch pages.":                                                                                    "Python asyncio.TaskGroup",
		"Use Vue. GraphQL is out of scope.\n\n## Non-goals\n- Kafka\n\n<!-- e.g. Redis -->\n## Research Insights\n- MongoDB is it": "Vue",
		"## Steps\n```python\nimport os\nimport httpx\n```\nSee https://example.com/kafka for more.":                               "httpx",
	} {
		got := topicsOf(text)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(strings.FieldsFunc(strings.ReplaceAll(want, "; ", ";"), func(r rune) bool { return r == ';' })))) {
			t.Errorf("%s\n got: %s\nwant: %s", text, strings.Join(got, "; "), want)
		}
	}
}

func TestTheObjectiveOutranksTheBackground(t *testing.T) {
	got := topicsOf("## Context\nWe run Kafka. Kafka is old. Kafka is everywhere.\n## Objective\nAdopt Terraform.")
	if !slices.Equal(got, []string{"Terraform", "Kafka"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnyTextGivesTopicsThatAreNotEmpty(t *testing.T) {
	pieces := []string{"`", "Go", "Redis ", " ", "\n", "## ", "- ", "用", "算法", "é", "C++", "(", ".", "'s ", "index", "\xff", "```", "|", "with ", "PKCE", "。", "@", "/", "**", ":"}
	rapid.Check(t, func(t *rapid.T) {
		for _, topic := range topicsOf(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "text"), "")) {
			if strings.TrimSpace(topic) == "" {
				t.Fatal("an empty topic")
			}
		}
	})
}
