package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/internal/lazy"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/typeprofile/phrase"
)

// passage is a quotable piece of a reference: whole sentences, or a whole code sample.
type passage struct {
	topic, path string
	// section is the reference's heading over it, in lower case, and label the source's own.
	section, label string
	// term is the signature or option that the text describes.
	term, text string
	code       bool
	link       string // Markdown link to where the reference took it from
	// relevance is the share of the topic's words that the passage or its headings hold.
	relevance float64
	general   bool
	// named says that the passage or its headings hold every word that sets the topic apart.
	named bool
}

// source names the passage's page and the reference that holds it.
func (p passage) source() string {
	if p.link == "" {
		return "`" + p.path + "`"
	}
	return p.link + ", in `" + p.path + "`"
}

func (p passage) quoted() string { return strings.TrimPrefix(p.term+": “"+p.text+"”", ": ") }
func (p passage) cited() string  { return p.quoted() + " (source: " + p.source() + ")" }

// evidence is what the library holds on the run's topics, topic by topic and best first.
type evidence struct {
	byTopic [][]passage
	// used keeps one document from quoting a passage twice.
	used map[string]bool
}

func (r *run) gatherEvidence(ctx context.Context) (evidence, error) {
	found := evidence{used: map[string]bool{}}
	// A target is read as the user's own words, so a high-risk reference is never quoted in it.
	riskiest := sanitize.Medium
	if r.Request.MaxRisk != nil {
		riskiest = min(riskiest, *r.Request.MaxRisk)
	}
	concerns := map[string]bool{}
	for _, term := range words.Terms(r.task.wording()) {
		concerns[term] = true
	}
	for _, a := range r.answers {
		if a.path == "" {
			continue
		}
		entry, err := r.researcher.Library().Read(a.path)
		if err != nil {
			continue // deleted since
		}
		clean, err := r.sanitizer.Document(ctx, cmp.Or(entry.Body, entry.Description))
		if err != nil {
			return found, err
		}
		if max(entry.Risk, clean.Risk) <= riskiest {
			served, _ := entry.Served(clean.Text.String())
			found.byTopic = append(found.byTopic, rank(passagesOf(served.Body, entry.Topics()[0].Name), a, r.line(a.path), concerns))
		}
	}
	return found, nil
}

// rank orders passages by the topic's words, and then by concerns, the words of the target.
func rank(passages []passage, a answer, path string, concerns map[string]bool) []passage {
	const perConcern, mostConcerns, enoughNamed = 0.15, 4, 4
	const ownBonus, whole = 0.25, 0.99
	// In a file of several topics, the others' passages serve only a topic that has none of its own.
	isOthers := func(p passage) bool { return !query.SameTopic(p.topic, a.topic) }
	if own := slices.DeleteFunc(slices.Clone(passages), isOthers); len(own) > 0 {
		passages = own
		for i := range passages {
			passages[i].relevance = ownBonus
		}
	}
	wanted := words.Words(a.topic)
	telling := slices.DeleteFunc(slices.Clone(wanted), func(word string) bool { return slices.Contains(words.Words(a.subject), word) })
	if len(telling) == 0 || slices.Equal(telling, words.Words("testing")) {
		telling = wanted
	}
	held := func(text string, wanted []string) (share float64) {
		terms := words.Terms(text)
		for _, word := range wanted {
			if slices.Contains(terms, word) {
				share += 1 / float64(len(wanted))
			}
		}
		return share
	}
	for i := range passages {
		p := &passages[i]
		p.topic, p.path, p.general = a.topic, path, a.general
		p.relevance += held(p.term+" "+p.text, wanted) + held(p.label+" "+p.link, wanted)/2
		p.named = held(p.label+" "+p.link+" "+p.term+" "+p.text, telling) > whole
		// A topic in everyday words, as a profile's are, finds pages on other things. Its quotation must name all of it.
		if a.general && !p.named {
			p.relevance = 0
		}
		if p.relevance > 0 {
			shared := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words.Terms(p.label+" "+p.text)))), func(term string) bool { return !concerns[term] })
			p.relevance += perConcern * float64(min(len(shared), mostConcerns))
		}
	}
	passages = slices.DeleteFunc(passages, func(p passage) bool { return p.relevance == 0 })
	// The rest of a page is often about a neighbour: the next hook, the next option.
	if named := slices.DeleteFunc(slices.Clone(passages), func(p passage) bool { return !p.named }); len(named) >= enoughNamed {
		passages = named
	}
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(b.relevance, a.relevance) })
	return passages
}

// pick takes up to most passages that fit, at most perTopic of any topic, and each topic's best first.
func (e evidence) pick(most, perTopic int, fits func(passage) bool) []passage {
	var picked []passage
	for range perTopic {
		for _, passages := range e.byTopic {
			at := slices.IndexFunc(passages, func(p passage) bool { return !e.used[p.text] && fits(p) })
			if at >= 0 && len(picked) < most {
				picked, e.used[passages[at].text] = append(picked, passages[at]), true
			}
		}
	}
	return picked
}

// only returns the evidence without the passages that do not fit.
func (e evidence) only(fits func(passage) bool) evidence {
	kept := evidence{used: e.used}
	for _, passages := range e.byTopic {
		kept.byTopic = append(kept.byTopic, slices.DeleteFunc(slices.Clone(passages), func(p passage) bool { return !fits(p) }))
	}
	return kept
}

func isProse(p passage) bool { return !p.code }
func isCode(p passage) bool  { return p.code }

func inSection(name string) func(passage) bool {
	return func(p passage) bool { return !p.code && strings.HasPrefix(p.section, name) }
}

var cautionPattern = lazy.Pattern(`(?i)\b(?:must|should|never|no way|not|cannot|can't|don't|only|avoid|fail\w*|leaks?|unsafe|warning|beware|careful|(?:is|are) deprecated|limit\w*|may|might|otherwise|risk\w*|lost|lose)\b|不|必须|注意|可能`)

// isPitfall holds for a sentence that still warns once it is cut from its paragraph.
func isPitfall(p passage) bool {
	return inSection("gotchas")(p) && cautionPattern().MatchString(p.text)
}

func mentioning(cues string) func(passage) bool {
	set := phrase.NewSet[struct{}](phrase.Root)
	for _, cue := range phrase.List(cues) {
		set.Add(cue, struct{}{})
	}
	return func(p passage) bool { return !p.code && len(set.Find(p.term+" "+p.text)) > 0 }
}

// unanswered lists the task's own topics that the library does not hold.
func (r *run) unanswered() []string {
	var topics []string
	for _, a := range r.answers {
		if a.path == "" && !a.general {
			topics = append(topics, a.topic)
		}
	}
	return topics
}

// list joins items as a sentence does.
func list(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return fmt.Sprintf("%s %s %s", strings.Join(items[:len(items)-1], ", "), conjunction, items[len(items)-1])
}
