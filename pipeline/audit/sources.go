package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// SourcesFile is where a library lists its sources of threat reports.
const SourcesFile = ".audit-intel-sources.yaml"

// The types of source. One named on the command line has none, and is told by its content.
const (
	typeAPI  = "api"
	typeHTML = "html"
	typeRSS  = "rss"
	typeSite = "site" // only from --site
)

type source struct {
	Name, Type, URL string
	Keywords        keywords
	// Body, if set, is JSON to POST, as OSV's query needs.
	Body string
	// within confines a local file that the library names: it may be a stranger's clone.
	within *fetch.Folder
}

// keywords is a YAML list, or one string with commas.
type keywords []string

func (k *keywords) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*k = lexicon.List(node.Value)
		return nil
	}
	return node.Decode((*[]string)(k))
}

func (k keywords) match(text string) bool {
	lower := strings.ToLower(text)
	return len(k) == 0 || lexicon.First(text, k) != "" || slices.ContainsFunc(k, func(word string) bool { return strings.Contains(lower, strings.ToLower(word)) })
}

func (a *auditor) sources() (sources []source, err error) {
	for _, address := range a.Sources {
		sources = append(sources, source{Name: withoutQuery(address), URL: address})
	}
	for _, address := range a.Sites {
		sources = append(sources, source{Name: withoutQuery(address), Type: typeSite, URL: address})
	}
	if len(sources) == 0 {
		if sources, err = a.listedSources(); err != nil {
			return nil, library.WithHint(fmt.Errorf("%s: %w", a.library.Abs(SourcesFile), err),
				"List the sources there, as in `sources: [{name: advisories, type: rss, url: \"https://…\", keywords: [prompt injection]}]`, or name one with --source.")
		}
	}
	for i := range sources {
		if len(a.Keywords) > 0 {
			sources[i].Keywords = a.Keywords
		}
	}
	return sources, nil
}

func (a *auditor) listedSources() ([]source, error) {
	data, err := a.library.ReadFile(SourcesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such file")
	} else if err != nil {
		return nil, err
	}
	var file struct{ Sources []source }
	if err := yaml.Unmarshal([]byte(text.Decode(data)), &file); err != nil {
		if _, shape := errors.AsType[*yaml.TypeError](err); shape {
			err = errors.New("sources is not a list of entries with name, type, url and keywords")
		}
		return nil, err
	}
	if len(file.Sources) == 0 {
		return nil, errors.New("it lists no sources")
	}
	for i := range file.Sources {
		s := &file.Sources[i]
		s.Name, s.Type, s.within = cmp.Or(s.Name, withoutQuery(s.URL)), strings.ToLower(s.Type), fetch.NewFolder(a.library.Root)
		switch {
		case s.URL == "":
			return nil, fmt.Errorf("source %d has no url", i+1)
		case !slices.Contains([]string{"", typeAPI, typeHTML, typeRSS}, s.Type):
			return nil, fmt.Errorf("the type of source %d is not api, html or rss", i+1)
		case !strings.Contains(s.URL, ":") && !filepath.IsAbs(s.URL):
			s.URL = a.library.Abs(s.URL)
		}
	}
	return file.Sources, nil
}

// withoutQuery drops the part of an address that may hold a key.
func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		host, _, _ := strings.Cut(rest, "/")
		return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
	}
	return address
}
