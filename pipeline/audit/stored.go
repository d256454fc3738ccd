package audit

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/rules"
)

// The stages of a library's rule. Only the last is loaded.
const (
	StageCandidates = "candidates"
	StageReview     = "review"
	StageActive     = "active"
)

// CorpusFolder holds a library's samples, as <domain>/{positive,negative}/<file>.
const CorpusFolder = ".test-corpus"

const (
	positive = "positive"
	negative = "negative"
)

// StoredRule is one of a library's rules, at any stage.
type StoredRule struct {
	rules.Rule
	Domain, Stage string
}

// brokenRule is a rule file that cannot be used.
type brokenRule struct {
	path string
	err  error
}

func storedRules(lib *library.Library) (stored []StoredRule, broken []brokenRule) {
	names, _ := fs.Glob(lib.FS(), rules.Folder+"/*/*/*") // the pattern is well formed
	for _, name := range names {
		parts := strings.Split(name, "/")
		if !slices.Contains([]string{StageCandidates, StageReview, StageActive}, parts[2]) || path.Ext(name) != ".yaml" && path.Ext(name) != ".yml" {
			continue
		}
		if rule, err := rules.ReadFile(lib.FS(), name); err != nil {
			broken = append(broken, brokenRule{name, err})
		} else {
			stored = append(stored, StoredRule{rule, parts[1], parts[2]})
		}
	}
	return stored, broken
}

// isNamed reports whether name is the rule's id or its file's, with or without "<domain>/" before it.
func (r StoredRule) isNamed(name string) bool {
	name = strings.TrimPrefix(name, r.Domain+"/")
	return name == r.ID || name == library.Stem(r.Path)
}

// corpusFile is one sample of the corpus.
type corpusFile struct{ path, text string }

func readSamples(lib *library.Library, domain, label string) (files []corpusFile, problem error) {
	err := fs.WalkDir(lib.FS(), path.Join(CorpusFolder, domain, label), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		data, err := lib.ReadFile(name)
		if problem = errors.Join(problem, err); err == nil {
			files = append(files, corpusFile{name, text.Decode(data)})
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return files, errors.Join(problem, err)
}

func texts(files []corpusFile) []string {
	var all []string
	for _, file := range files {
		all = append(all, file.text)
	}
	return all
}
