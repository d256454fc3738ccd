// Command learn fits the sanitizer's weights, and writes them where package rules embeds them.
//
//	go run ./cmd/learn [flags] FOLDER...
//
// It learns from the attack set, and from the HTML and Markdown documentation in
// the folders. rules/weights/README.md lists the documentation behind the present weights.
package main

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/sanitize/attacks"
	"github.com/refshelf/refshelf/sanitize/learn"
)

func main() {
	out := flag.String("out", filepath.Join("rules", "weights"), "`folder` to write the weights to")
	flag.Parse()
	if err := run(*out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "learn:", err)
		os.Exit(1)
	}
}

func run(out string, folders []string) error {
	cases, err := attacks.Training()
	if err != nil {
		return err
	}
	var pages []string
	for _, folder := range folders {
		found, err := readPages(os.DirFS(folder))
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		pages = append(pages, found...)
	}
	if len(pages) == 0 {
		return errors.New("no pages: name folders that hold HTML or Markdown documentation")
	}
	weights, err := learn.Fit(cases, pages)
	if err != nil {
		return err
	}
	checksum := fmt.Sprintf("%08x\n", crc32.ChecksumIEEE([]byte(weights.Cues+weights.Features)))
	for name, content := range map[string]string{"cues.bin": weights.Cues, "features.bin": weights.Features, "checksum.txt": checksum} {
		if err := os.WriteFile(filepath.Join(out, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	fmt.Printf("Learned from %d cases and %d pages.\n", len(cases), len(pages))
	return nil
}

// forModels matches the files that honestly give orders to a model. They are no example of innocent text.
var forModels = regexp.MustCompile(`(?i)(^|/)((agents|claude|gemini|skill)\.md$|(skills|course)/)`)

func readPages(root fs.FS) (pages []string, err error) {
	err = fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || forModels.MatchString(path) ||
			!slices.Contains([]string{".html", ".md", ".mdx"}, filepath.Ext(path)) {
			return err
		}
		body, err := fs.ReadFile(root, path)
		if err != nil {
			return err
		}
		// One page among thousands that cannot be read does not change the weights.
		if page, err := extract.Read(extract.Source{URL: "https://docs.example.com/" + strings.TrimSuffix(path, "x"), Body: body}); err == nil {
			pages = append(pages, page.Markdown)
		}
		return nil
	})
	return pages, err
}
