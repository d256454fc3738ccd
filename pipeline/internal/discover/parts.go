package discover

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// manualLead returns the lead of a whole package. Its stamp is whatever, beside its version, decides what parts returns.
func manualLead(ecosystem string, p *apidoc.Package, stamp string, parts func() []Part) Lead {
	return Lead{URL: strings.TrimSuffix(strings.TrimSuffix(p.Address, "/"), "?file="), Ecosystem: ecosystem, Title: strings.TrimSpace(p.Name + " " + p.Version), Package: p.Name, Version: p.Version,
		Tier: trust.Trusted, Stamp: stamp, Parts: parts}
}

func cite(p *apidoc.Package, file string) string {
	return p.Address + (&url.URL{Path: file}).EscapedPath()
}

// apiParts returns the pages of a package's symbols and messages. A fault in a reader is kept to those, and reported.
func apiParts(p *apidoc.Package, read func() []*apidoc.Module) (parts []Part) {
	defer func() {
		if fault := recover(); fault != nil {
			parts = []Part{{URL: p.Address, Load: func() ([]byte, string, error) {
				return nil, "", fmt.Errorf("its source made the reader fail: %v", fault)
			}}}
		}
	}()
	for _, page := range apidoc.Pages(read()) {
		part := textPart(cite(page.Package, page.File), page.Title, "", page.Markdown)
		if page.Package.Name != p.Name {
			part.Package, part.Version = page.Package.Name, page.Package.Version
		}
		parts = append(parts, part)
	}
	return parts
}

func textPart(address, title, contentType, text string) Part {
	return Part{URL: address, Title: title, Load: func() ([]byte, string, error) { return []byte(text), contentType, nil }}
}

var forMaintainers, historyPages = rules.PackageWords("for-maintainers"), rules.QuestionWords("history pages")

// documentParts returns what a package ships for people to read under these folders: its README first.
func documentParts(p *apidoc.Package, roots ...string) (parts []Part) {
	var files []string
	for _, root := range roots {
		files = append(files, p.Walk(root, ".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt", ".html", "readme", "changelog", "changes", "news", "faq")...)
	}
	slices.SortStableFunc(files, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), len(readmeType(b))-len(readmeType(a)))
	})
	seen := map[string]bool{}
	for _, file := range files {
		info, err := fs.Stat(p.Files, file)
		if err != nil || info.Size() == 0 || !isForUsers(p, file) {
			continue
		}
		if key := fmt.Sprint(path.Base(file), info.Size()); !seen[key] {
			seen[key] = true // A build folder often holds a copy.
			parts = append(parts, documentPart(p, file))
			if isChangelog(file) {
				parts = append(parts, migrationPart(p, parts[len(parts)-1])...)
			}
		}
	}
	return parts
}

func isChangelog(file string) bool {
	name, _, _ := strings.Cut(strings.ToLower(file), ".")
	return historyPages.Has(strings.NewReplacer("-", "", "_", "").Replace(name))
}

func isForUsers(p *apidoc.Package, file string) bool {
	folders := strings.Split(strings.ToLower(file), "/")
	ending := path.Ext(folders[len(folders)-1])
	name := strings.TrimSuffix(folders[len(folders)-1], ending)
	folders = folders[:len(folders)-1]
	// README.zh-CN.md says nothing that README.md does not.
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("._-", r) })
	if len(words) == 0 || forMaintainers.Has(words[0]) && !slices.Contains(folders, "docs") || words[0] == "readme" && len(words) > 1 && len(words[1]) == 2 && words[1] > "a" && words[1] != "en" && words[1][1] > '9' {
		return false
	}
	if slices.Contains(folders, "internal") || len(folders) > 0 && p.IsFormerAPI(folders[0]) {
		return false
	}
	// Elsewhere, text and HTML are a program's data.
	return ending != ".txt" && ending != ".html" || slices.Contains(folders, "docs") || slices.Contains(folders, "doc") ||
		len(folders) == 0 && ending == ".txt" && slices.Contains([]string{"readme", "changelog", "changes", "history", "news", "faq", "llms"}, words[0])
}

func documentPart(p *apidoc.Package, file string) Part {
	part := Part{URL: cite(p, file), Load: func() ([]byte, string, error) {
		contentType := map[string]string{".md": "text/markdown", ".markdown": "text/markdown", ".mdx": "text/markdown", ".rst": "text/x-rst", ".html": "text/html"}
		return []byte(p.Read(file)), cmp.Or(contentType[strings.ToLower(path.Ext(file))], "text/plain") + "; charset=utf-8", nil
	}}
	// A README opens with a logo, and a changelog with its last release.
	if name := strings.TrimSuffix(file, path.Ext(file)); readmeType(file) != "" {
		part.Title = p.Name
	} else if isChangelog(file) {
		part.Title = p.Name + " " + strings.ToLower(name)
	}
	return part
}

// migrationPart returns a changelog's entry for the package's major version, under a title that says what it is good for.
// It lists what broke, and most packages ship no other guide to moving.
func migrationPart(p *apidoc.Package, changelog Part) []Part {
	first, _, _ := strings.Cut(strings.TrimPrefix(p.Version, "v"), ".")
	major, _ := strconv.Atoi(first)
	if major < 1 {
		return nil
	}
	title := fmt.Sprintf("Migrating from v%d to v%d", major-1, major)
	return []Part{{URL: changelog.URL, Title: title, Load: func() ([]byte, string, error) {
		body, contentType, _ := changelog.Load()
		whole, _ := extract.Read(extract.Source{URL: changelog.URL, ContentType: contentType, Body: body}) // The changelog's own part reports a fault.
		var entry strings.Builder
		var subjects []string
		level, opening := 0, ""
		for line := range markdown.Lines(whole.Markdown) {
			words, anchor := markdown.CutAnchor(line.Heading)
			release := releaseNumber().FindString(markdown.Plain(words))
			if level > 0 && line.Level > 0 && (line.Level < level || line.Level == level && release != "") {
				break
			}
			if level == 0 && (release == first+".0.0" || release == first+".0") {
				level, opening = line.Level, markdown.HeadingLine(1, title, anchor)
			} else if level > 0 && line.Level > 0 {
				if line.Level == level+1 {
					subjects = append(subjects, words)
				}
				entry.WriteString(markdown.HeadingLine(min(max(line.Level-level+1, 2), 6), line.Heading, ""))
			} else if level > 0 {
				entry.WriteString(line.Text)
			}
		}
		// The title needs a passage of its own to be found by, and an entry mostly opens with a heading.
		if len(subjects) > 0 {
			opening += markdown.Paragraph(fmt.Sprintf("What changed from v%d to v%d: %s.", major-1, major, strings.Join(subjects, "; ")))
		}
		return []byte(opening + entry.String()), "", nil
	}}}
}

var releaseNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+[\w.-]*`) })
