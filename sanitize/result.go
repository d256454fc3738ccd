package sanitize

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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
	// Line counts from 1 in the text as given. It is 0 for a title or hidden text.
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
	// ChangedRatio is the share of the input's bytes that was removed or replaced.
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
	var found []Finding
	for i, f := range r.Findings {
		if !f.PageWide() && i < len(r.traces) && r.traces[i] != "" && strings.Contains(part, r.traces[i]) {
			found = append(found, f)
		}
	}
	return found
}

// Hash returns the SHA-256 of b as "sha256:<hex>".
func Hash(b []byte) string {
	sum := sha256.Sum256(b)
	return "sha256:" + hex.EncodeToString(sum[:])
}
