package pipeline_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refshelf/refshelf/pipeline"
)

const embeddingsKey = "sk-0123456789abcdef"

// meanings is a manual whose pages differ in one word, and a model to which only "patience" is like a question.
type meanings struct {
	t      *testing.T
	manual string
	config pipeline.Config

	mu                    sync.Mutex
	size                  int
	inputs, warnings, log []string
}

// newMeanings lets fault, if it is given, answer in the model's place. It returns false to leave a request to the model.
func newMeanings(t *testing.T, fault func(w http.ResponseWriter, r *http.Request, inputs []string) bool) *meanings {
	m := &meanings{t: t, manual: t.TempDir(), size: 2}
	for _, word := range []string{"amber", "basalt", "patience"} {
		if err := os.WriteFile(filepath.Join(m.manual, word+".md"), []byte(strings.ReplaceAll(guide("retry policy"), "client", word)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		err := json.NewDecoder(r.Body).Decode(&request)
		if err != nil || r.URL.Path != "/v1/embeddings" || request.Model != "tiny" || r.Header.Get("Authorization") != "Bearer "+embeddingsKey {
			t.Errorf("%s %s with %+v: %v", r.Method, r.URL, request, err)
		}
		m.note(&m.inputs)(strings.Join(request.Input, "\x00"))
		if fault == nil || !fault(w, r, request.Input) {
			m.answer(w, request.Input)
		}
	}))
	t.Cleanup(server.Close)
	m.config = pipeline.Config{
		Offline: true, Providers: []string{"none"}, CacheDir: t.TempDir(), Warn: m.note(&m.warnings), Debug: m.note(&m.log),
		Embeddings: pipeline.Embeddings{URL: server.URL, Model: "tiny", Key: embeddingsKey},
	}
	return m
}

func (m *meanings) note(list *[]string) func(string) {
	return func(line string) {
		m.mu.Lock()
		defer m.mu.Unlock()
		*list = append(*list, strings.Split(line, "\x00")...)
	}
}

// answer lists the vectors backwards, as their index allows.
func (m *meanings) answer(w http.ResponseWriter, inputs []string) {
	var items []string
	for i, input := range slices.Backward(inputs) {
		vector := "0,1"
		if strings.Contains(input, "patience") || strings.HasSuffix(input, "?") {
			vector = "1,0"
		}
		items = append(items, fmt.Sprintf(`{"index": %d, "embedding": [%s%s]}`, i, vector, strings.Repeat(",0", m.size-2)))
	}
	fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(items, ","))
}

// ask puts the questions to a new researcher, and checks which page leads each answer.
func (m *meanings) ask(wantFirst string, questions ...string) {
	m.t.Helper()
	m.inputs = nil
	researcher, err := pipeline.New(nil, m.config)
	if err != nil {
		m.t.Fatal(err)
	}
	defer researcher.Close()
	for _, question := range questions {
		answer, err := researcher.Ask(m.t.Context(), pipeline.AskRequest{Question: question, Sites: []string{m.manual}})
		if err != nil || len(answer.Passages) == 0 || !strings.Contains(answer.Passages[0].Source, wantFirst+".md") {
			m.t.Errorf("%q: want %s first, got %+v, %v", question, wantFirst, answer.Passages, err)
		}
	}
}

func TestEmbeddingsReorderAndAreAskedForOnce(t *testing.T) {
	m := newMeanings(t, nil)
	m.ask("patience", "when is the retry policy chosen?")
	all := len(m.inputs)
	if m.ask("patience", "is the retry policy chosen once?"); all < 4 || !slices.Equal(m.inputs, []string{"is the retry policy chosen once?"}) {
		t.Errorf("the first question sent %d texts, and the second %q", all, m.inputs)
	}

	kept, _ := filepath.Glob(filepath.Join(m.config.CacheDir, "manuals", "*.vectors"))
	if len(kept) != 1 || os.Truncate(kept[0], 30) != nil {
		t.Fatalf("vectors are kept in %q", kept)
	}
	if m.ask("patience", "when is the retry policy chosen?"); len(m.inputs) != all {
		t.Errorf("with a damaged cache, %d of %d texts were sent", len(m.inputs), all)
	}
	m.size = 3
	if m.ask("patience", "when is the retry policy chosen?"); len(m.inputs) != all || len(m.warnings) > 0 {
		t.Errorf("another model was sent %d of %d texts; warnings: %q", len(m.inputs), all, m.warnings)
	}
}

func TestAFailingEndpointCostsOneWarning(t *testing.T) {
	type fault = func(http.ResponseWriter, *http.Request, []string) bool
	says := func(status int, body string) fault {
		return func(w http.ResponseWriter, _ *http.Request, _ []string) bool {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
			return true
		}
	}
	for want, fault := range map[string]fault{
		"401":                 says(http.StatusUnauthorized, `{"error": "wrong key `+embeddingsKey+`"}`),
		"503":                 says(http.StatusServiceUnavailable, ""),
		"one vector for each": says(http.StatusOK, "<html>"+embeddingsKey),
		"does not hold":       says(http.StatusOK, `{"data": []}`),
		"are empty":           says(http.StatusOK, `{"data": [{"embedding": null}]}`),
		"differ in size": func(w http.ResponseWriter, r *http.Request, inputs []string) bool {
			return len(inputs) == 1 && says(http.StatusOK, `{"data": [{"embedding": [1]}]}`)(w, r, inputs)
		},
		"redirects": func(w http.ResponseWriter, r *http.Request, _ []string) bool {
			http.Redirect(w, r, "/"+embeddingsKey, http.StatusTemporaryRedirect)
			return true
		},
		"connection broke": func(http.ResponseWriter, *http.Request, []string) bool { panic(http.ErrAbortHandler) },
		"no complete answer": func(_ http.ResponseWriter, r *http.Request, _ []string) bool {
			<-r.Context().Done()
			return true
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			m := newMeanings(t, fault)
			if want == "no complete answer" {
				m.config.Timeout = 2 * time.Second
			}
			m.ask("amber", "when is the retry policy chosen?", "is the retry policy chosen once?")
			if len(m.warnings) != 1 || !strings.Contains(m.warnings[0], want) || strings.Contains(fmt.Sprint(m.warnings, m.log), embeddingsKey) {
				t.Errorf("warnings %q, log %q", m.warnings, m.log)
			}
		})
	}
}

func TestAnEndpointThatMayNotBeAskedIsNamedWithoutItsKey(t *testing.T) {
	// 0.0.0.0 is no loopback address, yet would reach only the test's own server.
	for start, want := range map[string]string{"http://0.0.0.0": "offline", "127.0.0.1": "not an http or https URL"} {
		m := newMeanings(t, nil)
		address := strings.Replace(m.config.Embeddings.URL, "http://127.0.0.1", start, 1) + "?key=" + embeddingsKey
		m.config.Embeddings.URL = address
		m.ask("amber", "when is the retry policy chosen?", "is the retry policy chosen once?")
		if len(m.inputs) > 0 || len(m.warnings) != 1 || !strings.Contains(m.warnings[0], want) || strings.Contains(m.warnings[0], embeddingsKey) {
			t.Errorf("%s: warnings %q", address, m.warnings)
		}
	}
}
