package site

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

const (
	// shortlist is how many of a folder's files are skimmed, of those that hold the topic's words most.
	shortlist = 24
	// converterRank is the formatRank of the files that it takes a converter to read.
	converterRank = 1
	// maxFolderText bounds the text of one folder in memory. Files past it are known by their names.
	maxFolderText = 90 << 20
)

// folder is the text of every document under a folder, for searching by substring.
type folder struct {
	files []file
}

type file struct {
	url      string
	text     []byte // in lower case, without tags; nil where it takes conversion to read
	headings []byte
}

// searchFolder needs no links: it counts the topic's words in every file, and skims the best.
func (s *search) searchFolder(ctx context.Context, root string) error {
	s.scope = folderScope(root)
	f, err := s.folders.get(ctx, s.scope.prefix, s.since, func() (*folder, int, error) { return s.readFolder(ctx) })
	if err != nil {
		return err
	}
	var front *document
	if address := s.frontPage(f); address != "" {
		front, _ = s.get(ctx, pageAt(address)) // without it, only the folder's name says what it is about
	}
	s.learnSubject(front)
	if front != nil {
		s.assess(front)
	}

	var targets []target
	for _, address := range s.likeliestFiles(f) {
		targets = append(targets, pageAt(address))
	}
	s.allowance = len(targets)
	var opaque []*document
	for _, d := range s.getAll(ctx, targets) {
		if d.opaque {
			opaque = append(opaque, d)
		} else {
			s.assess(d)
		}
	}
	for _, d := range opaque[:min(len(opaque), maxConversions)] {
		if s.best().fit.Whole() && s.topic.Required()&^s.topic.Match(s.scope.relative(d.url)).Words != 0 {
			continue
		}
		s.assess(s.converted(ctx, d))
	}
	return nil
}

func (s *search) frontPage(f *folder) string {
	for _, name := range [...]string{"index.", "readme"} {
		for _, file := range f.files {
			if strings.HasPrefix(strings.ToLower(file.url[len(s.scope.prefix):]), name) {
				return file.url
			}
		}
	}
	return ""
}

// formatRank orders the formats in which a folder may hold one document twice; 0 is no document.
func formatRank(address string) int {
	switch extension(address) {
	case ".md", ".markdown", ".mdx":
		return 5
	case ".html", ".htm", ".xhtml":
		return 4
	case ".rst", ".adoc", ".asciidoc", ".org":
		return 3
	case ".txt", ".text":
		return 2
	case ".pdf", ".docx", ".odt", ".pptx", ".xlsx":
		return converterRank
	case "":
		if strings.EqualFold(path.Base(address), "readme") {
			return 2
		}
	}
	return 0
}

// listFolder returns the folder's documents in order of name, each in its best format only.
func (s *search) listFolder(ctx context.Context) ([]string, error) {
	var addresses []string
	places := map[string]int{}
	err := s.reader.Client().WalkFolder(ctx, s.scope.prefix, func(address string) error {
		if formatRank(address) == 0 || !s.scope.holds(address) || !mayBePage(s.scope.relative(address)) {
			return nil
		}
		name := strings.TrimSuffix(address, path.Ext(address))
		if at, known := places[name]; !known {
			places[name], addresses = len(addresses), append(addresses, address)
		} else if formatRank(address) > formatRank(addresses[at]) {
			addresses[at] = address
		}
		return nil
	})
	return addresses, err
}

func (s *search) readFolder(ctx context.Context) (*folder, int, error) {
	addresses, err := s.listFolder(ctx)
	if err != nil {
		return nil, 0, err
	}
	f := &folder{files: make([]file, len(addresses))}
	size := 0
	for start := 0; start < len(addresses); start += 64 {
		batch := f.files[start:min(start+64, len(addresses))]
		var reading errgroup.Group
		reading.SetLimit(runtime.GOMAXPROCS(0))
		for i := range batch {
			batch[i].url = addresses[start+i]
			if formatRank(batch[i].url) > converterRank && size < maxFolderText {
				reading.Go(func() error { return s.readFile(ctx, &batch[i]) })
			}
		}
		if err := reading.Wait(); err != nil {
			return nil, 0, err
		}
		for _, file := range batch {
			size += len(file.url) + len(file.text) + len(file.headings)
		}
	}
	return f, size, nil
}

