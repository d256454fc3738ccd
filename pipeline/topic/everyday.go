package topic

import "strings"

// distinctive returns the required words that say what the topic is about.
func (t *Topic) distinctive() Set { return t.required &^ t.everyday &^ t.aspects }

// isCommonplace reports whether the topic leans on everyday words, as "time
// management" and "risk management" do. Any site has those, in headings too.
func (t *Topic) isCommonplace() bool {
	return t.required.Len() >= 2 && t.required&t.everyday != 0 && t.distinctive().Len() <= 1 && !t.IsSubject()
}

// isOneThing reports whether a page of size bytes has a commonplace topic's
// words as the name of one thing, and not each for a reason of its own.
func (t *Topic) isOneThing(title string, sections []Section, size int) bool {
	named, titled := t.inHeading(title)
	phrases := 0
	for _, s := range sections {
		headed, alone := t.inHeading(s.Heading)
		if s.Level <= 6 {
			alone |= titled
		}
		if named = named || headed || t.required&^alone == 0; named {
			break
		}
		for line := range strings.Lines(s.Text) {
			m := t.Match(line)
			if t.required&^m.forward == 0 || size <= smallPage && (t.required&^m.Beside == 0 || t.required&^alone&^m.Words == 0 && alone != 0) {
				phrases++
			}
		}
	}
	return named || phrases >= min(3, 1+size/smallPage)
}

// inHeading reports whether a heading names a commonplace topic, and returns the words that are all it says.
func (t *Topic) inHeading(heading string) (named bool, alone Set) {
	for line := range strings.Lines(heading) {
		m := t.Match(line)
		if m.Length-numbersIn(line) <= m.Words.Len() {
			alone |= m.Words
		}
		named = named || m.Words&t.distinctive() != 0 || t.required&^m.Beside == 0
	}
	return named, alone
}
