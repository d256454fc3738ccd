package mcp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainTime is how long requests may still be answered after the input has ended.
const drainTime = 2 * time.Second

// drainingTransport is the SDK's stdio transport, except that requests which came
// just before the end of the input are answered: the SDK would cancel them, and
// `cat requests | refshelf mcp` would print nothing.
type drainingTransport struct {
	in  io.Reader
	out io.Writer
}

func (t drainingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	stream := &lines{in: bufio.NewReader(t.in), out: t.out}
	connection, err := (&sdk.IOTransport{Reader: stream, Writer: stream}).Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &drainingConnection{Connection: connection, answered: make(chan struct{}, 1), waiting: map[jsonrpc.ID]bool{}}, nil
}

type drainingConnection struct {
	sdk.Connection
	answered chan struct{}

	mu      sync.Mutex
	waiting map[jsonrpc.ID]bool
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if errors.Is(err, io.EOF) {
		c.drain()
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.mu.Lock()
		c.waiting[request.ID] = true
		c.mu.Unlock()
	}
	return message, err
}

func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		c.mu.Lock()
		delete(c.waiting, response.ID)
		c.mu.Unlock()
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *drainingConnection) drain() {
	deadline := time.After(drainTime)
	for {
		c.mu.Lock()
		left := len(c.waiting)
		c.mu.Unlock()
		if left == 0 {
			return
		}
		select {
		case <-c.answered:
		case <-deadline:
			return
		}
	}
}
