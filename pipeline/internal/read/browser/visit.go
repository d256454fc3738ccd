package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	cdpfetch "github.com/chromedp/cdproto/fetch"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	renderTimeout = 30 * time.Second
	// A page is taken as it stands once its text has been still for settleTime,
	// or for emptyTime if it has next to none, or after patience whatever it does.
	settleTime = 500 * time.Millisecond
	emptyTime  = 3 * time.Second
	patience   = 15 * time.Second
	enoughText = 100
)

// localOrigin stands in for file:, which would let the browser read the disk itself.
const localOrigin = "https://local.invalid"

// visit is the rendering of one page.
type visit struct {
	client  *fetch.Client
	page    *fetch.Response
	address string // of the page, in the browser
	local   bool

	mu        sync.Mutex
	served    bool // the page itself has been handed over
	frame     string
	requests  int
	pending   int
	readLocal bool
	tier      trust.Tier
	movedTo   string
}

func newVisit(client *fetch.Client, page *fetch.Response) *visit {
	v := &visit{client: client, page: page, address: page.URL, tier: page.Tier}
	if u, err := url.Parse(page.URL); err == nil && u.Scheme == "file" {
		v.address, v.local = localOrigin+u.EscapedPath(), true
	}
	return v
}

func (v *visit) run(tab context.Context) (Rendered, error) {
	if u, err := url.Parse(v.address); err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return Rendered{}, errors.New("it has no web address")
	}
	err := chromedp.Listen(tab, func(event any) {
		switch event := event.(type) {
		case *cdpfetch.EventRequestPaused:
			v.update(func() { v.pending++ })
			go func() {
				defer v.update(func() { v.pending-- })
				v.answer(tab, event)
			}()
		case *cdppage.EventJavascriptDialogOpening:
			go func() {
				_, _ = chromedp.Call(tab, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true})
			}()
		}
	})
	if err != nil {
		return Rendered{}, err
	}
	if _, err := chromedp.Call(tab, cdpfetch.Enable, cdpfetch.EnableParams{}); err != nil {
		return Rendered{}, err
	}
	if _, err := chromedp.Call(tab, cdppage.Navigate, cdppage.NavigateParams{URL: v.address}); err != nil {
		return Rendered{}, err
	}
	if err := v.settle(tab); err != nil {
		return Rendered{}, err
	}
	var rendered Rendered
	if v.update(func() { rendered = Rendered{Tier: v.tier, MovedTo: v.movedTo} }); rendered.MovedTo != "" {
		return rendered, nil
	}
	if rendered.HTML, err = chromedp.Run(tab, chromedp.Evaluate[string](fmt.Sprintf(serializeScript, fetch.MaxBytes))); err != nil {
		return Rendered{}, err
	}
	if len(rendered.HTML) > fetch.MaxBytes {
		return Rendered{}, fmt.Errorf("it grew past the limit of %d MB", fetch.MaxBytes>>20)
	}
	return rendered, nil
}

func (v *visit) update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
}

// settle waits until the page has stopped loading and changing.
func (v *visit) settle(tab context.Context) error {
	started, changed, length := time.Now(), time.Now(), -1
	for time.Since(started) < patience {
		now, err := chromedp.Run(tab, chromedp.Evaluate[int](`document.readyState === "complete" && document.body ? document.body.innerText.length : -1`))
		if tab.Err() != nil {
			return tab.Err()
		}
		busy, moved := err != nil || now < 0, false
		v.update(func() { busy, moved = busy || v.pending > 0, v.movedTo != "" })
		if busy || now != length {
			changed, length = time.Now(), now
		}
		if still := time.Since(changed); moved || still > emptyTime || still > settleTime && length >= enoughText {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil
}

// serializeScript returns the page's HTML with its shadow trees. It first writes
// what the style sheets hide into each element, where the extractor can see it.
const serializeScript = `(() => {
	const roots = [], hidden = [];
	const walk = root => {
		for (const element of root.querySelectorAll("*")) {
			const style = getComputedStyle(element);
			if (style.display === "none" || style.visibility === "hidden" || parseFloat(style.fontSize) < 3 && !element.children.length) hidden.push(element);
			if (element.shadowRoot) { roots.push(element.shadowRoot); walk(element.shadowRoot); }
		}
	};
	if (document.body) walk(document.body);
	for (const element of hidden) element.style?.setProperty("display", "none");
	const page = document.documentElement;
	return ("<!doctype html>" + (page.getHTML ? page.getHTML({shadowRoots: roots}) : page.innerHTML)).slice(0, %d + 1);
})()`
