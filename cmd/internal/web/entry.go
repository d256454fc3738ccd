package web

import (
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/query"
)

type entryContent struct {
	query.ShowResult
	HTML     template.HTML
	Related  query.RelatedResult
	Versions []library.Version
	// Archived is the number of the old version on show, or 0 for the present one.
	Archived int
}

func (s *server) entryPage(v visit) (view[entryContent], error) {
	shown, err := v.reader.Show(v.Context(), v.FormValue("name"))
	if err != nil {
		return view[entryContent]{}, err
	}
	content := entryContent{ShowResult: shown}
	if content.Related, err = v.reader.Related(v.Context(), shown.Path); err != nil {
		return view[entryContent]{}, err
	}
	if content.Versions, err = v.reader.Versions(shown.Path); err != nil {
		return view[entryContent]{}, err
	}
	slices.Reverse(content.Versions)
	body, archived, err := bodyOf(v, shown, "version")
	if err != nil {
		return view[entryContent]{}, err
	}
	content.Archived = archived
	content.HTML, err = s.markdown.render(body, shown.Path)
	return view[entryContent]{Title: shown.Title, Warnings: shown.Warnings, Content: content}, err
}

// bodyOf returns the version that a parameter numbers; without it, the present one, as number 0.
func bodyOf(v visit, present query.ShowResult, parameter string) (body string, number int, err error) {
	if v.FormValue(parameter) == "" {
		return present.Body, 0, nil
	}
	if number, err = strconv.Atoi(v.FormValue(parameter)); err != nil {
		return "", 0, fmt.Errorf("%w: %s is a version's number", query.ErrBadRequest, parameter)
	}
	body, err = v.reader.VersionBody(v.Context(), present.Path, number)
	return body, number, err
}

type diffContent struct {
	Title, Path    string
	From, To       int
	Versions       []library.Version
	Lines          []diffLine
	Added, Removed int
}

// diffLine's Mark is "+", "-", " ", or "@" where unchanged lines are left out.
type diffLine struct{ Mark, Text string }

func (*server) diffPage(v visit) (view[diffContent], error) {
	shown, err := v.reader.Show(v.Context(), v.FormValue("name"))
	if err != nil {
		return view[diffContent]{}, err
	}
	content := diffContent{Title: shown.Title, Path: shown.Path}
	if content.Versions, err = v.reader.Versions(shown.Path); err != nil {
		return view[diffContent]{}, err
	}
	var before, after string
	if before, content.From, err = bodyOf(v, shown, "from"); err != nil {
		return view[diffContent]{}, err
	}
	if after, content.To, err = bodyOf(v, shown, "to"); err != nil {
		return view[diffContent]{}, err
	}
	inHunks := false
	for line := range strings.Lines(string(diff.Diff("before", []byte(before), "after", []byte(after)))) {
		if inHunks = inHunks || line[0] == '@'; !inHunks || line[0] == '\\' {
			continue
		}
		content.Lines = append(content.Lines, diffLine{line[:1], strings.TrimSuffix(line[1:], "\n")})
		switch line[0] {
		case '+':
			content.Added++
		case '-':
			content.Removed++
		}
	}
	return view[diffContent]{Title: "Changes to " + shown.Title, Content: content}, nil
}
