package model

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

type openAIBackend struct{ url, name, key string }

type openAIRequest struct {
	Model               string          `json:"model,omitempty"`
	Messages            []message       `json:"messages"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	Temperature         *float64        `json:"temperature,omitempty"`
	ResponseFormat      json.RawMessage `json:"response_format,omitempty"`
}

type openAIReply struct {
	Choices []struct {
		Message      struct{ Content, Refusal string }
		FinishReason string `json:"finish_reason"`
	}
}

func (b openAIBackend) complete(ctx context.Context, p prompt) (string, error) {
	header := http.Header{}
	if b.key != "" {
		header.Set("Authorization", "Bearer "+b.key)
	}
	request := openAIRequest{
		Model: b.name, Messages: []message{{"system", p.system}, {"user", p.user}}, MaxTokens: maxReplyTokens, Temperature: new(0.0),
		ResponseFormat: json.RawMessage(`{"type":"json_schema","json_schema":{"name":"answer","schema":` + string(p.schema) + `}}`),
	}
	reply, err := post[openAIReply](ctx, b.url, header, request)
	for err != nil && request.adapt(rejected(err)) {
		reply, err = post[openAIReply](ctx, b.url, header, request)
	}
	if err != nil {
		return "", err
	}
	if len(reply.Choices) == 0 {
		return "", ErrBadJSON
	}
	switch choice := reply.Choices[0]; {
	case choice.FinishReason == "content_filter" || choice.Message.Refusal != "":
		return "", ErrRefused
	case choice.FinishReason == "length":
		return "", ErrCutOff
	default:
		return choice.Message.Content, nil
	}
}

// adapt drops or renames the parameter that a server complains of, and reports
// whether there was one. No one request suits every server: Ollama knows only
// max_tokens, which OpenAI's reasoning models refuse.
func (r *openAIRequest) adapt(complaint string) bool {
	const roomToReason = 4
	switch {
	case r.MaxTokens > 0 && (strings.Contains(complaint, "max_tokens") || strings.Contains(complaint, "max_completion_tokens")):
		r.MaxTokens, r.MaxCompletionTokens = 0, r.MaxTokens*roomToReason
	case r.Temperature != nil && strings.Contains(complaint, "temperature"):
		r.Temperature = nil
	case r.ResponseFormat != nil && (strings.Contains(complaint, "response_format") || strings.Contains(complaint, "json_schema")):
		r.ResponseFormat = nil
	default:
		return false
	}
	return true
}
