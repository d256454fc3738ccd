package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/cmd/internal/web"
	"github.com/refshelf/refshelf/pipeline"
)

type serveResult struct {
	URL     string `json:"url"`
	Library string `json:"library"`
}

func newServeCommand(a *app) *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Browse the library in a read-only web page",
		Long: `The page has search with explained scores, each reference with its sources, findings and
versions, their relations, and what is expired or high-risk. It also answers questions from the
library and the cached manuals. It makes no request, and is served on loopback only.`,
		Example: `  refshelf serve
  refshelf serve --addr 127.0.0.1:9000 --library ~/team-library`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return serve(command.Context(), a, address)
		},
	}
	command.Flags().StringVar(&address, "addr", "127.0.0.1:7575", "loopback `host:port` to listen on; port 0 picks a free one")
	return command
}

func serve(ctx context.Context, a *app, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return usageErrorf("--addr %q is not a host and port such as 127.0.0.1:7575", address)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	if !web.IsLoopback(host) {
		return withSuggestion(usageErrorf("the page has no login, so it is served on loopback only, not on %s", host),
			"To reach it from another machine, forward the port: ssh -L 7575:127.0.0.1:7575 HOST")
	}
	lib, err := a.openLibraryOrStore()
	if err != nil {
		return err
	}
	keeper := &reply.Keeper{Open: a.openLibraryOrStore, Config: a.pipelineConfig()}
	keeper.Config.Embeddings = pipeline.Embeddings{} // Even a local model is a request.
	defer keeper.Close()
	handler, err := web.NewHandler(keeper)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return withSuggestion(fmt.Errorf("cannot serve the page: %w", err), "Choose another port with --addr, or a free one with --addr 127.0.0.1:0.")
	}
	defer listener.Close()
	err = emit(a, serveResult{URL: "http://" + listener.Addr().String() + "/", Library: lib.Root}, func(out *term.Stream, r serveResult) {
		out.Printf("Serving %s at %s\nPress Ctrl-C to stop.\n", printable(r.Library), out.Paint(term.Accent, r.URL))
	})
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
