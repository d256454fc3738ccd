package extract_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
)

// In these cases, ' stands for a backtick and ’ for an apostrophe.
type readingCase struct{ file, source, want string }

func cases(list ...readingCase) []readingCase {
	marks := strings.NewReplacer("'", "`", "’", "'")
	for i, c := range list {
		list[i].source, list[i].want = marks.Replace(c.source), marks.Replace(c.want)
	}
	return list
}

var dialectCases = cases(
	readingCase{"field.mdx", "<ParamField query=\"page_size\" type=\"integer\" default=\"20\" required>\n    Items a page.\n</ParamField>", "**'page_size' (integer, in query, required, default: 20)**\n\nItems a page."},
	readingCase{"field.md", `<ResponseField name="id" type="string">The id.</ResponseField>`, "**'id' (string)**\n\nThe id."},
	readingCase{"card.mdx", "<LinkCard\n  title=\"Retries\"\n  description=\"When a > b.\"\n  href=\"/r\" icon=\"x\"\n/>", "[Retries](https://docs.example/r)\n\nWhen a > b."},
	readingCase{"command.mdx", `<InstallTabs command="npm i widget" /><Since version="2.1" />`, "'''\nnpm i widget\n'''\n\nversion: 2.1"},
	readingCase{"files.mdx", "<Playground files={{\"a.js\": 'f()\n  g()'}} />\n\n<Shell cmd={[\"make __all__\"]} />", "**a.js**\n\n'''\nf()\n  g()\n'''\n\n'''\nmake __all__\n'''"},
	readingCase{"roles.adoc", "Open [.path]_a.html_, [.line-through]#not b#, and [.term]*c* at a[.5].", "Open *a.html*, ~~not b~~, and **c** at a[.5]."},
	readingCase{"headers.yaml", "openapi: 3.0.0\npaths: {/a: {get: {responses: {429: {description: Slow down, headers: {Retry-After: {description: Seconds, schema: {type: integer}}}}}}}}",
		"# API {#api}\n\n## GET /a {#get-a}\n\nResponses:\n\n- '429': Slow down\n  - 'Retry-After' (integer, in header): Seconds"},
	readingCase{"code.mdx", "<Code lang=\"js\" code={'if (a) {\n  b(\\'x\\')\n\n}'} />", "'''js\nif (a) {\n  b('x')\n\n}\n'''"},
	readingCase{"block.mdx", "1. <CodeBlock language=\"go\">{'a := 1\n   b := 2'}</CodeBlock>\n2. Next", "1. '''go\n   a := 1\n      b := 2\n   '''\n2. Next"},
	readingCase{"table.mdx", "<TypeTable type={{\n  size: { type: ’number’, default: 4, description: ’It\\’s ’ + ’big.’ },\n}} />", "**'size' (number, default: 4)**\n\nIt’s big."},
	readingCase{"inline.mdx", "Use it <Badge text=\"beta\" /> with <Term id=\"a\">jobs</Term>{\" \"}{/* no */}and '<Badge />'.", "Use it beta with jobs and '<Badge />'."},
	readingCase{"export.mdx", "export const a = {\n  b: 1,\n\n  c: 2\n}\n\nText.", "Text."},
	readingCase{"xml.md", `<PackageReference Include="Widget" />`, `\<PackageReference Include="Widget" />`},

	readingCase{"symbol.md", "::: widget.fetch_page\n    options:\n      show_source: false\n\nText.", "**'widget.fetch_page'**\n\nText."},
	readingCase{"slashes.md", "/// warning | Slow\nIt blocks.\n///\n\n/// not a box", "> **Warning:** **Slow** It blocks.\n\n/// not a box"},
	readingCase{"nested.md", "- Step\n\n    !!! note\n        === \"Go\"\n            '''go\n            x()\n            '''", "- Step\n\n  > **Note:** **Go**\n\n  '''go\n  x()\n  '''"},
	readingCase{"myst.md", "'''{warning}\nIt blocks.\n'''\n\n'''{code-block} python\nx\n'''", "> **Warning:** It blocks.\n\n'''python\nx\n'''"},
	readingCase{"badge.md", "> [![ci](a.svg)](b)", "> [ci](https://docs.example/v1/b)"},
	readingCase{"hugo.md", "{{< highlight python \"linenos=true\" >}}\ndef f():\n    # *a*\n{{< /highlight >}}\n\n{{% alert color=\"warning\" %}}\nSee [it]({{< ref \"a.md\" >}}) on\n{{< term text=\"pods\" >}}\nfirst.\n{{% /alert %}}",
		"'''python\ndef f():\n    # *a*\n'''\n\n> **Warning:** See [it](https://docs.example/v1/a.md) on pods first."},
	readingCase{"jekyll.md", "Run:\n{% highlight python %}\n{% raw %}x = 1{% endraw %}\ny = 2\n{% endhighlight %}\n{% comment %}no{% endcomment %}\n\nWrite {% if a %} to branch.", "Run:\n\n'''python\nx = 1\ny = 2\n'''\n\nWrite {% if a %} to branch."},
	readingCase{"indented.md", "Write:\n\n    {{< highlight go >}}\n    ::: a.b", "Write:\n\n'''\n{{< highlight go >}}\n::: a.b\n'''"},

	readingCase{"formulas.md", `$\{x\}$, $f(x)\,dx \\ g$, $a_1 * b_1 * c$, \(x^*\) and $$a<b$$; $5 and *6*$, \[1\]`, `$\{x\}$, $f(x)\,dx \\ g$, $a_1 * b_1 * c$, \(x^*\) and $$a<b$$; $5 and *6*$, [1]`},
	readingCase{"display.md", "So:\n$$\nf(x)\\,dx \\\\\n- g\n$$\n\\begin{align}\na &= b \\\\\n\\end{align}", "So:\n\n'''math\nf(x)\\,dx \\\\\n- g\n'''\n\n\\begin{align} a &= b \\\\ \\end{align}"},
	readingCase{"definition.md", `[Default]: /docs "home" unless it is set`, `\[Default]: /docs "home" unless it is set`},
)

