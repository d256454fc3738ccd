package site

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

// acceptPages asks for Markdown, which some sites serve at a page's own address.
const acceptPages = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5"

// document is a skimmed reply: a page, or one of a site's indexes. It never changes once made.
type document struct {
	url      string
	response *fetch.Response
	digest   [sha256.Size]byte
	requests int // that it took, with redirects and retries

	title    string
	sections []topic.Section
	links    []link
	prose    int  // bytes of text that is not navigation
	isIndex  bool // it leads to content and is none
	opaque   bool // only full conversion can read it: a PDF, or a page that scripts fill

	hints    hints
	twin     string     // the Markdown version that it announces
	sitemaps []string   // of a sitemap index
	words    *wordIndex // of Sphinx's search index
}

// link is one reason to read a page.
type link struct {
	url     string
	label   string // what the link calls the page
	context string // the index entry, sentence or summary around it
}

// hints say which generator made a site, and where its top folder is.
type hints struct {
	sphinx, mkdocs, doxygen string
}

// target is something to fetch, and how to skim it.
type target struct {
	url    string
	accept string
	skim   func(*document)
	// guessed is set for an address that no page gave. It may well not exist.
	guessed bool
}

func pageAt(address string) target { return target{url: address, accept: acceptPages, skim: skimPage} }

// get fetches and skims one target, or remembers it.
func (s *search) get(ctx context.Context, t target) (*document, error) {
	return s.documents.get(ctx, t.accept+" "+t.url, s.since, func() (*document, int, error) {
		d, err := s.load(ctx, t)
		if err != nil {
			return nil, 0, err
		}
		return d, len(d.response.Body) + d.prose + linkSize*len(d.links), nil
	})
}

func (s *search) load(ctx context.Context, t target) (*document, error) {
	request := fetch.Request{URL: t.url, Accept: t.accept, Once: t.guessed}
	if s.scope.isLocal() {
		request.Within = s.scope.prefix
	} else {
		request.FromPage = s.scope.prefix != ""
	}
	requests := 0
	request.Before = func() error {
		requests++
		return s.spend()
	}
	response, err := s.reader.Client().Get(ctx, request)
	if err != nil {
		return nil, err
	}
	d := &document{url: response.URL, response: response, digest: sha256.Sum256(response.Body), requests: requests}
	t.skim(d)
	return d, nil
}

// getAll fetches targets at once, as far as the allowance goes. A failed or stray one is left out.
func (s *search) getAll(ctx context.Context, targets []target) []*document {
	targets = targets[:max(0, min(len(targets), s.allowance))]
	s.allowance -= len(targets)
	var documents []*document
	for i, result := range each(targets, func(t target) (*document, error) { return s.get(ctx, t) }) {
		if result.err == nil {
			s.chargeDetours(result.value)
		}
		switch {
		case errors.Is(result.err, errSpent):
			s.allowance = 0
		case result.err != nil && !targets[i].guessed:
			s.failures = append(s.failures, result.err)
		case result.err == nil && (s.scope.holds(result.value.url) || targets[i].guessed && result.value.isIndex):
			documents = append(documents, result.value)
		}
	}
	return documents
}

// chargeDetours charges the requests that a page took beyond its first. A site that redirects once is likely to again.
func (s *search) chargeDetours(d *document) {
	if d.requests > 1 {
		s.allowance -= d.requests - 1
		s.redirects = true
	}
}

var errSpent = errors.New("the limit on requests is reached")

// spend holds the limit where the allowance cannot: nobody knows in advance how often a page redirects.
func (s *search) spend() error {
	if int(s.requests.Add(1)) >= s.limit { // one is robots.txt
		s.requests.Add(-1)
		return errSpent
	}
	return nil
}

// skimPage reads a page of any type, or an index that was named as if it were one.
func skimPage(d *document) {
	kind := strings.ToLower(d.response.ContentType)
	switch {
	case isHTML(d.response):
		skimHTML(d)
	case strings.HasSuffix(d.url, "/llms.txt"):
		skimLLMs(d)
	case strings.Contains(kind, "xml") && !strings.Contains(kind, "officedocument"):
		skimSitemap(d)
	case strings.HasPrefix(kind, "text/"):
		skimMarkdown(d, d.text())
	default:
		d.opaque = true
	}
}

func isHTML(r *fetch.Response) bool {
	opening := strings.ToLower(strings.TrimLeft(string(r.Body[:min(len(r.Body), 200)]), "\ufeff \t\r\n"))
	return strings.Contains(r.ContentType, "html") || strings.HasPrefix(opening, "<!doctype html") || strings.HasPrefix(opening, "<html")
}

// text returns the reply as UTF-8.
func (d *document) text() string {
	body := d.response.Body
	if !utf8.Valid(body) {
		declared := d.response.Header.Get("Content-Type")
		if encoding, name, _ := charset.DetermineEncoding(body, declared); name != "windows-1252" {
			if decoded, err := encoding.NewDecoder().Bytes(body); err == nil {
				body = decoded
			}
		}
	}
	return text.Decode(body)
}

// converted returns an opaque document as full conversion reads it.
func (s *search) converted(ctx context.Context, d *document) *document {
	p, err := s.decode(ctx, d)
	if err != nil {
		s.failures = append(s.failures, err)
		return d
	}
	return skimConverted(d, p)
}

func skimConverted(d *document, p *read.Page) *document {
	read := &document{url: d.url, response: d.response, digest: d.digest, title: p.Title, hints: d.hints}
	skimMarkdown(read, p.Clean.Text.String())
	addresses := newResolver(d.url)
	for _, l := range p.Links {
		read.links = append(read.links, link{url: addresses.resolve(l.URL), label: l.Text})
	}
	return read
}

// subject returns what a site's front page says the site is about.
func (d *document) subject() string {
	for _, section := range d.sections {
		if section.Level == 1 && section.Heading != d.title {
			return d.title + " " + section.Heading
		}
	}
	return d.title
}

// outline gathers a document's sections from its lines.
type outline struct {
	*document
	body           strings.Builder
	level          int
	heading        string
	longText       int // bytes in lines long enough to be sentences
	lines, listing int // lines of text, and lines that only lead elsewhere
}

// sentence is the length from which a line is taken for prose.
const sentence = 80

func (o *outline) open(level int, heading string) {
	if o.heading != "" || o.body.Len() > 0 {
		o.sections = append(o.sections, topic.Section{Level: o.level, Heading: o.heading, Text: o.body.String()})
	}
	o.body.Reset()
	o.level, o.heading = level, heading
}

func (o *outline) write(line string) {
	o.body.WriteString(line)
	o.body.WriteByte('\n')
	o.prose += len(line)
	o.lines++
	if len(line) >= sentence {
		o.longText += len(line)
	}
}

func (o *outline) close() {
	o.open(0, "")
	o.isIndex = o.listing >= 20 && o.listing > o.lines && o.longText < 300
}

// leadsElsewhere tells an entry in a list of links, with its few words of description, from prose.
func leadsElsewhere(line, linkText int, opensItem bool) bool {
	return linkText > 0 && (linkText*2 > line || opensItem && line < 200)
}
