package deps

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// requirementPattern captures a name and, after any extras, what follows it.
var requirementPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?)\s*(?:\[[^\]]*\])?\s*($|[(<>=!~;@].*|--.*)$`)
})

// parseRequirement reads "name[extra] >=1 ; marker" and "name @ address".
func parseRequirement(text string) (Dependency, error) {
	match := requirementPattern().FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Dependency{}, fmt.Errorf("not a requirement such as %q", "name==1.2.3")
	}
	d := Dependency{Ecosystem: PyPI, Name: FoldName(match[1]), Direct: true}
	if strings.HasPrefix(match[2], "@") {
		d.origin = noRegistry
		return d, nil
	}
	specifiers, _, _ := strings.Cut(match[2], ";")
	specifiers, _, _ = strings.Cut(specifiers, "--")
	return d.Wanting(specifiers), nil
}

// requirements gathers a requirements file and those it includes.
type requirements struct {
	*files
	settings    *settings
	list        []Dependency
	constraints map[string]Dependency
	visited     map[string]bool
}

func readRequirements(f *files, s *settings, dir string) []Dependency {
	r := requirements{files: f, settings: s, constraints: map[string]Dependency{}, visited: map[string]bool{}}
	for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"} {
		r.read(filepath.Join(dir, name), false)
	}
	for i, d := range r.list {
		if limit, ok := r.constraints[d.Name]; ok && d.Version == "" {
			r.list[i] = d.Wanting(cmp.Or(limit.Version, strings.Trim(d.Range+","+limit.Range, ",")))
		}
	}
	return r.list
}

// read adds one file. A constraints file limits versions and requires nothing.
func (r *requirements) read(path string, constraints bool) {
	if r.visited[path] {
		return
	}
	r.visited[path] = true
	for _, line := range logicalLines(r.text(path)) {
		if err := r.add(filepath.Dir(path), line, constraints); err != nil {
			r.problem(fmt.Sprintf("%s:%d", path, line.number), err)
		}
	}
}

func (r *requirements) add(dir string, line requirementLine, constraints bool) error {
	if strings.HasPrefix(line.text, "-") {
		return r.addOptions(dir, line.text, constraints)
	}
	d, err := parseRequirement(line.text)
	switch d.Direct = line.direct(); {
	case isLocation(line.text) && d.origin != noRegistry:
		r.addLocation(dir, line.text)
	case err != nil:
		return err
	case constraints:
		r.constraints[d.Name] = d
	default:
		r.list = append(r.list, d)
	}
	return nil
}

// addOptions reads "-r file", "-rfile", "--requirement file" and "--requirement=file", and so for the other options.
func (r *requirements) addOptions(dir, text string, constraints bool) error {
	for text != "" {
		option, value := text[:min(2, len(text))], text[min(2, len(text)):]
		if end := strings.IndexAny(text+" ", "= \t"); option == "--" {
			option, value = text[:end], text[end:]
		}
		text = ""
		if next := strings.Index(value, " -"); next >= 0 {
			value, text = value[:next], value[next+1:]
		}
		switch value = strings.Trim(value, "= \t\"'"); option {
		case "-r", "--requirement", "-c", "--constraint":
			if strings.Contains(value, "://") {
				return errors.New("a file that is included by its address is not read")
			} else if !r.exists(within(dir, value)) {
				return fmt.Errorf("%s does not exist", value)
			}
			r.read(within(dir, value), constraints || strings.HasPrefix(strings.TrimLeft(option, "-"), "c"))
		case "-e", "--editable":
			r.addLocation(dir, value)
		case "-i", "--index-url", "--extra-index-url", "-f", "--find-links":
			r.settings.addIndex(value, false)
		case "--no-index":
			r.settings.addIndex(noRegistry, false)
		}
	}
	return nil
}

// addLocation adds what a folder, an archive or a repository holds, where its name can be told.
func (r *requirements) addLocation(dir, text string) {
	text, _, _ = strings.Cut(strings.Fields(text + " .")[0], "[")
	text, egg, _ := strings.Cut(text, "egg=")
	egg, _, _ = strings.Cut(egg, "&")
	name := path.Base(filepath.ToSlash(strings.TrimRight(text, "#&;")))
	name, _, _ = strings.Cut(name, "@")
	d := Dependency{Ecosystem: PyPI, Direct: true, origin: noRegistry}
	if folder := within(dir, strings.TrimPrefix(text, "file:")); folder == dir {
		return
	} else if r.first(folder, "pyproject.toml setup.py") != "" {
		d.Dir, name = folder, cmp.Or(readPyproject(r.files, folder).name(), name)
	} else if at := strings.IndexAny(name, "0123456789"); at > 1 && name[at-1] == '-' { // name-1.0.tar.gz
		name = name[:at-1]
	}
	if d.Name = FoldName(cmp.Or(egg, strings.TrimSuffix(name, ".git"))); d.Name != "" {
		r.list = append(r.list, d)
	}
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
