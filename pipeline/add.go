package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/site"
	"github.com/refshelf/refshelf/sanitize"
)

// DefaultCrawlPages is how many pages of a site [Researcher.Add] keeps unless told.
const DefaultCrawlPages = 100

// Pages are written some at a time: each turn at the lock rewrites the tables,
// and no lock may be held during a fetch.
const (
	addBatchPages = 50
	addBatchBytes = 8 << 20
)

// AddRequest names pages, files, folders and sites to keep whole.
type AddRequest struct {
	Sources []string
	// Crawl follows each source's links within its site. A folder is always read whole.
	Crawl bool
	// MaxPages limits each site or folder. With 0, a site has [DefaultCrawlPages] and a folder no limit.
	MaxPages int
	// Scope Deep takes a page's new text even if it is much thinner than the stored one, or quite unlike it.
	Scope   Scope
	Tags    []string
	Domain  string
	TTLDays int
	MaxRisk *sanitize.Risk
}

// AddStatus is what became of one page.
type AddStatus string

// The first three leave the page in the library.
const (
	PageAdded     AddStatus = "added"
	PageUpdated   AddStatus = "updated" // the old version is archived
	PageUnchanged AddStatus = "unchanged"
	PageSkipped   AddStatus = "skipped" // read, and not stored
	PageFailed    AddStatus = "failed"
)

// AddedPage is one page's outcome.
type AddedPage struct {
	URL    string    `json:"url"`
	Status AddStatus `json:"status"`
	Title  string    `json:"title"`
	// Path is the reference, or the first of its Parts.
	Path       string        `json:"path"`
	Parts      []string      `json:"parts"`
	Risk       sanitize.Risk `json:"injection_risk"`
	Reason     string        `json:"reason,omitempty"`
	Suggestion string        `json:"suggestion,omitempty"`
}

// AddReport lists the pages in the order in which they were read.
type AddReport struct {
	Pages []AddedPage `json:"pages"`
	// Left is how many known pages were not read because of the page limit.
	Left int `json:"left"`
	// PassedOver are the files and addresses of a folder or site that were not read.
	PassedOver []PassedOver `json:"passed_over"`
}

// PassedOver is a file or an address that a crawl left out, and why.
type PassedOver = site.Skipped

// Count returns how many pages have one of the statuses.
func (r AddReport) Count(statuses ...AddStatus) int {
	count := 0
	for _, p := range r.Pages {
		if slices.Contains(statuses, p.Status) {
			count++
		}
	}
	return count
}

// Validate reports what is wrong with the request itself. It reads no source.
func (q AddRequest) Validate() error {
	switch {
	case len(q.Sources) == 0:
		return badRequestf("there is nothing to add: name a URL, a file or a folder")
	case q.MaxPages < 0 || q.TTLDays < 0:
		return badRequestf("the page limit and the days until expiry must be positive")
	}
	return Request{Topic: "any", Scope: q.Scope, Sources: q.Sources}.Validate()
}

// Add keeps each page whole, as a reference of its own. A source that fails is in
// the report and stops nothing. The error is the library's or the context's, and
// the report then lists what was stored before it. Add does not commit.
func (r *Researcher) Add(ctx context.Context, request AddRequest) (AddReport, error) {
	a := adding{Researcher: r, request: request, report: AddReport{Pages: []AddedPage{}, PassedOver: []PassedOver{}}, seen: map[string]bool{}, names: map[string]int{}}
	if r.writer == nil {
		return a.report, errNoLibrary
	}
	if err := request.Validate(); err != nil {
		return a.report, err
	}
	if err := r.writer.Check(); err != nil {
		return a.report, err
	}
	var singles []string
	for _, source := range r.take(request.Sources) {
		r.noteNamed(source)
		if !request.Crawl && !fetch.IsFolder(source) {
			singles = append(singles, source)
		} else if err := a.crawl(ctx, source); err != nil {
			return a.report, err
		}
	}
	for sources := range slices.Chunk(singles, 2*fetch.MaxPerHost) {
		if err := a.read(ctx, sources); err != nil {
			return a.report, err
		}
	}
	err := a.flush(ctx)
	return a.report, err
}

// keptPage is a page, and the source as named that led to it.
type keptPage struct {
	*read.Page
	via string
}

// adding is the state of one call of Add.
type adding struct {
	*Researcher
	request AddRequest
	report  AddReport
	seen    map[string]bool
	// names counts the pages that have a title, or a title and a heading or file name.
	names map[string]int

	waiting      []keptPage // read, and not yet written
	waitingBytes int
}

