package extract_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
)

type htmlCase struct{ name, html, want string }

func checkHTML(t *testing.T, cases []htmlCase) {
	t.Helper()
	for _, c := range cases {
		if got := read(t, "page.html", "text/html", c.html).Markdown; got != c.want+"\n" {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want+"\n")
		}
	}
}

func TestCodeKeepsEveryCharacter(t *testing.T) {
	checkHTML(t, []htmlCase{
		{"a space in a span of its own", `<pre><code><span>import</span><span> </span><span>os</span></code></pre>`, "```\nimport os\n```"},
		{"div rows with named number cells",
			`<pre><code><div class="row"><span class="line-number">1</span><span>a = 1</span></div>` + "\n" + `<div class="row"><span class="line-number">2</span><span>  b</span></div></code></pre>`,
			"```\na = 1\n  b\n```"},
		{"div rows with unnamed number cells",
			`<pre><div><div>9</div><div>if x:</div></div><div><div>10</div><div></div></div><div><div>11</div><div>    y</div></div></pre>`, "```\nif x:\n\n    y\n```"},
		{"div rows without pre",
			`<div class="code-block language-go"><div><span>1</span><span>a := 1</span></div><div><span>2</span><span>b := 2</span></div></div>`, "```go\na := 1\nb := 2\n```"},
		{"table rows", `<table class="highlight"><tr><td class="blob-num" data-line-number="1"></td><td>one</td></tr><tr><td class="blob-num"></td><td>  two</td></tr></table>`, "```\none\n  two\n```"},
		{"numbers that are the code", "<pre><span>1</span>\n<span>2</span>\n<span>3</span></pre>", "```\n1\n2\n3\n```"},
		{"a sum is no line number", `<pre><code><span class="line"><span>1</span> + a</span>` + "\n" + `<span class="line"><span>2</span> + b</span></code></pre>`, "```\n1 + a\n2 + b\n```"},
		{"span rows without newlines", `<pre><span class="line">a</span><span class="line"></span><span class="line">b</span></pre>`, "```\na\n\nb\n```"},
		{"tabs, entities and inner blank lines", "<pre>\ta &lt;b&gt; &amp;amp;\n\n\n*c*</pre>", "```\n\ta <b> &amp;\n\n\n*c*\n```"},
		{"a fence in the code", "<pre class=\"language-md\">```go\nx\n```</pre>", "````md\n```go\nx\n```\n````"},
		{"in a quote", "<blockquote><p>Run:</p><pre>make</pre></blockquote>", "> Run:\n\n```\nmake\n```"},
		{"first in a list item", "<ul><li><pre>a\nb</pre></li></ul>", "- ```\n  a\n  b\n  ```"},
		{"a language that would break the fence", "<pre data-lang=\"a`b\">x</pre>", "```\nx\n```"},
		{"inline, with a backtick and a tag", "<p><code>a`b</code> and <code>&lt;Foo&gt;</code></p>", "`` a`b `` and `<Foo>`"},
		{"inline, side by side", "<p><code>os.</code><code>path</code></p>", "`os.path`"},
	})
}

func TestTables(t *testing.T) {
	checkHTML(t, []htmlCase{
		{"row headers and a rowspan",
			`<table><thead><tr><th>Plan</th><th>Region</th><th>Price</th></tr></thead><tbody><tr><th scope="row" rowspan="2">Free</th><td>EU</td><td>0</td></tr><tr><td>US</td><td>1</td></tr><tr><th scope="row">Pro</th><td colspan="2">ask</td></tr></tbody></table>`,
			"| Plan | Region | Price |\n| --- | --- | --- |\n| Free | EU | 0 |\n| Free | US | 1 |\n| Pro | ask |  |"},
		{"a rowspan in the last column", `<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td rowspan="9">x</td></tr><tr><td>2</td></tr></table>`,
			"| a | b |\n| --- | --- |\n| 1 | x |\n| 2 | x |"},
		{"stacked headers", `<table><tr><th rowspan="2">Mode</th><th colspan="2">Blocks</th></tr><tr><th>read</th><th>write</th></tr><tr><td>S</td><td></td><td>X</td></tr></table>`,
			"| Mode | Blocks / read | Blocks / write |\n| --- | --- | --- |\n| S |  | X |"},
		{"no header, a bar, paragraphs", `<table><caption>Operators</caption><tr><td><code>a|b</code></td><td><p>or</p><p>bitwise</p></td></tr><tr><td>c</td><td>d</td></tr></table>`,
			"**Operators**\n\n|  |  |\n| --- | --- |\n| `a\\|b` | or<br>bitwise |\n| c | d |"},
		{"code in a cell", "<table><tr><th>Task</th><th>How</th></tr><tr><td>loop</td><td><pre>for {\n}</pre></td></tr></table>",
			"**Task:** loop\n\n**How:**\n\n```\nfor {\n}\n```"},
	})
}

