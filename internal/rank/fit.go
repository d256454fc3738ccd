package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/words"
)

// Quote is a hit as an answer shows it.
type Quote struct {
	Hit
	// Shown is its whole text, or for a lesser one its signature and a sentence or two.
	Shown string
}

// Excerpt is what fits a budget: passages, and the next sections by heading.
type Excerpt struct {
	Quotes []Quote
	More   []Hit
	// LeftOut is the best hit, if it was too large to quote at all.
	LeftOut *Hit
}

const (
	// symbolRoom is the size of the answer to a bare symbol, in bytes.
	symbolRoom = 1900
	// withExample is how many of the best definitions bring their example.
	withExample = 2
)

// Fit takes the best passages that, as a layout writes them, are within
// room bytes. The best come whole, and the next in brief.
func (r *Ranking) Fit(room int, l Layout) (e Excerpt) {
	if r.Confidence == None {
		return e
	}
	if best := r.Hits[0]; r.Question.IsBareSymbol() {
		if best.evidence.symbol && len(best.Text) > best.Lead {
			return r.definition(room, l)
		}
		// Without a description of its own, the few passages that name it stand in.
		room = min(room, max(symbolRoom, l.size(Excerpt{Quotes: []Quote{{best, best.Text}}})))
	}
	reader, seen, used := newRereader(r.Question), NewRepeats(), 0
	inSection := map[[2]int]int{}
	add := func(hit Hit, shown string, limit int) bool {
		if shown == "" || used+len(shown) > limit {
			return false
		}
		grown := used + l.cost(e.Quotes, Quote{hit, shown})
		if grown > limit {
			return false
		}
		e.Quotes, used = append(e.Quotes, Quote{hit, shown}), grown
		seen.Add(hit.Text)
		inSection[[2]int{hit.Source, hit.Section}]++
		return true
	}
	// A third of the room is for whole passages, and the last tenth for naming the next.
	wholeRoom, briefRoom := room/3, room-room/10
	hits := r.Varied()
	for i, hit := range hits {
		if len(e.Quotes) > 0 && hit.Score < 0.35*hits[0].Score || used > briefRoom-100 {
			break
		}
		whole := markdown.Unlink(hit.Text, nil)
		if seen.Holds(hit.Text) {
			continue
		}
		if add(hit, whole, wholeRoom) || i == 0 && add(hit, whole, room) {
			if i < withExample {
				if example, found := r.exampleOf(reader, hit); found && !seen.Holds(example.Text) {
					add(example, markdown.Unlink(example.Text, nil), room*(3-i)/4)
				}
			}
			continue
		}
		if brief := r.brief(reader, hit); inSection[[2]int{hit.Source, hit.Section}] < 2 && !add(hit, brief, briefRoom) && i == 0 && !add(hit, brief, room) {
			e.LeftOut = &hits[0]
		}
	}
	// Room that lesser passages did not need goes to making the better ones whole.
	for i := range e.Quotes {
		q := &e.Quotes[i]
		if whole := markdown.Unlink(q.Text, nil); used+len(whole)-len(q.Shown) <= briefRoom {
			used, q.Shown = used+len(whole)-len(q.Shown), whole
		}
	}
	for len(e.Quotes) > 0 && l.size(e) > room {
		e.Quotes = e.Quotes[:len(e.Quotes)-1]
	}
	if len(e.Quotes) == 0 {
		return Excerpt{LeftOut: &hits[0]}
	}
	return r.withMore(e, hits, room, l)
}

// exampleOf returns, for a definition without code, the example under it that says most of the question in the fewest words.
func (r *Ranking) exampleOf(reader *rereader, hit Hit) (example Hit, found bool) {
	const reach = 10
	hasCode := func(h Hit) bool { return strings.Contains(h.Text[h.Lead:], "```") }
	if hit.Symbol == "" || hasCode(hit) {
		return example, false
	}
	most := 0.0
	for number := hit.Number + 1; number < min(r.Sources[hit.Source].Shape().Section(hit.Section).End, hit.Number+reach); number++ {
		if next, admitted := r.Neighbour(hit, number); admitted && hasCode(next) {
			if worth := (1 + r.informationIn(reader, next.Text)) / math.Log(float64(len(next.Text))); worth > most {
				example, found, most = next, true, worth
			}
		}
	}
	return example, found
}

// informationIn returns how much of the question a text holds.
func (r *Ranking) informationIn(reader *rereader, text string) (sum float64) {
	var held uint64
	reader.scan(text, func(_ words.Token, word said) { held |= word.some })
	for number, t := range r.terms {
		if held&(1<<number) != 0 {
			sum += t.information()
		}
	}
	return sum
}

