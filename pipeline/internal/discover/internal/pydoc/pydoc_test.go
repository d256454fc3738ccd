package pydoc

import (
	"strings"
	"testing"
)

func TestDocstringStyles(t *testing.T) {
	for text, want := range map[string]string{
		"See :class:'~a.B' and\n  ''c''.\n\n  >>> f()\n  1":                    "See 'a.B' and 'c'.\n\n'''pycon\n>>> f()\n1\n'''",
		"Use::\n\n      f(\n        1)\n  Done.":                               "Use:\n\n'''\nf(\n  1)\n'''\n\nDone.",
		"X.\n:param a=5: one\n    more\n:type a: int\n:raises E: if bad":       "X.\n\n- raises 'E': if bad|a|a=5|one more",
		"X.\n\nArgs:\n    a (int): one\n        more\n    **b: two\n\nEnd.":    "X.\n\nEnd.|a|a: int|one more|b|b|two",
		"X.\n\nParameters\n----------\na : int\n    One.\n\nNotes\n-----\nN.":  "X.\n\n# Notes\n\nN.|a|a: int|One.",
		"X.\n\n**Parameters:**\n\n* **a** - one\nmore.\n* **b** - two\n\nEnd.": "X.\n\nEnd.|a|a|one more.|b|b|two",
		"X.\n\n.. warning::\n    Slow.\n\n.. code-block:: sh\n\n    run":       "X.\n\n> **Warning:** Slow.\n\n'''sh\nrun\n'''",
		"X.\n\nExample:\n    '''python\n    # a\n    '''":                      "X.\n\nExample:\n\n'''python\n# a\n'''",
		"X.\n\n.. versionadded:: 2.1 Several may\n   be given.":                "X.\n\nAdded in version 2.1. Several may be given.",
		"X.\n\n.. deprecated:: 2.1\n   Use g.":                                 "X.\n\n> **Warning:** Deprecated since 2.1: Use g.",
		"X.\n\nname  size\n----------\na  1":                                   "X.\n\nname  size:\n\na 1",
		"See 'this <https://a.test/b>'_ and [that](https://a.test/c).":         "See [this](https://a.test/b) and [that](https://a.test/c).",
	} {
		doc, parameters := docstring(strings.ReplaceAll(text, "'", "`"))
		got := strings.TrimSpace(doc)
		for _, p := range parameters {
			got += "|" + p.Name + "|" + p.Signature + "|" + strings.TrimSpace(p.Doc)
		}
		if got != strings.ReplaceAll(want, "'", "`") {
			t.Errorf("%q:\ngot  %q\nwant %q", text, got, want)
		}
	}
}
