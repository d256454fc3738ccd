// Package trust decides how far a source is trusted from its address alone:
// by the built-in lists, the user's settings, and a library's blocked and override
// lists. It makes no request; a domain's age is for the caller to look up.
package trust

import (
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/sanitize"
)

// Tier is a source's standing.
type Tier string

// The tiers, least trusted first.
const (
	Reject   Tier = "reject"
	HighRisk Tier = "high-risk"
	Caution  Tier = "caution"
	Normal   Tier = "normal"
	Trusted  Tier = "trusted"
)

func tiers() []Tier { return []Tier{Reject, HighRisk, Caution, Normal, Trusted} }

// ParseTier reads a tier's name, or its number from 1 to 3.
func ParseTier(name string) (Tier, error) {
	for i, tier := range tiers() {
		if strings.EqualFold(name, string(tier)) || i < 3 && name == string(rune('1'+i)) {
			return tier, nil
		}
	}
	return "", fmt.Errorf("unknown tier %q: use reject, high-risk, caution, normal or trusted", name)
}

// Floor is the least risk that text from such a source has.
func (t Tier) Floor() sanitize.Risk {
	switch t {
	case Reject, HighRisk:
		return sanitize.High
	case Caution:
		return sanitize.Medium
	}
	return sanitize.None
}

// Below reports whether t is trusted less than other.
func (t Tier) Below(other Tier) bool {
	return slices.Index(tiers(), t) < slices.Index(tiers(), other)
}

// Verdict is a source's tier and the reason for it.
type Verdict struct {
	Tier   Tier
	Reason string
	// Listed is set where a list or the address's form decided, so the domain's age is not needed.
	Listed bool
}
