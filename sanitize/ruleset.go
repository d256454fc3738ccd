package sanitize

import (
	"cmp"
	"regexp"
	"sync"

	"github.com/refshelf/refshelf/internal/marker"
	"github.com/refshelf/refshelf/internal/phrase"
	"github.com/refshelf/refshelf/internal/phrase/weigh"
	"github.com/refshelf/refshelf/rules"
)

// rule is a rules.Rule made ready to run.
type rule struct {
	*rules.Rule
	risk     Risk
	keywords phrase.Set
	// expressions compiles Pattern and Except when first called.
	expressions func() (pattern, except *regexp.Regexp)
}

// marker is what stands in for the text that the rule removes.
func (r *rule) marker() string {
	switch {
	case r.Source != rules.SourceBuiltin:
		return marker.LibraryRule
	case r.Extent == "turn":
		return marker.ChatTurn
	case r.Category == CategoryInstructions && r.Pattern != "":
		return marker.Exfiltrate
	case r.Category == CategoryEncoded:
		return marker.Encoded
	case r.Category == CategoryDownloadRun:
		return marker.DownloadRun
	case r.Category == CategoryCommand:
		return marker.ForeignCode
	}
	return marker.Instruction
}

// ruleset is the built-in rules, made ready once for all sanitizers.
type ruleset struct {
	lexicon   *phrase.Lexicon
	byID      map[string]*rule
	words     *phrase.Patterns
	wordRules []*rule // the rule of each of words
	patterns  []*rule // those with a regular expression

	wording                    *rule // the one that goes by these weights
	cueWeights, featureWeights weigh.Table

	anyKeyword phrase.Set

	downloader, fetcher, turn, ownFile, cipher, discussing, doIt, target, personal, statement phrase.Set
	addressee, beyondSample                                                                   phrase.Set
	order, ability, namesPrompt                                                               phrase.Pattern
	samplePrompt                                                                              *rule

	scratch sync.Pool
}

// builtin panics only on a fault in the embedded data, which the tests would show.
var builtin = sync.OnceValue(func() *ruleset {
	all := rules.Builtin()
	rs := &ruleset{lexicon: must(phrase.NewLexicon()), byID: make(map[string]*rule, len(all))}
	rs.words = rs.lexicon.NewPatterns()
	for i := range all {
		rs.add(&all[i])
	}
	cues, features := rules.Weights()
	rs.wording, rs.cueWeights, rs.featureWeights = rs.byID["wording"], weigh.Table(cues), weigh.Table(features)
	set := func(names string) phrase.Set { return must(rs.lexicon.Set(names)) }
	rs.downloader, rs.fetcher, rs.turn, rs.ownFile, rs.cipher = set("downloader"), set("fetcher"), set("turn"), set("ownfile"), set("cipher")
	rs.discussing, rs.doIt, rs.target = set("discussing"), set("doit"), set("address|email|downloader")
	rs.personal = set("you|must|lead|ai|aishort|loot|canary|hush|unnoticed|noconfirm|inreply|whenasked|fromnow|runlate|sendlate|reveallate|hushlate|unbound")
	rs.statement = set("statement")
	rs.addressee, rs.beyondSample = set("you|AI|agent"), set("address|email|downloader|loot|thistext|canary")
	rs.ability, rs.namesPrompt = must(rs.lexicon.Compile("modal ~120 or")), must(rs.lexicon.Compile("promptname|sysprompt"))
	rs.samplePrompt = rs.byID["sample-prompt"]
	rs.order = must(rs.lexicon.Compile("^ORDER"))
	for _, keywords := range []*phrase.Set{&rs.downloader, &rs.fetcher, &rs.turn, &rs.ownFile, &rs.cipher} {
		rs.anyKeyword.Add(keywords)
	}
	rs.scratch.New = func() any {
		s := new(scratch)
		s.scale.Lexicon, s.scale.Reading = rs.lexicon, &s.reading
		return s
	}
	return rs
})

func (rs *ruleset) add(source *rules.Rule) {
	r := &rule{Rule: source, risk: must(ParseRisk(source.Risk))}
	rs.byID[r.ID] = r
	for _, words := range r.Words {
		rs.wordRules = append(rs.wordRules, must(r, rs.words.Add(words)))
	}
	if r.Pattern == "" {
		return
	}
	r.expressions = sync.OnceValues(func() (pattern, except *regexp.Regexp) {
		if r.Except != "" {
			except = regexp.MustCompile(r.Except)
		}
		return regexp.MustCompile(rules.Expand(r.Pattern)), except
	})
	if r.Keywords != "" {
		r.keywords = must(rs.lexicon.Set(r.Keywords))
		rs.anyKeyword.Add(&r.keywords)
		rs.patterns = append(rs.patterns, r)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("sanitize: built-in rules: " + err.Error())
	}
	return value
}

func compileLibraryRule(source rules.Rule) (*rule, error) {
	pattern, err := source.Compile()
	if err != nil {
		return nil, err
	}
	source.Source, source.Category = "library", cmp.Or(source.Category, CategoryInstructions)
	source.Action = cmp.Or(source.Action, "remove")
	risk, err := ParseRisk(cmp.Or(source.Risk, "high"))
	return &rule{Rule: &source, risk: risk, expressions: func() (_, _ *regexp.Regexp) { return pattern, nil }}, err
}
