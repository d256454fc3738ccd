package mdtable

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnEditLeavesEveryOtherLine(t *testing.T) {
	layout := Layout{Title: "Tools", Columns: []string{"Name", "Use"}, Keys: []string{"name"}, Key: func(_, cell string) string { return strings.ToLower(cell) }}
	row := func(name, use string) Row {
		return Row{Keys: []string{name}, Cells: map[string]string{"name": name, "use": use}}
	}
	const head = "Intro.\n\n| Other |\n|---|\n| saw |\n\n| Owner | **Name** | Use |\n|:-|--|--|\n"
	for name, test := range map[string]struct {
		text, want string
		edit       Edit
	}{
		"new file":     {"", "# Tools\n\n| Name | Use |\n|---|---|\n| saw | a &#124; b |\n", Edit{Put: []Row{row("saw", "a |\nb")}}},
		"their header": {head + "|me|axe|chop|\n\nEnd.", head + "|me|axe|chop|\n| - | saw | cut |\n\nEnd.\n", Edit{Put: []Row{row("saw", "cut")}}},
		"update":       {head + "| me | `Saw` | - |\n| me | saw | twice |\n", head + "| me | `Saw` | cut |\n", Edit{Put: []Row{row("saw", "cut")}}},
		"cut short":    {head + "| - | sa", head + "| - | saw | cut |\n", Edit{Put: []Row{row("saw", "cut")}}},
		"drop":         {head + "| me | [x](saw) | cut |\n", head, Edit{Drop: func(row Listed) bool { return row.Key == "saw" }}},
	} {
		if got := layout.Apply(test.text, test.edit); got != test.want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestWhateverIsPutIsReadBackOnce(t *testing.T) {
	layout := Layout{Title: "Tools", Columns: []string{"Name", "Use"}, Keys: []string{"name"}, Key: func(_, cell string) string { return cell }}
	pieces := []string{"word", "|", `\`, "`", "[", "](", "<b>", "\n", " ", "配置", "---"}
	random := rand.New(rand.NewPCG(1, 2))
	text, want := "", map[string]string{}
	for range 300 {
		name, use := fmt.Sprint("tool-", random.IntN(12)), "a"
		for range random.IntN(6) {
			use += pieces[random.IntN(len(pieces))]
		}
		edit := Edit{Put: []Row{{Keys: []string{name}, Cells: map[string]string{"name": name, "use": use}}}}
		want[name] = strings.Join(strings.Fields(use), " ")
		if random.IntN(4) == 0 {
			edit = Edit{Drop: func(row Listed) bool { return row.Key == name }}
			delete(want, name)
		}
		text = layout.Apply(text, edit)
		got, rows := map[string]string{}, 0
		for row := range layout.Rows(text) {
			got[row.Key], rows = row.Cell("use"), rows+1
		}
		if !maps.Equal(got, want) || rows != len(want) || layout.Apply(text, edit) != text {
			t.Fatalf("after %+v, want %q:\n%s", edit.Put, want, text)
		}
	}
}
