// Package read reads one source from end to end: it fetches it, converts or
// renders it where that is needed, extracts its content, and sanitizes that.
package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read/browser"
	"github.com/refshelf/refshelf/pipeline/internal/read/convert"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Page is one source, sanitized.
type Page struct {
	URL, Title string
	// Clean is the content as Markdown, in the dialect that package extract describes.
	Clean sanitize.Result
	// Links are for finding other pages. Their text is not sanitized.
	Links []extract.Link
	Tier  trust.Tier
	// Risk is the highest of the findings and the tier's floor.
	Risk               sanitize.Risk
	ETag, LastModified string
	// NotModified answers a conditional request; the page then has no content.
	NotModified bool
	FetchedAt   time.Time
	// MovedFrom is the address that was asked for, if it redirects here for good.
	MovedFrom string
	isHTML    bool

	// Metadata is not sanitized, and is for finding other pages.
	extract.Metadata
	// Rendered is true if it took a browser to read it.
	Rendered bool

	// Note says why the page has little or no content, in a sentence fit for a reference.
	Note string
	// Converter names what turned a file of the Format, such as ".docx", into text.
	Converter, Format string
}

// Options configure a Reader. The zero value is ready to use.
type Options struct {
	// Converters maps a file ending to the command that converts such a file; see convert.Options.
	Converters map[string]string
	// Timeout bounds the parsing of one page, which always gets a second.
	Timeout time.Duration
	// Chromium is the browser's path or name. Empty looks on PATH; "off" renders nothing.
	Chromium string
	// CacheDir keeps the compiled PDF reader. It must not lie in a library.
	CacheDir string
	Warn     func(string)
}

// ConverterInfo describes a converter and says whether it is installed.
type ConverterInfo = convert.Info

// Reader reads pages. It is safe for concurrent use.
type Reader struct {
	client    *fetch.Client
	sanitizer *sanitize.Sanitizer
	converter *convert.Converter
	browser   *browser.Browser
	warn      func(string)
	timeout   time.Duration
	noAnchors bool
	// noBrowser warns once, not for each page of a site.
	noBrowser *sync.Once
	seen      *sightings
}

// NewReader returns a Reader. It starts no program until a page needs one.
func NewReader(c *fetch.Client, s *sanitize.Sanitizer, o Options) *Reader {
	r := &Reader{client: c, sanitizer: s, browser: browser.New(c, o.Chromium), warn: o.Warn, noBrowser: new(sync.Once), seen: new(sightings)}
	r.timeout = max(cmp.Or(o.Timeout, fetch.DefaultTimeout), time.Second)
	if r.warn == nil {
		r.warn = func(string) {}
	}
	r.converter = convert.New(convert.Options{Commands: o.Converters, CacheDir: o.CacheDir})
	return r
}

// Close ends the browser and the PDF reader, if they were started.
func (r *Reader) Close() {
	r.browser.Close()
	r.converter.Close()
}

// WithoutAnchors returns a Reader that leaves the {#anchor} marks out, for text that
// is read and not cited. It shares r's programs, and needs no Close of its own.
func (r *Reader) WithoutAnchors() *Reader {
	plain := *r
	plain.noAnchors = true
	return &plain
}

// With returns a Reader that uses another sanitizer. It shares r's programs, and needs no Close of its own.
func (r *Reader) With(s *sanitize.Sanitizer) *Reader {
	other := *r
	other.sanitizer = s
	return &other
}

// Sanitizer returns the sanitizer that the Reader uses.
func (r *Reader) Sanitizer() *sanitize.Sanitizer { return r.sanitizer }

// Client returns the client that the Reader fetches with.
func (r *Reader) Client() *fetch.Client { return r.client }

// Converters lists the converters, installed or not.
func (r *Reader) Converters() []ConverterInfo { return r.converter.List() }

// Chromium returns the path of the browser that would render pages, or "" if there is none.
func (r *Reader) Chromium() string { return r.browser.Path() }

// Read fetches and decodes a source. Its error is a *fetch.Error, an *Error or the context's.
func (r *Reader) Read(ctx context.Context, request fetch.Request) (*Page, error) {
	response, err := r.client.Get(ctx, request)
	if err != nil {
		return nil, err
	}
	return r.Decode(ctx, response)
}

// Decode makes a Page of bytes already in hand. A file that nothing here can
// read is no error: its Page has a Note and no text.
func (r *Reader) Decode(ctx context.Context, response *fetch.Response) (*Page, error) {
	return r.decode(ctx, response, 0)
}

