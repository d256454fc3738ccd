package rank_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
)

// manualOf makes a manual of names and texts, in pairs.
func manualOf(pages ...string) rank.Source {
	var documents []*document.Document
	for i := 0; i < len(pages); i += 2 {
		documents = append(documents, document.Parse(document.Origin{URL: "https://docs.example/" + pages[i] + ".md"}, pages[i+1]))
	}
	return rank.Source{Passages: index.InMemory(documents...)}
}

func ranked(t *testing.T, asked string, sources ...rank.Source) *rank.Ranking {
	t.Helper()
	r, err := rank.Rank(question.Parse(asked), sources, rank.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var plainLayout = rank.Layout{
	Holder: func(rank.Hit) string { return "manual" },
	ID:     func(h rank.Hit) string { return h.ID },
	Wrap:   func(_ string, _ []rank.Hit, text string) string { return text },
}

func TestWhatPutsAPageFirst(t *testing.T) {
	const same = "A lease lasts thirty seconds, and the broker renews it while the handler runs."
	for name, test := range map[string]struct {
		asked string
		pages []string
	}{
		"a heading":              {"lease", []string{"other", "# Timing\n\n" + same, "wanted", "# Lease\n\n" + same + " "}},
		"an index entry":         {"upsert", []string{"other", "# A\n\nRows are written.", "wanted", "# B\n\nRows are merged.", "index", "- [upsert](https://docs.example/wanted.md)"}},
		"words side by side":     {"dead letter", []string{"other", "A letter may be sent on long after its first reader is dead.", "wanted", "A dead letter may be sent on long after its first reader is."}},
		"not release notes":      {"lease", []string{"changelog", same, "wanted", same + " It may be longer."}},
		"the word, not synonyms": {"delete a queue", []string{"other", "To remove a queue, empty it first.", "wanted", "To delete a queue, empty it first."}},
		"a symbol's definition":  {"Client.Close", []string{"other", "Call Client.Close last. Client.Close waits.", "wanted", "**`Client.Close()`** {#Client.Close}\n\nEnds the session."}},
		"a message less its values": {`queue "jobs" is full and takes no more messages`, []string{
			"other", "When no queue takes more jobs, messages are full of errors.", "wanted", `It says: queue "x" is full and takes no more messages.`}},
	} {
		r := ranked(t, test.asked, manualOf(test.pages...))
		if len(r.Hits) == 0 || !strings.Contains(r.Hits[0].Page.URL, "wanted") {
			t.Errorf("%s: got %+v", name, r.Hits)
		}
		for _, hit := range r.Varied() {
			product := 1.0
			for _, factor := range hit.Why {
				product *= factor.Value
			}
			if math.Abs(product-hit.Score) > 1e-9 {
				t.Errorf("%s: the factors %v do not give %v", name, hit.Why, hit.Score)
			}
		}
	}
}

func TestConfidence(t *testing.T) {
	var filler strings.Builder
	for n := range 400 {
		fmt.Fprintf(&filler, "## Option %d\n\nThe build reads option %d from its cache.\n\n", n, n)
	}
	source := manualOf("options", "# Options\n\n"+filler.String(),
		"csv", "# CSV files\n\nThe csv module reads and writes rows of a table, with their fields apart by commas.",
		"setup", "# Setup\n\n```python\nimport builder\n```",
		"presets", "# Build presets\n\nA build preset names a set of options, so that everyone builds alike.",
		"plot", "# FindPlotter\n\n**`plotter_add_unit_test(name)`** {#plotter_add_unit_test}\n\nAdds a drawing check for the plotter's toolbox, to run on paper.")
	for asked, want := range map[string]rank.Confidence{
		"build presets": rank.Strong, "python csv": rank.Strong, "java csv": rank.None, "unit testing": rank.Weak, "how do I train a random forest from a cache": rank.None, "kafka build presets": rank.None,
	} {
		if got := ranked(t, asked, source).Confidence; got != want {
			t.Errorf("%q is %v, not %v", asked, got, want)
		}
	}
}

func TestAPageOnOneLanguageDoesNotAnswerForAnother(t *testing.T) {
	const closures = "\n\nA closure is a function with the variables around it. Closures made in a loop share them."
	source := manualOf("js", "# Closures in JavaScript"+closures, "java", "# Records in Java\n\nA record is a class that only holds data.")
	if js, java := ranked(t, "js closures", source).Confidence, ranked(t, "java closures", source).Confidence; js != rank.Strong || java == rank.Strong {
		t.Errorf("it is %v for JavaScript and %v for Java", js, java)
	}
}

func TestADefinitionBringsTheExampleThatFitsTheQuestion(t *testing.T) {
	example := func(caption, code string) string {
		return "\n\nExample: " + caption + "\n\n```go\n" + strings.Repeat(code+"\n", 30) + "```"
	}
	source := manualOf("scan", "## type Scanner {#Scanner}\n\n```go\ntype Scanner struct{}\n```\n\nScanner reads a file line by line."+strings.Repeat(" It keeps a buffer.", 8)+
		example("words.", "s.Split(words)")+example("lines.", "s.Next(normal)"))
	r := ranked(t, "read a file line by line", source)
	if quotes := r.Fit(2000, plainLayout).Quotes; len(quotes) < 2 || quotes[0].Lead == 0 || !strings.Contains(quotes[1].Shown, "s.Next(") {
		t.Errorf("got %+v", quotes)
	}
}

func TestAnotherWordingFindsWhatTheFirstCannot(t *testing.T) {
	source := manualOf("a", "# Leases\n\nA lease hides a message from other consumers for thirty seconds.", "b", "# Shutdown\n\nThe server waits for a timeout, and then stops at once.")
	r := ranked(t, "visibility timeout", source)
	if r.Fuse(ranked(t, "lease", source)); r.Hits[0].Heading() != "Leases" || len(r.Hits) > 2 {
		t.Errorf("got %+v", r.Hits)
	}
}
