package typeprofile

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/rules"
)

// outsideType classifies a target whose domain is known but not built in.
func outsideType(e evidence) Classification {
	return Classification{Type{e.name}, Low, "No built-in type fits. The target names " + e.quoted() + "."}
}

// unknownType classifies a target that holds too few cues for any type.
func unknownType(target Target, ranked []evidence) Classification {
	const hint = 1.5 // more than one everyday word
	for _, e := range ranked {
		if e.name == "software" && e.score >= hint {
			return Classification{Type{e.name}, Low, "The target says little about its domain; it names " + e.quoted() + "."}
		}
	}
	// Code spans and the names of technologies do not turn up in a task about bread.
	if name := technicalName(target.Title + "\n" + target.Objective + "\n" + target.Details); name != "" {
		return Classification{Type{"software"}, Low, fmt.Sprintf("The target says little about its domain; it names %q.", name)}
	}
	return Classification{Type{coinName(target)}, Low, "No known type fits, so this one is named after the target's subject."}
}

// technicalName returns the first technology or code span in text, or "".
func technicalName(text string) string {
	var names []string
	for _, technology := range rules.Technologies() {
		if len(technology.Words) == 0 {
			names = append(names, technology.Name)
		}
	}
	if name := lexicon.First(text, names); name != "" {
		return name
	}
	if parts := strings.Split(text, "`"); len(parts) > 2 {
		return parts[1]
	}
	return ""
}

// coinName makes a type's name from the first subject words of the target.
func coinName(target Target) string {
	for _, text := range []string{target.Title, target.Objective, target.Details} {
		opening, _ := splitOpening(text)
		if words := subjectWords(opening); len(words) > 0 {
			return strings.Join(words[:min(2, len(words))], "-")
		}
	}
	// A name must be ASCII, and two unrelated Chinese targets must not share one.
	sum := sha256.Sum256([]byte(target.Title + target.Objective))
	return fmt.Sprintf("%s%x", unnamedPrefix, sum[:3])
}

const unnamedPrefix = "unnamed-"

const notSubjects = " the and for with from into that this these those our your their its are was will should must can need needs want wants " +
	"would like have has make build create write plan design develop prepare produce organize organise improve update add get set put " +
	"new next first small large simple good better best some any all each every about task project work objective goal thing things " +
	"way keep does nobody someone something insert group help find out how what which when where who learn start finish decide choose pick please year month week day type fits named "

func subjectWords(text string) []string {
	var words []string
	for _, word := range lexicon.Words(strings.ToLower(text)) {
		letters := !strings.ContainsFunc(word.Text, func(r rune) bool { return r < 'a' || r > 'z' })
		if letters && len(word.Text) > 2 && len(word.Text) < 30 && !strings.Contains(notSubjects, " "+word.Text+" ") {
			words = append(words, word.Text)
		}
	}
	return words
}
