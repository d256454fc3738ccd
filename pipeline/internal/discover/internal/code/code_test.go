package code

import (
	"slices"
	"strings"
	"testing"
)

func TestStatements(t *testing.T) {
	for _, c := range []struct {
		language Language
		source   string
		want     []string
	}{
		{TypeScript, "a = /[/}'\"]/\nb = `x${ {c: `}`} }`\nc = d / e / f", []string{"a = /[/}'\"]/", "b = `x${ {c: `}`} }`", "c = d / e / f"}},
		{TypeScript, "type A =\n  | B\n  | C<D>\ninterface E\n  extends F {}\ng\n  .h()", []string{"type A = | B | C<D>", "interface E extends F {}", "g .h()"}},
		{Python, "a = {\n  1: 2}  # }\nif a:\n    b\n\n    c\nd = '''\nx''' \\\n  'y'", []string{"a = { 1: 2}", "if a: b c", "d = '''\nx''' 'y'"}},
		{Rust, "fn a<'b>(c: &'b u8) { '}' } use d::{e}; const F: &str = r#\"\"}\"#;", []string{"fn a<'b>(c: &'b u8) { '}' }", "use d::{e}", "const F: &str = r#\"\"}\"#"}},
		{Go, "var a = `\\`\nfunc b() { /* } */ }\n) c(", []string{"var a = `\\`", "func b() { }) c("}},
	} {
		f := Scan(c.language, c.source)
		var got []string
		for s := range f.Statements(f.All()) {
			got = append(got, f.Compact(s, 100))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q:\ngot  %q\nwant %q", c.source, got, c.want)
		}
	}
}

func TestMessages(t *testing.T) {
	for _, c := range []struct {
		language Language
		source   string
		want     []string // owner|text
	}{
		{Go, "func (p *Pool[T]) Get() error {\n\terr := run(\"select one thing\")\n\tif err != nil {\n\t\treturn fmt.Errorf(\"pool is closed: %w\", err)\n\t}\n\treturn fmt.Errorf(\"%s: %v\", a, b)\n}",
			[]string{"Pool.Get|pool is closed: %w"}},
		{Go, "func (e Late) Error() string { return \"it came too late\" }", []string{"Late.Error|it came too late"}},
		{Go, "var (\n\tErrA = errors.New(\"not found\")\n\tErrB = errors.New(\"too late\")\n)", []string{"|not found", "|too late"}},
		{TypeScript, "class A {\n  send(x) {\n    log('just a note')\n    throw new TypeError('cannot send ' + x + ' to ' +\n      'anyone')\n  }\n}", []string{"A.send|cannot send … to anyone"}},
		{TypeScript, "throw Error('too long a line');" + strings.Repeat("a();", 300), nil},
		{Python, "class GoneError(Base):\n    \"\"\"Not a message here.\"\"\"\n    fmt = 'it is gone'\n_no_app_msg = \"\"\"\\\nWorking\noutside.\"\"\"\ngreeting = 'hello there'\n",
			[]string{"GoneError|it is gone", "|Working outside."}},
		{Rust, "enum Fault {\n #[error(\"bad header {0}\")]\n Header(u8),\n}\n#[cfg(test)]\nmod tests { fn a() { panic!(\"only in tests\") } }", []string{"Fault|bad header {0}"}},
	} {
		var got []string
		for _, m := range Scan(c.language, c.source).Messages() {
			got = append(got, m.Owner+"|"+m.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q:\ngot  %q\nwant %q", c.source, got, c.want)
		}
	}
}

func TestAMessageComesWithItsConditionAndComments(t *testing.T) {
	got := Scan(Go, "// Use adds one.\n//\n// More.\nfunc Use() {\n\tprepare()\n\t// Routes are fixed by now.\n\tif started {\n\t\tpanic(\"too late to add\")\n\t}\n}").Messages()
	want := Message{Text: "too late to add", Line: 8, Owner: "Use", Comment: "Use adds one.", Code: "// Routes are fixed by now.\nif started {\n\tpanic(\"too late to add\")\n}"}
	if len(got) != 1 || got[0] != want {
		t.Errorf("got %+v", got)
	}
}
