package audit

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/rules"
)

// Promotion reports a rule that is active now.
type Promotion struct {
	Score
	// From is the file that it was in; "" if it was active already.
	From string `json:"from"`
}

func unknownRule(id string) error {
	return library.WithHint(fmt.Errorf("there is no rule %q", id), "`refshelf rules test` lists the library's rules, and `refshelf rules list` the built-in ones.")
}

var disabledPattern = lazy.Pattern(`(?m)^enabled:.*$`)

// Promote moves a rule from review or candidates to active, and enables it. id may start with "<domain>/". It does not commit.
func Promote(ctx context.Context, lib *library.Library, writer *write.Writer, id string) (Promotion, error) {
	rule, err := findRule(lib, id)
	if err != nil {
		return Promotion{}, err
	}
	scores, err := scoreRules(ctx, lib, []StoredRule{rule}, func(error) {})
	if err != nil {
		return Promotion{}, err
	}
	promotion := Promotion{Score: scores[0]}
	if rule.Stage == StageActive && rule.Enabled {
		return promotion, nil
	}
	if len(promotion.Failures) > 0 {
		return promotion, library.WithHint(fmt.Errorf("the rule %s %s", rule.ID, promotion.Failures[0]), "Correct "+rule.Path+", and promote it again.")
	}
	data, err := lib.ReadFile(rule.Path)
	if err != nil {
		return promotion, err
	}
	text := text.Decode(data)
	if !rule.Enabled {
		text = disabledPattern().ReplaceAllString(text, "enabled: true")
	}
	promotion.From, promotion.Stage, promotion.Enabled = rule.Path, StageActive, true
	promotion.Path = path.Join(rules.Folder, rule.Domain, StageActive, path.Base(rule.Path))
	// The new file comes first, so that a crash in between loses nothing and a second try finishes the move.
	err = writer.UpdateFile(ctx, promotion.Path, func(old []byte) ([]byte, error) {
		if old != nil && rule.Stage != StageActive && string(old) != text {
			return nil, library.WithHint(fmt.Errorf("%s holds another rule of that name", promotion.Path), "Delete one of the two, or give this one another id and file name.")
		}
		return []byte(text), nil
	})
	if err == nil && rule.Stage != StageActive {
		err = writer.RemoveFile(ctx, rule.Path)
	}
	return promotion, err
}

// findRule prefers a rule that waits to an active one of the same name.
func findRule(lib *library.Library, id string) (StoredRule, error) {
	stored, broken := storedRules(lib)
	named := slices.DeleteFunc(stored, func(rule StoredRule) bool { return !rule.isNamed(id) })
	if waiting := slices.DeleteFunc(slices.Clone(named), func(rule StoredRule) bool { return rule.Stage == StageActive }); len(waiting) > 0 {
		named = waiting
	}
	switch {
	case len(named) > 1:
		return StoredRule{}, library.WithHint(fmt.Errorf("%s and %s are both called %q", named[0].Path, named[1].Path, id),
			fmt.Sprintf("Put the domain first, as in %s/%s, or delete one.", named[0].Domain, named[0].ID))
	case len(named) == 1 && slices.ContainsFunc(rules.Builtin(), func(rule rules.Rule) bool { return rule.ID == named[0].ID }):
		return StoredRule{}, library.WithHint(fmt.Errorf("%q is the id of a built-in rule", named[0].ID), "Give "+named[0].Path+" another id.")
	case len(named) == 1:
		return named[0], nil
	}
	for _, file := range broken {
		if library.Stem(file.path) == path.Base(id) {
			return StoredRule{}, library.WithHint(file.err, "Correct the file, and promote it again.")
		}
	}
	return StoredRule{}, unknownRule(id)
}
