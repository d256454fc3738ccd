// Package convert turns binary documents into HTML or Markdown that the extract
// package reads. PDF is built in; office formats need a program on PATH.
// Start with [Converter.Convert].
package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// DefaultTimeout bounds the conversion of one file.
const DefaultTimeout = 2 * time.Minute

// ErrNoConverter says that nothing installed or configured reads a format.
var ErrNoConverter = errors.New("no parser plugin available")

// Options configure a Converter.
type Options struct {
	// Commands maps a file ending to a command line that prints such a file as
	// Markdown or HTML. The file's path replaces "{input}", or else comes last.
	Commands map[string]string
	// CacheDir keeps the compiled PDF reader between runs; "" compiles it each run.
	CacheDir string
	Timeout  time.Duration
}

// Result is a converted document.
type Result struct {
	Body        []byte
	ContentType string
	Converter   string // its name
}

// Converter converts files. It starts nothing until it is needed, and is safe for concurrent use.
type Converter struct {
	commands map[string]string
	timeout  time.Duration
	programs []program
	pdf      *pdfReader
}

// New returns a Converter.
func New(o Options) *Converter {
	c := &Converter{commands: map[string]string{}, timeout: cmp.Or(o.Timeout, DefaultTimeout), programs: knownPrograms()}
	c.pdf = newPDFReader(o.CacheDir)
	for ending, command := range o.Commands {
		if strings.TrimSpace(command) != "" {
			c.commands["."+strings.ToLower(strings.TrimPrefix(ending, "."))] = command
		}
	}
	return c
}

// Close frees the PDF reader.
func (c *Converter) Close() { c.pdf.close() }

// Configured reports whether the user named a command for a file ending such as ".docx".
func (c *Converter) Configured(ending string) bool { return c.commands[ending] != "" }

// Convert reads a file of the format that ending names. A configured command
// comes first; of the programs on PATH, each is tried until one succeeds.
func (c *Converter) Convert(ctx context.Context, ending string, file []byte) (Result, error) {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	result, err := c.convert(limited, ending, file)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case limited.Err() != nil:
		return Result{}, fmt.Errorf("the conversion took more than %s and was stopped", c.timeout)
	}
	return Result{}, err
}

func (c *Converter) convert(ctx context.Context, ending string, file []byte) (Result, error) {
	if command := c.commands[ending]; command != "" {
		return runConfigured(ctx, command, ending, file)
	}
	if ending == ".pdf" {
		return c.pdf.read(ctx, file)
	}
	var firstErr error
	for _, p := range c.programs {
		path := p.path()
		if path == "" || !slices.Contains(p.formats(path), ending) {
			continue
		}
		result, err := inFolder(ending, file, func(input string) (Result, error) { return p.run(ctx, path, input) })
		if err == nil && result.ContentType == "application/pdf" {
			result, err = c.pdf.read(ctx, result.Body)
		}
		if err == nil {
			result.Converter = p.name
			return result, nil
		}
		firstErr = cmp.Or(firstErr, fmt.Errorf("%s: %w", p.name, err))
	}
	return Result{}, cmp.Or(firstErr, ErrNoConverter)
}

// Info describes one converter.
type Info struct {
	Name    string   `json:"name"`
	Formats []string `json:"formats"`
	// Path is the program that would run: "built in", or empty if it is not installed.
	Path string `json:"path"`
}

// List describes the configured converters, then the known ones, installed or not.
func (c *Converter) List() []Info {
	var list []Info
	for _, ending := range slices.Sorted(maps.Keys(c.commands)) {
		words := splitCommand(c.commands[ending])
		list = append(list, Info{Name: programName(words[0]), Formats: []string{ending}, Path: lookPath(words[0])})
	}
	list = append(list, Info{Name: pdfReaderName, Formats: []string{".pdf"}, Path: "built in"})
	for _, p := range c.programs {
		path := p.path()
		list = append(list, Info{Name: p.name, Formats: p.formats(path), Path: path})
	}
	return list
}
