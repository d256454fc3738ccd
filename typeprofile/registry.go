package typeprofile

import (
	"cmp"
	"strings"

	"github.com/refshelf/refshelf/internal/mdtable"
)

// RegistryPath is where a library lists its task types.
const RegistryPath = ".type-registry.md"

// Registered is one row of the registry.
type Registered struct{ Type, Description, Discovered, SourceTask string }

func registryLayout() mdtable.Layout {
	return mdtable.Layout{
		Title: "Type Registry", Columns: []string{"Type", "Description", "Discovered", "Source Task"},
		Keys: []string{"type"}, Key: func(_, cell string) string { return strings.ToLower(cell) },
	}
}

// ParseRegistry reads the rows of a registry, whatever else the file holds.
func ParseRegistry(text string) []Registered {
	var rows []Registered
	for row := range registryLayout().Rows(text) {
		if ValidSegment(row.Key) {
			rows = append(rows, Registered{row.Key, row.Cell("description"), cmp.Or(row.Cell("discovered"), row.Cell("added")), row.Cell("source_task")})
		}
	}
	return rows
}

// Register returns the registry with a row for entry. A registry that lists the
// type is returned as it is, and an empty one first gets the built-in types.
func Register(registry string, entry Registered) string {
	if strings.TrimSpace(registry) == "" {
		var rows []mdtable.Row
		for _, name := range BuiltinTypes() {
			profile, _ := Builtin(name)
			rows = append(rows, Registered{name, profile.Classification().Rationale, "built-in", ""}.row())
		}
		registry = registryLayout().Apply("", mdtable.Edit{Put: rows})
	}
	return registryLayout().Apply(registry, mdtable.Edit{Put: []mdtable.Row{entry.row()}})
}

func (r Registered) row() mdtable.Row {
	return mdtable.Row{Keys: []string{strings.ToLower(r.Type)}, Keep: true, Cells: map[string]string{
		"type": r.Type, "description": r.Description, "discovered": r.Discovered, "added": r.Discovered, "source_task": r.SourceTask,
	}}
}