// readFile fills in a file's text. One that cannot be read stays known by its name, and fails if it is chosen.
func (s *search) readFile(ctx context.Context, f *file) error {
	response, err := s.reader.Client().Get(ctx, fetch.Request{URL: f.url, Within: s.scope.prefix})
	if err != nil {
		return ctx.Err()
	}
	text := (&document{response: response}).text()
	if isHTML(response) {
		f.text, f.headings = withoutTags(text)
		return nil
	}
	f.text = bytes.ToLower([]byte(text))
	for line := range bytes.Lines(f.text) {
		if line[0] == '#' {
			f.headings = append(f.headings, line...)
		}
	}
	return nil
}

// withoutTags is a rough and very fast reading of HTML, good for counting words only.
func withoutTags(html string) (text, headings []byte) {
	text = make([]byte, 0, len(html)/2)
	headingAt := -1
	for {
		before, rest, found := strings.Cut(html, "<")
		text = append(text, before...)
		if !found {
			return bytes.ToLower(text), bytes.ToLower(headings)
		}
		var tag string
		tag, html, _ = strings.Cut(rest, ">")
		name, closing := strings.CutPrefix(tag, "/")
		if len(name) >= 2 && name[0]|0x20 == 'h' && '1' <= name[1] && name[1] <= '6' {
			if closing && headingAt >= 0 {
				headings = append(append(headings, text[headingAt:]...), '\n')
			}
			headingAt = len(text)
		}
	}
}

// likeliestFiles ranks a folder's files by BM25 over substrings, with headings and names counted apart.
func (s *search) likeliestFiles(f *folder) []string {
	var stems [topic.MaxWords][][]byte
	for i := range s.topic.Counted().All() {
		for _, stem := range s.topic.Stems(i) {
			stems[i] = append(stems[i], []byte(stem))
		}
	}
	type tally struct {
		file
		counts [topic.MaxWords]int32
		score  float64
	}
	var tallies []*tally
	var holding [topic.MaxWords]int
	total := 1
	for _, file := range f.files {
		t := tally{file: file}
		found := file.text == nil || s.topic.IsSubject()
		for i := range s.topic.Counted().All() {
			for _, stem := range stems[i] {
				t.counts[i] += int32(bytes.Count(file.text, stem))
			}
			if t.counts[i] > 0 {
				holding[i]++
				found = found || s.topic.Required().Has(i)
			}
		}
		if total += len(file.text); found {
			tallies = append(tallies, new(t))
		}
	}
	weights := s.topic.Weights(len(f.files), &holding)
	for _, t := range tallies {
		relative := s.scope.relative(t.url)
		length := 1.5 * (0.4 + 0.6*float64(len(t.text)*len(f.files))/float64(total))
		for i := range s.topic.Counted().All() {
			t.score += weights[i] * float64(t.counts[i]) / (float64(t.counts[i]) + length)
		}
		var headed, bestHeading float64
		for line := range bytes.Lines(t.headings) {
			share := weights.Of(s.topic.Match(string(line)).Words)
			headed, bestHeading = headed+share, max(bestHeading, share)
		}
		t.score += bestHeading*bestHeading + 0.2*headed/(headed+2) + 0.5*weights.Of(s.topic.Match(relative).Words)
		if s.topic.IsSubject() {
			if t.score = 1 / float64(strings.Count(relative, "/")); isIntroduction(path.Base(relative)) {
				t.score *= 4
			}
		}
		t.score = math.Max(t.score, 0.01) * s.damping(relative)
	}
	slices.SortStableFunc(tallies, func(a, b *tally) int { return cmp.Compare(b.score, a.score) })
	var addresses []string
	for _, t := range tallies[:min(shortlist, len(tallies))] {
		addresses = append(addresses, t.url)
	}
	return addresses
}
