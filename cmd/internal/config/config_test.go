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
		{"keys: s3cret\n", "", `line 1: keys: it takes indented lines of "name: value"`},
		{"offline: true\nbudget: 2.500\n", "", `line 2: budget: "2.500" is not a whole number`},
		{"model:\n  key: [s3cret]\n", "", "line 2: model.key: it takes one line of text"},
		{"model:\n  nmae: x\n", "", `line 2: unknown setting "model.nmae"`},
		{"offline: true\nmodel:\n\tkey: s3cret\n", "", "line 3: key: indent with spaces"},
		{"offline: true\nqueue:s3cret\ncommit: true\n", "", "line 2: queue: a colon and a space"},
		{"budget = 2500\n", "", "line 1: budget: a colon and a space"},
		{"budget: 1\nbudget: 2\n", "", "line 2: budget: it is set a second time"},
		{"tiers:\n  pastebin.com: great\n", "", `line 2: tiers: unknown tier "great"`},
		{"\ntimeout: soon\n", "", `line 2: timeout: "soon" is not a length of time`},
		{"", "REFSHELF_READ_ONLY=maybe", `REFSHELF_READ_ONLY: "maybe" is neither true nor false`},
	} {
		_, err := load(t, c.file, c.variable)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	got, err := load(t, "budget:\u00a0\"2500\"\noffline\u00a0: 'yes'\ncommit:\nmodel:\n\u00a0\u00a0name: m\ntiers:\n  '*.Corp.example': trusted\n")
	if err != nil || got.Budget != 2500 || !got.Offline || !got.Commit || got.Model.Name != "m" || len(got.Tiers) != 1 || got.Tiers[0].Host != "*.corp.example" {
		t.Errorf("%+v, %v", got, err)
	}
}
