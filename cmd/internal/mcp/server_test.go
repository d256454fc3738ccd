package mcp

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/library"
)

// answersTo returns what a new session writes when it is sent the input.
func answersTo(t *testing.T, input string) string {
	t.Helper()
	const greeting = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`
	options := Options{OpenLibrary: func() (*library.Library, error) { return nil, errors.New("the tool ran") }}
	var out bytes.Buffer
	if err := Serve(t.Context(), strings.NewReader("\ufeff"+greeting+input), &out, options); err != nil {
		t.Fatalf("%s: %v", input, err)
	}
	return out.String()
}

func TestABadLineIsAnsweredAndTheSessionGoesOn(t *testing.T) {
	for line, code := range map[string]string{"{oops": "-32700", `{"id": 7`: "-32700", "42": "-32600", "[]": "-32600", `{"id": 7}`: "-32600"} {
		got := answersTo(t, line+"\r\n\n"+`{"jsonrpc":"2.0","id":2,"method":"ping"} `)
		if !strings.Contains(got, `"id":null,"error":{"code":`+code) || !strings.Contains(got, `"id":2,"result"`) {
			t.Errorf("%s gave\n%s", line, got)
		}
	}
}

func TestABadArgumentIsNamedWithWhatItTakes(t *testing.T) {
	for args, want := range map[string]string{
		`{"query": "a", "limit": 0}`:      "limit must be a whole number above 0",
		`{"query": "a", "tags": "net"}`:   "tags must be a list of strings",
		`{"query": "a", "rank": "best"}`:  "rank must be one of relevance, ladder, keywords",
		`{"query": 1}`:                    "query must be a string",
		`{"query": "a", "allow_host": 1}`: "there is no argument allow_host",
		`{}`:                              "the argument query is missing",
		`{"query": "a", "limit": null}`:   "the tool ran",
	} {
		got := answersTo(t, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"search","arguments":`+args+"}}\n")
		if !strings.Contains(got, `"structuredContent":{"error":"`+want) || !strings.Contains(got, `"isError":true`) {
			t.Errorf("%s gave\n%s", args, got)
		}
	}
}
