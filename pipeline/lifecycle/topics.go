package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/typeprofile"
	"github.com/refshelf/refshelf/typeprofile/phrase"
)

// choice is a topic that the run will ask for.
type choice struct {
	topic, why string
	// fallback is tried where the topic finds nothing: the task's own Chinese wording, or a broader topic.
	fallback string
	// subject is the technology that the topic is a part of, or "".
	subject string
	// firm marks a topic that is deferred, never left out, when a run is full.
	firm bool
	// general marks a topic that any task of this type or language would have.
	general bool
}

func (r *run) chooseTopics(ctx context.Context) []choice {
	if len(r.Topics) > 0 {
		return givenTopics(r.Topics)
	}
	named := r.namedTopics()
	if r.Model != nil && r.Phase != PhaseRequirements {
		named = r.modelTopics(ctx, named)
	}
	chosen, leftOut := fit(r.usable(named), r.profileTopics())
	for _, c := range leftOut {
		r.report.LeftOut = append(r.report.LeftOut, c.topic)
	}
	return r.usable(chosen)
}

func givenTopics(topics []string) []choice {
	var choices []choice
	for _, topic := range topics {
		choices = append(choices, choice{topic: topic, why: "it was given as an argument"})
	}
	return choices
}

// usable drops repeats, and whatever the sanitizer or the pipeline would not take as a topic.
func (r *run) usable(choices []choice) []choice {
	var kept []choice
	for _, c := range choices {
		c.topic, c.why = r.line(c.topic), r.line(c.why)
		repeat := slices.ContainsFunc(kept, func(k choice) bool { return query.SameTopic(k.topic, c.topic) })
		if !repeat && !strings.Contains(c.topic, "[REMOVED") && (pipeline.Request{Topic: c.topic}).Validate() == nil {
			kept = append(kept, c)
		}
	}
	return kept
}

// sources returns the task files that bear on the caller: first those to aim at, then the rest.
func (r *run) sources() (aimed, rest []notebook.Source) {
	rest = []notebook.Source{r.task.targetSource()}
	plan := notebook.Source{Name: notebook.PlanFile, Document: r.task.plan, Weight: 0.9}
	switch {
	case r.Caller == Target:
		return nil, rest
	case r.Caller == Exec:
		plan.Weight = 1.6 // the steps say what is being built now
		return r.task.setbacks, append(rest, plan)
	case r.Caller == Plan && !r.isFirstPlan():
		return r.task.setbacks, append(rest, plan)
	}
	return nil, append(rest, plan)
}

func (r *run) isFirstPlan() bool {
	state := r.Notebook.Status.State
	return (state == notebook.Draft || state == notebook.Planning) && !r.Notebook.Has(notebook.PlanFile)
}

func (r *run) collectsTesting() bool { return r.Caller == Verify || r.Caller == Test }

func (r *run) namedTopics() []choice {
	const mostAimed = 3 // for each file
	aimed, rest := r.sources()
	named := notebook.FindTopics(rest, r.Notebook.Language())
	if r.collectsTesting() {
		return testingTopics(named, r.typing.Type.Primary())
	}
	var choices []choice
	for _, source := range aimed {
		topics := notebook.FindTopics([]notebook.Source{source}, named.Language).Topics
		for i, topic := range topics {
			c := choiceOf(topic)
			c.firm = i < mostAimed
			choices = append(choices, c)
		}
	}
	var standards, others []choice
	for _, topic := range named.Topics {
		switch {
		case topic.Kind == notebook.TestTool && r.Caller != Exec: // left to verify
		case topic.Kind == notebook.Language:
			// A whole language is too wide for one reference.
			c := choiceOf(topic)
			c.topic = topic.Text + " coding conventions"
			if r.Caller == Plan || r.Caller == Target {
				c.topic = topic.Text + " project structure"
			}
			c.general = true
			others = append(others, c)
		case topic.Kind == notebook.Standard && r.Caller == Check:
			standards = append(standards, choiceOf(topic))
		default:
			c := choiceOf(topic)
			// Where "systemd job scheduling" finds nothing, systemd must not go unresearched.
			sharesSubject := func(other notebook.Topic) bool { return other.Subject == topic.Subject && other.Text != topic.Text }
			if c.fallback == "" && topic.Subject != topic.Text && topic.Subject != named.Language && !slices.ContainsFunc(named.Topics, sharesSubject) {
				c.fallback = topic.Subject
			}
			others = append(others, c)
		}
	}
	return slices.Concat(choices, standards, others)
}

func choiceOf(topic notebook.Topic) choice {
	c := choice{topic: topic.Text, why: fmt.Sprintf("%s names “%s”", topic.File, topic.Wording), firm: topic.Subject != "" && topic.Kind != notebook.Part, subject: topic.Subject}
	if phrase.HasHan(topic.Wording) && !phrase.HasHan(topic.Text) && !strings.ContainsAny(topic.Wording, " ") {
		c.fallback = topic.Wording
	}
	return c
}

