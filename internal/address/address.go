// Package address decides what of a web address may be stored or printed.
//
// A list of the names that credentials go by would never be whole. So a parameter's value is
// withheld unless it is known to be harmless: a small number, one common word, or plain words under a name that picks a page.
//
//	https://me:pw@host/a?page=2&private_token=X    https://host/a?page=2&private_token=REDACTED
//	https://host/a?shelf=k7Qx2                     https://host/a?shelf=REDACTED-3a060b
//
// The digest tells pages apart. A value that is plainly a credential has none, so its page stays the same when it changes.
package address

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

// Mark stands where a value was withheld.
const Mark = "REDACTED"

// Public is an address that holds no credential. Only [Of] makes one.
type Public struct{ text string }

func (p Public) String() string { return p.text }

// Of returns an address without its user and password, and with the values of its parameters withheld
// but for the harmless ones. What is no http or https address stays as it is.
func Of(address string) Public {
	parts := split(address)
	if parts == nil {
		return Public{address}
	}
	for i, p := range parts.parameters {
		if parts.withholds(p) {
			parts.parameters[i].value = parts.markFor(p)
		}
	}
	return Public{parts.join()}
}

// Lacks returns the names of the parameters whose values were withheld.
func (p Public) Lacks() (names []string) {
	if parts := split(p.text); parts != nil {
		for _, each := range parts.parameters {
			if each.isMarked() {
				names = append(names, each.name)
			}
		}
	}
	return names
}

// Secret is a part of an address that is very likely a credential.
type Secret struct{ Name, Value string }

// Secrets returns an address's password, and those withheld values that are no ordinary words.
func Secrets(address string) (secrets []Secret) {
	parts := split(address)
	if parts == nil {
		return nil
	}
	if user, password, has := strings.Cut(parts.user, ":"); has && password != "" {
		secrets = append(secrets, Secret{"password", password})
	} else if user != "" && !isPlain(user) {
		secrets = append(secrets, Secret{"user", user})
	}
	for _, p := range parts.parameters {
		if parts.withholds(p) && (p.isCredential() || !isOrdinary(p.value) && !parts.isSigned()) {
			secrets = append(secrets, Secret{p.name, p.value})
		}
	}
	return secrets
}

// AddedToPath returns the random texts in the path of a redirect's target that the address asked for lacks, as in /s/TOKEN/guide.
func AddedToPath(asked string, target *url.URL) (secrets []Secret) {
	for _, run := range longRun().FindAllString(target.EscapedPath(), -1) {
		isRandom := strings.ContainsAny(run, "0123456789") && !isPlain(run) &&
			(strings.Count(run, "-") == 4 && len(run) == 36 || slices.ContainsFunc(piecesOf(run), func(piece string) bool { return len(piece) >= 12 && !isPlain(piece) }))
		if isRandom && !strings.Contains(asked, run) {
			secrets = append(secrets, Secret{"token", run})
		}
	}
	return secrets
}

var longRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w-]{16,}`) })

// Scrub makes each address within a message public.
func Scrub(message string) string {
	return inText().ReplaceAllStringFunc(message, func(found string) string { return Of(found).text })
}

var inText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)https?://[^\\s<>\"'`|]*[^\\s<>\"'`|.,:;)\\]]")
})

// parts is an address cut around what may be secret.
type parts struct {
	scheme, user, host string
	parameters         []parameter
	rest               string
}

// parameter is one of the query, of the fragment, or of the path, as in /a;jsessionid=X.
type parameter struct {
	// before is all the text since the last value. A value may stand alone, without a name.
	before, name, value string
}

