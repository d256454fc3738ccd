package extract

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/text"
)

// Files that include each other could ask for any amount of text.
const (
	maxIncludes      = 1000
	maxIncludedBytes = 20 << 20
	maxIncludeDepth  = 8
)

// includer reads the files that a document includes: those in its folder or below, and never a hidden one.
type includer struct {
	open   func(name string) ([]byte, error) // nil for a remote document
	home   string                            // the document's folder, as in its address
	folder string                            // of the file being read, from there

	count, size, depth int
}

type included struct{ path, text string }

// read takes a file's name, which may end with the part that is wanted: ":3:8" for lines, ":setup" or "#setup" for a marked region.
func (in *includer) read(name string) (file included, ok bool) {
	if name == "" || in.open == nil || in.count >= maxIncludes || in.size > maxIncludedBytes || in.depth >= maxIncludeDepth {
		return included{}, false
	}
	name, part, _ := strings.Cut(strings.Replace(name, "#", ":", 1), ":")
	candidates := []string{path.Join(in.folder, name)}
	// Some generators name files from the project's root, as in "docs/setup.py" from within docs.
	for i := range min(len(name), 200) {
		if name[i] == '/' && strings.HasSuffix(in.home, "/"+strings.TrimPrefix(name[:i], "/")) {
			candidates = append(candidates, name[i+1:])
		}
	}
	if path.IsAbs(name) {
		candidates = candidates[1:]
	}
	for _, candidate := range candidates {
		if !fs.ValidPath(candidate) || strings.Contains("/"+candidate, "/.") || strings.Contains(candidate, `\`) {
			continue
		}
		in.count++
		if data, err := in.open(candidate); err == nil && Detect(Source{URL: "file", Body: data}).IsText() {
			in.size += len(data)
			return included{candidate, partOf(text.Decode(data), part)}, true
		}
	}
	return included{}, false
}

// within runs read with names taken from an included file's folder.
func (in *includer) within(file included, read func()) {
	outer := in.folder
	in.folder, in.depth = path.Dir(file.path), in.depth+1
	read()
	in.folder, in.depth = outer, in.depth-1
}

var (
	includeLine = lazy.Pattern(`^(?:-+8<-+ +["']([^"']+)["']|\{!>? *(\S+?) *!\}|\{\* +(\S+).*\*\}|\{\{ *#(?:rustdoc_)?include +(\S+?) *\}\}|` +
		`<<< +([^\s{]+).*|<!-- *@include: *(\S+?) *-->|\{% include\S* +["']?([^\s"']+)["']? *%\})$`)
	regionMark = lazy.Pattern(`(?:8<-+ \[(?:start|end):|ANCHOR(?:_END)?: *|#(?:end)?region +|\b(?:tag|end)::)([\w.-]+)`)
)

// includedName is the file that a line includes in the way of MkDocs, mdBook, VitePress or Jekyll, or "".
func includedName(line string) string {
	if len(line) < 5 || len(line) > 500 || strings.IndexByte("-{<", line[0]) < 0 || line[0] == '-' && !strings.Contains(line, "8<") {
		return ""
	}
	if groups := includeLine().FindStringSubmatch(line); groups != nil {
		return strings.Join(groups[1:], "")
	}
	return ""
}

// partOf cuts out a range of lines or a region. A part that it can't find leaves the whole.
func partOf(source, part string) string {
	if part == "" {
		return source
	}
	lines := strings.SplitAfter(source, "\n")
	if from, to, ranged := strings.Cut(part, ":"); strings.Trim(part, "0123456789:") == "" {
		first, _ := strconv.Atoi(from)
		last, err := strconv.Atoi(to)
		if err != nil || !ranged {
			last = len(lines)
		}
		last = min(last, len(lines))
		return strings.Join(lines[min(max(first, 1)-1, last):last], "")
	}
	marks := func(line string) bool {
		return strings.Contains(line, part) && slices.Contains(regionMark().FindStringSubmatch(line), part)
	}
	start := slices.IndexFunc(lines, marks)
	if start < 0 {
		return source
	}
	lines = lines[start+1:]
	if end := slices.IndexFunc(lines, func(line string) bool { return marks(line) || strings.HasSuffix(strings.TrimSpace(line), "#endregion") }); end >= 0 {
		lines = lines[:end]
	}
	return dedented(strings.Join(slices.DeleteFunc(lines, regionMark().MatchString), ""))
}
