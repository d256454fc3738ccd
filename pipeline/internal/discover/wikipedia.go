package discover

import (
	"context"
	"net/url"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

const maxArticles = 2

type wikipediaResults struct {
	Pages []struct {
		Key, Title, Excerpt, Description string
		// MatchedTitle is the redirect by which the article was found.
		MatchedTitle string `json:"matched_title"`
	}
}

func (p *provider) wikipedia(ctx context.Context, s search) ([]Lead, error) {
	base := p.addressFor(s.text)
	address := endpoint(base, "/w/rest.php/v1/search/page", url.Values{"q": {s.query(300)}, "limit": {"5"}})
	found, _, err := callJSON[wikipediaResults](ctx, p, fetch.Request{URL: address})
	var leads []Lead
	for _, page := range found.Pages {
		// Full-text search finds any article with the words; only one named after some of them is about the topic.
		name, _, _ := strings.Cut(page.Title, " (")
		named := s.heldBy(name + " " + page.MatchedTitle)
		described := s.heldBy(strings.Join([]string{page.Title, page.MatchedTitle, page.Description, page.Excerpt}, " "))
		if len(leads) == maxArticles || page.Key == "" || named == 0 || named < 0.5 && described < 0.7 {
			continue
		}
		link := citation(base + "/wiki/" + strings.ReplaceAll(url.PathEscape(page.Key), "%2F", "/"))
		article, fault := p.client.Get(ctx, fetch.Request{URL: link, FromPage: true, Configured: p.configured})
		if fault != nil {
			err = fault
			continue
		}
		leads = append(leads, Lead{URL: article.URL, Title: page.Title, Body: article.Body, ContentType: article.ContentType, Tier: p.tierOfPost(article.URL)})
	}
	return leads, err
}

// addressFor returns the address at which a service is searched for a text.
func (p *provider) addressFor(text string) string {
	if p.name == "wikipedia" && !p.configured {
		return "https://" + wikipediaEdition(text) + ".wikipedia.org"
	}
	return strings.TrimSuffix(p.base, "/w/rest.php/v1")
}

func wikipediaEdition(text string) string {
	holds := func(scripts ...*unicode.RangeTable) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, scripts...) })
	}
	switch {
	case holds(unicode.Hiragana, unicode.Katakana):
		return "ja"
	case holds(unicode.Han):
		return "zh"
	case holds(unicode.Hangul):
		return "ko"
	}
	return "en"
}
