package cli

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/internal/files"
	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/query"
)

// exportReceipt says what export wrote.
type exportReceipt struct {
	// Path is relative to the library, unless -o named the file.
	Path            string         `json:"path"`
	File            string         `json:"file"`
	TotalReferences int            `json:"total_references"`
	Domains         map[string]int `json:"domains"`
	query.Status
}

func newExportCommand(a *app) *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "export [all|DOMAIN]",
		Short: "Write the references as one JSON file",
		Long:  "Without -o, the file is exports/export-<scope>-<date>.json in the library.",
		Example: `  refshelf library export
  refshelf library export design -o design.json
  refshelf library export all -o -`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeValues(a, index.ByDomain),
		PreRunE: func(command *cobra.Command, _ []string) error {
			if err := a.requireWritable(command); err != nil && output == "" {
				return withSuggestion(err, "Write it outside the library with -o FILE, or to stdout with -o -.")
			}
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, or - for stdout")
	return readsLibrary(a, command, (*query.Reader).Export, func(result query.ExportResult) error { return saveExport(a, result, output) })
}

func saveExport(a *app, result query.ExportResult, output string) error {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(result.Export)
	receipt := exportReceipt{cmp.Or(output, result.Path), output, result.Export.TotalReferences, map[string]int{}, result.Status}
	switch {
	case err != nil:
		return err
	case output == "-":
		_, err = a.out.Write(content.Bytes())
		return err
	case output != "":
		if err := refuseLibraryFile(a, output); err != nil {
			return err
		}
		err = os.WriteFile(output, content.Bytes(), 0o666)
	default:
		receipt.File, err = writeInLibrary(a, result.Path, content.Bytes())
	}
	if err != nil {
		return withSuggestion(fmt.Errorf("write the export: %w", err), "Name a file that you can write with -o FILE, or use -o - for stdout.")
	}
	for name, domain := range result.Export.Domains {
		receipt.Domains[name] = domain.Count
	}
	return emit(a, receipt, func(out *term.Stream, r exportReceipt) {
		out.Printf("Exported %s in %s to %s\n", term.Count(r.TotalReferences, "reference", "references"), term.Count(len(r.Domains), "domain", "domains"), printable(r.File))
	})
}

// refuseLibraryFile keeps an export from replacing a file of the library, or becoming one of its entries.
func refuseLibraryFile(a *app, output string) error {
	lib, err := a.openLibraryOrStore()
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(output)
	isOther := err == nil && !strings.EqualFold(filepath.Ext(target), ".json")
	if err != nil {
		dir, _ := filepath.EvalSymlinks(filepath.Dir(output)) // Without the folder, the write fails.
		target = filepath.Join(dir, filepath.Base(output))
	}
	target, _ = filepath.Abs(target)
	root, _ := filepath.EvalSymlinks(lib.Root)
	inside, _ := filepath.Rel(root, target)
	inside = filepath.ToSlash(inside)
	if filepath.IsLocal(inside) && (isOther || lib.Searchable(inside) || strings.Contains("/"+inside, "/.")) ||
		strings.Contains(filepath.ToSlash(target), "/"+library.ReferencesDir+"/") {
		return withSuggestion(fmt.Errorf("%s is a library's own file, and an export would overwrite it or pass for an entry", output),
			"Name a .json file with -o FILE, or use -o - for stdout.")
	}
	return nil
}

// writeInLibrary follows no link out of the library, which may be a stranger's clone.
func writeInLibrary(a *app, name string, content []byte) (file string, err error) {
	lib, err := a.openLibraryOrStore()
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(lib.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.FromSlash(path.Dir(name)), 0o777); err != nil {
		return "", err
	}
	return lib.Abs(name), files.Replace(root, name, name+"."+rand.Text(), func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
}
