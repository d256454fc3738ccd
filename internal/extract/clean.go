package extract

import (
	"regexp"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
)

// contentTags are the elements that HTML embedded in another format may use.
const contentTags = `a abbr address article aside b big blockquote br caption center cite code col colgroup dd del
details dfn div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hr i img input ins kbd label li main mark nav noscript ol p picture pre q
math mi mn mo ms mtext mrow mfrac msqrt mroot msub msup msubsup munder mover munderover mfenced mtable mtr mtd semantics annotation
button rp rt ruby s samp section small source span strike strong sub summary sup table tbody td template tfoot th thead time tr tt u ul var wbr`

// embeddedPolicy keeps what bluemonday's UGCPolicy would drop and the reader
// needs: classes name a code block's language, and comments and styles show what is hidden.
var embeddedPolicy = sync.OnceValue(func() *bluemonday.Policy {
	tags := strings.Fields(contentTags)
	policy := bluemonday.NewPolicy()
	policy.AllowNoAttrs().OnElements(tags...)
	policy.AllowElementsMatching(regexp.MustCompile(`^[a-z]+-[a-z0-9-]+$`)) // custom elements
	policy.AllowAttrs("id", "class", "style", "hidden", "aria-hidden", "aria-label", "role", "title", "lang", "data-lang", "data-title").Globally()
	policy.AllowAttrs("href", "name").OnElements("a")
	policy.AllowAttrs("src", "alt").OnElements("img")
	policy.AllowAttrs("colspan", "rowspan", "scope").OnElements("td", "th")
	policy.AllowAttrs("start").OnElements("ol")
	policy.AllowAttrs("color").OnElements("font")
	policy.AllowAttrs("type", "checked", "value").OnElements("input")
	policy.AllowComments()
	return policy
})

var textPolicy = sync.OnceValue(func() *bluemonday.Policy {
	return bluemonday.StrictPolicy().AddSpaceWhenStrippingTag(true)
})

// cleanHTML reduces embedded HTML to the elements and attributes of a document.
// Scripts, frames and objects go with their content.
func cleanHTML(source string) string {
	return embeddedPolicy().Sanitize(source)
}
