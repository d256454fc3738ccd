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
	"strconv"
	"time"
)

// statusError is a reply other than 200.
type statusError struct {
	status  int
	message string
	wait    time.Duration // from Retry-After; negative without one
}

func (e *statusError) Error() string {
	if e.message == "" {
		return fmt.Sprintf("the model's endpoint answered %d", e.status)
	}
	return fmt.Sprintf("the model's endpoint answered %d: %s", e.status, e.message)
}

// post sends request as JSON and decodes the reply. It retries only 429 and 5xx.
func post[Reply, Request any](ctx context.Context, address string, header http.Header, request Request) (Reply, error) {
	const attempts, firstWait = 3, 250 * time.Millisecond
	var reply Reply
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	for attempt := 1; ; attempt++ {
		data, err := postOnce(ctx, address, header, body)
		if err == nil {
			if json.Unmarshal(data, &reply) != nil {
				return reply, ErrBadJSON
			}
			return reply, nil
		}
		refusal, ok := errors.AsType[*statusError](err)
		if !ok || attempt == attempts || refusal.status != http.StatusTooManyRequests && refusal.status < 500 {
			return reply, err
		}
		wait := refusal.wait
		if wait < 0 {
			wait = firstWait << (attempt - 1)
		}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait {
			return reply, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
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
		return nil, &statusError{response.StatusCode, errorMessage(data), retryAfter(response.Header.Get("Retry-After"))}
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

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if moment, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(moment))
	}
	return -1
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
