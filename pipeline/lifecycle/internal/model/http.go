package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/retry"
)

// statusError is a reply other than 200.
type statusError struct {
	status  int
	message string
	wait    time.Duration // from Retry-After
}

func (e *statusError) Error() string {
	if e.message == "" {
		return fmt.Sprintf("the model's endpoint answered %d", e.status)
	}
	return fmt.Sprintf("the model's endpoint answered %d: %s", e.status, e.message)
}

// post sends request as JSON and decodes the reply. It retries only 429 and 5xx.
func post[Reply, Request any](ctx context.Context, address string, header http.Header, request Request) (Reply, error) {
	const firstWait, patience = 250 * time.Millisecond, 2 * time.Minute
	var reply Reply
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	err = retry.Do(ctx, firstWait, patience, func() (bool, time.Duration, error) {
		data, err := postOnce(ctx, address, header, body)
		if refusal, ok := errors.AsType[*statusError](err); ok {
			return refusal.status == http.StatusTooManyRequests || refusal.status >= http.StatusInternalServerError, refusal.wait, err
		}
		if err == nil && json.Unmarshal(data, &reply) != nil {
			err = ErrBadJSON
		}
		return false, 0, err
	})
	return reply, err
}

func postOnce(ctx context.Context, address string, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header.Clone()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "refshelf (+https://github.com/refshelf/refshelf)")
	// Following a redirect would hand the key and the prompt to another host.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("cannot reach the model at %s: %w", request.URL.Host, wrapped.Err) // the whole address may hold a key
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, &statusError{response.StatusCode, errorMessage(data), retry.After(response.Header)}
	case err != nil || len(data) > maxReplyBytes:
		return nil, ErrCutOff
	}
	return data, nil
}

// errorMessage reads {"error": {"message": …}} or {"error": "…"}. An HTML error page gives "".
func errorMessage(data []byte) string {
	var nested struct{ Error struct{ Message string } }
	if json.Unmarshal(data, &nested) == nil {
		return nested.Error.Message
	}
	var flat struct{ Error string }
	_ = json.Unmarshal(data, &flat) // anything else has no message
	return flat.Error
}

// rejected returns the endpoint's message where it turned a request down as invalid.
func rejected(err error) string {
	if refusal, ok := errors.AsType[*statusError](err); ok && (refusal.status == http.StatusBadRequest || refusal.status == http.StatusUnprocessableEntity) {
		return refusal.message
	}
	return ""
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}