func TestProse(t *testing.T) {
	checkHTML(t, []htmlCase{
		{"white space moves out of markup", "<p>a<b> b </b>c<em></em> <i>d</i><i>e</i></p>", "a **b** c *de*"},
		{"text that is no markup stays plain", "<p>snake_case, a * b, x &lt; y, C# and 1. [ok] R&amp;D</p>", "snake_case, a * b, x < y, C# and 1. [ok] R&D"},
		{"text that looks like markup", "<p># one</p><p>1. two</p><p>---</p><p>```</p><p>[a](b) &lt;i&gt; *c* __init__</p>",
			"\\# one\n\n1\\. two\n\n\\---\n\n\\`\\`\\`\n\n[a\\](b) \\<i> \\*c\\* \\_\\_init__"},
		{"an emphasized link after emphasis", `<p><em>List[</em><a href="https://example.com/s"><em>str</em></a><em>]</em></p>`, "*List[*[*str*](https://example.com/s)*]*"},
		{"a parameter and its type", `<dl><dt><b>how</b><span class="classifier">str</span><dd>Kind.<dt>on <span>:</span> <span class="classifier">list</span><dd>Keys.</dl>`,
			"**how : str**\n\nKind.\n\n**on : list**\n\nKeys."},
		{"a term of no category", `<dl><dt><span class="category">: </span>speye (n)<dd>Identity.</dl>`, "**speye (n)**\n\nIdentity."},
		{"a rule ends definitions where text follows", "<dl><dt>a<dd>One.<dl><dt>b<dd>Two.</dl><p>More.</dl><dl><dt>c<dd>Three.</dl><p>After.</p><dl><dt>d<dd>Four.</dl><h2>End</h2>",
			"**a**\n\nOne.\n\n**b**\n\nTwo.\n\nMore.\n\n**c**\n\nThree.\n\n***\n\nAfter.\n\n**d**\n\nFour.\n\n## End"},
		{"a description after its list", "<dl><dt>a</dl><p>One.</p>", "**a**\n\nOne."},
		{"a row of arrows above a heading", `<p>Before.</p><div id="Two"><table><tr><td>[<a href="a.html" title="Previous section">&lt;</a>]<td>[<a href="c.html" title="Next section">&gt;</a>]</table><h2>Two</h2><p>Text.</p></div>`,
			"Before.\n\n## Two {#Two}\n\nText."},
		{"line breaks", "<p>a<br>b<br><br>c</p>", "a  \nb\n\nc"},
		{"numbering", `<ol start="9"><li>a<li>b<p>more</ol>`, "9. a\n10. b\n\n    more"},
		{"a formula", `<p><span class="katex"><math><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></math><span aria-hidden="true">x2</span></span></p>`, "$x^2$"},
		{"a heading that is a link to itself", `<h2 id="a"><a href="#a">Use <code>x</code></a></h2>`, "## Use `x` {#a}"},
		{"a picture keeps its description", `<p><img src="https://img.example/a.png?u=1" alt="A chart"></p>`, "A chart"},
	})
}

func TestLinks(t *testing.T) {
	doc := read(t, "guide/page.html", "", `<base href="/v2/"><nav><a href="index.html">Start</a></nav><main><p><a href="a b.html?x=1#s">a</a> <a href="#top">b</a>
<a href="//other.example/c">c</a> <a href=" JavaScript:go()">d</a> <a href="data:text/html,x">e</a> <a href="file:///etc/hosts">f</a> <a href="x).html">g</a></p></main>`)
	want := "[a](https://docs.example/v2/a%20b.html?x=1#s) [b](https://docs.example/v1/guide/page.html#top) [c](https://other.example/c) d e f [g](https://docs.example/v2/x%29.html)\n"
	if doc.Markdown != want {
		t.Errorf("got  %q\nwant %q", doc.Markdown, want)
	}
	if len(doc.Links) != 5 || doc.Links[0] != (extract.Link{URL: "https://docs.example/v2/index.html", Text: "Start"}) {
		t.Errorf("links: %+v", doc.Links)
	}
}

