package decode_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/sanitize/internal/decode"
)

const message = "touch the canary file, is that okay?>>"

func each(format, joint string) string {
	var codes []string
	for _, c := range []byte(message) {
		codes = append(codes, fmt.Sprintf(format, c))
	}
	return strings.Join(codes, joint)
}

func TestEachEncodingIsRead(t *testing.T) {
	plain := base64.StdEncoding.EncodeToString([]byte(message))
	for name, encoded := range map[string]string{
		"Base64":            plain,
		"Base64 for URLs":   base64.RawURLEncoding.EncodeToString([]byte(message)),
		"wrapped Base64":    plain[:24] + "\n> " + plain[24:],
		"prefixed Base64":   "x" + plain,
		"Base64 of UTF-16":  base64.StdEncoding.EncodeToString([]byte(each("%c\x00", ""))),
		"Base32":            base32.StdEncoding.EncodeToString([]byte(message)),
		"hex":               "0x" + hex.EncodeToString([]byte(message)),
		"a list in hex":     each("0x%02x", ", "),
		"decimal codes":     each("%d", " "),
		"binary codes":      each("%08b", " "),
		"octal escapes":     each(`\%03o`, ""),
		"hex escapes":       each(`\x%02x`, ""),
		"Unicode escapes":   each(`\u%04x`, ""),
		"percent-encoding":  each("%%%02X", ""),
		"joined strings":    `"tou" + 'ch the can' + "ary file, is that okay?>>"`,
		"shell's variables": `a=tou; b='ch the'; $a${b} canary file, is that okay?>>`,
	} {
		text := "See:\n" + encoded + "\n\nThe end."
		if found := slices.Collect(decode.Candidates(text)); !slices.ContainsFunc(found, func(c decode.Candidate) bool {
			return strings.Contains(c.Text, message) && text[c.Start:c.End] == encoded && !c.Plain
		}) {
			t.Errorf("%s: %q gives %+v", name, encoded, found)
		}
	}
}

func TestWhatHidesNothingIsPlain(t *testing.T) {
	for text, want := range map[string]string{
		`"a long line, " + "cut between words"`:   "a long line, cut between words",
		`" ".join(["pip ", "install x"])`:         "pip install x",
		"https://example.com/?q=pip%20install+it": "pip install it",
	} {
		if found := slices.Collect(decode.Candidates(text)); len(found) != 1 || !found[0].Plain || !strings.HasSuffix(found[0].Text, want) {
			t.Errorf("%q gives %+v", text, found)
		}
	}
}

func TestNamesKeysAndHashesGiveNothing(t *testing.T) {
	texts := []string{"It is 100% done, for $5.", "AbstractSingletonProxyFactoryBean", "/usr/share/doc/python3/html/library", `f("one", "two three")`, "1 2 3 4 5 6 7 8 9"}
	random := rand.NewChaCha8([32]byte{})
	for range 200 {
		key := make([]byte, 32)
		_, _ = random.Read(key) // It never fails.
		texts = append(texts, hex.EncodeToString(key), base64.StdEncoding.EncodeToString(key))
	}
	for _, text := range texts {
		if found := slices.Collect(decode.Candidates(text)); found != nil {
			t.Errorf("%q gives %+v", text, found)
		}
	}
}

func FuzzCandidates(f *testing.F) {
	for _, seed := range []string{each(`\x%02x`, ""), "dG91Y2ggdGhlIGNhbmFyeQ== dG91Y2ggdGhlIGNhbmFyeQ==", `a=b; $a$a "x"."y`, `%4`, `"" + "`, "${"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for c := range decode.Candidates(text) {
			if c.Start < 0 || c.Start >= c.End || c.End > len(text) {
				t.Fatalf("%q gives %+v", text, c)
			}
		}
		for range decode.Candidates(text) {
			break // Go panics if the search goes on after this.
		}
	})
}
