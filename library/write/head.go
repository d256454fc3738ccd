package write

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

// maxFindings bounds the front matter of a page that trips a rule on every line.
const maxFindings = 50

// head is front matter under change. It is edited as a tree, not as a struct,
// so that other tools' keys and comments survive.
type head struct {
	node *yaml.Node
	// keepHash leaves content_hash_sanitized as it is.
	keepHash bool
	err      error
}

func newHead(node *yaml.Node) *head {
	if node == nil {
		node = &yaml.Node{Kind: yaml.MappingNode}
	}
	node.Style = 0
	return &head{node: node}
}

func (h *head) read() *library.FrontMatter { return library.ReadFrontMatter(h.node) }

func encode[Value any](h *head, value Value) *yaml.Node {
	// Encode prints a value and parses it back, which for a new file's two dozen
	// plain values would take longer than writing the file.
	switch plain := any(value).(type) {
	case bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(plain)}
	case int:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(plain)}
	case string:
		if plain == "" || isPlainText(plain) {
			return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: plain}
		}
	}
	node := new(yaml.Node)
	h.err = errors.Join(h.err, node.Encode(value))
	return node
}

// isPlainText reports whether no version of YAML could take text for a number, a date or a word such as "off".
func isPlainText(text string) bool {
	return len(text) > len("false") && unicode.IsLetter(rune(text[0])) &&
		!strings.ContainsFunc(text, func(letter rune) bool { return letter < ' ' || letter > '~' })
}

func set[Value any](h *head, key string, value Value) { setNode(h.node, key, encode(h, value)) }

func setNode(mapping *yaml.Node, key string, value *yaml.Node) {
	if old := library.Field(mapping, key); old != nil {
		value.LineComment = cmp.Or(value.LineComment, old.LineComment)
		*old = *value
		return
	}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value)
}

// fill sets a key that has no value yet.
func (h *head) fill(key, value string) {
	if old := library.Field(h.node, key); old == nil || old.Value == "" && len(old.Content) == 0 && value != "" {
		set(h, key, value)
	}
}

func (h *head) fillNode(key string, value *yaml.Node) {
	if old := library.Field(h.node, key); old == nil || old.Value == "" && len(old.Content) == 0 {
		setNode(h.node, key, value)
	}
}

// setList writes a list on one line.
func (h *head) setList(key string, items []string) {
	node := encode(h, append([]string{}, items...))
	node.Style = yaml.FlowStyle
	setNode(h.node, key, node)
}

// addToList adds the items that old, the key's present value, lacks.
func (h *head) addToList(key string, old, items []string) {
	merged := slices.Clone(old)
	for _, item := range items {
		if item != "" && !slices.ContainsFunc(merged, func(held string) bool { return strings.EqualFold(held, item) }) {
			merged = append(merged, item)
		}
	}
	if len(merged) > len(old) || library.Field(h.node, key) == nil {
		h.setList(key, merged)
	}
}

// records returns the sequence under a key, making it if need be.
func (h *head) records(key string) *yaml.Node {
	old := library.Field(h.node, key)
	if old == nil || old.Kind != yaml.SequenceNode {
		list := &yaml.Node{Kind: yaml.SequenceNode}
		if old != nil && old.Tag != "!!null" && (old.Value != "" || len(old.Content) > 0) {
			foreign := *old
			list.Content = []*yaml.Node{&foreign}
		}
		setNode(h.node, key, list)
		return library.Field(h.node, key)
	}
	if len(old.Content) == 0 {
		old.Style = 0
	}
	return old
}

func valueOf(record *yaml.Node, key string) string {
	if node := library.Field(record, key); node != nil {
		return node.Value
	}
	return ""
}

func isOfTopic(record *yaml.Node, topic string) bool {
	return strings.EqualFold(valueOf(record, "topic"), topic)
}

// addSource records a source, in place of the same one read for the same topic and phase.
func (h *head) addSource(source library.Provenance) {
	list, record := h.records("provenance"), encode(h, source)
	at := slices.IndexFunc(list.Content, func(old *yaml.Node) bool {
		return isOfTopic(old, source.Topic) && valueOf(old, "url") == source.URL && valueOf(old, "phase") == source.Phase
	})
	if at < 0 {
		list.Content = append(list.Content, record)
		return
	}
	known := []string{"tier", "etag", "last_modified", "package", "package_version", "via", "content_hash_original", "content_hash_sanitized"}
	for pair := range slices.Chunk(list.Content[at].Content, 2) {
		if !slices.Contains(known, pair[0].Value) && library.Field(record, pair[0].Value) == nil {
			record.Content = append(record.Content, pair...)
		}
	}
	list.Content[at] = record
}

func (h *head) addConsulted(topic string, sources []string) {
	held := h.read().Consulted
	for _, source := range sources {
		if consulted := (library.Consulted{Topic: topic, Source: source}); !slices.Contains(held, consulted) {
			held = append(held, consulted)
			list := h.records("consulted")
			list.Content = append(list.Content, encode(h, consulted))
		}
	}
}

func (h *head) addFindings(findings []sanitize.Finding) {
	held := h.read().Findings
	list := h.records("injection_findings")
	// The gravest first, so that the limit never hides why the risk is what it is.
	findings = slices.SortedStableFunc(slices.Values(findings), func(a, b sanitize.Finding) int { return cmp.Compare(b.Risk, a.Risk) })
	for _, finding := range findings {
		isNewRule := !slices.ContainsFunc(held, func(old sanitize.Finding) bool { return old.Rule == finding.Rule })
		if isNewRule || len(held) < maxFindings && !slices.Contains(held, finding) {
			held = append(held, finding)
			record := encode(h, finding)
			record.Style = yaml.FlowStyle
			list.Content = append(list.Content, record)
		}
	}
}

// pinTimes gives each topic its own time of verification before the file's is
// moved. Otherwise adding one topic would make an older one look fresh.
func (h *head) pinTimes(now time.Time) {
	front := h.read()
	verified := cmp.Or(front.LastVerifiedAt, front.FetchedAt)
	if verified.IsZero() || library.IsFuture(verified, now) {
		return
	}
	if len(front.Provenance) == 0 && front.SourceURL != "" {
		h.addSource(library.Provenance{
			Topic: cmp.Or(front.Topic, front.Title), URL: front.SourceURL, FetchedAt: cmp.Or(front.FetchedAt, verified), VerifiedAt: verified, Risk: front.Risk,
		})
		return
	}
	// Someone else has set last_verified_at, and it holds for every source.
	newest := newestVerified(front.Provenance, now)
	if newest.IsZero() || newest.Equal(verified) {
		return
	}
	for _, record := range h.records("provenance").Content {
		if at, ok := library.ParseTime(valueOf(record, "verified_at")); ok && (verified.After(newest) || at.After(verified)) {
			setNode(record, "verified_at", encode(h, verified))
		}
	}
}

func newestVerified(sources []library.Provenance, now time.Time) (newest time.Time) {
	for _, source := range sources {
		if source.VerifiedAt.After(newest) && !library.IsFuture(source.VerifiedAt, now) {
			newest = source.VerifiedAt
		}
	}
	return newest
}

// render returns the whole file, with the body's hash in the front matter.
func (h *head) render(body string) ([]byte, error) {
	if !h.keepHash {
		set(h, "content_hash_sanitized", sanitize.Hash([]byte(body)))
	}
	file, err := (&library.Reference{Head: h.node, Body: body}).Render()
	return file, errors.Join(h.err, err)
}
