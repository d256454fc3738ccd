package web

import (
	"html/template"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/query"
)

func templateFunctions(project string) template.FuncMap {
	return template.FuncMap{
		"entryURL": entryURL,
		"stem":     library.Stem,
		"count":    term.Count,
		"pieces":   snippetPieces,
		"withCode": withCode,
		"join":     func(items []string) string { return strings.Join(items, ", ") },
		"day":      func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
		"dayOf":    func(stamp string) string { day, _, _ := strings.Cut(stamp, "T"); return day },
		"isWeb":    isWeb, "graphURL": graphURL, "manualName": manualName,
		"localAddress": func(address string) string { return localAddress(project, address) },
		"recordedIn": func(provenance string) string {
			return map[string]string{query.FromFrontMatter: "the front matter", query.FromLink: "a link in the text", query.FromTask: "a task's use", query.FromRelations: "the relations file"}[provenance]
		},
		"megabytes": text.Megabytes,
		"isMap":     func(v query.Value) bool { return v.Shape == query.Mapping },
		"isList":    func(v query.Value) bool { return v.Shape == query.Sequence },
	}
}

func entryURL(path string) string { return "/entry?name=" + url.QueryEscape(path) }

func isWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

// localAddress gives a file's address as its path, from the project if it lies there, and its section.
func localAddress(project, address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" {
		return address
	}
	return strings.TrimSuffix(strings.TrimPrefix(parsed.Path, filepath.ToSlash(project)+"/")+" › "+parsed.Fragment, " › ")
}

// manualName tells a manual from all others.
func manualName(m pipeline.Manual) string {
	if m.Kind == "package" {
		return strings.TrimSuffix(m.Name+"@"+m.Version, "@")
	}
	return m.Address
}

// withCode escapes a message, and shows what it puts in backquotes as code.
func withCode(message string) template.HTML {
	text := template.HTMLEscapeString(message)
	for strings.Count(text, "`") >= 2 {
		text = strings.Replace(strings.Replace(text, "`", "<code>", 1), "`", "</code>", 1)
	}
	return template.HTML(text)
}

// piece is a run of a snippet that matches the query, or one that does not.
type piece struct {
	Text    string
	Matches bool
}

func snippetPieces(match query.Match) []piece {
	var pieces []piece
	done := 0
	for _, span := range match.Highlights {
		pieces = append(pieces, piece{match.Snippet[done:span[0]], false}, piece{match.Snippet[span[0]:span[1]], true})
		done = span[1]
	}
	return append(pieces, piece{Text: match.Snippet[done:]})
}
