package discover

import (
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"golang.org/x/mod/module"
)

// linkToRepository points a Markdown README's relative links at the module's
// files on GitHub, as pkg.go.dev does. Taken from its address there, they lead nowhere.
func linkToRepository(readme []byte, modulePath, version string) []byte {
	unversioned, _, _ := module.SplitPathVersion(modulePath)
	parts := strings.Split(unversioned, "/")
	if len(parts) < 3 || parts[0] != "github.com" {
		return readme
	}
	dir := path.Join(parts[3:]...)
	revision, err := module.PseudoVersionRev(version)
	if err != nil {
		revision = path.Join(dir, strings.TrimSuffix(version, "+incompatible"))
	}
	root := "https://" + path.Join(parts[:3]...) + "/blob/" + revision

	var pairs []string
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(readme)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		link, isLink := node.(*ast.Link)
		if !isLink || !entering {
			return ast.WalkContinue, nil
		}
		written := string(link.Destination)
		if u, err := url.Parse(written); err == nil && u.Scheme == "" && u.Host == "" && u.Path != "" {
			target := root + path.Join("/", dir, written)
			if written[0] == '/' {
				target = root + path.Clean(written)
			}
			for _, form := range [][2]string{{"](", ")"}, {"](", " "}, {"]: ", "\n"}, {"]: ", "\r"}, {"]: ", " "}} {
				pairs = append(pairs, form[0]+written+form[1], form[0]+target+form[1])
			}
		}
		return ast.WalkContinue, nil
	})
	return []byte(strings.NewReplacer(pairs...).Replace(string(readme)))
}
