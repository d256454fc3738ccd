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
		small, large := filepath.Join(scratch, "small.html"), filepath.Join(scratch, "large.html")
		for path, size := range map[string]int{small: 1 << 20, large: 10 << 20} {
			if err := os.WriteFile(path, []byte(manualOfSize(size)), 0o644); err != nil {
				return err
			}
		}
		shelf := filepath.Join(scratch, "library")
		for _, command := range [][]string{{"fetch"}, {"research", "--no-commit", "widget retry policy", "--source"}} {
			var times [2]time.Duration
			var memory [2]int64
			for i, page := range []string{small, large} {
				samples := make([]time.Duration, *runs)
				for run := range samples {
					if err := os.RemoveAll(shelf); err != nil {
						return err
					}
					line := append(append([]string{refshelf, "--library", shelf}, command...), page)
					if samples[run], memory[i], err = runMeasured(ctx, line...); err != nil {
						return err
					}
				}
				times[i] = median(samples)
			}
			b.table([]string{command[0], "ms", "MB"}, [][]string{
				{"1 MB page", milliseconds(times[0]), fmt.Sprint(memory[0] >> 20)},
				{"10 MB page", milliseconds(times[1]), fmt.Sprint(memory[1] >> 20)},
			})
			slower, larger := float64(times[1])/float64(times[0]), float64(memory[1])/float64(memory[0])
			b.target(command[0]+", ten times the page", fmt.Sprintf("%.1f times the time, %.1f times the memory", slower, larger),
				"at most 12", slower <= 12 && larger <= 12)
			b.out.Println("")
		}
		return nil
	}}
}

// manualOfSize is one HTML page of prose, code and tables. Every fiftieth section is on retry policies.
func manualOfSize(size int) string {
	var page strings.Builder
	page.WriteString("<!doctype html><title>Widget manual</title><main><h1>Widget manual</h1>")
	for n := 0; page.Len() < size; n++ {
		subject := corpusWord(n%5000) + " " + corpusWord(n%777)
		if n%50 == 0 {
			subject = corpusWord(n%5000) + " retry policy"
		}
		fmt.Fprintf(&page, `<section id="s%[1]d"><h2>The %[2]s</h2>
<p>The %[2]s is chosen when the client is made, and holds for all %[1]d calls that it sends. See <a href="#s%[3]d">the section before</a> for <code>Option%[1]d</code>.</p>
<pre><code class="language-go"><span>client</span> := widget.New(widget.Option%[1]d(%[1]d))
defer client.Close()</code></pre>
<table><tr><th>Setting<th>Default<tr><td>limit<td>%[1]d<tr><td>wait<td>%[3]d ms</table></section>
`, n, subject, n-1)
	}
	return page.String()
}
