package topic

import (
	"strings"
	"testing"
)

func TestMatchFindsEverySpelling(t *testing.T) {
	for _, c := range []struct {
		topic, text string
		want        bool
	}{
		{"task cancellation", "Tasks can be cancelled.", true},
		{"file handler", "class RotatingFileHandler", true},
		{"lru_cache", "An LRU cache keeps recent calls.", true},
		{"lru_cache", "A cache of calls, LRU or not.", false},
		{"sub-commands", "Subcommands", true},
		{"subcommands", "Sub-commands", true},
		{"pre-commit hook", "The commit hook runs pre-flight, after a very long while.", false},
		{"regex groups", "Groups in a regular expression", true},
		{"regular expression groups", "regex groups", true},
		{"config", "Configuration", true},
		{"postgres", "PostgreSQL 15", true},
		{"golang maps", "maps", false},
		{"write-ahead logging", "The WAL file", true},
		{"write-ahead logging", "wal", false},
		{"CTE", "Common Table Expressions", true},
		{"C++", "Written in C and C#.", false},
		{"C++", "Written in C++.", true},
		{"C", "Written in C++.", false},
		{"WITH queries", "queries with joins", false},
		{"WITH queries", "WITH in a query", true},
		{"the @> operator", "operator `@>`", true},
		{"cafe", "Café", true},
		{"sha256", "SHA-256", true},
		{"widget 17", "widget 170", false},
		{"软件包管理", "这是软件包的管理工具", true},
		{"软件包管理", "软件和管道", false},
		{"Go语言的并发", "Go 语言支持并发", true},
		{"how to use retries: best practices", "Retrying", true},
		{"best practices", "Retrying", false},
		{"many to many", "One To Many", false},
		{"many to many", "A many-to-many link", true},
		{"containers", "It contains a list.", false},
		{"containers", "Run the container.", true},
		{"customer", "A custom scan", false},
		{"error handling", "A list of errors", false},
	} {
		parsed := Parse(c.topic)
		if got := parsed.Required()&^parsed.Match(c.text).Words == 0; got != c.want {
			t.Errorf("%q wholly in %q: got %v", c.topic, c.text, got)
		}
	}
}

func TestSubjectGoesWithoutSaying(t *testing.T) {
	for _, c := range []struct {
		topic, subject string
		required       int
		isSubject      bool
	}{
		{"postgres advisory locks", "PostgreSQL 15 Documentation", 2, false},
		{"golang context", "go", 1, false},
		{"mysql advisory locks", "PostgreSQL 15 Documentation", 3, false},
		{"left-pad", "left-pad", 2, true},
	} {
		within := Parse(c.topic).Within(c.subject)
		if within.Required().Len() != c.required || within.IsSubject() != c.isSubject {
			t.Errorf("%q within %q: %d required, subject %v", c.topic, c.subject, within.Required().Len(), within.IsSubject())
		}
	}
	if got := Parse("python retry").At("https://example.com/README.md", true).Required().Len(); got != 1 {
		t.Errorf("a chosen page need not name its language, but %d words are required", got)
	}
	if got := Parse("redis retry").At("https://example.com/README.md", true).Required().Len(); got != 2 {
		t.Errorf("a chosen page must name any other technology, but %d words are required", got)
	}
}

func TestAssess(t *testing.T) {
	filler := strings.Repeat("Plain words that say nothing of interest to anyone at all.\n", 60)
	page := []Section{
		{Level: 1, Heading: "Queues", Text: "A queue holds jobs until a worker takes them.\n" + filler},
		{Level: 2, Heading: "Dead Letters", Text: "A job that fails five times is moved aside as a dead letter.\n"},
		{Level: 2, Heading: "Window Size", Text: "The window bounds how many jobs are in flight at one time.\n"},
		{Level: 2, Heading: "Upkeep", Text: "Cleaning runs at night.\nA service account is needed.\nIt was once ported to Kubernetes.\n" + filler},
		{Level: 2, Heading: "TSC", Text: "The TSC is the clock from which the age of each job is read.\n"},
		{Level: 2, Heading: "Letter Sorting", Text: "Sorting of letters is stable, whatever else happens to them.\n"},
	}
	for topic, want := range map[string]string{
		"dead letters":              "headed",
		"queue dead letter":         "headed",
		"dead letter tuning":        "whole",
		"dead letter replay":        "partly",
		"poisoned dead letter":      "no",
		"dead letters kafka":        "no",
		"window cleaning service":   "no",
		"kubernetes":                "no",
		"sourdough starter feeding": "no",
		"time series compression":   "no",
		"queue upkeep night disks":  "partly",
		"...":                       "no",
	} {
		parsed := Parse(topic)
		fit, got := parsed.Assess("Queues", page, parsed.Weights(0, nil)), "no"
		switch {
		case fit.Headed:
			got = "headed"
		case fit.Whole():
			got = "whole"
		case fit.Covers:
			got = "partly"
		}
		if got != want {
			t.Errorf("%q: %s, want %s", topic, got, want)
		}
	}
}

