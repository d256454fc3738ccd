package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/topic"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/typeprofile"
)

// choice is a topic that the run will ask for.
type choice struct {
	topic, why string
	// fallbacks are tried in turn where the topic finds nothing.
	fallbacks []string
	// product is the technology that the topic is a concept of, if any.
	product string
	// public marks words that a caller gave or that are refshelf's own. All others may hold a private name.
	public bool
	given  bool
}

func givenTopics(topics []string) (choices []choice) {
	for _, text := range topics {
		choices = append(choices, choice{topic: text, why: "it was given as an argument", public: true, given: true})
	}
	return choices
}

func textsOf(choices []choice) (topics []string) {
	for _, c := range choices {
		topics = append(topics, c.topic)
	}
	return topics
}

func choicesOf(topics []topic.Topic) (choices []choice) {
	for _, t := range topics {
		choices = append(choices, choice{topic: t.Text, why: fmt.Sprintf("%s names “%s”", t.File, t.Wording), fallbacks: t.Fallbacks, product: t.Product})
	}
	return choices
}

const testingTopic = "testing"

func (c Caller) collectsTesting() bool { return c == Verify || c == Test }

// chooser picks the topics that the calling phase needs.
type chooser struct {
	*run
	task   task
	typing typing
}

// choose returns the topics, the most relevant first.
func (c chooser) choose(ctx context.Context) ([]choice, error) {
	const mostOwn = 2 * pipeline.MaxTopicsPerRun
	kept, err := c.kept()
	if err != nil || len(c.Topics) > 0 {
		return c.usable(givenTopics(c.Topics)), err
	}
	own := c.usable(slices.Concat(c.aimed(), kept, c.proposed(ctx), c.named()))
	if len(own) > mostOwn {
		own, c.report.LeftOut = own[:mostOwn], textsOf(own[mostOwn:])
	}
	return c.usable(append(own, c.asked()...)), nil
}

// usable drops repeats, and whatever the sanitizer or the pipeline would not take as a topic.
func (c chooser) usable(choices []choice) (kept []choice) {
	for _, each := range choices {
		each.topic, each.why = c.line(each.topic), c.line(each.why)
		repeat := slices.ContainsFunc(kept, func(k choice) bool { return query.SameTopic(k.topic, each.topic) })
		if !repeat && !strings.Contains(each.topic, "[REMOVED") && (pipeline.Request{Topic: each.topic}).Validate() == nil {
			kept = append(kept, each)
		}
	}
	return kept
}

// kept returns the topics that earlier callers gave. Those on testing go into a file of their own, and stay apart.
func (c chooser) kept() (choices []choice, err error) {
	kept, err := c.Notebook.KeptTopics()
	for _, k := range kept {
		if Caller(k.Caller).collectsTesting() == c.Caller.collectsTesting() {
			choices = append(choices, choice{topic: k.Topic, why: "it was given in an earlier call", public: true, given: true})
		}
	}
	return choices, err
}

// aimed returns what the latest setbacks name, for the phases that answer them.
func (c chooser) aimed() []choice {
	if c.Caller != Exec && (c.Caller != Plan || c.Notebook.IsUnplanned()) {
		return nil
	}
	found := topic.Find(c.task.project, slices.Concat(c.task.setbacks, c.task.sources())...)
	return choicesOf(slices.DeleteFunc(found.Topics, func(t topic.Topic) bool { return t.File == notebook.TargetFile || t.File == notebook.PlanFile }))
}

func (c chooser) found() topic.Found {
	if c.Caller == Target {
		return c.task.named
	}
	return c.task.planned
}

// named returns what the target and the plan name. Test tools are left to the phases that use them.
func (c chooser) named() []choice {
	if c.Caller.collectsTesting() {
		return c.tested()
	}
	topics := slices.DeleteFunc(slices.Clone(c.found().Topics), func(t topic.Topic) bool { return c.Caller != Exec && t.Kind == topic.TestTool })
	isFirst := func(t topic.Topic) bool {
		return c.Caller == Check && t.Kind == topic.Standard || c.Caller == Exec && t.File == notebook.PlanFile
	}
	rest := slices.DeleteFunc(slices.Clone(topics), isFirst)
	return choicesOf(append(slices.DeleteFunc(topics, func(t topic.Topic) bool { return !isFirst(t) }), rest...))
}

