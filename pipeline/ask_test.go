package pipeline_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/pipeline"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const courier = "../testdata/manual/courier"

func compareWithGolden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(file); err != nil || got != string(want) {
		t.Errorf("%s differs (%v). Run the test with -update, and read the diff. Got:\n%s", file, err, got)
	}
}

func ask(t *testing.T, r *pipeline.Researcher, request pipeline.AskRequest) pipeline.Answer {
	t.Helper()
	answer, err := r.Ask(t.Context(), request)
	if err != nil {
		t.Fatalf("%q: %v", request.Question, err)
	}
	return answer
}

// The golden file holds each question, after "? ", with its confidence and its best passages.
func TestRankingIsPinned(t *testing.T) {
	t.Parallel()
	const golden = "../testdata/manual/answers.golden"
	content, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	r := newShelf(t).researcher()
	var got strings.Builder
	for line := range strings.Lines(string(content)) {
		if question, asked := strings.CutPrefix(line, "? "); asked {
			answer := ask(t, r, pipeline.AskRequest{Question: question, Sites: []string{courier}})
			fmt.Fprintf(&got, "%s%s\n", line, answer.Confidence)
			for _, passage := range answer.Passages[:min(3, len(answer.Passages))] {
				_, source, _ := strings.Cut(passage.Source, "/courier/")
				fmt.Fprintf(&got, "  %s\n", source)
			}
			got.WriteString("\n")
		}
	}
	compareWithGolden(t, golden, strings.TrimSuffix(got.String(), "\n"))
}

func TestAReferenceIsPinned(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	r := s.researcher()
	report, err := r.Run(t.Context(), []pipeline.Request{{Topic: "retries", Sites: []string{courier}}, {Topic: "courier", Sources: []string{courier + "/README.md"}}}, pipeline.RunOptions{})
	if err != nil || report.Count(pipeline.StatusCollected) != 2 {
		t.Fatalf("%+v, %v", report, err)
	}
	var bodies string
	for _, topic := range report.Topics {
		entry, err := r.Library().Read(topic.Path)
		if err != nil {
			t.Fatal(err)
		}
		bodies += entry.Body
	}
	folder, _ := filepath.Abs(courier)
	compareWithGolden(t, "../testdata/manual/references.golden", strings.ReplaceAll(bodies, "file://"+filepath.ToSlash(folder), ""))
}

func TestEveryBudgetHolds(t *testing.T) {
	t.Parallel()
	r := newShelf(t).researcher()
	for budget := 1; budget < 700; budget += 7 {
		answer := ask(t, r, pipeline.AskRequest{Question: "retry policy", Sites: []string{courier}, Budget: budget})
		text := answer.Text
		if len(text) > 4*budget || strings.Count(text, "```")%2 != 0 || text != "" && !strings.HasSuffix(text, "</external-reference>\n") ||
			text == "" && !strings.Contains(answer.Suggestion, "--budget") || strings.Count(text, "guide/retries.md") > 1 {
			t.Fatalf("budget %d gave %d bytes and %q:\n%s", budget, len(text), answer.Suggestion, text)
		}
	}
}

func TestEveryIDCanBeReadByAnotherProcess(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	page := s.publish("/locks", "# Locks\n\n## Fencing\n\nA fencing token stops a holder whose lease has run out from writing.\n")
	for _, request := range []pipeline.AskRequest{
		{Question: "retry a failed message", Sites: []string{courier}, Budget: 250},
		{Question: "fencing token", Sources: []string{page}},
	} {
		answer := ask(t, s.researcher(), request)
		sections := append(answer.More, pipeline.Section{ID: answer.Passages[0].ID, Heading: answer.Passages[0].Heading})
		for _, section := range sections {
			read, err := s.researcher().Read(t.Context(), pipeline.ReadRequest{IDs: []string{section.ID}})
			if err != nil || read.Passages[0].Heading != section.Heading || !strings.Contains(answer.Text, "["+section.ID+"]") {
				t.Errorf("%+v gave %+v, %v", section, read, err)
			}
		}
	}
	if _, err := s.researcher().Read(t.Context(), pipeline.ReadRequest{IDs: []string{"0123456789"}}); !errors.Is(err, pipeline.ErrUnknownID) {
		t.Errorf("an unknown id gave %v", err)
	}
}

