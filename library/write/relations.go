package write

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
)

// Relate adds edges. If the library has them all, it takes no lock and changes nothing.
func (w *Writer) Relate(ctx context.Context, relations ...library.Relation) error {
	for _, relation := range relations {
		if relation.Subject == "" || relation.Predicate == "" || relation.Object == "" {
			return errors.New("a relation needs a subject, a predicate and an object")
		}
	}
	if lines, err := w.newRelationLines(relations); err != nil || lines == "" {
		return err
	}
	return w.transact(ctx, func(tx *transaction) error {
		if err := tx.prepare(ctx); err != nil {
			return err
		}
		if err := tx.books.addRelations(ctx, relations); err != nil {
			return err
		}
		tx.updateIndexOrWarn(ctx, nil)
		return nil
	})
}

func (b *books) addRelations(ctx context.Context, relations []library.Relation) error {
	if len(relations) == 0 {
		return nil
	}
	return b.locks.withFileLock(ctx, relationsLock, func() error {
		lines, err := b.newRelationLines(relations)
		if err != nil {
			return err
		}
		return b.append(library.RelationsFile, lines, synced)
	})
}

// newRelationLines returns the lines for the relations that are not stored yet.
func (s *setting) newRelationLines(relations []library.Relation) (string, error) {
	text, _, err := s.lib.ReadText(library.RelationsFile)
	if err != nil {
		return "", err
	}
	// Parsing every line would make each write as slow as the library is large.
	needle := ""
	if len(relations) > 0 && isPlainJSON(path.Base(relations[0].Subject)) {
		needle = path.Base(relations[0].Subject)
	}
	for _, relation := range relations {
		if relation.Subject != relations[0].Subject {
			needle = ""
		}
	}
	stored := map[[3]string]bool{}
	for line := range strings.Lines(text) {
		if !strings.Contains(line, needle) {
			continue
		}
		if relation, ok := library.ParseRelation(line); ok {
			stored[relation.Edge()] = true
		}
	}
	var lines strings.Builder
	for _, relation := range relations {
		if stored[relation.Edge()] {
			continue
		}
		stored[relation.Edge()] = true
		if relation.Weight == 0 {
			relation.Weight = 1
		}
		if err := json.NewEncoder(&lines).Encode(relation); err != nil {
			return "", err
		}
	}
	return lines.String(), nil
}

// isPlainJSON reports whether every encoder writes text as it is.
func isPlainJSON(text string) bool {
	return !strings.ContainsFunc(text, func(letter rune) bool { return letter > '~' || strings.ContainsRune(`"\<>&'`, letter) })
}

// dropRelations removes the edges that drop picks, and repeated ones. Other
// lines stay as they are, with any keys of their own.
func (b *books) dropRelations(ctx context.Context, drop func(library.Relation) bool) error {
	if !exists(b.root, library.RelationsFile) {
		return nil
	}
	return b.locks.withFileLock(ctx, relationsLock, func() error {
		data, err := b.lib.ReadFile(library.RelationsFile)
		if err != nil {
			return err
		}
		var kept strings.Builder
		seen := map[[3]string]bool{}
		for line := range strings.Lines(text.Decode(data)) {
			relation, ok := library.ParseRelation(line)
			if !ok || !drop(relation) && !seen[relation.Edge()] {
				kept.WriteString(line)
			}
			seen[relation.Edge()] = true
		}
		return b.save(library.RelationsFile, string(data), kept.String())
	})
}

// relatedTo returns the edges for an entry's related_references.
func relatedTo(name string, related []string) []library.Relation {
	var relations []library.Relation
	for _, target := range related {
		if library.IsMarkdown(target) {
			target = library.Stem(target)
		}
		relations = append(relations, library.Relation{Subject: name, Predicate: library.RelatedTo, Object: target, Weight: 1})
	}
	return relations
}
