package write

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

// document is a Markdown entry under change.
type document struct {
	entry *library.Entry
	data  []byte             // as found; nil if there is no file
	front *library.Reference // as found
	// head is nil where the front matter is not refshelf's to edit: it does not
	// parse, or the file is a skill, a prompt or a person's own document. prefix
	// then holds it as it is.
	head   *head
	prefix string
	body   string
}

func newDocument(entry *library.Entry, data []byte) *document {
	f := &document{entry: entry, data: data, front: entry.AsReference(), body: entry.Body}
	if !f.isBroken() && (entry.Reference != nil || f.front.Format == library.Format || f.isEmpty()) {
		f.head = newHead(entry.Meta)
	} else {
		f.prefix = endLine(strings.TrimSuffix(text.Decode(data), entry.Body))
	}
	return f
}

func (f *document) isBroken() bool { return f.entry.Meta == nil && f.entry.Problem != "" }

// wasEdited reports whether the body has changed since refshelf last wrote it.
func (f *document) wasEdited() bool {
	return f.front.Format == library.Format && f.front.SanitizedHash != sanitize.Hash([]byte(f.entry.Body))
}

func (f *document) isEmpty() bool {
	return f.entry.Meta == nil && f.entry.Problem == "" && strings.TrimSpace(f.entry.Body) == ""
}

func (f *document) checkText() error {
	if f.entry.Problem == library.ProblemNotText {
		return library.WithHint(fmt.Errorf("%s can't be added to: %s", f.entry.Path, f.entry.Problem), "Move that file away, or write to another.")
	}
	return nil
}

func (f *document) render() ([]byte, error) {
	if f.head == nil {
		return []byte(f.prefix + f.body), nil
	}
	return f.head.render(f.body)
}

// storedSpelling returns topic as the file spells it, if the file has it.
func (f *document) storedSpelling(topic string) string {
	for _, stored := range f.entry.Topics() {
		if topic != "" && strings.EqualFold(stored.Name, topic) && !f.isEmpty() {
			return stored.Name
		}
	}
	return topic
}

func (f *document) create(d *draft) Action {
	ownTitle, blocks := d.blocks()
	title := library.NewHeading(1, cmp.Or(d.title, d.topic))
	if ownTitle != nil {
		title = *ownTitle
	}
	f.body = library.JoinBlocks(append([]block{title}, blocks...))

	// The keys in the order in which people will read them; describe fills the rest.
	h := f.head
	set(h, "format", library.Format)
	set(h, "title", cmp.Or(d.title, title.Heading))
	set(h, "topic", d.topic)
	h.setList("keywords", nil)
	h.setList("tags", nil)
	for _, key := range []string{"domain", "type", "phase"} {
		set(h, key, "")
	}
	set(h, "external", true)
	set(h, "source_url", "")
	set(h, "fetched_at", cmp.Or(d.fetchedAt, d.verifiedAt, d.now))
	set(h, "last_verified_at", cmp.Or(d.verifiedAt, d.fetchedAt, d.now))
	if f.entry.Reference != nil {
		set(h, "staleness_threshold_days", library.DefaultTTLDays)
	}
	set(h, "version", 1)
	set(h, "status", "active")
	set(h, "sanitized", true)
	set(h, "injection_risk", d.Risk)
	h.records("injection_findings")
	set(h, "content_hash_original", d.OriginalHash)
	set(h, "content_hash_sanitized", "")
	h.setList("outbound_domains", nil)
	h.setList("related_references", nil)
	h.records("provenance")
	if d.pagePart > 0 {
		set(h, "page_part", d.pagePart)
	}
	f.describe(d)
	f.recordSection(d, blocks)
	return Create
}

func (f *document) append(d *draft) (Action, string) {
	body := library.SplitBlocks(f.body)
	blocks, note := f.newBlocks(d, body), ""
	switch {
	case blocks == nil && (!d.isFetched() || f.head == nil):
		return Skip, "the file already holds this text"
	case blocks == nil:
		note = "the sources hold nothing that the reference lacks"
	case f.isBroken():
		note = f.entry.Problem + "; it was left as it is, and the text was added below"
	}
	if blocks != nil {
		blocks = datedSection(d, blocks, body)
		f.body = endLine(closeFence(f.body))
		if f.body != "" && !strings.HasSuffix(f.body, "\n\n") {
			f.body += "\n"
		}
		f.body += library.JoinBlocks(blocks)
	}
	if f.head != nil {
		f.adopt(d)
		f.describe(d)
		f.recordSection(d, blocks)
	}
	return Append, note
}

