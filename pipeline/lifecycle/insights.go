package lifecycle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/sanitize"
)

// Insights are a model's answer to a [Brief].
type Insights struct {
	Points []Point `json:"points"`
}

// Point is one statement and what it rests on, or a question.
type Point struct {
	// Heading is one of the brief's.
	Heading string `json:"heading"`
	Text    string `json:"text"`
	// Cites are the brief's numbers, such as P3 and T1. Only a question needs none.
	Cites []string `json:"cites,omitempty"`
	// Quote, if given, must stand in one of them word for word. So must a quotation within Text.
	Quote string `json:"quote,omitempty"`
}

const insightsSchema = `{"type":"object","properties":{"points":{"type":"array","items":{"type":"object","properties":{"heading":{"type":"string"},"text":{"type":"string"},` +
	`"cites":{"type":"array","items":{"type":"string"}},"quote":{"type":"string"}},"required":["heading","text","cites","quote"],"additionalProperties":false}}},` +
	`"required":["points"],"additionalProperties":false}`

const mostPoints = 60

// ErrRefusedPoints is wrapped by the error of [Run] that names the insights' faulty points.
var ErrRefusedPoints = errors.New("some points were refused")

// ParseInsights reads the JSON that a brief asks for.
func ParseInsights(data []byte) (*Insights, error) {
	var insights Insights
	decoder := json.NewDecoder(bytes.NewReader([]byte(text.Decode(data))))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&insights)
	if err == nil && decoder.More() {
		err = errors.New("more follows the first object")
	}
	if err != nil {
		return nil, library.WithHint(fmt.Errorf("the insights are not the JSON that a brief asks for: %w", err),
			`Write them as {"points": [{"heading": "…", "text": "…", "cites": ["P1", "T2"]}]}.`)
	}
	return &insights, nil
}

// checker holds points to what a brief gave. Whether a passage really supports one is the model's judgement.
type checker struct {
	*run
	task   task
	form   form
	pieces []piece
}

// check returns the sound points, and what is wrong with each other one.
func (c checker) check(ctx context.Context, insights Insights) (d draft, faults []string) {
	d.points = map[heading][]point{}
	for i, p := range insights.Points[:min(len(insights.Points), mostPoints)] {
		h, misplaced := c.headingOf(p)
		made, unsound := c.point(ctx, p)
		for _, err := range []error{misplaced, unsound} {
			if err != nil {
				faults = append(faults, c.line(fmt.Sprintf("point %d %v", i+1, err)))
			}
		}
		if misplaced == nil && unsound == nil && !slices.Contains(d.points[h], made) {
			d.points[h] = append(d.points[h], made)
		}
	}
	return d, faults
}

func shown(s string) string { return "“" + text.Shorten(s, 60) + "”" }

func (c checker) headingOf(p Point) (heading, error) {
	var titles []string
	given := strings.ReplaceAll(wording(strings.TrimPrefix(p.Heading, proposed)), " and ", " ")
	for _, h := range c.form.headings() {
		if titles = append(titles, h.title); given == wording(h.title) {
			return h, nil
		}
	}
	return heading{}, fmt.Errorf("has the heading %s, which is none of %s", shown(p.Heading), strings.Join(titles, ", "))
}

var (
	codeSpanPattern  = lazy.Pattern("`[^`]*`")
	quotationPattern = lazy.Pattern(`“([^”]+)”|"([^"]+)"|「([^」]+)」`)
	addressPattern   = lazy.Pattern(`(?i)(?:\b[a-z]+://|\bwww\.|\bdoi:|\barxiv:|\]\()[^\s)>\]` + "`" + `]*[^\s)>\].,;` + "`]")
	// The brief's numbers mean nothing to a reader of the target.
	numbersPattern = lazy.Pattern(` ?[\[(][PTA]\d+(?:, ?[PTA]\d+)*[\])]`)
	claimPattern   = lazy.Pattern(`(?i)\(source:`)
)

