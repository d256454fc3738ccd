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

// treatsConcerns reports whether a page of size bytes has a heading, or some
// paragraphs, on the topic's concerns where it speaks of the rest of the topic.
func (t *Topic) treatsConcerns(title string, sections []Section, size int) bool {
	concerns := t.concerns & t.required
	if concerns == 0 {
		return true
	}
	wanted := concerns | t.distinctive()
	titled := t.Match(title).Words
	var above [8]Set // by level: what the headings down to it name
	paragraphs := 0
	for _, s := range sections {
		level := min(max(s.Level, 1), len(above)-1)
		named := titled | above[level-1] | t.Match(s.Heading).Words
		for below := level; below < len(above); below++ {
			above[below] = named
		}
		for line := range strings.Lines(s.Text) {
			if size > smallPage && !strings.Contains(line, "testing") && !strings.Contains(line, "tests") {
				line = strings.ReplaceAll(line, "test", "") // every example has a table or a file of that name
			}
			if wanted&^named&^t.Match(line).Words == 0 {
				if paragraphs++; concerns&^named == 0 || paragraphs >= min(2, 1+size/smallPage) {
					return true
				}
			}
		}
	}
	return false
}
