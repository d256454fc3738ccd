package sanitize

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
	"github.com/refshelf/refshelf/internal/phrase"
	"github.com/refshelf/refshelf/internal/phrase/weigh"
)

// mode says what kind of text a scan reads.
type mode uint8

const (
	asDocument mode = iota
	asLine
	// The others are read only for their findings.
	asAside   // a page's title
	asHidden  // text that a person does not see
	asDecoded // what some other text decodes to
)

// maxRounds bounds the time that layered input can take. Ordinary attacks settle in two.
const maxRounds = 8

// scan is the state of one text's sanitizing.
type scan struct {
	ctx      context.Context
	err      error
	rules    *ruleset
	library  []*rule
	mode     mode
	decodes  int // how many encodings lie around this text
	original string
	text     string
	laidOut  bool
	*scratch

	edits   []edit    // what the running stage wants changed
	history [][]shift // what each earlier stage did change
	changed int       // bytes removed or replaced
	domains []string
	ledger
}

// scratch is memory that one scan hands on to the next.
type scratch struct {
	doc     markdown.Layout
	reading phrase.Reading
	scale   weigh.Scale
	view    fold.View
	units   []markdown.Span
}

type edit struct {
	start, end int
	text       string
	harmless   bool // does not count as a change
}

// shift records an applied edit: the bytes it took, and those it put.
type shift struct{ from, to markdown.Span }

func (s *Sanitizer) newScan(ctx context.Context, text string, m mode) *scan {
	rs := builtin()
	sc := &scan{ctx: ctx, rules: rs, library: s.library, mode: m, original: text, text: text, scratch: rs.scratch.Get().(*scratch)}
	if len(text) > maxBytes {
		sc.err = errors.New("the text is over 256 MB")
	}
	return sc
}

func (sc *scan) release() {
	sc.reading.Release()
	sc.rules.scratch.Put(sc.scratch)
}

func (sc *scan) rule(id string) *rule { return sc.rules.byID[id] }

// stopped reports whether the scan has to give up.
func (sc *scan) stopped() bool {
	if sc.err == nil {
		sc.err = sc.ctx.Err()
	}
	return sc.err != nil
}

// settle runs the stages in a circle until each has seen the text and left it alone.
func (sc *scan) settle(stages ...func(*scan)) {
	for i, quiet := 0, 0; quiet < len(stages) && !sc.stopped(); i++ {
		if i == maxRounds*len(stages) {
			sc.replace(sc.rule("unsettled"), 0, len(sc.text), marker.Unsettled)
			sc.apply()
			return
		}
		stages[i%len(stages)](sc)
		if quiet++; sc.apply() {
			quiet = 0
		}
	}
}

// blocks returns the layout of the text as it now is.
func (sc *scan) blocks() []markdown.Block {
	if !sc.laidOut && sc.mode == asLine {
		sc.doc.Single(sc.text)
	} else if !sc.laidOut {
		sc.doc.Parse(sc.text)
	}
	sc.laidOut = true
	return sc.doc.Blocks
}

// replace reports a rule's match and asks for text in place of it.
func (sc *scan) replace(r *rule, start, end int, text string) {
	sc.report(r, start, text)
	sc.edits = append(sc.edits, edit{start, end, text, r.risk == None})
}

func (sc *scan) insert(at int, text string) {
	sc.edits = append(sc.edits, edit{start: at, end: at, text: text})
}

// apply carries out the stage's edits. Where they overlap, all their bytes go and one marker stays.
func (sc *scan) apply() bool {
	if len(sc.edits) == 0 {
		return false
	}
	slices.SortStableFunc(sc.edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var out strings.Builder
	out.Grow(len(sc.text) + 64)
	shifts := make([]shift, 0, len(sc.edits))
	done := 0
	for i := 0; i < len(sc.edits); {
		e := sc.edits[i]
		for i++; i < len(sc.edits) && (sc.edits[i].start < e.end || sc.edits[i] == e); i++ {
			if next := sc.edits[i]; next.end > e.end {
				e.end, e.harmless = next.end, e.harmless && next.harmless
				if marker.Len(e.text) == 0 {
					e.text = next.text
				}
			}
		}
		out.WriteString(sc.text[done:e.start])
		shifts = append(shifts, shift{markdown.Span{Start: e.start, End: e.end}, markdown.Span{Start: out.Len(), End: out.Len() + len(e.text)}})
		out.WriteString(e.text)
		if done = e.end; !e.harmless {
			sc.changed += e.end - e.start
		}
	}
	out.WriteString(sc.text[done:])
	sc.text, sc.edits, sc.history, sc.laidOut = out.String(), sc.edits[:0], append(sc.history, shifts), false
	return true
}

// origin maps an offset in the text as it now is to one in the text as given.
func (sc *scan) origin(offset int) int {
	for _, shifts := range slices.Backward(sc.history) {
		if i := sort.Search(len(shifts), func(i int) bool { return shifts[i].to.Start > offset }) - 1; i >= 0 {
			if s := shifts[i]; offset < s.to.End {
				offset = s.from.Start
			} else {
				offset += s.from.End - s.to.End
			}
		}
	}
	return offset
}

func (sc *scan) changedRatio() float64 {
	return min(1, float64(sc.changed)/float64(max(1, len(sc.original))))
}

// nested scans text that lies inside or beside this one, and returns the rules that found an attack in it.
func (sc *scan) nested(text string, m mode) []record {
	if text == "" || sc.stopped() {
		return nil
	}
	inner := (&Sanitizer{sc.library}).newScan(sc.ctx, text, m)
	defer inner.release()
	if inner.decodes = sc.decodes; m == asDecoded {
		inner.decodes++
	}
	if inner.err == nil {
		inner.characters()
		inner.apply()
		inner.content()
	}
	sc.err = inner.err
	return slices.DeleteFunc(inner.records, func(r record) bool {
		// Stray bytes in text that is dropped anyway say nothing about the page.
		return r.risk == None || r.rule.Source != "library" && (r.risk == Low || r.rule.ID == "control")
	})
}

// inspect reports what unseen text holds against the place where it stood, and whether it held anything.
func (sc *scan) inspect(text string, m mode, at int) bool {
	found := sc.nested(text, m)
	worst := None
	for _, r := range found {
		sc.record(record{rule: r.rule, risk: r.risk, action: "removed", offset: at})
		worst = max(worst, r.risk)
	}
	if len(found) > 0 && m == asHidden {
		// This one is page-wide, whatever the category of what was hidden.
		sc.record(record{rule: sc.rule("hidden-payload"), risk: worst, action: "removed", offset: at})
	}
	return len(found) > 0
}

// oneLine is the last stage of Line.
func (sc *scan) oneLine() {
	if line := strings.Join(strings.Fields(sc.text), " "); line != sc.text {
		sc.edits = append(sc.edits, edit{end: len(sc.text), text: line})
	}
}
