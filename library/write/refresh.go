package write

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/library"
)

// A refresh must replace what was fetched and keep what people wrote, in a body
// that has no markers. Cutting at headings would lose a note typed in the middle
// of a section. So the front matter lists a digest of each fetched block, and a
// block that is not on that list, or has been edited, is somebody's and stays.

// isMuchThinner reports whether a source has lost so much that it is more likely
// broken, moved or behind a login than rewritten.
func isMuchThinner(newBytes, oldBytes int) bool { return newBytes*2 < oldBytes }

func thinnerNote(newBytes, oldBytes int) string {
	return fmt.Sprintf("the sources now give much less text (%d bytes, was %d), so the stored version was kept", newBytes, oldBytes)
}

func (f *document) refresh(d *draft) (Action, string) {
	body, owners := f.front.Blocks()
	isOld := func(i int) bool {
		return owners[i] >= 0 && strings.EqualFold(f.front.Sections[owners[i]].Topic, d.topic)
	}
	sections := map[int][]block{}
	var carried []block
	first := -1
	for i, each := range body {
		if !isOld(i) {
			carried = append(carried, each)
			continue
		}
		if first < 0 {
			first = i
		}
		sections[owners[i]] = append(sections[owners[i]], each)
	}
	_, fresh := d.blocks()
	largest := 0
	for _, blocks := range sections {
		largest = max(largest, quotedBytes(blocks))
	}
	if size := quotedBytes(fresh); isMuchThinner(size, largest) && !d.AllowThinner {
		return Skip, thinnerNote(size, largest)
	}

	f.adopt(d)
	f.forgetTopic(d, !slices.ContainsFunc(carried, func(b block) bool { return b.Level != 1 }))
	if first < 0 {
		// Nothing is known to have been fetched, as in another tool's file, so all of it stays.
		_, note := f.append(d)
		return Refresh, note
	}
	if isDated(body[first]) {
		if fresh = leaveOutHeld(fresh, carried); fresh == nil {
			fresh = []block{{Text: library.AlreadyHeld}}
		}
		fresh = datedSection(d, fresh, carried)
	}
	f.body = library.JoinBlocks(replaceSections(body, owners, isOld, first, fresh))
	f.describe(d)

	var records []*yaml.Node
	for i, record := range f.front.Sections {
		if i == owners[first] {
			records = append(records, f.sectionRecord(d, fresh))
		} else if !strings.EqualFold(record.Topic, d.topic) {
			records = append(records, encode(f.head, record))
		}
	}
	f.head.records("sections").Content = records
	return Refresh, ""
}

func isDated(b block) bool {
	_, _, is := b.Dated()
	return is
}

// forgetTopic removes the sources of the text that is being replaced. If that is
// all the file's text, what was found in it goes too.
func (f *document) forgetTopic(d *draft, isWholeFile bool) {
	h := f.head
	sources := h.records("provenance")
	sources.Content = slices.DeleteFunc(sources.Content, func(record *yaml.Node) bool {
		return isOfTopic(record, d.topic) && !slices.ContainsFunc(d.Provenance, func(source library.Provenance) bool {
			return source.URL == valueOf(record, "url") && source.Phase == valueOf(record, "phase")
		})
	})
	if library.Field(h.node, "consulted") != nil {
		consulted := h.records("consulted")
		consulted.Content = slices.DeleteFunc(consulted.Content, func(record *yaml.Node) bool { return isOfTopic(record, d.topic) })
	}
	if strings.EqualFold(f.front.Topic, d.topic) && d.isFetched() {
		set(h, "source_url", d.Provenance[0].URL)
	}
	if isWholeFile {
		set(h, "injection_risk", d.Risk)
		h.records("injection_findings").Content = nil
		h.setList("outbound_domains", nil)
	}
}

// replaceSections puts fresh where the old section that starts at body[first]
// was, and takes out the topic's later sections. Everything else stays.
func replaceSections(body []block, owners []int, isOld func(int) bool, first int, fresh []block) []block {
	var result []block
	for i := 0; i < len(body); i++ {
		if !isOld(i) {
			result = append(result, body[i])
			continue
		}
		end := i
		for j := i; j < len(body); j++ {
			if owners[j] == owners[i] {
				end = j + 1
			}
		}
		isNote := func(j int) bool { return !isOld(i + j) }
		if i == first {
			result = append(result, weave(body[i:end], isNote, fresh)...)
		} else if notes := weave(body[i:end], isNote, nil); len(notes) > 0 {
			if isDated(body[i]) {
				result = append(result, body[i])
			}
			result = append(result, notes...)
		}
		i = end - 1
	}
	return result
}

// weave returns fresh with the notes among old put back: after the passage they
// followed if that is still there, else at the end of the same section.
func weave(old []block, isNote func(int) bool, fresh []block) []block {
	sectionLevel := 2
	if isDated(old[0]) {
		sectionLevel = 3
	}
	isSection := func(b block) bool { return b.Level > 0 && b.Level <= sectionLevel }
	freshDigests := library.Digests(fresh)

	notes := map[int][]block{} // by the number of fresh blocks before them
	start, end, place := 0, len(fresh), len(fresh)
	for i, each := range old {
		switch {
		case isNote(i):
			each.Tight = false
			notes[place] = append(notes[place], each)
		case i == 0 && isDated(each):
			place = min(1, len(fresh))
		case isSection(each):
			start, end, place = 0, len(fresh), len(fresh)
			if at := slices.Index(freshDigests, each.Digest()); at >= 0 {
				start, place = at+1, at+1
				if length := slices.IndexFunc(fresh[start:], isSection); length >= 0 {
					end = start + length
				}
			}
		default:
			place = end
			if at := slices.Index(freshDigests[start:end], each.Digest()); at >= 0 {
				place = start + at + 1
				if each.IsContent() {
					start = place
				}
			}
		}
	}
	var woven []block
	for i, each := range fresh {
		woven = append(append(woven, notes[i]...), each)
	}
	return append(woven, notes[len(fresh)]...)
}