func (c checker) point(ctx context.Context, p Point) (point, error) {
	const longest, wordsOfAQuotation = 1200, 5
	if utf8.RuneCountInString(p.Text+p.Quote) > longest {
		return point{}, fmt.Errorf("is longer than %d characters", longest)
	}
	for _, part := range []*string{&p.Text, &p.Quote} {
		clean, err := c.sanitizer.Document(ctx, *part)
		if *part = c.line(clean.Text.String()); err != nil || clean.Risk == sanitize.High || strings.Contains(*part, "[REMOVED") {
			return point{}, errors.New("did not pass the sanitizer")
		}
	}
	p.Text = strings.TrimPrefix(strings.TrimLeft(numbersPattern().ReplaceAllString(p.Text, ""), "#>-+ "), proposed)
	cited, citations, err := c.cited(p.Cites)
	switch {
	case err != nil:
		return point{}, err
	case wording(p.Text) == "":
		return point{}, errors.New("has no text")
	case claimPattern().MatchString(p.Text):
		return point{}, errors.New("names a source in its text, and not in its cites")
	case len(cited) == 0 && !isQuestion(p.Text):
		return point{}, errors.New("cites nothing, and is no question")
	}
	quotations := []string{p.Quote}
	for _, match := range quotationPattern().FindAllString(codeSpanPattern().ReplaceAllStringFunc(p.Text, strings.NewReplacer(`"`, " ").Replace), -1) {
		if len(lexicon.Words(match)) >= wordsOfAQuotation {
			quotations = append(quotations, match)
		}
	}
	for _, quotation := range quotations {
		if quotation != "" && !slices.ContainsFunc(cited, func(in piece) bool { return holds(in.Text, quotation) }) {
			return point{}, fmt.Errorf("quotes %s, which is not in what it cites", shown(strings.Trim(quotation, `"“”「」`)))
		}
	}
	for _, address := range addressPattern().FindAllString(p.Text, -1) {
		if address = strings.TrimPrefix(address, "]("); !slices.ContainsFunc(cited, func(in piece) bool { return strings.Contains(in.Text+" "+in.Citation, address) }) {
			return point{}, fmt.Errorf("gives the address %s, which is not in what it cites", shown(address))
		}
	}
	if len(cited) == 0 {
		return openQuestion(p.Text), nil
	}
	if p.Quote != "" && !holds(p.Text, p.Quote) {
		p.Text += " “" + strings.Trim(p.Quote, `"“”`) + "”"
	}
	return point{p.Text, strings.Join(citations, "; ")}, nil
}

func (c checker) cited(ids []string) (cited []piece, citations []string, err error) {
	for _, id := range ids {
		at := slices.IndexFunc(c.pieces, func(p piece) bool { return strings.EqualFold(p.ID, strings.Trim(id, "[] ")) })
		if at < 0 {
			return nil, nil, fmt.Errorf("cites %s, which the brief did not give", shown(id))
		}
		p := c.pieces[at]
		if p.Citation == targetSource && !slices.ContainsFunc(c.task.target.Statements, func(s notebook.Statement) bool { return targetLine(c.run, s) == p.Text }) {
			return nil, nil, fmt.Errorf("cites %s, a line that is no longer in the target", p.ID)
		}
		if cited = append(cited, p); !slices.Contains(citations, c.line(p.Citation)) {
			citations = append(citations, c.line(p.Citation))
		}
	}
	return cited, citations, nil
}

// wording is a text's words, without its case, punctuation and markup.
func wording(text string) string {
	var all strings.Builder
	for _, word := range lexicon.Words(strings.ToLower(text)) {
		all.WriteString(" " + word.Text)
	}
	return all.String()
}

// holds reports whether a quotation is in a text, word for word. An ellipsis stands for words that are left out.
func holds(text, quotation string) bool {
	rest := wording(text) + " "
	for part := range strings.SplitSeq(strings.ReplaceAll(quotation, "...", "…"), "…") {
		_, after, found := strings.Cut(rest, wording(part)+" ")
		if !found {
			return false
		}
		rest = " " + after
	}
	return wording(quotation) != ""
}
