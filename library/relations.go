package library

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
)

// The predicates of a relation.
const (
	RelatedTo = "related-to"
	UsedBy    = "used-by"
)

// Relation is one edge, a line of .relations.jsonl.
type Relation struct {
	Subject   string  `json:"s"` // an entry's path
	Predicate string  `json:"p"`
	Object    string  `json:"o"` // a topic, or notebook:<name>
	Weight    float64 `json:"w"`
}

// SameEdge reports whether two relations differ at most in weight.
func (r Relation) SameEdge(other Relation) bool {
	r.Weight = other.Weight
	return r == other
}

// ParseRelation reads one line of .relations.jsonl.
func ParseRelation(line string) (Relation, bool) {
	relation := Relation{Weight: 1}
	err := json.Unmarshal([]byte(line), &relation)
	return relation, err == nil && relation.Subject != "" && relation.Predicate != "" && relation.Object != ""
}

// Relations returns each stored edge once, in the file's order. Lines that are
// no edge are passed over.
func (l *Library) Relations() ([]Relation, error) {
	text, _, err := l.ReadText(RelationsFile)
	if err != nil {
		return nil, err
	}
	var relations []Relation
	seen := map[[3]string]bool{}
	for line := range strings.Lines(text) {
		relation, ok := ParseRelation(line)
		if edge := [3]string{relation.Subject, relation.Predicate, relation.Object}; ok && !seen[edge] {
			seen[edge] = true
			relations = append(relations, relation)
		}
	}
	return relations, nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
