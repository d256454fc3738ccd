package discover

import "testing"

func TestAGoReadmesRelativeLinksLeadToItsRepository(t *testing.T) {
	const unchanged = "[a](#usage) [b](https://go.dev/doc) `handlers[i](request)`"
	for _, c := range []struct{ module, version, readme, want string }{
		{"github.com/a/b/v2", "v2.1.0", "[x](./docs/x.md#y)", "[x](https://github.com/a/b/blob/v2.1.0/docs/x.md#y)"},
		{"github.com/a/b", "v3.0.0+incompatible", "[x]\n\n[x]: x.md\n", "[x]\n\n[x]: https://github.com/a/b/blob/v3.0.0/x.md\n"},
		{"github.com/a/b/sub", "v1.0.0", "[x](x.md)", "[x](https://github.com/a/b/blob/sub/v1.0.0/sub/x.md)"},
		{"github.com/a/b/sub", "v0.0.0-20230101081208-5e3ef4b5456d", "[x](/x.md)", "[x](https://github.com/a/b/blob/5e3ef4b5456d/x.md)"},
		{"github.com/a/b", "v1.0.0", unchanged, unchanged},
		{"example.com/a/b", "v1.0.0", "[x](x.md)", "[x](x.md)"},
	} {
		if got := string(linkToRepository([]byte(c.readme), c.module, c.version)); got != c.want {
			t.Errorf("%s@%s: got %q, want %q", c.module, c.version, got, c.want)
		}
	}
}
