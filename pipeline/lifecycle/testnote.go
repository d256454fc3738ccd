package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/internal/lazy"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/typeprofile"
)

// writeTestNote adds a dated file to .test/, unless the last one says the same. It never overwrites one.
func (r *run) writeTestNote(ctx context.Context) error {
	found, err := r.gatherEvidence(ctx)
	if err != nil {
		return err
	}
	kind, parts := "methodology", r.testMethodology
	if r.wantsTools() {
		kind, parts = "tools", r.testTools
	}
	note := fmt.Sprintf("# Test %s: %s\n", kind, r.task.title) + render(parts(found.only(isAboutTesting)), 2)

	suffix := "-research-" + kind + ".md"
	if last := r.Notebook.Newest(notebook.TestDir, suffix); last != "" {
		if text, err := r.Notebook.Read(last); err != nil || text == note {
			return err
		}
	}
	name := notebook.TestDir + "/" + r.date + suffix
	if r.Notebook.Has(name) && r.report.Result != pipeline.ResultCollected {
		return nil // today's note has been edited, and there is no new source to add
	}
	for number := 2; r.Notebook.Has(name); number++ {
		name = fmt.Sprintf("%s/%s.%d%s", notebook.TestDir, r.date, number, suffix)
	}
	return r.write(ctx, collectSubject, notebook.EditText(name, func(old string) string {
		if old != "" {
			return old
		}
		return note
	}))
}

var testingPattern = lazy.Pattern(`(?i)test|assert|\b(?:mock|fixture|coverage|benchmark|fuzz|verif|threshold|toleran)|测试|断言|覆盖率|验证`)

// isAboutTesting keeps a subject's plain overview out of a test note. A topic such as "pytest" or "beta reader" is about testing throughout.
func isAboutTesting(p passage) bool {
	if !strings.HasSuffix(p.topic, " testing") && !strings.HasSuffix(p.topic, "测试") {
		return true
	}
	if p.code {
		return p.named && testingPattern().MatchString(p.label+p.text)
	}
	// `test` in code type is a sample value or a name.
	return p.named && testingPattern().MatchString(p.label+codeSpanPattern().ReplaceAllString(p.text, ""))
}

var codeSpanPattern = lazy.Pattern("`[^`]*`")

func (r *run) standards(label string) []point {
	return fromAdvice(r.advice(typeprofile.VerificationStandards, label))
}

func (r *run) testTools(found evidence) []part {
	var tools []point
	_, files := r.sources()
	for _, topic := range notebook.FindTopics(files, "").Topics {
		if topic.Kind == notebook.TestTool {
			tools = append(tools, point{text: "The task already names " + topic.Text + ".", source: "`" + topic.File + "`"})
		}
	}
	stock := r.advice(typeprofile.VerificationStandards, "Tool")
	if slices.ContainsFunc(stock, func(a advice) bool { return a.trigger != "" }) {
		stock = slices.DeleteFunc(stock, func(a advice) bool { return strings.HasPrefix(a.Text, "The language's") })
	}
	tools = slices.Concat(tools, fromAdvice(stock), fromPassages(found.pick(5, 1, inSection("overview"))))

	asserts := func(p passage) bool {
		return isShortCode(p) && slices.ContainsFunc([]string{"assert", "expect", "t.error", "t.fatal", "should"}, func(call string) bool { return strings.Contains(strings.ToLower(p.text), call) })
	}
	inCI := found.pick(3, 1, mentioning("ci, continuous integration, exit code, exit status, command line, 持续集成"))
	return []part{
		{heading: "Recommended Tools", points: tools},
		{heading: "Assertion Patterns", points: slices.Concat(r.standards("Assertion"), fromPassages(found.pick(3, 1, mentioning("assert, assertion, expect, 断言"))), fromPassages(found.pick(2, 1, asserts)))},
		{heading: "Thresholds & Benchmarks", points: slices.Concat(r.figures(), r.standards("Threshold"),
			fromPassages(found.pick(3, 1, mentioning("threshold, benchmark, coverage, tolerance, percent, 阈值, 覆盖率, 基准"))))},
		{heading: "CI Integration", points: slices.Concat(r.standards("CI"), fromPassages(inCI))},
	}
}

// figures are the target's own thresholds, or the question that it leaves open.
func (r *run) figures() []point {
	if figures := fromTarget("**Measure**: ", r.task.measurable()); len(figures) > 0 {
		return append(figures, r.task.vague()...)
	}
	return append(r.task.vague(), question("which figure must the result meet? The target states none."))
}

func (r *run) testMethodology(found evidence) []part {
	return []part{
		{heading: "Testing Strategy", points: slices.Concat(r.standards("Strategy"), fromPassages(found.pick(4, 1, inSection("overview"))))},
		{heading: "Test Design Patterns", points: slices.Concat(r.standards("Design"),
			fromPassages(found.pick(4, 2, mentioning("fixture, mock, stub, fake, subtest, table, parametrize, setup, set up, test case, isolate, 夹具, 用例"))), fromPassages(found.pick(1, 1, isShortCode)))},
		{heading: "Coverage Standards", points: slices.Concat(r.standards("Coverage"), fromTarget("**Measure**: ", r.task.measurable()), fromTarget("**Show**: ", r.task.unmeasured()),
			fromPassages(found.pick(2, 1, mentioning("coverage, 覆盖率"))))},
		{heading: "Domain-Specific Testing Concerns", points: slices.Concat(r.standards("Concern"),
			fromAdvice(slices.DeleteFunc(r.advice(typeprofile.DomainMethodology, "Risk"), func(a advice) bool { return a.trigger == "" })),
			fromPassages(found.pick(4, 1, isPitfall)), r.task.vague())},
	}
}
