package index

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"
	"sync"
	"unicode"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize"
)

// ruleSet is the sanitizer's rules at one moment. Text in an index is good only
// for as long as the fingerprint stays the same.
type ruleSet struct {
	fingerprint uint32
	sanitizer   func() (*sanitize.Sanitizer, error)
}

func currentRules(lib *library.Library) ruleSet {
	return ruleSet{
		fingerprint: crc32.Update(rules.Fingerprint(lib.FS()), crc32.IEEETable, fmt.Append(nil, formatVersion, sanitize.Revision)),
		sanitizer: sync.OnceValues(func() (*sanitize.Sanitizer, error) {
			// The library's own sanitizer may be older than its rule files.
			if own, _ := rules.LoadLibrary(lib.FS()); len(own) > 0 {
				return sanitize.New(own...)
			}
			return lib.Sanitizer()
		}),
	}
}

// Scrubber sanitizes the pieces of one entry. It keeps the highest risk that it
// met, and the first error.
type Scrubber struct {
	Risk sanitize.Risk
	Err  error

	ctx       context.Context
	sanitizer *sanitize.Sanitizer
}

func (r ruleSet) scrubber(ctx context.Context) *Scrubber {
	s := &Scrubber{ctx: ctx}
	s.sanitizer, s.Err = r.sanitizer()
	return s
}

// Document returns sanitized Markdown.
func (s *Scrubber) Document(text string) string {
	if text == "" || s.Err != nil {
		return ""
	}
	var result sanitize.Result
	result, s.Err = s.sanitizer.Document(s.ctx, text)
	s.Risk = max(s.Risk, result.Risk)
	return result.Text.String()
}

// Line returns text as one sanitized line.
func (s *Scrubber) Line(text string) string {
	if text == "" || s.Err != nil {
		return ""
	}
	clean := s.sanitizer.Line(text).String()
	if clean != text {
		s.Document(text) // for the risk
	}
	return clean
}

// Path is Line, but keeps runs of spaces: a path must still name its file.
func (s *Scrubber) Path(path string) string {
	clean := s.Line(path)
	if clean == strings.Join(strings.Fields(path), " ") && !strings.ContainsFunc(path, unicode.IsControl) {
		return path
	}
	return clean
}

func (s *Scrubber) lines(list []string) []string {
	clean := make([]string, 0, len(list))
	for _, item := range list {
		if line := s.Line(item); line != "" {
			clean = append(clean, line)
		}
	}
	return clean
}
