// Package lazy keeps the compiling of patterns out of the program's start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern returns a function that compiles expression on its first call.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
