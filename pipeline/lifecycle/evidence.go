package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/words"
	"github.com/refshelf/refshelf/pipeline/compose"
	"github.com/refshelf/refshelf/pipeline/notebook"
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
			found.byTopic = append(found.byTopic, rank(passagesOf(clean.Text.String(), a.topic), a, r.line(a.path), concerns))
		}
	}
	return found, nil
}

// rank orders passages by the topic's words, and then by concerns, the words of the target.
func rank(passages []passage, a answer, path string, concerns map[string]bool) []passage {
	const perConcern, mostConcerns = 0.15, 4
	wanted := words.Words(a.topic)
	held := func(text string) (share float64) {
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
		p.relevance += held(p.term+" "+p.text) + held(p.label+" "+p.link)/2
		if p.relevance > 0 {
			shared := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words.Terms(p.label+" "+p.text)))), func(term string) bool { return !concerns[term] })
			p.relevance += perConcern * float64(min(len(shared), mostConcerns))
		}
	}
	passages = slices.DeleteFunc(passages, func(p passage) bool { return p.relevance == 0 })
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

func isProse(p passage) bool { return !p.code }
func isCode(p passage) bool  { return p.code }

func inSection(name string) func(passage) bool {
	return func(p passage) bool { return !p.code && strings.HasPrefix(p.section, name) }
}

var cautionPattern = lazyPattern(`(?i)\b(?:must|should|never|not|cannot|can't|don't|only|avoid|fail\w*|leaks?|unsafe|warning|beware|careful|deprecated|limit\w*|may|might|otherwise|risk\w*|lost|lose)\b|不|必须|注意|可能`)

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

func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	citationPattern = lazyPattern(`^Source: (\[.*\]\(\S+\))$`)
	linkPattern     = lazyPattern(`!?\[((?:[^\[\]]|\[[^\]]*\])*)\]\((?:[^()\s]|\([^)]*\))*(?: "[^"]*")?\)`)
	termPattern     = lazyPattern(`^\*\*(.+)\*\*(?: \{#[^}]*\})?$`)
	leadPattern     = lazyPattern(`^(?:[-*+] |\d+\. )?(?:\*\*(?:Note|Warning|Tip|Caution|Important|Danger):\*\* *)?`)
	datedPattern    = lazyPattern(`^\d{4}-\d\d-\d\d · (.+)$`)
	// A sentence that points at its surroundings says nothing on its own.
	danglingPattern = lazyPattern(`(?i)^(?:this|these|that|those|it|they|such|here|see|for example|for instance|also|however|but|then|otherwise|so|thus|in addition|new in|changed in)\b|` +
		`\b(?:the following|as follows|(?:example|table|shown|described|see) (?:above|below))\b`)
)

// passagesOf reads a reference's body. Passages stored for the topic itself start with some relevance.
func passagesOf(body, topic string) []passage {
	const ownBonus = 0.25
	var passages []passage
	var at passage
	var block []string
	uncited := 0
	flush := func(code bool) {
		text := strings.TrimSpace(strings.Join(block, ""))
		block = nil
		if citation := citationPattern().FindStringSubmatch(text); citation != nil {
			for ; uncited < len(passages); uncited++ {
				passages[uncited].link = citation[1]
			}
			return
		}
		if term := termPattern().FindStringSubmatch(text); term != nil && !code {
			at.term = linkPattern().ReplaceAllString(term[1], "$1")
			return
		}
		p := at
		if p.code, p.text = code, text; !code {
			p.text = quotable(text, at.term != "")
		}
		if text != "" {
			at.term = ""
		}
		if p.text != "" && p.section != "sources" && !strings.Contains(p.text, "[REMOVED") {
			passages = append(passages, p)
		}
	}
	for line := range library.Lines(body) {
		switch {
		case line.Code:
			if len(block) > 0 && !strings.ContainsAny(strings.TrimSpace(block[0])[:1], "`~") {
				flush(false)
			}
			if block = append(block, line.Text); !line.Open {
				flush(true)
			}
		case line.Level > 0:
			flush(false)
			uncited, at.term = len(passages), ""
			if dated := datedPattern().FindStringSubmatch(line.Heading); dated != nil {
				if at = (passage{}); strings.EqualFold(dated[1], topic) {
					at.relevance = ownBonus
				}
			} else if name := strings.ToLower(line.Heading); line.Level <= 2 || slices.Contains(referenceSections(), name) {
				at.section, at.label = name, ""
			} else {
				at.label = line.Heading
			}
		case strings.Trim(line.Text, "> \n") == "":
			flush(false)
		default:
			if strings.HasPrefix(line.Text, "- ") || strings.HasPrefix(line.Text, "* ") {
				flush(false)
			}
			block = append(block, strings.TrimLeft(line.Text, "> "))
		}
	}
	flush(false)
	return passages
}

func referenceSections() []string {
	return []string{"overview", "key apis / patterns", "usage examples", "gotchas & limitations", "sources"}
}

// quotable returns a paragraph's first whole sentences, or "" if they would not stand alone.
func quotable(paragraph string, describesTerm bool) string {
	const shortest, enough, longest = 30, 160, 480
	text := strings.Join(strings.Fields(linkPattern().ReplaceAllString(leadPattern().ReplaceAllString(paragraph, ""), "$1")), " ")
	if text == "" || text == compose.NothingFound || strings.ContainsAny(text[:1], "|<[") {
		return ""
	}
	quote := ""
	for _, sentence := range notebook.Sentences(text) {
		last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(sentence, ")\"”*"))
		if len(quote) >= enough || len(quote)+len(sentence) > longest || !strings.ContainsRune(".!。！", last) {
			break
		}
		if quote != "" && last < unicode.MaxASCII {
			quote += " "
		}
		quote += sentence
	}
	if len(quote) < shortest || !describesTerm && danglingPattern().MatchString(quote) {
		return ""
	}
	return quote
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
