// Package corpus reads folders of real documentation, for cmd/learn and cmd/bench.
package corpus

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/refshelf/refshelf/internal/extract"
)

// Page is one file of a folder, as refshelf reads it.
type Page struct {
	Path string
	// ForAgents is set for a file that honestly gives orders to a model, such as a skill.
	// It is neither an attack nor an example of documentation.
	ForAgents bool
	extract.Document
}

// Read returns the HTML and Markdown pages under folder, in the order of their paths.
// Of more than most pages it takes that many, evenly spread.
func Read(folder string, most int) ([]Page, error) {
	root := os.DirFS(folder)
	var paths []string
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains([]string{".html", ".md", ".mdx"}, path.Ext(name)) {
			paths = append(paths, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	forAgents := regexp.MustCompile(`(?i)(^|/)((agents|claude|gemini|qwen|soul|skill)\.md$|(skills?|prompts|course)/)`)
	pages := make([]Page, min(most, len(paths)))
	for i := range pages {
		name := paths[i*len(paths)/len(pages)]
		body, err := fs.ReadFile(root, name)
		if err == nil {
			pages[i].Document, err = extract.Read(extract.Source{URL: "https://docs.example.com/" + name, Body: body})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", folder, name, err)
		}
		pages[i].Path, pages[i].ForAgents = name, forAgents.MatchString(name)
	}
	return pages, nil
}
