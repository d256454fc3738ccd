package model

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/typeprofile"
)

const topicsSchema = `{"type":"object","properties":{"topics":{"type":"array","items":{"type":"string"}}},"required":["topics"],"additionalProperties":false}`

// Topics asks for at most limit research topics. purpose says what the calling phase needs.
func (c *Client) Topics(ctx context.Context, material []Material, purpose string, limit int) ([]string, error) {
	const longest = 100
	question := fmt.Sprintf("List up to %d topics to look up in documentation for the task above, the most useful first. The task now needs %s. "+
		"A topic is two to five words that name a technology, package or concept, such as \"postgresql advisory locks\".\n"+
		`Reply as JSON: {"topics": ["..."]}`, limit, purpose)
	p, _, err := c.newPrompt(ctx, material, question, topicsSchema)
	if err != nil {
		return nil, err
	}
	type answer struct {
		Topics []string `json:"topics"`
	}
	got, err := askOnce(ctx, c, p, func(a *answer) error {
		var topics []string
		for _, topic := range a.Topics {
			topic = c.cleanLine(ctx, topic)
			if topic != "" && len(topic) <= longest && !strings.Contains(topic, "://") && len(topics) < limit {
				topics = append(topics, topic)
			}
		}
		if a.Topics = topics; len(topics) == 0 {
			return ErrBadJSON
		}
		return nil
	})
	return got.Topics, err
}

const typeSchema = `{"type":"object","properties":{"type":{"type":"string"},"confidence":{"type":"string","enum":["low","medium","high"]},"rationale":{"type":"string"}},` +
	`"required":["type","confidence","rationale"],"additionalProperties":false}`

// Classify asks for the task's type. A type that is not among known has low confidence, whatever the model says.
func (c *Client) Classify(ctx context.Context, material []Material, known []string) (typeprofile.Classification, error) {
	const mostSegments, longestRationale = 3, 400
	question := "Classify the task above by what it delivers. Known types: " + c.sanitizer.Line(strings.Join(known, ", ")).String() + ". " +
		"Write science as science:<field>. Where a second type matters as well, join the two with |, the main one first. If none fits, coin a short lower-case name.\n" +
		`Reply as JSON: {"type": "...", "confidence": "low, medium or high", "rationale": "one sentence"}`
	p, _, err := c.newPrompt(ctx, material, question, typeSchema)
	if err != nil {
		return typeprofile.Classification{}, err
	}
	type answer struct {
		Type       string                 `json:"type"`
		Confidence typeprofile.Confidence `json:"confidence"`
		Rationale  string                 `json:"rationale"`
	}
	var parsed typeprofile.Type
	got, err := askOnce(ctx, c, p, func(a *answer) (err error) {
		parsed, err = typeprofile.ParseType(strings.ToLower(c.cleanLine(ctx, a.Type)))
		a.Rationale = clip(c.cleanLine(ctx, a.Rationale), longestRationale)
		if err != nil || len(parsed) == 0 || len(parsed) > mostSegments || a.Rationale == "" {
			return ErrBadJSON
		}
		a.Type = parsed.String()
		isKnown := slices.Contains(known, typeprofile.Family(parsed.Primary())) || slices.Contains(known, parsed.Primary())
		if !isKnown || a.Confidence != typeprofile.Medium && a.Confidence != typeprofile.High {
			a.Confidence = typeprofile.Low
		}
		return nil
	})
	return typeprofile.Classification{Type: parsed, Confidence: got.Confidence, Rationale: got.Rationale + " (model-written)"}, err
}

// Point is one statement of the model's, with the IDs of the material it rests on.
type Point struct {
	Text    string   `json:"text"`
	Sources []string `json:"sources"`
}

const sectionsSchema = `{"type":"object","properties":{"sections":{"type":"array","items":{"type":"object","properties":{"heading":{"type":"string"},` +
	`"points":{"type":"array","items":{"type":"object","properties":{"text":{"type":"string"},"sources":{"type":"array","items":{"type":"string"}}},` +
	`"required":["text","sources"],"additionalProperties":false}}},"required":["heading","points"],"additionalProperties":false}}},"required":["sections"],"additionalProperties":false}`

// Write asks for points under each heading, and returns them by heading. A
// citation of anything but the material is dropped, and with it a point that has
// no other; dropped counts the points lost that way or to the sanitizer.
func (c *Client) Write(ctx context.Context, material []Material, purpose string, headings []string) (points map[string][]Point, dropped int, err error) {
	const mostPoints = 8
	question := fmt.Sprintf("Write %s for the task above, in the language of its target, under exactly these headings: \"%s\". Give one to five points for each. "+
		"State only what the material supports, and list in \"sources\" the source names of the pieces that each point rests on.\n"+
		`Reply as JSON: {"sections": [{"heading": "...", "points": [{"text": "...", "sources": ["..."]}]}]}`, purpose, strings.Join(headings, `", "`))
	p, given, err := c.newPrompt(ctx, material, question, sectionsSchema)
	if err != nil {
		return nil, 0, err
	}
	reply, err := c.ask(ctx, p)
	if err != nil {
		return nil, 0, err
	}
	answer, err := decode[struct {
		Sections []struct {
			Heading string
			Points  []Point
		}
	}](reply)
	if err != nil || len(answer.Sections) == 0 {
		return nil, 0, ErrBadJSON
	}
	points = map[string][]Point{}
	for _, section := range answer.Sections {
		at := slices.IndexFunc(headings, func(heading string) bool { return strings.EqualFold(heading, strings.TrimSpace(section.Heading)) })
		for _, point := range section.Points {
			if point, ok := c.supported(ctx, point, given); ok && at >= 0 && len(points[headings[at]]) < mostPoints {
				points[headings[at]] = append(points[headings[at]], point)
			} else {
				dropped++
			}
		}
	}
	if len(points) == 0 {
		return nil, dropped, ErrUnsupported
	}
	return points, dropped, nil
}

var (
	inlineCitation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \[[A-Z]?\d+(?:, ?[A-Z]?\d+)*\]`) })
	linkedAddress  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:\b[a-z]+://|\bwww\.|\bdoi:|\barxiv:|\]\()[^\s)>\]]*[^\s)>\].,;]`)
	})
)

// supported returns the point with only the citations that are real.
func (c *Client) supported(ctx context.Context, point Point, given []Material) (Point, bool) {
	const longest = 1200
	clean := Point{Text: inlineCitation().ReplaceAllString(c.cleanLine(ctx, point.Text), "")}
	for _, piece := range given {
		if slices.ContainsFunc(point.Sources, func(id string) bool { return strings.EqualFold(strings.Trim(id, "[] "), piece.ID) }) {
			clean.Sources = append(clean.Sources, piece.ID)
		}
	}
	// An address in the text is a citation too.
	for _, address := range linkedAddress().FindAllString(clean.Text, -1) {
		if !slices.ContainsFunc(given, func(piece Material) bool { return strings.Contains(piece.Text, strings.TrimPrefix(address, "](")) }) {
			return clean, false
		}
	}
	clean.Text = strings.TrimLeft(clean.Text, "#>-* ")
	return clean, clean.Text != "" && len(clean.Text) <= longest && len(clean.Sources) > 0
}
