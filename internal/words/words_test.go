package words

import (
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"The tasks were cancelled":   "task cancel",
		"atomic_write_json":          "atom write json atomicwritejson",
		"atomicWriteJSON":            "atomicwritejson atom write json",
		"HTTPServer URLs JWTs":       "httpserver http server url jwt",
		"os.path.is_dir":             "os path dir isdir ospathisdir",
		"@scope/pkg":                 "scope pkg scopepkg",
		"std::vector":                "std vector stdvector",
		"__init__ --force":           "init forc",
		"C, C++ and C#; i++":         "c c++ c#",
		"C++20":                      "c++ 20",
		"v1.0.21, then 1.0.21.":      "1.0.21 1.0 1.0.21 1.0",
		"utf-8 UTF8":                 "utf 8 utf8 utf8 utf 8",
		"Café Straße nai\u0308ve":    "cafe strass naiv",
		"ＡＰＩ":                        "api",
		"the user's key doesn’t fit": "user key fit",
		"JavaScript PostgreSQL iOS":  "javascript postgresql ios",
		"异步任务 与 Go语言":                "异步 步任 任务 与 go 语言",
		"ｶﾞｲﾄﾞ カ\u3099イド":            "ガイ イド ガイ イド",
		"indices aliases alias":      "index alias alias",
	} {
		want = strings.ReplaceAll(want, "httpserver", Stem("httpserver"))
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWordsLeavesOutPartsAndWholes(t *testing.T) {
	if got := strings.Join(Words("the asyncio.TaskGroup"), " "); got != "asyncio taskgroup" {
		t.Errorf("got %q", got)
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"a_b.c::d C++ v1.2.3", "异步\u0301x", "\xff\u0301'", "it’s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Scan(text, func(token Token) {
			if token.Start < 0 || token.Start >= token.End || token.End > len(text) {
				t.Fatalf("token %q spans %d-%d of %d bytes", token.Text, token.Start, token.End, len(text))
			}
			if term := token.Term(); term == "" || term[0] != token.Text[0] {
				t.Fatalf("token %q has the term %q", token.Text, term)
			}
		})
	})
}
