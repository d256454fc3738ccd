package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// lines is the stream under the SDK's transport. It answers a line that is no
// JSON-RPC message with the protocol's error: the SDK would end the session.
type lines struct {
	in      *bufio.Reader
	pending []byte

	mu  sync.Mutex
	out io.Writer
}

func (l *lines) Read(p []byte) (int, error) {
	for len(l.pending) == 0 {
		line, err := l.in.ReadBytes('\n')
		if err != nil && len(line) == 0 {
			return 0, err
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case len(line) == 0:
		case !json.Valid(line):
			err = l.refuse(jsonrpc.CodeParseError, "the line is not JSON")
		case !isMessage(line) && !isBatch(line):
			err = l.refuse(jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message")
		default:
			l.pending, err = append(line, '\n'), nil
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}

func (l *lines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.out.Write(p)
}

// Close leaves stdin and stdout open: they are the caller's.
func (*lines) Close() error { return nil }

func (l *lines) refuse(code int, message string) error {
	_, err := fmt.Fprintf(l, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, message)
	return err
}

func isMessage(text json.RawMessage) bool {
	_, err := jsonrpc.DecodeMessage(text)
	return err == nil
}

func isBatch(text json.RawMessage) bool {
	var batch []json.RawMessage
	return json.Unmarshal(text, &batch) == nil && len(batch) > 0 &&
		!slices.ContainsFunc(batch, func(item json.RawMessage) bool { return !isMessage(item) })
}
