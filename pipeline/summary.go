package pipeline

import (
	"fmt"
	"strings"
)

// Summary sums a run up in words, as "(collected, 3 deferred)".
func (r Report) Summary() string {
	parts := []string{r.Result}
	if gaps := r.Count(StatusGap); gaps == 1 {
		parts[0] = "dry run: 1 topic to fetch"
	} else if gaps > 1 {
		parts[0] = fmt.Sprintf("dry run: %d topics to fetch", gaps)
	}
	for _, status := range []Status{StatusDeferred, StatusUnreachable, StatusSkipped, StatusNotFound, StatusRejected} {
		if count := r.Count(status); count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, status))
		}
	}
	if r.Result == ResultSufficient {
		return "references sufficient, skipping collection"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
