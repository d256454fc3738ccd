package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func load(t *testing.T, file string, variables ...string) (Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(append(variables, "REFSHELF_CONFIG="+path))
}

func TestVariablesOverrideTheFile(t *testing.T) {
	got, err := load(t, "timeout: 5\ncommit: false\nproviders: [go]\nkeys: {brave: a, tavily: b}\n",
		"REFSHELF_PROVIDERS=npm, pypi", "REFSHELF_BRAVE_KEY=c", "REFSHELF_SEARXNG_URL=http://localhost:8888", "REFSHELF_READ_ONLY=1")
	if err != nil {
		t.Fatal(err)
	}
	if got.Timeout != Duration(5*time.Second) || got.Commit || !got.ReadOnly || !slices.Equal(got.Providers, List{"npm", "pypi"}) ||
		got.Keys["brave"] != "c" || got.Keys["tavily"] != "b" || got.ProviderURLs["searxng"] != "http://localhost:8888" {
		t.Errorf("got %+v", got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "allow_hosts: docs.internal, wiki.internal\nproviders: []\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{"clean": clean, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16} {
		got, err := load(t, file)
		if err != nil || !slices.Equal(got.AllowHosts, List{"docs.internal", "wiki.internal"}) || got.Providers == nil || !got.Commit {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestErrorsNameTheCauseAndNoKey(t *testing.T) {
	for _, c := range []struct{ file, variable, want string }{
		{"keys: s3cret\n", "", "line 1: this setting takes another kind of value"},
		{"\ntimeout: soon\n", "", `line 2: "soon" is not a length of time`},
		{"", "REFSHELF_READ_ONLY=maybe", `REFSHELF_READ_ONLY: "maybe" is neither 1 nor 0`},
	} {
		_, err := load(t, c.file, c.variable)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
