package extract

import (
	"bytes"
	"net/http"
	"path"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/text"
)

// Format is the kind of content that a Source holds.
type Format int

// The formats that Read takes, then those that need the convert package.
const (
	Text Format = iota
	HTML
	Markdown
	ReStructuredText
	AsciiDoc
	Notebook
	OpenAPI
	SourceCode
	PDF
	Office
	Binary
)

// IsText reports whether Read can extract the format.
func (f Format) IsText() bool { return f < PDF }

// Detect tells a source's format from its bytes, its type and its name, in that
// order: servers call most files text/plain or application/octet-stream.
func Detect(src Source) Format {
	head := src.Body[:min(len(src.Body), 2048)]
	start := text.DecodeAs(head, src.ContentType)
	media, extension := mediaType(src.ContentType), Extension(src.URL)
	switch {
	case bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \r\n"), []byte("%PDF-")):
		return PDF
	case OfficeExtension(src) != "":
		return Office
	case isBinary(head, start):
		return Binary
	}
	if startsLikeHTMLPage(start) && (media != "text/markdown" && !isMarkdownName(extension) || hasDoctype(start)) {
		return HTML
	}
	switch {
	case media == "text/markdown", media == "text/x-markdown", media == "text/mdx":
		return Markdown
	case media == "text/x-rst", media == "text/prs.fallenstein.rst":
		return ReStructuredText
	case (media == "text/html" || media == "application/xhtml+xml") && (!isMarkdownName(extension) || strings.HasPrefix(strings.TrimSpace(start), "<")):
		return HTML
	case isMarkdownName(extension):
		return Markdown
	case extension == ".html", extension == ".htm", extension == ".xhtml":
		return HTML
	case extension == ".rst", extension == ".rest", strings.HasSuffix(Name(src.URL), ".rst.txt"):
		return ReStructuredText
	case extension == ".adoc", extension == ".asciidoc", media == "text/asciidoc":
		return AsciiDoc
	case extension == ".ipynb", media == "application/x-ipynb+json":
		return Notebook
	}
	start = text.DecodeAs(src.Body[:min(len(src.Body), 64<<10)], src.ContentType)
	language := codeLanguage(src)
	data := language == "json" || language == "yaml" || language == "" && (strings.Contains(media, "yaml") || strings.Contains(media, "openapi") || extension == "")
	switch {
	// A program that sorts its keys puts "openapi" after all the components.
	case data && (describesAPI(start) || strings.Contains(start[:min(len(start), 100)], "components") && describesAPI(text.Decode(src.Body))):
		return OpenAPI
	case language != "":
		return SourceCode
	}
	return sniffMarkup(start)
}

// Rank orders the formats in which one document may be published: read the copy of the highest.
type Rank int

// The ranks. One of Converted needs the PDF reader or a converter.
const (
	NoDocument Rank = iota
	Converted
	plainRank
	markupRank
	htmlRank
	markdownRank
)

