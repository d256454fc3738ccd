// Package typeprofile knows what kind of work a task is and what that kind of
// work needs in each phase.
//
// [Classify] names the type of a target. [Builtin] gives the profile of one of
// the fourteen built-in types, [ParseProfile] reads any other, and
// [Profile.Merge] folds one into another without losing a line of either.
// [Register] adds a type to a library's registry. The package does no I/O: its
// callers hand it text and store what it returns.
package typeprofile

import (
	"fmt"
	"slices"
	"strings"
)

// Type is a task's type: one segment, or a hybrid with the primary first.
type Type []string

// ParseType reads "software" or "data-pipeline|ml". Empty text gives an empty Type.
func ParseType(text string) (Type, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var parsed Type
	for segment := range strings.SplitSeq(text, "|") {
		segment = strings.TrimSpace(segment)
		if !ValidSegment(segment) {
			return nil, fmt.Errorf("%q is not a task type: each part between | signs must match [a-zA-Z0-9_:-]+ and hold a letter or digit", text)
		}
		if !slices.Contains(parsed, segment) {
			parsed = append(parsed, segment)
		}
	}
	return parsed, nil
}

// ValidSegment reports whether segment may be one part of a type.
func ValidSegment(segment string) bool {
	const longest = 100 // it becomes a file name
	return len(segment) <= longest && strings.Trim(segment, "_:-") != "" && !strings.ContainsFunc(segment, func(r rune) bool {
		return !isAlphanumeric(r) && r != '_' && r != ':' && r != '-'
	})
}

func isAlphanumeric(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}

func (t Type) String() string { return strings.Join(t, "|") }

// Primary returns the first segment, or "".
func (t Type) Primary() string {
	if len(t) == 0 {
		return ""
	}
	return t[0]
}

// Includes reports whether a segment of t is of the same family as segment.
func (t Type) Includes(segment string) bool {
	return slices.ContainsFunc(t, func(own string) bool { return Family(own) == Family(segment) })
}

// Family drops the field from a segment: "science:physics" gives "science".
func Family(segment string) string {
	family, _, _ := strings.Cut(segment, ":")
	return strings.ToLower(family)
}

// FileName is a segment as it stands in a file's name, without an ending.
func FileName(segment string) string { return strings.ReplaceAll(segment, ":", "-") }

// SharedPath is where a library keeps a segment's shared profile.
func SharedPath(segment string) string { return ".memory/.type-profiles/" + FileName(segment) + ".md" }

// Confidence says how sure a classification is.
type Confidence string

// The three degrees of confidence.
const (
	Low    Confidence = "low"
	Medium Confidence = "medium"
	High   Confidence = "high"
)

// Classification is a type with the reason for it.
type Classification struct {
	Type       Type
	Confidence Confidence
	Rationale  string
}
