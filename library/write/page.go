package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/internal/catalog"
)

// partMargin leaves room in a part for its title and its links.
const partMargin = 2 << 10

// PutPage keeps a whole page as a reference. a.Content is the page, and
// a.Provenance[0].URL says which page it is; Topic defaults to Title.
//
// A page over [MaxSectionBytes] is split at headings into parts that link to each
// other, and there is one receipt for each. Adding the same page again changes
// nothing (Skip), unless it has expired or brings new labels (Reverify). A page
// that has changed makes the next version (Refresh).
func (g *Group) PutPage(ctx context.Context, a Addition) ([]Receipt, error) {
	receipts, err := g.putPage(ctx, a)
	return receipts, g.tx.explain(err)
}

func (g *Group) putPage(ctx context.Context, a Addition) ([]Receipt, error) {
	page, err := g.tx.newDraft(a)
	if err != nil {
		return nil, err
	}
	if !page.isFetched() {
		return nil, errors.New("a page needs its address in Provenance")
	}
	page.pagePart = 1
	if err := page.checkSize(); err != nil {
		return nil, err
	}
	source := page.Provenance[0].URL
	page.title = cmp.Or(page.title, page.topic, library.Stem(source))
	page.topic = cmp.Or(page.topic, page.title)
	first, err := g.pagePath(page)
	if err != nil {
		return nil, err
	}
	texts := splitPage(page.text, MaxSectionBytes-partMargin)
	names, old := g.partPaths(first, page, len(texts))
	if refusal := page.refusalToReplace(old); refusal != "" {
		receipt, err := g.put(ctx, page, func(context.Context) (Decision, error) { return Decision{Action: Skip, Path: first}, nil })
		receipt.Note, receipt.Thinner = refusal, true
		return []Receipt{receipt}, err
	}
	var receipts []Receipt
	for i := range names {
		receipt, err := g.putPart(ctx, names[i], page.part(i, texts, names))
		if err != nil {
			return receipts, err
		}
		if i < len(texts) {
			receipts = append(receipts, receipt)
		}
	}
	g.pages[source] = append(g.pages[source], first)
	return receipts, nil
}

// refusalToReplace says why a page is more likely a wall than the next version of its stored text, or is "".
func (d *draft) refusalToReplace(old []block) string {
	switch size, oldSize := quotedBytes(library.SplitBlocks(d.text)), quotedBytes(old); {
	case d.AllowThinner || oldSize == 0:
	case isMuchThinner(size, oldSize):
		return thinnerNote(size, oldSize)
	case strings.HasPrefix(d.Provenance[0].URL, "http") && words.Displaces(markdown.Unlink(d.text, nil), markdown.Unlink(library.JoinBlocks(old), nil)):
		return "the reply has next to nothing in common with the stored version, which was kept"
	}
	return ""
}

// part returns the draft of one part. One that the page no longer has is
// emptied, so that its old text is archived and people's notes in it stay.
func (d *draft) part(i int, texts, names []string) *draft {
	part := *d
	part.pagePart, part.AllowThinner = i+1, true
	if i > 0 {
		suffix := fmt.Sprintf(" (part %d)", i+1)
		part.title, part.topic = d.title+suffix, d.topic+suffix
	}
	link := func(label string, to int) string {
		part.Related = append(slices.Clone(part.Related), library.Stem(names[to]))
		return fmt.Sprintf(" · [%s](%s)", label, path.Base(names[to]))
	}
	if i >= len(texts) {
		part.text = "The page has become shorter and no longer has this part" + link("first part", 0) + "\n"
		return &part
	}
	part.text = texts[i]
	if i > 0 {
		// Otherwise a heading that opens the part would be taken for its title.
		part.text = "# " + part.title + "\n\n" + part.text
	}
	if len(texts) > 1 {
		links := fmt.Sprintf("Part %d of %d", i+1, len(texts))
		if i > 0 {
			links += link("previous part", i-1)
		}
		if i+1 < len(texts) {
			links += link("next part", i+1)
		}
		part.text += "\n" + links + "\n"
	}
	part.text = endLine(part.text) + "\n" + library.CitationPrefix + "<" + strings.NewReplacer(" ", "%20", "<", "%3C", ">", "%3E").Replace(d.Provenance[0].URL) + ">\n"
	return &part
}