// split returns nil for an address that can hold no credential.
func split(address string) *parts {
	scheme, rest, _ := strings.Cut(address, "://")
	if !strings.ContainsAny(rest, "@?=") || !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
		return nil
	}
	until := func(ends string) (text string) {
		text = rest
		if end := strings.IndexAny(rest, ends); end >= 0 {
			text = rest[:end]
		}
		rest = rest[len(text):]
		return text
	}
	p := &parts{scheme: scheme + "://", host: until("/?#")}
	if at := strings.LastIndexByte(p.host, '@'); at >= 0 {
		p.user, p.host = p.host[:at], p.host[at+1:]
	}
	before, inQuery, inFragment := until(";?#"), false, false
	for rest != "" {
		opener, ends := rest[:1], "&#"
		inFragment = inFragment || opener == "#"
		inQuery = !inFragment && (inQuery || opener == "?")
		if rest = rest[1:]; !inQuery && !inFragment {
			ends = ";/?#"
		}
		field := until(ends)
		name, value, _ := strings.Cut(field, "=")
		switch before += opener; {
		case strings.Trim(value, "=") != "" && opener != "/" && (!inFragment || isWord(name)):
			p.parameters, before = append(p.parameters, parameter{before + name + "=", name, value}), ""
		case inQuery && !isOrdinary(strings.TrimSuffix(field, "=")) && !namesPage.Has(strings.ToLower(name)):
			p.parameters, before = append(p.parameters, parameter{before, "", field}), ""
		default:
			before += field
		}
	}
	p.rest = before
	return p
}

// isWord tells a parameter in a fragment from an anchor such as #operator==(T).
func isWord(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz_") == "" && parameter{name: name}.isCredential()
}

func (p *parts) join() string {
	text := p.scheme + p.host
	for _, each := range p.parameters {
		text += each.before + each.value
	}
	return text + p.rest
}

var namesPage, namesCredential = rules.SiteWords("parameters that pick a page"), rules.SiteWords("parameters that are credentials")

func (p parameter) isMarked() bool {
	return p.value == Mark || len(p.value) == len(Mark+"-000000") && strings.HasPrefix(p.value, Mark+"-")
}

func (p parameter) isCredential() bool {
	name := strings.ToLower(p.name)
	return !namesPage.Has(name) && namesCredential.CountIn(name) > 0
}

// isSigned reports a presigned address, whose dates and limits change with its signature.
func (p *parts) isSigned() bool {
	return slices.ContainsFunc(p.parameters, func(each parameter) bool {
		name := strings.ToLower(each.name)
		return name == "sig" || strings.HasSuffix(name, "signature")
	})
}

func (p *parts) withholds(each parameter) bool {
	switch {
	case each.isMarked():
		return false
	case namesPage.Has(strings.ToLower(each.name)):
		return !isPlain(each.value)
	}
	return each.isCredential() || p.isSigned() || !smallValue().MatchString(each.value) && !isCommonWord(each.value)
}

// isCommonWord reports a value that anybody could guess from its digest.
func isCommonWord(value string) bool {
	return strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == "" && namesCredential.CountIn(value) == 0 && isOrdinary(value)
}

func (p *parts) markFor(each parameter) string {
	if each.isCredential() || p.isSigned() {
		return Mark
	}
	digest := sha256.Sum256([]byte(each.value))
	return Mark + "-" + hex.EncodeToString(digest[:3])
}

var (
	smallValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:v?\d{1,3}(?:\.\d{1,3}){0,2}|[a-z]{2}(?:[-_][A-Z]{2})?|true|false|yes|off)$`)
	})
	// plainPiece is a word, or several in camel case, or a short number. Random text soon has a digit or a capital out of place.
	plainPiece = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:\p{Ll}{1,14}|\p{Lu}{1,5}|\p{Lu}{1,5}\p{Ll}{2,13}|\p{Lo}+)(?:\p{Lu}\p{Ll}{2,13}){0,4}\d{0,2}|\d{1,5}x?)$`)
	})
)

func piecesOf(value string) []string {
	if decoded, err := url.QueryUnescape(value); err == nil {
		value = decoded
	}
	return strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_./:+,() ", r) })
}

// isPlain reports whether a value has the shape of a title, a path or a page's number.
func isPlain(value string) bool {
	const longestNumber = 10
	return len(value) <= longestNumber && strings.Trim(value, "0123456789") == "" ||
		!slices.ContainsFunc(piecesOf(value), func(piece string) bool { return !plainPiece().MatchString(piece) })
}

// isOrdinary reports whether a value is plain, and each of its words is met in documentation at large.
func isOrdinary(value string) bool {
	return isPlain(value) && !slices.ContainsFunc(piecesOf(value), func(piece string) bool {
		_, known := rules.Commonness(words.Stem(strings.ToLower(piece)))
		return !known && len(piece) > 2 && strings.Trim(piece, "0123456789") != "" && !words.IsStop(strings.ToLower(piece))
	})
}
