// Package reply holds what the commands, the MCP tools and the web page share in answering:
// their JSON objects, and a library that is kept open.
package reply

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/refshelf/refshelf/library"
)

// Marshal is json.Marshal, but leaves <, > and & readable.
func Marshal[Value any](value Value) (json.RawMessage, error) {
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(object.Bytes()), err
}

// WithError adds "error" and "suggestion" to an object, which may be nil.
func WithError(object json.RawMessage, message, suggestion string) (json.RawMessage, error) {
	fields := map[string]json.RawMessage{}
	if object != nil {
		if err := json.Unmarshal(object, &fields); err != nil {
			return nil, err
		}
	}
	// A string always marshals.
	fields["error"], _ = Marshal(message)
	fields["suggestion"], _ = Marshal(suggestion)
	return Marshal(fields)
}

// Suggestion returns the first next step along an error's chain, or "".
func Suggestion(err error) string {
	for {
		hinted, ok := errors.AsType[library.Hinted](err)
		if !ok {
			return ""
		}
		if hinted.Suggestion() != "" {
			return hinted.Suggestion()
		}
		err = errors.Unwrap(hinted)
	}
}