// DocumentRank says by a file's name or address whether it is a document, and how its format ranks.
// It calls opening, for about the first 4 KB, only of JSON and YAML files, which count if they describe an API.
func DocumentRank(name string, opening func() []byte) Rank {
	name = strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(name, `\`, "/"))), ".gz")
	switch extension := path.Ext(name); extension {
	case ".html", ".htm", ".xhtml":
		return htmlRank
	case ".rst", ".rest", ".adoc", ".asciidoc", ".org", ".ipynb":
		return markupRank
	case ".txt", ".text":
		return plainRank
	case ".pdf", ".docx", ".odt", ".pptx", ".xlsx":
		return Converted
	case ".json", ".yaml", ".yml":
		if opening != nil && describesAPI(text.Decode(opening())) {
			return markupRank
		}
	default:
		if isMarkdownName(extension) {
			return markdownRank
		} else if name == "readme" {
			return plainRank
		}
	}
	return NoDocument
}

var apiMark = lazy.Pattern(`(?m)(?:^|[{,]\s*)["']?(?:openapi|swagger)["']?\s*:\s*["']?(?:2\.0|3\.\d)`)

// describesAPI reports whether JSON or YAML says that it is OpenAPI or Swagger.
func describesAPI(source string) bool {
	if strings.Contains(source, `"dependencies"`) && !strings.Contains(source, `"info"`) {
		return false // a package that uses a library of that name
	}
	return (strings.Contains(source, "openapi") || strings.Contains(source, "swagger")) && apiMark().MatchString(source)
}

// Extension is the lower-case ending of an address's file name, ".gz" aside.
func Extension(address string) string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(Name(address)), ".gz"))
}

// OfficeExtension names the word-processor, spreadsheet or slide format of a
// source, such as ".docx". It is empty for anything else.
func OfficeExtension(src Source) string {
	zipped := bytes.HasPrefix(src.Body, []byte("PK\x03\x04"))
	switch {
	case bytes.HasPrefix(src.Body, []byte(`{\rtf`)):
		return ".rtf"
	case !zipped && !bytes.HasPrefix(src.Body, []byte("\xd0\xcf\x11\xe0")):
		return ""
	}
	switch extension := Extension(src.URL); extension {
	case ".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub", ".doc", ".xls", ".ppt":
		return extension
	}
	switch mediaType(src.ContentType) {
	case "application/msword":
		return ".doc"
	case "application/vnd.ms-excel":
		return ".xls"
	case "application/vnd.ms-powerpoint":
		return ".ppt"
	}
	// A zip file spells out its members' names, and OpenDocument its type.
	for _, kind := range [][2]string{
		{"word/document.xml", ".docx"}, {"ppt/presentation.xml", ".pptx"}, {"xl/workbook.xml", ".xlsx"},
		{"opendocument.text", ".odt"}, {"opendocument.spreadsheet", ".ods"}, {"opendocument.presentation", ".odp"},
		{"application/epub+zip", ".epub"},
	} {
		if zipped && bytes.Contains(src.Body, []byte(kind[0])) {
			return kind[1]
		}
	}
	return ""
}

func mediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

func isMarkdownName(extension string) bool {
	return extension == ".md" || extension == ".markdown" || extension == ".mdx" || extension == ".mdown" || extension == ".mkd"
}

// isBinary tolerates a few control characters: text that holds some is the
// sanitizer's business.
func isBinary(head []byte, decoded string) bool {
	control := 0
	for _, b := range decoded {
		if b < '\a' || b > '\x0f' && b < ' ' && b != '\x1b' {
			control++
		}
	}
	if control == 0 {
		return false
	}
	sniffed := http.DetectContentType(head)
	return control > 2 && control*25 > len(head) || !strings.HasPrefix(sniffed, "text/") && sniffed != "application/octet-stream"
}

func hasDoctype(text string) bool {
	return hasPrefixFold(strings.TrimSpace(text), "<!doctype html")
}

func startsLikeHTMLPage(text string) bool {
	if text = strings.TrimSpace(text); hasDoctype(text) {
		return true
	}
	if text = strings.ToLower(text); strings.HasPrefix(text, "<?xml") || strings.HasPrefix(text, "<!--") {
		return strings.Contains(text, "<html") || strings.Contains(text, "<!doctype html")
	}
	return strings.HasPrefix(text, "<html") || strings.HasPrefix(text, "<head>") || strings.HasPrefix(text, "<body")
}

// sniffMarkup decides what a README, an llms.txt or a nameless reply is written in.
func sniffMarkup(text string) Format {
	if strings.HasPrefix(strings.TrimSpace(text), "<") && (strings.Contains(text, "</p>") || strings.Contains(text, "</h1>")) && !strings.Contains(text, "\n#") {
		return HTML
	}
	markdown, rst, asciidoc := 0, 0, 0
	previous := ""
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, ".. ") && (strings.Contains(line, "::") || strings.HasPrefix(line, ".. _")), strings.Contains(line, ">`_"):
			rst += 2
		case previous == "" && strings.HasPrefix(line, "== ") && !strings.HasSuffix(strings.TrimSpace(line), "="), strings.HasPrefix(line, "[source,"), strings.HasPrefix(line, "ifdef::"):
			asciidoc += 2
		case strings.HasPrefix(line, "```"), strings.Contains(line, "](") && strings.Contains(line, "["):
			markdown += 2
		case previous == "" && strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " "):
			markdown += 2
		}
		previous = strings.TrimSpace(line)
	}
	switch {
	case asciidoc > 2+max(rst, markdown):
		return AsciiDoc
	case rst > markdown:
		return ReStructuredText
	case markdown >= 2:
		return Markdown
	}
	return Text
}

// codeLanguage is the fence language of a source or data file, or empty.
func codeLanguage(src Source) string {
	switch extension := strings.TrimPrefix(Extension(src.URL), "."); extension {
	case "go", "c", "cpp", "java", "json", "yaml", "toml", "xml", "sql", "css", "php", "lua", "swift", "ini", "csv", "tsv", "jsx", "tsx", "diff", "proto", "sh", "svg":
		return extension
	case "py":
		return "python"
	case "js", "mjs", "cjs":
		return "javascript"
	case "ts":
		return "typescript"
	case "rs":
		return "rust"
	case "rb":
		return "ruby"
	case "h":
		return "c"
	case "cc", "hpp":
		return "cpp"
	case "cs":
		return "csharp"
	case "kt":
		return "kotlin"
	case "yml":
		return "yaml"
	}
	switch media := mediaType(src.ContentType); {
	case strings.HasSuffix(media, "json"):
		return "json"
	case strings.HasSuffix(media, "/xml"), strings.HasSuffix(media, "+xml"):
		return "xml"
	case bytes.HasPrefix(src.Body, []byte("#!")):
		return "text"
	}
	return ""
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
