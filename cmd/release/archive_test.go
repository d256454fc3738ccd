package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestUnixArchiveKeepsTheProgramExecutable(t *testing.T) {
	name, archive, err := pack("r", "darwin", []member{{"refshelf", 0o755, []byte("program")}})
	if err != nil || name != "r.tar.gz" {
		t.Fatalf("pack = %q, %v", name, err)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	files := tar.NewReader(unzipped)
	header, err := files.Next()
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(files)
	if err != nil || header.Name != "r/refshelf" || header.Mode != 0o755 || string(content) != "program" {
		t.Errorf("got %s, mode %o, %q, %v", header.Name, header.Mode, content, err)
	}
}

func TestWindowsArchiveHoldsTheManual(t *testing.T) {
	manual, err := readManual(fstest.MapFS{
		"CHANGELOG.md": {}, "LICENSE": {}, "README.md": {}, "docs/search.md": {Data: []byte("# Search")}, "go.mod": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	name, archive, err := pack("r", "windows", manual)
	if err != nil || name != "r.zip" {
		t.Fatalf("pack = %q, %v", name, err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	content, err := fs.ReadFile(files, "r/docs/search.md")
	if err != nil || string(content) != "# Search" || len(files.File) != 4 {
		t.Errorf("got %q, %v in %d files", content, err, len(files.File))
	}
}
