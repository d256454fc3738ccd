package main

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"testing"
	"time"
)

func TestNDCG(t *testing.T) {
	c := judgedCollection{grades: map[string]map[string]float64{"q": {"best": 2, "good": 1}}}
	ideal := 2 + 1/math.Log2(3)
	for _, test := range []struct {
		ranking []string
		want    float64
	}{
		{[]string{"best", "good"}, 1},
		{[]string{"good", "other", "best"}, (1 + 2/math.Log2(4)) / ideal},
		{append(make([]string, 10), "best"), 0},
		{nil, 0},
	} {
		if got := c.ndcg(map[string][]string{"q": test.ranking}); math.Abs(got-test.want) > 1e-9 {
			t.Errorf("%q scores %f, want %f", test.ranking, got, test.want)
		}
	}
}

func TestOnlyAPassageHoldsAFact(t *testing.T) {
	const body = "## heading\n\nIt has In   Prose and [a label](https://docs.example/address).\n\n```sh\n# comment\n```\n\n" +
		"- [lone link](https://docs.example/)\n\nSource: citation\n\n## Sources\n\nlisted\n"
	absent := []string{"heading", "address", "lone link", "citation", "listed"}
	if got := missingFacts(body, append([]string{"in prose", "a label", "# comment"}, absent...)); !slices.Equal(got, absent) {
		t.Errorf("missing: %q", got)
	}
}

func TestAnExtractorIsChargedForWhatItLosesAndLeaks(t *testing.T) {
	truth, known := groundTruth([]byte(`<meta name=generator content=javadoc><nav>All classes</nav>
		<main><h1>Widget</h1><p>Holds three words</p><pre>a  b </pre><pre>lost</pre></main>`))
	got, err := markdownParts("All classes\n\n# Widget\n\nHolds three words\n\n```\na  b\n```\n")
	if !known || err != nil {
		t.Fatal(known, err)
	}
	var score extractionScore
	score.count(samplePage{address: new(url.URL), truth: truth}, got)
	if want := []tally{{1, 2}, {1, 1}, {6, 7}, {1, 1}}; !slices.Equal([]tally{score.code, score.headings, score.words, score.leaks}, want) {
		t.Errorf("%+v", score)
	}
}

func TestRivalsTakeTurnsAndTheFirstRoundDoesNotCount(t *testing.T) {
	var order []int
	times, err := mediansInTurn(3, 2, func(rival, round int) (time.Duration, error) {
		order = append(order, rival)
		return [][]time.Duration{{900, 5, 1, 3}, {900, 20, 70, 10}}[rival][round], nil
	})
	if err != nil || !slices.Equal(times, []time.Duration{3, 20}) || fmt.Sprint(order) != "[0 1 0 1 0 1 0 1]" {
		t.Errorf("%d in the order %d, %v", times, order, err)
	}
}
