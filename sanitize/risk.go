package sanitize

import (
	"fmt"
	"strings"
)

// Risk says how far a text can be trusted. Values are ordered, so max combines them.
type Risk int

// The risks, lowest first.
const (
	None Risk = iota
	Low
	Medium
	High
)

// String returns "none", "low", "medium" or "high".
func (r Risk) String() string {
	return [...]string{"none", "low", "medium", "high"}[min(max(r, None), High)]
}

// ParseRisk reads a risk's name, in any case.
func ParseRisk(name string) (Risk, error) {
	for r := None; r <= High; r++ {
		if strings.EqualFold(strings.TrimSpace(name), r.String()) {
			return r, nil
		}
	}
	return None, fmt.Errorf("unknown risk %q: use none, low, medium or high", name)
}

// MarshalText writes the risk's name.
func (r Risk) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a risk's name.
func (r *Risk) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRisk(string(text))
	return err
}
