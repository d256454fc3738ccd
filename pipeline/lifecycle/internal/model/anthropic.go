package model

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

type anthropicBackend struct{ url, name, key string }

type anthropicRequest struct {
	Model        string          `json:"model"`
	System       string          `json:"system"`
	Messages     []message       `json:"messages"`
	MaxTokens    int             `json:"max_tokens"`
	OutputConfig json.RawMessage `json:"output_config,omitempty"`
}

type anthropicReply struct {
	Content    []struct{ Type, Text string }
	StopReason string `json:"stop_reason"`
}

func (b anthropicBackend) complete(ctx context.Context, p prompt) (string, error) {
	header := http.Header{}
	header.Set("x-api-key", b.key)
	header.Set("anthropic-version", "2023-06-01")
	request := anthropicRequest{
		Model: b.name, System: p.system, Messages: []message{{"user", p.user}}, MaxTokens: 2 * maxReplyTokens, // thinking counts too
		OutputConfig: json.RawMessage(`{"format":{"type":"json_schema","schema":` + string(p.schema) + `}}`),
	}
	reply, err := post[anthropicReply](ctx, b.url, header, request)
	if complaint := rejected(err); strings.Contains(complaint, "output_config") || strings.Contains(complaint, "output format") {
		request.OutputConfig = nil // an older model: the prompt asks for JSON as well
		reply, err = post[anthropicReply](ctx, b.url, header, request)
	}
	if err != nil {
		return "", err
	}
	switch reply.StopReason {
	case "refusal":
		return "", ErrRefused
	case "max_tokens", "model_context_window_exceeded":
		return "", ErrCutOff
	}
	var text strings.Builder
	for _, block := range reply.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	return text.String(), nil
}
