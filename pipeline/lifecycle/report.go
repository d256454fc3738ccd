package lifecycle

import (
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/audit"
	"github.com/refshelf/refshelf/typeprofile"
)

// Report is the outcome of a run. Its JSON extends that of a pipeline.Report.
type Report struct {
	Result string  `json:"result"`
	Next   string  `json:"next"`
	Topics []Topic `json:"topics"`
	// Outcome is the result in words, such as "(collected, 3 deferred)".
	Outcome string `json:"outcome"`

	Caller     Caller                 `json:"caller"`
	Scope      pipeline.Scope         `json:"scope"`
	Notebook   string                 `json:"notebook,omitempty"`
	Type       string                 `json:"type,omitempty"`
	Confidence typeprofile.Confidence `json:"confidence,omitempty"`
	Rationale  string                 `json:"rationale,omitempty"`

	// LeftOut are lesser topics that the task's files name, for which the run had no room.
	LeftOut []string `json:"left_out"`
	// LibraryChanges are the entries written since the task last read the library, the latest first.
	LibraryChanges []string `json:"library_changes"`
	// Written are the files changed in the notebook.
	Written []string `json:"written"`
	// Commits are the subjects of the commits made in the notebook's repository.
	Commits []string `json:"commits"`
	// NextPhase is the phase of Target to run once the stages have been read.
	NextPhase string `json:"next_phase,omitempty"`
	// Brief is set where the options ask for one.
	Brief *Brief `json:"brief,omitempty"`
	// Audit is set for the caller audit.
	Audit *audit.Findings `json:"audit,omitempty"`
}

// Topic is a topic's result, with the reason why it was chosen.
type Topic struct {
	pipeline.TopicResult
	Why string `json:"why"`
}

func newReport(options Options) Report {
	return Report{
		Result: pipeline.ResultSufficient, Caller: options.Caller, Scope: pipeline.Gap,
		Topics: []Topic{}, LeftOut: []string{}, LibraryChanges: []string{}, Written: []string{}, Commits: []string{},
	}
}

// Pipeline returns the part of the report that every research has.
func (r Report) Pipeline() pipeline.Report {
	report := pipeline.Report{Result: r.Result, Next: r.Next}
	for _, topic := range r.Topics {
		report.Topics = append(report.Topics, topic.TopicResult)
	}
	return report
}

func (r *Report) addTopics(results []pipeline.TopicResult, why func(place int) string) {
	for i, result := range results {
		r.Topics = append(r.Topics, Topic{result, why(i)})
	}
	r.Result = pipeline.Summarize(results).Result
}

// settle records that the caller has its text, which need not rest on any topic. outcome is for a run that had none.
func (r *Report) settle(outcome string) {
	switch {
	case r.Result == pipeline.ResultFailed:
		r.Result = pipeline.ResultPartial
	case len(r.Topics) == 0 && outcome == "":
		r.Result, r.Outcome = pipeline.ResultPartial, "(nothing collected)"
	case len(r.Topics) == 0:
		r.Result, r.Outcome = pipeline.ResultCollected, outcome
	}
}
