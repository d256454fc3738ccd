package write

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

// MaxSectionBytes is the most that one write may add to a file.
const MaxSectionBytes = 50 << 10

// Addition is text for the library, and what is known about it. With Provenance
// it is fetched text, which a refresh may replace; without, it is a note, which
// stays for good.
type Addition struct {
	Topic, Title sanitize.Text
	// Path is the wanted file. A bare name is a reference's; anything else, such as
	// ./notes.md, is relative to the library. By default the topic gives the name.
	Path                    string
	Keywords, Tags          []sanitize.Text
	Domain, Type            sanitize.Text
	Phase, Caller, Notebook string
	// TTLDays is how long the file stays fresh; 0 keeps its own, or the default.
	TTLDays int
	// Content is the text, without the "# Title" line. Its headings are moved down
	// when it goes under a dated one.
	Content sanitize.Result
	// Risk and Findings are the sources' floor and page findings, added to Content's.
	Risk     sanitize.Risk
	Findings []sanitize.Finding
	// OriginalHash is that of the sources' text before sanitizing; by default Content's.
	OriginalHash string
	Provenance   []library.Provenance
	// Consulted lists each --source and --site that was read, quoted or not.
	Consulted []string
	// Related lists the names or topics of related references.
	Related []string
	// AllowThinner lets a Refresh or a page shrink to less than half its text, and a page change beyond recognition.
	AllowThinner bool
	// Budget is the size in tokens that the text was chosen for; 0 keeps the topic's recorded one.
	Budget int
	// MovedFrom is the address under which a page was kept before it moved for good.
	MovedFrom string

	// The rest of a note's own front matter; see [ReadNote].
	extra                 []field
	fetchedAt, verifiedAt time.Time
	// quotations are what [Addition.Prove] found.
	quotations []string
}

// draft is an Addition with its defaults filled in and every string sanitized.
type draft struct {
	Addition
	topic, title string
	text         string
	// pagePart counts from 1 for a whole page.
	pagePart int
	now      time.Time
}

func (s *setting) newDraft(a Addition) (*draft, error) {
	sanitizer, err := s.lib.Sanitizer()
	if err != nil {
		return nil, err
	}
	line := func(text string) string {
		if text == "" {
			return ""
		}
		return sanitizer.Line(text).String()
	}
	lines := func(texts []string) []string {
		var clean []string
		for _, text := range texts {
			if text = line(text); text != "" {
				clean = append(clean, text)
			}
		}
		return clean
	}
	d := &draft{Addition: a, topic: oneLine(a.Topic.String()), title: oneLine(a.Title.String()), now: s.now()}
	d.text = closeFence(a.Content.Text.String())
	d.Phase, d.MovedFrom, d.Consulted, d.Related = line(a.Phase), line(a.MovedFrom), lines(a.Consulted), lines(a.Related)
	for i, source := range d.Consulted {
		d.Consulted[i] = address.Of(source).String()
	}
	d.Risk = max(a.Risk, a.Content.Risk)
	d.Findings = slices.Concat(a.Content.Findings, a.Findings)
	d.OriginalHash = cmp.Or(a.OriginalHash, a.Content.OriginalHash)
	d.Provenance = slices.Clone(a.Provenance)
	for i := range d.Provenance {
		source := &d.Provenance[i]
		source.URL, source.Via = address.Of(source.URL).String(), address.Of(source.Via).String()
		for _, text := range []*string{&source.URL, &source.Via, &source.Tier, &source.Phase, &source.Package, &source.PackageVersion} {
			*text = line(*text)
		}
		// A validator that had to be changed would never match again.
		for _, text := range []*string{&source.ETag, &source.LastModified} {
			if line(*text) != *text {
				*text = ""
			}
		}
		source.Phase = cmp.Or(source.Phase, d.Phase)
		source.FetchedAt = cmp.Or(source.FetchedAt, d.now).UTC().Truncate(time.Second)
		source.VerifiedAt = cmp.Or(source.VerifiedAt, source.FetchedAt).UTC().Truncate(time.Second)
	}
	return d, nil
}

func (d *draft) isFetched() bool { return len(d.Provenance) > 0 }

func (d *draft) checkSize() error {
	switch size := len(d.Content.Text.String()); {
	case strings.TrimSpace(d.text) == "":
		return library.WithHint(ErrEmpty, "Check that the content is not empty.")
	case size > MaxSectionBytes && d.pagePart == 0:
		return library.WithHint(fmt.Errorf("%d bytes are %w, whose limit is %d KB", size, ErrTooLarge, MaxSectionBytes>>10),
			"Write it in several pieces, or use `refshelf library add`, which splits at headings.")
	}
	return nil
}

// blocks returns the text's own "# Title" line, if it starts with one, and the rest.
func (d *draft) blocks() (title *block, rest []block) {
	blocks := library.SplitBlocks(d.text)
	if len(blocks) > 1 && blocks[0].Level == 1 {
		blocks[1].Tight = false
		return &blocks[0], blocks[1:]
	}
	return nil, blocks
}

func strs(texts []sanitize.Text) []string {
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = oneLine(text.String())
	}
	return list
}
