package read

import (
	"context"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/rules"
)

// A wall is a reply of status 200 that is not the page: a bot check, a login form, a "not found".

const (
	// fewLines is the size, in bytes, of a page that has no room for anything but its message.
	fewLines = 400
	// longestWall is the size, in bytes, of a wall with all its help, offers and small print.
	longestWall = 8 * words.Short
	// fewLinks is fewer than a site's navigation has.
	fewLinks = 10
	// manyAddresses is how many pages of different names must have one text for that to be a wall.
	manyAddresses = 3
	// impossibleName is asked for, to see what a site says of a page that it does not have.
	impossibleName = "no-such-page-5f0c2a9e71"
	saysSo         = `it is a bot check, a call to log in or a "not found"`
	sameAsMissing  = "an address that cannot exist gives the same text"
	// wallMemory is how long what was seen of a site is believed.
	wallMemory = 10 * time.Minute
)

// sightings is what a Reader has lately seen of sites.
type sightings struct {
	mutex  sync.Mutex
	since  time.Time
	names  map[[2]string][]string // by host and text
	probes map[string]*probe      // by a site's top folder
}

// probe is the reply to an address that cannot exist. Its page is nil where the site admits that.
type probe struct {
	mutex sync.Mutex
	done  bool
	page  *Page
}

func (s *sightings) lock() (unlock func()) {
	s.mutex.Lock()
	if time.Since(s.since) > wallMemory {
		s.since, s.names, s.probes = time.Now(), map[[2]string][]string{}, map[string]*probe{}
	}
	return s.mutex.Unlock
}

var wallPhrases, wallTitles, loginWords = rules.SiteWords("walls"), rules.SiteWords("titles of walls"), rules.SiteWords("words of logging in")

// spelled gives a text as the word lists spell their phrases.
func spelled(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(text, "’", "'"))), "_")
}

var quotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[\"“`][^\"“”`\n]*[\"”`]") })

// signsOfWall counts what speaks for a wall in a page of any length. A page about walls quotes their words, which do not count.
func (p *Page) signsOfWall(text string) (signs int) {
	title := strings.NewReplacer(" - ", "|", "...", "|").Replace(p.Title)
	parts := strings.FieldsFunc(title, func(r rune) bool { return strings.ContainsRune("|:·–—…!", r) })
	phrases := wallPhrases.CountIn(spelled(quotation().ReplaceAllString(p.Title+" "+text, " ")))
	for _, sign := range []bool{
		p.PasswordField || p.Gated,
		slices.ContainsFunc(parts, func(part string) bool { return wallTitles.Has(spelled(part)) }),
		phrases > 0, phrases > 2,
		p.PasswordField && loginWords.CountIn(spelled(text)) > 0,
	} {
		if sign {
			signs++
		}
	}
	return signs
}

// leadsNowhere reports a page that lacks the navigation of its site.
func (p *Page) leadsNowhere(asked *url.URL) bool {
	return len(slices.DeleteFunc(slices.Clone(p.Links), func(l extract.Link) bool {
		return !strings.Contains(l.URL, "://"+asked.Host+"/")
	})) < fewLinks
}

