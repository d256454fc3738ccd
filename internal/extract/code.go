package extract

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// codeText is the text of a code block as its reader would copy it: every
// character, one line a row, without line numbers or buttons.
func codeText(n *html.Node) string {
	dropLineNumbers(n)
	return strings.TrimRight(trimBlankLines(string(appendCode(nil, n))), "\n")
}

func trimBlankLines(code string) string {
	for {
		line, rest, found := strings.Cut(code, "\n")
		if !found || !isBlank(line) {
			break
		}
		code = rest
	}
	for {
		at := strings.LastIndexByte(code, '\n')
		if at < 0 || !isBlank(code[at:]) {
			return code
		}
		code = code[:at]
	}
}

func appendCode(code []byte, n *html.Node) []byte {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			// White space between block rows is the source's layout.
			if !isBlank(c.Data) || !isBlockRow(c.PrevSibling) && !isBlockRow(c.NextSibling) {
				code = append(code, c.Data...)
			}
		case c.DataAtom == atom.Br:
			code = append(code, '\n')
		case isGutter(c):
		case isBlockRow(c) || isSpanRow(c):
			if len(code) > 0 && code[len(code)-1] != '\n' {
				code = append(code, '\n')
			}
			start := len(code)
			if code = appendChange(code, c); len(code) == start || code[len(code)-1] != '\n' {
				code = append(code, '\n')
			}
		case c.DataAtom == atom.Img:
			code = append(code, attr(c, "alt")...)
		default:
			code = appendChange(code, c)
		}
	}
	return code
}

// appendChange gives a line that only its colour shows as added or removed the mark that a diff would.
func appendChange(code []byte, n *html.Node) []byte {
	start, mark := len(code), "- "
	code = appendCode(code, n)
	change := (addedLine | removedLine | struck).of(n)
	if change == addedLine {
		mark = "+ "
	}
	if change == 0 || start == len(code) || code[start] == mark[0] {
		return code
	}
	if change == struck { // part of a line, as git's word diff shows it
		return append(slices.Insert(code, start, '[', '-'), "-]"...)
	}
	return slices.Insert(code, start, []byte(mark)...)
}

func isBlockRow(n *html.Node) bool {
	return n != nil && (n.DataAtom == atom.Div || n.DataAtom == atom.Tr || n.DataAtom == atom.P || n.DataAtom == atom.Li ||
		n.DataAtom == atom.Tbody || n.DataAtom == atom.Table || n.DataAtom == atom.Ol) && !isCellOfRow(n) && !hasClass(n, "viewcode-block")
}

// isCellOfRow recognises a <div> that is the code half of a numbered row.
func isCellOfRow(n *html.Node) bool {
	before := previousContent(n)
	return before != nil && before.DataAtom != atom.Button && isGutter(before)
}

// isSpanRow recognises a line that a style sheet, not a newline, sets below the last.
func isSpanRow(n *html.Node) bool {
	next := n.NextSibling
	return next != nil && next.Type == html.ElementNode && next.DataAtom != atom.Br && codeRow.Match(n) && codeRow.Match(next)
}

// isGutter recognises line numbers, and other things beside the code that are not code.
func isGutter(n *html.Node) bool {
	found := (besideCode | lineNumbers).of(n)
	return found&besideCode != 0 || found != 0 && isNumbers(textOf(n)) && (hasText(n) || !hasAttr(n, "style") && !hasAttr(n, "data-nosnippet"))
}

func isNumbers(text string) bool {
	return strings.Trim(text, "0123456789 \n\t\u00a0.:|") == ""
}

// dropLineNumbers removes unnamed number cells: the first element of every row, counting up.
func dropLineNumbers(n *html.Node) {
	for only := content(n.FirstChild); only != nil && only.Type == html.ElementNode && content(only.NextSibling) == nil; only = content(n.FirstChild) {
		n = only
	}
	if cells := numberCells(n); cells != nil {
		for _, cell := range cells {
			cell.Attr = []html.Attribute{{Key: "class", Val: "lineno"}}
		}
	}
}

func numberCells(rows *html.Node) []*html.Node {
	var cells []*html.Node
	last, code := 0, false
	for row := content(rows.FirstChild); row != nil; row = content(row.NextSibling) {
		cell := content(row.FirstChild)
		if cell == nil || cell.Type != html.ElementNode || !isBlock(row) {
			return nil
		}
		number, err := strconv.Atoi(strings.TrimSpace(textOf(cell)))
		if err != nil || cells != nil && number != last+1 {
			return nil
		}
		cells, last = append(cells, cell), number
		code = code || content(cell.NextSibling) != nil
	}
	if len(cells) < 2 || !code {
		return nil
	}
	return cells
}

