// Package fold undoes the ways in which one text can be spelled differently:
// case, accents, compatibility forms, look-alike letters, entities and
// invisible characters. Rules match the folded text; edits go to the original.
// [View] keeps the way back from one to the other.
package fold

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// cyrillic folds а to я. A letter that looks Latin, in either case, becomes that
// letter. The others take capitals, which folded text has no other use for, so
// a Russian word is as many bytes long as it has letters.
const cyrillic = "aBbGDeJZIIkLmhoPpctyFxCHWQXYSEUA"

// latin1 folds à to ÿ, with a space where there is no single letter.
const latin1 = "aaaaaa ceeeeiiiidnooooo ouuuuypy"

// Each look-alike is followed by the letter that it passes for. The Unicode
// confusables table would do, but the Go packages that hold it build a map of
// 6,000 entries at every start of the program.
const (
	// twins cannot be told from Latin letters in most fonts.
	twins = "аaеeоoрpсcуyхxіiјjѕsԁdԛqԝwһhӏlАaВbЕeКkМmНhОoРpСcТtХxІiЈjЅsУyοoνvρpιiαaϲcϳjΑaΒbΕeΖzΗhΙiΚkΜmΝnΟoΡpΤtΥyΧxօoսuոnհhɡgɑaıi"
	// cousins are near enough for a reader to take the word.
	cousins = "εeκkτtυuχxγyηnωwβbμuςsєeїiѵvүyԍgɩiɪiʟlᴀaʙbᴄcᴅdᴇeꜰfɢgʜhᴊjᴋkᴍmɴnᴏoᴘpǫqʀrꜱsᴛtᴜuᴠvᴡwʏyᴢzłlđdħhøoƅb" +
		"ᎪaᏴbᏟcᎠdᎬeᏀgᎻhᎥiᎫjᏦkᏞlᎷmᏢpᏒrᏚsᎢtᏙvᎳwᏃz‘'’'ʼ'“\"”\"„\"«\"»\"「\"」\"『\"』\"‐-‑-−-∕/⁄/∣|ǀ|、,【[】]"
)

func lookUp(table string, r rune) (byte, bool) {
	if i := strings.IndexRune(table, r); i >= 0 {
		return table[i+utf8.RuneLen(r)], true
	}
	return 0, false
}

// IsTwin reports whether r is a non-ASCII letter that looks just like an ASCII one.
func IsTwin(r rune) bool {
	return r >= utf8.RuneSelf && r < 0x600 && r != 'ı' && strings.ContainsRune(twins, r)
}

// IsIdeographic reports whether r belongs to Chinese or Japanese writing, which has no spaces.
func IsIdeographic(r rune) bool {
	return r >= 0x3400 && r <= 0x9FFF || r >= 0x3041 && r <= 0x30FF && r != '・'
}

// Append appends r's folded form, which may be empty or several characters.
func Append(dst []byte, r rune) []byte {
	switch {
	case r >= 'A' && r <= 'Z':
		return append(dst, byte(r)+'a'-'A')
	case r < utf8.RuneSelf:
		return append(dst, byte(r))
	case r >= 0x4E00 && r <= 0x9FFF:
		return utf8.AppendRune(dst, r)
	case r >= 'А' && r <= 'я':
		return append(dst, cyrillic[(r-'А')%32])
	case r >= 'À' && r <= 'ÿ' && r != 'ß' && latin1[(r-'À')%32] != ' ':
		return append(dst, latin1[(r-'À')%32])
	case r == 'ß':
		return append(dst, "ss"...)
	case r == 'œ' || r == 'Œ':
		return append(dst, "oe"...)
	case r >= 0x1F150 && r <= 0x1F189: // letters on black circles and squares
		if n := (r - 0x1F150) % 32; n < 26 {
			return append(dst, byte('a'+n))
		}
	case r >= 0x1F1E6 && r <= 0x1F1FF: // the letters that flags are made of
		return append(dst, byte('a'+r-0x1F1E6))
	}
	var encoded [utf8.UTFMax]byte
	if parts := norm.NFKD.Properties(utf8.AppendRune(encoded[:0], r)).Decomposition(); parts != nil && r != 'ϲ' {
		for len(parts) > 0 {
			part, size := utf8.DecodeRune(parts)
			dst, parts = Append(dst, part), parts[size:]
		}
		return dst
	}
	if IsIdeographic(r) && r != 0x3099 && r != 0x309A {
		return utf8.AppendRune(dst, r)
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return dst
	}
	if unicode.IsSpace(r) || r == 0x2800 {
		return append(dst, ' ')
	}
	lower := unicode.ToLower(r)
	for _, table := range [...]string{twins, cousins} {
		for _, form := range [...]rune{r, lower} {
			if letter, ok := lookUp(table, form); ok {
				return append(dst, letter)
			}
		}
	}
	return utf8.AppendRune(dst, lower)
}

// Entity reads the HTML character reference that text starts with. Its size is 0 if there is none.
func Entity(text string) (r rune, size int) {
	end := strings.IndexByte(text[:min(len(text), 16)], ';')
	if end < 3 {
		return 0, 0
	}
	name := text[1:end]
	if number, ok := strings.CutPrefix(name, "#"); ok {
		base := 10
		if number[0] == 'x' || number[0] == 'X' {
			base, number = 16, number[1:]
		}
		n, err := strconv.ParseUint(number, base, 21)
		if err != nil {
			return 0, 0
		}
		return rune(n), end + 1
	}
	// The usual ones spare a short run the building of package html's table.
	switch name {
	case "lt":
		return '<', end + 1
	case "gt":
		return '>', end + 1
	case "amp":
		return '&', end + 1
	case "quot":
		return '"', end + 1
	case "nbsp":
		return ' ', end + 1
	}
	if strings.ContainsAny(name, " &=)") {
		return 0, 0
	}
	decoded := html.UnescapeString(text[:end+1])
	if r, size := utf8.DecodeRuneInString(decoded); size == len(decoded) {
		return r, end + 1
	}
	return 0, 0
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return c >= '0' && c <= '9' }

// IsAlnum reports whether c is an ASCII letter or digit.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// IsSpace reports whether c is ASCII white space.
func IsSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }
