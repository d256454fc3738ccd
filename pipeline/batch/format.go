package batch

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch/internal/queue"
	"github.com/refshelf/refshelf/sanitize"
)

// format is the version of a job's payload. In format 1:
//
//	request  a pipeline.Request, as JSON
//	handoff  gzipped JSON: a pipeline.Plan for the fetch stage, a pipeline.Collected for the write stage
//	result   a pipeline.TopicResult, as JSON
//
// A queue stored today must open in every later release. Adding a field needs
// no new format; anything else does, along with a reader for the old one.
// testdata/format-1.json holds jobs that every release has to finish.
const format = 1

// largestHandoff is far above any real one: a stored section is at most 50 KB.
const largestHandoff = 16 << 20

// readable refuses a job whose meaning this release cannot know.
func readable(job queue.Job) error {
	if job.Format > format {
		return fmt.Errorf("a newer refshelf queued this job in format %d, and this one reads up to %d", job.Format, format)
	}
	return nil
}

// pack also keeps the text out of PostgreSQL's JSON, which indexes every value and cannot hold a NUL.
func pack[Handoff pipeline.Plan | pipeline.Collected](handoff Handoff) ([]byte, error) {
	var packed bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // It fails only for an unknown level.
	if err := json.NewEncoder(compressor).Encode(handoff); err != nil {
		return nil, err
	}
	err := compressor.Close()
	return packed.Bytes(), err
}

func unpack[Handoff pipeline.Plan | pipeline.Collected](packed []byte) (handoff Handoff, err error) {
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = json.NewDecoder(io.LimitReader(text, largestHandoff)).Decode(&handoff)
	}
	if err != nil {
		return handoff, fmt.Errorf("the job is damaged: %w", err)
	}
	return handoff, nil
}

// topicOf reads only the topic, which every format has in the same place.
func topicOf(job queue.Job) string {
	var request struct{ Topic string }
	_ = json.Unmarshal(job.Request, &request) // A damaged job is reported without its topic.
	return request.Topic
}

const retryHint = "Run `refshelf batch retry` to queue it again."

// unfinished is the result of a topic that the queue, rather than a source, has let down.
func unfinished(job queue.Job, reason string) pipeline.TopicResult {
	return pipeline.TopicResult{Topic: topicOf(job), Status: pipeline.StatusDeferred, Reason: reason, Suggestion: retryHint}
}

// resultOf gives any job a result: one that has none of its own is deferred.
func resultOf(e queue.Entry) pipeline.TopicResult {
	var result pipeline.TopicResult
	switch e.State {
	case queue.Done:
		if err := json.Unmarshal(e.Result, &result); err != nil {
			return unfinished(e.Job, "its result cannot be read: "+err.Error())
		}
	case queue.Cancelled:
		result = unfinished(e.Job, "cancelled")
	case queue.Abandoned:
		result = unfinished(e.Job, "given up: "+e.LastError)
	default:
		result = pipeline.TopicResult{Topic: topicOf(e.Job), Status: pipeline.StatusDeferred, Reason: e.LastError}
	}
	return result
}

// cleanLine sanitizes a line but keeps runs of spaces, without which a path would not name its file.
func cleanLine(sanitizer *sanitize.Sanitizer, text string) string {
	clean := sanitizer.Line(text).String()
	if clean == strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " ") {
		return text
	}
	return clean
}

// resultsOf returns the entries' results fit to be printed: another machine may have written them.
func resultsOf(entries []queue.Entry) ([]pipeline.TopicResult, error) {
	sanitizer, err := sanitize.New()
	if err != nil {
		return nil, err
	}
	clean := func(texts ...*string) {
		for _, text := range texts {
			*text = cleanLine(sanitizer, *text)
		}
	}
	results := make([]pipeline.TopicResult, len(entries))
	for i, entry := range entries {
		r := resultOf(entry)
		clean(&r.Topic, (*string)(&r.Status), &r.Path, &r.Reason, &r.Suggestion)
		r.Text, r.Sends, r.Withheld = "", nil, ""
		r.Sources = append([]pipeline.SourceResult{}, r.Sources...)
		for j := range r.Sources {
			s := &r.Sources[j]
			clean(&s.URL, (*string)(&s.Tier), (*string)(&s.Outcome), &s.Reason)
		}
		results[i] = r
	}
	return results, nil
}
