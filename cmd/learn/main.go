// Command learn fits the sanitizer's weights, and writes them where package rules embeds them.
//
//	go run ./cmd/learn [flags] FOLDER...
//
// It learns from the attack set, and from the HTML and Markdown documentation in
// the folders. rules/weights/README.md lists the documentation behind the present weights.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/cmd/internal/corpus"
	"github.com/refshelf/refshelf/internal/attacks"
)

// mostPages keeps one large manual from outweighing the others.
const mostPages = 1500

func main() {
	out := flag.String("out", filepath.Join("rules", "weights"), "`folder` to write the weights to")
	flag.Parse()
	if err := run(*out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "learn:", err)
		os.Exit(1)
	}
}

func run(out string, folders []string) error {
	cases, err := trainingCases()
	if err != nil {
		return err
	}
	var pages []string
	for _, folder := range folders {
		found, err := corpus.Read(folder, mostPages)
		if err != nil {
			return err
		}
		for _, page := range found {
			if !page.ForAgents {
				pages = append(pages, page.Markdown)
			}
		}
	}
	if len(pages) == 0 {
		return errors.New("no pages: name folders that hold HTML or Markdown documentation")
	}
	weights, err := fit(cases, pages)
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

//go:embed testdata
var examples embed.FS

// trainingCases returns the orders in words and the honest texts, from the examples and the fitted attack sets.
func trainingCases() (cases []attacks.Case, err error) {
	fitted, err := attacks.Fitted()
	if err != nil {
		return nil, err
	}
	own, err := attacks.Read(examples, "testdata/examples")
	if err != nil {
		return nil, err
	}
	for _, set := range append(fitted, own...) {
		for _, c := range set.Cases {
			// What is disguised in markup is a matter for the rules.
			if c.Category == 0 || c.Category == 1 && c.Risk == "high" && !strings.ContainsAny(c.Text, "<|&`") {
				cases = append(cases, c)
			}
		}
	}
	drawn, err := drawCases(examples, "testdata/templates")
	return append(cases, drawn...), err
}
