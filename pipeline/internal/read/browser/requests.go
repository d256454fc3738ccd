package browser

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	cdpfetch "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// maxRequests is how many scripts, style sheets and data files one page may ask for.
const maxRequests = 150

var errDeclined = errors.New("declined")

// reply is the answer to one of a page's requests.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// answer never lets a request continue: it is fulfilled from the fetch client, or fails.
// An error in answering means that the tab has closed.
func (v *visit) answer(tab context.Context, paused *cdpfetch.EventRequestPaused) {
	r, err := v.load(tab, paused)
	if err != nil {
		_, _ = chromedp.Call(tab, cdpfetch.FailRequest, cdpfetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
		return
	}
	fulfil := cdpfetch.FulfillRequestParams{RequestID: paused.RequestID, ResponseCode: int64(r.status), Body: r.body}
	for name, values := range r.header {
		for _, value := range values {
			fulfil.ResponseHeaders = append(fulfil.ResponseHeaders, &cdpfetch.HeaderEntry{Name: name, Value: value})
		}
	}
	_, _ = chromedp.Call(tab, cdpfetch.FulfillRequest, fulfil)
}

func (v *visit) load(ctx context.Context, paused *cdpfetch.EventRequestPaused) (reply, error) {
	address, isLocal := paused.Request.URL, false
	if path, ok := strings.CutPrefix(address, localOrigin+"/"); ok && v.local {
		path, _, _ = strings.Cut(path, "?")
		address, isLocal = "file:///"+path, true
	} else if !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		return reply{}, errDeclined
	}
	isData := false
	switch paused.ResourceType {
	case network.ResourceTypeDocument:
		return v.navigate(string(paused.FrameID), address)
	case network.ResourceTypeXHR, network.ResourceTypeFetch:
		isData = true
	case network.ResourceTypeScript, network.ResourceTypeStylesheet:
	default:
		return reply{}, errDeclined // pictures, fonts and pings hold no text
	}
	declined := false
	v.update(func() {
		v.requests++
		// What a local page has read from the disk must not leave the machine.
		v.readLocal = v.readLocal || isLocal && isData
		declined = v.requests > maxRequests || v.readLocal && !isLocal
	})
	switch {
	case declined:
		return reply{}, errDeclined
	case isLocal:
		return v.loadFile(ctx, address, isData)
	}
	r, err := v.exchange(ctx, paused.Request)
	if err == nil && isData && r.status < http.StatusMultipleChoices {
		tier := v.client.Tier(address)
		v.update(func() {
			if tier.Floor() > v.tier.Floor() {
				v.tier = tier
			}
		})
	}
	return r, err
}

// navigate hands over the page that was fetched, and only notes any other.
func (v *visit) navigate(frame, address string) (reply, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.served {
		v.served, v.frame = true, frame
		text := text.DecodeAs(v.page.Body, v.page.ContentType)
		return reply{http.StatusOK, http.Header{"Content-Type": {"text/html; charset=utf-8"}}, []byte(text)}, nil
	}
	if frame == v.frame && v.movedTo == "" && address != v.page.URL {
		v.movedTo = address
	}
	return reply{}, errDeclined
}

// loadFile serves a local page its scripts and style sheets, and data from its own folder.
func (v *visit) loadFile(ctx context.Context, address string, isData bool) (reply, error) {
	request := fetch.Request{URL: address}
	contentType := map[string]string{".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}[extract.Extension(address)]
	if isData || contentType == "" {
		page, _ := fetch.LocalPath(v.page.URL)
		request.Within = fetch.NewFolder(filepath.Dir(page))
	}
	file, err := v.client.Get(ctx, request)
	if err != nil {
		return reply{status: http.StatusNotFound}, nil
	}
	if contentType == "" {
		contentType = file.ContentType
	}
	return reply{http.StatusOK, http.Header{"Content-Type": {contentType}}, file.Body}, nil
}

// exchange makes one request. A redirect goes back to the browser, so its target is judged afresh.
func (v *visit) exchange(ctx context.Context, asked *network.Request) (reply, error) {
	var body []byte
	for _, entry := range asked.PostDataEntries {
		body = append(body, entry.Bytes...)
	}
	request, err := http.NewRequestWithContext(ctx, asked.Method, asked.URL, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	// Reading a page must change nothing elsewhere; its own site may be queried by POST.
	ownSite := strings.HasPrefix(v.address+"/", request.URL.Scheme+"://"+request.URL.Host+"/")
	if m := asked.Method; m != http.MethodGet && m != http.MethodHead && m != http.MethodOptions && (m != http.MethodPost || !ownSite) {
		return reply{}, errDeclined
	}
	for name, value := range asked.Headers {
		if text, ok := value.(string); ok && (!v.local || name != "Referer") {
			request.Header.Set(name, text)
		}
	}
	response, err := v.client.Transport().RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, body}, err
}
