package manual

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/site"
	"github.com/refshelf/refshelf/sanitize"
)

// ErrNoDocuments says that a folder or package has nothing to read.
var ErrNoDocuments = errors.New("no documents were found there")

func packageInfo(lead discover.Lead) Info {
	return Info{Key: keyOf(lead.Package, lead.Version, lead.URL), Kind: Package, stamp: lead.Stamp}
}

// HasPackage reports whether [Cache.Package] would not need the lead's Parts.
func (c *Cache) HasPackage(lead discover.Lead) bool {
	m := c.current(packageInfo(lead))
	if m != nil {
		m.Close()
	}
	return m != nil
}

// Package returns the manual of a package that has its Parts, and reads it at first use.
func (c *Cache) Package(ctx context.Context, lead discover.Lead) (*Manual, error) {
	line := func(text string) string { return c.reader.Sanitizer().Line(text).String() }
	info := packageInfo(lead)
	defer c.lock(info)()
	if m := c.current(info); m != nil {
		return m, nil
	}
	info.Name, info.Version, info.Address, info.Read = line(cmp.Or(lead.Package, lead.Title)), line(lead.Version), line(lead.URL), c.Now()
	parts := lead.Parts()
	d := newDraft(info)
	err := c.fill(ctx, d, len(parts), func(i int) (*index.Analysis, error) {
		page, err := c.readPart(ctx, lead, parts[i])
		parts[i].Load = nil // It may hold a copy of the text.
		if err != nil {
			return nil, err
		}
		analysis := analyze(d.dictionary, page, Pin{line(cmp.Or(parts[i].Package, lead.Package)), line(cmp.Or(parts[i].Version, lead.Version))})
		analysis.Uses = parts[i].Uses
		return analysis, nil
	})
	if err != nil {
		return nil, err
	}
	names := []string{info.Name, strings.TrimSuffix(path.Base(deps.WithoutMajor(info.Name)), ".js")}
	d.Subject = slices.Concat(question.Subject(names), question.LanguagesOf(lead.Ecosystem))
	return c.save(d), nil
}

func (c *Cache) readPart(ctx context.Context, lead discover.Lead, part discover.Part) (*read.Page, error) {
	body, contentType, err := part.Load()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", part.URL, err)
	}
	if contentType != "" {
		page, err := c.reader.Decode(ctx, &fetch.Response{URL: part.URL, Status: http.StatusOK, Body: body, ContentType: contentType, Tier: lead.Tier, FetchedAt: c.Now()})
		if err == nil && part.Title != "" {
			page.Title = c.reader.Sanitizer().Line(part.Title).String()
		}
		return page, err
	}
	sanitizer := c.reader.Sanitizer()
	clean, err := sanitizer.Page(ctx, sanitize.Page{Title: part.Title, Markdown: string(body)})
	return &read.Page{URL: sanitizer.Line(part.URL).String(), Title: sanitizer.Line(part.Title).String(), Clean: clean, Tier: lead.Tier, FetchedAt: c.Now()}, err
}

// fill reads count documents on all cores. One that fails is among the draft's problems.
func (c *Cache) fill(ctx context.Context, d *draft, count int, load func(i int) (*index.Analysis, error)) error {
	pages, faults := make([]*index.Analysis, count), make([]error, count)
	var done atomic.Int32
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < count && ctx.Err() == nil; i++ {
		readers.Go(func() error {
			pages[i], faults[i] = load(i)
			c.Progress(d.Name, int(done.Add(1)), count)
			return nil
		})
	}
	_ = readers.Wait() // Each failure is in faults.
	if err := ctx.Err(); err != nil {
		return err
	}
	texts := map[string]bool{}
	for i, page := range pages {
		if faults[i] != nil {
			d.Problems = append(d.Problems, c.reader.Sanitizer().Line(faults[i].Error()).String())
		} else if page != nil && (!texts[page.SanitizedHash] || page.Markdown == "") {
			texts[page.SanitizedHash], d.pages = true, append(d.pages, page)
		} else if page != nil {
			d.skipped[page.URL] = site.SameText
		}
	}
	if len(d.pages) == 0 {
		return cmp.Or(cmp.Or(faults...), library.WithHint(fmt.Errorf("%s: %w", shown(d.Address), ErrNoDocuments),
			"Name a folder or site with HTML, Markdown, text, PDF or office files, or name the files themselves."))
	}
	return nil
}

func shown(address string) string {
	if path, local := fetch.LocalPath(address); local {
		return path
	}
	return address
}

// Folder returns the manual of a folder as it is now. Only the files that have changed are read again.
func (c *Cache) Folder(ctx context.Context, folder string, pin Pin, wanted site.Edition) (*Manual, error) {
	folder = strings.TrimSuffix(folder, "/") + "/"
	within := fetch.NewFolder(folder)
	addresses, skipped, err := site.ListFolder(ctx, c.reader.Client(), within)
	if err != nil {
		return nil, err
	}
	stamps := stampsOf(addresses)
	source := Info{Key: keyOf(folder, pin.Package, pin.Version), Kind: Folder, stamp: keyOf(stamps...) + strconv.Itoa(len(skipped))}
	defer c.lock(source)()
	info := c.editionOf(source, wanted)
	if m := c.current(info); m != nil {
		return m, nil
	}
	info.Address, info.Version, info.Read = c.reader.Sanitizer().Line(folder).String(), pin.Version, c.Now()
	info.Name = cmp.Or(pin.Package, shown(info.Address))
	d := newDraft(info)
	d.meta["stamps"] = strings.Join(stamps, "\n")
	unchanged := c.unchangedIn(info, stamps)
	d.skip(skipped...)
	d.keepEdition(site.Scope(folder), wanted, addresses)
	addresses = slices.DeleteFunc(addresses, func(address string) bool { return d.skipped[address] != "" })
	err = c.fill(ctx, d, len(addresses), func(i int) (*index.Analysis, error) {
		if kept, ok := unchanged[addresses[i]]; ok {
			return kept.analyze(d.dictionary), nil
		}
		page, err := c.reader.Read(ctx, fetch.Request{URL: addresses[i], Within: within})
		if err != nil {
			return nil, err
		}
		return analyze(d.dictionary, page, pin), nil
	})
	if err != nil {
		return nil, err
	}
	d.keepEdition(site.Scope(folder), wanted, nil) // The pages' metadata may tell what their paths did not.
	if c.file(d, source, wanted); len(d.pages) == 0 {
		return nil, fmt.Errorf("%s: %w", shown(folder), ErrNoDocuments)
	}
	if hasFront := d.frontFirst(folder); hasFront || len(d.pages) == 1 {
		d.Subject = question.Subject([]string{pin.Package}, d.pages[0].Title)
	}
	return c.save(d), nil
}

