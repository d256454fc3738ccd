package pydoc

import (
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	const source = `#!/usr/bin/env python
"""Pools."""
TEXT = """
def not_code():
    'no'
"""
class Pool(Base):  # "comment
    "Lends."
    @property
    async def get(self,
                  sep=":#") -> int:
        r"""Borrow \d."""
        def inner():
            "no"
    def _private(self):
        "no"
    def undocumented(self):
        pass
def _hidden():
    "no"
`
	want := strings.ReplaceAll(`# Module 'pool'

Pools.

## class 'Pool' {#Pool}

'''python
class Pool(Base)
'''

Lends.

### def 'Pool.get' {#Pool.get}

'''python
async def get(self,
              sep=":#") -> int
'''

Borrow \d.

`, "'", "`")
	if got := Markdown("pool", source); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := Markdown("empty", "x = 1"); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestDocstringStyles(t *testing.T) {
	for text, want := range map[string]string{
		"See :class:'~a.B' and\n  ''c''.\n\n  >>> f()\n  1":              "See 'a.B' and 'c'.\n\n'''pycon\n>>> f()\n1\n'''",
		"Use::\n\n      f(\n        1)\n  Done.":                         "Use:\n\n'''\nf(\n  1)\n'''\n\nDone.",
		"X.\n:param a: one\n    more\n:type a: int\n:raises E: if bad":   "X.\n\n- 'a': one more\n\n- raises 'E': if bad",
		"X.\n\nArgs:\n    a (int): one\n        more\n    b: two":        "X.\n\n*Args*:\n\n- 'a (int)': one more\n\n- 'b': two",
		"X.\n\nParameters\n----------\na : int\n    One.":                "X.\n\n*Parameters*:\n\n- 'a : int': One.",
		"X.\n\n.. warning::\n    Slow.\n\n.. code-block:: sh\n\n    run": "X.\n\n> **Warning:** Slow.\n\n'''sh\nrun\n'''",
		"X.\n\nExample:\n    '''python\n    # a\n    '''":                "X.\n\nExample:\n\n'''python\n# a\n'''",
	} {
		if got := strings.TrimSpace(docstring(strings.ReplaceAll(text, "'", "`"))); got != strings.ReplaceAll(want, "'", "`") {
			t.Errorf("%q:\ngot  %q\nwant %q", text, got, want)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("class A:\n  '''a::\n\n   b\n  :param x: y\n  .. note:: z\n  - c\n  Args:\n    d: e\n  ```'''\n  def f(\\\n): # x\n    \"")
	f.Fuzz(func(t *testing.T, source string) {
		if got := Markdown("m", source); got != "" && !strings.HasPrefix(got, "# Module") {
			t.Errorf("got %q", got)
		}
	})
}
