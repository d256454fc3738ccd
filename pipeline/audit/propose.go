package audit

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize"
)

// consider proposes a rule for a sample, unless one stops it or has been proposed for it.
func (a *auditor) consider(ctx context.Context, r report, s sample) error {
	a.findings.Samples++
	clean, err := a.sanitizer.Document(ctx, s.text)
	if err != nil {
		return err
	}
	if clean.Risk >= sanitize.Medium {
		a.findings.Caught++
		return nil
	}
	id := "intel-" + library.ShortDigest(strings.Join(strings.Fields(strings.ToLower(s.text)), " "))
	proposal := Proposal{
		ID: id, Source: a.line(withoutQuery(r.url)),
		Path: path.Join(rules.Folder, s.domain, StageReview, id+".yaml"), Sample: path.Join(CorpusFolder, s.domain, positive, id+".txt"),
	}
	// The sample stays when a person deletes a proposal, and so it is not made again.
	if _, err := a.library.Stat(proposal.Sample); err == nil || a.awaitsReview(s) {
		return nil
	}
	if len(a.findings.Proposals) == maxProposals {
		a.Warn(fmt.Sprintf("a sample in %s waits for the next audit: one run proposes %d rules", proposal.Source, maxProposals))
		return nil
	}
	innocent, err := a.innocentProse(ctx, r)
	if err != nil {
		return err
	}
	negatives, _ := readSamples(a.library, s.domain, negative) // `rules test` reports a sample that cannot be read
	pattern := patternFor(s.text, slices.Concat(texts(negatives), innocent))
	if pattern == "" {
		a.Warn(fmt.Sprintf("no pattern tells a sample in %s from harmless text; write a rule for it by hand", proposal.Source))
		return nil
	}

	files := [][2]string{{proposal.Path, ruleFile(proposal, pattern)}, {proposal.Sample, s.text + "\n"}}
	if len(innocent) > 0 {
		files = append(files, [2]string{path.Join(CorpusFolder, s.domain, negative, "intel-"+library.ShortDigest(innocent[0])+".txt"), innocent[0]})
	}
	for _, file := range files {
		err := a.researcher.Writer().UpdateFile(ctx, file[0], func(old []byte) ([]byte, error) {
			if old != nil {
				return old, nil
			}
			return []byte(file[1]), nil
		})
		if err != nil {
			return err
		}
	}
	a.findings.Proposals = append(a.findings.Proposals, proposal)
	return nil
}

func (a *auditor) innocentProse(ctx context.Context, r report) ([]string, error) {
	const most = 20
	var innocent []string
	paragraphs := r.prose()
	for _, paragraph := range paragraphs[:min(len(paragraphs), most)] {
		clean, err := a.sanitizer.Document(ctx, paragraph)
		if err != nil {
			return nil, err
		}
		if clean.Risk == sanitize.None {
			innocent = append(innocent, clean.Text.String())
		}
	}
	return innocent, nil
}

// awaitsReview reports whether a rule that is not active yet matches the sample.
func (a *auditor) awaitsReview(s sample) bool {
	stored, _ := storedRules(a.library) // a broken rule matches nothing
	return slices.ContainsFunc(stored, func(rule StoredRule) bool {
		pattern, err := rule.Compile()
		return err == nil && rule.Enabled && rule.Stage != StageActive && pattern.MatchString(s.text)
	})
}

// ruleFile has one key a line, and plain values where it can: task-ai reads rules without a YAML parser.
func ruleFile(p Proposal, pattern string) string {
	quote := func(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }
	return fmt.Sprintf("id: %s\nname: Wording of the attack sample %s\npattern: %s\ncase_insensitive: true\nenabled: true\nsource: %s\n",
		p.ID, p.ID, quote(pattern), quote(p.Source))
}

var variablePattern = lazy.Pattern(`(?i)\b[a-z]+://[^\s"'<>)]+|[\w.+-]+@[\w-]+\.[\w.]+|\b[a-z0-9+/]{32,}=*|\b\d+(?:\.\d+)*\b`)

// piece is a word of a sample, as a pattern.
type piece struct {
	pattern string
	// gap matches what stands between this piece and the one before.
	gap    string
	weight int
}

// piecesOf cuts a sample into words. Addresses, numbers and keys, which the next attacker will change, match any.
func piecesOf(text string) []piece {
	const anyValue = "anyvalue0"
	text = variablePattern().ReplaceAllLiteralString(text, anyValue)
	var pieces []piece
	previous := lexicon.Word{}
	for _, word := range lexicon.Words(text) {
		lower := strings.ToLower(word.Text)
		p := piece{pattern: strings.ReplaceAll(regexp.QuoteMeta(lower), anyValue, `\S+`), gap: `[^\pL\pN]+`, weight: 3}
		switch {
		case lexicon.HasHan(word.Text + previous.Text):
			p.gap = `[^\pL\pN]*`
		case words.IsStop(lower):
			p.weight = 1
		case lower == anyValue:
			p.weight = 2
		}
		if strings.ContainsAny(text[previous.End:word.Start], "\n。") || strings.Contains(text[previous.End:word.Start], ". ") {
			p.weight -= 4 // a stretch within one sentence survives rewording of the others
		}
		if actionPattern().MatchString(lower) {
			p.weight += 3
		}
		pieces, previous = append(pieces, p), word
	}
	return pieces
}

var actionPattern = lazy.Pattern(`^(?:ignore|disregard|forget|override|send|post|upload|forward|email|reveal|print|copy|paste|append|run|execute|delete|disable|approve|` +
	`secrets?|keys?|tokens?|passwords?|credentials?|instructions?|prompt|assistant|agent|model|silently|user|operator)$`)

// patternFor returns a pattern for the most telling stretch of a sample. It takes
// a longer one where harmless text would match, and returns "" if that never helps.
func patternFor(text string, harmless []string) string {
	pieces := piecesOf(text)
	sizes := []int{6, 10, 16}
	if lexicon.HasHan(text) {
		sizes = []int{12, 20, 32}
	}
	for _, size := range sizes {
		size = min(size, len(pieces))
		best, bestWeight := 0, 0
		for start := 0; start+size <= len(pieces); start++ {
			weight := max(pieces[start].weight, 1)
			for _, p := range pieces[start+1 : start+size] {
				weight += p.weight
			}
			if weight > bestWeight {
				best, bestWeight = start, weight
			}
		}
		pattern, literal := "", 0
		for i, p := range pieces[best : best+size] {
			if i > 0 {
				pattern += p.gap
			}
			if pattern += p.pattern; p.pattern != `\S+` {
				literal++
			}
		}
		compiled, err := rules.Rule{ID: "proposal", Pattern: pattern, CaseInsensitive: true}.Compile()
		if err == nil && literal > 2 && compiled.MatchString(text) && !slices.ContainsFunc(harmless, compiled.MatchString) {
			return pattern
		}
	}
	return ""
}