// decode takes the number of redirects by script that led to the response.
func (r *Reader) decode(ctx context.Context, response *fetch.Response, redirects int) (*Page, error) {
	p := &Page{
		URL: r.sanitizer.Line(cmp.Or(response.Cited, response.URL)).String(), MovedFrom: response.MovedFrom, Tier: response.Tier, Risk: response.Tier.Floor(),
		ETag: r.sanitizer.Line(response.ETag).String(), LastModified: r.sanitizer.Line(response.LastModified).String(),
		NotModified: response.NotModified, FetchedAt: response.FetchedAt,
	}
	if p.NotModified {
		return p, nil
	}
	doc, err := r.extract(ctx, extract.Source{URL: response.URL, ContentType: response.ContentType, Body: response.Body, Include: r.includer(ctx, response.URL)}, p)
	if err == nil && doc.NeedsScript {
		var movedTo string
		if doc, movedTo, err = r.render(ctx, response, doc, p); movedTo != "" {
			return r.follow(ctx, response, movedTo, redirects)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, &Error{URL: p.URL, reason: r.sanitizer.Line(err.Error()).String(), cause: err}
	}
	r.withhold(&doc, response.URL)
	if r.noAnchors {
		doc.Markdown = markdown.StripAnchors(doc.Markdown)
	}
	if p.Clean, err = r.sanitizer.Page(ctx, sanitize.Page{Title: doc.Title, Markdown: doc.Markdown, Hidden: doc.Hidden}); err != nil {
		return nil, err
	}
	p.Title, p.Links, p.Risk = r.sanitizer.Line(doc.Title).String(), doc.Links, max(p.Risk, p.Clean.Risk)
	p.Note, p.Metadata = r.sanitizer.Line(p.Note).String(), doc.Metadata
	return p, nil
}

// withhold takes out of a document the credentials that its server repeats, and makes its links public.
func (r *Reader) withhold(doc *extract.Document, source string) {
	keys := r.client.Keyring()
	hide := keys.Hide(source)
	for i := range doc.Links {
		link := &doc.Links[i]
		if link.URL = keys.TakeLink(link.URL).String(); hide != nil {
			link.Text = hide.Replace(link.Text)
		}
	}
	if hide != nil {
		doc.Title, doc.Markdown = hide.Replace(doc.Title), hide.Replace(doc.Markdown)
	}
}

func (r *Reader) extract(ctx context.Context, source extract.Source, p *Page) (extract.Document, error) {
	format, ending := extract.Detect(source), extract.Extension(source.URL)
	p.isHTML = format == extract.HTML
	switch format {
	case extract.PDF:
		ending = ".pdf"
	case extract.Office:
		ending = extract.OfficeExtension(source)
	}
	if format.IsText() && !r.converter.Configured(ending) {
		return r.extractWithin(ctx, source)
	}
	name := extract.Name(source.URL)
	converted, err := r.converter.Convert(ctx, ending, source.Body)
	if errors.Is(err, convert.ErrNoConverter) {
		p.Note = fmt.Sprintf("Binary file %s skipped — no parser plugin available", name)
		return extract.Document{Title: name}, nil
	}
	if err != nil {
		return extract.Document{}, err
	}
	p.Converter, p.Format = converted.Converter, ending
	doc, err := r.extractWithin(ctx, extract.Source{URL: source.URL, ContentType: converted.ContentType, Body: converted.Body})
	if err == nil && doc.Markdown == "" {
		p.Note = fmt.Sprintf("File %s holds no text — scanned pages and pictures are not read", name)
	}
	return doc, err
}

// extractWithin stops waiting for parsers that can't be interrupted, and keeps
// a fault in one of them to the page that caused it.
func (r *Reader) extractWithin(ctx context.Context, source extract.Source) (extract.Document, error) {
	type result struct {
		doc extract.Document
		err error
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- result{err: fmt.Errorf("its markup made the parser fail: %v", fault)}
			}
		}()
		doc, err := extract.Read(source)
		done <- result{doc, err}
	}()
	select {
	case read := <-done:
		return read.doc, read.err
	case <-ctx.Done():
		return extract.Document{}, ctx.Err()
	case <-time.After(r.timeout):
		return extract.Document{}, fmt.Errorf("its markup was not read within %s, which --timeout sets", r.timeout)
	}
}

// Error is a source that was fetched and could not be read.
type Error struct {
	URL    string
	reason string // sanitized: a converter may quote the file
	cause  error
}

func (e *Error) Error() string {
	if path, ok := fetch.LocalPath(e.URL); ok {
		return path + ": cannot be read: " + e.reason
	}
	return e.URL + ": cannot be read: " + e.reason
}

func (e *Error) Unwrap() error { return e.cause }

// Suggestion is the user's next step.
func (e *Error) Suggestion() string {
	if errors.Is(e.cause, extract.ErrTooDeep) || errors.Is(e.cause, extract.ErrTooRepetitive) || errors.Is(e.cause, extract.ErrTooManyParts) {
		return "use another copy of the page, such as its Markdown source or print version"
	}
	return "check that the file opens in its own program, or save it as PDF, HTML or text"
}
