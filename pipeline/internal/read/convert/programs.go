package convert

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// program is a converter that may be on PATH.
type program struct {
	name    string
	path    func() string // "" if it is not installed
	formats func(path string) []string
	run     func(ctx context.Context, path, input string) (Result, error)
}

// knownPrograms are in order of how much structure they keep.
func knownPrograms() []program {
	fixed := func(endings ...string) func(string) []string { return func(string) []string { return endings } }
	finder := func(names ...string) func() string {
		return sync.OnceValue(func() string { return lookPath(names...) })
	}
	pandoc := finder("pandoc")
	pandocReads := sync.OnceValue(func() []string { return pandocFormats(pandoc()) })
	return []program{
		{"pandoc", pandoc, func(string) []string { return pandocReads() }, runPandoc},
		{"markitdown", finder("markitdown"), fixed(".docx", ".xlsx", ".xls", ".pptx", ".epub"), runMarkitdown},
		{"libreoffice", finder("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice"),
			fixed(".docx", ".doc", ".odt", ".rtf", ".xlsx", ".xls", ".ods", ".pptx", ".ppt", ".odp"), runLibreOffice},
	}
}

// pandocFormats asks, since only recent versions read spreadsheets and slides.
func pandocFormats(path string) []string {
	formats := []string{".docx", ".odt", ".rtf", ".epub", ".xlsx", ".pptx"}
	if path == "" {
		return formats
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	listed, err := run(ctx, "", path, "--list-input-formats")
	if err != nil {
		return formats
	}
	readers := strings.Fields(string(listed))
	return slices.DeleteFunc(formats, func(ending string) bool { return !slices.Contains(readers, ending[1:]) })
}

// pandocTemplate keeps the document's title, which pandoc moves out of the body.
const pandocTemplate = "<main>$if(title)$<h1>$title$</h1>$endif$\n$body$</main>\n"

func runPandoc(ctx context.Context, path, input string) (Result, error) {
	folder := filepath.Dir(input)
	template := filepath.Join(folder, "template.html")
	if err := os.WriteFile(template, []byte(pandocTemplate), 0o600); err != nil {
		return Result{}, err
	}
	args := []string{"--from", filepath.Ext(input)[1:], "--to", "html", "--template", template, "--wrap", "none", "--mathml", "--quiet", input}
	// The sandbox keeps a document from including other files; versions before 2.15 lack it.
	body, err := run(ctx, folder, path, append([]string{"--sandbox"}, args...)...)
	if exit, ok := errors.AsType[*exitError](err); ok && strings.Contains(exit.stderr, "Unknown option --sandbox") {
		body, err = run(ctx, folder, path, args...)
	}
	return Result{Body: body, ContentType: "text/html; charset=utf-8"}, err
}

func runMarkitdown(ctx context.Context, path, input string) (Result, error) {
	body, err := run(ctx, filepath.Dir(input), path, input)
	return Result{Body: body, ContentType: "text/markdown"}, err
}

func runLibreOffice(ctx context.Context, path, input string) (Result, error) {
	folder, ending := filepath.Dir(input), filepath.Ext(input)
	target, contentType := "html", "text/html"
	if ending == ".pptx" || ending == ".ppt" || ending == ".odp" {
		target, contentType = "pdf", "application/pdf" // its HTML export of slides loses their text
	}
	// With a profile of its own it neither waits for nor disturbs the user's open windows.
	profile := "-env:UserInstallation=" + fetch.FileURL(filepath.Join(folder, "profile"))
	if _, err := run(ctx, folder, path, profile, "--headless", "--norestore", "--convert-to", target, "--outdir", folder, input); err != nil {
		return Result{}, err
	}
	output := strings.TrimSuffix(input, ending) + "." + target
	if _, err := os.Stat(output); err != nil {
		return Result{}, errors.New("it could not open the file")
	}
	body, err := fetch.ReadFile(output)
	return Result{Body: body, ContentType: contentType}, err
}

func runConfigured(ctx context.Context, command, ending string, file []byte) (Result, error) {
	words := splitCommand(command)
	path := lookPath(words[0])
	if path == "" {
		return Result{}, errors.New("the converter set for " + ending + " files, " + words[0] + ", is not installed")
	}
	return inFolder(ending, file, func(input string) (Result, error) {
		args := words[1:]
		if !strings.Contains(command, "{input}") {
			args = append(args, input)
		}
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "{input}", input)
		}
		body, err := run(ctx, filepath.Dir(input), path, args...)
		if err != nil {
			return Result{}, errors.New(programName(path) + ": " + err.Error())
		}
		contentType := "text/markdown"
		if strings.HasPrefix(strings.TrimSpace(string(body[:min(len(body), 100)])), "<") {
			contentType = "text/html"
		}
		return Result{Body: body, ContentType: contentType, Converter: programName(path)}, nil
	})
}