// testingTopics asks for the test tools that the task names, and for how its language and main subjects are tested.
// A story or a film is reviewed, not tested, so its subjects stay as they are.
func testingTopics(named notebook.Named, primary string) []choice {
	const mostSubjects = 4
	var tools, subjects []choice
	if named.Language != "" {
		c := choice{topic: named.Language + " testing", why: "the task's language is " + named.Language, firm: true, subject: named.Language}
		namesTool := slices.ContainsFunc(named.Topics, func(t notebook.Topic) bool { return t.Kind == notebook.TestTool })
		if named.Language == "Python" && !namesTool { // its documentation says "testing" of the interpreter's own suite
			c.topic, c.fallback = "Python unittest", c.topic
		}
		subjects = append(subjects, c)
	}
	reviewed := slices.Contains([]string{"literary", "screenwriting", "video-production"}, primary)
	for _, topic := range named.Topics {
		c := choiceOf(topic)
		switch {
		case topic.Kind == notebook.TestTool:
			c.firm = true
			tools = append(tools, c)
			continue
		case topic.Kind == notebook.Part, topic.Kind == notebook.Language && topic.Text == named.Language:
			continue
		case reviewed:
		case topic.Subject != "" && topic.Subject != named.Language:
			c.topic = topic.Subject + " testing"
		case phrase.HasHan(topic.Text):
			c.topic += "测试"
		case !strings.HasSuffix(topic.Text, "testing"):
			c.topic += " testing"
		}
		if c.fallback != "" && !reviewed {
			c.fallback += "测试"
		}
		c.firm = false
		if len(subjects) <= mostSubjects && !slices.ContainsFunc(subjects, func(s choice) bool { return s.topic == c.topic }) {
			subjects = append(subjects, c)
		}
	}
	return append(tools, subjects...)
}

// modelTopics puts the model's topics first, and keeps the technologies that it passed over.
func (r *run) modelTopics(ctx context.Context, named []choice) []choice {
	const most = 7
	purposes := map[Caller]string{
		Target: "background on its domain", Plan: "architecture, APIs and trade-offs", Exec: "API details and recipes",
		Verify: "test tools and thresholds", Test: "test methods and tools", Check: "standards and benchmarks",
	}
	aimed, rest := r.sources()
	var files []model.Material
	for _, source := range slices.Concat(rest[:1], aimed, rest[1:]) {
		files = append(files, material(source.Name, source.Document))
	}
	topics, err := r.Model.Topics(ctx, files, purposes[r.Caller], most)
	if err != nil {
		r.withoutModel("the topics", err)
		return named
	}
	var choices []choice
	for _, topic := range topics {
		choices = append(choices, choice{topic: topic, why: "the model proposed it"})
	}
	proposed := strings.Join(topics, ", ")
	for _, c := range named {
		if c.firm && phrase.First(proposed, strings.Fields(c.topic)[:1]) == "" {
			c.firm = false
			choices = append(choices, c)
		}
	}
	return choices
}

// profileTopics returns what Phase Intelligence asks for: a list for each type, and one for each addition.
func (r *run) profileTopics() [][]choice {
	phase := r.Caller
	switch r.Caller {
	case Test:
		phase = Verify
	case Target:
		phase = Plan
	}
	asked := func(profile *typeprofile.Profile) (lists [][]choice) {
		for _, direction := range profile.Directions(string(phase)) {
			topics := direction.Topics
			if len(topics) == 0 {
				for _, topic := range notebook.FindTopics([]notebook.Source{{Document: notebook.ParseDocument("## Notes\n" + direction.Text), Weight: 1}}, r.task.named.Language).Topics {
					topics = append(topics, topic.Text)
				}
			}
			var list []choice
			for _, topic := range topics {
				list = append(list, choice{topic: topic, why: fmt.Sprintf("the type profile asks for it in %s", phase), general: true})
			}
			if len(list) > 0 {
				lists = append(lists, list)
			}
		}
		return lists
	}
	lists := asked(r.typing.profile)
	if len(lists) < len(r.typing.Type) {
		for _, segment := range r.typing.Type {
			lists = append(lists, asked(baseProfile(segment))...)
		}
	}
	return lists
}

// fit chooses one run's worth of topics, so that a second run has nothing left
// to do. Each type gets at least one. Only a task that names more technologies
// than a run holds goes over, and those are deferred to the next run.
func fit(named []choice, asked [][]choice) (chosen, leftOut []choice) {
	const mostTypes, leastConcepts, mostTopics = 3, 2, 30
	var firstAsked, moreAsked []choice
	for i, list := range asked {
		if i < mostTypes {
			firstAsked, list = append(firstAsked, list[0]), list[1:]
		}
		moreAsked = append(moreAsked, list...)
	}
	room := pipeline.MaxTopicsPerRun - len(firstAsked)
	for _, c := range named {
		if c.firm {
			room--
		}
	}
	if room < 0 {
		room = leastConcepts
	}
	for _, c := range named {
		switch {
		case len(chosen) == mostTopics || !c.firm && room == 0:
			leftOut = append(leftOut, c)
		case c.firm:
			chosen = append(chosen, c)
		default:
			chosen, room = append(chosen, c), room-1
		}
	}
	chosen = append(chosen, firstAsked...)
	return append(chosen, moreAsked[:max(0, min(len(moreAsked), pipeline.MaxTopicsPerRun-len(chosen)))]...), leftOut
}