// tested returns the test tools that the task names, and how its main concepts are tested. A story or a film is not.
func (c chooser) tested() []choice {
	const mostConcepts = 2
	var named, concepts []topic.Topic
	for _, t := range c.found().Topics {
		if t.Kind == topic.TestTool {
			named = append(named, t)
		} else if t.Kind == topic.Concept && !question.IsIdentifier(t.Wording) && len(concepts) < mostConcepts && c.typing.Type.Includes(software) {
			t.Text, t.Product, t.Fallbacks = t.Text+" "+testingTopic, "", slices.Clone(t.Fallbacks)
			for i := range t.Fallbacks {
				t.Fallbacks[i] += " " + testingTopic
			}
			concepts = append(concepts, t)
		}
	}
	return choicesOf(append(named, concepts...))
}

// proposed returns the model's topics.
func (c chooser) proposed(ctx context.Context) (choices []choice) {
	const most = 7
	if c.model == nil || c.Phase == PhaseRequirements {
		return nil
	}
	purposes := map[Caller]string{
		Target: "background on its domain", Plan: "architecture, APIs and trade-offs", Exec: "API details and recipes",
		Verify: "test tools and thresholds", Test: "test methods and tools", Check: "standards and benchmarks",
	}
	var files []model.Material
	for _, source := range slices.Concat(c.task.sources()[:1], c.task.setbacks, c.task.sources()[1:]) {
		files = append(files, material(source.Name, source.Document))
	}
	topics, err := c.model.Topics(ctx, files, purposes[c.Caller], most)
	if err != nil {
		c.withoutModel("the topics", err)
		return nil
	}
	for _, text := range topics {
		choices = append(choices, choice{topic: text, why: "the model proposed it"})
	}
	return choices
}

// asked returns what the profile's Phase Intelligence asks for. Software is too wide a field
// for a phrase such as "testing" to mean anything, so there it is asked of the task's technology.
func (c chooser) asked() (choices []choice) {
	phase := c.Caller
	switch phase {
	case Test:
		phase = Verify
	case Target:
		phase = Plan
	}
	var stock []string
	for _, segment := range c.typing.Type {
		if profile, builtin := typeprofile.Builtin(segment); builtin && segment != software {
			stock = append(stock, c.askedBy(profile, phase)...)
		}
	}
	topics := c.askedBy(c.typing.profile, phase)
	if len(topics) == 0 { // another tool's profile, or one that says nothing of this phase
		for _, segment := range c.typing.Type {
			topics = append(topics, c.askedBy(baseProfile(segment), phase)...)
		}
	}
	if c.Caller.collectsTesting() { // Any task with a technology has to test it.
		topics = append(topics, testingTopic)
	}
	found, why := c.found(), fmt.Sprintf("the type profile asks for it in %s", phase)
	for _, text := range topics {
		isStock := slices.Contains(stock, text)
		switch {
		case isStock || !c.typing.Type.Includes(software) && text != testingTopic || lexicon.HasHan(text) || topic.NamesAny(text):
			choices = append(choices, choice{topic: text, why: why, public: isStock})
		default:
			for _, name := range []string{found.Main(), found.Language} {
				if name != "" && (name == found.Main() || text == testingTopic) {
					choices = append(choices, choice{topic: name + " " + text, why: why})
				}
			}
		}
	}
	return choices
}

func (c chooser) askedBy(profile *typeprofile.Profile, phase Caller) (topics []string) {
	for _, direction := range profile.Directions(string(phase)) {
		if topics = append(topics, direction.Topics...); len(direction.Topics) == 0 {
			topics = append(topics, textsOf(choicesOf(topic.Find(c.task.project, topic.Source{Document: notebook.ParseDocument(direction.Text)}).Topics))...)
		}
	}
	return topics
}
