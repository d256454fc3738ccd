package model

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/typeprofile"
)

const topicsSchema = `{"type":"object","properties":{"topics":{"type":"array","items":{"type":"string"}}},"required":["topics"],"additionalProperties":false}`

// Topics asks for at most limit research topics. purpose says what the calling phase needs.
func (c *Client) Topics(ctx context.Context, material []Material, purpose string, limit int) ([]string, error) {
	const longest = 100
	question := fmt.Sprintf("List up to %d topics to look up in documentation for the task above, the most useful first. The task now needs %s. "+
		"A topic is two to five words that name a technology, package or concept, such as \"postgresql advisory locks\".\n"+
		`Reply as JSON: {"topics": ["..."]}`, limit, purpose)
	p, err := c.newPrompt(ctx, material, question, topicsSchema)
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
	p, err := c.newPrompt(ctx, material, question, typeSchema)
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

// Fill hands the model a brief, which is sanitized and ends with its question, and returns the reply unchecked.
func Fill[Form any](ctx context.Context, c *Client, brief, schema string) (form Form, err error) {
	reply, err := c.ask(ctx, prompt{systemPrompt, brief, json.RawMessage(schema)})
	if err != nil {
		return form, err
	}
	return decode[Form](reply)
}
