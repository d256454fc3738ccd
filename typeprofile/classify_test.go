package typeprofile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPrimaryTypeOfModelWrittenTargets(t *testing.T) {
	files, _ := filepath.Glob("testdata/targets-*.tsv")
	if len(files) == 0 {
		t.Fatal("no targets")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		right, all := 0, 0
		for line := range strings.Lines(string(data)) {
			if cells := strings.Split(strings.TrimSpace(line), "\t"); len(cells) == 3 {
				all++
				if got := Classify(Target{Title: cells[1], Objective: strings.ReplaceAll(cells[2], `\n`, "\n")}, nil); Family(got.Type.Primary()) == cells[0] {
					right++
				} else {
					t.Logf("%s: want %s, got %+v", cells[2], cells[0], got)
				}
			}
		}
		t.Logf("%s: %d of %d", file, right, all)
		if right*10 < all*9 {
			t.Errorf("%s: under 90%%", file)
		}
	}
}

func TestMostTargetsOutsideEveryDomainGetANewType(t *testing.T) {
	data, err := os.ReadFile("testdata/outside.txt") // model-written
	if err != nil {
		t.Fatal(err)
	}
	right, all := 0, 0
	for line := range strings.Lines(string(data)) {
		all++
		got := Classify(Target{Objective: line}, nil)
		if got.Confidence != Low {
			t.Errorf("%s: got %+v", line, got)
		}
		if slices.Contains(BuiltinTypes(), Family(got.Type.Primary())) {
			t.Logf("%s: got %+v", line, got)
		} else {
			right++
		}
	}
	if t.Logf("%d of %d", right, all); right*10 < all*9 {
		t.Error("under 90%")
	}
}

func TestHybridsFieldsAndConfidence(t *testing.T) {
	for _, c := range []struct {
		objective, want string
		confidence      Confidence
	}{
		{"Build an Airflow ETL pipeline that loads events into BigQuery, then train a classifier with XGBoost and tune its hyperparameters.", "data-pipeline|ml", High},
		{"Test the hypothesis that gene expression in the microbiome shifts with diet.", "science:biology", High},
		{"Write a novel about a robot whose servo motors and PID controller are failing.", "literary", Medium},
		{"A REST API for bookings, without machine learning.", "software", High},
		{"Tidy the code.", "software", Low},
		{"A novel FIR filter structure with a narrow passband.", "dsp", High},
		{"Plan the wedding: venue, catering and invitations for 80 guests.", "event-planning", Low},
		{"Restore an antique cuckoo clock's bellows.", "restore-antique", Low},
	} {
		got := Classify(Target{Objective: c.objective}, nil)
		if got.Type.String() != c.want || got.Confidence != c.confidence || got.Rationale == "" {
			t.Errorf("%s\ngot %+v, want %s with %s confidence", c.objective, got, c.want, c.confidence)
		}
	}
}

func TestAStrayWordDoesNotDecideTheType(t *testing.T) {
	for _, objective := range []string{
		"Write a Go HTTP client for the billing API, to be used by the nightly sync job.",
		"Our sync job dies on flaky networks. Build a resilient HTTP client in Go with retries and timeouts.",
		"Make the Go HTTP client used by our sync job resilient.",
		"The sync job needs a small Go package that calls the vendor's API over HTTP.",
	} {
		got := Classify(Target{Objective: objective, Details: "Retry only idempotent requests."}, nil)
		if got.Type.String() != "software" {
			t.Errorf("%s: got %+v", objective, got)
		}
	}
}

func TestARegisteredTypeIsUsedAgain(t *testing.T) {
	registry := Register("", Registered{"bookbinding", "Sewing signatures and casing hardbacks", "2026-01-02", "atlas"})
	got := Classify(Target{Objective: "Rebind the atlas, using traditional bookbinding."}, ParseRegistry(registry))
	if got.Type.String() != "bookbinding" {
		t.Errorf("got %+v", got)
	}
}

func TestUnrelatedChineseTargetsGetDifferentValidTypes(t *testing.T) {
	a, b := Classify(Target{Objective: "修一本族谱。"}, nil), Classify(Target{Objective: "学会吹糖人。"}, nil)
	if a.Type.String() == b.Type.String() || !ValidSegment(a.Type.Primary()) || a.Confidence != Low || len(Seed(a.Type.Primary()).Directions("plan")[0].Topics) > 0 {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestSecondTypeNeedsStrongEvidence(t *testing.T) {
	target := Target{Objective: "A booking API.", Details: "Deploy it with Docker."}
	if segment, _, ok := SecondType(target, Type{"software"}); ok {
		t.Errorf("one passing word added %s", segment)
	}
	target.Details += " Provision the VPC and the Kubernetes cluster with Terraform and Helm."
	if segment, why, _ := SecondType(target, Type{"software"}); segment != "infrastructure" || !strings.Contains(why, "Terraform") {
		t.Errorf("got %q: %s", segment, why)
	}
}