func (g *Group) putPart(ctx context.Context, name string, part *draft) (Receipt, error) {
	// An unchanged page is seen without a lock file, so that no time stamp moves.
	if entry, err := g.tx.lib.Read(name); err == nil && holdsPart(entry.Reference, part) && !entry.Expired(part.now) && hasLabels(entry.Reference, part) {
		return Receipt{Path: name, Action: Skip, Version: entry.Reference.Version, Risk: entry.Risk}, nil
	}
	file, err := g.tx.load(ctx, name)
	if err != nil {
		return Receipt{}, err
	}
	decision := Decision{Action: Refresh, Topic: file.front.Topic}
	if holdsPart(file.front, part) {
		decision.Action = Reverify
	}
	return g.store(ctx, file, part, decision)
}

func holdsPart(front *library.Reference, part *draft) bool {
	_, blocks := part.blocks()
	return len(front.Sections) > 0 && front.Sections[0].Blocks == strings.Join(library.Digests(blocks), " ") && front.Risk >= part.Risk
}

func hasLabels(front *library.Reference, d *draft) bool {
	isNew := func(tag string) bool {
		return tag != "" && !slices.ContainsFunc(front.Tags, func(held string) bool { return strings.EqualFold(held, tag) })
	}
	return !slices.ContainsFunc(strs(d.Tags), isNew) && (d.TTLDays == 0 || d.TTLDays == front.TTLDays) &&
		(d.Domain.String() == "" || front.Domain != "")
}

// pagePath returns the file that keeps a page: the one that did before, even if
// the page's title or address has changed since, else a free one named after its topic.
func (g *Group) pagePath(page *draft) (string, error) {
	if g.pages == nil {
		master := catalog.Master()
		text, _, err := g.tx.lib.ReadText(master.Path)
		if err != nil {
			return "", err
		}
		g.pages = map[string][]string{}
		for row := range master.Rows(text) {
			source := address.Of(row.Cell("source")).String()
			g.pages[source] = append(g.pages[source], row.Key)
		}
	}
	for _, source := range page.addresses() {
		for _, name := range g.pages[source] {
			if g.keptPart(name, page, 1) != nil {
				return name, nil
			}
		}
	}
	// Of pages that share a title, the later ones are told apart by their paths.
	slug := library.Slug(page.topic)
	location, _, _ := strings.Cut(page.Provenance[0].URL, "?")
	if own := library.Slug(library.Stem(index.PageKey(location))); g.freePath(slug, page, 1) != referencePath(slug) && !strings.Contains(slug, own) {
		slug = library.Slug(slug + " " + own)
	}
	return g.freePath(slug, page, 1), nil
}

// addresses returns those under which a page may be kept, the former one first.
func (d *draft) addresses() []string {
	return slices.Compact([]string{cmp.Or(d.MovedFrom, d.Provenance[0].URL), d.Provenance[0].URL})
}

// keptPart returns the entry at name if it is that part of that page.
func (g *Group) keptPart(name string, page *draft, number int) *library.Entry {
	entry, err := g.tx.lib.Read(name)
	if err != nil || entry.Reference == nil || entry.Reference.PagePart != number || !slices.Contains(page.addresses(), address.Of(entry.Reference.SourceURL).String()) {
		return nil
	}
	return entry
}

// freePath returns slug's path, unless something else is there.
func (g *Group) freePath(slug string, page *draft, number int) string {
	name := referencePath(slug)
	if exists(g.tx.root, name) && g.keptPart(name, page, number) == nil {
		return referencePath(slug + "-" + library.ShortDigest(page.Provenance[0].URL))
	}
	return name
}

// partPaths returns the paths of a page's parts, as many as it needs or had,
// and the fetched text that those hold now.
func (g *Group) partPaths(first string, page *draft, needed int) (names []string, old []block) {
	for number := 1; ; number++ {
		name := first
		if number > 1 {
			name = g.freePath(fmt.Sprintf("%s-part-%d", library.Stem(first), number), page, number)
		}
		entry := g.keptPart(name, page, number)
		if entry == nil && number > needed {
			return names, old
		}
		names = append(names, name)
		if entry != nil {
			blocks, owners := entry.Reference.Blocks()
			for i, each := range blocks {
				if owners[i] == 0 && (each.Level > 0 || each.IsContent()) {
					old = append(old, each)
				}
			}
		}
	}
}
