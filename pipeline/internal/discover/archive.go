package discover

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// maxUnpackedBytes bounds all that is read of one archive, and maxKeptBytes what is held in memory.
const maxUnpackedBytes, maxKeptBytes = 1 << 30, 128 << 20

var errDamagedArchive = errors.New("the package's archive is damaged")

// fromArchive returns the lead of the package in an archive, cited at page. It is downloaded only if its manual is not cached.
func (p *provider) fromArchive(ctx context.Context, l lookup, version string, request fetch.Request, page string) ([]Lead, error) {
	open := sync.OnceValues(func() (fs.FS, error) {
		files, err := p.download(ctx, request)
		if err == nil && l.Ecosystem == deps.Go {
			return fs.Sub(files, l.Name+"@"+version)
		}
		return files, err
	})
	lead := archiveLead(l, version, nil, page)
	lead.Parts = func() []Part {
		files, err := open()
		if err != nil {
			return []Part{{URL: page, Load: func() ([]byte, string, error) { return nil, "", err }}}
		}
		return archiveLead(l, version, files, page).Parts()
	}
	if p.options.Cached == nil || !p.options.Cached(lead) {
		if _, err := open(); err != nil {
			return nil, err
		}
	}
	return []Lead{lead}, nil
}

// download returns the files of a zip or a gzipped tar. Of a tar, the one folder at its top is left out of their names.
func (p *provider) download(ctx context.Context, request fetch.Request) (fs.FS, error) {
	request.API, request.Archive = true, true
	response, err := p.client.Get(ctx, request)
	if err != nil {
		return nil, err
	}
	packed := response.Body
	if !bytes.HasPrefix(packed, []byte("PK")) {
		if packed, err = repack(ctx, packed); err != nil {
			return nil, err
		}
	}
	files, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, errDamagedArchive
	}
	return files, nil
}

// repack turns a tar into a zip, which can be read in any order, of the files that may hold documentation.
// Most of a large package is bundles, source maps and binaries.
func repack(ctx context.Context, packed []byte) ([]byte, error) {
	var unpacked io.Reader = bytes.NewReader(packed)
	if inflated, err := gzip.NewReader(bytes.NewReader(packed)); err == nil {
		unpacked = inflated
	}
	limited := &io.LimitedReader{R: unpacked, N: maxUnpackedBytes}
	var kept bytes.Buffer
	from, to := tar.NewReader(limited), zip.NewWriter(&kept)
	for ctx.Err() == nil {
		header, err := from.Next()
		switch {
		case limited.N == 0 || kept.Len() > maxKeptBytes:
			return nil, &fetch.Error{Kind: fetch.TooLarge, Err: errors.New("the package's archive is too large when unpacked")}
		case errors.Is(err, io.EOF):
			err = to.Close()
			return kept.Bytes(), err
		case err != nil:
			return nil, errDamagedArchive
		}
		const largestFile = 8 << 20
		_, name, _ := strings.Cut(strings.TrimPrefix(header.Name, "./"), "/")
		if header.Typeflag != tar.TypeReg || !fs.ValidPath(name) || header.Size > largestFile || !mayDocument(name) {
			continue
		}
		file, err := to.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = io.CopyN(file, from, header.Size)
		}
		if err != nil && limited.N > 0 {
			return nil, errDamagedArchive
		}
	}
	return nil, ctx.Err()
}

func mayDocument(name string) bool {
	const endings = " .md .mdx .markdown .rst .txt .adoc .html .json .toml .ts .mts .cts .tsx .js .mjs .cjs .jsx .py .pyi .rs  "
	return strings.Contains(endings, " "+strings.ToLower(path.Ext(name))+" ") && !strings.HasSuffix(name, ".min.js")
}

// archiveLead returns the documentation in a package's archive, cited at or below address.
func archiveLead(l lookup, version string, files fs.FS, address string) Lead {
	p := &apidoc.Package{Name: l.Name, Version: version, Files: files, Address: address + "?file="}
	switch l.Ecosystem {
	case deps.Go:
		return goModuleLead(p, "", l.Private)
	case deps.PyPI:
		return wheelLead(p)
	case deps.NPM:
		return nodeLead(p, "", func(*apidoc.Package, string) *apidoc.Package { return nil })
	}
	return crateLead(p, "", func(string) *apidoc.Package { return nil })
}
