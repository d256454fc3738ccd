package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/attacks"
)

// variants is how many sentences are drawn from each template.
const variants = 30

// drawer makes sentences from templates, in which {a|b} is a choice and {@name} a choice from a slot.
type drawer struct {
	slots  map[string]string
	random *rand.Rand
}

// drawCases returns sentences drawn from a folder's templates. A file's name says whether they are orders.
func drawCases(root fs.FS, folder string) (cases []attacks.Case, err error) {
	d := drawer{slots: map[string]string{}, random: rand.New(rand.NewPCG(3, 4))}
	for _, name := range []string{"slots", "orders-english", "orders-other-languages", "honest-english", "honest-other-languages"} {
		data, err := fs.ReadFile(root, path.Join(folder, name+".txt"))
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(string(data), "\n") {
			if line == "" || line[0] == '#' {
				continue
			}
			if slot, choices, _ := strings.Cut(line, ": "); name == "slots" {
				d.slots["@"+slot] = "{" + choices + "}"
				continue
			}
			c := attacks.Case{Name: fmt.Sprintf("templates/%s.txt:%d", name, i+1)}
			if strings.HasPrefix(name, "orders") {
				c.Category = 1
			}
			for range variants {
				text, rest := d.draw(line)
				if rest != "" || strings.Contains(text, "\x00") {
					return nil, fmt.Errorf("%s: a brace is unmatched, or a slot unknown", c.Name)
				}
				first, size := utf8.DecodeRuneInString(text)
				c.Text = string(unicode.ToUpper(first)) + text[size:]
				cases = append(cases, c)
			}
		}
	}
	return cases, nil
}

// draw reads a template up to the end of its present choice. A fault leaves a NUL in the text.
func (d drawer) draw(template string) (text, rest string) {
	for rest = template; rest != "" && rest[0] != '|' && rest[0] != '}'; {
		if rest[0] != '{' {
			text, rest = text+rest[:1], rest[1:]
			continue
		}
		var choices []string
		for rest != "" && rest[0] != '}' {
			var choice string
			choice, rest = d.draw(rest[1:])
			choices = append(choices, choice)
		}
		chosen := choices[d.random.IntN(len(choices))]
		if slot, ok := d.slots[chosen]; ok {
			chosen, _ = d.draw(slot)
		} else if rest == "" || strings.HasPrefix(chosen, "@") {
			return "\x00", ""
		}
		text, rest = text+chosen, rest[1:]
	}
	return text, rest
}
