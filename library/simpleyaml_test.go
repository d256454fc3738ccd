package library

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func describeTree(node *yaml.Node) string {
	text := fmt.Sprintf("(%d %s %d %q", node.Kind, node.Tag, node.Style, node.Value)
	for _, child := range node.Content {
		text += describeTree(child)
	}
	return text + ")"
}

// differs says how the two parsers disagree on text that the simple one accepts.
func differs(text string) string {
	simple := parseSimpleYAML(text)
	if simple == nil {
		return ""
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return fmt.Sprintf("accepted %q: %v", text, err)
	}
	if got, want := describeTree(simple), describeTree(document.Content[0]); got != want {
		return fmt.Sprintf("%q:\n got %s\nwant %s", text, got, want)
	}
	return ""
}

func TestOwnFrontMatterIsSimple(t *testing.T) {
	data, err := open(t, "../testdata/libraries/format1").ReadFile(ReferencesDir + "/widget-locks.md")
	front, _, _ := SplitFrontMatter(string(data))
	if err != nil || parseSimpleYAML(front) == nil || differs(front) != "" {
		t.Errorf("%v %s", err, differs(front))
	}
}

func TestSimpleYAMLAgreesWithTheGeneralParser(t *testing.T) {
	pieces := append(strings.Fields(`a b true null ~ 1 0x1f 1.5 .inf 2026-01-01 2026-01-01T09:00:00Z é 字 [ ] { } , : # - ? " ' \ & * ! | > << = % @ ... ---`),
		" ", ", ", ": ", "\t", "\u00a0", "\u2028", "\u0085")
	value := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 3), func(parts []string) string { return strings.Join(parts, "") })
	shape := rapid.SampledFrom([]string{"k: %s\n", "k:%.0s\n", "k: [a, %s]\n", "k: \"%s\"\n", "k: '%s'\n", "%s: v\n", "k:\n  - %s\n", "k:\n  - k: v\n    l: %s\n", "  - k: %s\n", "    k:%s\n", "  - k:%s\n"})
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for range 30 {
			more := text + fmt.Sprintf(shape.Draw(t, "shape"), value.Draw(t, "value"))
			if problem := differs(more); problem != "" {
				t.Fatal(problem)
			}
			if parseSimpleYAML(more) != nil {
				text = more
			}
		}
	})
}
