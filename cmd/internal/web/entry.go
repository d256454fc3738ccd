package web

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize"
)

// An entry with this many headings and bytes gets a table of contents.
const longEntryHeadings, longEntryBytes = 4, 2500

type entryContent struct {
	version
	rendered
	Related  query.RelatedResult
	Versions []library.Version
}

// version is the present version of an entry, which has no Number, or an archived one.
type version struct {
	query.ShowResult
	Number   int
	Findings []finding
	// Suspects are the sources that brought a risk with them.
	Suspects []string
}

type finding struct {
	Sentence, Rule, Action, Risk string
	Line                         int
	// Hidden is true for text that a reader of the source would not have seen.
	Hidden bool
}

func (s *server) entryPage(v visit) (view[entryContent], error) {
	var content entryContent
	var err error
	if content.version, err = versionOf(v, "version"); err != nil {
		return view[entryContent]{}, err
	}
	if content.Related, err = v.Related(v.Context(), content.Path); err != nil {
		return view[entryContent]{}, err
	}
	if content.Versions, err = v.Versions(content.Path); err != nil {
		return view[entryContent]{}, err
	}
	slices.Reverse(content.Versions)
	content.rendered, err = s.markdown.render(content.Body, content.Path, func(links []string) (map[string]string, error) {
		return v.ResolveLinks(v.Context(), content.Path, links)
	})
	if len(content.Contents) < longEntryHeadings || len(content.Body) < longEntryBytes {
		content.Contents = nil
	}
	return view[entryContent]{Title: content.Title, Warnings: content.Warnings, Content: content}, err
}

// versionOf returns the version that a parameter numbers; without it, the present one.
func versionOf(v visit, parameter string) (shown version, err error) {
	if v.FormValue(parameter) == "" {
		shown.ShowResult, err = v.Show(v.Context(), v.FormValue("name"))
	} else if shown.Number, err = strconv.Atoi(v.FormValue(parameter)); err != nil {
		err = fmt.Errorf("%w: %s is a version's number", query.ErrBadRequest, parameter)
	} else {
		shown.ShowResult, err = v.ShowVersion(v.Context(), v.FormValue("name"), shown.Number)
	}
	shown.Findings = findingsOf(shown.Meta.Get("injection_findings").Items)
	sources := shown.Meta.Get("provenance").Items
	for _, source := range sources {
		address := source.Get("url").Text
		if (source.Get("injection_risk").Text != sanitize.None.String() || len(sources) == 1) && !slices.Contains(shown.Suspects, address) {
			shown.Suspects = append(shown.Suspects, address)
		}
	}
	return shown, err
}

// findingsOf reads the stored findings. Another tool's may be plain sentences.
func findingsOf(stored []query.Value) (findings []finding) {
	// The sanitizer records this one beside each finding in hidden text, on the same line.
	const hiddenRule = "hidden-payload"
	for _, record := range stored {
		f := finding{Sentence: record.Text, Rule: record.Get("rule").Text, Action: record.Get("action").Text, Risk: record.Get("risk").Text}
		if f.Line, _ = strconv.Atoi(record.Get("line").Text); f.Rule != "" {
			f.Sentence = rules.Describe(f.Rule)
		}
		findings = append(findings, f)
	}
	var merged []finding
	for _, f := range findings {
		beside := func(isHiddenRule bool) bool {
			return slices.ContainsFunc(findings, func(other finding) bool { return other.Line == f.Line && (other.Rule == hiddenRule) == isHiddenRule })
		}
		if f.Hidden = beside(true); f.Rule != hiddenRule || !beside(false) {
			merged = append(merged, f)
		}
	}
	return merged
}
