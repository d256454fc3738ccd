package compose

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/rules"
)

// part is one of the four sections of a reference that hold passages.
type part int

const (
	overviewPart part = iota
	apiPart
	examplePart
	gotchaPart
)

var (
	exampleHeadings = rules.ReferenceSigns("example headings")
	gotchaHeadings  = rules.ReferenceSigns("gotcha headings")
	noticeHeadings  = rules.ReferenceSigns("notice headings")
	warnings        = rules.ReferenceSigns("warnings")
	cautions        = rules.ReferenceSigns("cautions")
	mildCautions    = rules.ReferenceSigns("mild cautions")
)

// partOf says where a passage belongs, unless it is wanted for the Overview.
func partOf(hit rank.Hit) part {
	headings := strings.ToLower(strings.Join(hit.Headings[min(len(hit.Headings), max(1, len(hit.Headings)-2)):], "\n"))
	lower := strings.ToLower(hit.Text)
	switch {
	case hit.Lead > 0:
		return apiPart
	case exampleHeadings.CountIn(headings) > 0:
		return examplePart
	case isWarning(lower), gotchaHeadings.CountIn(headings) > 0:
		return gotchaPart
	case strings.Contains(lower, "```") && !strings.Contains(headings, "syn"): // a synopsis, or syntax
		return examplePart
	case 3*cautions.CountIn(lower)+mildCautions.CountIn(lower)-len(lower)/900 >= 3:
		return gotchaPart
	}
	return apiPart
}

// IsWarning reports whether a passage is set apart as a warning.
func IsWarning(text string) bool { return isWarning(strings.ToLower(text)) }

func isWarning(lower string) bool {
	opening := strings.TrimLeft(lower, ">*_[! \n")
	return slices.ContainsFunc(warnings.Words(), func(sign string) bool {
		rest, opens := strings.CutPrefix(opening, sign)
		return opens && !strings.HasPrefix(rest, " ")
	})
}

// isNotice reports whether a passage is in a section such as "License".
func isNotice(hit rank.Hit) bool {
	return len(hit.Headings) > 1 && noticeHeadings.Has(strings.ToLower(hit.Headings[len(hit.Headings)-1]))
}

// ForPhase returns how a calling phase tilts a ranking, or nil if it does not.
func ForPhase(phase string) func(*rank.Hit) (reason string, by float64) {
	if phase == "test" {
		phase = "verify"
	}
	signs := rules.ReferenceSigns(phase)
	if len(signs.Words()) == 0 {
		return nil
	}
	return func(hit *rank.Hit) (string, float64) {
		return "serves the phase", 1 + 0.12*float64(min(3, signs.CountIn(strings.ToLower(hit.Heading()+" "+hit.Text))))
	}
}