func TestAnotherWordingFindsWhatTheFirstDoesNot(t *testing.T) {
	t.Parallel()
	r := newShelf(t).researcher()
	request := pipeline.AskRequest{Question: "thundering herd", Sites: []string{courier}}
	if answer := ask(t, r, request); answer.Confidence != pipeline.None || answer.Text != "" || answer.Suggestion == "" {
		t.Errorf("alone: %+v", answer)
	}
	request.Also = []string{"retry backoff"}
	if answer := ask(t, r, request); answer.Confidence != pipeline.Strong || !strings.Contains(answer.Passages[0].Text, "random jitter") {
		t.Errorf("with another wording: %+v", answer)
	}
}

func TestExplainedFactorsMakeTheScore(t *testing.T) {
	t.Parallel()
	answer := ask(t, newShelf(t).researcher(), pipeline.AskRequest{Question: "Subscribe vs Poll", Also: []string{"receive messages"}, Sites: []string{courier}, Explain: true})
	for _, passage := range answer.Passages {
		product := 1.0
		for _, factor := range passage.Explain {
			product *= factor.Value
		}
		if ratio := product / passage.Score; !(ratio > 0.999 && ratio < 1.001) {
			t.Errorf("%+v", passage)
		}
	}
}

func TestOnlyStrongEvidenceIsStored(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	closures := s.publish("/js", "# Closures in JavaScript\n\nA closure is a function together with the variables that were in scope where it was made.\n")
	generics := s.publish("/ts", "# Generics in TypeScript\n\nGenerics let one function work on many types, and keep what is known of each of them.\n")
	for _, c := range []struct {
		request pipeline.Request
		status  pipeline.Status
		text    string
	}{
		{pipeline.Request{Topic: "java closures", Sources: []string{closures}}, pipeline.StatusNotFound, ""},
		{pipeline.Request{Topic: "encryption", Sites: []string{courier}}, pipeline.StatusNotFound, "left to the application"},
		{pipeline.Request{Topic: "ts generics", Sources: []string{generics}}, pipeline.StatusCollected, ""},
		{pipeline.Request{Topic: "TypeScript generics"}, pipeline.StatusCovered, ""},
		{pipeline.Request{Topic: "env variables", Sites: []string{courier}}, pipeline.StatusCollected, ""},
		{pipeline.Request{Topic: "environment variables", Sites: []string{courier}}, pipeline.StatusCovered, ""},
	} {
		report, err := s.researcher().Run(t.Context(), []pipeline.Request{c.request}, pipeline.RunOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got := report.Topics[0]; got.Status != c.status || !strings.Contains(got.Text, c.text) || (got.Path == "") != (c.status == pipeline.StatusNotFound) {
			t.Errorf("%q: %+v", c.request.Topic, got)
		}
	}
}

func TestAKeptManualCoversItsTopicsAndAnswersFirst(t *testing.T) {
	t.Parallel()
	r := newShelf(t).researcher()
	if _, err := r.Add(t.Context(), pipeline.AddRequest{Sources: []string{courier}}); err != nil {
		t.Fatal(err)
	}
	for topic, covered := range map[string]bool{"dead letter queue": true, "encryption": false} {
		if plan, err := r.Gap(t.Context(), pipeline.Request{Topic: topic}); err != nil || plan.Covered != covered {
			t.Errorf("%q: %+v, %v", topic, plan.Result, err)
		}
	}
	answer := ask(t, r, pipeline.AskRequest{Question: "dead letter queue"})
	if answer.Confidence != pipeline.Strong || len(answer.Searched) != 1 || answer.Searched[0].Name != "library" {
		t.Fatalf("%+v", answer)
	}
	if read, err := r.Read(t.Context(), pipeline.ReadRequest{IDs: []string{answer.Passages[0].ID}}); err != nil || !strings.Contains(read.Text, "courier requeue") {
		t.Errorf("%+v, %v", read, err)
	}
}

func TestBadQuestionsAreNamed(t *testing.T) {
	t.Parallel()
	r := newShelf(t).researcher()
	for want, request := range map[string]pipeline.AskRequest{
		"is empty":     {Question: " \n"},
		"10000 words":  {Question: strings.Repeat("retry ", 10_000)},
		"no documents": {Question: "retries", Sites: []string{t.TempDir()}},
		"no such file": {Question: "retries", Sources: []string{"missing.md"}},
	} {
		if _, err := r.Ask(t.Context(), request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
