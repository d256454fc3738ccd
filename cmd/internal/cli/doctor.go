package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/config"
	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline"
)

type doctorReport struct {
	Version    string                   `json:"version"`
	Library    libraryHealth            `json:"library"`
	Settings   shownSettings            `json:"settings"`
	Providers  []pipeline.ProviderInfo  `json:"providers"`
	Converters []pipeline.ConverterInfo `json:"converters"`
	// Chromium and Git are the programs' paths, or "" where there is none.
	Chromium string `json:"chromium"`
	Git      string `json:"git"`
}

type libraryHealth struct {
	Path     string `json:"path"`
	Exists   bool   `json:"exists"`
	Writable bool   `json:"writable"`
	Entries  int    `json:"entries"`
	Index    string `json:"index"`
	// Problems are what would get in the way of reading or writing.
	Problems []string `json:"problems"`
}

// shownSettings names the keys and headers that are set, never their values.
type shownSettings struct {
	File        string   `json:"file"`
	FileFound   bool     `json:"file_found"`
	Cache       string   `json:"cache"`
	ReadOnly    bool     `json:"read_only"`
	Offline     bool     `json:"offline"`
	Commit      bool     `json:"commit"`
	Timeout     string   `json:"timeout"`
	LockTimeout string   `json:"lock_timeout"`
	Budget      int      `json:"budget"`
	AllowHosts  []string `json:"allow_hosts"`
	KeysFor     []string `json:"keys_for"`
	HeadersFor  []string `json:"headers_for"`
	Queue       string   `json:"queue"`
	Model       string   `json:"model"`
	Embeddings  string   `json:"embeddings"`
}

func newDoctorCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show the library, settings, providers and converters in effect",
		Long:  "Doctor makes no request and writes nothing. It shows which keys are set, never their values.",
		Example: `  refshelf doctor
  REFSHELF_PROVIDERS=local refshelf doctor --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			researcher, err := a.openResearcher(a.pipelineConfig())
			if err != nil {
				return err
			}
			defer researcher.Close()
			report := doctorReport{
				Version: version(), Library: healthOf(command.Context(), researcher), Settings: showSettings(a.settings),
				Providers: researcher.Providers(), Converters: researcher.Converters(), Chromium: researcher.Chromium(),
			}
			report.Git, _ = exec.LookPath("git") // Its absence is what "" reports.
			return emit(a, report, printDoctor)
		},
	}
}

func healthOf(ctx context.Context, researcher *pipeline.Researcher) libraryHealth {
	lib := researcher.Library()
	health := libraryHealth{Path: lib.Root, Exists: lib.Exists(), Writable: true, Problems: []string{}}
	if err := researcher.Writer().Check(); err != nil {
		health.Writable, health.Problems = false, append(health.Problems, err.Error())
	}
	overview, err := researcher.Query().Overview(ctx)
	if err != nil {
		health.Problems = append(health.Problems, err.Error())
	}
	health.Entries, health.Index = overview.Entries, string(overview.Index)
	health.Problems = append(health.Problems, overview.Warnings...)
	return health
}

func showSettings(s config.Settings) shownSettings {
	shown := shownSettings{
		File: s.File, FileFound: s.Found, Cache: config.CacheDir(), ReadOnly: s.ReadOnly, Offline: s.Offline, Commit: s.Commit,
		Timeout: s.Timeout.String(), LockTimeout: s.LockTimeout.String(), Budget: cmp.Or(s.Budget, pipeline.DefaultBudget),
		AllowHosts: append([]string{}, s.AllowHosts...),
		KeysFor:    append([]string{}, slices.Sorted(maps.Keys(s.Keys))...),
		HeadersFor: append([]string{}, slices.Sorted(maps.Keys(s.Headers))...),
		Queue:      cmp.Or(withoutSecrets(s.Queue), "SQLite, in the library"),
		Model:      cmp.Or(strings.Join(strings.Fields(s.Model.Provider+" "+s.Model.Name+" "+withoutSecrets(s.Model.URL)), " "), "none"),
		Embeddings: cmp.Or(strings.TrimSpace(s.Embeddings.Model+" "+withoutSecrets(s.Embeddings.URL)), "none"),
	}
	if s.Model.Key != "" {
		shown.KeysFor = append(shown.KeysFor, "model")
	}
	if s.Embeddings.Key != "" {
		shown.KeysFor = append(shown.KeysFor, "embeddings")
	}
	return shown
}

// withoutSecrets keeps only the parts of an address that cannot hold a password.
func withoutSecrets(address string) string {
	parsed, err := url.Parse(address)
	switch {
	case address == "":
		return ""
	case err != nil || parsed.Host == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@"):
		return "(set)"
	}
	return parsed.Scheme + "://" + parsed.Host + parsed.Path
}

func printDoctor(out *term.Stream, r doctorReport) {
	section := func(title string, rows [][]string) {
		out.Printf("\n%s\n", out.Paint(term.Bold, title))
		for _, row := range rows {
			row[0] = "  " + row[0]
		}
		columns := make([]term.Column, len(rows[0]))
		columns[0].Keep = true
		out.Table(columns, rows)
	}
	list := func(items []string) string { return printable(cmp.Or(strings.Join(items, ", "), "none")) }
	program := func(path, without string) string { return cmp.Or(printable(path), out.Paint(term.Warning, without)) }

	out.Printf("refshelf %s\n", r.Version)
	state := fmt.Sprintf("%s, index %s", term.Count(r.Library.Entries, "entry", "entries"), r.Library.Index)
	if !r.Library.Exists {
		state = "not there yet; the first write creates it"
	}
	section("Library", [][]string{{"path", printable(r.Library.Path)}, {"state", state}, {"writable", strconv.FormatBool(r.Library.Writable)}})
	for _, problem := range r.Library.Problems {
		out.Println(out.Wrap("  ", out.Paint(term.Warning, printable(problem))))
	}

	s := r.Settings
	if !s.FileFound {
		s.File += " (not there)"
	}
	section("Settings", [][]string{
		{"file", printable(s.File)}, {"cache", printable(s.Cache)},
		{"read_only", strconv.FormatBool(s.ReadOnly)}, {"offline", strconv.FormatBool(s.Offline)}, {"commit", strconv.FormatBool(s.Commit)},
		{"timeout", s.Timeout}, {"lock_timeout", s.LockTimeout}, {"budget", strconv.Itoa(s.Budget)}, {"allow_hosts", list(s.AllowHosts)},
		{"keys for", list(s.KeysFor)}, {"headers for", list(s.HeadersFor)}, {"queue", printable(s.Queue)}, {"model", printable(s.Model)},
		{"embeddings", printable(s.Embeddings)},
	})

	var providers, programs [][]string
	for _, p := range r.Providers {
		switch {
		case !p.Enabled:
			providers = append(providers, []string{p.Name, out.Paint(term.Dim, "off"), p.Reason})
		case p.Remote:
			providers = append(providers, []string{p.Name, out.Paint(term.Good, "remote"), printable(p.BaseURL)})
		default:
			providers = append(providers, []string{p.Name, out.Paint(term.Good, "local"), printable(p.BaseURL)})
		}
	}
	section("Providers (remote ones are sent the topic)", providers)

	for _, c := range r.Converters {
		programs = append(programs, []string{printable(c.Name), program(c.Path, "not installed"), strings.Join(c.Formats, " ")})
	}
	section("Converters and programs", append(programs,
		[]string{"chromium", program(r.Chromium, "not installed"), "pages that need JavaScript"},
		[]string{"git", program(r.Git, "not installed"), "the library's history"}))
}
