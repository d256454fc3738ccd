package rules

import (
	_ "embed" // for the tier list
	"strings"
)

//go:embed tiers.txt
var tiersText string

// HostGroup is one section of the built-in source list.
type HostGroup struct {
	// Kind is a tier's name, or "raw" (user files on a code host), "user"
	// (subdomains handed to anyone), "shortener" or "organisation".
	Kind   string
	Reason string
	Names  []string
}

// HostGroups returns the built-in source list.
func HostGroups() []HostGroup {
	var groups []HostGroup
	for line := range strings.Lines(tiersText) {
		if header, ok := strings.CutPrefix(line, "["); ok {
			kind, reason, _ := strings.Cut(header, "]")
			groups = append(groups, HostGroup{Kind: kind, Reason: strings.TrimSpace(reason)})
		} else if !strings.HasPrefix(line, "#") && len(groups) > 0 {
			last := &groups[len(groups)-1]
			last.Names = append(last.Names, strings.Fields(line)...)
		}
	}
	return groups
}
