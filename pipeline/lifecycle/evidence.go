package lifecycle

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/topic"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/typeprofile"
)

// finding is the answer to one question of a task's: a topic, or a requirement.
type finding struct {
	// about is the topic, or the requirement in the target's words.
	about         string
	isRequirement bool
	// given says that a caller has chosen the topic.
	given    bool
	question *question.Question
	strong   bool
	// passages come best first.
	passages []passage
}

func (f finding) isTechnology() bool {
	return !slices.ContainsFunc(f.question.Terms, func(t question.Term) bool { return t.Needed && t.Technology == "" })
}

// passage is one of an answer's, with a citation that is fit for a task's files.
type passage struct {
	pipeline.Passage
	citation string
}

// ask puts the requirements, and then the topics, to the ranking that answers any question.
func ask(ctx context.Context, r *run, t task, requirements bool, choices []choice) (found []finding, err error) {
	const mostQuestions, budget = 12, 3000
	// A task's files are read as the user's own words, so a high-risk passage never enters them.
	riskiest := sanitize.Medium
	if r.Request.MaxRisk != nil {
		riskiest = min(riskiest, *r.Request.MaxRisk)
	}
	put := func(about, text string, public bool) finding {
		// A source that cannot be read has been reported with the topics; here it gives no passage.
		answer, _ := r.researcher.Ask(ctx, pipeline.AskRequest{
			Question: text, Sources: r.Request.Sources, Sites: r.Request.Sites, Budget: budget, MaxRisk: &riskiest, Derived: !public,
		})
		f := finding{about: about, question: question.Parse(text), strong: answer.Confidence == pipeline.Strong}
		for _, p := range answer.Passages {
			if path.Dir(p.Path) == path.Dir(typeprofile.SharedPath(software)) {
				continue // A profile names topics without explaining them.
			}
			if p.Text = markdown.Unlink(p.Text, nil); p.Path != "" { // A reference's headings start with its own title.
				_, own, _ := strings.Cut(p.Heading, " › ")
				p.Heading = cmp.Or(own, p.Heading)
			}
			f.passages = append(f.passages, passage{p, cite(p, r.Request.Sites)})
		}
		return f
	}
	for _, statement := range t.requirements() {
		text := r.line(statement.Text)
		if !requirements || len(found) == mostQuestions || topic.Forbids(statement) || strings.Contains(text, "[REMOVED") {
			continue
		}
		wordings := t.named.Questions(text)
		if len(r.Request.Sources)+len(r.Request.Sites) > 0 {
			wordings = []string{text} // A technology's name would only say where to look.
		}
		best := put(text, wordings[0], false)
		for _, wording := range wordings[1:] {
			if best.strong {
				break
			} else if other := put(text, wording, false); other.strong || len(best.passages) == 0 {
				best = other
			}
		}
		best.isRequirement = true
		found = append(found, best)
	}
	for _, c := range choices[:min(len(choices), mostQuestions)] {
		f := put(c.topic, c.topic, c.public)
		f.given = c.given
		found = append(found, f)
	}
	return found, ctx.Err()
}

// cite names a passage's source. A task's files are committed, so a local one is named within its site, or by its file.
func cite(p pipeline.Passage, sites []string) string {
	address, anchor, _ := strings.Cut(p.Source, "#")
	file, local := fetch.LocalPath(address)
	switch parsed, err := url.Parse(address); {
	case library.IsNote(p.Text):
		return "an unverified note in the library, “" + p.Heading + "”"
	case err == nil && parsed.Host != "" && !local:
		if p.Path != "" && p.Heading == library.SectionOverview { // The reference's own heading, which its source does not have.
			p.Heading = cmp.Or(anchor, strings.Trim(parsed.Path, "/"))
		}
		return markdown.LinkTo(cmp.Or(p.Heading, parsed.Host), p.Source)
	case address == "":
		address = p.Path
	case local:
		address = path.Base(filepath.ToSlash(file))
		for _, site := range sites {
			normal, _ := fetch.Normalize(site) // The request is valid.
			if dir, isDir := fetch.LocalPath(normal); isDir {
				if within, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(within) && within != "." {
					address = filepath.ToSlash(within)
				}
			}
		}
	}
	return markdown.Code(strings.TrimSuffix(address+"#"+anchor, "#"))
}

// quotation is a few sentences of a passage.
type quotation struct {
	passage
	about, text string
}

const quotationStart = "**: “"

func (q quotation) point() point {
	p := point{text: "**" + strings.TrimRight(q.about, ".。;；") + quotationStart + q.text + "”", source: q.citation}
	if name := document.DefinedName(q.Symbol); !strings.Contains(p.text+p.source, name) {
		p.source += ", on " + markdown.Code(name)
	}
	return p
}

// enough is the share of a question that a quotation must hold.
const enough = 0.7

// quoter takes quotations from strong answers: no passage twice, and no more than one text has room for.
type quoter struct {
	used map[string]bool
	room int
}

func newQuoter() *quoter {
	const room = 3000 // bytes
	return &quoter{map[string]bool{}, room}
}

