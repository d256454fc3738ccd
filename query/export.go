package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

const (
	// AllDomains is the scope of an export of every reference.
	AllDomains = "all"
	// noDomain is where an export files the references that name none.
	noDomain     = "general"
	storeVersion = "1.0"
)

// Export is the content of an export file.
type Export struct {
	ExportedAt      time.Time               `json:"exported_at"`
	StoreVersion    string                  `json:"store_version"`
	TotalReferences int                     `json:"total_references"`
	Domains         map[string]ExportDomain `json:"domains"`
}

// ExportDomain is the references of one domain.
type ExportDomain struct {
	Count int `json:"count"`
	// References hold their stored fields, with id, path, injection_risk and, for Markdown, body.
	References []Value `json:"references"`
}

// ExportResult is an export, for the caller to write.
type ExportResult struct {
	Export Export
	// Path is where the export belongs, relative to the library.
	Path string
	Status
}

// Export returns the references of one domain, or of [AllDomains].
func (r *Reader) Export(ctx context.Context, scope string) (ExportResult, error) {
	scope = cmp.Or(index.Normal(scope), AllDomains)
	return read(ctx, r, func(in reading) (ExportResult, error) {
		var entries []*index.Entry
		for _, doc := range in.Lookup(index.ByKind, string(library.KindReference)) {
			if e := in.Entry(doc); scope == AllDomains || scope == exportDomain(e) {
				entries = append(entries, e)
			}
		}
		if len(entries) == 0 {
			return ExportResult{}, in.nothingToExport(scope)
		}
		slices.SortFunc(entries, func(x, y *index.Entry) int { return strings.Compare(x.Path, y.Path) })
		export := Export{in.now.UTC().Truncate(time.Second), storeVersion, len(entries), map[string]ExportDomain{}}
		for _, e := range entries {
			in.Confirm(e)
			shown, err := in.show(e)
			if err != nil {
				return ExportResult{}, err
			}
			domain := export.Domains[exportDomain(e)]
			export.Domains[exportDomain(e)] = ExportDomain{domain.Count + 1, append(domain.References, exported(shown))}
		}
		name := fmt.Sprintf("export-%s-%s.json", library.Slug(scope), export.ExportedAt.Format(time.DateOnly))
		return ExportResult{Export: export, Path: path.Join(in.lib.ExportsDir(), name)}, nil
	})
}

func exportDomain(e *index.Entry) string { return cmp.Or(index.Normal(e.Domain), noDomain) }

func (r reading) nothingToExport(scope string) error {
	if scope == AllDomains {
		return library.WithHint(errors.New("there are no references to export"), cmp.Or(r.emptyHint(), "Run `refshelf library list --json` for entries of other kinds."))
	}
	return library.WithHint(fmt.Errorf("there are no references in the domain %q", scope), r.filterHint(Filter{Domain: scope, Kind: library.KindReference}))
}

func exported(shown ShowResult) Value {
	reference := shown.Meta
	for _, field := range [][2]string{{"id", shown.ID}, {"path", shown.Path}, {"injection_risk", shown.Risk.String()}, {"body", shown.Body}} {
		item := Value{Shape: String, Key: field[0], Text: field[1]}
		switch at := slices.IndexFunc(reference.Items, func(v Value) bool { return v.Key == item.Key }); {
		case at < 0 && item.Text != "":
			reference.Items = append(reference.Items, item)
		case at >= 0 && item.Key == "injection_risk": // The file's own word proves nothing.
			reference.Items[at] = item
		}
	}
	return reference
}
