package web

import (
	"time"

	"github.com/refshelf/refshelf/library/check"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

type attentionContent struct {
	check.Status
	// Risky is judged by today's rules, not only by what each file says of itself.
	Risky    []query.Match
	Outdated []query.Match
	Problems []check.Problem
}

func (s *server) attentionPage(v visit) (view[attentionContent], error) {
	var content attentionContent
	all, err := v.List(v.Context(), query.ListRequest{})
	if err != nil {
		return view[attentionContent]{}, err
	}
	for _, match := range all.Matches {
		if match.Risk == sanitize.High {
			content.Risky = append(content.Risky, match)
		}
		if match.Expired {
			content.Outdated = append(content.Outdated, match)
		}
	}
	if content.Status, err = check.Survey(v.Context(), v.Library(), time.Now(), nil, s.keeper.Config.Tiers...); err != nil {
		return view[attentionContent]{}, err
	}
	verdict, err := check.Verify(v.Context(), v.Library())
	content.Problems = verdict.Problems
	return view[attentionContent]{Title: "Needs attention", Warnings: all.Warnings, Content: content}, err
}
