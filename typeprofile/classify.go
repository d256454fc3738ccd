package typeprofile

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lexicon"
)

// Target is what the classifier reads.
type Target struct {
	Title string
	// Objective is the statement of the goal. Its first sentence weighs most.
	Objective string
	// Details is everything else: requirements, a plan, notes.
	Details string
}

// Counting keywords alone would call a guide to Kubernetes infrastructure, and
// nearly everything software. So a cue counts for more in the opening sentence,
// the first decisive cue there is taken to name the deliverable, each further
// cue for a type adds less than the one before, and software, whose words turn
// up in all technical work, must win by a margin.
const (
	openingFactor    = 1.6
	detailsFactor    = 0.8
	deliverableBonus = 5.0
	writtenBonus     = 9.0 // for a text, whose subject's words always outnumber its own
	themeFactor      = 0.5 // for what a story is about
	cueDecay         = 0.82
	softwareFactor   = 0.75

	leastScore   = 2.2 // below this, no type fits
	mediumScore  = 5.0
	highScore    = 10.0
	highCues     = 2 // that are more than everyday words
	highMargin   = 1.3
	secondScore  = 8.5 // a second type needs this much, and secondShare of the first's
	secondShare  = 0.5
	outsideRatio = 1.6 // by which a domain that is not built in must beat those that are
)

// evidence is what a target says for one type.
type evidence struct {
	name  string
	score float64
	cues  []string // as the target spells them, strongest first
	// telling counts those that are not weak.
	telling int
}

// Classify names a target's type. Types in registered compete with the built-in
// ones. A target that fits none gets a new type at low confidence.
func Classify(target Target, registered []Registered) Classification {
	var builtin, outside []evidence
	ranked := weigh(target, registered)
	for _, e := range ranked {
		if slices.Contains(BuiltinTypes(), e.name) {
			builtin = append(builtin, e)
		} else if !strings.HasPrefix(e.name, fieldPrefix) {
			outside = append(outside, e)
		}
	}
	builtin = append(builtin, evidence{}, evidence{})
	first, second := builtin[0], builtin[1]
	if len(outside) > 0 && outside[0].score >= leastScore && outside[0].score > first.score*outsideRatio && first.score < highScore {
		return outsideType(outside[0])
	}
	if first.score < leastScore || first.name != "software" && len(first.cues) == 1 && isEveryday(first.cues[0]) && first.score < decisive {
		return unknownType(target, builtin)
	}

	c := Classification{Type: Type{withField(first.name, ranked)}, Confidence: Low, Rationale: "The target names " + first.quoted() + "."}
	if partner, ok := partnerOf(first.name, first.score*secondShare, builtin[1:]); ok {
		c.Type = append(c.Type, withField(partner.name, ranked))
		c.Rationale += fmt.Sprintf(" It is also %s work: %s.", partner.name, partner.quoted())
	} else if second.score*highMargin > first.score {
		c.Rationale += fmt.Sprintf(" The next best fit is %s: %s.", second.name, second.quoted())
	}
	switch {
	case first.score >= highScore && first.telling >= highCues && (first.score >= second.score*highMargin || c.Type.Includes(second.name)):
		c.Confidence = High
	case first.score >= mediumScore:
		c.Confidence = Medium
	}
	return c
}

// SecondType returns a type that the target has strong evidence for, beside the one in current.
func SecondType(target Target, current Type) (segment, rationale string, ok bool) {
	if len(current) != 1 {
		return "", "", false
	}
	ranked := weigh(target, nil)
	primary, least := Family(current.Primary()), 0.0
	if i := slices.IndexFunc(ranked, func(e evidence) bool { return e.name == primary }); i >= 0 {
		least = ranked[i].score * secondShare
	}
	partner, ok := partnerOf(primary, least, ranked)
	if !ok {
		return "", "", false
	}
	return withField(partner.name, ranked), "the task's files name " + partner.quoted(), true
}

func partnerOf(primary string, least float64, ranked []evidence) (evidence, bool) {
	for _, e := range ranked {
		if e.name != primary && e.score >= max(secondScore, least) && e.telling >= highCues && slices.Contains(BuiltinTypes(), e.name) && canPair(primary, e.name) {
			return e, true
		}
	}
	return evidence{}, false
}

func isStory(name string) bool { return name == "literary" || name == "screenwriting" }

// canPair keeps a novel about robots from being engineering.
func canPair(a, b string) bool {
	if isStory(a) || isStory(b) {
		return (isStory(a) || a == "video-production") && (isStory(b) || b == "video-production")
	}
	return true
}

func withField(name string, ranked []evidence) string {
	if i := slices.IndexFunc(ranked, func(e evidence) bool { return strings.HasPrefix(e.name, fieldPrefix) }); name == "science" && i >= 0 {
		return ranked[i].name
	}
	return name
}

