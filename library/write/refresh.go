package write

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
)

// A refresh must replace what was fetched and keep what people wrote, in a body
// that has no markers. Cutting at headings would lose a note typed in the middle
// of a section. So the front matter lists a digest of each fetched block, and a
// block that is not on that list, or has been edited, is somebody's and stays.

// unowned marks a block that no section record accounts for.
const unowned = -1

// maxGluedLines bounds the search for a note typed right against a fetched block.
const maxGluedLines = 200

// isMuchThinner reports whether a source has lost so much that it is more likely
// broken, moved or behind a login than rewritten.
func isMuchThinner(newBytes, oldBytes int) bool { return newBytes*2 < oldBytes }

func thinnerNote(newBytes, oldBytes int) string {
	return fmt.Sprintf("the sources now give much less text (%d bytes, was %d), so the stored version was kept", newBytes, oldBytes)
}

func (f *document) refresh(d *draft) (Action, string) {
	body, owners := assignOwners(splitBlocks(f.body), f.front.Sections)
	isOld := func(i int) bool {
		return owners[i] != unowned && strings.EqualFold(f.front.Sections[owners[i]].Topic, d.topic)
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
	f.forgetTopic(d, !slices.ContainsFunc(carried, func(b block) bool { return b.level != 1 }))
	if first < 0 {
		// Nothing is known to have been fetched, as in another tool's file, so all of it stays.
		_, note := f.append(d)
		return Refresh, note
	}
	if isDated(body[first]) {
		if fresh = leaveOutHeld(fresh, carried); fresh == nil {
			fresh = []block{{text: alreadyHeld}}
		}
		fresh = datedSection(d, fresh, carried)
	}
	f.body = joinBlocks(replaceSections(body, owners, isOld, first, fresh))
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
	date, _, found := strings.Cut(b.heading, datedMark)
	_, isDate := library.ParseTime(date)
	return b.level == 2 && found && isDate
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
	isSection := func(b block) bool { return b.level > 0 && b.level <= sectionLevel }
	freshDigests := digests(fresh)

	notes := map[int][]block{} // by the number of fresh blocks before them
	start, end, place := 0, len(fresh), len(fresh)
	for i, each := range old {
		switch {
		case isNote(i):
			each.tight = false
			notes[place] = append(notes[place], each)
		case i == 0 && isDated(each):
			place = min(1, len(fresh))
		case isSection(each):
			start, end, place = 0, len(fresh), len(fresh)
			if at := slices.Index(freshDigests, each.digest()); at >= 0 {
				start, place = at+1, at+1
				if length := slices.IndexFunc(fresh[start:], isSection); length >= 0 {
					end = start + length
				}
			}
		default:
			place = end
			if at := slices.Index(freshDigests[start:end], each.digest()); at >= 0 {
				place = start + at + 1
				if each.isQuoted() {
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

// assignOwners returns the body's blocks and, for each, the number of the record
// that brought it. Headings and citations repeat between sections, so blocks are
// matched in order, as diff matches lines.
func assignOwners(body []block, records []library.SectionRecord) ([]block, []int) {
	var recorded []string
	var recordOf []int
	known := map[string]bool{}
	for i, record := range records {
		for digest := range strings.FieldsSeq(record.Blocks) {
			recorded, recordOf = append(recorded, digest), append(recordOf, i)
			known[digest] = true
		}
	}
	var blocks []block
	for _, each := range body {
		blocks = append(blocks, unglue(each, known)...)
	}
	owners := align(digests(blocks), recorded)
	for i, match := range owners {
		if match != unowned {
			owners[i] = recordOf[match]
		}
	}
	return blocks, owners
}

// unglue parts a fetched block from a note typed on the line before or after it.
func unglue(b block, known map[string]bool) []block {
	if known[b.digest()] || strings.Count(b.text, "\n") > maxGluedLines {
		return []block{b}
	}
	for line := range markdown.Lines(b.text) {
		cut := line.Offset + len(line.Text)
		if line.Open || cut == len(b.text) {
			continue
		}
		if before, after := b.text[:cut-1], b.text[cut:]; known[digestOf(before)] || known[digestOf(after)] {
			return []block{{text: before, tight: b.tight}, {text: after}}
		}
	}
	return []block{b}
}

// align returns for each of found its place in recorded, or unowned, such that
// the matches are in order and as many as can be. Its cost follows the number of
// equal pairs, which is near the number of blocks.
func align(found, recorded []string) []int {
	places := map[string][]int{}
	for i, digest := range slices.Backward(recorded) {
		places[digest] = append(places[digest], i)
	}
	type match struct {
		found, recorded int
		previous        *match
	}
	var best []*match // best[n] ends the run of n+1 matches that uses least of recorded
	for i, digest := range found {
		for _, place := range places[digest] {
			n, same := slices.BinarySearchFunc(best, place, func(m *match, place int) int { return m.recorded - place })
			if same {
				continue
			}
			next := &match{found: i, recorded: place}
			if n > 0 {
				next.previous = best[n-1]
			}
			if n == len(best) {
				best = append(best, nil)
			}
			best[n] = next
		}
	}
	matches := slices.Repeat([]int{unowned}, len(found))
	if len(best) > 0 {
		for m := best[len(best)-1]; m != nil; m = m.previous {
			matches[m.found] = m.recorded
		}
	}
	return matches
}
