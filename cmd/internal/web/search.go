package web

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

const matchesPerPage = 20

type searchContent struct {
	Form     url.Values
	Filtered bool
	Overview query.Overview
	// Choices fill the filters' menus.
	Kinds, Domains, Ranks, Risks []string
	Result                       query.SearchResult
	// MoreURL asks for a longer list, if there is one.
	MoreURL string
	// RelevanceURL is the same search in the usual ranking.
	RelevanceURL string
}

// searchPage lists the newest entries where there is no query.
func (*server) searchPage(v visit) (view[searchContent], error) {
	form := v.URL.Query()
	content := searchContent{
		Form:  form,
		Ranks: []string{string(query.Relevance), string(query.Ladder), string(query.Keywords)},
		Risks: []string{sanitize.None.String(), sanitize.Low.String(), sanitize.Medium.String()},
	}
	filter, err := filterOf(form)
	if err != nil {
		return view[searchContent]{}, fmt.Errorf("%w: %w", query.ErrBadRequest, err)
	}
	content.Filtered = slices.ContainsFunc([]string{"kind", "domain", "type", "tags", "since", "expired", "max_risk", "expand"},
		func(name string) bool { return form.Get(name) != "" }) || form.Get("rank") != "" && form.Get("rank") != string(query.Relevance)
	usual := v.URL.Query()
	usual.Del("rank")
	content.RelevanceURL = "/?" + usual.Encode()
	if content.Overview, err = v.Overview(v.Context()); err != nil {
		return view[searchContent]{}, err
	}
	for _, group := range content.Overview.Groups {
		content.Kinds, content.Domains = append(content.Kinds, string(group.Kind)), append(content.Domains, group.Domain)
	}
	content.Kinds, content.Domains = choices(content.Kinds), choices(content.Domains)

	limit, _ := strconv.Atoi(form.Get("limit"))
	limit = max(limit, matchesPerPage)
	title := "Library"
	if words := strings.TrimSpace(form.Get("q")); words != "" {
		title = words
		content.Result, err = v.Search(v.Context(), query.SearchRequest{
			Query: words, Rank: query.Ranking(form.Get("rank")), Limit: limit, Explain: true, Count: true, Expand: form.Get("expand") != "", Filter: filter,
		})
	} else {
		var listed query.ListResult
		listed, err = v.List(v.Context(), query.ListRequest{Limit: limit, Filter: filter})
		content.Result = query.SearchResult{Matches: listed.Matches, Total: listed.Total, Status: listed.Status}
	}
	if len(content.Result.Matches) < content.Result.Total {
		more := v.URL.Query()
		more.Set("limit", strconv.Itoa(2*limit))
		content.MoreURL = fmt.Sprintf("/?%s#match-%d", more.Encode(), limit-1)
	}
	return view[searchContent]{Title: title, Warnings: content.Result.Warnings, Content: content}, err
}

func choices(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func filterOf(form url.Values) (filter query.Filter, err error) {
	filter = query.Filter{Kind: library.Kind(form.Get("kind")), Domain: form.Get("domain"), Type: form.Get("type"), Expired: form.Get("expired") != ""}
	for tag := range strings.SplitSeq(form.Get("tags"), ",") {
		if tag = strings.TrimSpace(tag); tag != "" {
			filter.Tags = append(filter.Tags, tag)
		}
	}
	if name := form.Get("max_risk"); name != "" {
		filter.MaxRisk = new(sanitize.Risk)
		if *filter.MaxRisk, err = sanitize.ParseRisk(name); err != nil {
			return filter, err
		}
	}
	if since := form.Get("since"); since != "" {
		filter.Since, err = query.ParseSince(since)
	}
	return filter, err
}
