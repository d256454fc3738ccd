package convert_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/pipeline/internal/read/convert"
)

func extracted(t *testing.T, result convert.Result) extract.Document {
	t.Helper()
	doc, err := extract.Read(extract.Source{URL: "https://docs.example/file", ContentType: result.ContentType, Body: result.Body})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// onlyPrograms makes PATH hold the named shell scripts and nothing else.
func onlyPrograms(t *testing.T, scripts map[string]string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in programs are shell scripts")
	}
	folder := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", folder)
}

func TestPandocReadsWord(t *testing.T) {
	if _, err := exec.LookPath("pandoc"); err != nil {
		t.Skip("pandoc is not installed")
	}
	const body = "## Limits\n\nAt most *ten* jobs.\n\n| Plan | Jobs |\n| --- | --- |\n| Free | 10 |\n\n```\nkettle up\n  --now\n```\n"
	write := exec.Command("pandoc", "--from", "markdown-smart", "--to", "docx", "--metadata", "title=Handbook", "--output", "-")
	write.Stdin = strings.NewReader(body)
	file, err := write.Output()
	if err != nil {
		t.Fatal(err)
	}
	converter := convert.New(convert.Options{})
	result, err := converter.Convert(t.Context(), ".docx", file)
	if err != nil {
		t.Fatal(err)
	}
	if got := markdown.StripAnchors(extracted(t, result).Markdown); got != "# Handbook\n\n"+body || result.Converter != "pandoc" {
		t.Errorf("%s gave:\n%s", result.Converter, got)
	}
	if _, err := converter.Convert(t.Context(), ".docx", file[:200]); err == nil || errors.Is(err, convert.ErrNoConverter) {
		t.Errorf("a cut file: %v", err)
	}
}

func TestNextProgramIsTried(t *testing.T) {
	onlyPrograms(t, map[string]string{
		"pandoc":     `[ "$1" = --list-input-formats ] && echo docx && exit; echo "no good" >&2; exit 3`,
		"markitdown": `case "$1" in *.pptx) echo "# Slides"; cat "$1";; *) exit 1;; esac`,
		"soffice":    `for last; do :; done; echo "<h1>Sheet</h1>" > "${last%.*}.html"`,
	})
	converter := convert.New(convert.Options{})
	for ending, want := range map[string][2]string{".pptx": {"markitdown", "Slides"}, ".docx": {"libreoffice", "Sheet"}, ".ods": {"libreoffice", "Sheet"}} {
		result, err := converter.Convert(t.Context(), ending, []byte("text"))
		if err != nil || result.Converter != want[0] || extracted(t, result).Title != want[1] {
			t.Errorf("%s: %+v, %v", ending, result, err)
		}
	}
	if _, err := converter.Convert(t.Context(), ".png", nil); !errors.Is(err, convert.ErrNoConverter) {
		t.Errorf("a picture: %v", err)
	}
}

func TestConfiguredCommand(t *testing.T) {
	onlyPrograms(t, map[string]string{
		"to text": `echo "# $1"; cat "${2#--in=}"`, "fails": `echo "cannot open it" >&2; exit 2`, "endless": `yes`,
	})
	converter := convert.New(convert.Options{Commands: map[string]string{
		"XLSX": `"to text" 'A; title' --in={input}`, ".a": "fails", ".b": "absent", ".c": "endless",
	}})
	result, err := converter.Convert(t.Context(), ".xlsx", []byte("cells"))
	if err != nil || string(result.Body) != "# A; title\ncells" || result.Converter != "to text" {
		t.Errorf("got %+v, %v", result, err)
	}
	for ending, want := range map[string]string{".a": "fails: cannot open it (exit status 2)", ".b": "absent, is not installed", ".c": "over the limit of 20 MB", ".docx": "no parser plugin"} {
		if _, err := converter.Convert(t.Context(), ending, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", ending, err, want)
		}
	}
	if list := converter.List(); len(list) != 8 || list[0].Path == "" || list[1].Path != "" {
		t.Errorf("list: %+v", list)
	}
}

func TestConverterThatHangsIsStopped(t *testing.T) {
	onlyPrograms(t, map[string]string{"markitdown": "sleep 600 & wait"})
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	_, err := convert.New(convert.Options{Timeout: 100 * time.Millisecond}).Convert(t.Context(), ".xlsx", nil)
	if err == nil || !strings.Contains(err.Error(), "took more than 100ms") {
		t.Errorf("error %v", err)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := convert.New(convert.Options{}).Convert(ctx, ".xlsx", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
