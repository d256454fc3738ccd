package pipeline

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/read"
)

const (
	pluginRegistry       = ".plugin-registry.md"
	pluginRegistryHeader = "| Format | Converter | First used |\n|---|---|---|\n"
)

// ConverterUse says that a converter read a file of some format, such as ".docx".
type ConverterUse struct {
	Format    string `json:"format"`
	Converter string `json:"converter"`
}

func converterUses(pages ...*read.Page) []ConverterUse {
	var uses []ConverterUse
	for _, p := range pages {
		if use := (ConverterUse{p.Format, p.Converter}); use.Converter != "" && !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	return uses
}

// noteConverters adds a row to the library's registry for each use that has none.
// The registry is a record for people: no command is ever taken from it. It takes
// the lock itself, and a failure only warns, as the references are safe by then.
func (r *Researcher) noteConverters(ctx context.Context, uses []ConverterUse) {
	if len(uses) == 0 {
		return
	}
	cell := func(text string) string {
		return strings.ReplaceAll(r.sanitizer.Line(text).String(), "|", " ")
	}
	err := r.writer.UpdateFile(ctx, pluginRegistry, func(registry []byte) ([]byte, error) {
		for _, use := range uses {
			row := fmt.Sprintf("| %s | %s |", cell(use.Format), cell(use.Converter))
			if !bytes.Contains(registry, []byte(row)) {
				registry = withRegistryRow(registry, row+" "+r.config.Now().UTC().Format(time.DateOnly)+" |\n")
			}
		}
		return registry, nil
	})
	if err != nil && ctx.Err() == nil {
		r.config.Warn("the converter was not noted in " + pluginRegistry + ": " + err.Error())
	}
}

// withRegistryRow keeps whatever else the file holds, such as another tool's table.
func withRegistryRow(registry []byte, row string) []byte {
	if len(registry) == 0 {
		registry = []byte("# Plugin Registry\n")
	} else if !bytes.HasSuffix(registry, []byte("\n")) {
		registry = append(registry, '\n')
	}
	heading, _, _ := strings.Cut(pluginRegistryHeader, "\n")
	at := bytes.Index(registry, []byte(heading))
	if at < 0 {
		return append(registry, "\n"+pluginRegistryHeader+row...)
	}
	for line := range bytes.Lines(registry[at:]) {
		if line[0] != '|' {
			break
		}
		at += len(line)
	}
	return slices.Insert(registry, at, []byte(row)...)
}
