package discover

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/rules"
)

const maxTechnologies = 2

// officialSites reads the embedded table, and makes no request. Its base
// address, if it has one, is a mirror that serves https://host/path at base/host/path.
func (p *provider) officialSites(t *topic) (leads []Lead) {
	for _, mention := range t.mainTechnologies() {
		subject := mention.Text
		if ecosystemOf(mention.Name) != "" || mention.Package != "" {
			subject = strings.Join(slices.Compact(strings.Fields(t.subject(mention.Text))), " ")
		}
		add := func(lead Lead) {
			if p.configured {
				lead.URL = p.base + strings.TrimPrefix(lead.URL, "https:/")
			}
			lead.Official, lead.Subject, lead.Tier = true, subject, p.client.Tier(lead.URL)
			leads = append(leads, lead)
		}
		specific, general := mention.DocumentsFor(t.Text)
		for _, document := range slices.Concat(specific, general) {
			add(Lead{URL: document.URL, Title: document.Title})
		}
		if mention.Site != "" {
			add(t.siteOf(mention.Technology))
		}
	}
	return leads
}

// mainTechnologies picks whose documentation to read. A product comes before a
// language, and either before a standard: "python json" is not about the RFC.
func (t *topic) mainTechnologies() []rules.Mention {
	mentions := slices.Clone(t.mentions)
	for _, c := range t.packages {
		technology, known := rules.TechnologyOfPackage(c.Ecosystem, c.Name)
		if known && c.certainty == certain && !slices.ContainsFunc(mentions, func(m rules.Mention) bool { return m.Name == technology.Name }) {
			mentions = append(mentions, rules.Mention{Technology: technology, Text: c.word})
		}
	}
	// The project's own package of that name is not the one that the site describes.
	mentions = slices.DeleteFunc(mentions, func(m rules.Mention) bool {
		return slices.ContainsFunc(t.packages, func(c candidate) bool { return c.Dir != "" && isPackageOf(m.Technology, c.Dependency) })
	})
	// A language's site has nothing on somebody else's package.
	if t.namesAPackage() {
		mentions = slices.DeleteFunc(mentions, func(m rules.Mention) bool { return ecosystemOf(m.Name) != "" })
	}
	rank := func(m rules.Mention) int {
		switch {
		case m.Site == "":
			return 3
		case m.Text == "":
			return 2
		case ecosystemOf(m.Name) != "":
			return 1
		}
		return 0
	}
	slices.SortStableFunc(mentions, func(a, b rules.Mention) int { return rank(a) - rank(b) })
	return mentions[:min(len(mentions), maxTechnologies)]
}

func isPackageOf(technology rules.Technology, d deps.Dependency) bool {
	ecosystem, name, _ := strings.Cut(technology.Package, "/")
	return d.Is(ecosystem, name)
}

// siteOf returns the site for the pinned version where the table knows one, else the current site, with no version.
func (t *topic) siteOf(technology rules.Technology) Lead {
	lead := Lead{URL: technology.Site, Title: technology.Name + " documentation", Site: true}
	for _, c := range t.packages {
		if parts := strings.Split(c.Version, "."); technology.Versioned != "" && len(parts) >= 2 && c.wellFormed() && isPackageOf(technology, c.Dependency) {
			lead.URL = strings.NewReplacer("{major}", parts[0], "{minor}", parts[1], "{version}", c.Version).Replace(technology.Versioned)
			lead.Package, lead.Version = c.Name, c.Version
		}
	}
	return lead
}
