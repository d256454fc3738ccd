package batch

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/refshelf/refshelf/pipeline"
)

// Rewriting the tables and committing cost more as the library grows, so
// neither is done for each topic.
const (
	largestGroup = 256
	// firstGroup is small because a new library has no index until it is written,
	// and until then each topic's check goes through every file.
	firstGroup  = 32
	longestWait = 2 * time.Second // of a topic for others to join its group
	commitEvery = 30 * time.Second
)

// groupWriter stores the topics that reach it at about the same time under one
// lock. Each job waits for its group, and so ends only once its topic is on disk.
type groupWriter struct {
	researcher *pipeline.Researcher
	log        *slog.Logger
	arrivals   chan member
	// hurry reports that nothing more is on its way.
	hurry func() bool
}

type member struct {
	collected pipeline.Collected
	position  int
	alone     bool
	done      chan<- stored
}

type stored struct {
	result pipeline.TopicResult
	err    error
}

func (g *groupWriter) store(ctx context.Context, collected pipeline.Collected, position int, alone bool) (pipeline.TopicResult, error) {
	done := make(chan stored, 1)
	select {
	case g.arrivals <- member{collected, position, alone, done}:
	case <-ctx.Done():
		return pipeline.TopicResult{}, ctx.Err()
	}
	select {
	case s := <-done:
		return s.result, s.err
	case <-ctx.Done():
		return pipeline.TopicResult{}, ctx.Err()
	}
}

// run writes groups until ctx ends.
func (g *groupWriter) run(ctx context.Context) {
	var commitDue <-chan time.Time
	limit := firstGroup
	for {
		select {
		case <-ctx.Done():
			return
		case <-commitDue:
			commitDue = nil
			g.commit(ctx)
		case first := <-g.arrivals:
			var group []member
			for _, m := range g.gather(first, limit) {
				if m.alone {
					g.write(ctx, m)
				} else {
					group = append(group, m)
				}
			}
			g.write(ctx, group...)
			limit = min(2*limit, largestGroup)
			if commitDue == nil {
				commitDue = time.After(commitEvery)
			}
		}
	}
}

// gather returns a group in the order of its batch, whichever host was quicker.
func (g *groupWriter) gather(first member, limit int) []member {
	const lull = 150 * time.Millisecond // longer than the queue takes to hand over a job
	group := []member{first}
	deadline := time.After(longestWait)
	for open := true; open && len(group) < limit; {
		select {
		case m := <-g.arrivals:
			group = append(group, m)
		case <-time.After(lull):
			open = !g.hurry()
		case <-deadline:
			open = false
		}
	}
	slices.SortFunc(group, func(a, b member) int { return cmp.Compare(a.position, b.position) })
	return group
}

func (g *groupWriter) write(ctx context.Context, group ...member) {
	if len(group) == 0 {
		return
	}
	topics := make([]pipeline.Collected, len(group))
	for i, m := range group {
		topics[i] = m.collected
	}
	start := time.Now()
	results, err := g.researcher.Store(ctx, topics...)
	g.log.Debug("group written", "topics", len(group), "took", time.Since(start))
	for i, m := range group {
		if err != nil {
			m.done <- stored{err: err}
		} else {
			m.done <- stored{result: results[i]}
		}
	}
}

// commit only logs a failure: the files are safe, and the next commit takes them along.
func (g *groupWriter) commit(ctx context.Context) {
	result, err := g.researcher.Commit(context.WithoutCancel(ctx))
	if err != nil {
		g.log.Warn("not committed", "error", err)
	} else if result.Hash != "" {
		g.log.Debug("committed", "commit", result.Hash)
	}
}
