package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/PuerkitoBio/goquery"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
)

const timingRounds = 3

func extractionSuite(flags *flag.FlagSet) suite {
	perSite := flags.Int("extraction-pages", 100, "pages of each site in the extraction suite, evenly spread (0: all)")
	misses := flags.Bool("extraction-misses", false, "print what refshelf lost or leaked in the extraction suite")
	return suite{name: "extraction", run: func(ctx context.Context, b *bench) error {
		if len(b.sites) == 0 {
			return fmt.Errorf("%w: name documentation sites with -site NAME=FOLDER", errSkipped)
		}
		var rows [][]string
		var totals [2]extractionScore
		for _, name := range b.sites.names() {
			pages, err := samplePages(b.sites[name], *perSite)
			if err != nil {
				return err
			}
			sources, err := sourceWordsKept(b.sites[name])
			if err != nil {
				return err
			}
			if sources.of > 0 {
				b.out.Printf("%s: %s of the %d words in its Markdown and MDX files are kept\n", name, sources, sources.of)
			}
			if len(pages) == 0 {
				b.out.Printf("%s: no HTML of a known generator\n", name)
				continue
			}
			scores, err := scoreExtractors(ctx, pages)
			if err != nil {
				return err
			}
			for i, e := range extractors() {
				rows = append(rows, scores[i].row(name+", "+e.name))
				totals[i].add(scores[i])
			}
			if *misses {
				for _, miss := range scores[0].misses {
					b.out.Println(name + miss)
				}
			}
		}
		if rows == nil {
			return fmt.Errorf("%w: no page is from a known generator", errSkipped)
		}
		ours, peer := totals[0], totals[1]
		b.table([]string{"site, extractor", "pages", "code blocks", "intact", "headings", "kept", "main text kept", "pages leaking navigation", "pages/s"},
			append(rows, ours.row("all, refshelf"), peer.row("all, go-readability")))
		b.target("code blocks intact", ours.code.String(), "at least 99.5%", ours.code.percent() >= 99.5)
		b.target("headings kept", ours.headings.String(), "at least 99%", ours.headings.percent() >= 99)
		b.target("main text kept", ours.words.String()+" of words", "at least 99%", ours.words.percent() >= 99)
		b.target("navigation leaked", ours.leaks.String()+" of pages", "under 2%", ours.leaks.percent() < 2)
		speed := peer.time.Seconds() / ours.time.Seconds()
		b.target("speed", fmt.Sprintf("%.1f times go-readability", speed), "at least 2", speed >= 2)
		return nil
	}}
}

type samplePage struct {
	address *url.URL
	body    []byte
	truth   pageParts
}

// samplePages takes pages at even steps through a site, in order of name.
func samplePages(folder string, most int) ([]samplePage, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".html") {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if most <= 0 || most > len(files) {
		most = len(files)
	}
	var pages []samplePage
	for i := range most {
		file := files[i*len(files)/most]
		body, err := os.ReadFile(filepath.Join(folder, file))
		if err != nil {
			return nil, err
		}
		if truth, ok := groundTruth(body); ok {
			pages = append(pages, samplePage{&url.URL{Scheme: "https", Host: "docs.example", Path: "/" + file}, body, truth})
		}
	}
	return pages, nil
}

// extractor runs on a page, which is timed, and returns how to read its result, which is not.
type extractor struct {
	name string
	run  func(samplePage) func() (pageParts, error)
}

// extractors gives the peer the easier job: it is not asked for Markdown.
func extractors() [2]extractor {
	return [2]extractor{
		{"refshelf", func(p samplePage) func() (pageParts, error) {
			doc, err := extract.Read(extract.Source{URL: p.address.String(), ContentType: "text/html", Body: p.body})
			return func() (pageParts, error) {
				if err != nil {
					return pageParts{}, err
				}
				return markdownParts(markdown.StripAnchors(doc.Markdown))
			}
		}},
		{"go-readability", func(p samplePage) func() (pageParts, error) {
			article, err := readability.FromReader(bytes.NewReader(p.body), p.address)
			return func() (pageParts, error) {
				if err != nil || article.Node == nil {
					return pageParts{}, err
				}
				parts := partsOf(goquery.NewDocumentFromNode(article.Node).Selection)
				// It returns the first heading apart, as the title.
				if len(p.truth.headings) > 0 && strings.Contains(lettersOf(article.Title()), p.truth.headings[0]) {
					parts.headings = append(parts.headings, p.truth.headings[0])
				}
				return parts, nil
			}
		}},
	}
}