// frontFirst puts a folder's front page first, and then the pages nearest to it. It reports whether there is one.
func (d *draft) frontFirst(folder string) bool {
	depth := func(page *index.Analysis) int {
		relative := strings.ToLower(strings.TrimPrefix(page.URL, folder))
		if strings.HasPrefix(relative, "index.") || strings.HasPrefix(relative, "readme") {
			return -1
		}
		return strings.Count(relative, "/")
	}
	slices.SortStableFunc(d.pages, func(a, b *index.Analysis) int { return depth(a) - depth(b) })
	return depth(d.pages[0]) < 0
}

// stampsOf returns each file's address, size and time, looked up on all cores.
func stampsOf(addresses []string) []string {
	stamps, workers := make([]string, len(addresses)), runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(addresses); i += workers {
				if file, err := os.Stat(fetch.PathOf(addresses[i])); err == nil {
					stamps[i] = fmt.Sprint(addresses[i], " ", file.Size(), " ", file.ModTime().UnixNano())
				}
			}
		})
	}
	group.Wait()
	return stamps
}

// stored is a page as a manual holds it.
type stored struct {
	index.Page
	markdown string
}

func (s stored) analyze(dictionary *index.Dictionary) *index.Analysis {
	analysis := dictionary.Analyze(document.Parse(s.Origin, s.markdown))
	analysis.Notes = s.Notes
	return analysis
}

func (m *Manual) stored() ([]stored, error) {
	pages := make([]stored, m.Shape().Pages)
	for n := range pages {
		pages[n] = stored{*m.Page(n), m.Markdown(n)}
	}
	return pages, m.Err()
}

// unchangedIn returns, by address, the pages of a folder's older manual whose files are as they were.
func (c *Cache) unchangedIn(info Info, stamps []string) map[string]stored {
	old := c.open(info.fileName())
	if old == nil {
		return nil
	}
	defer old.Close()
	pages, err := old.stored()
	if err != nil || old.rules != c.rules() {
		return nil
	}
	before, same := map[string]bool{}, map[string]bool{}
	for stamp := range strings.SplitSeq(old.Meta("stamps"), "\n") {
		before[stamp] = true
	}
	for _, stamp := range stamps {
		address, _, _ := strings.Cut(stamp, " ")
		same[address] = before[stamp]
	}
	unchanged := map[string]stored{}
	for _, page := range pages {
		if same[page.URL] && page.markdown != "" { // An empty one may have lacked a converter.
			unchanged[page.URL] = page
		}
	}
	return unchanged
}

// redraft takes a manual apart, to be added to. Text that older rules sanitized is sanitized again.
func (c *Cache) redraft(ctx context.Context, m *Manual) (*draft, error) {
	pages, err := m.stored()
	if err != nil {
		return nil, err
	}
	d := newDraft(m.Info)
	d.meta["map"] = m.Meta("map")
	d.skip(m.skipped()...)
	d.named = decodeMap(d.meta["map"]).links
	if m.rules != c.rules() && m.Kind != Site {
		d.stamp = "" // Its source is read again when that is at hand.
	}
	if len(pages) == 0 {
		return d, m.Err()
	}
	err = c.fill(ctx, d, len(pages), func(i int) (*index.Analysis, error) {
		page := pages[i]
		if m.rules == c.rules() {
			return page.analyze(d.dictionary), nil
		}
		clean, err := c.reader.Sanitizer().Document(ctx, page.markdown)
		page.markdown, page.Title = clean.Text.String(), c.reader.Sanitizer().Line(page.Title).String()
		analysis := page.analyze(d.dictionary)
		var notes Notes
		_ = json.Unmarshal([]byte(page.Notes), &notes) // Most pages have none.
		notes.Add(clean, analysis.Passages)
		analysis.Notes = notes.encode()
		return analysis, err
	})
	return d, cmp.Or(err, m.Err())
}

// Page returns one page that has been read as a manual. With keep it is cached, so that its ids work later.
func (c *Cache) Page(page *read.Page, pin Pin, keep bool) *Manual {
	d := newDraft(Info{Key: keyOf(page.URL, page.Title), Kind: Page, Name: cmp.Or(pin.Package, page.Title, extract.Name(page.URL)), Version: pin.Version,
		Address: page.URL, Read: page.FetchedAt})
	d.pages = []*index.Analysis{analyze(d.dictionary, page, pin)}
	d.Subject = question.Subject([]string{pin.Package}, page.Title, document.Host(page.URL))
	if keep {
		return c.save(d)
	}
	m, _ := c.inMemory(d)
	return m
}

// Reader returns the reader whose pages may be cached: it knows no library's rules.
func (c *Cache) Reader() *read.Reader { return c.reader }