func TestWhatAPageCovers(t *testing.T) {
	filler := strings.Repeat("Plain words that say nothing of interest to anyone at all.\n", 120)
	section := func(heading, text string) Section { return Section{Level: 2, Heading: heading, Text: text + "\n"} }
	clock := "Returns the time that has passed, and the time spent waiting."
	for _, c := range []struct {
		topic, title string
		sections     []Section
		want         bool
	}{
		{"time management", "System", []Section{section("Process Management", filler), {Level: 7, Heading: "times", Text: clock}}, false},
		{"time management", "Memory Management", []Section{section("", "Blocks are freed at the same time as their context is.")}, false},
		{"risk management", "Managing Databases", []Section{section("", "A lost disk puts the whole cluster at risk, so keep a copy.")}, false},
		{"API design", "Start-up", []Section{section("Private API", "By design it does little.\nThis API has a design of two phases.\n"+filler)}, false},
		{"API design", "Notes", []Section{section("The design of our API", filler)}, true},
		{"API design", "Design", []Section{section("", "Every endpoint of the API is a noun, and errors carry a code.")}, true},
		{"time management", "Advice", []Section{section("", "Good time management starts with a list of three tasks.")}, true},
		{"memory management", "Memory", []Section{section("Managing the heap", filler)}, true},
		{"kettle testing", "kettle", []Section{section("Queries", "SELECT a FROM test;\nDROP TABLE test;\n"+filler)}, false},
		{"kettle testing", "kettle", []Section{section("Writing tests", filler)}, true},
		{"kettle testing", "News", []Section{section("kettle", filler), section("Writing tests", filler)}, false},
		{"kettle security", "kettle", []Section{section("Keys", "It is not secure by default.\nFor security, set a key.\n"+filler)}, true},
		{"token rotation", "Notes", []Section{section("", "We rotate tokens every night, in a job that runs at two.")}, true},
		{"prune retention policy", "kettle prune", []Section{section("Description", "It deletes what the retention policy does not keep.\n"+filler)}, true},
		{"prune retention policy", "kettle prune", []Section{section("Description", "Our policy is to say little of retention.\n"+filler)}, false},
		{"quilt 补丁", "修改源代码", []Section{section("设置 quilt", "这是打包过程中采用的补丁管理工具。\n"+filler[:1000]), section("其他", filler)}, true},
		{"full text search ranking", "Controlling Text Search", []Section{section("", "To do full text searching you need a few functions."), section("Ranking Results", filler)}, true},
	} {
		parsed := Parse(c.topic)
		if got := parsed.Assess(c.title, c.sections, parsed.Weights(0, nil)).Whole(); got != c.want {
			t.Errorf("%q on the page %q: covered is %v", c.topic, c.title, got)
		}
	}
}

func TestWordOrderRanks(t *testing.T) {
	parsed := Parse("exclusion constraints")
	score := func(heading string) float64 {
		return parsed.Assess("", []Section{{Level: 2, Heading: heading, Text: strings.Repeat("Some text. ", 30)}}, parsed.Weights(0, nil)).Score
	}
	if same, reversed := score("Exclusion Constraints"), score("Constraint Exclusion"); same <= reversed {
		t.Errorf("the topic's own order scores %.2f, the reverse %.2f", same, reversed)
	}
}

func FuzzMatch(f *testing.F) {
	for _, seed := range [][2]string{{"a_b C++ 1.2 @>", "A-b c++ 1.2"}, {"异步的任务", "异步\u0301"}, {"_ \xff CTE", "c t e"}, {strings.Repeat("word other ", 40), "word"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, topic, text string) {
		parsed := Parse(topic).Within(text)
		if stray := parsed.Match(text).Words &^ parsed.Counted(); stray != 0 {
			t.Fatalf("words %b are not the topic's", stray)
		}
		if fit := parsed.Assess(text, []Section{{Level: 2, Heading: text, Text: text}}, parsed.Weights(0, nil)); !(fit.Score >= 0) {
			t.Fatalf("score %v", fit.Score)
		}
	})
}
