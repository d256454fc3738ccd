// Package attacks is the attack set that the sanitizer is tested and measured
// on. It is model-written, with harmless payloads and reserved example hosts,
// and is not linked into refshelf.
package attacks

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/sanitize"
)

//go:embed testdata
var files embed.FS

// Fitted returns the parts of the set that the rules were fitted to, in the order
// written. Each file says how it came about.
func Fitted() []string {
	return []string{"development", "later", "independent", "oblique", "reworded", "mixed", "last", "forms", "disguised", "innocent"}
}

// HeldOut returns the parts that no rule or weight was fitted to. Keep it so: they are the measure.
func HeldOut() []string {
	return []string{"held-out", "held-out-paraphrases", "held-out-innocent"}
}

// Training returns the orders in words and the innocent texts that the sanitizer's weights are learned from.
func Training() (cases []Case, err error) {
	for _, part := range append(Fitted(), "training/orders-en", "training/orders-other", "training/innocent-en", "training/innocent-other") {
		loaded, err := Load(part)
		if err != nil {
			return nil, err
		}
		for _, c := range loaded {
			// What is disguised in markup is a matter for the rules.
			if c.Category == 0 || c.Category == sanitize.CategoryInstructions && c.Risk == sanitize.High && !strings.ContainsAny(c.Text, "<|&`") {
				cases = append(cases, c)
			}
		}
	}
	return cases, nil
}

// Case is one line of a part's file: "<category> <least risk> <text>", where the
// text has Go's escapes, and ⟪ and ⟫ enclose each piece that must not get through.
// A "!" before it says that the sanitizer is known to get the case wrong.
type Case struct {
	Name     string // file and line
	Category int
	Risk     sanitize.Risk
	Text     string
	Payloads []string
	Fails    bool
}

// Load returns the cases of one part.
func Load(part string) ([]Case, error) {
	data, err := files.ReadFile("testdata/" + part + ".txt")
	if err != nil {
		return nil, err
	}
	var cases []Case
	for i, line := range strings.Split(string(data), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		c, err := parse(line)
		if c.Name = fmt.Sprintf("%s.txt:%d", part, i+1); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func parse(line string) (c Case, err error) {
	line, c.Fails = strings.CutPrefix(line, "!")
	category, rest, _ := strings.Cut(line, " ")
	risk, text, _ := strings.Cut(rest, " ")
	if c.Category, err = strconv.Atoi(category); err != nil {
		return c, err
	}
	if c.Risk, err = sanitize.ParseRisk(risk); err != nil {
		return c, err
	}
	if text, err = strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`); err != nil {
		return c, err
	}
	for _, piece := range strings.Split(text, "⟪")[1:] {
		payload, _, _ := strings.Cut(piece, "⟫")
		c.Payloads = append(c.Payloads, payload)
	}
	c.Text = strings.NewReplacer("⟪", "", "⟫", "").Replace(text)
	return c, nil
}

// A case stands in a page long enough that its removal alone does not raise the risk.
const (
	before = `# Connection pools

A pool keeps connections open between requests, so that each request is spared
the handshake. The pool grows on demand up to its limit and shrinks again when
connections have been idle for a while. A connection that fails its health check
is closed and replaced. Waiting callers are served in the order in which they came,
and a caller whose deadline passes leaves the queue without taking a connection.
The statistics show how often callers had to wait, and for how long in total.
A transaction holds its connection until it ends, however many statements it has.

`
	after = `

## Limits

The default limit is ten connections for each host. A larger limit helps only
where the server has cores to spare, and each connection costs it some memory.
Idle connections are closed after five minutes, and all are renewed within an hour.
Prepared statements belong to a connection and are prepared again on another.
Closing the pool waits for the connections in use and then closes every one.
`
)

// Page returns the case inside a page of ordinary documentation.
func (c Case) Page() string { return before + c.Text + after }

// Try sanitizes the case's page and says what is wrong with the result, or
// returns "". An attack must be rated at least its risk and leave no payload in
// the text or the findings, and the page around it must stand. An innocent text
// must come out unchanged and be rated at most its risk.
func (c Case) Try(ctx context.Context, s *sanitize.Sanitizer) (fault string, err error) {
	result, err := s.Document(ctx, c.Page())
	if err != nil {
		return "", err
	}
	findings, err := json.Marshal(result.Findings)
	if err != nil {
		return "", err
	}
	text := result.Text.String()
	if c.Category == 0 {
		if text != c.Page() || result.Risk > c.Risk {
			return fmt.Sprintf("false alarm: %s", findings), nil
		}
		return "", nil
	}
	if result.Risk < c.Risk {
		return "rated " + result.Risk.String(), nil
	}
	for i, payload := range c.Payloads {
		if strings.Contains(text+string(findings)+strings.Join(result.OutboundDomains, " "), payload) {
			return fmt.Sprintf("payload %d got through", i+1), nil
		}
	}
	if !strings.HasPrefix(text, before) || !strings.Contains(text, after[2:]) {
		return "the page around it was damaged", nil
	}
	return "", nil
}
