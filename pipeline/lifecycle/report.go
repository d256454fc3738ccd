package lifecycle

import (
	"slices"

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

	// summary replaces the usual outcome.
	summary string
	// general are the topics that any task of this type or language would have.
	general []string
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

func (r Report) outcome() string {
	if r.summary != "" && r.Result != pipeline.ResultFailed {
		return r.summary
	}
	// What the profile asks of any task is often not on a named site, and that leaves no gap in this one.
	own := r.Pipeline()
	if r.Result == pipeline.ResultSufficient {
		own.Topics = slices.DeleteFunc(own.Topics, func(t pipeline.TopicResult) bool {
			return t.Status == pipeline.StatusNotFound && slices.Contains(r.general, t.Topic)
		})
	}
	return own.Summary()
}
