package site

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

const (
	// maxConversions bounds the PDFs and scripted pages that one topic may have converted just to judge them.
	maxConversions = 6
	// patience is how many rounds may pass without a better page, once one covers the topic.
	patience = 2
	// fewPages is the size of a site that is cheap to read through. Its pages are long, so their links say little.
	fewPages = 24
)

// searchSite reads the root, then the site's indexes, then pages in rounds, the most promising first.
func (s *search) searchSite(ctx context.Context, address string) error {
	rootErr := s.enter(ctx, address)
	if rootErr != nil && !s.listed {
		return rootErr
	}
	conversions, idle := maxConversions, 0
	for round := 0; s.allowance > 0 && ctx.Err() == nil; round++ {
		best := s.best()
		if round == 1 && !best.fit.Headed {
			s.readWordIndex(ctx)
		}
		next := s.nextRound(best, idle)
		if len(next) == 0 && (round > 0 || best.fit.Headed) {
			break
		}
		failed := len(s.failures)
		documents := s.getAll(ctx, next)
		for _, d := range documents {
			if d.opaque && conversions > 0 && !s.isTitlePage(d) {
				conversions--
				d = s.readOpaque(ctx, d)
			}
			s.take(d)
		}
		if len(documents) == 0 && len(next) > 1 && allUnreachable(s.failures[failed:]) {
			if !best.fit.Covers {
				return s.failures[failed] // the site went down: that is not "not found"
			}
			break
		}
		if idle++; s.best().fit.Score > 1.1*best.fit.Score {
			idle = 0
		}
	}
	if s.hasLLMs && !s.best().fit.Covers {
		for _, d := range s.getAll(ctx, []target{guessedPage(s.scope.prefix + "llms-full.txt")}) {
			if s.isTwin(d) {
				s.assess(d)
			}
		}
	}
	return nil
}

// enter reads a site's root and indexes. A root without a front page may still have indexes.
func (s *search) enter(ctx context.Context, address string) error {
	s.allowance -= 2 // with robots.txt
	root, err := s.get(ctx, pageAt(address))
	if err != nil {
		if isMissingFrontPage(err, address) {
			s.scope = folderScope(address)
			s.learnSubject(nil)
			s.readIndexes(ctx)
		}
		return err
	}
	s.chargeDetours(root)
	s.scope, s.hints = scopeOf(root), root.hints
	if root.opaque {
		root = s.converted(ctx, root)
		s.scope = scopeOf(root)
	}
	front := root
	switch {
	case root.isIndex && !isHTML(root.response):
		s.learnSubject(root)
		s.addIndexes(ctx, []*document{root})
	case pageKey(root.url) != pageKey(s.scope.prefix):
		if found := s.getAll(ctx, []target{guessedPage(s.scope.prefix)}); len(found) > 0 {
			front = found[0]
			s.learnSubject(front)
		} else {
			s.learnSubject(nil)
		}
	default:
		s.learnSubject(root)
	}
	s.take(root)
	s.take(front)
	if !s.listed {
		s.readIndexes(ctx)
	}
	return nil
}

func isMissingFrontPage(err error, address string) bool {
	failure, ok := errors.AsType[*fetch.Error](err)
	return ok && (failure.Status == http.StatusNotFound || failure.Status == http.StatusForbidden) &&
		(strings.HasSuffix(address, "/") || extension(address) == "" || strings.Count(address, "/") < 3)
}

func allUnreachable(failures []error) bool {
	return len(failures) > 0 && !slices.ContainsFunc(failures, func(err error) bool { return fetch.KindOf(err) != fetch.Unreachable })
}

// take judges a page and notes where it leads.
func (s *search) take(d *document) {
	if c := s.frontier.candidate(s, d.url); c != nil {
		c.taken = true
	}
	s.assess(d)
	s.frontier.add(s, d)
}

// isTitlePage reports whether a page with scripts and no text has a full menu, and a title that is not the topic's.
// Its links are all it has to give, and a browser would spend seconds and many requests to learn that.
func (s *search) isTitlePage(d *document) bool {
	const menu = 10
	return len(d.links) >= menu && s.topic.Match(d.title+" "+s.scope.relative(d.url)).Words&s.topic.Required() == 0 && s.twinOf(d) == ""
}

// readOpaque reads a page that skimming could not, by its Markdown twin if it has one.
func (s *search) readOpaque(ctx context.Context, d *document) *document {
	if twin := s.twinOf(d); twin != "" {
		if found := s.getAll(ctx, []target{guessedPage(twin)}); len(found) > 0 && s.isTwin(found[0]) {
			return found[0]
		}
	}
	return s.converted(ctx, d)
}

// readWordIndex reads Sphinx's full-text index. It is large, so it waits until names and titles have failed.
func (s *search) readWordIndex(ctx context.Context) {
	if s.hints.sphinx == "" {
		return
	}
	suffix := "/"
	if slices.ContainsFunc(s.frontier.all, func(c *candidate) bool { return extension(c.url) == ".html" }) {
		suffix = ".html"
	}
	s.addIndexes(ctx, s.getAll(ctx, []target{guess(s.hints.sphinx+"searchindex.js", skimWordIndex(suffix))}))
}

// best returns the reading that answers the topic best so far.
func (s *search) best() reading {
	rank := func(r reading) float64 {
		switch {
		case r.fit.Whole():
			return r.fit.Score + 20
		case r.fit.Covers:
			return r.fit.Score + 10
		}
		return r.fit.Score
	}
	if len(s.readings) == 0 {
		return reading{}
	}
	return slices.MaxFunc(s.readings, func(a, b reading) int { return cmp.Compare(rank(a), rank(b)) })
}

// nextRound returns the pages to fetch next, or none when the answer is in hand.
// The better the best page so far, the more a link must promise.
func (s *search) nextRound(best reading, idle int) []target {
	least, width := 0.0, fetch.MaxPerHost
	switch {
	case best.fit.Covers && idle >= patience+1, best.fit.Headed && idle >= patience-1 && len(s.readings) > maxPages:
		return nil
	case best.fit.Headed:
		least = promiseOfIndex
	case best.fit.Covers && len(s.frontier.all) > fewPages:
		least = 0.1 * float64(idle+1)
	}
	room := s.allowance
	if s.hasLLMs {
		room-- // for llms-full.txt
	}
	if room > 1 || s.redirects {
		room /= 2 // each may be redirected
	}
	width = min(width, room)
	// A PDF can take seconds to convert, and is most often the site over again.
	ranked := slices.DeleteFunc(s.frontier.ranked(s), func(c *candidate) bool {
		return formatRank(c.url) == converterRank && (best.fit.Covers || s.topic.Required()&^c.words() != 0)
	})
	var targets []target
	for _, c := range ranked[:max(0, min(width, len(ranked)))] {
		if c.promise < least || c.promise < 0.3*ranked[0].promise {
			break
		}
		c.taken = true
		targets = append(targets, pageAt(c.url))
	}
	return targets
}
