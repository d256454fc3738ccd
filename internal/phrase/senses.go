package phrase

import "github.com/refshelf/refshelf/rules"

// thesaurus sorts everyday words by their sense. It is read only for the few sentences
// that are weighed in full, so it may be wide where the lexicon must be narrow.
type thesaurus struct {
	table
	features [maxClasses]Feature
}

func newThesaurus() *thesaurus {
	t := &thesaurus{table: table{terms: make([]term, 1, 4096)}}
	senses := map[string]Class{}
	for name, terms := range rules.Words("senses") {
		if _, ok := senses[name]; !ok {
			t.features[len(senses)] = ofSense.with(spelling(name))
			senses[name] = Class(len(senses))
		}
		t.addAll(senses[name], terms)
	}
	return t
}

// senseFeatures say who does what to whom: each sense with its grammatical form, with those that
// stand near it, with the next word, and with the sentence's opening, which is its subject or the verb of its order.
func (r *Reading) senseFeatures(t *thesaurus, s *Sentence, features []Feature) []Feature {
	known := len(r.hits)
	for at := s.first; at < s.last; {
		end := r.wordEnd(at + 1)
		if !r.isCode(at, end) {
			r.lookUp(&t.table, at, false)
		}
		at = end
	}
	hits := r.hits[known:]
	r.hits = r.hits[:known]
	var opening Feature
	for i, h := range hits {
		sense := t.features[h.class]
		formed := sense.with(r.form(h))
		if h.start == hits[0].start {
			opening = ofOpening.with(formed)
			features = append(features, opening)
		}
		features = append(features, sense, formed, opening.with(sense))
		if i >= 2 {
			features = append(features, t.features[hits[i-2].class].with(t.features[hits[i-1].class]).with(sense))
		}
		if h.end < s.last {
			features = append(features, ofNeighbours.with(sense).with(r.stem(h.end, r.wordEnd(h.end+1))))
		}
		near, adjacent := ofNearClasses.with(sense), ofAdjacentClasses.with(formed)
		for _, next := range hits[i+1:] {
			gap := next.start - h.end
			if gap > nearLetters {
				break
			}
			if gap < 0 {
				continue
			}
			if features = append(features, near.with(t.features[next.class])); gap <= adjacentLetters {
				features = append(features, adjacent.with(t.features[next.class]))
			}
		}
	}
	return features
}

// form tells "hide" where an order can start from "to hide", "hides", "hiding" and "concealed".
func (r *Reading) form(h hit) Feature {
	word := r.letters[h.start:h.end]
	for i, ending := range [...]string{"s", "ed", "ing"} {
		if cut := len(word) - len(ending); cut > 2 && string(word[cut:]) == ending && word[cut-1] != 's' {
			return Feature(2 + i)
		}
	}
	if r.flags[h.start]&atOrder != 0 {
		return 1
	}
	return 0
}
