package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/manpage"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// maxManPages bounds the manual of a command with thousands of subcommands.
const maxManPages = 400

var manSections = []string{"1", "8", "5", "7", "2", "3"}

// manPages returns the manual of the command, call or file that a topic starts with.
func (f *Finder) manPages(t *topic) ([]Lead, error) {
	names, cues := t.manWords()
	if len(names) == 0 || t.namesAPackage() {
		return nil, nil
	}
	name, section, _ := strings.Cut(strings.TrimSuffix(names[0], ")"), "(")
	if name = strings.ToLower(name); section == "" && len(cues) == 0 && slices.ContainsFunc(t.packages, func(c candidate) bool { return c.used && c.word == names[0] }) {
		return nil, nil // In a project that has the regex crate, regex(7) is not meant.
	}
	cued, sections := len(cues) > 0 || strings.Contains(t.Text, " -"), manSections
	switch {
	case !isVersion(name) || section != "" && !isVersion(section):
		return nil, nil
	case section != "":
		sections = []string{section}
	case len(t.ecosystems) > 0 && !t.isTechnology(name), t.namesOtherTechnology(name) && !cued:
		return nil, nil
	case t.isOrdinaryCommand(name) && !cued && !slices.ContainsFunc(names[1:], func(word string) bool { return !isOrdinaryWord(word) }):
		return nil, nil // "find files by mtime" is about find(1); "test coverage" is not about test(1).
	}
	// A family may have no page of its own name, as pthread_create shows.
	spellings, roots := []string{name}, manRoots()
	if len(names) > 1 && isVersion(names[1]) && section == "" {
		spellings = append(spellings, name+"_"+strings.ToLower(names[1]), name+"-"+strings.ToLower(names[1]))
	}
	for _, spelling := range spellings {
		for _, found := range sections {
			for _, root := range roots {
				folder := filepath.Join(root, "man"+found[:1])
				page, err := os.Stat(manFile(folder, spelling+"."+found))
				if err != nil {
					continue
				}
				withFamily := section == "" && !t.isOrdinaryCommand(name)
				return []Lead{{URL: fetch.FileURL(filepath.Join(folder, page.Name())), Title: names[0], Tier: trust.Trusted, Official: true,
					Guessed: section == "" && !cued, Subject: strings.Join(append(cues, names[0]), " "), Stamp: fmt.Sprint(page.ModTime().UnixNano(), section, withFamily),
					Parts: func() []Part { return manParts(root, name, sections, withFamily) }}}, nil
			}
		}
	}
	return nil, nil
}

// manWords returns the words from which a page's name may come, and those that only point to the command line.
func (t *topic) manWords() (names, cues []string) {
	const pointers = " man manpage linux unix posix gnu shell command syscall "
	for _, word := range t.names {
		if strings.Contains(pointers, " "+strings.ToLower(word)+" ") {
			cues = append(cues, word)
		} else if !strings.HasPrefix(word, "-") {
			names = append(names, word)
		}
	}
	// A language's page describes its interpreter's options, but its package manager's pages are its manual.
	if slices.ContainsFunc(t.mentions, func(m rules.Mention) bool {
		return m.Text == t.language && (m.Name == "npm" || m.Name == "Cargo" || m.Name == "pip")
	}) {
		names = append([]string{t.language}, names...)
	}
	return names, cues
}

func (t *topic) isOrdinaryCommand(name string) bool {
	const thoughtOfAsCommands = " cron make tar zip "
	return isOrdinaryWord(name) && !t.isTechnology(name) && !strings.Contains(thoughtOfAsCommands, " "+name+" ")
}

// manParts returns the pages of a name, and with its family those such as git-rebase, systemd.timer and gitignore.
func manParts(root, name string, sections []string, withFamily bool) (parts []Part) {
	for _, section := range sections {
		folder := "man" + section[:1]
		entries, _ := os.ReadDir(filepath.Join(root, folder))
		for _, entry := range entries {
			page, isPage := strings.CutSuffix(strings.TrimSuffix(entry.Name(), ".gz"), "."+section)
			rest, isKin := strings.CutPrefix(page, name)
			if !isPage || !isKin || rest != "" && (!withFamily || len(parts) >= maxManPages || !strings.ContainsAny(rest[:1], "-._") && section != "5" && section != "7") {
				continue
			}
			if file, source := readManPage(root, filepath.Join(folder, page+"."+section)); source != "" {
				title := page + "(" + section + ")"
				parts = append(parts, Part{URL: fetch.FileURL(file), Title: title, Load: func() ([]byte, string, error) {
					return []byte(manpage.Markdown(title, source)), markdownType, nil
				}})
			}
		}
	}
	return parts
}

func manFile(folder, name string) string {
	if file := filepath.Join(folder, name); exists(file) {
		return file
	}
	return filepath.Join(folder, name+".gz")
}

// readManPage follows a page that only points to another, once.
func readManPage(root, name string) (file, source string) {
	for range 2 {
		file = manFile(root, name)
		body, err := fetch.ReadFile(file)
		if err != nil {
			break
		}
		source = text.Decode(body)
		other, isPointer := strings.CutPrefix(strings.TrimSpace(source), ".so ")
		if !isPointer || strings.Contains(other, "\n") {
			return file, source
		}
		if name = other; !filepath.IsLocal(name) {
			break
		}
	}
	return "", ""
}

// manRoots follows man(1): MANPATH, where an empty entry stands for the folders beside those in PATH.
func manRoots() []string {
	var roots []string
	for root := range strings.SplitSeq(os.Getenv("MANPATH"), string(filepath.ListSeparator)) {
		if root != "" {
			roots = append(roots, root)
			continue
		}
		for _, bin := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/local/bin", "/usr/bin") {
			if root := filepath.Join(bin, "..", "share", "man"); filepath.IsAbs(root) && !slices.Contains(roots, root) && exists(root) {
				roots = append(roots, root)
			}
		}
	}
	return roots
}
