package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"
)

// member is one file of an archive.
type member struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// readManual returns the files that ship beside the program.
func readManual(checkout fs.FS) ([]member, error) {
	var members []member
	for _, top := range []string{"CHANGELOG.md", "LICENSE", "README.md", "docs"} {
		err := fs.WalkDir(checkout, top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(checkout, name)
			members = append(members, member{name: name, mode: 0o644, content: content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// pack puts the members in one folder of the kind of archive that goos opens by itself.
func pack(folder, goos string, members []member) (name string, archive []byte, err error) {
	var buffer bytes.Buffer
	if goos == "windows" {
		name, err = folder+".zip", writeZip(&buffer, folder, members)
	} else {
		name, err = folder+".tar.gz", writeTarGzip(&buffer, folder, members)
	}
	return name, buffer.Bytes(), err
}

// memberTime is fixed so that the same source gives the same checksums.
func memberTime() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }

func writeZip(w io.Writer, folder string, members []member) error {
	archive := zip.NewWriter(w)
	for _, m := range members {
		header := &zip.FileHeader{Name: path.Join(folder, m.name), Method: zip.Deflate, Modified: memberTime()}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.content); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeTarGzip(w io.Writer, folder string, members []member) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		header := &tar.Header{Name: path.Join(folder, m.name), Mode: int64(m.mode), Size: int64(len(m.content)), ModTime: memberTime()}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(m.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}
