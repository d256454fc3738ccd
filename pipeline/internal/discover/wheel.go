package discover

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
)

// pythonFile is one file of a release. Its size is 0 where the index does not tell it.
type pythonFile struct {
	URL  string
	Size int
}

// wheelLeads reads the wheel that holds the least beside Python's sources. A release may have none, or only huge ones.
func (p *provider) wheelLeads(ctx context.Context, l lookup, version string, files []pythonFile, page string) ([]Lead, error) {
	const largest = 40 << 20
	files = slices.DeleteFunc(files, func(f pythonFile) bool { return wheelVersion(f.URL) == "" || f.Size > largest })
	if len(files) == 0 {
		return nil, nil
	}
	wheel := slices.MinFunc(files, func(a, b pythonFile) int {
		return cmp.Or(strings.Count(b.URL, "-none-any.whl")-strings.Count(a.URL, "-none-any.whl"), a.Size-b.Size)
	})
	return p.fromArchive(ctx, l, version, p.request(l, wheel.URL), page)
}

func wheelLead(p *apidoc.Package) Lead {
	return manualLead(deps.PyPI, p, "", func() []Part {
		infos, _ := fs.Glob(p.Files, "*.dist-info")
		if len(infos) == 0 {
			return nil
		}
		d := openDistribution(p, infos[0])
		d.Name, d.Version = p.Name, p.Version
		return d.lead("", nil).Parts()
	})
}

// wheelVersion reads name-version-python-abi-platform.whl at the end of an address; "" for anything else.
func wheelVersion(address string) string {
	u, err := url.Parse(address)
	if err != nil || !isWebAddress(address) || path.Ext(u.Path) != ".whl" {
		return ""
	}
	if parts := strings.Split(path.Base(u.Path), "-"); len(parts) >= 5 && isVersion(parts[1]) {
		return parts[1]
	}
	return ""
}

// fromSimpleIndex reads a package from the page of links that every index has.
func (p *provider) fromSimpleIndex(ctx context.Context, l lookup) ([]Lead, error) {
	request := p.request(l, l.registry.URL+"/"+l.Name+"/")
	request.Accept = "text/html"
	response, err := p.client.Get(ctx, request)
	if err != nil {
		return nil, err
	}
	base, err := url.Parse(response.URL)
	if err != nil {
		return nil, err
	}
	listing, err := goquery.NewDocumentFromReader(bytes.NewReader(response.Body))
	if err != nil {
		return nil, err
	}
	byVersion, versions := map[string][]pythonFile{}, []string{}
	for _, link := range listing.Find("a[href]").EachIter() {
		_, yanked := link.Attr("data-yanked")
		if address, err := base.Parse(link.AttrOr("href", "")); err == nil && (!yanked || l.Version != "") {
			if version := wheelVersion(address.String()); version != "" {
				byVersion[version], versions = append(byVersion[version], pythonFile{URL: address.String()}), append(versions, version)
			}
		}
	}
	version := l.Newest(versions)
	return p.wheelLeads(ctx, l, cmp.Or(l.Version, version), byVersion[version], citation(request.URL))
}
