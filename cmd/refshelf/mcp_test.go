package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolArgs are a tool's arguments, as JSON.
type toolArgs = json.RawMessage

func (w *workspace) connectMCP(options *sdk.ClientOptions, flags ...string) *sdk.ClientSession {
	w.t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, options)
	session, err := client.Connect(w.t.Context(), &sdk.CommandTransport{Command: w.command(append([]string{"mcp", "--verbose"}, flags...)...)}, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = session.Close() })
	return session
}

// callTool returns a tool's text for the model and its structured result.
func callTool(t *testing.T, session *sdk.ClientSession, name, args string) (text, structured string, failed bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: toolArgs(args)})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	object, err := json.Marshal(result.StructuredContent)
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*sdk.TextContent).Text, string(object), result.IsError
}

func sameJSON(t *testing.T, a, b string) bool {
	t.Helper()
	var x, y any
	if json.Unmarshal([]byte(a), &x) != nil || json.Unmarshal([]byte(b), &y) != nil {
		t.Fatalf("not JSON:\n%s\n%s", a, b)
	}
	return reflect.DeepEqual(x, y)
}

func TestMCPToolsAnswerAsTheCommandsDo(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	session := w.connectMCP(nil)
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil || !tool.Annotations.ReadOnlyHint {
			t.Fatalf("%+v, %v", tool, err)
		}
		names = append(names, tool.Name)
	}
	if want := []string{"context", "list", "related", "search", "show"}; !slices.Equal(names, want) {
		t.Fatalf("tools are %v, want %v", names, want)
	}
	if text, _, _ := callTool(t, session, "search", `{"query": "retry"}`); !strings.Contains(text, "There is no library") {
		t.Errorf("before any write: %s", text)
	}

	// Another process writes while the server runs.
	w.mustRun("research", "widget retry policy", "--source", w.write("retry.md", guideTo("retry policy")), "--tags", "net")
	for _, c := range []struct {
		tool, args string
		command    []string
	}{
		{"search", `{"query": "retry", "explain": true, "tags": ["net"]}`, []string{"search", "retry", "--explain", "--tags", "net"}},
		{"list", `{"kind": "reference"}`, []string{"list", "--kind", "reference"}},
		{"show", `{"name": "widget-retry-policy"}`, []string{"show", "widget-retry-policy"}},
		{"related", `{"name": "widget-retry-policy"}`, []string{"related", "widget-retry-policy"}},
		{"context", `{"query": "retry", "budget": 300}`, []string{"context", "retry", "--budget", "300"}},
	} {
		_, got, failed := callTool(t, session, c.tool, c.args)
		want := w.mustRun(slices.Concat([]string{"library"}, c.command, []string{"--json"})...)
		if failed || !strings.Contains(got, "widget-retry-policy") || !sameJSON(t, got, want) {
			t.Errorf("%s gave\n%s\nand the command\n%s", c.tool, got, want)
		}
	}
	if text, _, _ := callTool(t, session, "show", `{"name": "Widget-Retry-Policy"}`); !strings.HasPrefix(text, "<external-reference ") {
		t.Errorf("the model gets the text unwrapped: %s", text)
	}
	if _, got, failed := callTool(t, session, "show", `{"name": "widget-retry-polcy"}`); !failed || !strings.Contains(got, `"suggestion":"Did you mean`) {
		t.Errorf("a near name gave %s", got)
	}
	if text, _, failed := callTool(t, session, "search", `{"query": "retry", "limit": 0}`); !failed || !strings.Contains(text, "limit") {
		t.Errorf("a limit of 0 gave %s", text)
	}
	if _, got, failed := callTool(t, session, "search", fmt.Sprintf(`{"query": %q}`, strings.Repeat("retry ", 20_000))); failed || !strings.Contains(got, "widget-retry-policy") {
		t.Errorf("a request of 120 KB gave %.200s", got)
	}
}