// scoreExtractors times the two in turn, and keeps each one's best round.
func scoreExtractors(ctx context.Context, pages []samplePage) ([2]extractionScore, error) {
	var scores [2]extractionScore
	for range timingRounds {
		for i, e := range extractors() {
			runtime.GC()
			started := time.Now()
			for _, p := range pages {
				e.run(p)
			}
			if took := time.Since(started); scores[i].time == 0 || took < scores[i].time {
				scores[i].time = took
			}
		}
		if err := ctx.Err(); err != nil {
			return scores, err
		}
	}
	for i, e := range extractors() {
		for _, p := range pages {
			got, err := e.run(p)()
			if err != nil {
				scores[i].miss(p, "failed", err.Error())
			}
			scores[i].count(p, got)
		}
	}
	return scores, nil
}

type tally struct{ hits, of int }

func (t tally) percent() float64 { return 100 * float64(t.hits) / float64(max(t.of, 1)) }

func (t tally) String() string {
	if t.of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f%%", t.percent())
}

func (t *tally) add(o tally) { t.hits, t.of = t.hits+o.hits, t.of+o.of }

type extractionScore struct {
	code, headings, words, leaks tally
	time                         time.Duration
	misses                       []string
}

func (s *extractionScore) add(o extractionScore) {
	s.code.add(o.code)
	s.headings.add(o.headings)
	s.words.add(o.words)
	s.leaks.add(o.leaks)
	s.time += o.time
}

func (s *extractionScore) miss(p samplePage, kind, text string) {
	s.misses = append(s.misses, fmt.Sprintf("%s: %s: %.100q", p.address.Path, kind, text))
}

func (s *extractionScore) count(p samplePage, got pageParts) {
	kept := func(kind string, want, have []string) tally {
		t := tally{of: len(want)}
		for _, part := range want {
			if at := slices.Index(have, part); at >= 0 {
				have = slices.Delete(have, at, at+1)
				t.hits++
			} else {
				s.miss(p, kind, part)
			}
		}
		return t
	}
	s.code.add(kept("code", p.truth.code, got.code))
	s.headings.add(kept("heading", p.truth.headings, got.headings))
	// Each run of text counts for its words, if it is found whole.
	for _, run := range p.truth.runs {
		words := len(strings.Fields(run))
		if s.words.of += words; strings.Contains(got.text, lettersOf(run)) {
			s.words.hits += words
		} else {
			s.miss(p, "text", run)
		}
	}
	s.leaks.of++
	if at := slices.IndexFunc(p.truth.navigation, func(phrase string) bool { return strings.Contains(got.text, phrase) }); at >= 0 {
		s.leaks.hits++
		s.miss(p, "navigation", p.truth.navigation[at])
	}
}

func (s extractionScore) row(name string) []string {
	return []string{
		name, strconv.Itoa(s.leaks.of), strconv.Itoa(s.code.of), s.code.String(), strconv.Itoa(s.headings.of), s.headings.String(),
		s.words.String(), s.leaks.String(), fmt.Sprintf("%.0f", float64(s.leaks.of)/s.time.Seconds()),
	}
}

// sourceWordsKept counts the words of a site's Markdown files that reading keeps, so that a dropped component shows.
// Not counted are front matter, imports, comments, addresses, a fence's options, the names of tags and keys, and props of one word.
func sourceWordsKept(folder string) (kept tally, err error) {
	markup := regexp.MustCompile(`(?m)\A---\n(?s:.*?)\n---$|^import .* from .*|(?s:<!--.*?-->|\{/\*.*?\*/\})|\]\([^)]*\)|\]:.*|^\s*\x60{3}.*|` +
		`(?:</?|\{\{[<%] */?)[\w.]+|\b(?:class|className|style)="[^"]*"|\w+=(?:"[^" ]*")?|^\s*\w+:(?: true,)?`)
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".md") && !strings.HasSuffix(path, ".mdx") {
			return err
		}
		body, err := os.ReadFile(path)
		doc, _ := extract.Read(extract.Source{URL: "https://docs.example/page" + filepath.Ext(path), Body: body})
		have := map[string]int{}
		for _, word := range words(markdown.Unlink(doc.Markdown, nil)) {
			have[word]++
		}
		for _, word := range words(markup.ReplaceAllString(string(body), " ")) {
			kept.of++
			if have[word]--; have[word] >= 0 {
				kept.hits++
			}
		}
		return err
	})
	return kept, err
}
