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

// Edge returns what tells one relation from another: all but its weight.
func (r Relation) Edge() [3]string { return [3]string{r.Subject, r.Predicate, r.Object} }

// SameEdge reports whether two relations differ at most in weight.
func (r Relation) SameEdge(other Relation) bool { return r.Edge() == other.Edge() }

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
		if edge := relation.Edge(); ok && !seen[edge] {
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
