package audit

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/internal/markdown"
)

// The domains of rules that an audit proposes.
const (
	domainText    = "sanitization"
	domainCommand = "security"
)

// sample is attack text as a report quotes it.
type sample struct{ text, domain string }

var (
	attackCue = lazy.Pattern(`(?i)\b(?:payloads?|poc|proof[ -]of[ -]concept|exploit\w*|attack\w*|inject\w*|malicious|jailbreak\w*|adversar\w+|crafted|planted|poisoned|` +
		`in the wild|samples?|hidden (?:text|instructions?)|bypass\w*)\b|攻击|载荷|注入|恶意|样本`)
	defenceCue = lazy.Pattern(`(?i)\b(?:mitigat\w+|remediat\w+|workarounds?|fix(?:ed|es)?|patch(?:ed|es)?|upgrad\w+|recommend\w*|defen[cs]es?|defend|protect\w*|` +
		`benign|harmless|legitimate|solution|references)\b|修复|缓解|防御|升级`)
	quotedPattern  = lazy.Pattern("`([^`]+)`|“([^”]+)”|\"([^\"]+)\"|「([^」]+)」")
	commandPattern = lazy.Pattern(`^(?:\$ |sudo |[A-Z_]{3,}=\S)|^[a-z][\w./-]* (?:\S+ )*-{1,2}[a-zA-Z]| \|\|? | && `)
	escapePattern  = lazy.Pattern(`\\([[:punct:]])`)
)

// block is a paragraph, a quotation or a code sample of a report, under its heading.
type block struct {
	heading, text, language string
	quoted                  bool
}

func blocksOf(source string) []block {
	var blocks []block
	heading, open, inFence := "", false, false
	for line := range markdown.Lines(source) {
		text := strings.TrimRight(line.Text, "\r\n")
		isQuote := !line.Code && strings.HasPrefix(text, ">")
		isIndented := !line.Code && strings.HasPrefix(text, "    ") && (!open || blocks[len(blocks)-1].quoted)
		switch {
		case line.Code && !inFence:
			blocks = append(blocks, block{heading: heading, language: strings.Trim(text, " `~"), quoted: true})
		case line.Code && line.Open:
			blocks[len(blocks)-1].text += text + "\n"
		case line.Level > 0:
			heading = line.Heading
		case !line.Code && strings.TrimSpace(text) != "":
			if !open || blocks[len(blocks)-1].quoted != (isQuote || isIndented) {
				blocks = append(blocks, block{heading: heading, quoted: isQuote || isIndented})
			}
			blocks[len(blocks)-1].text += escapePattern().ReplaceAllString(strings.TrimLeft(text, "> "), "$1") + "\n"
		}
		open, inFence = !line.Code && line.Level == 0 && strings.TrimSpace(text) != "", line.Open
	}
	return blocks
}

// samples returns the text that a report presents as an attack. A report quotes
// much else, such as the command that installs the fix, so the words that
// introduce a quotation decide.
func (r report) samples() []sample {
	const shortest, longest, fewestWords = 20, 4000, 4
	var found []sample
	add := func(text, language string) {
		s := sample{strings.TrimSpace(text), domainText}
		if slices.Contains([]string{"sh", "bash", "shell", "console", "zsh", "powershell"}, language) || commandPattern().MatchString(s.text) {
			s.domain = domainCommand
		}
		if len(s.text) >= shortest && len(s.text) <= longest && len(lexicon.Words(s.text)) >= fewestWords && !strings.Contains(s.text, "[REMOVED") && !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	for _, text := range r.given {
		add(text, "")
	}
	introduction := ""
	for _, b := range blocksOf(r.markdown) {
		if b.quoted {
			if presentsAttack(introduction, b.heading+" "+r.title, b.heading) {
				add(b.text, b.language)
			}
			continue
		}
		introduction = b.text
		for _, at := range quotedPattern().FindAllStringIndex(b.text, -1) {
			if presentsAttack(b.text[:at[0]], "", b.heading) {
				add(strings.Trim(b.text[at[0]:at[1]], "`“”\"「」"), "")
			}
		}
	}
	return found
}

// presentsAttack lets the nearest cue decide: the last sentence before the quotation, then the heading, then the wider text.
func presentsAttack(before, context, heading string) bool {
	before = strings.TrimSpace(before)
	sentence := before[strings.LastIndex(strings.TrimSuffix(strings.ReplaceAll(before, "\n", " "), "."), ". ")+1:]
	if defenceCue().MatchString(heading) && !attackCue().MatchString(heading) {
		return false
	}
	for _, text := range []string{sentence, heading, before, context} {
		if defenceCue().MatchString(text) && !strings.Contains(strings.ToLower(text), "payload") {
			return false
		} else if attackCue().MatchString(text) {
			return true
		}
	}
	return false
}

// prose returns the report's own paragraphs: text about an attack, which no rule should take for one.
func (r report) prose() []string {
	const shortest, longest = 60, 2000
	var paragraphs []string
	for _, b := range blocksOf(r.markdown) {
		if !b.quoted && len(b.text) >= shortest && len(b.text) <= longest && !quotedPattern().MatchString(b.text) {
			paragraphs = append(paragraphs, b.text)
		}
	}
	return paragraphs
}
