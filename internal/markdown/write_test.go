package markdown

import (
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
)

// shown returns the HTML that another parser makes of Markdown, with its entities undone.
func shown(t *testing.T, text string) string {
	t.Helper()
	var out strings.Builder
	if err := goldmark.Convert([]byte(text), &out); err != nil {
		t.Fatal(err)
	}
	return html.UnescapeString(strings.TrimSpace(out.String()))
}

func TestCodeCannotCloseItsOwnMarks(t *testing.T) {
	for _, code := range []string{"plain", "a`b", "`", "a``b`c", "```", "a ````` b ``` c"} {
		if got := shown(t, "x "+Code(code)); got != "<p>x <code>"+code+"</code></p>" {
			t.Errorf("inline, %q shows as %s", code, got)
		}
		if got := shown(t, Fence("", code+"\nend")); got != "<pre><code>"+code+"\nend\n</code></pre>" {
			t.Errorf("fenced, %q shows as %s", code, got)
		}
	}
}

func TestPlainTextShowsAsItIs(t *testing.T) {
	for _, text := range []string{"snake_case", "a * b", "*args and **kwargs*", "__init__", "Vec<T> </b>", "f[T](x)", `C:\*.txt`, "one ` tick", "# no heading", "> no quote", "~~~"} {
		if got := shown(t, Paragraph(Escape(text))); got != "<p>"+text+"</p>" {
			t.Errorf("%q shows as %s", text, got)
		}
	}
	if text := "snake_case, a * b and `*code*`"; Escape(text) != text {
		t.Errorf("needless escapes: %s", Escape(text))
	}
}

func TestALinkSurvivesItsLabelAndAddress(t *testing.T) {
	link := LinkTo("a[0] *b*", "https://docs.example/a (b)")
	if got := shown(t, link); got != `<p><a href="https://docs.example/a%20%28b%29">a[0] *b*</a></p>` {
		t.Errorf("%s shows as %s", link, got)
	}
	if got := Plain(link); got != "a[0] *b*" {
		t.Errorf("its plain text is %q", got)
	}
}

func TestDedentGoesByTheLinesWithText(t *testing.T) {
	if got := Dedent([]string{"    a ", "", " ", "      b"}); !slices.Equal(got, []string{"a", "", "", "  b"}) {
		t.Errorf("got %q", got)
	}
}
