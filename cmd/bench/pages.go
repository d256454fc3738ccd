package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// pagesSuite measures how time and memory grow with the size of one page.
func pagesSuite(flags *flag.FlagSet) suite {
	runs := flags.Int("pages-runs", 3, "runs of each command and size in the pages suite")
	return suite{name: "pages", run: func(ctx context.Context, b *bench) error {
		refshelf, err := b.refshelf(ctx)
		if err != nil {
			return err
		}
		scratch, err := os.MkdirTemp(b.workDir, "pages")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		shelf := filepath.Join(scratch, "library")
		fetch, research := []string{"fetch"}, []string{"research", "--no-commit", "widget retry policy", "--source"}
		var rows [][]string
		worstTime, worstMemory := 0.0, 0.0
		for _, trial := range []struct {
			ending  string
			command []string
		}{{"html", research}, {"html", fetch}, {"md", fetch}, {"mdx", fetch}, {"adoc", fetch}, {"rst", fetch}, {"ipynb", fetch}, {"yaml", fetch}} {
			var times [2]time.Duration
			var memory [2]int64
			page := filepath.Join(scratch, "manual."+trial.ending)
			for i, size := range []int{1 << 20, 10 << 20} {
				if err := os.WriteFile(page, []byte(manualOfSize(trial.ending, size)), 0o644); err != nil {
					return err
				}
				samples := make([]time.Duration, *runs)
				for run := range samples {
					if err := os.RemoveAll(shelf); err != nil {
						return err
					}
					line := append(append([]string{refshelf, "--library", shelf}, trial.command...), page)
					if samples[run], memory[i], err = runMeasured(ctx, line...); err != nil {
						return err
					}
				}
				times[i] = median(samples)
			}
			rows = append(rows, []string{trial.command[0] + " ." + trial.ending, milliseconds(times[0]), fmt.Sprint(memory[0] >> 20), milliseconds(times[1]), fmt.Sprint(memory[1] >> 20)})
			worstTime, worstMemory = max(worstTime, float64(times[1])/float64(times[0])), max(worstMemory, float64(memory[1])/float64(memory[0]))
		}
		b.table([]string{"command, format", "1 MB: ms", "MB", "10 MB: ms", "MB"}, rows)
		b.target("ten times the page", fmt.Sprintf("at worst %.1f times the time, %.1f times the memory", worstTime, worstMemory), "at most 12", worstTime <= 12 && worstMemory <= 12)
		return nil
	}}
}

const sampleProse = "The %[2]s is chosen when the client is made, and holds for all %[1]d calls that it sends."

// manualForms give each format's opening, its section, and its end. A section takes its number, its subject and the number before.
var manualForms = map[string][3]string{
	"html": {"<!doctype html><title>Widget manual</title><main><h1>Widget manual</h1>", `<section id="s%[1]d"><h2>The %[2]s</h2>
<p>` + sampleProse + ` See <a href="#s%[3]d">the section before</a> for <code>Option%[1]d</code>.</p>
<pre><code class="language-go"><span>client</span> := widget.New(widget.Option%[1]d(%[1]d))
defer client.Close()</code></pre>
<table><tr><th>Setting<th>Default<tr><td>limit<td>%[1]d<tr><td>wait<td>%[3]d ms</table></section>
`},
	"md":    {"# Widget manual\n", "\n## The %[2]s\n\n" + sampleProse + " See [the *last* section](#s%[3]d).\n\n```go\nclient := widget.New(%[1]d)\n```\n\n| Setting | Default |\n|---|---|\n| wait | %[3]d ms |\n"},
	"mdx":   {"# Widget manual\n", "\n## The %[2]s\n\n<ParamField query=\"wait\" type=\"integer\" default=\"%[3]d\">\n  " + sampleProse + "\n</ParamField>\n\n<Code code={`widget.New(%[1]d)`} />\n"},
	"adoc":  {"= Widget manual\n", "\n== The %[2]s\n\n" + sampleProse + " See <<s%[3]d,the last section>>.\n\n[source,go]\n----\nclient := widget.New(%[1]d)\n----\n"},
	"rst":   {"Widget manual\n=============\n", "\nThe %[2]s\n--------\n\n" + sampleProse + " See :ref:`s%[3]d`::\n\n    client := widget.New(%[1]d)\n"},
	"ipynb": {`{"cells": [`, `{"cell_type": "markdown", "source": ["## The %[2]s\n", "` + sampleProse + `"]}, {"cell_type": "code", "source": "widget.new(%[3]d)"},`, `{}]}`},
	"yaml":  {"openapi: 3.1.0\npaths:\n", "  /widgets/%[1]d:\n    get:\n      description: " + sampleProse + "\n      parameters: [{name: wait, in: query, schema: {default: %[3]d}}]\n"},
}

// manualOfSize is one page of prose, code and tables. Every fiftieth section is on retry policies.
func manualOfSize(ending string, size int) string {
	var page strings.Builder
	form := manualForms[ending]
	page.WriteString(form[0])
	for n := 0; page.Len() < size; n++ {
		subject := corpusWord(n%5000) + " " + corpusWord(n%777)
		if n%50 == 0 {
			subject = corpusWord(n%5000) + " retry policy"
		}
		fmt.Fprintf(&page, form[1], n, subject, n-1)
	}
	return page.String() + form[2]
}