var formatCases = cases(
	readingCase{"guide.adoc", "= Guide\n:tool: widget\n\n// no\n[[use]]\n== Use {tool}\n\nRun *it* with '+a_b_+' and https://a.example[the site].\n\n[,ruby]\n----\n== not a title\n----\n\nWARNING: It blocks.",
		"# Guide {#_guide}\n\n## Use widget {#use}\n\nRun **it** with 'a_b_' and [the site](https://a.example).\n\n'''ruby\n== not a title\n'''\n\n> **Warning:** It blocks."},
	readingCase{"lists.adoc", ". One\n+\n----\nx\n----\n** inner\n. Two\n\nText.\n\n-f::\n--force::\n\tDo it.", "1. One\n\n   '''\n   x\n   '''\n   - inner\n\n2. Two\n\nText.\n\n**-f**\n\n**--force**\n\nDo it."},
	readingCase{"table.adoc", ".Modes\n[cols=\"1,2\",options=\"header\"]\n|===\n|Mode |Effect\n.2+|fast\n|a \\| b\n|c\n2+|both\n|===", "**Modes**\n\n| Mode | Effect |\n| --- | --- |\n| fast | a \\| b |\n| fast | c |\n| both |  |"},
	readingCase{"cells.ipynb", `{"metadata": {"language_info": {"name": "python"}}, "cells": [{"cell_type": "markdown", "source": ["# Use\n", "'''\nopen"]},
		{"cell_type": "code", "source": "def __init__(): 1", "outputs": [{"data": {"text/plain": ["42"], "image/png": "AAAA"}}, {"ename": "KeyError", "evalue": "a"}]}]}`,
		"# Use {#use}\n\n'''\nopen\n'''\n\n'''python\ndef __init__(): 1\n'''\n\n'''text\n42\nKeyError: a\n'''"},
	readingCase{"api.yaml", `openapi: 3.1.0
info: {title: Pets, version: "2"}
paths:
  /pets/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    put:
      summary: Replace a pet
      operationId: putPet
      description: "# Limits\nOnce a day."
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
      responses: {200: {description: Done}}
    get: {}
components:
  schemas:
    Pet: {required: [kind], properties: {kind: {enum: [cat, dog], description: Its kind.}, mother: {$ref: "#/components/schemas/Nobody"}}}`,
		"# Pets 2 {#pets-2}\n\n## PUT /pets/{id}: Replace a pet {#putPet}\n\n### Limits {#limits}\n\nOnce a day.\n\nOperation id: 'putPet'.\n\nParameters:\n\n- 'id' (integer, in path, required)\n\n" +
			"Request body:\n\n- 'application/json' (Pet)\n  - 'kind' (one of: cat | dog, required): Its kind.\n  - 'mother' (Nobody)\n\nResponses:\n\n- '200': Done\n\n" +
			"## GET /pets/{id} {#get-pets-id}\n\nParameters:\n\n- 'id' (integer, in path, required)\n\n" +
			"## Schemas {#schemas}\n\n### Pet {#schema-Pet}\n\n- 'kind' (one of: cat | dog, required): Its kind.\n- 'mother' (Nobody)"},
	readingCase{"api.json", `{"swagger": "2.0", "paths": {"/a": {"get": {"summary": "\ud83d\ude00"}}}}`, "# API {#api}\n\n## GET /a: 😀 {#get-a}"},
)

func TestDialectsAndFormats(t *testing.T) {
	for _, c := range slices.Concat(dialectCases, formatCases) {
		for _, source := range []string{c.source, "\ufeff" + strings.ReplaceAll(c.source, "\n", "\r\n") + "\r\n"} {
			if got := read(t, c.file, "", source).Markdown; got != c.want+"\n" {
				t.Errorf("%s:\n got %q\nwant %q", c.file, got, c.want+"\n")
				break
			}
		}
	}
}