// quote returns the leading passage of a finding that fits, and that still bears on the question when cut short.
func (q *quoter) quote(f finding, fits func(passage) bool) (best quotation, found bool) {
	// A later passage has to hold clearly more of the question than an earlier one.
	const depth, lead = 4, 0.15
	needed := enough
	for _, p := range f.passages[:min(len(f.passages), depth)] {
		if !f.strong || library.IsNote(p.Text) || !fits(p) {
			continue
		}
		text := excerpt(f.question, p)
		if held := share(f.question, p.Heading+"\n"+text); text != "" && !q.used[text] && !q.used[p.Text] && held >= needed && len(f.about+text+p.citation) <= q.room {
			best, found, needed = quotation{p, f.about, text}, true, held+lead
		}
	}
	if found {
		q.used[best.text], q.used[best.Text] = true, true
		q.room -= len(best.about + best.text + best.citation)
	}
	return best, found
}

// each quotes up to most of the findings once.
func (q *quoter) each(found []finding, most int, fits func(passage) bool) (quotations []quotation) {
	for _, f := range found {
		if len(quotations) == most {
			break
		}
		if quoted, ok := q.quote(f, fits); ok {
			quotations = append(quotations, quoted)
		}
	}
	return quotations
}

func anyPassage(passage) bool { return true }

// hasExample holds for code that is more than a signature.
func hasExample(p passage) bool {
	const fewestLines = 3
	return p.Symbol == "" && slices.ContainsFunc(markdown.Blocks(p.Text), func(b markdown.Block) bool {
		return b.IsCode() && strings.Count(p.Text[b.Start:b.End], "\n") > fewestLines
	})
}

var (
	signaturePattern = lazy.Pattern("(?m)^\\*\\*`.*`\\*\\*$")
	signpostPattern  = lazy.Pattern(`^(?:In t|T)his (?:page|section|chapter|tutorial|guide|document)\b`)
)

// excerpt returns the sentence of a passage that best answers a question, with as much of its paragraph as fits.
func excerpt(q *question.Question, p passage) string {
	// What names code can be acted on, and a definition says the most in its first paragraph.
	const longest, namesCode, defines = 400, 0.1, 0.3
	var best []string
	at, most := 0, -1.0
	for number, sentences := range paragraphsOf(p.Text) {
		for i, sentence := range sentences {
			worth := share(q, sentence)
			if strings.Contains(sentence, "`") {
				worth += namesCode
			}
			if number == 0 && p.Symbol != "" {
				worth += defines
			}
			if worth > most && len(sentence) <= longest && !isQuestion(sentence) {
				best, at, most = sentences, i, worth
			}
		}
	}
	if best == nil {
		return ""
	}
	start, end := at, at+1
	fits := func(start, end int) bool { return len(strings.Join(best[start:end], " ")) <= longest }
	if fits(0, end) {
		start = 0
	} else if fits(at-1, end) && !isQuestion(best[at-1]) {
		start-- // A sentence often leans on the one before.
	}
	for end < len(best) && fits(start, end+1) && !isQuestion(best[end]) {
		end++
	}
	return strings.Join(best[start:end], " ")
}

func isQuestion(text string) bool {
	return strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？")
}

// paragraphsOf returns the sentences of each paragraph that can stand alone: no signature, no step
// of a list, and nothing that only leads up to a sample or says what its page is about.
func paragraphsOf(text string) (paragraphs [][]string) {
	const fewestWords = 6
	for _, block := range markdown.Blocks(text) {
		prose := signaturePattern().ReplaceAllString(text[block.Start:block.End], "")
		prose = strings.TrimSuffix(strings.Join(strings.Fields(strings.ReplaceAll(prose, "\n>", "\n")), " "), " "+rank.Omission)
		isStep := block.Item && strings.ContainsAny(text[block.Line:block.Start], "0123456789")
		leadsUp := strings.HasSuffix(prose, ":") && !strings.Contains(prose, "`")
		if block.Kind == markdown.Prose && len(words.Words(codeSpanPattern().ReplaceAllString(prose, "code"))) >= fewestWords && !isStep && !leadsUp && !signpostPattern().MatchString(prose) {
			paragraphs = append(paragraphs, slices.Collect(document.Sentences(prose)))
		}
	}
	return paragraphs
}

// share is the part of a question's words that a text holds. It may leave out a technology, and a figure, which is the task's own.
func share(q *question.Question, text string) float64 {
	terms := words.Terms(text)
	held, all := 0.0, 0.0
	for _, term := range q.Terms {
		best := 0.0
		for _, form := range term.Forms {
			if !slices.ContainsFunc(form.Stems, func(stem string) bool { return !slices.Contains(terms, stem) }) {
				best = max(best, form.Weight)
			}
		}
		switch {
		case best > 0:
			held, all = held+best, all+1
		case term.Technology == "" && strings.Trim(term.Text, "0123456789.") != "":
			all++
		}
	}
	if all == 0 {
		return 1
	}
	return held / all
}