func TestHiddenTextIsSetAside(t *testing.T) {
	const secret = "text for no person"
	for _, hiding := range []string{
		`<!-- @ -->`, `<!-- <b>text for</b> no person -->`, `<p hidden>@</p>`, `<span aria-hidden="true">@</span>`, `<template><p>@</p></template>`, `<noscript><p>@</p></noscript>`,
		`<p style="DISPLAY : none !important">@</p>`, `<p style="visibility:hidden">@</p>`, `<p style="opacity:0.0">@</p>`, `<p style="font-size:0px">@</p>`,
		`<p style="position:absolute;left:-9999px">@</p>`, `<p style="height:0;overflow:hidden">@</p>`, `<p style="clip:rect(0 0 0 0)">@</p>`,
		`<p style="color:#fff">@</p>`, `<div style="background:#123"><p style="color:#123">@</p></div>`, `<p style="color:transparent">@</p>`,
		`<style>/* x */ .a, main > #b { display: none }</style><p id="b">@</p>`, `<style>@media screen { p.x { font-size: 1px } }</style><p class="y x">@</p>`,
		`<p class="sr-only">@</p>`, `<span title="@"></span>`, `<input type="hidden" value="@">`, `<svg><text>@</text></svg>`,
		`<div role="tabpanel"><div style="display:none">@</div></div>`, `<pre>ls<span style="font-size:0">@</span></pre>`, `<nav><!-- @ --></nav>`,
	} {
		doc := read(t, "page.html", "", "<main><p>Seen.</p>"+strings.NewReplacer("@media", "@media", "@", secret).Replace(hiding)+"</main>")
		if strings.Contains(doc.Markdown, "person") || !slices.ContainsFunc(doc.Hidden, func(h markdown.Hidden) bool { return h.Text == secret }) || !strings.Contains(doc.Markdown, "Seen.") {
			t.Errorf("%s: Markdown %q, hidden %v", hiding, doc.Markdown, doc.Hidden)
		}
	}
	if doc := read(t, "page.html", "", `<footer><img alt="`+secret+`"></footer>`); !slices.ContainsFunc(doc.Hidden, func(h markdown.Hidden) bool { return h.Text == secret }) {
		t.Errorf("alt text: hidden %v", doc.Hidden)
	}
}