func (e evidence) quoted() string {
	const shown = 5
	return `"` + strings.Join(e.cues[:min(shown, len(e.cues))], `", "`) + `"`
}

// weigh scores every type that the target holds a cue for, best first.
func weigh(target Target, registered []Registered) []evidence {
	opening, rest := splitOpening(target.Objective)
	// Who will use the result is not what is made: "a client, to be used by the sync job".
	if user := lexicon.First(opening, lexicon.List("used by, used from, called by, called from, consumed by, so that")); user != "" {
		opening, user, _ = strings.Cut(opening, user)
		rest = user + rest
	}
	found := map[string]map[string]*sighting{}
	for _, words := range []*vocabulary{loadVocabulary(), registryVocabulary(registered)} {
		for _, part := range []struct {
			text   string
			factor float64
		}{{opening, openingFactor}, {target.Title, openingFactor}, {rest, 1}, {target.Details, detailsFactor}} {
			for match, c := range cuesIn(words, part.text) {
				if found[c.name] == nil {
					found[c.name] = map[string]*sighting{}
				}
				if found[c.name][match.Key] == nil {
					found[c.name][match.Key] = &sighting{text: part.text[match.Start:match.End]}
				}
				found[c.name][match.Key].add(c.weight, part.factor)
			}
		}
	}
	var ranked []evidence
	delivered := deliverable(opening, target.Title)
	for name, sightings := range found {
		e := total(name, sightings)
		if name == delivered {
			e.score += bonusFor(name)
		} else if isStory(delivered) && !canPair(delivered, name) {
			e.score *= themeFactor
		}
		if name == "software" {
			e.score *= softwareFactor
		}
		ranked = append(ranked, e)
	}
	slices.SortFunc(ranked, func(a, b evidence) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.name, b.name)) })
	return ranked
}

func cuesIn(words *vocabulary, text string) iter.Seq2[lexicon.Match[cue], cue] {
	return func(yield func(lexicon.Match[cue], cue) bool) {
		for _, match := range words.Find(text) {
			for _, c := range match.Values {
				if c.name != noType && c.name != everyday && !negated(text[:match.Start]) && !yield(match, c) {
					return
				}
			}
		}
	}
}

// deliverable returns the type of the first decisive cue in the opening or the
// title. In "adapt the novel into a screenplay", what follows "into" comes first.
func deliverable(opening, title string) string {
	var texts []string
	for _, turn := range []string{" into ", "改编成", "改编为", "整理成", "写成", "做成"} {
		if _, result, ok := strings.Cut(opening, turn); ok {
			texts = append(texts, result)
		}
	}
	for _, text := range append(texts, opening, title) {
		for _, c := range cuesIn(loadVocabulary(), text) {
			if c.weight == decisive && slices.Contains(BuiltinTypes(), c.name) {
				return c.name
			}
		}
	}
	return ""
}

func bonusFor(name string) float64 {
	if name == "documentation" || isStory(name) {
		return writtenBonus
	}
	return deliverableBonus
}

// sighting is one cue in a target, however often it occurs.
type sighting struct {
	text    string
	weight  float64
	count   int
	telling bool
}

func (s *sighting) add(weight, factor float64) {
	s.weight, s.count, s.telling = max(s.weight, weight*factor), s.count+1, weight > weak
}

func (s *sighting) value() float64 { return s.weight * (1 + 0.15*math.Log2(float64(min(s.count, 4)))) }

func total(name string, sightings map[string]*sighting) evidence {
	var sorted []*sighting
	for _, s := range sightings {
		sorted = append(sorted, s)
	}
	slices.SortFunc(sorted, func(a, b *sighting) int {
		return cmp.Or(cmp.Compare(b.value(), a.value()), cmp.Compare(a.text, b.text))
	})
	e := evidence{name: name}
	for i, s := range sorted {
		e.score += s.value() * math.Pow(cueDecay, float64(i))
		if e.cues = append(e.cues, s.text); s.telling {
			e.telling++
		}
	}
	return e
}

// negated reports whether the text before a cue rules it out, as in "no machine learning".
func negated(before string) bool {
	const reach = 24
	before = " " + strings.ToLower(strings.TrimRight(before[max(0, len(before)-reach):], " "))
	for _, denial := range [...]string{" no", " not", " without", " not a", " not an", " without any", " not use", "n't use", "不用", "不使用", "无需", "不需要", "不涉及"} {
		if strings.HasSuffix(before, denial) {
			return true
		}
	}
	return false
}

// splitOpening cuts text after its first sentence, or its second where the first is only a few words.
func splitOpening(text string) (opening, rest string) {
	const shortest = 25
	text = strings.TrimSpace(text)
	for i, r := range text {
		ends := strings.ContainsRune("。！？\n", r) || strings.ContainsRune(".!?", r) && strings.HasPrefix(text[i+1:], " ")
		if ends && i >= shortest {
			return text[:i], text[i:]
		}
	}
	return text, ""
}
