package topic

func (t *Topic) markTechnologies() {}

func aliasesIn(string) string { return "" }

// At returns the topic as seen from a page at address. A technology in the
// address goes without saying there, and so does the programming language on a
// page that the user chose.
func (t *Topic) At(address string, chosen bool) *Topic {
	if t.technologies == 0 {
		return t
	}
	implied := t.Match(address).Words & t.technologies
	if chosen {
		implied |= t.languages
	}
	if t.required&^implied == 0 {
		return t
	}
	return t.implying(implied)
}
