// Package browser renders pages that are empty without JavaScript, in Chromium.
//
// The browser has no network of its own: it can resolve no name or address.
// Each request that a page makes is paused and answered by the fetch client,
// under its tiers, address guard and limits. What can't be paused, such as a
// WebSocket, fails. Start with [Browser.Render].
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	tabsAtOnce   = 2
	startTimeout = time.Minute
)

// ErrMissing says that no Chromium is installed, or that rendering is off.
var ErrMissing = errors.New("no Chromium was found")

// Rendered is a page after its scripts have run.
type Rendered struct {
	HTML string
	// Tier is the least trusted of the page's and of the data that it loaded.
	Tier trust.Tier
	// MovedTo is set instead where a script went to another page. That page was not requested.
	MovedTo string
}

// Browser starts Chromium for the first page and keeps it until Close. It is safe for concurrent use.
type Browser struct {
	client *fetch.Client
	path   func() string
	tabs   chan struct{}

	mu      sync.Mutex
	running context.Context
	stop    func()
}

// New returns a Browser that runs program, a path or a name. With "" it looks
// for Chromium or Chrome on PATH; with "off" it renders nothing.
func New(client *fetch.Client, program string) *Browser {
	return &Browser{client: client, path: sync.OnceValue(func() string { return locate(program) }), tabs: make(chan struct{}, tabsAtOnce)}
}

// Path is the program that renders, or "" if there is none.
func (b *Browser) Path() string { return b.path() }

func locate(program string) string {
	names := []string{program}
	switch program {
	case "off":
		return ""
	case "":
		names = []string{
			"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome-headless-shell", "msedge",
			"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		}
		if programs := os.Getenv("ProgramFiles"); programs != "" {
			names = append(names, filepath.Join(programs, "Google", "Chrome", "Application", "chrome.exe"))
		}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// Close ends Chromium, if it runs, and removes its profile.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stop != nil {
		b.stop()
		b.running, b.stop = nil, nil
	}
}

// Render runs a fetched page's scripts. The page itself is not fetched again.
func (b *Browser) Render(ctx context.Context, page *fetch.Response) (Rendered, error) {
	if b.path() == "" {
		return Rendered{}, ErrMissing
	}
	select {
	case b.tabs <- struct{}{}:
		defer func() { <-b.tabs }()
	case <-ctx.Done():
		return Rendered{}, ctx.Err()
	}
	running, err := b.start(ctx)
	if err != nil {
		return Rendered{}, err
	}
	// A browser context of its own keeps one site's cookies and storage from the next.
	tab, closeTab := chromedp.NewContext(running, chromedp.WithNewBrowserContext())
	defer closeTab()
	limited, cancel := context.WithTimeout(ctx, renderTimeout)
	defer cancel()
	defer context.AfterFunc(limited, closeTab)()
	rendered, err := newVisit(b.client, page).run(tab)
	if err != nil && limited.Err() != nil {
		return Rendered{}, fmt.Errorf("its scripts were still busy after %s", renderTimeout)
	}
	return rendered, err
}

func (b *Browser) start(ctx context.Context) (context.Context, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running != nil {
		if b.running.Err() == nil {
			return b.running, nil
		}
		b.stop() // it crashed
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(ctx), b.options()...)
	quiet := func(string, ...any) {}
	running, stopBrowser := chromedp.NewContext(allocator, chromedp.WithLogf(quiet), chromedp.WithErrorf(quiet))
	limited, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	keep := context.AfterFunc(limited, stopAllocator)
	err := chromedp.Do(running)
	if !keep() || err != nil {
		stopBrowser()
		stopAllocator()
		return nil, fmt.Errorf("%s did not start: %w", b.path(), errors.Join(err, limited.Err()))
	}
	b.running, b.stop = running, func() {
		// Asked to close, Chromium ends its helpers before its profile is removed.
		closing, cancel := context.WithTimeout(running, 5*time.Second)
		defer cancel()
		_ = chromedp.Cancel(closing)
		stopBrowser()
		stopAllocator()
	}
	return running, nil
}

func (b *Browser) options() []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(b.path()), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck,
		chromedp.WindowSize(1440, 1000), chromedp.StartTimeout(startTimeout),
		// This rule holds for literal addresses too.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("disable-features", "Translate,MediaRouter,OptimizationHints"),
		chromedp.Flag("password-store", "basic"),
		// Chromium's sandbox won't start as root. Everyone else keeps it.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{
		"no-proxy-server", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync",
		"disable-default-apps", "disable-extensions", "disable-breakpad", "disable-dev-shm-usage", "use-mock-keychain", "block-new-web-contents",
		"disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	return options
}
