package text

import (
	"fmt"
	"strings"
)

// Shorten cuts text to at most limit characters, the last of them "…".
func Shorten(text string, limit int) string {
	count, cut := 0, 0
	for at := range text {
		if count++; count == limit {
			cut = at
		} else if count > limit {
			return strings.TrimRight(text[:cut], " ") + "…"
		}
	}
	return text
}

// BytesPerToken is how every budget is measured.
const BytesPerToken = 4

// Tokens returns the size of text in tokens.
func Tokens(text string) int { return (len(text) + BytesPerToken - 1) / BytesPerToken }

// Megabytes writes a file's size. A small one is 0.1 MB, so that it does not look empty.
func Megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", max(0.1, float64(bytes)/(1<<20))) }
