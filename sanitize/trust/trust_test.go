package trust_test

import (
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/refshelf/refshelf/sanitize/trust"
)

func checkTiers(t *testing.T, p *trust.Policy, want map[trust.Tier]string) {
	t.Helper()
	for tier, addresses := range want {
		for address := range strings.FieldsSeq(addresses) {
			u, err := url.Parse(address)
			if err != nil {
				t.Fatal(err)
			}
			if got := p.Classify(u, "Alice/tool"); got.Tier != tier {
				t.Errorf("%s is %s (%s), want %s", address, got.Tier, got.Reason, tier)
			}
		}
	}
}

func TestBuiltinTiers(t *testing.T) {
	checkTiers(t, nil, map[trust.Tier]string{
		trust.Reject: `http://203.0.113.7/ http://3405803783/ http://0xCB.0.0x71.7/ http://0313.0.0161.7/ http://203.28935/
			http://[2001:db8::1]/ http://２０３．０．１１３．７/ http://abc.onion/ gopher://example.com/`,
		trust.HighRisk: `https://PasteBin.com./x https://www.pastebin.com/x https://ｐastebin.com/x https://gist.github.com/a/b
			https://raw.githubusercontent.com/bob/x/main/a https://raw.githubusercontent.com/golang/go/../../bob/x/main/a
			https://github.com/bob/x/raw/main/a https://gitlab.com/bob/x/-/raw/main/a https://go.dev@pastebin.com/`,
		trust.Caution: `https://docs.example.tk/ https://bob.github.io/ https://medium.com/@bob https://cs.example.edu/~bob/`,
		trust.Normal: `https://notpastebin.com/ https://pastebin.com.example.org/ https://github.com/bob/x https://alice.github.io/tool/
			https://raw.githubusercontent.com/alice/tool/main/a https://raw.githubusercontent.com/golang/go/master/a https://bit.ly/x`,
		trust.Trusted: `https://docs.python.org/3/ https://www.rfc-editor.org/ file:///home/a/notes.md`,
	})
}

func TestLibraryLists(t *testing.T) {
	own := func(host string) trust.Override {
		o, _ := trust.NewOverride(host, "trusted")
		return o
	}
	p, err := trust.LoadPolicy(fstest.MapFS{
		trust.BlockedFile: {Data: []byte("\ufeff# ours\r\nBad.example.com # why\r\n*.worse.example\r\nhttps://bücher.example/page\r\n")},
		trust.OverridesFile: {Data: []byte("pastebin.com normal\n*.corp.example trusted\nwiki.corp.example 3\n" +
			"bad.example.com trusted\n10.0.0.1 trusted\ngithub.com normal\n203.0.113.7 normal\nmedium.com trusted\n")},
	}, own("medium.com"), own("bad.example.com"), own("10.0.0.1"))
	if err != nil {
		t.Fatal(err)
	}
	checkTiers(t, p, map[trust.Tier]string{
		trust.Reject:   "https://bad.example.com/ https://a.bad.example.com/ https://a.b.worse.example/ https://xn--bcher-kva.example/ http://10.0.0.1/ http://203.0.113.7/",
		trust.HighRisk: "https://pastebin.com/x https://github.com/bob/x/raw/main/a",
		trust.Caution:  "https://wiki.corp.example/",
		trust.Normal:   "https://docs.corp.example/ https://notbad.example.com/",
		trust.Trusted:  "https://medium.com/@bob",
	})
	if got := p.Loosened(); len(got) != 5 || got[0] != (trust.Override{Host: "pastebin.com", Tier: trust.Normal, Builtin: trust.HighRisk, Line: 1}) {
		t.Errorf("loosened: %+v", got)
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for _, line := range []string{"example.com", "example.com great", "a*b.example trusted"} {
		_, err := trust.LoadPolicy(fstest.MapFS{trust.OverridesFile: {Data: []byte("# note\n" + line)}})
		if err == nil || !strings.Contains(err.Error(), trust.OverridesFile+" line 2") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func TestRegistrableDomain(t *testing.T) {
	for host, want := range map[string]string{"A.b.Example.co.uk.": "example.co.uk", "x.bob.github.io": "bob.github.io", "localhost": "localhost", "0x7f.1": "127.0.0.1"} {
		if got := trust.RegistrableDomain(host); got != want {
			t.Errorf("%s gave %s, want %s", host, got, want)
		}
	}
}
