package compose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/pipeline/internal/read"
)

func composeFrom(t *testing.T, topic, title, markdown string, budget int) string {
	t.Helper()
	return mustCompose(t, Request{Topic: topic, Budget: budget, Pages: []*read.Page{newPage(t, "https://example.com/p", title, markdown)}}).Markdown
}

func TestTextAfterDefinitionsIsTheirHeadings(t *testing.T) {
	got := composeFrom(t, "quotas", "Quotas", "# Quotas\n\nQuotas bound what one account may store on the server.\n\n## Kinds {#kinds}\n\n"+
		"**`hard`** {#hard}\n\nWrites fail past it.\n\n***\n\nBoth kinds are counted in blocks of four kilobytes.\n", 0)
	if want := "### Kinds\n\nBoth kinds are counted in blocks of four kilobytes.\n\nSource: [Quotas](https://example.com/p#kinds)"; !strings.Contains(got, want) {
		t.Error(got)
	}
}

func TestExamplesAfterParametersAreTheFunctions(t *testing.T) {
	got := composeFrom(t, "join tables", "join", "# join\n\n**`tables.join(left, right)`** {#tables.join}\n\nJoin two tables by their keys.\n\n**Returns:**\n\n"+
		"**result : Table**\n\nThe rows that matched.\n\n**Examples**\n\n```\ntables.join(a, b)\n```\n", 0)
	if _, examples, _ := strings.Cut(got, "## Usage Examples"); !strings.Contains(examples, "### tables.join") || strings.Contains(examples, "### result") {
		t.Error(got)
	}
}

func TestHeadingsShownAgainStayWithinTheBudget(t *testing.T) {
	var text strings.Builder
	text.WriteString("# Quotas\n\nQuotas bound what one account may store on the server.\n\n## The kinds that there are, one by one {#kinds}\n\n")
	for i := range 40 {
		fmt.Fprintf(&text, "**`kind%d`**\n\nQuotas of rank %d stop at %d.\n\n***\n\nAfter %d days %d quotas end.\n\n", i, i, 3*i, i, 7*i)
	}
	for budget := 300; budget < 2000; budget += 170 {
		if got := composeFrom(t, "quotas", "Quotas", text.String(), budget); len(got) > budget*bytesPerToken {
			t.Errorf("budget %d: %d bytes", budget, len(got))
		}
	}
}

func TestSectionsUnderPitfallsAreGotchas(t *testing.T) {
	got := composeFrom(t, "quotas", "Quotas", "# Quotas\n\nQuotas bound what one account may store on the server.\n\n## Pitfalls\n\n### Links\n\nA hard link is counted twice.\n", 0)
	if _, gotchas, _ := strings.Cut(got, "## Gotchas"); !strings.Contains(gotchas, "counted twice") {
		t.Error(got)
	}
}

func TestOverviewOrients(t *testing.T) {
	const fence = "```"
	for _, c := range []struct{ name, topic, title, page, want, unwanted string }{
		{"a name that only shares a stem", "job cancellation", "Package job",
			"# Package job\n\nPackage job runs work in the background, with deadlines and cancellation that reaches every child.\n\n" +
				"## var Canceled\n\n" + fence + "go\nvar Canceled = errors.New(\"job canceled\")\n" + fence + "\n\nCanceled is the error of a job that was canceled.\n",
			"runs work in the background", "errors.New"},
		{"a version note", "session savepoints", "Sessions",
			"# Sessions\n\nChanged in version 1.4: Session handling was revised to be clearer" + strings.Repeat(", and then revised again", 6) + ".\n\n" +
				"## Using Savepoints\n\nA savepoint marks a place to which a session can roll back.\n",
			"marks a place", "Changed in"},
		{"the general section before its case", "data races", "Checker",
			"# Checker\n\n## Errors found: Data Races\n\nTwo threads race when they reach one place in memory with no lock between them, and one of them writes. Such faults depend on timing, so they are hard to find by testing.\n\n" +
				"### A Simple Data Race\n\nThis data race is the simplest data race of all, since both threads add one to the same counter, and neither waits for the other to finish doing so.\n",
			"Two threads race", "simplest"},
		{"a heading that names half", "exclude patterns", "Help",
			"# Help\n\n## Patterns\n\nPaths are matched from the root of the backup, in one of three styles.\n\n" +
				strings.Repeat("Exclude patterns are tried in the order in which they were given, and the first of them that matches decides what happens.\n\n", 3) +
				"## Compression\n\nThere are four methods.\n",
			"three styles", "four methods"},
		{"a deprecated option", "zone transfers", "Reference",
			"# Reference\n\n## Zone Transfers\n\n**`alt-source`** {#alt}\n\nThis option is deprecated. It names another source for zone transfers.\n\n" +
				"**`transfers-in`** {#in}\n\nThis limits how many zone transfers may run at once, across all of the primary servers that the zones of this server name.\n",
			"limits how many", "deprecated"},
		{"a banner above the title", "aliasing", "Aliasing",
			"Please help us by answering a short survey about our community.\n\n# Aliasing\n\nAliasing is when one matrix stands on both sides of an assignment.\n",
			"both sides", "survey"},
		{"a first sentence with its code", "widget calibration", "Widget calibration",
			"# Widget calibration\n\nCalibrate a widget by turning the dial until it rests at zero.\n\n" + fence + "\ncal --zero\n" + fence + "\n\nYou are now ready to deploy it.\n",
			"turning the dial", "Nothing on"},
	} {
		overview, _, _ := strings.Cut(composeFrom(t, c.topic, c.title, c.page, 0), "## Key APIs")
		if !strings.Contains(overview, c.want) || strings.Contains(overview, c.unwanted) {
			t.Errorf("%s:\n%s", c.name, overview)
		}
	}
}
