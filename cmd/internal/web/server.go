// Package web is a read-only page over the library and the cached manuals, for the person who answers
// for it. It is rendered on the server and has no script of its own, so its
// content security policy can forbid scripts altogether.
package web

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/query"
)

//go:embed assets templates
var files embed.FS

const contentSecurityPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type server struct {
	keeper    *reply.Keeper
	templates *template.Template
	markdown  *markdownRenderer
}

// NewHandler returns the site. It makes no request, whatever the keeper's settings allow.
func NewHandler(keeper *reply.Keeper) (http.Handler, error) {
	templates, err := template.New("").Funcs(templateFunctions(keeper.Config.ProjectDir)).ParseFS(files, "templates/*.html")
	if err != nil {
		return nil, err
	}
	s := &server{keeper: keeper, templates: templates, markdown: newMarkdownRenderer()}
	routes := http.NewServeMux()
	routes.Handle("GET /{$}", page(s, "search", s.searchPage))
	routes.Handle("GET /entry", page(s, "entry", s.entryPage))
	routes.Handle("GET /ask", page(s, "ask", s.askPage))
	routes.Handle("GET /read", page(s, "read", s.readPage))
	routes.Handle("GET /manuals", page(s, "manuals", s.manualsPage))
	routes.Handle("GET /diff", page(s, "diff", s.diffPage))
	routes.Handle("GET /graph", page(s, "graph", s.graphPage))
	routes.Handle("GET /attention", page(s, "attention", s.attentionPage))
	routes.Handle("GET /assets/{name}", http.FileServerFS(files))
	routes.Handle("GET /", page(s, "error", func(visit) (view[problem], error) { return view[problem]{}, errNoPage }))
	return guard(routes), nil
}

// guard refuses a name that is not this machine's: a page elsewhere could point
// its own name at 127.0.0.1 and read the library.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-DNS-Prefetch-Control", "off")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		host := r.Host
		if name, _, err := net.SplitHostPort(host); err == nil {
			host = name
		}
		if !IsLoopback(strings.Trim(host, "[]")) {
			http.Error(w, "refshelf answers only at localhost or a loopback address", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// IsLoopback reports whether host can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// visit is one request and the library it asks about.
type visit struct {
	*http.Request
	*reply.Kept
}

// view is what a template is given.
type view[Content any] struct {
	Title    string
	Warnings []string
	Content  Content
	// Page and Library are filled in for the frame around every page.
	Page, Library string
}

type problem struct{ Message, Suggestion string }

var errNoPage = errors.New("there is no such page")

// page serves the template called name with what build makes of the request.
func page[Content any](s *server, name string, build func(visit) (view[Content], error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kept, release, err := s.keeper.Use()
		var built view[Content]
		if err == nil {
			defer release()
			built, err = build(visit{r, kept})
		}
		if err != nil {
			render(w, s.templates, statusOf(err), view[problem]{
				Page: "error", Title: http.StatusText(statusOf(err)), Content: problem{err.Error(), reply.Suggestion(err)},
			})
			return
		}
		lib := kept.Library()
		built.Page, built.Library = name, filepath.Join(filepath.Base(filepath.Dir(lib.Root)), filepath.Base(lib.Root))
		render(w, s.templates, http.StatusOK, built)
	})
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, query.ErrNotFound), errors.Is(err, errNoPage), errors.Is(err, pipeline.ErrUnknownID):
		return http.StatusNotFound
	case errors.Is(err, query.ErrBadRequest), errors.Is(err, query.ErrAmbiguous), errors.Is(err, pipeline.ErrBadRequest):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func render[Content any](w http.ResponseWriter, templates *template.Template, status int, v view[Content]) {
	var html bytes.Buffer
	if err := templates.ExecuteTemplate(&html, v.Page+".html", v); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // The browser has gone away.
}
