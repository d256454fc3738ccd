package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
)

// labelledQuestion is answered if any one of its answers appears. Without answers it is off its site's subject.
type labelledQuestion struct {
	Site, Question string
	Answers        []string
}

// goSite stands for Go's standard library, which needs no folder.
const goSite = "go"

func (q labelledQuestion) isAnsweredBy(text string) bool {
	plain := func(text string) string {
		return squeeze(strings.NewReplacer("`", "", `\`, "", "*", "").Replace(markdown.Unlink(text, nil)))
	}
	text = plain(text)
	return slices.ContainsFunc(q.Answers, func(answer string) bool { return strings.Contains(text, plain(answer)) })
}

// outcomes counts how questions ended. sure is a strong answer, or a stored reference.
type outcomes struct{ asked, answered, sure, sureAndRight, off, offButSure, offWithText int }

func (t *outcomes) count(q labelledQuestion, text string, sure bool) {
	add := func(counter *int, holds bool) {
		if holds {
			*counter++
		}
	}
	on, right := len(q.Answers) > 0, q.isAnsweredBy(text)
	add(&t.asked, on)
	add(&t.answered, right)
	add(&t.sure, on && sure)
	add(&t.sureAndRight, right && sure)
	add(&t.off, !on)
	add(&t.offButSure, !on && sure)
	add(&t.offWithText, !on && text != "")
}

func (t outcomes) report(b *bench, sure string, answered, given int) {
	share := func(what string, part, whole, goal int) {
		b.target(what, fmt.Sprintf("%d of %d, %.0f%%", part, whole, 100*float64(part)/float64(max(whole, 1))), fmt.Sprintf("%d%%", goal), 100*part >= goal*whole)
	}
	share("  answered", t.answered, t.asked, answered)
	share("  "+sure, t.sure, t.asked, given)
	share("  right of those", t.sureAndRight, t.sure, 85)
	b.target("  "+sure+" off the subject", fmt.Sprintf("%d of %d; %d with any text", t.offButSure, t.off, t.offWithText), "0", t.offButSure == 0)
}

func questionsSuite(flags *flag.FlagSet) suite {
	files := flags.String("questions", "", "JSON `files` of questions with their answers, separated by commas, for the questions suite")
	overHTTP := flags.Bool("questions-research", true, "also research each question over HTTP, with an empty cache")
	embeddings := flags.String("embeddings", "", "the `address` of an embeddings endpoint for the questions suite")
	return suite{name: "questions", run: func(ctx context.Context, b *bench) error {
		if *files == "" {
			return fmt.Errorf("%w: name the questions with -questions, and their sites with -site", errSkipped)
		}
		for file := range strings.SplitSeq(*files, ",") {
			questions, err := readQuestions(b, file)
			if err == nil {
				err = measureAsking(ctx, b, filepath.Base(file), questions, *embeddings)
			}
			if err == nil && *overHTTP {
				err = measureResearching(ctx, b, questions)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}}
}

// readQuestions returns the questions of a file whose sites were named.
func readQuestions(b *bench, file string) (questions []labelledQuestion, err error) {
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &questions)
	}
	return slices.DeleteFunc(questions, func(q labelledQuestion) bool { return q.Site != goSite && b.sites[q.Site] == "" }), err
}

// measureAsking asks site by site, each with a cache of its own, from which the peer takes the same passages.
func measureAsking(ctx context.Context, b *bench, name string, questions []labelledQuestion, embeddings string) error {
	var ours, plain outcomes
	for _, site := range append(b.sites.names(), goSite) {
		asked := slices.DeleteFunc(slices.Clone(questions), func(q labelledQuestion) bool { return q.Site != site })
		cache := filepath.Join(b.workDir, "cache-"+site)
		if err := askAll(ctx, b, asked, pipeline.Config{Offline: true, CacheDir: cache, ProjectDir: b.workDir, Embeddings: pipeline.Embeddings{URL: embeddings}}, &ours); err != nil {
			return err
		}
		if _, err := exec.LookPath("sqlite3"); err != nil || len(asked) == 0 {
			continue
		}
		table, err := newPassageTable(ctx, cache)
		if err != nil {
			return err
		}
		for _, q := range asked {
			answer, err := table.answer(ctx, q.Question, pipeline.DefaultAskBudget*text.BytesPerToken)
			if err != nil {
				return fmt.Errorf("%q: %w", q.Question, err)
			}
			plain.count(q, answer, false)
		}
	}
	b.out.Printf("%s: ask, on a folder, %d tokens\n", name, pipeline.DefaultAskBudget)
	ours.report(b, "strong", 75, 40)
	b.out.Printf("  answered by plain BM25: %d of %d\n", plain.answered, plain.asked)
	return nil
}

func askAll(ctx context.Context, b *bench, questions []labelledQuestion, config pipeline.Config, t *outcomes) error {
	researcher, err := pipeline.New(nil, config)
	if err != nil {
		return err
	}
	defer researcher.Close()
	for _, q := range questions {
		request := pipeline.AskRequest{Question: q.Question}
		if q.Site != goSite {
			request.Sites = []string{b.sites[q.Site]}
		}
		answer, err := researcher.Ask(ctx, request)
		if err != nil {
			return fmt.Errorf("%q: %w", q.Question, err)
		}
		t.count(q, answer.Text, answer.Confidence == pipeline.Strong)
	}
	return nil
}

func measureResearching(ctx context.Context, b *bench, questions []labelledQuestion) error {
	var t outcomes
	most := 0
	for _, q := range questions {
		text, stored, requests, err := researchQuestion(ctx, b, q)
		if err != nil {
			return fmt.Errorf("%q: %w", q.Question, err)
		}
		t.count(q, text, stored)
		most = max(most, requests)
	}
	b.out.Printf("research --print, over HTTP, with an empty cache\n")
	t.report(b, "stored", 60, 30)
	b.target("  most requests", fmt.Sprint(most), "at most 40", most <= pipeline.MaxRequests)
	return nil
}

// researchQuestion researches a question into a new library, and returns what would be printed.
func researchQuestion(ctx context.Context, b *bench, q labelledQuestion) (text string, stored bool, requests int, err error) {
	folder := filepath.Join(b.workDir, "research-library")
	if err := os.RemoveAll(folder); err != nil {
		return "", false, 0, err
	}
	lib, err := library.Open(folder)
	if err != nil {
		return "", false, 0, err
	}
	request := pipeline.Request{Topic: q.Question}
	config := pipeline.Config{Offline: true, CacheDir: filepath.Join(b.workDir, "cache-"+goSite), ProjectDir: b.workDir}
	site := serveSite(b.sites[q.Site], 0)
	defer site.Close()
	if q.Site != goSite {
		request.Sites, config = []string{site.URL + "/"}, pipeline.Config{AllowHosts: []string{"127.0.0.1"}}
	}
	config.Write.NoCommit = true
	researcher, err := pipeline.New(lib, config)
	if err != nil {
		return "", false, 0, err
	}
	defer researcher.Close()
	report, err := researcher.Run(ctx, []pipeline.Request{request}, pipeline.RunOptions{})
	if err != nil {
		return "", false, 0, err
	}
	researcher.AddText(ctx, &report, true, nil)
	return report.Topics[0].Text, report.Topics[0].Status.Answered(), int(site.requests.Load()), nil
}
