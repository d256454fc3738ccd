package discover

import (
	"cmp"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/godoc"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	pkgsite       = "https://pkg.go.dev"
	markdown      = "text/markdown; charset=utf-8"
	maxGoPackages = 3
	// maxSkimmed bounds the search through a module of thousands of packages.
	maxSkimmed = 400
)

// goSource is the standard library or one version of a module, on disk or in an archive.
type goSource struct {
	files fs.FS
	// module is "" for the standard library.
	module, version string
	dirs            func() []string
	outlines        func() []godoc.Outline // of dirs
}

func newGoSource(files fs.FS, module, version string, extraDirs ...string) *goSource {
	s := &goSource{files: files, module: module, version: version}
	s.dirs = sync.OnceValue(func() []string { return append(godoc.Packages(files, "."), extraDirs...) })
	s.outlines = sync.OnceValue(func() []godoc.Outline {
		var outlines []godoc.Outline
		for _, dir := range s.dirs()[:min(len(s.dirs()), maxSkimmed)] {
			outlines = append(outlines, godoc.Skim(files, dir))
		}
		return outlines
	})
	return s
}

// lead renders one package. It is cited at pkg.go.dev, which shows the same text under the same anchors.
func (s *goSource) lead(dir string) (Lead, bool) {
	importPath := path.Join(s.module, dir)
	text, err := godoc.Render(s.files, dir, importPath)
	if err != nil {
		return Lead{}, false
	}
	lead := Lead{Title: "Go package " + importPath, Body: []byte(text), ContentType: markdown, Tier: trust.Trusted,
		Official: true, Package: cmp.Or(s.module, dir), Version: s.version}
	if lead.URL = pkgsite + "/" + path.Join(s.module+"@"+s.version, dir); s.module == "" {
		lead.URL = pkgsite + "/" + strings.TrimSuffix(dir+"@"+s.version, "@")
	}
	return lead, true
}

// parts lists every package.
func (s *goSource) parts() (parts []Part) {
	for _, dir := range s.dirs() {
		importPath := path.Join(s.module, dir)
		parts = append(parts, Part{URL: pkgsite + "/" + strings.TrimSuffix(dir+"@"+s.version, "@"), Title: importPath, Package: dir, Load: func() ([]byte, string, error) {
			text, err := godoc.Render(s.files, dir, importPath)
			return []byte(text), "", err
		}})
	}
	return parts
}

// spelledOut returns the packages that a word names beyond doubt: "net/http", or "sync.WaitGroup" where that exists.
func (s *goSource) spelledOut(word string) []string {
	name, symbol, _ := strings.Cut(word, ".")
	symbol, _, _ = strings.Cut(symbol, ".")
	if !strings.Contains(name, "/") && (symbol == "" || symbol[0] < 'A' || symbol[0] > 'Z' || symbol == strings.ToUpper(symbol) && len(symbol) > 3) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.dirs()), func(dir string) bool {
		if strings.Contains(name, "/") {
			return dir != name
		}
		return goShortNames(dir)[0] != name || !strings.Contains(godoc.Skim(s.files, dir).Names, "\n"+strings.ToLower(symbol)+"\n")
	})
}

// choose returns the packages that a topic is about: those it names, if they
// speak of all its terms, and else also the best of a search through all.
func (s *goSource) choose(terms []string) []string {
	var named []scored
	for _, dir := range s.dirs() {
		if slices.Contains(terms, words.Stem(goShortNames(dir)[0])) {
			score, held := scoreOutline(dir, godoc.Skim(s.files, dir), terms, nil)
			named = append(named, scored{dir, score, held})
		}
	}
	if slices.ContainsFunc(named, func(p scored) bool { return settles(p, len(terms)) }) {
		return best(named, 0.6)
	}
	outlines := s.outlines()
	rarity := make([]float64, len(terms))
	for i, term := range terms {
		holders := 0.0
		for _, outline := range outlines {
			if strings.Contains(outline.Text, stemStart(term)) || strings.Contains(outline.Overview, stemStart(term)) {
				holders++
			}
		}
		rarity[i] = math.Log(1 + float64(len(outlines))/(1+holders))
	}
	var found []scored
	for i, outline := range outlines {
		dir := s.dirs()[i]
		score, held := scoreOutline(dir, outline, terms, rarity)
		isNamed := slices.ContainsFunc(named, func(p scored) bool { return p.dir == dir })
		if isTooling(dir) && !isNamed {
			score /= 2
		}
		if held == len(terms) && !isNamed && !heldTogether(outline, terms) {
			score /= 2
		}
		if held == len(terms) && score > 0 || isNamed {
			found = append(found, scored{dir, score * float64(held) / float64(len(terms)) * s.prominence(dir), held})
		}
	}
	return best(found, 0.75)
}

// heldTogether reports whether one comment holds all the terms. A large package holds any words somewhere.
func heldTogether(outline godoc.Outline, terms []string) bool {
	return slices.ContainsFunc(append(strings.Split(outline.Text, "\f"), strings.Split(outline.Overview, "//\n")...), func(comment string) bool {
		return !slices.ContainsFunc(terms, func(term string) bool { return countWords(comment, term) == 0 })
	})
}