// withMore names the next sections, as far as there is room.
func (r *Ranking) withMore(e Excerpt, hits []Hit, room int, l Layout) Excerpt {
	const mostMore = 15
	size := l.size(e) + len(moreHeading) + len("medium") // which a riskier heading may make the wrapper say
	for _, hit := range hits {
		sameSection := func(other Hit) bool { return other.Source == hit.Source && other.Section == hit.Section }
		if slices.ContainsFunc(e.Quotes, func(q Quote) bool { return sameSection(q.Hit) }) ||
			slices.ContainsFunc(e.More, func(other Hit) bool { return sameSection(other) || other.Heading() == hit.Heading() }) {
			continue
		}
		if size += len(l.moreLine(hit)); len(e.More) == mostMore || hit.Score < 0.25*hits[0].Score || size > room {
			break
		}
		e.More = append(e.More, hit)
	}
	return e
}

// definition answers a bare symbol with its signature and description, and stops.
func (r *Ranking) definition(room int, l Layout) (e Excerpt) {
	const most = symbolRoom - 400
	best := r.Hits[0]
	for number := best.Number; number < r.Sources[best.Source].Shape().Section(best.Section).End; number++ {
		hit, admitted := r.Neighbour(best, number)
		with := Excerpt{Quotes: append(e.Quotes, Quote{hit, markdown.Unlink(hit.Text, nil)})}
		if number == best.Number && l.size(with) > min(room, most) {
			with.Quotes[0].Shown = r.brief(newRereader(r.Question), hit)
		}
		if !admitted || l.size(with) > min(room, most) {
			break
		}
		e = with
	}
	if len(e.Quotes) == 0 {
		return Excerpt{LeftOut: &best}
	}
	return r.withMore(e, r.Hits[:min(len(r.Hits), 6)], min(room, symbolRoom), l)
}

// Neighbour returns another passage of a hit's source, if the ranking admits it.
func (r *Ranking) Neighbour(of Hit, number int) (hit Hit, admitted bool) {
	if at := slices.IndexFunc(r.Hits, Hit{Source: of.Source, Number: number}.Is); at >= 0 {
		return r.Hits[at], true
	}
	hit = r.Load(of.Source, number)
	return hit, r.admit == nil || r.admit(&hit)
}

// Varied returns the hits in an order that lets other sections and pages in: each further passage of one counts for less.
func (r *Ranking) Varied() []Hit {
	hits := slices.Clone(r.Hits)
	sections, pages := map[[2]int]int{}, map[string]int{}
	const sameSection, samePage = 0.78, 0.98
	for i := range hits {
		hit := &hits[i]
		section := [2]int{hit.Source, hit.Section}
		hit.Why = slices.Clip(hit.Why)
		hit.scale("follows others of its page", math.Pow(sameSection, float64(sections[section]))*math.Pow(samePage, float64(min(pages[hit.Page.URL], 10))))
		sections[section]++
		pages[hit.Page.URL]++
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits
}

// brief returns a passage's signature and first sentence, and the sentence, item or row that says most about the question.
func (r *Ranking) brief(reader *rereader, hit Hit) string {
	const longestSignature, longestPiece, shortEnough = 200, 320, 300
	whole := markdown.Unlink(hit.Text, nil)
	if len(whole) <= shortEnough {
		return whole
	}
	var parts []string
	signature := markdown.Unlink(hit.Text[:hit.Lead], nil)
	pieces := slices.DeleteFunc(piecesOf(strings.TrimPrefix(whole, signature)), func(piece string) bool { return len(piece) > 2*longestPiece })
	best, most := 0, 0.0
	for i, piece := range pieces {
		if says := r.informationIn(reader, piece); says > most {
			best, most = i, says
		}
	}
	switch {
	case len(pieces) == 0:
		return ""
	case signature == "":
		parts = pieces[best : best+1]
	case best > 0 && len(pieces[best]) <= longestPiece:
		parts = []string{signature, pieces[0], pieces[best]}
	default:
		parts = []string{signature, pieces[0]}
	}
	if len(signature) > longestSignature {
		parts = parts[1:]
	}
	brief := strings.Join(parts, "\n")
	if strings.HasSuffix(brief, "```") || strings.HasSuffix(brief, "|") {
		return brief + "\n" + Omission
	}
	return brief + " " + Omission
}

// Omission marks text that is left out.
const Omission = "[…]"

// piecesOf cuts Markdown where each piece can be read alone: sentences, rows
// under their header, and items and whole code blocks behind the line that leads into them.
func piecesOf(body string) (pieces []string) {
	lead, rows := "", 0
	for _, block := range markdown.Blocks(body) {
		content := body[block.Start:block.End]
		if block.Kind != markdown.Row && rows > 0 {
			lead, rows = "", 0
		}
		switch {
		case block.Kind == markdown.Row && rows < 2:
			lead, rows = lead+content+"\n", rows+1
		case block.Kind == markdown.Row, block.IsCode() && block.Depth == 0, block.Item && lead != "" && !block.IsCode():
			pieces = append(pieces, lead+body[block.Line:block.End])
		case !block.IsCode():
			pieces = slices.AppendSeq(pieces, document.Sentences(content))
			if last := len(pieces) - 1; block.Depth == 0 {
				if lead = ""; last >= 0 && strings.HasSuffix(pieces[last], ":") {
					lead, pieces = pieces[last]+"\n\n", pieces[:last]
				}
			}
		}
	}
	return pieces
}
