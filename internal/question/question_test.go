package question

import (
	"slices"
	"strings"
	"testing"
)

func TestOneTopicHasOneKey(t *testing.T) {
	for _, pair := range [][2]string{
		{"env variables", "environment variables"}, {"ts generics", "Generics in TypeScript"},
		{"how to cancel tasks in asyncio", "asyncio task cancellation"}, {"k8s config", "Kubernetes configuration"},
	} {
		if Key(pair[0]) != Key(pair[1]) {
			t.Errorf("%q gives %q and %q", pair, Key(pair[0]), Key(pair[1]))
		}
	}
	for _, pair := range [][2]string{{"java closures", "javascript closures"}, {"JSON to YAML", "YAML to JSON"}, {"C pointers", "C++ pointers"}} {
		if Key(pair[0]) == Key(pair[1]) {
			t.Errorf("%q share the key %q", pair, Key(pair[0]))
		}
	}
}

func TestSymbolsSidesAndLiterals(t *testing.T) {
	q := Parse("asyncio.gather() vs TaskGroup in Node.js")
	if !slices.Equal(q.Symbols, []string{"asyncio.gather", "TaskGroup"}) || len(q.Sides) != 2 || q.Sides[0].Text != "asyncio.gather()" {
		t.Errorf("%+v", q)
	}
	if sides := Parse("what is the difference between merge and rebase").Sides; len(sides) != 2 || sides[1].Text != "rebase" {
		t.Errorf("%+v", sides)
	}
	got := Parse(`ERROR: duplicate key value violates unique constraint "users_pkey" at /app/db.go:41 while saving the user`).Literals
	if want := []string{"duplicate key value violates unique constraint", "while saving the user"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for text, bare := range map[string]bool{"strings.Cut": true, "zod toJSONSchema": true, "useQuery with retries": false, "retries": false} {
		if Parse(text).IsBareSymbol() != bare {
			t.Errorf("%q: bare is not %v", text, bare)
		}
	}
}

func TestTermsAreWeighedByTheirPart(t *testing.T) {
	terms := map[string]Term{}
	for _, term := range Parse(`how do I get rid of the folder "my old photos" in postgres`).Terms {
		terms[term.Text] = term
	}
	has := func(word, stem string, weight float64) bool {
		return slices.ContainsFunc(terms[word].Forms, func(f Form) bool { return f.Weight == weight && strings.Join(f.Stems, " ") == stem })
	}
	if _, kept := terms["how"]; kept || terms["get"].Needed || terms["photos"].Needed || !terms["folder"].Needed || terms["postgres"].Technology != "PostgreSQL" ||
		!has("folder", "directori", 1) || !has("rid", "delet", synonymWeight) {
		t.Errorf("%+v", terms)
	}
}

func TestSubject(t *testing.T) {
	if got := Subject(nil, "Welcome to Flask", "docs.python.org"); !slices.Equal(got, []string{"Flask", "Python"}) {
		t.Errorf("got %q", got)
	}
	if got := Subject([]string{"left-pad", ""}, "Parsing JSON"); !slices.Equal(got, []string{"left-pad"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a vs b", `x "y" 'z`, "如何配置 C++ .net", "--a ?? b_c.D", "\xff's"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q := Parse(text)
		if len(q.Terms) > maxTerms || slices.ContainsFunc(q.Terms, func(t Term) bool { return t.Weight <= 0 || len(t.Forms[0].Stems) != 1 }) {
			t.Fatalf("%+v", q.Terms)
		}
	})
}
