package audit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/site"
)

// report is one advisory, article or feed item. Its text is not sanitized.
type report struct {
	url, title, markdown string
	// given are samples that an API labels as such.
	given []string
}

const (
	maxAPIPages    = 5
	maxLinkedPages = 10
	maxSitePages   = 40
)

// read returns the source's reports that hold one of its keywords.
func (a *auditor) read(ctx context.Context, s source) (reports []report, err error) {
	if s.Type == typeSite {
		// These pages come sanitized, which leaves exactly the samples that the rules miss.
		_, err = site.ReadAll(ctx, a.researcher.Pages(), s.URL, maxSitePages, func(p *read.Page) error {
			reports = append(reports, report{url: p.URL, title: p.Title, markdown: p.Clean.Text.String()})
			return nil
		})
	} else {
		reports, err = a.readAddress(ctx, s)
	}
	reports = slices.DeleteFunc(reports, func(r report) bool {
		return !s.Keywords.match(r.title + "\n" + r.markdown + "\n" + strings.Join(r.given, "\n"))
	})
	return reports, err
}

func (a *auditor) readAddress(ctx context.Context, s source) ([]report, error) {
	request := fetch.Request{URL: s.URL, API: s.Type == typeAPI, Within: s.within}
	if s.Body != "" {
		request.Method, request.Body, request.Header = http.MethodPost, []byte(s.Body), http.Header{"Content-Type": {"application/json"}}
	}
	response, err := a.researcher.Pages().Client().Get(ctx, request)
	if err != nil {
		return nil, err
	}
	text := strings.TrimSpace(text.Decode(response.Body))
	head := text[:min(len(text), 1000)]
	switch {
	case s.Type == typeAPI || s.Type == "" && json.Valid([]byte(text)):
		return a.readAPI(ctx, request, response)
	case s.Type == typeRSS || s.Type == "" && (strings.Contains(head, "<rss") || strings.Contains(head, "<feed")):
		return a.readFeed(ctx, s, response)
	}
	r, err := pageReport(response)
	return []report{r}, err
}

func pageReport(response *fetch.Response) (report, error) {
	document, err := extract.Read(extract.Source{URL: response.URL, ContentType: response.ContentType, Body: response.Body})
	return report{url: response.URL, title: document.Title, markdown: document.Markdown}, err
}

func (a *auditor) readAPI(ctx context.Context, request fetch.Request, response *fetch.Response) (reports []report, err error) {
	for pages := 1; ; pages++ {
		body := []byte(text.Decode(response.Body))
		if !json.Valid(body) {
			return nil, fmt.Errorf("%s did not answer with JSON", withoutQuery(response.URL))
		}
		reports = append(reports, jsonReports(body, withoutQuery(response.URL), 0)...)
		if pages == maxAPIPages || !nextPage(&request, response, body) {
			return reports, nil
		}
		if response, err = a.researcher.Pages().Client().Get(ctx, request); err != nil {
			a.Warn("a later page of reports was not read: " + a.line(err.Error()))
			return reports, nil
		}
	}
}

// nextPage moves a request on by OSV's token or GitHub's Link header, if there is one.
func nextPage(request *fetch.Request, response *fetch.Response, body []byte) bool {
	var reply struct {
		Token json.RawMessage `json:"next_page_token"`
	}
	var query map[string]json.RawMessage
	if json.Unmarshal(body, &reply) == nil && len(reply.Token) > len(`""`) && json.Unmarshal(request.Body, &query) == nil && query != nil {
		query["page_token"] = reply.Token
		request.Body, _ = json.Marshal(query) // it was decoded from JSON
		return true
	}
	for link := range strings.SplitSeq(response.Header.Get("Link"), ",") {
		if address, relation, _ := strings.Cut(link, ";"); strings.Contains(relation, `rel="next"`) {
			request.URL, request.FromPage = resolve(response.URL, strings.Trim(address, " <>")), true
			return true
		}
	}
	return false
}

func resolve(base, link string) string {
	from, err := url.Parse(base)
	if err != nil {
		return base
	}
	if to, err := from.Parse(strings.TrimSpace(link)); err == nil && (to.Scheme == "http" || to.Scheme == "https") {
		return to.String()
	}
	return base
}