// ReadScreened is [Reader.Read] and [Reader.Screen].
func (r *Reader) ReadScreened(ctx context.Context, request fetch.Request) (*Page, error) {
	p, err := r.Read(ctx, request)
	if err == nil {
		err = r.Screen(ctx, request, p)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Screen returns an error of the kind fetch.Wall if the page that a request gave is one. For a
// doubtful page it makes one more request, once for each site, under the request's own Before.
// Call [Reader.Repeated] too, when the pages that are read together have all been screened.
func (r *Reader) Screen(ctx context.Context, request fetch.Request, p *Page) error {
	asked, err := url.Parse(request.URL)
	if err != nil || !strings.HasPrefix(p.URL, "http") || p.NotModified || p.Converter != "" {
		return nil
	}
	text := p.Prose()
	isShort := len(text) < words.Short && !strings.Contains(text, "```")
	led := !strings.HasPrefix(index.PageKey(p.URL), index.PageKey(request.URL))
	signs, isFlat := 0, false
	if p.isHTML && len(text) < longestWall && !strings.Contains(text, "```") {
		signs, isFlat = p.signsOfWall(text), strings.Count(text, "\n#") < 2
	}
	switch {
	case p.PasswordField && (isShort && (len(text) < 2*fewLines || len(p.Links) < fewLinks) || led && len(text) < 3*words.Short):
		return fetch.WallAt(request.URL, "it asks for a password")
	case isShort && len(text) < fewLines && wallPhrases.CountIn(spelled(p.Title+" "+text)) > 0,
		signs > 2 && isFlat, signs > 1 && p.leadsNowhere(asked):
		return fetch.WallAt(request.URL, saysSo)
	case p.Note != "", !isShort && !led && !isFlat && signs == 0, !p.isHTML && len(text) > fewLines/2:
		return nil
	}
	if text != "" {
		r.sight(p, true)
	}
	missing := r.probe(ctx, request, asked)
	if missing == nil || !isSameText(p, missing, request.URL) {
		return nil
	}
	// Many sites answer any unknown address with their front page, which is no wall at its own.
	folder := strings.TrimSuffix(index.PageKey(request.URL), "/") + "/"
	leadsOn := slices.ContainsFunc(p.Links, func(l extract.Link) bool {
		return strings.HasPrefix(l.URL, folder) && index.PageKey(l.URL) != index.PageKey(p.URL)
	})
	if !led && (leadsOn || index.PageKey(missing.URL) == index.PageKey(request.URL)) {
		return nil
	}
	return fetch.WallAt(request.URL, sameAsMissing)
}

// Repeated returns an error of the kind fetch.Wall if many screened pages have had this one's text.
func (r *Reader) Repeated(asked string, p *Page) error {
	if r.sight(p, false) >= manyAddresses {
		return fetch.WallAt(asked, "many addresses give the same text")
	}
	return nil
}

// Displaces returns an error of the kind fetch.Wall if a remote page has nothing in common with its stored text.
// With insist, the user wants the page as it is now, and it takes a second sign to refuse it.
func (r *Reader) Displaces(ctx context.Context, asked string, p *Page, stored string, insist bool) error {
	address, err := url.Parse(asked)
	if err != nil || stored == "" || !strings.HasPrefix(p.URL, "http") || p.NotModified {
		return nil
	}
	switch {
	case p.Note != "":
		return fetch.WallAt(asked, p.Note)
	case !words.Displaces(p.Prose(), markdown.Unlink(markdown.StripAnchors(stored), nil)):
		return nil
	case p.MovedFrom == "" && index.PageKey(p.URL) != index.PageKey(asked):
		return fetch.WallAt(asked, "it redirects to a page that has next to nothing in common with the stored text")
	case !insist:
		return fetch.WallAt(asked, "it has next to nothing in common with the stored text").
			Suggest("look at it with `refshelf fetch`; if the page has really changed so, --scope deep takes it")
	case len(p.Prose()) < longestWall && !strings.Contains(p.Prose(), "```") &&
		(p.signsOfWall(p.Prose()) > 0 && p.leadsNowhere(address) || len(p.Prose()) < words.Short && loginWords.CountIn(spelled(p.Title+" "+p.Prose())) > 0):
		return fetch.WallAt(asked, saysSo)
	}
	if missing := r.probe(ctx, fetch.Request{}, address); missing != nil && isSameText(p, missing, asked) {
		return fetch.WallAt(asked, sameAsMissing)
	}
	return nil
}

// Prose returns the page's text without addresses and anchors.
func (p *Page) Prose() string {
	return strings.TrimSpace(markdown.Unlink(markdown.StripAnchors(p.Clean.Text.String()), nil))
}

// sight returns under how many names a page's text has been seen. Versions and translations of a page share its name.
func (r *Reader) sight(p *Page, record bool) int {
	address, err := url.Parse(p.URL)
	if err != nil || len(p.Clean.Text.String()) > longestWall {
		return 0
	}
	key, name := [2]string{address.Host, p.Prose()}, path.Base(index.PageKey(address.Path))
	defer r.seen.lock()()
	// One front page has many addresses, and leads to the rest.
	if names := r.seen.names[key]; record && len(names) < manyAddresses && !slices.Contains(names, name) && strings.Trim(name, "v.0123456789") != "" && !leadsBelow(p) {
		r.seen.names[key] = append(names, name)
	}
	return len(r.seen.names[key])
}

func leadsBelow(p *Page) bool {
	return slices.ContainsFunc(p.Links, func(l extract.Link) bool {
		return strings.HasPrefix(index.PageKey(l.URL), index.PageKey(p.URL)+"/")
	})
}

func (r *Reader) probe(ctx context.Context, request fetch.Request, asked *url.URL) *Page {
	address := url.URL{Scheme: asked.Scheme, Host: asked.Host, Path: "/"}
	if top, _, deeper := strings.Cut(strings.TrimPrefix(asked.Path, "/"), "/"); deeper {
		address.Path += top + "/"
	}
	unlock := r.seen.lock()
	known := r.seen.probes[address.String()]
	if known == nil {
		known = new(probe)
		r.seen.probes[address.String()] = known
	}
	unlock()
	known.mutex.Lock()
	defer known.mutex.Unlock()
	if !known.done {
		address.Path += impossibleName + path.Ext(asked.Path)
		var err error
		known.page, err = r.Read(ctx, fetch.Request{URL: address.String(), Accept: request.Accept, Cookies: request.Cookies, Before: request.Before, Once: true, FromPage: true})
		known.done = err == nil || fetch.KindOf(err) != "" // Else the caller had no request or time left.
	}
	return known.page
}

// isSameText disregards what a wall says of the visit: the address and the page's title.
func isSameText(p, missing *Page, asked string) bool {
	own, other := words.Set(p.Prose()), words.Set(missing.Prose())
	echoed := words.Set(asked + " " + impossibleName)
	for word := range words.Set(p.Title + " " + missing.Title) {
		echoed[word] = echoed[word] || own[word] != other[word]
	}
	for _, set := range []map[string]bool{own, other} {
		for word := range set {
			if echoed[word] {
				delete(set, word)
			}
		}
	}
	shared := words.Shared(own, other)
	return p.Prose() == missing.Prose() || shared > 0 && 4*shared >= 3*max(len(own), len(other))
}