// prominence favours what the other packages import, as bufio over encoding/csv.
func (s *goSource) prominence(dir string) float64 {
	importers, importPath := 0.0, path.Join(s.module, dir)
	for _, outline := range s.outlines() {
		if outline.Imports[importPath] {
			importers++
		}
	}
	return 1 + 0.15*math.Log1p(importers)
}

type scored struct {
	dir   string
	score float64
	held  int
}

// best keeps the top few that reach a share of the first's score.
func best(packages []scored, share float64) []string {
	slices.SortStableFunc(packages, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var dirs []string
	for _, p := range packages[:min(len(packages), maxGoPackages)] {
		if p.score >= share*packages[0].score {
			dirs = append(dirs, p.dir)
		}
	}
	return dirs
}

// settles reports whether a named package fits so well that no other need be searched.
func settles(p scored, terms int) bool {
	const strongTerm = 4
	return p.held == terms && p.score >= strongTerm*float64(terms) && !isTooling(p.dir)
}

// isTooling marks the packages that analyse programs. They speak of files,
// lines and types at length, but not in the sense that a topic mostly has.
func isTooling(dir string) bool {
	return strings.HasPrefix(dir, "go/") || strings.HasPrefix(dir, "debug/")
}

// scoreOutline weighs where each term stands, and counts how many the package holds.
func scoreOutline(dir string, outline godoc.Outline, terms []string, rarity []float64) (score float64, held int) {
	synopsis, _, _ := strings.Cut(outline.Overview, ".\n")
	size := float64(len(outline.Overview)+len(outline.Text)) / 50_000
	for i, term := range terms {
		count := float64(2*countWords(outline.Overview, term) + countWords(outline.Text, term))
		weight := 2 * count / (count + 2 + 2*size)
		if slices.Contains(words.Words(dir), term) {
			weight += 3
		}
		if countWords(synopsis, term) > 0 {
			weight += 2
		}
		if slices.ContainsFunc(strings.Fields(outline.Names), func(name string) bool { return strings.HasPrefix(name, stemStart(term)) && words.Stem(name) == term }) {
			weight += 2
		} else if len(term) > 3 && strings.Contains(outline.Names, stemStart(term)) {
			weight++
		}
		if weight > 0 {
			held++
		}
		if rarity != nil {
			weight *= rarity[i]
		}
		score += weight
	}
	return score, held
}

// countWords counts the words of lower-case text that start as term does. A
// short term may take only an ending: "temp" is not in "template".
func countWords(text, term string) int {
	count, prefix := 0, stemStart(term)
	for at := 0; ; at += len(prefix) {
		next := strings.Index(text[at:], prefix)
		if next < 0 {
			return count
		}
		at += next
		rest := text[at+len(prefix):]
		ending := rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz"))]
		if (at == 0 || text[at-1] < 'a' || text[at-1] > 'z') && (len(prefix) > 4 || ending == "" || words.Stem(prefix+ending) == term) {
			count++
		}
	}
}

// mainPackages returns those that stand for a whole module: the ones that the
// project imports most, else the root, else the ones that its others import most.
func (s *goSource) mainPackages(imports map[string]int) []string {
	var packages []scored
	for _, dir := range s.dirs() {
		if files := imports[path.Join(s.module, dir)]; files > 0 && dir == "." {
			packages = append(packages, scored{dir: dir, score: math.MaxFloat64})
		} else if files > 0 {
			packages = append(packages, scored{dir: dir, score: float64(files)})
		}
	}
	if len(packages) > 0 {
		return best(packages, 0)
	}
	if slices.Contains(s.dirs(), ".") {
		return []string{"."}
	}
	for _, dir := range s.dirs()[:min(len(s.dirs()), maxSkimmed)] {
		packages = append(packages, scored{dir: dir, score: s.prominence(dir)})
	}
	return best(packages, 0)
}

// moduleLeads returns a module's README and the packages that the topic is about.
func (s *goSource) moduleLeads(t *topic, c candidate, p *project) []Lead {
	named, _, _ := strings.Cut(strings.TrimPrefix(c.word, "go:"), "@")
	dirs, terms := []string{"."}, t.terms(c.subject())
	if dir := strings.TrimPrefix(named, s.module+"/"); slices.Contains(s.dirs(), dir) && !slices.Contains(goShortNames(s.module), dir) {
		dirs = []string{dir}
	} else if len(terms) > 0 {
		dirs = append(dirs, slices.DeleteFunc(s.choose(terms), func(dir string) bool { return dir == "." })...)
	} else if len(s.dirs()) > 1 || !slices.Contains(s.dirs(), ".") {
		dirs = s.mainPackages(p.goImports())
	}
	var leads []Lead
	for _, dir := range dirs {
		if lead, ok := s.lead(dir); ok {
			leads = append(leads, lead)
		}
	}
	if readme, ok := readmeLead(s.files, s.module, s.version); ok {
		readme.URL = pkgsite + "/" + s.module + "@" + s.version + "?tab=readme"
		if readme.ContentType == "text/markdown" {
			readme.Body = linkToRepository(readme.Body, s.module, s.version)
		}
		at := len(leads)
		if len(terms) == 0 {
			at = min(1, at) // it says more of a whole module than a second package does
		}
		leads = slices.Insert(leads, at, readme)
	}
	for i := range leads {
		leads[i].OwnRepos = githubRepos(s.module)
	}
	return leads
}
