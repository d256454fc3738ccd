package mcp

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/query"
)

// hints rewords the messages of the packages below, which speak of commands and flags. A command
// becomes its tool and a flag its argument. What this server does not offer is left to the user.
type hints struct {
	tools, arguments map[string]bool
	// offline says that no argument can bring the server online.
	offline bool
}

// mention matches what a message quotes, which stays as it is, a command with the verb before it, and a flag.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"` +
		"|(?:\\b([Rr]un|[Uu]se|with) )?`(?:refshelf |library |(research) --)([^`]+)`" +
		`|as in refshelf research|[Rr]un the command` +
		`|(?:^|[ (])--([a-z][a-z-]*[a-z])`)
})

func (h hints) reword(message string) string {
	const longest = 1500 // A message may quote an argument.
	grammar := strings.NewReplacer(" a `sources`", " `sources`", " a local `sources`", " local `sources`", " another `sources`", " other `sources`", ". the ", ". The ")
	return grammar.Replace(mention().ReplaceAllStringFunc(text.Shorten(message, longest), func(found string) string {
		switch parts := mention().FindStringSubmatch(found); {
		case found[0] == '"':
			return found
		case parts[4] != "":
			return found[:len(found)-len(parts[4])-2] + h.flag(parts[4])
		case parts[3] != "":
			return h.command(parts[1], cmp.Or(parts[2], parts[3]))
		case found[0] == 'a':
			return "as in"
		}
		return strings.NewReplacer("Run", "Call", "run", "call", "command", "tool").Replace(found)
	}))
}

func (h hints) command(verb, line string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(line, "library "), " ")
	if name == "write" {
		name = "note"
	}
	if h.tools[name] {
		return strings.NewReplacer("Run", "Call", "run", "call").Replace(strings.TrimLeft(verb+" ", " ")) + "the " + name + " tool"
	}
	job := cmp.Or(map[string]string{
		"maintain": "a rebuild of the index", "doctor": "a check of the installation", "add": "an import of the whole source", "research": "research",
		"manual": "the list of manuals", "batch": "a batch", "rules": "the list of rules", "delete": "a deletion", "fetch": "a look at the source",
	}[name], "help")
	switch verb {
	case "":
		return job
	case "with":
		return "with " + job + ", which the user can run"
	case "Run", "Use":
		return "Ask the user for " + job
	}
	return "ask the user for " + job
}

func (h hints) flag(flag string) string {
	name := strings.ReplaceAll(flag, "-", "_")
	switch {
	case name == "offline" && h.offline:
		return "the server's offline mode (only the user can)"
	case name == "allow_host":
		return "to the user's allow_hosts setting:"
	case h.arguments[name+"s"]: // A repeatable flag is a list.
		return "`" + name + "s`"
	case h.arguments[name]:
		return "`" + name + "`"
	case strings.Contains(" library project timeout read_only no_commit allow_research allow_local ", " "+name+" "):
		return "the server's " + flag + " option"
	}
	return "--" + flag // It is another program's, in a topic or a file's name.
}

// warnings also bounds them: a library may have a fault in each of its files.
func (h hints) warnings(all []string) []string {
	const most = 5
	reworded := []string{}
	for _, warning := range first(all, most) {
		reworded = append(reworded, text.Shorten(h.reword(warning), 400))
	}
	if len(all) > most {
		reworded = append(reworded, fmt.Sprintf("and %d more warnings", len(all)-most))
	}
	return reworded
}

// status rewords a read's status, and puts before its suggestion how to get the rest, if there is any.
func (h hints) status(status *query.Status, rest string) {
	status.Suggestion, status.Warnings = strings.TrimSpace(rest+" "+h.reword(status.Suggestion)), h.warnings(status.Warnings)
}

func warningLines(warnings []string) (lines string) {
	for _, warning := range warnings {
		lines += "Warning: " + warning + "\n"
	}
	return lines
}
