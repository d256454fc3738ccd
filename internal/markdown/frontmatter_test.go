package markdown

import "testing"

func TestCutFrontMatter(t *testing.T) {
	for _, test := range []struct{ name, mark, text, front, body string }{
		{"YAML", YAML, "---\na: 1\n---\nbody\n---\n", "a: 1\n", "body\n---\n"},
		{"after blank lines, with CRLF", YAML, "\r\n--- \r\na: 1\r\n---\r\nbody", "a: 1\r\n", "body"},
		{"ended by dots", YAML, "---\n# comment\na: 1\n...\n", "# comment\na: 1\n", ""},
		{"empty", YAML, "---\n---\nbody", "", "body"},
		{"broken", YAML, "---\na: [\n---\nbody", "a: [\n", "body"},
		{"in a merge conflict", YAML, "---\n<<<<<<< HEAD\n---\nbody", "<<<<<<< HEAD\n", "body"},
		{"TOML", TOML, "+++\na = 1\n+++\nbody", "a = 1\n", "body"},
	} {
		if front, body, found := CutFrontMatter(test.text, test.mark); !found || front != test.front || body != test.body {
			t.Errorf("%s: got %q and %q", test.name, front, body)
		}
	}
	for _, text := range []string{"", "---\na: 1\n", "text\n---\na: 1\n---\n", "---\nProse between rules\n---\n", "---\nMind this: it is prose.\n---\n", "+++\na = 1\n+++\n"} {
		if front, body, found := CutFrontMatter(text, YAML); found || body != text {
			t.Errorf("%q has the front matter %q", text, front)
		}
	}
}
