package discover

import (
	"context"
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

const maxManPages = 2

// manPages reads the manual page of the command, call or file that a topic starts with.
func (f *Finder) manPages(_ context.Context, _ *provider, t *topic) ([]Lead, error) {
	names, cues := t.manWords()
	if len(names) == 0 || slices.ContainsFunc(t.packages, func(c candidate) bool { return c.certainty == certain }) {
		return nil, nil
	}
	name, section, _ := strings.Cut(strings.TrimSuffix(names[0], ")"), "(")
	name = strings.ToLower(name)
	if !isVersion(name) || section != "" && !isVersion(section) {
		return nil, nil
	}
	cued, subject := len(cues) > 0 || strings.Contains(t.Text, " -"), strings.Join(append(cues, names[0]), " ")
	// A subcommand's own page, as git-rebase for "git interactive rebase", or systemd.timer.
	var leads []Lead
	for _, word := range names[1:] {
		if word = strings.ToLower(word); isVersion(word) && !t.isOrdinaryCommand(name) {
			for _, spelling := range slices.Compact([]string{word, strings.TrimSuffix(word, "s")}) {
				for _, joint := range []string{"", "-", ".", "_"} {
					leads = append(leads, manLeads(name+joint+spelling, "", subject)...)
				}
			}
		}
	}
	leads = append(leads, manLeads(name, section, subject)...)

	others := t.terms(subject)
	needed := 0.5
	switch {
	case section != "":
		needed = 0
	case len(t.ecosystems) > 0 && !t.isTechnology(name), t.namesOtherTechnology(name) && !cued:
		return nil, nil
	case t.isOrdinaryCommand(name):
		// "find files by mtime" is about find(1); "test coverage" is not about test(1).
		if needed = 1; !cued && !slices.ContainsFunc(names[1:], func(word string) bool { return !isOrdinaryWord(word) }) {
			return nil, nil
		}
	}
	shares := map[string]float64{}
	for _, lead := range leads {
		shares[lead.URL] = shareIn(string(lead.Body), others)
	}
	best := needed
	for _, share := range shares {
		best = max(best, share)
	}
	leads = slices.DeleteFunc(leads, func(lead Lead) bool { return shares[lead.URL] < best })
	// The page of a command that has subcommands only lists them.
	if len(leads) > 1 && !strings.HasPrefix(leads[0].Title, name+"(") {
		leads = slices.DeleteFunc(leads, func(lead Lead) bool { return strings.HasPrefix(lead.Title, name+"(") })
	}
	return leads[:min(len(leads), maxManPages)], nil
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

// manLeads returns the pages of this name, one for each section that has one.
func manLeads(name, section, subject string) []Lead {
	sections := []string{"1", "8", "5", "7", "2", "3"}
	if section != "" {
		sections = []string{section}
	}
	var leads []Lead
	roots := manRoots()
	for _, section := range sections {
		for _, root := range roots {
			if file, source := readManPage(root, filepath.Join("man"+section[:1], name+"."+section)); source != "" {
				title := name + "(" + section + ")"
				leads = append(leads, Lead{URL: fetch.FileURL(file), Title: title, Body: []byte(manpage.Markdown(title, source)),
					ContentType: markdown, Tier: trust.Trusted, Official: true, Subject: subject})
				break
			}
		}
	}
	return leads
}

// readManPage follows a page that only points to another, once.
func readManPage(root, name string) (file, source string) {
	for range 2 {
		file = filepath.Join(root, name)
		if !exists(file) {
			file += ".gz"
		}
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