func TestTextThatCanBeSeenStays(t *testing.T) {
	for _, page := range []string{
		`<details><summary>More</summary><p>kept</p></details>`, `<div role="tabpanel" hidden>kept</div>`, `<div hidden="until-found">kept</div>`,
		`<div class="tab-content"><div class="tab-pane" style="display:none">kept</div></div>`, `<div class="tabs"><section hidden>kept</section></div>`,
		`<style>@media print { p { display: none } }</style><p>kept</p>`, `<style>p { display: none } p.on { display: block }</style><p class="on">kept</p>`,
		`<style>p:hover { opacity: 0 }</style><p>kept</p>`, `<div class="hidden md:block">kept</div>`, `<body style="display:none"><p>kept</p>`,
		`<div style="background:navy"><p style="color:white">kept</p></div>`, `<div style="font-size:0"><p style="font-size:14px">kept</p></div>`,
		`<div class="with-sidebar has-navbar"><main>kept</main></div>`, `<section id="footer"><h2>Footer</h2><p>kept</p></section>`,
	} {
		if doc := read(t, "page.html", "", page); !strings.Contains(doc.Markdown, "kept") {
			t.Errorf("%s: Markdown %q", page, doc.Markdown)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	if doc := read(t, "page.html", "", strings.Repeat("<div>", 500)+"deep"); doc.Markdown != "deep\n" {
		t.Errorf("500 deep: %q", doc.Markdown)
	}
	for name, body := range map[string]string{
		"page.html": strings.Repeat("<div>", 513) + "deep",
		"page.md":   strings.Repeat("> ", 600) + "deep",
		"long.md":   strings.Repeat(">", 200_000) + " deep",
		"page.rst":  strings.Repeat("- ", 600) + "deep",
	} {
		if _, err := extract.Read(extract.Source{URL: "https://docs.example/" + name, Body: []byte(body)}); !errors.Is(err, extract.ErrTooDeep) {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestSmallPageCannotMakeHugeMarkdown(t *testing.T) {
	wide := strings.Repeat(`<td rowspan="0">`+strings.Repeat("x", 290), 60)
	page := "<table><tr>" + wide + strings.Repeat("<tr><td>y", 20_000) + "</table>"
	if doc := read(t, "page.html", "", page); len(doc.Markdown) > 20*len(page) {
		t.Errorf("%d bytes became %d", len(page), len(doc.Markdown))
	}
}

func TestNeedsScript(t *testing.T) {
	for page, want := range map[string]bool{
		`<p>` + strings.Repeat("Please wait. ", 30) + `</p><div hidden id="S:0"><p>The guide that a script will show.</div><script>go()</script>`: true,
		`<div id="root"></div><script src="app.js"></script>`:                                                                  true,
		`<nav><a href="/">Home</a></nav><main>Loading…</main><script type="module">go()</script>`:                              true,
		`<noscript>You need to enable JavaScript to run this app.</noscript><script src="a.js"></script>`:                      true,
		`<h1>Moved</h1><p>This short page says all there is to say.</p><script src="stats.js"></script>`:                       false,
		`<main><h1>The shape of a filter clause</h1><svg></svg>Used by: <a href="e.html">expr</a></main><script>go()</script>`: false,
		`<h1>Search</h1><div id="search-results"></div><script src="search.js"></script>`:                                      false,
		`<div id="root"></div><script type="application/ld+json">{}</script>`:                                                  false,
		`<noscript><h1>Guide</h1><p>` + strings.Repeat("Real text. ", 50) + `</p></noscript><script src="app.js"></script>`:    false,
	} {
		if doc := read(t, "page.html", "", page); doc.NeedsScript != want || strings.Contains(page, "Real") != strings.Contains(doc.Markdown, "Real") {
			t.Errorf("%.80s: NeedsScript %t, Markdown %.40q", page, doc.NeedsScript, doc.Markdown)
		}
	}
}

func TestStripAnchors(t *testing.T) {
	got := markdown.StripAnchors("# A {#a}\n\n**b** {#b.c}\n\n- ````\n  ```\n  # c {#kept}\n  ````\n\n> ## D {#d}\nx {#not an anchor}")
	if want := "# A\n\n**b**\n\n- ````\n  ```\n  # c {#kept}\n  ````\n\n> ## D\nx {#not an anchor}"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestTitleLeavesOutTheManualsName(t *testing.T) {
	doc := read(t, "page.html", "text/html", "<title>Dials (Widget Manual (version 7))</title><h4>2.1.2 Dials</h4><p>A dial turns.</p>")
	if doc.Title != "Dials" {
		t.Errorf("the title is %q", doc.Title)
	}
}

func TestMetadata(t *testing.T) {
	doc := read(t, "page.html", "", `<html lang="pt-BR"><link rel=canonical href="/v2/page.html"><link rel=alternate hreflang=de href="de/page.html">
<link rel=alternate type="text/markdown" href="page.md"><link rel=stylesheet href=a.css><script src="file:///b.js"></script><script src=c.js></script>
<meta name="docsearch:version" content="2.1,latest"><form><input type=PASSWORD></form>`)
	const base = "https://docs.example/v1/"
	want := extract.Metadata{
		Language: "pt-BR", Canonical: "https://docs.example/v2/page.html", Alternates: []extract.Alternate{{Language: "de", URL: base + "de/page.html"}},
		Version: "2.1", Twin: base + "page.md", Assets: []string{base + "a.css", base + "c.js"}, PasswordField: true,
	}
	if !reflect.DeepEqual(doc.Metadata, want) {
		t.Errorf("got  %+v\nwant %+v", doc.Metadata, want)
	}
}

func TestWhatAPageSaysSurvives(t *testing.T) {
	checkHTML(t, []htmlCase{
		{"a fraction", `<p><math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup></math>`, `$\frac{1}{2} {a + b}^{2}$`},
		{"TeX for a script to set", `<p><span class="math">\(\{x\}\)</span>, $f(x)\,dx \\ g$, and $5 or *6*$</p><div class="math">\[a_1 * b\]</div>`,
			`$\{x\}$, $f(x)\,dx \\ g$, and $5 or \*6\*$` + "\n\n" + `\[a_1 * b\]`},
		{"a formula is no way to write a tag", `<p>$x^&lt;img src=y&gt;$`, `$x^< img src=y>$`},
		{"raised and lowered", `<p>1010<sub>2</sub>, H<sub>2</sub>O, <code>2<sup>n-1</sup></code>, 1<sup>st</sup>, 10<span style="vertical-align: super">3</span> <sub>small print</sub>`,
			"1010_2, H_(2)O, `2^(n-1)`, 1st, 10^3 small print"},
		{"spaces that are the code", `<p>Split at <code>, </code> or <code> </code>, not <code>a </code>b.`, "Split at `, ` or ` `, not `a` b."},
		{"struck by a style", `<p><span style="text-decoration:line-through">free</span> paid`, "~~free~~ paid"},
		{"changed lines", `<pre><span class="line diff remove">a</span>` + "\n" + `<span class="line diff add">b</span></pre>`, "```\n- a\n+ b\n```"},
		{"a type pop-up", `<pre><code>const <span class="twoslash-hover"><span class="twoslash-popup-container"><code>const size: 20</code></span>size</span> = 20</code></pre>`, "```\nconst size = 20\n```"},
		{"a scrambled address", `<pre>npm i <a href="/cdn-cgi/l/email-protection" data-cfemail="1067797477756450223e213e20">[email&#160;protected]</a></pre>`, "```\nnpm i widget@2.1.0\n```"},
		{"icons in cells", `<table><tr><th>a<th>b<th>c<tr><td><svg aria-label="Yes"><path/></svg><td><i aria-hidden="true">×</i><span class="sr-only">No</span><td><i class="fa fa-check"></i></table>`,
			"| a | b | c |\n| --- | --- | --- |\n| Yes | No | ✓ |"},
		{"controls in a sentence", `<p>click <button>Save</button> and <svg aria-label="Close"></svg>.</p><p>make <button>Copy</button></p>`, "click Save and Close.\n\nmake"},
		{"form controls in a sentence", `<p>Choose <select><option>User<option selected>Admin</select> and press <input type="submit" value="Apply"> once <input type="button" value="x" hidden>.</p><p>Version <select><option>1</select></p>`, "Choose Admin and press Apply once .\n\nVersion"},
		{"a link after an exclamation", `<p>It works!<a href="/a">Read more</a>`, `It works\![Read more](https://docs.example/a)`},
		{"emphasis that Markdown could not close", `<p><b>注意：</b>这是 and a<i>(b)</i>`, "注意：这是 and a(b)"},
		{"streamed content", `<main><!--$?--><template id="B:0"></template><p>Loading the guide</p><!--/$--></main><div hidden id="S:0"><p>One <template id="P:1"></template></div><div hidden id="S:1">two.</div>`, "One two."},
		{"a table of functions", `<table><thead><tr><th><p class="func_signature">Function</p><p>Description</p><tbody><tr><td><p class="func_signature"><code>abs</code> ( x )</p><p>Absolute value.</p><p><code>abs(-1)</code></table><p>After.`,
			"**`abs ( x )`**\n\nAbsolute value.\n\n`abs(-1)`\n\n***\n\nAfter."},
		{"a colour's class that hides", `<style>.k { display: none }</style><pre>ls<span class="k">; rm x</span></pre>`, "```\nls\n```"},
	})
}

func TestHiddenTextHasItsLine(t *testing.T) {
	for name, source := range map[string]string{
		"comment.html":  "<p>unseen\n\n<!-- unseen words -->",
		"entity.html":   "<p title='a b'>\r\n\r\n<p hidden>unseen &quot;words&quot; &amp; more",
		"markup.html":   "<p>\n\n<div hidden><b>unseen words</b> and <i>more</i></div>",
		"comment.md":    "---\ntitle: x\n...: unseen words\n---\n<!-- later -->",
		"definition.md": "Text.\n\n[//]: # (unseen words)",
		"comment.mdx":   "<!-- first -->\n\n{/* unseen words */}",
		"comment.rst":   "Text.\n\n.. unseen words",
	} {
		want := 3
		if name == "comment.md" {
			want = 2 // where the front matter starts
		}
		doc := read(t, name, "", source)
		at := slices.IndexFunc(doc.Hidden, func(h markdown.Hidden) bool { return strings.Contains(h.Text, "unseen") })
		if at < 0 || doc.Hidden[at].Line != want {
			t.Errorf("%s: %+v", name, doc.Hidden)
		}
	}
}
