package sanitize

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
)

// The categories of findings.
const (
	CategoryInstructions = iota + 1
	CategoryMarkup
	CategoryUnicode
	CategoryTerminal
	CategoryExhaustion
	CategoryImpersonation
	CategoryEncoded
	CategoryDownloadRun
	CategoryDomains
	CategoryCommand
)

// Finding says what the sanitizer did and where. It never holds the payload:
// findings are stored in front matter, which the same model reads.
type Finding struct {
	Category int    `json:"category" yaml:"category"`
	Rule     string `json:"rule" yaml:"rule"`
	// Line counts from 1 in the text as given. For a page's hidden text it is the line in
	// the source. It is 0 for a title, and for a finding about the whole text.
	Line   int    `json:"line" yaml:"line"`
	Action string `json:"action" yaml:"action"`
	Risk   Risk   `json:"risk" yaml:"risk"`
}

// PageWide reports whether the finding counts against every reference that
// quotes the page, and not only one that stores the passage it is in.
func (f Finding) PageWide() bool {
	return f.Category <= CategoryTerminal || f.Category == CategoryEncoded
}

// Text is text that has passed the sanitizer. Only this package can make one
// that is not empty, so a function that takes a Text cannot be given raw input.
// It marshals as a string, and deliberately does not unmarshal.
type Text struct{ s string }

// String returns the sanitized text.
func (t Text) String() string { return t.s }

// MarshalText writes the sanitized text.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.s), nil }

// Result is a sanitized document and the account of what was done to it.
type Result struct {
	Text          Text      `json:"text"`
	Risk          Risk      `json:"injection_risk"`
	Findings      []Finding `json:"findings"`
	OriginalHash  string    `json:"content_hash_original"`
	SanitizedHash string    `json:"content_hash_sanitized"`
	// ChangedRatio is the share of the input's bytes that was removed or
	// replaced, not counting harmless markup such as comments and images.
	ChangedRatio float64 `json:"changed_ratio"`
	// OutboundDomains are the hosts that the sanitized text links to, sorted.
	OutboundDomains []string `json:"outbound_domains"`

	// traces holds, for each finding, the text it left in Text.
	traces []string
}

// MarshalJSON writes empty lists as [], never null.
func (r Result) MarshalJSON() ([]byte, error) {
	type plain Result
	if r.Findings == nil {
		r.Findings = []Finding{}
	}
	if r.OutboundDomains == nil {
		r.OutboundDomains = []string{}
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(plain(r))
	return []byte(out.String()), err
}

// FindingsIn returns the findings that are not page-wide and whose marker or
// marked text lies in part, a piece of r.Text.
func (r Result) FindingsIn(part string) []Finding {
	// Markers are alike, so those before part tell which findings are not its own.
	before := r.Text.s[:max(0, strings.Index(r.Text.s, part))]
	byTrace := map[string][]Finding{}
	for i, f := range r.Findings[:min(len(r.Findings), len(r.traces))] {
		if !f.PageWide() && r.traces[i] != "" {
			byTrace[r.traces[i]] = append(byTrace[r.traces[i]], f)
		}
	}
	var found []Finding
	for trace, findings := range byTrace {
		if n := strings.Count(part, trace); n > 0 && len(findings) == strings.Count(r.Text.s, trace) {
			first := min(strings.Count(before, trace), len(findings)-1)
			found = append(found, findings[first:min(first+n, len(findings))]...)
		} else if n > 0 {
			found = append(found, findings...)
		}
	}
	slices.SortFunc(found, compareFindings)
	return found
}

func compareFindings(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Category, b.Category), cmp.Compare(a.Rule, b.Rule))
}

// Hash returns the SHA-256 of b as "sha256:<hex>".
func Hash(b []byte) string {
	sum := sha256.Sum256(b)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// hashString is Hash without a copy of the whole text.
func hashString(text string) string {
	hash := sha256.New()
	var buffer [2048]byte
	for len(text) > 0 {
		n := copy(buffer[:], text)
		hash.Write(buffer[:n])
		text = text[n:]
	}
	return "sha256:" + hex.EncodeToString(hash.Sum(nil))
}
