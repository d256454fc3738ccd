package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Status is how a topic ended.
type Status string

// The statuses.
const (
	StatusCollected   Status = "collected"
	StatusCovered     Status = "covered"
	StatusDeferred    Status = "deferred"
	StatusUnreachable Status = "unreachable"
	StatusSkipped     Status = "skipped-unreachable"
	StatusNotFound    Status = "not-found"
	StatusRejected    Status = "rejected"
	// StatusGap is only given by a dry run: the topic would be fetched.
	StatusGap Status = "gap"
)

// Answered reports whether the library holds the topic now.
func (s Status) Answered() bool { return s == StatusCollected || s == StatusCovered }

// Outcome is what became of one source.
type Outcome string

// The outcomes.
const (
	OutcomeQuoted      Outcome = "quoted"
	OutcomeUnused      Outcome = "unused" // read, but no passage was chosen
	OutcomeUnchanged   Outcome = "unchanged"
	OutcomeUnreachable Outcome = "unreachable"
	OutcomeRejected    Outcome = "rejected"
	OutcomeTooRisky    Outcome = "too-risky"
	OutcomeSkipped     Outcome = "skipped"
)

// SourceResult reports one source of a topic.
type SourceResult struct {
	URL     string     `json:"url"`
	Tier    trust.Tier `json:"tier"`
	Outcome Outcome    `json:"outcome"`
	Reason  string     `json:"reason,omitempty"`
}

// TopicResult reports one topic.
type TopicResult struct {
	Topic    string  `json:"topic"`
	Status   Status  `json:"status"`
	Coverage float64 `json:"coverage"`
	// Path is the topic's reference. A failed refresh names the one that was kept.
	Path    string         `json:"path"`
	Risk    sanitize.Risk  `json:"injection_risk"`
	Sources []SourceResult `json:"sources"`
	// Reason says why the topic has its status, and Suggestion what to try after a failure.
	Reason     string `json:"reason,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`
	// Text is the reference's Overview or all of it, inside the wrapper; see [Researcher.AddText].
	Text string `json:"text,omitempty"`
	// Sends is what a dry run would send to whom, at most. Withheld says why search services would get nothing.
	Sends    []Disclosure `json:"sends,omitzero"`
	Withheld string       `json:"withheld,omitempty"`
	// Temporary marks a failure that may pass.
	Temporary bool `json:"temporary,omitempty"`
	// RetryAfter is how long a server asked to be left alone.
	RetryAfter time.Duration `json:"-"`
}

// Repeated gives the result of a topic that was asked for again, perhaps in other words.
func (t TopicResult) Repeated(topic string) TopicResult {
	repeat := t
	repeat.Topic, repeat.Sources = topic, []SourceResult{}
	if t.Status == StatusCollected {
		repeat.Status, repeat.Reason = StatusCovered, fmt.Sprintf("the same topic as %q", t.Topic)
	}
	return repeat
}

func newTopicResult(topic string, status Status, reason string) TopicResult {
	return TopicResult{Topic: topic, Status: status, Reason: reason, Sources: []SourceResult{}}
}

// The values of Report.Result.
const (
	ResultCollected         = "collected"
	ResultSufficient        = "sufficient"
	ResultFailed            = "failed"
	ResultObjectiveComplete = "objective-complete"
	// ResultPartial says that nothing was collected, and only some topics are covered.
	ResultPartial = "partial"
	// ResultGaps is only given by a dry run: some topics would be fetched.
	ResultGaps = "gaps"
)

// Report is the outcome of a run.
type Report struct {
	Result string `json:"result"`
	// Next is the lifecycle step that follows; it is empty for a plain topic.
	Next   string        `json:"next"`
	Topics []TopicResult `json:"topics"`
}

// Summarize gives the topics' report. It has failed only if none was covered or collected.
func Summarize(topics []TopicResult) Report {
	report := Report{Result: ResultFailed, Topics: append([]TopicResult{}, topics...)}
	for i := range report.Topics {
		if report.Topics[i].Sources == nil {
			report.Topics[i].Sources = []SourceResult{}
		}
	}
	has := func(status Status) bool {
		return slices.ContainsFunc(topics, func(t TopicResult) bool { return t.Status == status })
	}
	switch {
	case has(StatusGap):
		report.Result = ResultGaps
	case has(StatusCollected):
		report.Result = ResultCollected
	case report.Count(StatusCovered) == len(topics):
		report.Result = ResultSufficient
	case has(StatusCovered):
		report.Result = ResultPartial
	}
	return report
}

// Count returns the number of topics with the status.
func (r Report) Count(status Status) int {
	count := 0
	for _, topic := range r.Topics {
		if topic.Status == status {
			count++
		}
	}
	return count
}

// Err explains a report that has failed, and is nil for any other.
func (r Report) Err() error {
	switch {
	case r.Result != ResultFailed:
		return nil
	case len(r.Topics) == 1:
		return library.WithHint(fmt.Errorf("%q: %s", r.Topics[0].Topic, r.Topics[0].Reason), r.Topics[0].Suggestion)
	}
	return library.WithHint(errors.New("no topic was covered or collected"), "Each topic's result says why.")
}
