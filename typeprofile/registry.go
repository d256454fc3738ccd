package typeprofile

import (
	"slices"
	"strings"
)

// RegistryPath is where a library lists its task types.
const RegistryPath = ".type-registry.md"

// Registered is one row of the registry.
type Registered struct{ Type, Description, Discovered, SourceTask string }

// ParseRegistry reads the rows of a registry, whatever else the file holds.
func ParseRegistry(text string) []Registered {
	var rows []Registered
	for line := range strings.Lines(text) {
		if row, ok := parseRow(line); ok {
			rows = append(rows, row)
		}
	}
	return rows
}

func parseRow(line string) (Registered, bool) {
	line, isRow := strings.CutPrefix(strings.TrimSpace(line), "|")
	cells := append(strings.Split(line, "|"), "", "", "")
	for i := range cells {
		cells[i] = strings.Trim(cells[i], " \t`")
	}
	row := Registered{cells[0], cells[1], cells[2], cells[3]}
	return row, isRow && ValidSegment(row.Type) && row.Type != "Type"
}

// Register returns the registry with a row for entry, after the last row there
// is. A registry that lists the type is returned as it is, and an empty one first
// gets the built-in types.
func Register(registry string, entry Registered) string {
	if slices.ContainsFunc(ParseRegistry(registry), func(row Registered) bool { return strings.EqualFold(row.Type, entry.Type) }) {
		return registry
	}
	if strings.TrimSpace(registry) == "" {
		registry = "# Type Registry\n\n" + registryHeader
		for _, name := range BuiltinTypes() {
			profile, _ := Builtin(name)
			registry += Registered{name, profile.Classification().Rationale, "built-in", "-"}.row()
		}
		return Register(registry, entry)
	}
	if !strings.HasSuffix(registry, "\n") {
		registry += "\n"
	}
	tableEnd, offset := -1, 0
	for line := range strings.Lines(registry) {
		offset += len(line)
		if strings.HasPrefix(strings.TrimSpace(line), "|") {
			tableEnd = offset
		}
	}
	if tableEnd < 0 {
		return registry + "\n" + registryHeader + entry.row()
	}
	return registry[:tableEnd] + entry.row() + registry[tableEnd:]
}

const registryHeader = "| Type | Description | Discovered | Source Task |\n|---|---|---|---|\n"

func (r Registered) row() string {
	cells := []string{r.Type, r.Description, r.Discovered, r.SourceTask}
	for i, cell := range cells {
		cells[i] = strings.Join(strings.Fields(strings.ReplaceAll(cell, "|", "/")), " ")
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}