func (a *adding) read(ctx context.Context, sources []string) error {
	pages, failures := make([]*read.Page, len(sources)), make([]error, len(sources))
	var reading errgroup.Group
	for i, source := range sources {
		reading.Go(func() error {
			pages[i], failures[i] = a.pages.ReadScreened(ctx, fetch.Request{URL: source})
			return ctx.Err()
		})
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	for i, source := range sources {
		if failures[i] == nil {
			failures[i] = a.pages.Repeated(source, pages[i])
		}
		if failures[i] != nil {
			a.fail(source, failures[i])
		} else if err := a.keep(ctx, pages[i], source); err != nil {
			return err
		}
	}
	return nil
}

func (a *adding) crawl(ctx context.Context, root string) error {
	limit := a.request.MaxPages
	if limit == 0 && !fetch.IsFolder(root) {
		limit = DefaultCrawlPages
	}
	var writeErr error
	found := 0
	crawled, err := site.ReadAll(ctx, a.pages, root, limit, func(p *read.Page) error {
		found++
		writeErr = a.keep(ctx, p, root)
		return writeErr
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case writeErr != nil:
		return writeErr
	case err != nil:
		a.fail(root, err)
	case found == 0 && len(crawled.Failures) == 0:
		a.fail(root, library.WithHint(errors.New(a.shownSource(root)+": no documents were found there"),
			"Name a folder or site with HTML, Markdown, text, PDF or office files, or name the files themselves."))
	}
	for _, failure := range crawled.Failures {
		a.fail(root, failure)
	}
	a.report.Left += crawled.Left
	for _, skipped := range crawled.Skipped {
		if !a.isInLibrary(skipped.URL) {
			skipped.URL = a.shownSource(skipped.URL)
			a.report.PassedOver = append(a.report.PassedOver, skipped)
		}
	}
	return nil
}

func (a *adding) shownSource(source string) string {
	if path, local := fetch.LocalPath(source); local {
		source = path
	}
	return a.sanitizer.Line(source).String()
}

func (a *adding) fail(source string, err error) {
	if fetchErr, ok := errors.AsType[*fetch.Error](err); ok && fetchErr.URL != "" {
		source = fetchErr.URL
	} else if pageErr, ok := errors.AsType[*read.Error](err); ok {
		source = pageErr.URL
	}
	failed := AddedPage{URL: a.sanitizer.Line(source).String(), Status: PageFailed, Parts: []string{}, Reason: a.sanitizer.Line(err.Error()).String()}
	if hinted, ok := errors.AsType[library.Hinted](err); ok {
		failed.Suggestion = a.sanitizer.Line(hinted.Suggestion()).String()
	}
	a.report.Pages = append(a.report.Pages, failed)
}

func (a *adding) skip(p *read.Page, reason, suggestion string) {
	a.report.Pages = append(a.report.Pages, AddedPage{
		URL: p.URL, Status: PageSkipped, Title: p.Title, Parts: []string{}, Risk: p.Risk, Reason: reason, Suggestion: suggestion,
	})
}

// keep queues a page that via, a source as named, led to.
func (a *adding) keep(ctx context.Context, p *read.Page, via string) error {
	if a.seen[p.URL] || a.isInLibrary(p.URL) && via != p.URL {
		return nil
	}
	a.seen[p.URL] = true
	a.config.Progress(Event{Topic: a.shownSource(via), Activity: fmt.Sprintf("page %d: %s", len(a.seen), p.Title)})
	text := p.Clean.Text.String()
	switch limit := a.request.MaxRisk; {
	case p.Note != "":
		a.skip(p, p.Note, missingProgramHint)
	case strings.TrimSpace(text) == "":
		a.skip(p, a.shownSource(p.URL)+" holds no text", "Check the source with `refshelf fetch`.")
	case limit != nil && p.Risk > *limit:
		a.skip(p, fmt.Sprintf("%s has risk %s, above --max-risk %s", a.shownSource(p.URL), p.Risk, *limit), "See why with `refshelf fetch`, or raise --max-risk.")
	default:
		a.names[p.Title]++
		for _, name := range pathNames(p.URL) {
			a.names[p.Title+"/"+name]++
		}
		a.names[p.Title+": "+ownHeading(p)]++
		a.waiting, a.waitingBytes = append(a.waiting, keptPage{p, via}), a.waitingBytes+len(text)
	}
	if len(a.waiting) >= addBatchPages || a.waitingBytes >= addBatchBytes {
		return a.flush(ctx)
	}
	return nil
}

// isInLibrary keeps a folder that holds the library from feeding it its own files.
func (a *adding) isInLibrary(address string) bool {
	return strings.HasPrefix(address, strings.TrimSuffix(fetch.FileURL(a.library.Root), "/")+"/")
}

func (a *adding) flush(ctx context.Context) error {
	pages := a.waiting
	a.waiting, a.waitingBytes = nil, 0
	if len(pages) == 0 {
		return nil
	}
	additions := make([]write.Addition, len(pages))
	for _, p := range pages {
		p.Title = a.titleOf(p.Page)
	}
	var preparing errgroup.Group
	for i, p := range pages {
		preparing.Go(func() (err error) {
			additions[i], err = a.addition(ctx, p)
			return err
		})
	}
	if err := preparing.Wait(); err != nil {
		return err
	}
	err := a.writer.Group(ctx, func(group *write.Group) error {
		for i, p := range pages {
			receipts, err := group.PutPage(ctx, additions[i])
			if refused(err) {
				a.fail(p.URL, fmt.Errorf("%s: %w", a.shownSource(p.URL), err))
			} else if err != nil {
				return err
			} else {
				a.report.Pages = append(a.report.Pages, addedPage(p.Page, receipts))
			}
		}
		return nil
	})
	if err == nil {
		var uses []ConverterUse
		for _, p := range pages {
			uses = withConverter(uses, p.Format, p.Converter)
		}
		a.noteConverters(ctx, uses)
	}
	return err
}

// titleOf tells pages that share a title apart, by their own headings or else by their paths.
func (a *adding) titleOf(p *read.Page) string {
	if a.names[p.Title] < 2 {
		return p.Title
	}
	own := ownHeading(p)
	if own == "" || a.names[p.Title+": "+own] > 1 {
		names := pathNames(p.URL)
		own = names[max(0, slices.IndexFunc(names, func(name string) bool { return a.names[p.Title+"/"+name] < 2 }))]
	}
	if strings.EqualFold(own, p.Title) {
		return p.Title
	}
	return strings.TrimPrefix(p.Title+": "+own, ": ")
}

// pathNames are what an address may be called: by its file, with its folder, or with its query.
func pathNames(address string) []string {
	page, query, _ := strings.Cut(index.PageKey(address), "?")
	name := extract.Name(page)
	return []string{name, extract.Name(path.Dir(page)) + "/" + name, name + " " + strings.NewReplacer("=", " ", "&", " ").Replace(query)}
}

// ownHeading returns a page's first heading that is not its title.
func ownHeading(p *read.Page) string {
	for line := range markdown.Lines(p.Clean.Text.String()) {
		if line.Level == 0 {
			continue
		}
		if heading := markdown.Plain(markdown.StripAnchors(line.Heading)); heading != p.Title {
			return heading
		}
	}
	return ""
}

// addition stores the page without its anchor marks. Text that was edited is sanitized again.
func (a *adding) addition(ctx context.Context, p keptPage) (write.Addition, error) {
	content, err := a.sanitizer.Document(ctx, markdown.StripAnchors(p.Clean.Text.String()))
	return write.Addition{
		Title: a.sanitizer.Line(p.Title), Content: content, Caller: "library", MovedFrom: p.MovedFrom, AllowThinner: a.request.Scope == Deep,
		Risk: p.Risk, Findings: p.Clean.Findings, OriginalHash: p.Clean.OriginalHash,
		Tags: a.lines(a.request.Tags), Domain: a.sanitizer.Line(a.request.Domain), TTLDays: a.request.TTLDays,
		Provenance: []library.Provenance{{
			URL: p.URL, Tier: string(p.Tier), Via: p.via, ETag: p.ETag, LastModified: p.LastModified, FetchedAt: p.FetchedAt,
			Risk: p.Risk, OriginalHash: p.Clean.OriginalHash, SanitizedHash: p.Clean.SanitizedHash,
		}},
	}, err
}

func addedPage(p *read.Page, receipts []write.Receipt) AddedPage {
	added := AddedPage{URL: p.URL, Status: PageUnchanged, Title: p.Title, Path: receipts[0].Path, Reason: receipts[0].Note}
	for _, receipt := range receipts {
		added.Parts, added.Risk = append(added.Parts, receipt.Path), max(added.Risk, receipt.Risk)
		if receipt.Action != write.Skip && receipt.Action != write.Reverify {
			added.Status = PageUpdated
		}
	}
	switch first := receipts[0]; {
	case first.Action == write.Create:
		added.Status = PageAdded
	case first.Action == write.Skip && first.Note != "":
		added.Status, added.Reason, added.Suggestion = PageSkipped, first.Path+": "+first.Note, changedPageHint
	}
	return added
}
