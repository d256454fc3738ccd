package read

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read/browser"
)

// render runs the scripts of a page that is empty without them. If that can't be
// done, the page stays as it was fetched and gets a note.
func (r *Reader) render(ctx context.Context, response *fetch.Response, shell extract.Document, p *Page) (doc extract.Document, movedTo string, err error) {
	rendered, err := r.browser.Render(ctx, response)
	switch {
	case ctx.Err() != nil:
		return shell, "", ctx.Err()
	case errors.Is(err, browser.ErrMissing):
		p.Note = fmt.Sprintf("Page %s is empty without JavaScript — no Chromium available to render it", p.URL)
		r.noBrowser.Do(func() {
			r.warn(p.URL + " is empty without JavaScript, and no Chromium was found to render it: install Chromium, or set REFSHELF_CHROMIUM to its path")
		})
		return shell, "", nil
	case err != nil:
		p.Note = fmt.Sprintf("Page %s is empty without JavaScript — Chromium could not render it: %v", p.URL, err)
		r.warn(r.sanitizer.Line(p.Note).String())
		return shell, "", nil
	case rendered.MovedTo != "":
		return shell, rendered.MovedTo, nil
	}
	doc, err = r.extractWithin(ctx, extract.Source{URL: response.URL, ContentType: "text/html; charset=utf-8", Body: []byte(rendered.HTML)})
	doc.Hidden = append(doc.Hidden, shell.Hidden...)
	p.Tier, p.Risk, p.Rendered = rendered.Tier, rendered.Tier.Floor(), true
	// The shell's validators say nothing about the content that its scripts fetch.
	p.ETag, p.LastModified = "", ""
	return doc, "", err
}

// follow treats a script's change of address as any other redirect.
func (r *Reader) follow(ctx context.Context, from *fetch.Response, target string, redirects int) (*Page, error) {
	if redirects >= fetch.MaxRedirects {
		reason := fmt.Sprintf("its scripts redirect more than %d times", fetch.MaxRedirects)
		return nil, &Error{URL: r.sanitizer.Line(from.URL).String(), reason: reason}
	}
	request := fetch.Request{URL: target, FromPage: true}
	if path, local := fetch.LocalPath(from.URL); local {
		request = fetch.Request{URL: target, Within: fetch.NewFolder(filepath.Dir(path))}
	}
	response, err := r.client.Get(ctx, request)
	if err != nil {
		return nil, err
	}
	return r.decode(ctx, response, redirects+1)
}