func TestMCPResearchStaysWithinItsBounds(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.env = append(w.env, "REFSHELF_ALLOW_HOSTS=")
	w.write("docs/retry.md", guideTo("retry policy"))
	outside := filepath.Join(t.TempDir(), "private.md")
	if err := writeFile(outside, guideTo("signing keys")); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Join(w.dir, "docs", "link.md")); err != nil {
		t.Fatal(err)
	}
	var requests atomic.Int32
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer private.Close()
	session := w.connectMCP(nil, "--allow-research")

	if _, got, failed := callTool(t, session, "research", `{"topics": ["widget retry policy"], "sources": ["docs/retry.md"]}`); failed || !strings.Contains(got, `"status":"collected"`) {
		t.Fatalf("research gave %s", got)
	}
	if _, got, _ := callTool(t, session, "fetch", `{"source": "docs/retry.md"}`); !sameJSON(t, got, w.mustRun("fetch", "docs/retry.md", "--json")) {
		t.Errorf("fetch differs from the command: %s", got)
	}
	for _, c := range []struct{ tool, args string }{
		{"fetch", fmt.Sprintf(`{"source": %q}`, outside)},
		{"fetch", `{"source": "docs/link.md"}`},
		{"fetch", fmt.Sprintf(`{"source": %q}`, private.URL)},
		{"fetch", fmt.Sprintf(`{"source": %q, "allow_host": "127.0.0.1"}`, private.URL)},
		{"research", fmt.Sprintf(`{"topics": ["widget signing keys"], "sites": [%q]}`, filepath.Dir(outside))},
		{"research", `{"topics": ["widget signing keys"], "sites": ["docs"]}`},
		{"research", fmt.Sprintf(`{"topics": ["widget signing keys"], "sources": [%q]}`, private.URL)},
	} {
		if text, _, failed := callTool(t, session, c.tool, c.args); !failed || strings.Contains(text, "The signing keys") {
			t.Errorf("%s %s gave %s", c.tool, c.args, text)
		}
	}
	if requests.Load() != 0 {
		t.Errorf("the private host had %d requests", requests.Load())
	}
}

func TestMCPResearchReportsProgressAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	asked, abandoned := make(chan struct{}), make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/slow" {
			http.NotFound(response, r)
			return
		}
		close(asked)
		<-r.Context().Done()
		close(abandoned)
	}))
	defer slow.Close()
	progress := make(chan string, 100)
	session := w.connectMCP(&sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { progress <- r.Params.Message },
	}, "--allow-research", "--timeout", "10m")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		<-asked
		cancel()
	}()
	call := &sdk.CallToolParams{Name: "research", Arguments: toolArgs(fmt.Sprintf(`{"topics": ["widget retries"], "sources": [%q]}`, slow.URL+"/slow"))}
	call.SetProgressToken("p")
	if _, err := session.CallTool(ctx, call); err == nil {
		t.Error("a cancelled call succeeded")
	}
	<-abandoned
	if message := <-progress; !strings.HasPrefix(message, "widget retries: ") {
		t.Errorf("progress said %q", message)
	}
	if _, _, failed := callTool(t, session, "list", `{}`); failed {
		t.Error("the server did not go on after a cancellation")
	}
}

func TestMCPAnswersThenExitsWhenItsInputEnds(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write(".library/.memory/.references/broken.md", "---\ntitle: a: b\n---\nA file that draws a warning.\n")
	command := w.command("mcp", "--verbose")
	command.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"list","arguments":{}}}
`)
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var ids []int
	for line := range strings.Lines(string(output)) {
		var response struct{ ID int }
		if err := json.Unmarshal([]byte(line), &response); err != nil {
			t.Fatalf("stdout is not pure protocol: %q", line)
		}
		ids = append(ids, response.ID)
	}
	if !slices.Equal(ids, []int{1, 2}) || !strings.Contains(string(output), "broken.md") {
		t.Errorf("got %s", output)
	}
}
