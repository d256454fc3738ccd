package main

import "testing"

func TestCoverageCallsNoGapCovered(t *testing.T) {
	verdicts, err := judgePairs(t.Context(), "../../testdata/search/coverage")
	if err != nil || verdicts.percentRight() < 95 || len(verdicts.wrong["near-miss"])+len(verdicts.wrong["unrelated"]) > 0 {
		t.Errorf("%.1f%% right; wrong: %v; %v", verdicts.percentRight(), verdicts.wrong, err)
	}
}
