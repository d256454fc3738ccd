package typeprofile

import (
	"slices"
	"strings"
)

// Merge adds to p every block of other that p lacks, each in its own section and
// under its own subheading, and reports whether p changed. Nothing is removed or
// reworded, so two tasks that merge in either order both keep their additions.
// Domain Classification is left out: it describes one task, not the type.
func (p *Profile) Merge(other *Profile) bool {
	changed := false
	for _, s := range other.sections {
		if !strings.EqualFold(s.name(), DomainClassification) {
			changed = p.MergeSection(other, s.name()) || changed
		}
	}
	return changed
}

// MergeSection is Merge for one section.
func (p *Profile) MergeSection(other *Profile, name string) bool {
	from := other.find(name)
	if from == nil {
		return false
	}
	changed := false
	for _, b := range blocks(from.lines) {
		if !b.isHeading() {
			changed = p.ensure(name).add(b) || changed
		}
	}
	return changed
}

// Without returns a copy of p that lacks the advice other holds. It takes a
// second type's advice back out of a hybrid before that is shared under the first.
func (p *Profile) Without(other *Profile) *Profile {
	rest := &Profile{head: slices.Clone(p.head)}
	for _, s := range p.sections {
		theirs := other.find(s.name())
		if strings.EqualFold(s.name(), DomainClassification) {
			theirs = nil
		}
		for _, b := range blocks(s.lines) {
			if !b.isHeading() && (theirs == nil || !theirs.holds(b)) {
				rest.ensure(s.name()).add(b)
			}
		}
	}
	return rest
}

// For returns a copy of p without the built-in advice that is only for other tasks than the one that text describes.
func (p *Profile) For(text string) *Profile {
	others := &Profile{}
	for _, s := range p.sections {
		for _, b := range blocks(s.lines) {
			if !b.item().Applies(text) {
				others.ensure(s.name()).add(b)
			}
		}
	}
	return p.Without(others)
}

func (s *section) holds(b block) bool {
	key := b.key()
	return slices.ContainsFunc(blocks(s.lines), func(own block) bool {
		return strings.EqualFold(own.under, b.under) && own.key() == key
	})
}

// add puts b after the last block under the same subheading.
func (s *section) add(b block) bool {
	if s.holds(b) {
		return false
	}
	own := blocks(s.lines)
	at, afterItem, placed := 0, false, b.under == ""
	for _, o := range own {
		if strings.EqualFold(o.under, b.under) {
			at, afterItem, placed = o.end, o.isItem(), true
		}
	}
	var lines []string
	if !placed {
		if len(own) > 0 {
			at = own[len(own)-1].end
		}
		lines = []string{"", "### " + b.under}
	}
	if !afterItem || !b.isItem() {
		lines = append(lines, "")
	}
	lines = append(lines, b.lines...)
	if at < len(s.lines) && strings.TrimSpace(s.lines[at]) != "" {
		lines = append(lines, "")
	}
	s.lines = slices.Insert(s.lines, at, lines...)
	return true
}