// newBlocks returns what a draft would add to body; nil if nothing.
func (f *document) newBlocks(d *draft, body []block) []block {
	title, blocks := d.blocks()
	if d.isFetched() {
		return leaveOutHeld(blocks, body)
	}
	// A note is left out only as a whole, which makes a retry safe.
	if title != nil && !strings.EqualFold(title.Heading, f.entry.Title) {
		blocks = append([]block{*title}, blocks...)
	}
	if holdsRun(body, blocks) {
		return nil
	}
	return blocks
}

// datedSection puts blocks under "## <date> · <topic>".
func datedSection(d *draft, blocks, body []block) []block {
	heading := library.DatedHeading(d.now, d.topic, 1)
	// A refresh finds fetched text by its blocks, so its heading must be no other's.
	for n := 2; d.isFetched() && slices.ContainsFunc(body, func(b block) bool { return b.Text == heading.Text }); n++ {
		heading = library.DatedHeading(d.now, d.topic, n)
	}
	return append([]block{heading}, demote(blocks)...)
}

// adopt gives another tool's reference the keys that refshelf needs, and leaves its own.
func (f *document) adopt(d *draft) {
	h := f.head
	set(h, "format", library.Format)
	if f.front.Format == 0 {
		set(h, "adopted", true)
	}
	h.fill("title", f.entry.Title)
	h.fill("topic", f.entry.Title)
	if library.Field(h.node, "version") == nil {
		named, _ := library.ParseVersionName(library.Stem(f.entry.Path))
		set(h, "version", max(named.Number, 1))
	}
	if d.isFetched() {
		h.pinTimes(d.now)
	}
}

// label adds what a draft says about the file, text aside.
func (f *document) label(d *draft) {
	h, front := f.head, f.head.read()
	h.addToList("tags", front.Tags, strs(d.Tags))
	h.fill("domain", d.Domain.String())
	h.fill("type", d.Type.String())
	if d.TTLDays > 0 {
		set(h, "staleness_threshold_days", d.TTLDays)
	}
	h.addConsulted(d.topic, d.Consulted)
}

// describe brings the front matter into line with a draft whose text has been added.
func (f *document) describe(d *draft) {
	f.label(d)
	h, front := f.head, f.head.read()
	h.addToList("keywords", front.Keywords, strs(d.Keywords))
	h.fill("phase", d.Phase)
	set(h, "injection_risk", max(front.Risk, d.Risk))
	h.addFindings(d.Findings)
	set(h, "content_hash_original", d.OriginalHash)
	h.addToList("outbound_domains", front.OutboundDomains, d.Content.OutboundDomains)
	h.addToList("related_references", front.RelatedReferences, d.Related)
	for _, field := range d.extra {
		h.fillNode(field.key, field.value)
	}
	if !d.isFetched() {
		return
	}
	fetched := d.Provenance[0].FetchedAt
	for _, source := range d.Provenance {
		source.Topic = d.topic
		h.addSource(source)
		if source.FetchedAt.After(fetched) {
			fetched = source.FetchedAt
		}
	}
	h.fill("source_url", d.Provenance[0].URL)
	set(h, "fetched_at", fetched)
	set(h, "last_verified_at", newestVerified(h.read().Provenance, d.now))
}

// recordSection notes which blocks were fetched, or found in a source. Records are in the body's order.
func (f *document) recordSection(d *draft, blocks []block) {
	if d.isFetched() && len(blocks) > 0 {
		list := f.head.records("sections")
		list.Content = append(list.Content, f.sectionRecord(d, blocks))
	}
	for _, quotation := range d.quotations {
		list := f.head.records("quotations")
		list.Content = append(list.Content, encode(f.head, quotation))
	}
}

func (f *document) sectionRecord(d *draft, blocks []block) *yaml.Node {
	return encode(f.head, library.SectionRecord{Topic: d.topic, Phase: d.Phase, Budget: cmp.Or(d.Budget, f.front.BudgetOf(d.topic)), Blocks: strings.Join(library.Digests(blocks), " ")})
}

func (f *document) reverify(d *draft) (Action, string) {
	switch {
	case f.isEmpty():
		return Skip, "the reference is no longer there"
	case f.head == nil:
		return Skip, cmp.Or(f.entry.Problem, "the file is not a reference")
	}
	h := f.head
	h.pinTimes(d.now)
	for _, record := range h.records("provenance").Content {
		if !isOfTopic(record, d.topic) {
			continue
		}
		setNode(record, "verified_at", encode(h, d.now))
		for _, source := range d.Provenance {
			for key, value := range map[string]string{"etag": source.ETag, "last_modified": source.LastModified} {
				if value != "" && source.URL == valueOf(record, "url") && library.Field(record, key) != nil {
					setNode(record, key, encode(h, value))
				}
			}
		}
	}
	set(h, "last_verified_at", d.now)
	f.label(d)
	// The body is not this write's: an edit by hand must still show.
	h.keepHash = true
	return Reverify, ""
}
