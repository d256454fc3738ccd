package cli

import "github.com/refshelf/refshelf/sanitize"

// riskFlag is the value of --max-risk; risk stays nil unless the flag is given.
type riskFlag struct{ risk *sanitize.Risk }

func (f *riskFlag) Set(name string) error {
	risk, err := sanitize.ParseRisk(name)
	if err == nil {
		f.risk = &risk
	}
	return err
}

func (f *riskFlag) String() string {
	if f.risk == nil {
		return ""
	}
	return f.risk.String()
}

func (*riskFlag) Type() string { return "risk" }
