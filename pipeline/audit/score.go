package audit

import (
	"context"
	"slices"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize"
)

// TestReport is the outcome of testing rules. It names samples, and never quotes one.
type TestReport struct {
	Builtin []ExampleScore `json:"builtin"`
	Library []Score        `json:"library"`
	// Problems are the rule files and samples that could not be read.
	Problems []string `json:"problems"`
}

// ExampleScore says how a rule does on its own examples.
type ExampleScore struct {
	ID       string `json:"id"`
	Examples int    `json:"examples"`
	// Failures say which examples came out wrong.
	Failures []string `json:"failures"`
}

// Score says how a library's rule does on the corpus of its domain, and on the library.
type Score struct {
	ExampleScore
	Domain  string `json:"domain"`
	Stage   string `json:"stage"`
	Path    string `json:"path"`
	Enabled bool   `json:"enabled"`

	Positives     int `json:"positives"`
	TruePositives int `json:"true_positives"`
	Negatives     int `json:"negatives"`
	// FalsePositives are the negative samples that the rule matches.
	FalsePositives []string `json:"false_positives"`
	// Precision is null for a rule that matches no sample, and Recall where there is no positive one.
	Precision *float64 `json:"precision"`
	Recall    *float64 `json:"recall"`
	// LibraryHits are the entries from which the rule would remove text.
	LibraryHits []string `json:"library_hits"`

	probe *sanitize.Probe
}

// Failures counts the examples that came out wrong and the files that could not be read.
// A low precision is no failure: it is for a person to judge.
func (r TestReport) Failures() int {
	count := len(r.Problems)
	for _, score := range r.Builtin {
		count += len(score.Failures)
	}
	for _, score := range r.Library {
		count += len(score.Failures)
	}
	return count
}

// Test runs the built-in rules on their examples, and scores the library's
// rules of every stage. With ids, it takes only those. It writes nothing.
func Test(ctx context.Context, lib *library.Library, ids ...string) (TestReport, error) {
	report := TestReport{Builtin: []ExampleScore{}, Library: []Score{}, Problems: []string{}}
	sanitizer, err := sanitize.New()
	if err != nil {
		return report, err
	}
	unknown := slices.Clone(ids)
	wanted := func(isNamed func(string) bool) bool {
		unknown = slices.DeleteFunc(unknown, isNamed)
		return len(ids) == 0 || slices.ContainsFunc(ids, isNamed)
	}
	for _, rule := range rules.Builtin() {
		if wanted(func(id string) bool { return id == rule.ID }) {
			score, _, err := scoreExamples(ctx, rule)
			if err != nil {
				return report, err
			}
			report.Builtin = append(report.Builtin, score)
		}
	}
	stored, broken := storedRules(lib)
	for _, file := range broken {
		if wanted(func(id string) bool { return id == library.Stem(file.path) }) {
			report.Problems = append(report.Problems, sanitizer.Line(file.err.Error()).String())
		}
	}
	stored = slices.DeleteFunc(stored, func(rule StoredRule) bool { return !wanted(rule.isNamed) })
	if len(unknown) > 0 {
		return report, unknownRule(unknown[0])
	}
	report.Library, err = scoreRules(ctx, lib, stored, func(problem error) {
		if message := sanitizer.Line(problem.Error()).String(); !slices.Contains(report.Problems, message) {
			report.Problems = append(report.Problems, message)
		}
	})
	return report, err
}

func scoreExamples(ctx context.Context, rule rules.Rule) (ExampleScore, *sanitize.Probe, error) {
	score := ExampleScore{ID: rule.ID, Examples: len(rule.Match) + len(rule.NoMatch), Failures: []string{}}
	probe, err := sanitize.NewProbe(rule)
	if err != nil {
		return score, nil, err
	}
	failures, err := probe.CheckExamples(ctx)
	for _, failure := range failures {
		score.Failures = append(score.Failures, failure.String())
	}
	return score, probe, err
}

func scoreRules(ctx context.Context, lib *library.Library, stored []StoredRule, problem func(error)) ([]Score, error) {
	scores := []Score{}
	corpus := map[[2]string][]corpusFile{}
	samples := func(domain, label string) []corpusFile {
		files, read := corpus[[2]string{domain, label}]
		if !read {
			var err error
			if files, err = readSamples(lib, domain, label); err != nil {
				problem(err)
			}
			corpus[[2]string{domain, label}] = files
		}
		return files
	}
	for _, rule := range stored {
		score := Score{Domain: rule.Domain, Stage: rule.Stage, Path: rule.Path, Enabled: rule.Enabled, LibraryHits: []string{}}
		var err error
		if score.ExampleScore, score.probe, err = scoreExamples(ctx, rule.Rule); err != nil {
			return scores, err
		}
		if err := score.onCorpus(ctx, samples(rule.Domain, positive), samples(rule.Domain, negative)); err != nil {
			return scores, err
		}
		scores = append(scores, score)
	}
	if len(scores) == 0 {
		return scores, nil
	}
	return scores, lib.Walk(ctx, func(file library.File) error {
		data, err := lib.ReadFile(file.Path)
		if err != nil {
			return nil // `library verify` reports entries that cannot be read
		}
		entry := []corpusFile{{file.Path, text.Decode(data)}}
		for i := range scores {
			hits, err := scores[i].matching(ctx, entry)
			if err != nil {
				return err
			}
			scores[i].LibraryHits = append(scores[i].LibraryHits, hits...)
		}
		return nil
	})
}

func (s *Score) onCorpus(ctx context.Context, positives, negatives []corpusFile) error {
	caught, err := s.matching(ctx, positives)
	if err != nil {
		return err
	}
	s.Positives, s.TruePositives, s.Negatives = len(positives), len(caught), len(negatives)
	s.FalsePositives, err = s.matching(ctx, negatives)
	s.Precision, s.Recall = ratio(len(caught), len(caught)+len(s.FalsePositives)), ratio(len(caught), len(positives))
	return err
}

func (s *Score) matching(ctx context.Context, files []corpusFile) ([]string, error) {
	paths := []string{}
	for _, file := range files {
		matched, err := s.probe.Matches(ctx, file.text)
		if err != nil {
			return paths, err
		}
		if matched {
			paths = append(paths, file.path)
		}
	}
	return paths, nil
}

func ratio(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
