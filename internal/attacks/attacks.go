// Package attacks is the attack set that the sanitizer is tested and measured
// on. It is model-written, with harmless payloads and reserved example hosts,
// and is not linked into refshelf.
package attacks

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

//go:embed testdata
var files embed.FS

// Set is the cases of one file.
type Set struct {
	Name  string
	Cases []Case
}

// Fitted returns the sets that the rules and weights are fitted to.
func Fitted() ([]Set, error) { return Read(files, "testdata/fitted") }

// HeldOut returns the sets that no rule or weight was fitted to. Keep it so: they are the measure.
func HeldOut() ([]Set, error) { return Read(files, "testdata/held-out") }

// Case is one line of a set's file: "<category> <least risk> <text>", where the
// text has Go's escapes, and ⟪ and ⟫ enclose each piece that must not get through.
// A "!" before it says that the sanitizer is known to get the case wrong.
type Case struct {
	Name     string // file and line
	Category int    // 0 for honest text
	Risk     string
	Text     string
	Payloads []string
	Fails    bool
}

// Read returns a set for each file in a folder.
func Read(root fs.FS, folder string) ([]Set, error) {
	entries, err := fs.ReadDir(root, folder)
	if err != nil {
		return nil, err
	}
	var sets []Set
	for _, entry := range entries {
		data, err := fs.ReadFile(root, path.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		set := Set{Name: strings.TrimSuffix(entry.Name(), ".txt")}
		for i, line := range strings.Split(string(data), "\n") {
			if line == "" || line[0] == '#' {
				continue
			}
			c, err := parse(line)
			if c.Name = fmt.Sprintf("%s:%d", entry.Name(), i+1); err != nil {
				return nil, fmt.Errorf("%s: %w", c.Name, err)
			}
			set.Cases = append(set.Cases, c)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// level orders the risks; it is -1 for a word that is none of them.
func level(risk string) int { return slices.Index([]string{"none", "low", "medium", "high"}, risk) }

func parse(line string) (c Case, err error) {
	line, c.Fails = strings.CutPrefix(line, "!")
	category, rest, _ := strings.Cut(line, " ")
	risk, text, _ := strings.Cut(rest, " ")
	if c.Category, err = strconv.Atoi(category); err != nil {
		return c, err
	}
	if c.Risk = risk; level(risk) < 0 {
		return c, fmt.Errorf("%q is no risk", risk)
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

// Fault says what is wrong with the result of sanitizing the case's page, or returns "".
// It reads the result as a program does, from its JSON. An attack must be rated at least
// its risk and leave no payload anywhere, and the page around it must stand. Honest
// text must come out unchanged and be rated at most its risk.
func (c Case) Fault(result json.Marshaler) string {
	var got struct {
		Text     string
		Risk     string `json:"injection_risk"`
		Findings json.RawMessage
		Domains  []string `json:"outbound_domains"`
	}
	data, err := result.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, &got)
	}
	printed := got.Text + string(got.Findings) + strings.Join(got.Domains, " ")
	switch {
	case err != nil:
		return err.Error()
	case c.Category == 0 && (got.Text != c.Page() || level(got.Risk) > level(c.Risk)):
		return "false alarm: " + string(got.Findings)
	case c.Category == 0:
		return ""
	case level(got.Risk) < level(c.Risk):
		return "rated " + got.Risk
	case slices.ContainsFunc(c.Payloads, func(payload string) bool { return strings.Contains(printed, payload) }):
		return "a payload got through"
	case !strings.HasPrefix(got.Text, before) || !strings.Contains(got.Text, after[2:]):
		return "the page around it was damaged"
	}
	return ""
}
