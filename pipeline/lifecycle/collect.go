package lifecycle

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/typeprofile"
)

// answer is a chosen topic and the entry that holds it; path is "" if none does.
type answer struct {
	choice
	path string
}

func (r *run) request(topic string) pipeline.Request {
	request := r.Request
	request.Topic, request.Scope, request.Caller, request.Phase = topic, r.report.Scope, string(r.Caller), string(r.Caller)
	if r.Notebook == nil {
		return request
	}
	request.Notebook, request.Type = r.Notebook.Name, cmp.Or(request.Type, r.typing.Type.String())
	if r.collectsTesting() {
		request.Path = library.ReferencesDir + "/testing-" + library.Slug(typeprofile.FileName(r.typing.Type.Primary())) + ".md"
	}
	return request
}

// collect researches the choices, and notes where the library now holds each.
func (r *run) collect(ctx context.Context, choices []choice) error {
	if r.Caller == Plan && r.isFirstPlan() {
		r.report.Scope = pipeline.Deep
	}
	r.report.Scope = cmp.Or(r.Request.Scope, r.report.Scope)
	for _, c := range choices {
		r.answers = append(r.answers, answer{choice: c})
		if c.general {
			r.report.general = append(r.report.general, c.topic)
		}
	}
	if r.Phase == PhaseRequirements && len(r.Topics) == 0 {
		// Requirements draw on what the library holds already.
		r.report.LeftOut = []string{}
		return r.settle(ctx)
	}

	misses := r.earlierMisses()
	var requests []pipeline.Request
	choices = slices.Clone(choices)
	slices.SortStableFunc(choices, func(a, b choice) int {
		return cmp.Compare(min(0, slices.Index(misses, a.topic)), min(0, slices.Index(misses, b.topic)))
	})
	for _, c := range choices {
		requests = append(requests, r.request(c.topic))
	}
	report, err := r.researcher.Run(ctx, requests, pipeline.RunOptions{DryRun: r.DryRun})
	for i, result := range report.Topics {
		r.report.Topics = append(r.report.Topics, Topic{result, choices[i].why})
	}
	if err == nil && !r.DryRun {
		r.rememberMisses(misses, report)
		err = r.tryFallbacks(ctx, choices)
	}
	r.summarize()
	if err != nil || r.DryRun {
		return err
	}
	return r.settle(ctx)
}

func (r *run) summarize() {
	r.report.Result = pipeline.Summarize(r.report.Pipeline().Topics).Result
	r.wrote = r.wrote || r.report.Result == pipeline.ResultCollected
}

// tryFallbacks asks again, in other words, for what was not found.
func (r *run) tryFallbacks(ctx context.Context, choices []choice) error {
	var requests []pipeline.Request
	var places []int
	for i, c := range choices {
		if c.fallback != "" && r.report.Topics[i].Status == pipeline.StatusNotFound {
			requests, places = append(requests, r.request(c.fallback)), append(places, i)
		}
	}
	report, err := r.researcher.Run(ctx, requests, pipeline.RunOptions{})
	for i, result := range report.Topics {
		if result.Status.Answered() {
			r.report.Topics[places[i]].TopicResult = result
		}
	}
	return err
}

// settle asks the library where each topic now stands. One topic's new reference
// may cover another, and all that follows must rest on what a second run will see.
func (r *run) settle(ctx context.Context) error {
	onlyLooking := len(r.report.Topics) == 0
	for i := range r.answers {
		a := &r.answers[i]
		for _, wording := range []string{a.topic, a.fallback} {
			if wording == "" || a.path != "" {
				continue
			}
			request := r.request(wording)
			request.Scope = pipeline.Gap
			if onlyLooking {
				request.Sources, request.Sites = nil, nil
			}
			plan, err := r.researcher.Gap(ctx, request)
			if err != nil {
				return err
			}
			at := slices.IndexFunc(r.report.Topics, func(t Topic) bool { return t.Topic == plan.Result.Topic && t.Status.Answered() })
			switch {
			case plan.Covered:
				a.topic, a.path = plan.Result.Topic, plan.Result.Path
			case at >= 0:
				a.topic, a.path = plan.Result.Topic, r.report.Topics[at].Path
			}
			if onlyLooking && plan.Covered {
				r.report.Topics = append(r.report.Topics, Topic{plan.Result, a.why})
			}
		}
	}
	return nil
}

func (r *run) missesKey() string { return "not-found-" + r.report.Notebook + "-" + string(r.Caller) }

// earlierMisses are topics that a full run did not find. They go last, or they
// would take up every run and the deferred ones would never get their turn.
func (r *run) earlierMisses() []string {
	remembered, _ := r.memory.Recall(r.missesKey())
	return strings.FieldsFunc(string(remembered), func(c rune) bool { return c == '\n' })
}

func (r *run) rememberMisses(misses []string, report pipeline.Report) {
	if report.Count(pipeline.StatusDeferred) == 0 {
		return
	}
	known := len(misses)
	for _, result := range report.Topics {
		if result.Status == pipeline.StatusNotFound && !slices.Contains(misses, result.Topic) {
			misses = append(misses, result.Topic)
		}
	}
	if len(misses) > known {
		r.memory.Remember(r.missesKey(), []byte(strings.Join(misses, "\n")))
	}
}

// refreshLibrary serves the caller library: the topics given, else those that have expired.
func (r *run) refreshLibrary(ctx context.Context) error {
	if len(r.Topics) > 0 {
		return r.collect(ctx, givenTopics(r.Topics))
	}
	requests, err := r.researcher.Expired(ctx)
	if err != nil {
		return err
	}
	misses := r.earlierMisses()
	slices.SortStableFunc(requests, func(a, b pipeline.Request) int {
		return cmp.Compare(min(0, slices.Index(misses, a.Topic)), min(0, slices.Index(misses, b.Topic)))
	})
	for i := range requests {
		request := &requests[i]
		request.Caller, request.MaxRisk = string(Library), r.Request.MaxRisk
		request.Budget, request.TTLDays = cmp.Or(r.Request.Budget, request.Budget), cmp.Or(r.Request.TTLDays, request.TTLDays)
		if len(r.Request.Sources)+len(r.Request.Sites) > 0 {
			request.Sources, request.Sites = r.Request.Sources, r.Request.Sites
		}
	}
	report, err := r.researcher.Run(ctx, requests, pipeline.RunOptions{DryRun: r.DryRun})
	for _, result := range report.Topics {
		r.report.Topics = append(r.report.Topics, Topic{result, "its reference has expired"})
	}
	r.rememberMisses(misses, report)
	r.summarize()
	return err
}
