package rules

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"
)

// Folder is where a library keeps its own rules, as <domain>/<stage>/<id>.yaml.
const Folder = ".evolving-rules"

// maxPatternBytes keeps a stranger's library from making every scan slow.
const maxPatternBytes = 4096

// LoadLibrary reads the enabled rules in .evolving-rules/*/active. A file that
// cannot be used gives an error naming it, and the other files still load.
func LoadLibrary(libraryRoot fs.FS) ([]Rule, []error) {
	names, problems := activeFiles(libraryRoot)
	var loaded []Rule
	for _, name := range names {
		if rule, err := ReadFile(libraryRoot, name); err != nil {
			problems = append(problems, err)
		} else if rule.Enabled {
			loaded = append(loaded, rule)
		}
	}
	return loaded, problems
}

func activeFiles(libraryRoot fs.FS) (names []string, problems []error) {
	if libraryRoot == nil {
		return nil, nil
	}
	list := func(dir string) []fs.DirEntry {
		entries, err := fs.ReadDir(libraryRoot, dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
		return entries
	}
	for _, domain := range list(Folder) {
		if domain.Type().IsRegular() {
			continue
		}
		dir := path.Join(Folder, domain.Name(), "active")
		for _, file := range list(dir) {
			if ext := path.Ext(file.Name()); !file.IsDir() && (ext == ".yaml" || ext == ".yml") {
				names = append(names, path.Join(dir, file.Name()))
			}
		}
	}
	return names, problems
}

// Fingerprint changes when the built-in injection rules or a library's active
// ones do, so that text sanitized earlier can be known for stale. It parses nothing.
func Fingerprint(libraryRoot fs.FS) uint32 {
	var sum uint32
	var buffer [4096]byte
	for _, file := range [...]string{
		instructionRules, markupRules, commandRules, commandWords, english, spanish, portuguese, french, german, russian, chinese, japanese,
		senses, weightsChecksum,
	} {
		for len(file) > 0 {
			n := copy(buffer[:], file)
			sum, file = crc32.Update(sum, crc32.IEEETable, buffer[:n]), file[n:]
		}
	}
	// What cannot be read is not loaded either, and LoadLibrary reports it.
	names, _ := activeFiles(libraryRoot)
	for _, name := range names {
		data, _ := fs.ReadFile(libraryRoot, name)
		sum = crc32.Update(sum, crc32.IEEETable, data)
	}
	return sum
}

// ReadFile reads one of a library's rule files. A rule without an id takes the file's name.
func ReadFile(libraryRoot fs.FS, name string) (Rule, error) {
	data, err := fs.ReadFile(libraryRoot, name)
	if err != nil {
		return Rule{}, err
	}
	rule, err := parse(data, strings.TrimSuffix(path.Base(name), path.Ext(name)))
	if err != nil {
		return Rule{}, fmt.Errorf("rule %s: %w", name, err)
	}
	rule.Path = name
	return rule, nil
}

// parse reads one flat rule file: id, pattern, name, enabled, case_insensitive
// and source, and optionally category, action, risk, match and no_match.
// Unless the file says otherwise, the rule is enabled and removes the sentence
// it matches as category 1, risk high.
func parse(data []byte, defaultID string) (Rule, error) {
	file := struct {
		ID, Name, Pattern, Source, Category, Action, Risk string
		Enabled                                           bool
		CaseInsensitive                                   bool `yaml:"case_insensitive"`
		Match                                             []string
		NoMatch                                           []string `yaml:"no_match"`
	}{ID: defaultID, Action: "remove", Risk: "high", Source: "library", Enabled: true}
	// A pattern pasted from a page may bring no-break spaces and split accents, and would then never match.
	if utf8.Valid(data) {
		data = norm.NFC.Bytes(bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" ")))
	}
	// YAML itself provides for byte order marks, UTF-16 and CRLF.
	if err := yaml.Unmarshal(data, &file); err != nil {
		return Rule{}, fmt.Errorf("not valid YAML (save it as UTF-8, and put the pattern in single quotes): %w", err)
	}
	// Other tools use category for a free word, which says nothing to us.
	category, err := strconv.Atoi(file.Category)
	if err != nil {
		category = 1
	}
	rule := Rule{
		ID: file.ID, Name: file.Name, Category: category, Action: file.Action, Risk: file.Risk,
		Pattern: file.Pattern, CaseInsensitive: file.CaseInsensitive, Enabled: file.Enabled,
		Source: file.Source, Match: file.Match, NoMatch: file.NoMatch,
	}
	if _, err := rule.Compile(); err != nil {
		return Rule{}, err
	}
	return rule, nil
}

// Compile checks a library's rule and returns its pattern, in which ^ and $ match at line ends.
func (r Rule) Compile() (*regexp.Regexp, error) {
	switch {
	case !validID(r.ID):
		return nil, errors.New("id must be 1 to 80 letters, digits, dots, dashes or underscores")
	case r.Pattern == "":
		return nil, errors.New("pattern is missing")
	case len(r.Pattern) > maxPatternBytes:
		return nil, fmt.Errorf("pattern is longer than %d bytes: split it into several rules", maxPatternBytes)
	case r.Category < 0 || r.Category > 10:
		return nil, errors.New("category must be 1 to 10")
	case !slices.Contains([]string{"", "remove", "mark"}, r.Action):
		return nil, errors.New("action must be remove or mark")
	case !slices.Contains([]string{"", "low", "medium", "high"}, r.Risk):
		return nil, errors.New("risk must be low, medium or high")
	}
	flags := "(?m)"
	if r.CaseInsensitive {
		flags = "(?mi)"
	}
	pattern, err := regexp.Compile(flags + r.Pattern)
	if err != nil {
		return nil, fmt.Errorf("pattern is not an RE2 expression: %w", err)
	}
	if pattern.MatchString("") {
		return nil, errors.New("pattern matches empty text, so it would match everywhere")
	}
	return pattern, nil
}

// validID holds an id to characters that are inert in markers and front matter.
func validID(id string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return id != "" && len(id) <= 80 && strings.Trim(id, allowed) == ""
}
