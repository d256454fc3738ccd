package sanitize

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// nowhere is the offset of a finding that has no line.
	nowhere = -1
	// Findings go into front matter, so a rule lists only so many. Those that
	// count only where their passage is stored need more room than page-wide ones.
	maxRecords          = 200
	maxPageWideFindings = 10
)

// record is a finding before its line is known.
type record struct {
	rule   *rule
	risk   Risk
	action string
	offset int
	line   int    // where the offset is nowhere: its line in the source, if it has one
	trace  string // what it left in the text
}

// ledger collects a scan's findings.
type ledger struct {
	records []record
	counts  map[*rule]int
	risk    Risk
	// sourceLine is that of the hidden text being read.
	sourceLine int
}

// report records a match with its rule's own action and risk.
func (sc *scan) report(r *rule, offset int, trace string) {
	sc.record(record{rule: r, risk: r.risk, action: pastTense(r.Action), offset: offset, trace: trace})
}

func (sc *scan) record(r record) {
	if sc.counts == nil {
		sc.counts = map[*rule]int{}
	}
	if sc.counts[r.rule]++; sc.counts[r.rule] <= maxRecords || r.risk > sc.risk {
		if r.offset != nowhere {
			r.offset = sc.origin(r.offset)
		} else {
			r.line = sc.sourceLine
		}
		sc.records = append(sc.records, r)
	}
	sc.risk = max(sc.risk, r.risk)
}

func pastTense(action string) string {
	switch action {
	case "remove":
		return "removed"
	case "drop":
		return "dropped"
	case "keep":
		return "kept"
	case "label":
		return "labelled"
	}
	return strings.TrimSuffix(action, "e") + "ed"
}

// findings returns one finding for each rule and line, in the order of the text, and their traces.
func (sc *scan) findings() (findings []Finding, traces []string) {
	type place struct {
		rule *rule
		line int
	}
	slices.SortStableFunc(sc.records, func(a, b record) int { return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.line, b.line)) })
	seen, listed := map[place]int{}, map[*rule]int{}
	line, counted := 1, 0
	for _, r := range sc.records {
		f := Finding{Category: r.rule.Category, Rule: r.rule.ID, Line: r.line, Action: r.action, Risk: r.risk}
		if r.offset != nowhere {
			offset := min(r.offset, len(sc.original))
			line, counted = line+strings.Count(sc.original[counted:offset], "\n"), offset
			f.Line = line
		}
		if i, ok := seen[place{r.rule, f.Line}]; ok {
			findings[i].Risk = max(findings[i].Risk, f.Risk)
		} else if f.Risk > None && (listed[r.rule] < maxPageWideFindings || !f.PageWide() || f.Risk > r.rule.risk) {
			seen[place{r.rule, f.Line}] = len(findings)
			listed[r.rule]++
			findings, traces = append(findings, f), append(traces, r.trace)
		}
	}
	return findings, traces
}
