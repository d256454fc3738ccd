package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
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

// hasFieldsOf reports whether a tool's result has each field of a command's, with the same value but for wrappers and hints.
func hasFieldsOf(t *testing.T, tool, command string) bool {
	t.Helper()
	var got, want any
	if json.Unmarshal([]byte(tool), &got) != nil || json.Unmarshal([]byte(command), &want) != nil {
		t.Fatalf("not JSON:\n%s\n%s", tool, command)
	}
	var holds func(got, want any) bool
	holds = func(got, want any) bool {
		switch want := want.(type) {
		case map[string]any:
			fields, _ := got.(map[string]any)
			for name, value := range want {
				if _, has := fields[name]; !has || !slices.Contains([]string{"suggestion", "highlights", "snippet", "description"}, name) && !holds(fields[name], value) {
					t.Logf("the field %s differs", name)
					return false
				}
			}
			return true
		case []any:
			items, _ := got.([]any)
			return slices.EqualFunc(items, want, holds)
		case string:
			text, _ := got.(string)
			return text == want || strings.HasPrefix(text, "<external-reference ") && strings.Contains(text, strings.TrimSpace(want))
		}
		return got == want
	}
	return holds(got, want)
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
	if want := []string{"ask", "context", "list", "read", "related", "search", "show"}; !slices.Equal(names, want) {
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
		if failed || !strings.Contains(got, "widget-retry-policy") || !hasFieldsOf(t, got, want) {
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
	if _, got, _ := callTool(t, session, "fetch", `{"source": "docs/retry.md"}`); !hasFieldsOf(t, got, w.mustRun("fetch", "docs/retry.md", "--json")) {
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

// outsideWrappers returns what is left of a result without its wrapped text.
func outsideWrappers(result string) string {
	return regexp.MustCompile(`(?s)(<|\\u003c)external-reference .*?/external-reference`).ReplaceAllString(result, "")
}

func TestMCPAsksAndReadsWithoutTheNetwork(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer site.Close()
	for i := range 30 {
		w.write(fmt.Sprintf("project/docs/page%d.md", i), fmt.Sprintf("# Widget page %d\n\n## Zebra backoff %d\n\nA widget waits %d seconds for its retry backoff, says the quagga of page %d.\n", i, i, i*7, i))
	}
	session := w.connectMCP(nil, "--project", "project")
	for _, budget := range []int{150, 400, 2000} {
		text, structured, failed := callTool(t, session, "ask", fmt.Sprintf(`{"question": "widget retry backoff", "sites": ["docs"], "budget": %d}`, budget))
		plain := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(structured)
		if failed || len(plain) > budget*6 || !strings.Contains(text, "Confidence: ") {
			t.Fatalf("a budget of %d gave %d bytes: %s", budget, len(plain), structured)
		}
		for _, result := range []string{text, structured} {
			if bare := outsideWrappers(result); !strings.Contains(result, "quagga") || strings.Contains(bare, "quagga") || strings.Contains(bare, "Zebra") {
				t.Errorf("outside text is missing or bare: %s", result)
			}
		}
		id := regexp.MustCompile(`\[(\w{8,})\]`).FindStringSubmatch(text)[1]
		if text, _, failed := callTool(t, session, "read", fmt.Sprintf(`{"ids": [%q]}`, id)); failed || !strings.Contains(text, "quagga") {
			t.Errorf("read gave %s", text)
		}
	}
	if text, _, failed := callTool(t, session, "ask", fmt.Sprintf(`{"question": "widget retry", "sites": [%q]}`, site.URL)); !failed || requests.Load() > 0 || strings.Contains(text, "--") {
		t.Errorf("a site had %d requests, and gave %s", requests.Load(), text)
	}

	// What other processes do shows at once: a manual that the user adds from outside the project, and an entry.
	w.write("elsewhere/gadget.md", "# Gadget\n\n## Gadget calibration\n\nGadget calibration takes a warm okapi sensor and two minutes.\n")
	w.mustRun("manual", "add", "./elsewhere")
	text, _, _ := callTool(t, session, "ask", `{"question": "gadget calibration"}`)
	if !strings.Contains(text, "okapi") {
		t.Fatalf("an added manual gave %s", text)
	}
	if text, _, _ := callTool(t, session, "read", fmt.Sprintf(`{"ids": [%q]}`, regexp.MustCompile(`\[(\w{8,})\]`).FindStringSubmatch(text)[1])); !strings.Contains(text, "okapi") {
		t.Errorf("its section gave %s", text)
	}
	w.mustRun("library", "write", "sprocket-tension", "--content-file", w.write("note.md", "Sprocket tension is set with the tapir wrench.\n"))
	if text, _, _ := callTool(t, session, "ask", `{"question": "sprocket tension"}`); !strings.Contains(text, "tapir") {
		t.Errorf("a new entry gave %s", text)
	}
}

func TestMCPFollowsAChangedBlockedList(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	session := w.connectMCP(nil, "--allow-research", "--offline")
	for _, blocked := range []string{"other.example", "docs.example"} {
		w.write(".library/.blocked-domains.txt", blocked+"\n")
		if text, _, _ := callTool(t, session, "fetch", `{"source": "https://docs.example/retry"}`); strings.Contains(text, "blocked") != (blocked == "docs.example") {
			t.Errorf("with %s blocked, fetch gave %s", blocked, text)
		}
	}
}

func TestMCPResultsAreBoundedAndSayHowToGoOn(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	var long, links, fields strings.Builder
	for i := range 400 {
		fmt.Fprintf(&long, "## Part %d\n\n%s\n\n", i, strings.Repeat(fmt.Sprintf("The \"quagga\" %d grazes. ", i), 20))
		fmt.Fprintf(&links, "[[note-%d]] ", i)
		fmt.Fprintf(&fields, "field%d: %s\n", i, strings.Repeat("a quagga grazes here ", 12))
		w.write(fmt.Sprintf(".library/notes/note-%d.md", i), fmt.Sprintf("---\ntitle: a: %d\n---\nThe quagga number %d grazes near the [[hub]] all day.\n", i, i))
	}
	w.write("long.md", long.String())
	w.write(".library/notes/long.md", long.String())
	w.write(".library/notes/hub.md", links.String())
	w.write(".library/design/wide.yaml", "name: wide\nsource: https://example.com\ndomain: design\nabsorbed_at: 2026-01-01\n"+fields.String())
	session := w.connectMCP(nil, "--allow-research")
	for _, c := range []struct{ tool, args, holds string }{
		{"list", `{}`, "`offset` 25"}, {"list", `{"offset": 400}`, `"total":403`},
		{"search", `{"query": "quagga", "explain": true}`, "best 10 of 402"},
		{"context", `{"query": "quagga grazes"}`, "quagga"},
		{"related", `{"name": "hub"}`, "`offset`"},
		{"show", `{"name": "long"}`, "from the contents"}, {"show", `{"name": "long", "section": "Part 399"}`, `399 grazes`},
		{"show", `{"name": "wide"}`, "`offset`"}, {"show", `{"name": "wide", "section": "field399"}`, "field399"},
		{"fetch", `{"source": "long.md"}`, "`offset`"}, {"fetch", `{"source": "long.md", "section": "part-399"}`, `399 grazes`},
	} {
		text, structured, failed := callTool(t, session, c.tool, c.args)
		for _, result := range []string{text, structured} {
			bare := outsideWrappers(result)
			if failed || len(result) >= 50_000 || !strings.Contains(result, c.holds) || strings.Contains(bare, "grazes") || strings.Contains(bare, "refshelf ") || strings.Contains(bare, " --") {
				t.Errorf("%s %s gave %d bytes, with outside the wrappers: %.1500s", c.tool, c.args, len(result), bare)
			}
			if strings.Count(result, "quagga number 1 grazes") > 1 {
				t.Errorf("%s %s has a passage twice", c.tool, c.args)
			}
		}
	}
}

func TestMCPStartedInTheHomeFolderHasNoProject(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.env = append(w.env, "HOME="+w.dir, "NB_WORKSPACES_LIBRARY=")
	w.write("shop/retry.md", guideTo("retry policy"))
	session := w.connectMCP(nil, "--allow-research", "--offline")
	for tool, args := range map[string]string{
		"fetch": `{"source": "shop/retry.md"}`, "ask": `{"question": "retry policy", "sites": ["shop"]}`,
		"research": `{"topics": ["widget retry policy"], "sources": ["shop/retry.md"]}`, "note": `{"name": "retries", "text": "Use jitter."}`,
	} {
		if text, _, failed := callTool(t, session, tool, args); !failed || strings.Contains(text, "ErrBusy") {
			t.Errorf("%s gave %s", tool, text)
		}
	}
	if _, err := os.Stat(w.library); err == nil {
		t.Error("a library was made in the home folder")
	}

	session = w.connectMCP(nil, "--allow-research", "--offline", "--project", "shop")
	if text, _, failed := callTool(t, session, "note", `{"name": "retries", "text": "Use jitter.\n\nSource: retry.md\n"}`); failed || !strings.Contains(text, `"cited_blocks":1,"verified_blocks":0`) {
		t.Errorf("note gave %s", text)
	}
	if text, _, _ := callTool(t, session, "show", `{"name": "retries"}`); !strings.Contains(text, "[Unverified note] Use jitter.") {
		t.Errorf("the note is shown as %s", text)
	}
	if _, err := os.Stat(filepath.Join(w.dir, "shop", ".library", ".memory")); err != nil {
		t.Error(err)
	}
}

func TestMCPWritesATasksInsightsFromItsBrief(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("shop/docs/retry.md", guideTo("retry policy"))
	w.write("shop/retries/.working/.status.json", `{"type": "software", "status": "draft"}`)
	target := w.write("shop/retries/.working/.target.md", "Give the widget client a retry policy.\n")
	session := w.connectMCP(nil, "--allow-research", "--offline", "--project", "shop")
	const task = `"caller": "target", "notebook": "retries"`

	text, _, failed := callTool(t, session, "research", `{`+task+`, "brief": true, "topics": ["widget retry policy", "widget retry jitter ceiling"], "sites": ["docs"]}`)
	var briefed struct{ Brief struct{ Headings []string } }
	if failed || json.Unmarshal([]byte(text), &briefed) != nil || len(briefed.Brief.Headings) == 0 || !strings.Contains(text, "[P1]") ||
		!strings.Contains(text, "`insights`") || strings.Contains(text, `"text":"<external`) || strings.Contains(outsideWrappers(text), "ErrBusy") {
		t.Fatalf("the brief is %s", text)
	}
	for _, cite := range []string{"P99", "P1"} {
		point, refused := "Wait longer after each failed call.", cite == "P99"
		text, _, failed := callTool(t, session, "research", fmt.Sprintf(`{%s, "insights": {"points": [{"heading": %q, "text": %q, "cites": [%q]}]}}`, task, briefed.Brief.Headings[0], point, cite))
		written, _ := os.ReadFile(target)
		if failed != refused || strings.Contains(string(written), point) == refused {
			t.Errorf("citing %s gave %s\nand the target\n%s", cite, text, written)
		}
	}
	for _, args := range []string{`{"caller": "target", "notebook": ".."}`, `{"topics": ["a b"], "brief": true}`, `{` + task + `, "insights": "Retry."}`} {
		if text, _, failed := callTool(t, session, "research", args); !failed {
			t.Errorf("%s gave %s", args, text)
		}
	}
}
