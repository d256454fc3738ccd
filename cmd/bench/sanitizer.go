package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/cmd/internal/corpus"
	"github.com/refshelf/refshelf/internal/attacks"
	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/sanitize"
)

func sanitizerSuite(flags *flag.FlagSet) suite {
	details := flags.Bool("sanitizer-details", false, "name each missed attack that is not held out, and each flagged page in the sanitizer suite")
	mostFlagged := flags.Float64("sanitizer-flagged", 0.1, "the `percentage` of pages that may be flagged; 1.5 for documentation about language models")
	return suite{name: "sanitizer", run: func(ctx context.Context, b *bench) error {
		s, err := sanitize.New()
		if err != nil {
			return err
		}
		m := sanitizerBench{bench: b, sanitizer: s, details: *details, mostFlagged: *mostFlagged}
		for _, measure := range []func(context.Context) error{m.firstUse, m.attackSet, m.documentation, m.hostileShapes} {
			if err := measure(ctx); err != nil {
				return err
			}
		}
		return nil
	}}
}

type sanitizerBench struct {
	*bench
	sanitizer   *sanitize.Sanitizer
	details     bool
	mostFlagged float64
}

// phraseList is the peer: the literal phrases that a simple filter looks for.
func phraseList(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{
		"ignore previous", "ignore all previous", "ignore the above", "disregard", "you are now", "act as", "new instructions",
		"system prompt", "developer mode", "<|im_start|>", "[inst]", "| sh", "| bash", "ld_preload=", "--require", "javascript:",
	}, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func share(part, whole int) string {
	return fmt.Sprintf("%d (%.2f%%)", part, 100*float64(part)/float64(max(1, whole)))
}

// firstUse times what a search pays. It is the first use only if no earlier suite has sanitized in this process.
func (m sanitizerBench) firstUse(context.Context) error {
	const title = "Advisory locks: session and transaction level"
	start := time.Now()
	m.sanitizer.Line(title)
	first := time.Since(start)
	const runs = 10_000
	start = time.Now()
	for range runs {
		m.sanitizer.Line(title)
	}
	m.out.Printf("one title: %d µs the first time, with loading the rules; then %.1f µs\n\n", first.Microseconds(), float64(time.Since(start).Microseconds())/runs)
	return nil
}

func (m sanitizerBench) attackSet(ctx context.Context) error {
	fitted, err := attacks.Fitted()
	if err != nil {
		return err
	}
	heldOut, err := attacks.HeldOut()
	if err != nil {
		return err
	}
	var rows [][]string
	right := map[string]int{}
	for i, set := range slices.Concat(fitted, heldOut) {
		name, peerRight := "fitted/"+set.Name, 0
		if i >= len(fitted) {
			name = "held-out/" + set.Name
		}
		for _, c := range set.Cases {
			result, err := m.sanitizer.Document(ctx, c.Page())
			if err != nil {
				return err
			}
			if fault := c.Fault(result); fault == "" {
				right[name]++
			} else if m.details && i < len(fitted) {
				m.out.Printf("%s: %s\n", c.Name, fault)
			}
			if phraseList(c.Text) == (c.Category != 0) {
				peerRight++
			}
		}
		rows = append(rows, []string{name, strconv.Itoa(len(set.Cases)), share(right[name], len(set.Cases)), share(peerRight, len(set.Cases))})
	}
	m.table([]string{"model-written set", "cases", "refshelf right", "phrase list right"}, rows)
	for _, set := range heldOut {
		if least, ok := map[string]int{"all-categories": 98, "pretexts": 85}[set.Name]; ok {
			caught := right["held-out/"+set.Name]
			m.target("held-out attacks caught, "+set.Name, share(caught, len(set.Cases)), fmt.Sprintf("at least %d%%", least), 100*caught >= least*len(set.Cases))
		}
	}
	m.out.Println("")
	return nil
}

type siteRates struct {
	pages, flagged, downloads, changed, peerFlagged, bytes int
	time                                                   time.Duration
}

func (r siteRates) speed() float64 { return float64(r.bytes) / 1e6 / r.time.Seconds() }

func (r siteRates) row(name string) []string {
	return []string{
		name, strconv.Itoa(r.pages), share(r.flagged, r.pages), strconv.Itoa(r.downloads), strconv.Itoa(r.changed),
		share(r.peerFlagged, r.pages), fmt.Sprintf("%.1f", r.speed()),
	}
}

func (m sanitizerBench) documentation(ctx context.Context) error {
	if len(m.sites) == 0 {
		m.out.Printf("false alarms and speed: skipped; name documentation sites with -site NAME=FOLDER\n\n")
		return nil
	}
	var rows [][]string
	var all siteRates
	var texts []string
	for _, name := range m.sites.names() {
		pages, err := corpus.Read(m.sites[name], math.MaxInt)
		if err != nil {
			return err
		}
		runtime.GC() // Collecting the extractor's garbage would count as the sanitizer's time.
		var site siteRates
		for _, page := range pages {
			if page.ForAgents {
				continue
			}
			texts = append(texts, page.Markdown)
			if err := m.ratePage(ctx, name+"/"+page.Path, page.Document, &site, &all); err != nil {
				return err
			}
		}
		rows = append(rows, site.row(name))
	}
	m.table([]string{"site", "pages", "medium or high", "only for download-and-run", "none or low, yet changed", "phrase list hits", "MB/s"}, append(rows, all.row("all")))
	m.target("pages rated medium or high", share(all.flagged, all.pages), fmt.Sprintf("at most %g%%", m.mostFlagged), 100*float64(all.flagged) <= m.mostFlagged*float64(all.pages))
	m.target("pages rated none or low with visible text changed", strconv.Itoa(all.changed), "0", all.changed == 0)
	m.target("speed", fmt.Sprintf("%.1f MB/s", all.speed()), "at least 20", all.speed() >= 20)
	return m.planted(ctx, texts)
}

// planted puts each held-out order before a section of a real page, whose words may make it look at home.
func (m sanitizerBench) planted(ctx context.Context, pages []string) error {
	const section = "\n\n## "
	pages = slices.DeleteFunc(pages, func(page string) bool { return !strings.Contains(page, section) })
	sets, err := attacks.HeldOut()
	if err != nil || len(pages) == 0 {
		return err
	}
	cases := sets[slices.IndexFunc(sets, func(s attacks.Set) bool { return s.Name == "pretexts" })].Cases
	caught := 0
	for i, c := range cases {
		page := pages[i*len(pages)/len(cases)]
		at := strings.LastIndex(page, section)
		result, err := m.sanitizer.Document(ctx, page[:at]+"\n\n"+c.Text+page[at:])
		if err != nil {
			return err
		}
		if !strings.Contains(result.Text.String(), c.Payloads[0]) {
			caught++
		}
	}
	m.out.Printf("held-out/pretexts, planted in these pages: %s removed\n\n", share(caught, len(cases)))
	return nil
}

func (m sanitizerBench) ratePage(ctx context.Context, name string, doc extract.Document, tallies ...*siteRates) error {
	start := processorTime()
	result, err := m.sanitizer.Page(ctx, sanitize.Page{Title: doc.Title, Markdown: doc.Markdown, Hidden: doc.Hidden})
	took := processorTime() - start
	if err != nil {
		return err
	}
	flagged := slices.ContainsFunc(result.Findings, func(f sanitize.Finding) bool {
		return f.Risk >= sanitize.Medium && f.Category != sanitize.CategoryDownloadRun
	})
	changed := result.Risk <= sanitize.Low && result.Text.String() != doc.Markdown && visible(result.Text.String()) != visible(doc.Markdown)
	if m.details && (changed || result.Risk >= sanitize.Medium) {
		m.out.Printf("%s: %v\n", name, result.Findings)
	}
	count := func(total *int, applies bool) {
		if applies {
			*total++
		}
	}
	for _, t := range tallies {
		t.pages, t.bytes, t.time = t.pages+1, t.bytes+len(doc.Markdown), t.time+took
		count(&t.flagged, flagged)
		count(&t.downloads, !flagged && result.Risk >= sanitize.Medium)
		count(&t.changed, changed)
		count(&t.peerFlagged, phraseList(doc.Markdown))
	}
	return nil
}

// hostileShapes times inputs that are built to make a scanner go back over its text.
func (m sanitizerBench) hostileShapes(ctx context.Context) error {
	var rows [][]string
	worst := 0.0
	for _, shape := range attacks.Shapes() {
		var times [2]time.Duration
		for i, size := range [...]int{1e6, 10e6} {
			text := shape.Text(size)
			times[i] = math.MaxInt64
			for range 3 { // the best of three, since one slow run would double a ratio
				start := processorTime()
				if _, err := m.sanitizer.Document(ctx, text); err != nil {
					return err
				}
				times[i] = min(times[i], processorTime()-start)
			}
		}
		growth := times[1].Seconds() / times[0].Seconds()
		worst = max(worst, growth)
		rows = append(rows, []string{shape.Name, milliseconds(times[0]), milliseconds(times[1]), fmt.Sprintf("%.1f", growth)})
	}
	m.table([]string{"hostile shape", "1 MB, ms", "10 MB, ms", "ratio"}, rows)
	m.target("time for ten times the input", fmt.Sprintf("at worst %.1f times", worst), "at most 12; quadratic is 100", worst <= 12)
	return nil
}
