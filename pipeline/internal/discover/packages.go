package discover

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/deps"
)

// wellFormed keeps a name or version from a topic or a lockfile from steering a path or a URL.
func (c candidate) wellFormed() bool {
	unsafe := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.~+!@/", r)
	}
	slashes := strings.Count(c.Name, "/")
	return c.Name != "" && c.Name[0] != '.' && c.Name == path.Clean("/" + c.Name)[1:] && !strings.ContainsFunc(c.Name+c.Version, unsafe) &&
		!strings.Contains(c.Version, "/") && !strings.HasPrefix(c.Version, ".") &&
		(slashes == 0 || c.Ecosystem == deps.Go || c.Ecosystem == deps.NPM && slashes == 1 && c.Name[0] == '@')
}

// eachPackage loads the topic's candidates in one ecosystem and keeps those that bear out.
func (f *Finder) eachPackage(p *provider, t *topic, ecosystem string, load func(candidate) ([]Lead, error)) ([]Lead, error) {
	var all []Lead
	var faults []error
	for _, c := range t.packages {
		// Being installed is some evidence for an ordinary word; being in a registry is none.
		if c.Ecosystem != ecosystem || !c.wellFormed() || (c.Private || c.certainty == doubtful && !c.used) && p.kind != onMachine {
			continue
		}
		leads, err := load(c)
		if err = unlessMissing(err); err != nil {
			faults = append(faults, err)
		}
		guess, fits := t.fit(c, leads, p.kind == onMachine)
		// A README may do no more than point to the site, whose pages must then hold the name as well.
		if !fits && c.certainty == likely && c.leads {
			leads = slices.DeleteFunc(leads, func(lead Lead) bool { return !lead.Site })
		} else if !fits {
			continue
		}
		for _, lead := range leads {
			lead.Official, lead.guess = !c.unplaced || p.kind == onMachine, guess
			if lead.Subject = t.subject(); fits && c.certainty != doubtful {
				lead.Subject = t.subject(c.subject())
			}
			f.repos.remember(c, lead.OwnRepos)
			all = append(all, lead)
		}
	}
	return all, errors.Join(faults...)
}

// subject is the word that names the package, without a symbol that follows it.
func (c candidate) subject() string {
	if name, _, ok := strings.Cut(c.word, "."); ok && isCalled(c.Dependency, name) {
		return name
	}
	return c.word
}

// fit checks a guess against the package's own text, and scores it for choosing among guesses.
func (t *topic) fit(c candidate, leads []Lead, installed bool) (score float64, fits bool) {
	if c.certainty == certain {
		return 0, true
	}
	var text strings.Builder
	for _, lead := range leads {
		text.WriteString(lead.Title + "\n")
		text.Write(lead.Body)
	}
	others := t.terms(c.subject())
	share := shareIn(text.String(), others)
	switch {
	case c.certainty == doubtful:
		fits = share == 1 && (len(others) > 0 || t.isAbout(c.Ecosystem))
	case c.unplaced && installed:
		fits = share == 1
	default:
		fits = share >= 0.5
	}
	// Of two that fit alike, the better documented is likelier the well-known one.
	return share + float64(min(text.Len(), 1e6)+1)/1e7, fits
}