// codeRows reads a code block that is built without <pre>: from rows of <div>
// or <tr>, or from an element styled to keep its white space.
func codeRows(n *html.Node) (string, bool) {
	style := strings.ReplaceAll(attr(n, "style"), " ", "")
	styled := strings.Contains(style+";", "white-space:pre;") || strings.Contains(style, "white-space:pre") && strings.Contains(style, "mono")
	if !styled && !codeBox.Match(n) {
		return "", false
	}
	if find(n, func(c *html.Node) bool {
		return c.DataAtom == atom.Pre || isHeading(c) || c.DataAtom == atom.P || c.DataAtom == atom.Th
	}) != nil {
		return "", false
	}
	rows := n
	for only := content(rows.FirstChild); only != nil && isBlock(only) && !codeRow.Match(only) && only.DataAtom != atom.Tr && content(only.NextSibling) == nil; only = content(rows.FirstChild) {
		rows = only
	}
	first := content(rows.FirstChild)
	if first == nil {
		return "", false
	}
	cell := content(first.FirstChild)
	inRows := isBlock(first) && (codeRow.Match(first) || cell != nil && isGutter(cell) || numberCells(rows) != nil)
	if !styled && !inRows {
		return "", false
	}
	// Outside <pre>, a no-break space is how an indent is written.
	return strings.ReplaceAll(codeText(rows), "\u00a0", " "), true
}

// flowedCode reads code whose lines end with <br>, where the source's own line ends mean nothing.
func flowedCode(n *html.Node) string {
	var code []byte
	for d := range n.Descendants() {
		if d.DataAtom == atom.Br {
			code = append(bytes.TrimRight(code, " "), '\n')
		} else if d.Type == html.TextNode {
			text := d.Data
			if len(code) == 0 || code[len(code)-1] == '\n' {
				text = strings.TrimLeft(text, "\n")
			}
			code = append(code, strings.ReplaceAll(text, "\n", " ")...)
		}
	}
	return trimBlankLines(strings.ReplaceAll(string(code), "\u00a0", " "))
}

// languageOf looks for a code block's language on the block, on its <code>, and on its wrappers.
func languageOf(n *html.Node) string {
	candidates := []*html.Node{n}
	if code := content(n.FirstChild); code != nil && code.DataAtom == atom.Code {
		candidates = []*html.Node{code, n}
	} else if code := findTag(n, atom.Code); code != nil && hasAttr(code, "class") {
		candidates = append(candidates, code)
	}
	own := len(candidates)
	for p := n.Parent; p != nil && p.DataAtom != atom.Body && p.DataAtom != atom.Section && len(candidates) < own+7; p = p.Parent {
		candidates = append(candidates, p)
	}
	for i, c := range candidates {
		language := declaredLanguage(c, i < own)
		switch language = strings.ToLower(language); {
		case language == "":
			continue
		case language == "default", language == "none", language == "plain", language == "plaintext", language == "nohighlight", language == "undefined",
			len(language) > 24, strings.Trim(language, "abcdefghijklmnopqrstuvwxyz0123456789+#-_.") != "", strings.ContainsAny(language, "` \n"):
			return ""
		case language == "python3":
			return "python"
		}
		return language
	}
	return ""
}

func declaredLanguage(n *html.Node, own bool) string {
	for _, key := range []string{"data-lang", "data-language", "data-code-language", "language"} {
		if language := attr(n, key); language != "" && (own || n.DataAtom != atom.Main && n.DataAtom != atom.Article) {
			return language
		}
	}
	classes := strings.Fields(classOf(n))
	for i, class := range classes {
		for _, prefix := range []string{"language-", "lang-", "highlight-source-", "highlight-text-", "highlight-", "sourceCode-", "src-", "brush:", "syntax-"} {
			if language, ok := strings.CutPrefix(class, prefix); ok && (own || prefix[0] == 'h' || prefix == "language-") {
				if language == "" && i+1 < len(classes) {
					language = classes[i+1]
				}
				language, _, _ = strings.Cut(language, ",")
				return strings.TrimSuffix(strings.TrimSuffix(language, ";"), "-basic")
			}
		}
	}
	if !own {
		return ""
	}
	for _, class := range append(classes, attr(n, "lang")) {
		switch class {
		case "bash", "sh", "shell", "console", "c", "cpp", "csharp", "css", "diff", "go", "haskell", "html", "ini", "java", "javascript", "js", "json", "kotlin",
			"lisp", "lua", "perl", "php", "python", "r", "ruby", "rust", "scala", "sql", "swift", "toml", "ts", "typescript", "xml", "yaml", "abnf":
			return class
		}
	}
	return ""
}
