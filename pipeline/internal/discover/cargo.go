package discover

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// installedCrates reads the sources that Cargo has unpacked.
func (f *Finder) installedCrates(_ context.Context, p *provider, t *topic) ([]Lead, error) {
	return f.eachPackage(p, t, deps.Crates, func(c candidate) ([]Lead, error) {
		dir, version := findCrate(c)
		if dir == "" || !f.isWanted(c, version) {
			return nil, nil
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		leads := shippedDocs(root.FS(), dir, c.Name, version)
		if text := crateComment(text.Decode(readText(root.FS(), "src/lib.rs"))); text != "" {
			address := fetch.FileURL(filepath.Join(dir, "src", "lib.rs"))
			leads = append(leads, packageLead(address, c.Name, version, markdown, []byte("# Crate "+c.Name+"\n\n"+text)))
		}
		return leads, nil
	})
}

// findCrate returns the wanted version's folder, else the newest one's.
func findCrate(c candidate) (dir, version string) {
	home, _ := os.UserHomeDir()
	sources := filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "registry", "src")
	pattern := strings.ReplaceAll(deps.FoldName(c.Name), "-", `[\-_]`)
	matches, _ := fs.Glob(os.DirFS(sources), "*/"+pattern+"-[0-9]*")
	for _, match := range matches {
		found := path.Base(match)[len(deps.FoldName(c.Name))+1:]
		if semver.IsValid("v"+found) && (found == c.Version || (dir == "" || version != c.Version) && semver.Compare("v"+found, "v"+version) > 0) {
			dir, version = filepath.Join(sources, filepath.FromSlash(match)), found
		}
	}
	return dir, version
}

// crateComment returns the //! comment as rustdoc shows it: code is Rust unless
// it says otherwise, and its lines that start with "# " are hidden.
func crateComment(source string) string {
	var text strings.Builder
	inCode, inRust := false, false
	for line := range strings.Lines(source) {
		line, ok := strings.CutPrefix(line, "//!")
		line = strings.TrimPrefix(line, " ")
		trimmed := strings.TrimSpace(line)
		if !ok || inRust && (trimmed == "#" || strings.HasPrefix(trimmed, "# ")) {
			continue
		}
		if info, isFence := strings.CutPrefix(trimmed, "```"); isFence {
			attribute, _, _ := strings.Cut(info, ",")
			inCode = !inCode
			inRust = inCode && (info == "" || strings.HasPrefix(info, "edition") || strings.Contains(" rust no_run ignore should_panic compile_fail ", " "+attribute+" "))
			if inRust {
				line = line[:strings.Index(line, "```")] + "```rust\n"
			}
		}
		text.WriteString(line)
	}
	return text.String()
}
