package queue

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// Stage is one step of a topic's way through the queue.
type Stage string

// The stages, in order. Fetch is the one that needs no library.
const (
	Check Stage = "check"
	Fetch Stage = "fetch"
	Write Stage = "write"
)

// Stages returns every stage, in order.
func Stages() []Stage { return []Stage{Check, Fetch, Write} }

// Job is what is stored for one topic. Its JSON is an on-disk format: a later
// release may add a field, but never rename one or change its type.
type Job struct {
	// Format is the version of Request, Handoff and Result, which this package does not read.
	Format int    `json:"format"`
	Batch  string `json:"batch" river:"unique"`
	// Key is the same for two jobs that would do the same work.
	Key string `json:"key" river:"unique"`
	// Host names the hosts that the job will ask, as far as they are known beforehand.
	Host string `json:"host"`
	// Position orders a batch's report.
	Position int `json:"position"`
	// Attempts is how often a stage is tried before a passing fault counts as a failure.
	Attempts int             `json:"attempts"`
	Request  json.RawMessage `json:"request"`
	// Handoff is what the stage before left for this one.
	Handoff []byte `json:"handoff,omitempty"`
	// Result is set once the topic has come to an end, good or bad.
	Result json.RawMessage `json:"result,omitempty"`

	// pause is the least wait before the next attempt. It is not stored.
	pause time.Duration
}

// Kind is River's name for these jobs.
func (Job) Kind() string { return "refshelf_topic" }

// BatchID stands for a batch's name where only a few letters fit.
type BatchID string

// IDOf returns the ID of the batch with this name.
func IDOf(batch string) BatchID {
	sum := sha256.Sum256([]byte(batch))
	return BatchID(hex.EncodeToString(sum[:8]))
}

func (b BatchID) queueName(stage Stage) string {
	return "refshelf_" + string(stage) + "_" + string(b)
}

func splitQueueName(name string) (batch BatchID, stage Stage, ours bool) {
	rest, ours := strings.CutPrefix(name, "refshelf_")
	first, second, _ := strings.Cut(rest, "_")
	return BatchID(second), Stage(first), ours
}

func activeStates() []rivertype.JobState {
	return []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
		rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}
}

// lostAttempts is how often a job may take its worker down with it before it is given up.
const lostAttempts = 20

func insertion(job Job, stage Stage) river.InsertManyParams {
	return river.InsertManyParams{Args: job, InsertOpts: &river.InsertOpts{
		Queue:       IDOf(job.Batch).queueName(stage),
		MaxAttempts: job.Attempts + lostAttempts,
		UniqueOpts:  river.UniqueOpts{ByArgs: true, ByState: activeStates()},
	}}
}
