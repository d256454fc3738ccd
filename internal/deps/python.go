package deps

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// requirementPattern captures a name and, after any extras, what follows it.
var requirementPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?)\s*(?:\[[^\]]*\])?\s*($|[(<>=!~;@].*|--.*)$`)
})

// requirements gathers a requirements file and those it includes.
type requirements struct {
	list        []Dependency
	constraints map[string]string
	visited     map[string]bool
}

func readPython(dir string) ([]Dependency, error) {
	path := filepath.Join(dir, "requirements.txt")
	if !exists(path) {
		return nil, nil
	}
	r := requirements{constraints: map[string]string{}, visited: map[string]bool{}}
	err := r.read(path, false)
	for i, d := range r.list {
		if d.Version == "" {
			r.list[i].Version = r.constraints[d.Name]
		}
	}
	return r.list, err
}

// read adds one file. A constraints file pins versions and requires nothing.
func (r *requirements) read(path string, constraints bool) error {
	if r.visited[path] {
		return nil
	}
	r.visited[path] = true
	text, found, err := readText(path)
	if err != nil {
		return err
	}
	if !found {
		return fmt.Errorf("%s does not exist", path)
	}
	for _, line := range logicalLines(string(text)) {
		if err := r.add(filepath.Dir(path), line, constraints); err != nil {
			return fmt.Errorf("%s:%d: %w", path, line.number, err)
		}
	}
	return nil
}

func (r *requirements) add(dir string, line requirementLine, constraints bool) error {
	if file, ok := includedFile(line.text, "-r", "--requirement"); ok {
		return r.include(dir, file, constraints)
	}
	if file, ok := includedFile(line.text, "-c", "--constraint"); ok {
		return r.include(dir, file, true)
	}
	if strings.HasPrefix(line.text, "-") || isLocation(line.text) {
		return nil
	}
	match := requirementPattern().FindStringSubmatch(line.text)
	if match == nil {
		return fmt.Errorf("not a requirement such as %q", "name==1.2.3")
	}
	name, version := pythonName(match[1]), pythonPin(match[2])
	switch {
	case strings.HasPrefix(match[2], "@"):
	case constraints:
		r.constraints[name] = version
	default:
		r.list = append(r.list, Dependency{Ecosystem: PyPI, Name: name, Version: version, Direct: line.direct()})
	}
	return nil
}

func (r *requirements) include(dir, file string, constraints bool) error {
	if strings.Contains(file, "://") {
		return nil
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	return r.read(file, constraints)
}

// includedFile reads "-r file", "-rfile", "--requirement file" and "--requirement=file".
func includedFile(text, short, long string) (string, bool) {
	rest, ok := strings.CutPrefix(text, long)
	if !ok {
		rest, ok = strings.CutPrefix(text, short)
	}
	return strings.Trim(rest, "= \t\"'"), ok
}

// isLocation reports whether a line names a folder, an archive or an address instead of a package.
func isLocation(text string) bool {
	first := strings.Fields(text)[0]
	first, _, _ = strings.Cut(first, ";")
	for _, ending := range []string{".whl", ".zip", ".tar.gz"} {
		if strings.HasSuffix(first, ending) {
			return true
		}
	}
	return strings.ContainsAny(first, `/\`) || strings.HasPrefix(first, ".") || strings.HasPrefix(first, "${")
}

// pythonName is the normal form of a project's name.
func pythonName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

// pythonPin returns the version that "==" or "===" fixes, ignoring markers and hashes.
func pythonPin(specifiers string) string {
	specifiers, _, _ = strings.Cut(specifiers, ";")
	specifiers, _, _ = strings.Cut(specifiers, "--")
	for clause := range strings.SplitSeq(specifiers, ",") {
		if version, ok := strings.CutPrefix(strings.Trim(clause, "() \t"), "=="); ok && !strings.Contains(version, "*") {
			return strings.TrimLeft(version, "= \t")
		}
	}
	return ""
}

// requirementLine is a line with its continuations joined, and the comments
// beside it and indented below it.
type requirementLine struct {
	number   int
	text     string
	comments []string
}

// direct reads the "# via" notes of a compiled file: a package is direct if
// an input file ("-r requirements.in", "app (pyproject.toml)") asked for it.
func (l requirementLine) direct() bool {
	notes := strings.Join(l.comments, " ") + " "
	return !strings.HasPrefix(notes, "via ") || strings.Contains(notes, " -r ") || strings.Contains(notes, " (")
}

func logicalLines(text string) []requirementLine {
	var lines []requirementLine
	continued := false
	for i, raw := range strings.Split(text, "\n") {
		code, comment := raw, ""
		for at, c := range raw {
			if c == '#' && (at == 0 || raw[at-1] == ' ' || raw[at-1] == '\t') {
				code, comment = raw[:at], strings.TrimSpace(raw[at+1:])
				break
			}
		}
		code, continues := strings.CutSuffix(strings.TrimSpace(code), `\`)
		switch {
		case continued:
			last := &lines[len(lines)-1]
			last.text = strings.TrimSpace(last.text + " " + code)
		case strings.TrimSpace(code) != "":
			lines = append(lines, requirementLine{number: i + 1, text: strings.TrimSpace(code)})
		}
		if comment != "" && len(lines) > 0 && raw[0] != '#' {
			last := &lines[len(lines)-1]
			last.comments = append(last.comments, comment)
		}
		continued = continues && len(lines) > 0
	}
	return lines
}