// jsonReports finds the objects that hold prose, wherever an API has put them.
func jsonReports(value json.RawMessage, address string, depth int) (reports []report) {
	const deepest = 6
	var children []json.RawMessage
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) == nil {
		if r := objectReport(object, address); r.markdown != "" || len(r.given) > 0 {
			reports, address = append(reports, r), r.url
		}
		for _, key := range slices.Sorted(maps.Keys(object)) {
			children = append(children, object[key])
		}
	} else if json.Unmarshal(value, &children) != nil {
		return nil
	}
	for _, child := range children {
		if depth < deepest {
			reports = append(reports, jsonReports(child, address, depth+1)...)
		}
	}
	return reports
}

func objectReport(object map[string]json.RawMessage, address string) report {
	texts := func(keys string) (values []string) {
		for key := range strings.FieldsSeq(keys) {
			var one string
			var several []string
			if json.Unmarshal(object[key], &one) == nil && one != "" {
				values = append(values, one)
			} else if json.Unmarshal(object[key], &several) == nil {
				values = append(values, several...)
			}
		}
		return values
	}
	r := report{
		url: address, title: cmp.Or(texts("title summary name")...),
		markdown: strings.Join(texts("description details body content text value"), "\n\n"),
		given:    texts("payload payloads sample samples poc proof_of_concept exploit attack"),
	}
	if link := cmp.Or(texts("html_url url link")...); link != "" {
		r.url = resolve(address, link)
	} else if id := cmp.Or(texts("ghsa_id id cve_id")...); id != "" {
		r.url = address + "#" + url.PathEscape(id)
	}
	return r
}

// feedItem is an item of RSS or an entry of Atom.
type feedItem struct {
	Title string `xml:"title"`
	Links []struct {
		Href     string `xml:"href,attr"`
		Relation string `xml:"rel,attr"`
		Text     string `xml:",chardata"`
	} `xml:"link"`
	Encoded     feedText `xml:"encoded"`
	Content     feedText `xml:"content"`
	Description feedText `xml:"description"`
	Summary     feedText `xml:"summary"`
}

type feedText struct {
	Type  string `xml:"type,attr"`
	Text  string `xml:",chardata"`
	Inner string `xml:",innerxml"`
}

func (t feedText) html() string {
	switch t.Type {
	case "xhtml":
		return t.Inner
	case "text":
		return html.EscapeString(t.Text)
	}
	return strings.TrimSpace(t.Text)
}

func (a *auditor) readFeed(ctx context.Context, s source, response *fetch.Response) (reports []report, err error) {
	var feed struct {
		XMLName xml.Name
		Channel []feedItem `xml:"channel>item"`
		Items   []feedItem `xml:"item"`
		Entries []feedItem `xml:"entry"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(response.Body))
	decoder.Strict, decoder.Entity, decoder.CharsetReader = false, xml.HTMLEntity, charset.NewReaderLabel
	if decoder.Decode(&feed) != nil || !slices.Contains([]string{"rss", "feed", "RDF"}, feed.XMLName.Local) {
		return nil, errors.New(withoutQuery(response.URL) + " is not an RSS or Atom feed")
	}
	followed := 0
	for _, item := range slices.Concat(feed.Channel, feed.Items, feed.Entries) {
		r := report{url: withoutQuery(response.URL), title: item.Title}
		linked := false
		for _, link := range item.Links {
			if target := cmp.Or(link.Href, link.Text); target != "" && (link.Relation == "" || link.Relation == "alternate") {
				r.url = resolve(response.URL, target)
				linked = r.url != response.URL
			}
		}
		body := cmp.Or(item.Encoded.html(), item.Content.html(), item.Description.html(), item.Summary.html())
		r.markdown = body
		if strings.Contains(body, "</") {
			document, _ := extract.Read(extract.Source{URL: r.url, ContentType: "text/html; charset=utf-8", Body: []byte("<main>" + body + "</main>")})
			r.markdown = document.Markdown // empty if the item cannot be read, and then its page is tried
		}
		// Many feeds carry only a teaser.
		if linked && followed < maxLinkedPages && len(r.samples()) == 0 && s.Keywords.match(r.title+"\n"+r.markdown) {
			followed++
			r.markdown += "\n\n" + a.linkedText(ctx, r.url)
		}
		reports = append(reports, r)
	}
	return reports, nil
}

func (a *auditor) linkedText(ctx context.Context, address string) string {
	var linked report
	response, err := a.researcher.Pages().Client().Get(ctx, fetch.Request{URL: address, FromPage: true})
	if err == nil {
		linked, err = pageReport(response)
	}
	if err != nil {
		a.Warn("a report was not read: " + a.line(err.Error()))
	}
	return linked.markdown
}
