package lifecycle

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/lazy"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

var (
	citationPattern = lazy.Pattern(`^Source: (\[.*\]\(\S+\))$`)
	linkPattern     = lazy.Pattern(`!?\[((?:[^\[\]]|\[[^\]]*\])*)\]\((?:[^()\s]|\([^)]*\))*(?: "[^"]*")?\)`)
	termPattern     = lazy.Pattern(`^\*\*(.+)\*\*(?: \{#[^}]*\})?$`)
	leadPattern     = lazy.Pattern(`^(?:[-*+] |\d+\. )?(?:\*\*(?:Note|Warning|Tip|Caution|Important|Danger|注意|提示|警告|小心|重要)[:：]?\*\* *)?`)
	datedPattern    = lazy.Pattern(`^\d{4}-\d\d-\d\d · (.+)$`)
	// A sentence that points at its surroundings says nothing on its own.
	danglingPattern = lazy.Pattern(`(?i)^(?:this|these|that|those|it|they|such|here|see|for example|for instance|also|however|but|then|otherwise|so|thus|in addition|in fact|new in|changed in|deprecated since)\b|^(?:如下|以下|下面|这|它|他们)`)
	// Nor does one that sends the reader elsewhere.
	pointingPattern = lazy.Pattern(`(?i)\b(?:the following|as follows|(?:example|table|shown|described|see) (?:above|below)|for (?:more|further) (?:information|details)|` +
		`refer to|please see|such an?|at that point|in this (?:file|case|example)|this (?:section|chapter|page|document))\b`)
)

// passagesOf reads a reference's body. Each passage gets the topic that it was stored for.
func passagesOf(body, firstTopic string) []passage {
	var passages []passage
	at := passage{topic: firstTopic}
	var block []string
	uncited := 0
	flush := func(code bool) {
		text := strings.TrimSpace(strings.Join(block, ""))
		block = nil
		if citation := citationPattern().FindStringSubmatch(text); citation != nil {
			for ; uncited < len(passages); uncited++ {
				passages[uncited].link = citation[1]
			}
			return
		}
		if term := termPattern().FindStringSubmatch(text); term != nil && !code {
			at.term = linkPattern().ReplaceAllString(term[1], "$1")
			return
		}
		p := at
		if p.code, p.text = code, text; !code {
			p.text = quotable(text, at.term != "")
		}
		if text != "" {
			at.term = ""
		}
		if p.text != "" && p.section != "sources" && !strings.Contains(p.text, "[REMOVED") {
			passages = append(passages, p)
		}
	}
	for line := range markdown.Lines(body) {
		switch {
		case line.Code:
			if len(block) > 0 && !strings.ContainsAny(strings.TrimSpace(block[0])[:1], "`~") {
				flush(false)
			}
			if block = append(block, line.Text); !line.Open {
				flush(true)
			}
		case line.Level > 0:
			flush(false)
			uncited, at.term = len(passages), ""
			if dated := datedPattern().FindStringSubmatch(line.Heading); dated != nil {
				at = passage{topic: dated[1]}
			} else if name := strings.ToLower(line.Heading); line.Level <= 2 || slices.Contains(referenceSections(), name) {
				at.section, at.label = name, ""
			} else {
				at.label = line.Heading
			}
		case strings.Trim(line.Text, "> \n") == "":
			flush(false)
		default:
			if strings.HasPrefix(line.Text, "- ") || strings.HasPrefix(line.Text, "* ") {
				flush(false)
			}
			block = append(block, strings.TrimLeft(line.Text, "> "))
		}
	}
	flush(false)
	return passages
}

func referenceSections() []string {
	return []string{"overview", "key apis / patterns", "usage examples", "gotchas & limitations", "sources"}
}

// quotable returns a paragraph's first whole sentences, or "" if they would not stand alone.
func quotable(paragraph string, describesTerm bool) string {
	const shortest, enough, longest = 30, 160, 480
	text := leadPattern().ReplaceAllString(strings.Join(strings.Fields(linkPattern().ReplaceAllString(paragraph, "$1")), " "), "")
	if text == "" || text == library.NothingFound || strings.ContainsAny(text[:1], "|<[") {
		return ""
	}
	quote := ""
	for _, sentence := range notebook.Sentences(text) {
		last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(sentence, ")\"”*"))
		if len(quote) >= enough || len(quote)+len(sentence) > longest || !strings.ContainsRune(".!。！", last) || pointingPattern().MatchString(sentence) {
			break
		}
		if quote != "" && last < unicode.MaxASCII {
			quote += " "
		}
		quote += sentence
	}
	if len(quote) < shortest || !describesTerm && danglingPattern().MatchString(quote) {
		return ""
	}
	return quote
}
