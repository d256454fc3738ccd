package manpage

import (
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		".TH X 1\n.SH \"SEE ALSO\"\n.BR ls (1), \\\" comment\nand \\fImore\\fP\\&.":             "## SEE ALSO {#SEE_ALSO}\n\n'ls'(1), and more.",
		".TP\n\\fB\\-a\\fR\n.TQ\n.BI \\-\\-all= WHEN\nShow <all> \\(em *all*.":                  "**'-a', '--all=WHEN'**\n\nShow \\<all> — \\*all\\*.",
		".PP\n\\-\\-force\n.RS 4\nDo it.\n.RE":                                                  "**'--force'**\n\nDo it.",
		".TP\n-a\nAll.\n.RS\n.PP\nMore.\n.RE\n.PP\nAfter.":                                      "**'-a'**\n\nAll.\n\nMore.\n\n***\n\nAfter.",
		".IP \\(bu 2\nOne\n.IP 2.\nTwo":                                                         "- One\n\n2. Two",
		".if n \\{\\\n.RS 4\n.\\}\n.nf\n  a \\e\n\n    \\fBb\\fR\n.fi":                          "'''\na \\\n\n  b\n'''",
		".de XX\nnot text\n..\n.ie t \\{\\\ntroff\n.\\}\n.el nroff\n.ds W word\n\\*W\\s-1s\\s0": "nroff words",
		".if \\n[.g] \\{\\\n.  am URL\n.    ad l\n.  .\n.\\}\n.URL https://a.test Site .":       "Site (https://a.test).",
		".TS\ntab(:);\nl l.\nA:B\n_\nT{\n.B x\ny\nT}:a|b\n.TE":                                  "| A | B |\n|---|---|\n| x y | a\\|b |",
		".Nm zorb\n.Op Fl p Ar port\n.Pp\n.Nm\nreads\n.Xr zorbrc 5 ,\n.Dq Li a b .":             "'zorb' ['-p' port]\n\n'zorb' reads 'zorbrc(5)', \"'a' 'b'\".",
		".Bl -tag\n.It Fl Fl to Ns = Ns Ar host\nWhere.\n.El\n.Dl zorb -x":                      "**'--to=host'**\n\nWhere.\n\n***\n\n'''\nzorb -x\n'''",
	} {
		got := strings.TrimSpace(strings.TrimPrefix(Markdown("x", source), "# x"))
		if want = strings.ReplaceAll(want, "'", "`"); got != want {
			t.Errorf("%q:\ngot  %q\nwant %q", source, got, want)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add(".SH A\n.TP\n.BR a \"b\"\n\\f(CB\\*[x]\\h'1'\\s12\\c\n.TS\nl.\nT{\n.if n \\{\\\n.Bl\n.It Xo\n.Op Fn a b Oc .\n.Fo a\n.Fa b\n")
	f.Fuzz(func(t *testing.T, source string) {
		if got := Markdown("x", source); !strings.HasPrefix(got, "# x\n") || strings.ContainsAny(got, literalOn+literalOff) {
			t.Errorf("got %q", got)
		}
	})
}
