package library

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const maxSlugLength = 72

// Slug returns a topic's file name without ".md". It matches
// [a-z0-9]+(-[a-z0-9]+)*, and is the same on every machine.
//
// Dropping whatever is not a letter would give C, C++ and C# one file, and every
// Chinese topic none. So the common signs are spelled out, and a name that has
// still lost something that matters ends in a digest of the whole topic.
func Slug(topic string) string {
	folded := []rune(strings.ToLower(norm.NFKD.String(strings.Join(strings.Fields(topic), " "))))
	var spelled strings.Builder
	lossy := false
	for i, letter := range folded {
		afterWord := i > 0 && (isASCIIWord(folded[i-1]) || folded[i-1] == '+')
		beforeWord := i+1 < len(folded) && isASCIIWord(folded[i+1])
		switch {
		case isASCIIWord(letter):
			spelled.WriteRune(letter)
		case letter == '+' && afterWord && (folded[i-1] == '+' || i+1 < len(folded) && folded[i+1] == '+'):
			spelled.WriteByte('p')
		case letter == '+':
			spelled.WriteString(" plus ")
		case letter == '#' && afterWord && (!beforeWord || unicode.IsDigit(folded[i+1])):
			spelled.WriteString("sharp")
		case letter == '.' && !afterWord && strings.HasPrefix(string(folded[i:min(i+4, len(folded))]), ".net"):
			spelled.WriteString(" dot")
		case letter == 'ß':
			spelled.WriteString("ss")
		case unicode.Is(unicode.Mn, letter), (letter == '\'' || letter == '’') && afterWord:
		default:
			spelled.WriteByte(' ')
			endsSentence := (letter == '?' || letter == '!') && afterWord && i == len(folded)-1
			lossy = lossy || !endsSentence && carriesMeaning(letter)
		}
	}
	slug := strings.Join(strings.Fields(spelled.String()), "-")
	if slug != "" && !lossy && len(slug) <= maxSlugLength && !isDeviceName(slug) {
		return slug
	}
	digest := "-" + ShortDigest(string(folded))
	if room := maxSlugLength - len(digest); len(slug) > room {
		slug = slug[:room]
		if end := strings.LastIndexByte(slug, '-'); end > 0 {
			slug = slug[:end]
		}
	}
	return cmp.Or(slug, "topic") + digest
}

// ShortDigest returns eight hex digits that stand for text.
func ShortDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

func isASCIIWord(letter rune) bool {
	return 'a' <= letter && letter <= 'z' || '0' <= letter && letter <= '9'
}

// carriesMeaning is false for the punctuation that only parts words.
func carriesMeaning(letter rune) bool {
	return letter != '`' && unicode.In(letter, unicode.L, unicode.N, unicode.S) || strings.ContainsRune("*%?!", letter)
}

// isDeviceName reports whether Windows can't hold a file of this name.
func isDeviceName(slug string) bool {
	switch slug {
	case "con", "prn", "aux", "nul":
		return true
	}
	return len(slug) == 4 && (slug[:3] == "com" || slug[:3] == "lpt") && unicode.IsDigit(rune(slug[3]))
}
