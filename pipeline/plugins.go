package pipeline

import (
	"context"
	"slices"
	"time"

	"github.com/refshelf/refshelf/internal/mdtable"
	"github.com/refshelf/refshelf/internal/text"
)

const pluginRegistry = ".plugin-registry.md"

// ConverterUse says that a converter read a file of some format, such as ".docx".
type ConverterUse struct {
	Format    string `json:"format"`
	Converter string `json:"converter"`
}

func withConverter(uses []ConverterUse, format, converter string) []ConverterUse {
	if use := (ConverterUse{format, converter}); converter != "" && !slices.Contains(uses, use) {
		return append(uses, use)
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
	layout := mdtable.Layout{
		Title: "Plugin Registry", Columns: []string{"Format", "Converter", "First used"},
		Keys: []string{"converter"}, Key: func(_, cell string) string { return cell },
	}
	err := r.writer.UpdateFile(ctx, pluginRegistry, func(stored []byte) ([]byte, error) {
		registry := text.Decode(stored)
		for _, use := range uses {
			format, converter := r.sanitizer.Line(use.Format).String(), r.sanitizer.Line(use.Converter).String()
			isListed := func(row mdtable.Listed) bool {
				return row.Cell("format") == format && row.Cell("converter") == converter
			}
			if !slices.ContainsFunc(slices.Collect(layout.Rows(registry)), isListed) {
				registry = layout.Apply(registry, mdtable.Edit{Put: []mdtable.Row{{Keys: []string{format + " " + converter}, Cells: map[string]string{
					"format": format, "converter": converter, "first_used": r.config.Now().UTC().Format(time.DateOnly),
				}}}})
			}
		}
		return []byte(registry), nil
	})
	if err != nil && ctx.Err() == nil {
		r.config.Warn("the converter was not noted in " + pluginRegistry + ": " + err.Error())
	}
}
