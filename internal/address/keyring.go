package address

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// mostKept bounds a keyring, as a server may run for months.
const mostKept = 100_000

// Keyring holds, in memory alone, what was withheld from addresses, so that the rest of
// a program need only know public ones. The zero value is ready, and safe for concurrent use.
type Keyring struct {
	mutex sync.Mutex
	// values go by public address and name, and by server, name and mark: a site's pages share its token.
	values map[[3]string]string
	users  map[string]string // by server
	echoes map[string][]Secret
}

// Take returns the public form of an address that somebody gave, or that a redirect led to. It keeps the
// rest for [Keyring.Restore], and its secrets for [Keyring.Hide].
func (k *Keyring) Take(address string) Public {
	if whole := split(address); whole != nil {
		k.Guard(whole.host, Secrets(address)...)
	}
	return k.take(address, true)
}

// TakeLink is Take for an address that a page links to. It never displaces what was given.
func (k *Keyring) TakeLink(address string) Public { return k.take(address, false) }

func (k *Keyring) take(address string, given bool) Public {
	public := Of(address)
	if public.text == address {
		return public
	}
	whole := split(address)
	page, _, _ := strings.Cut(public.text, "#")
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.values == nil || len(k.values) > mostKept {
		k.values = map[[3]string]string{}
	}
	if k.users == nil {
		k.users = map[string]string{}
	}
	if whole.user != "" && given {
		k.users[whole.scheme+whole.host] = whole.user
	}
	for _, p := range whole.parameters {
		for _, place := range [...]string{page, whole.scheme + whole.host} {
			if key := [3]string{place, p.name, whole.markFor(p)}; whole.withholds(p) && (given || k.values[key] == "") {
				k.values[key] = p.value
			}
		}
	}
	return public
}

// Restore returns an address as it is to be sent, with what is known of its withheld parts.
func (k *Keyring) Restore(address string) string {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if parts := split(address); parts != nil {
		for i, p := range parts.parameters {
			if p.isMarked() {
				parts.parameters[i].value = cmp.Or(k.values[[3]string{address, p.name, p.value}], k.values[[3]string{parts.scheme + parts.host, p.name, p.value}], p.value)
			}
		}
		address = parts.join()
	}
	for server, user := range k.users {
		if rest, found := strings.CutPrefix(address, server+"/"); found {
			return strings.Replace(server, "://", "://"+user+"@", 1) + "/" + rest
		}
	}
	return address
}

// Guard notes secrets that a host has been sent, and so may repeat.
func (k *Keyring) Guard(host string, secrets ...Secret) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.echoes == nil {
		k.echoes = map[string][]Secret{}
	}
	const mostEchoes = 64
	for _, secret := range secrets {
		known := slices.DeleteFunc(slices.Clone(k.echoes[host]), func(old Secret) bool { return old == secret })
		k.echoes[host] = append(known[max(0, len(known)+1-mostEchoes):], secret)
	}
}

// Hide returns what takes out of a text the secrets that an address's host has been sent, or nil if there are none.
func (k *Keyring) Hide(address string) *strings.Replacer {
	_, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	k.mutex.Lock()
	secrets := slices.Clone(k.echoes[host])
	k.mutex.Unlock()
	if len(secrets) == 0 {
		return nil
	}
	slices.SortStableFunc(secrets, func(a, b Secret) int { return len(b.Value) - len(a.Value) })
	var pairs []string
	for _, secret := range secrets {
		decoded, err := url.PathUnescape(secret.Value)
		if err != nil {
			decoded = secret.Value
		}
		escaped := url.QueryEscape(decoded)
		inMarkdown := strings.NewReplacer("_", `\_`, "*", `\*`, "~", `\~`).Replace(decoded)
		for _, spelling := range slices.Compact([]string{secret.Value, decoded, escaped, url.QueryEscape(escaped), inMarkdown}) {
			// A link gets the mark that its address would. A short or ordinary value may also be a word of the text.
			marked := strings.TrimPrefix(Of("http://h?"+secret.Name+"="+secret.Value).text, "http://h?")
			pairs = append(pairs, secret.Name+"="+spelling, marked, ":"+spelling+"@", ":"+Mark+"@")
			if len(decoded) >= 6 && !isOrdinary(decoded) {
				pairs = append(pairs, spelling, Mark)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}
