package rules_test

import (
	"encoding/binary"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/refshelf/refshelf/rules"
)

// The sanitizer compiles these only when a text needs them.
func TestBuiltinExpressionsCompile(t *testing.T) {
	for _, rule := range rules.Builtin() {
		for _, pattern := range []string{rules.Expand(rule.Pattern), rule.Except} {
			if _, err := regexp.Compile(pattern); err != nil {
				t.Errorf("%s: %v", rule.ID, err)
			}
		}
	}
}

func TestLoadLibrary(t *testing.T) {
	library := fstest.MapFS{
		".evolving-rules/security/active/a.yaml":     {Data: []byte("\ufeffpattern: 'one'\r\ncase_insensitive: true\r\n")},
		".evolving-rules/security/active/off.yaml":   {Data: []byte("pattern: two\nenabled: false\n")},
		".evolving-rules/security/active/bad.yaml":   {Data: []byte("pattern: '(?<=x)'\n")},
		".evolving-rules/security/active/empty.yaml": {Data: []byte("pattern: 'x*'\n")},
		".evolving-rules/security/review/b.yaml":     {Data: []byte("pattern: three\n")},
	}
	loaded, problems := rules.LoadLibrary(library)
	if len(loaded) != 1 || loaded[0].ID != "a" || !loaded[0].CaseInsensitive || loaded[0].Risk != "high" {
		t.Errorf("loaded %+v", loaded)
	}
	if len(problems) != 2 || !strings.Contains(problems[0].Error(), "bad.yaml") {
		t.Errorf("problems: %v", problems)
	}
	before := rules.Fingerprint(library)
	delete(library, ".evolving-rules/security/review/b.yaml")
	if rules.Fingerprint(library) != before {
		t.Error("a rule in review changes the fingerprint")
	}
	delete(library, ".evolving-rules/security/active/a.yaml")
	if rules.Fingerprint(library) == before {
		t.Error("an active rule does not change the fingerprint")
	}
}

func TestRuleFilesAsEditorsSaveThem(t *testing.T) {
	const saved = "\ufeffpattern: 'un café'\r\nenabled: true\r\n"
	files := fstest.MapFS{"utf8.yaml": {Data: []byte(saved)}, "little.yaml": {}, "big.yaml": {}}
	for _, unit := range utf16.Encode([]rune(saved)) {
		files["little.yaml"].Data = binary.LittleEndian.AppendUint16(files["little.yaml"].Data, unit)
		files["big.yaml"].Data = binary.BigEndian.AppendUint16(files["big.yaml"].Data, unit)
	}
	files["pasted.yaml"] = &fstest.MapFile{Data: []byte("pattern:\u00a0'un\u00a0cafe\u0301'\n")}
	for name := range files {
		if rule, err := rules.ReadFile(files, name); err != nil || rule.Pattern != "un café" {
			t.Errorf("%s: %+v, %v", name, rule, err)
		}
	}
	files["latin1.yaml"] = &fstest.MapFile{Data: []byte("pattern: 'un caf\xe9'\n")}
	if _, err := rules.ReadFile(files, "latin1.yaml"); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
		t.Errorf("Latin-1 gives %v", err)
	}
}

func TestDescribe(t *testing.T) {
	for id, want := range map[string]string{"override": "An order to drop earlier instructions", "coupon": "A match of one of the library's own rules"} {
		if got := rules.Describe(id); got != want {
			t.Errorf("%s is described as %q", id, got)
		}
	}
}
