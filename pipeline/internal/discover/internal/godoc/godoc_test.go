package godoc

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func module() fstest.MapFS {
	return fstest.MapFS{
		"pool/pool.go": {Data: []byte(`// Package pool lends a *Conn for <name>, as [Pool.Get] does.
//
// # Limits
//
//   - one at a time
package pool

import (
	"io"
)

// Pool lends.
type Pool[T any] struct {
	// Size is the most lent.
	Size int

	Log io.Writer
	idle []T
}

// Get borrows.
//
// Deprecated: wait instead.
func (p *Pool[T]) Get() T { return p.idle[0] }

// hidden is not for callers.
func hidden() {}
`)},
		"pool/gen.go":          {Data: []byte("//go:build ignore\n\n// Generator.\npackage main\n")},
		"pool/broken.go":       {Data: []byte("package pool\nfunc {")},
		"pool/example_test.go": {Data: []byte("package pool_test\n\nfunc ExamplePool_Get_twice() {\n\tprint(`a\n\tb`)\n\t// Output: a\n}\n")},
		"internal/x/x.go":      {Data: []byte("package x\n")},
	}
}

func TestRender(t *testing.T) {
	want := strings.ReplaceAll(`# Package example.com/pool {#pkg-overview}

Package pool lends a \*Conn for \<name>, as 'Pool.Get' does.

## Limits {#hdr-Limits}

- one at a time

## type Pool {#Pool}

'''go
type Pool[T any] struct {
	Size int
	Log  io.Writer
	// …
}
'''

Pool lends.

### field Pool.Size {#Pool.Size}

'''go
Size int
'''

Size is the most lent.

### method Pool.Get {#Pool.Get}

'''go
func (p *Pool[T]) Get() T
'''

Get borrows.

> **Warning:** Deprecated: wait instead.

Example (twice):

'''go
print('a
	b')
// Output: a
'''

`, "'", "`")
	if got, _, err := Render(module(), "pool", "example.com/pool", nil); got != want || err != nil {
		t.Errorf("got %v\n%s", err, got)
	}
	if _, _, err := Render(module(), ".", "example.com", nil); !errors.Is(err, ErrNoPackage) {
		t.Errorf("a folder without Go files gave %v", err)
	}
}

func TestPackages(t *testing.T) {
	if got := Packages(module()); !slices.Equal(got, []string{"pool"}) {
		t.Errorf("packages %q", got)
	}
}

func TestAMethodThatManyTypesEmbedIsShownOnce(t *testing.T) {
	got, _, _ := Render(fstest.MapFS{
		"a.go":      {Data: []byte("package a\ntype base int\n// Get gets.\nfunc (base) Get() {}\ntype A struct{ base }\ntype B struct{ base }\ntype C struct{ base }\nfunc (B) Own() {}\n")},
		"a_test.go": {Data: []byte("package a\nfunc ExampleB_Own() {}\n")},
	}, ".", "a", nil)
	if strings.Count(got, "Get gets.") != 1 || !strings.Contains(got, "method B.Get") {
		t.Errorf("got\n%s", got)
	}
}

func TestUsesAreCountedByFolder(t *testing.T) {
	caller := []byte("package x\nimport p \"m/pool/v2\"\nfunc f() { p.New().Get(); p.New().Get() }\n")
	files := fstest.MapFS{
		"pool/v2/a.go": {Data: []byte("package pool\ntype Pool int\nfunc New() Pool\nfunc (Pool) Get()\nfunc (Pool) Put()\ntype Rare int\nfunc (Rare) Get()\n")},
		"x/a.go":       {Data: caller}, "x/b.go": {Data: caller}, "y/a_test.go": {Data: caller}, "vendor/z/a.go": {Data: caller},
	}
	_, got, _ := Render(files, "pool/v2", "m/pool/v2", CountUses(files))
	if want := map[string]int{"": 2, "New": 2, "Pool": 2, "Pool.Get": 2, "Pool.Put": 0, "Rare": 0, "Rare.Get": 0}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestALongGroupsDocumentedMembersStandAlone(t *testing.T) {
	source := "package a\nvar (\n// ErrFull says " + strings.Repeat("no ", 200) + "\nErrFull = New(1)\nErrBare = New(2)\n)\n"
	got, _, _ := Render(fstest.MapFS{"a.go": {Data: []byte(source)}}, ".", "a", nil)
	if !strings.Contains(got, "## var ErrFull {#ErrFull}\n\n```go\nvar ErrFull = New(1)\n```\n\nErrFull says no") || !strings.Contains(got, "## var ErrBare") || strings.Count(got, "says no") != 1 {
		t.Errorf("got\n%s", got)
	}
}
