package repository

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

const advertisement = "/info/refs?service=git-upload-pack"

// relay answers the two requests of git's smart HTTP protocol, for one remote.
type relay struct {
	// address holds a random name, so that no other program on this machine can use the user's credentials through it.
	address string
	server  *http.Server
	failed  atomic.Pointer[error]
}

// startRelay asks the remote for its advertisement first, which also tells where it has moved.
func startRelay(ctx context.Context, client *fetch.Client, remote string) (*relay, error) {
	first, err := client.Get(ctx, fetch.Request{URL: remote + advertisement, API: true, Header: http.Header{"Git-Protocol": {"version=2"}}})
	if fetch.KindOf(err) == fetch.NotFound || err == nil && !strings.HasPrefix(first.Header.Get("Content-Type"), "application/x-git-upload-pack") {
		return nil, library.WithHint(fmt.Errorf("%s: %w", remote, ErrNone), "Give the address that `git clone` takes. For a private one, put its credentials under `headers` in the settings.")
	} else if err != nil {
		return nil, err
	}
	moved, _, _ := strings.Cut(first.URL, "/info/refs")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	name, routes := "/"+rand.Text(), http.NewServeMux()
	r := &relay{address: "http://" + listener.Addr().String() + name, server: &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}}
	routes.HandleFunc("GET "+name+"/info/refs", func(w http.ResponseWriter, _ *http.Request) { reply(w, first) })
	routes.HandleFunc("POST "+name+"/git-upload-pack", func(w http.ResponseWriter, asked *http.Request) {
		request := fetch.Request{URL: moved + "/git-upload-pack", API: true, Archive: true, Method: http.MethodPost, Header: http.Header{}}
		for _, header := range []string{"Content-Type", "Content-Encoding", "Accept", "Git-Protocol"} {
			if value := asked.Header.Get(header); value != "" {
				request.Header.Set(header, value)
			}
		}
		request.Body, _ = io.ReadAll(asked.Body) // The remote refuses one that is cut.
		response, err := client.Get(ctx, request)
		if err != nil {
			r.failed.Store(&err)
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		reply(w, response)
	})
	go func() { _ = r.server.Serve(listener) }() // It ends with Close.
	return r, nil
}

func reply(w http.ResponseWriter, response *fetch.Response) {
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	_, _ = w.Write(response.Body) // Git reports a reply that is cut.
}

func (r *relay) failure() error {
	if err := r.failed.Load(); err != nil {
		return *err
	}
	return nil
}
