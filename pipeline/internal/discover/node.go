package discover

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/tsdoc"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// npmManifest is as much of package.json as finding a manual needs.
type npmManifest struct {
	Version, Homepage string
	Repository        npmRepository
	Dependencies      map[string]string
}

// npmRepository is written as a string or as an object.
type npmRepository struct{ URL string }

func (r *npmRepository) UnmarshalJSON(data []byte) error {
	var object struct{ URL string }
	if json.Unmarshal(data, &r.URL) != nil && json.Unmarshal(data, &object) == nil {
		r.URL = object.URL
	} else if bytes.Count(data, []byte("/")) == 1 && !bytes.Contains(data, []byte(":")) {
		r.URL = "github:" + r.URL
	}
	return nil
}

// nodeTypes declares Node's own modules.
const nodeTypes = "@types/node"

// nodePackage looks upward through node_modules, as Node does.
func (m *machine) nodePackage(c candidate) []Lead {
	dirs := []string{c.Dir}
	for _, dir := range m.folders {
		dirs = append(dirs, filepath.Join(dir, "node_modules", filepath.FromSlash(c.Name)))
	}
	for _, dir := range dirs {
		p, manifest := m.openNodePackage(dir, c.Name, dir == c.Dir)
		if p == nil || !m.isWanted(c, p.Version) {
			continue
		}
		// The manual holds parts of its dependencies and of its types, which change without it.
		var stamp strings.Builder
		for _, name := range append(slices.Sorted(maps.Keys(manifest.Dependencies)), tsdoc.TypesOf(c.Name)) {
			if versions := m.pinned()[deps.NPM+"/"+name]; versions != nil {
				stamp.WriteString(strings.Join(versions, " ") + ";")
			} else if found := m.resolveNode(p.Dir, name); found != "" {
				info, err := os.Stat(filepath.Join(found, "package.json"))
				if err == nil {
					fmt.Fprint(&stamp, info.ModTime().UnixNano(), ";")
				}
			}
		}
		if !isInNodeModules(p.Dir) {
			stamp.WriteString(editStamp(p.Dir))
		}
		lead := nodeLead(p, stamp.String(), func(from *apidoc.Package, name string) *apidoc.Package {
			other, _ := m.openNodePackage(m.resolveNode(from.Dir, name), name, false)
			return other
		})
		lead.OwnRepos = githubRepos(manifest.Repository.URL, manifest.Homepage)
		return []Lead{lead}
	}
	return nil
}

func nodeLead(p *apidoc.Package, stamp string, find tsdoc.Finder) Lead {
	return manualLead(deps.NPM, p, stamp, func() []Part {
		return append(documentParts(p, "."), apiParts(p, func() []*apidoc.Module { return tsdoc.Read(p, find) })...)
	})
}

// openNodePackage follows the link that pnpm, Yarn or a workspace puts in a package's place:
// to another node_modules, to the project's own folders, or wherever the project declares.
func (m *machine) openNodePackage(dir, name string, declared bool) (*apidoc.Package, npmManifest) {
	var manifest npmManifest
	real := m.realPath(dir)
	if real == "" {
		return nil, manifest
	}
	if !declared && !isInNodeModules(real) {
		if root := m.realPath(m.folders[len(m.folders)-1]); root == "" || !isWithin(real, root) {
			return nil, manifest
		}
	}
	p := packageIn(real, name, "")
	_ = json.Unmarshal([]byte(withoutExports(p.Read("package.json"))), &manifest) // What can be read of a faulty manifest is used.
	if !isVersion(manifest.Version) && (manifest.Version != "" || isInNodeModules(real)) {
		return nil, manifest
	}
	p.Version, p.Address = manifest.Version, fetch.FileURL(dir)+"/"
	return p, manifest
}

// withoutExports spares every question the parsing of a table that may have thousands of lines. Its indentation tells where it ends.
func withoutExports(manifest string) string {
	for _, indent := range []string{"\n  ", "\n\t", "\n    "} {
		if before, rest, found := strings.Cut(manifest, indent+`"exports": {`+"\n"); found && strings.HasPrefix(manifest, "{"+indent+`"`) {
			if _, after, found := strings.Cut(rest, indent+"}"); found {
				return before + `"exports": {}` + after
			}
		}
	}
	return manifest
}

func isInNodeModules(dir string) bool {
	return strings.Contains(filepath.ToSlash(dir), "/node_modules/")
}

// resolveNode returns the folder of the package that one in dir imports by name; "" if there is none.
func (m *machine) resolveNode(dir, name string) string {
	if !(candidate{Dependency: deps.Dependency{Ecosystem: deps.NPM, Name: name}}).wellFormed() {
		return ""
	}
	var above []string
	for ; isInNodeModules(dir); dir = filepath.Dir(dir) {
		above = append(above, dir)
	}
	for _, dir := range slices.Compact(slices.Concat(above, []string{dir, filepath.Dir(dir)}, m.folders)) {
		if found := filepath.Join(dir, "node_modules", filepath.FromSlash(name)); filepath.Base(dir) != "node_modules" && exists(found) {
			return found
		}
	}
	return ""
}