func TestWhatAComponentDoesNotShowIsHidden(t *testing.T) {
	doc := read(t, "page.mdx", "", `<Card title="A" className="for no person" />`)
	if strings.Contains(doc.Markdown, "person") || !slices.Contains(doc.Hidden, markdown.Hidden{Text: "for no person", Line: 1}) {
		t.Errorf("%q, hidden %v", doc.Markdown, doc.Hidden)
	}
}

func TestBrokenDataNamesItsFormat(t *testing.T) {
	for name, c := range map[string][2]string{"a.ipynb": {`{"cells": [`, "Jupyter notebook"}, "a.yaml": {"openapi: 3.0.0\npaths: [", "OpenAPI"}} {
		if _, err := extract.Read(extract.Source{URL: "file:///" + name, Body: []byte(c[0])}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestIncludes(t *testing.T) {
	files := fstest.MapFS{}
	for name, content := range map[string]string{
		"a.py": "one\n# --8<-- [start:mid]\n  two\n# --8<-- [end:mid]\nthree\n", "sub/part.md": "**Part**\n\n{!b.go!}\n", "sub/b.go": "b", "loop.md": "x\n\n{!loop.md!}",
		"part.rst": "*Part*", "part.adoc": "*Part*",
	} {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	for _, c := range cases(
		readingCase{"p.md", "'''python\n--8<-- \"a.py:mid\"\n'''", "'''python\ntwo\n'''"},
		readingCase{"p.md", "--8<-- \"docs/a.py:5:5\"", "'''python\nthree\n'''"},
		readingCase{"p.md", "{% include_relative sub/part.md %}", "**Part**\n\n'''go\nb\n'''"},
		readingCase{"p.md", "<<< ./sub/b.go{1}\n\n{{< readfile file=\"sub/b.go\" >}}\n\n'''\n{{#include sub/b.go}}\n'''", "'''go\nb\n'''\n\n'''go\nb\n'''\n\n'''\nb\n'''"},
		readingCase{"p.md", "{!loop.md!}", strings.Repeat("x\n\n", 8) + "'{!loop.md!}'"},
		readingCase{"p.md", "{!.env!}\n{!../a.py!}\n{!/a.py!}\n{!sub/.git/config!}", "'{!.env!}' '{!../a.py!}' '{!/a.py!}' '{!sub/.git/config!}'"},
		readingCase{"p.rst", ".. include:: part.rst\n\n.. literalinclude:: a.py\n   :lines: 1-1", "*Part*\n\n'''python\none\n'''"},
		readingCase{"p.adoc", "include::part.adoc[]\n\n----\ninclude::a.py[tag=mid]\n----", "**Part**\n\n'''\ntwo\n'''"},
	) {
		doc, err := extract.Read(extract.Source{URL: "file:///project/docs/" + c.file, Body: []byte(c.source), Include: func(name string) ([]byte, error) {
			if !fs.ValidPath(name) || strings.Contains("/"+name, "/.") {
				t.Errorf("%q was asked for", name)
			}
			return files.ReadFile(name)
		}})
		if err != nil || doc.Markdown != c.want+"\n" {
			t.Errorf("%s:\n got %q, %v\nwant %q", c.source, doc.Markdown, err, c.want+"\n")
		}
	}
}

func TestASmallSourceCannotRepeatItselfIntoAHugePage(t *testing.T) {
	long := "https://a.example/" + strings.Repeat("x", 60_000)
	for name, source := range map[string]string{
		"a.md":   strings.Repeat("[a]\n\n", 15_000) + "[a]: " + long,
		"a.rst":  strings.Repeat("a_\n\n", 15_000) + ".. _a: " + long,
		"a.adoc": ":a: x\n" + strings.Repeat(":a: {a}{a}\n", 60),
		"a.yaml": "openapi: 3.0.0\nx: &a {get: {description: " + long + "}}\npaths:\n" + strings.Repeat("  /a: *a\n", 15_000),
	} {
		if _, err := extract.Read(extract.Source{URL: "https://docs.example/" + name, Body: []byte(source)}); !errors.Is(err, extract.ErrTooRepetitive) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAParagraphOfEndlessEmphasisIsReadAsText(t *testing.T) {
	if got := strings.Count(read(t, "page.md", "", strings.Repeat("*a_ ", 60_000)).Markdown, "a"); got != 60_000 {
		t.Errorf("%d words are left", got)
	}
}

func TestAPageOfTooManyPartsIsRefused(t *testing.T) {
	for name, source := range map[string]string{"a.md": strings.Repeat("# a\n", 500_001), "a.html": strings.Repeat("<p>", 4_000_001)} {
		if _, err := extract.Read(extract.Source{URL: "https://docs.example/" + name, Body: []byte(source)}); !errors.Is(err, extract.ErrTooManyParts) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
