package typeprofile

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// The sections of a profile.
const (
	DomainClassification   = "Domain Classification"
	PhaseIntelligence      = "Phase Intelligence"
	DomainMethodology      = "Domain Methodology"
	VerificationStandards  = "Verification Standards"
	ImplementationPatterns = "Implementation Patterns"
	AuditAdaptation        = "Audit Adaptation"
	Sources                = "Sources"
)

// SectionNames lists a profile's sections in their order.
func SectionNames() []string {
	return []string{DomainClassification, PhaseIntelligence, DomainMethodology, VerificationStandards, ImplementationPatterns, AuditAdaptation, Sources}
}

// Profile is a type profile: a Markdown document kept line for line, so that
// whatever a person or another tool put in it survives every change.
type Profile struct {
	head     []string // the lines before the first section
	sections []*section
}

type section struct {
	heading string // the whole "## …" line
	lines   []string
}

func (s *section) name() string { return strings.TrimSpace(strings.Trim(s.heading, "# ")) }

// ParseProfile reads a profile. Any text is one, though it may have no sections.
func ParseProfile(text string) *Profile {
	profile := &Profile{}
	if text == "" {
		return profile
	}
	for each := range markdown.Lines(text) {
		switch line := strings.TrimSuffix(each.Text, "\n"); {
		case !each.Code && strings.HasPrefix(line, "## "):
			profile.sections = append(profile.sections, &section{heading: line})
		case len(profile.sections) == 0:
			profile.head = append(profile.head, line)
		default:
			last := profile.sections[len(profile.sections)-1]
			last.lines = append(last.lines, line)
		}
	}
	return profile
}

// NewProfile returns a profile that has only its title.
func NewProfile(t Type) *Profile {
	return &Profile{head: []string{titlePrefix + t.String(), ""}}
}

const titlePrefix = "# Type Profile: "

// String renders the profile. An unchanged one comes out as it was read.
func (p *Profile) String() string {
	lines := slices.Clone(p.head)
	for _, s := range p.sections {
		lines = append(append(lines, s.heading), s.lines...)
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

func (p *Profile) find(name string) *section {
	for _, s := range p.sections {
		if strings.EqualFold(s.name(), name) {
			return s
		}
	}
	return nil
}

// ensure returns the named section, making it in its usual place if it is missing.
func (p *Profile) ensure(name string) *section {
	if s := p.find(name); s != nil {
		return s
	}
	at := len(p.sections)
	if rank := slices.Index(SectionNames(), name); rank >= 0 {
		if later := slices.IndexFunc(p.sections, func(s *section) bool { return slices.Index(SectionNames(), s.name()) > rank }); later >= 0 {
			at = later
		}
	}
	before := &p.head
	if at > 0 {
		before = &p.sections[at-1].lines
	}
	if n := len(*before); n == 0 && at > 0 || n > 0 && (*before)[n-1] != "" {
		*before = append(*before, "")
	}
	made := &section{heading: "## " + name}
	if at < len(p.sections) {
		made.lines = []string{""}
	}
	p.sections = slices.Insert(p.sections, at, made)
	return made
}

// Items returns the list items and paragraphs of a section, in order.
func (p *Profile) Items(sectionName string) []Item {
	s := p.find(sectionName)
	if s == nil {
		return nil
	}
	var items []Item
	for _, b := range blocks(s.lines) {
		if !b.isHeading() {
			items = append(items, b.item())
		}
	}
	return items
}

// Labelled returns the items of a section that begin with a bold label, such as "**Risk**:".
func (p *Profile) Labelled(sectionName, label string) []Item {
	return slices.DeleteFunc(p.Items(sectionName), func(item Item) bool { return !strings.EqualFold(item.Label, label) })
}

// Thin reports whether a section says too little to guide its phase.
func (p *Profile) Thin(sectionName string) bool {
	const enoughItems, enoughBytes = 3, 200
	count, size := 0, 0
	for _, item := range p.Items(sectionName) {
		count, size = count+1, size+len(item.Text)
	}
	return size < enoughBytes || count < enoughItems && size < enoughItems*enoughBytes
}

// Add appends a list item to a section unless it is there, and reports whether it did.
func (p *Profile) Add(sectionName, text string) bool {
	return p.ensure(sectionName).add(block{lines: []string{"- " + strings.Join(strings.Fields(text), " ")}})
}
