package index

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/library"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, lib *library.Library, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(lib.Abs(path)), 0o755))
	must(t, os.WriteFile(lib.Abs(path), []byte(text), 0o644))
}

// indexed returns a library of docs/0.md and so on, each holding "common".
func indexed(t *testing.T, entries int) *library.Library {
	t.Helper()
	lib, err := library.Open(t.TempDir())
	must(t, err)
	for i := range entries {
		put(t, lib, fmt.Sprintf("docs/%d.md", i), "common")
	}
	age(t, lib, "docs")
	must(t, Rebuild(t.Context(), lib, nil))
	return lib
}

// age sets a time back, so that the next change moves it even on a coarse clock.
func age(t *testing.T, lib *library.Library, path string) {
	t.Helper()
	must(t, os.MkdirAll(lib.Abs(path), 0o755))
	must(t, os.Chtimes(lib.Abs(path), time.Time{}, time.Now().Add(-time.Hour)))
}

// holders returns the text of each entry that has a term, and the index's status.
func holders(ctx context.Context, lib *library.Library, check Check, term string) (found []string, status Status, err error) {
	err = NewReader(lib).Read(ctx, check, func(v *View) error {
		found, status = nil, v.Status
		v.Term(term).Each(func(doc Doc, _ Hits) {
			v.Confirm(v.Entry(doc))
			found = append(found, v.Entry(doc).Path+"="+v.Text(doc)[Body])
		})
		return nil
	})
	slices.Sort(found)
	return found, status, err
}

func expect(t *testing.T, lib *library.Library, check Check, term, want string, state State) Status {
	t.Helper()
	found, status, err := holders(t.Context(), lib, check, term)
	if got := strings.Join(found, " "); err != nil || got != want || status.State != state {
		t.Fatalf("%s is in %q with the index %s (%v); want %q and %s", term, got, status.State, err, want, state)
	}
	return status
}

func segmentFiles(lib *library.Library) []string {
	files, _ := filepath.Glob(lib.Abs(indexDir + "/*.seg"))
	return files
}

func TestFreshMeansThatEveryFileWasChecked(t *testing.T) {
	lib := indexed(t, 2100)
	ctx := t.Context()
	if expect(t, lib, Trusting, "zebra", "", Unchecked).EveryFile {
		t.Error("every file was checked")
	}

	put(t, lib, "docs/1.md", "zebra") // in place: the folder's time stays
	expect(t, lib, Trusting, "zebra", "", Unchecked)
	expect(t, lib, Usual, "zebra", "docs/1.md=zebra", Stale)
	expect(t, lib, Trusting, "1", "docs/1.md=zebra", Stale)
	put(t, lib, library.ChangelogFile, "2026-01-01T00:00:00Z | document | docs/1.md | topic:x\n")
	expect(t, lib, Quick, "zebra", "docs/1.md=zebra", Stale)

	put(t, lib, "docs/new/deep/a.md", "yak")
	must(t, os.Remove(lib.Abs("docs/2.md")))
	expect(t, lib, Trusting, "yak", "docs/new/deep/a.md=yak", Stale)
	expect(t, lib, Trusting, "2", "", Stale)
	must(t, Update(ctx, lib, nil))
	expect(t, lib, Usual, "zebra", "docs/1.md=zebra", Fresh)
	must(t, os.RemoveAll(lib.Abs("docs/new")))
	expect(t, lib, Trusting, "yak", "", Stale)

	// A hold takes in what came before it, and leaves the folder needing no listing.
	put(t, lib, "docs/before.md", "gnu")
	release := Hold(ctx, lib, "docs")
	put(t, lib, "docs/.lock", "")
	put(t, lib, "docs/during.md", "gnu")
	must(t, Update(ctx, lib, []string{"docs/during.md"}))
	must(t, os.Remove(lib.Abs("docs/.lock")))
	release()
	put(t, lib, "docs/3.md", "unseen")
	expect(t, lib, Trusting, "gnu", "docs/before.md=gnu docs/during.md=gnu", Unchecked)

	// Damage that only a read of that very block meets.
	must(t, Rebuild(ctx, lib, nil))
	file := segmentFiles(lib)[0]
	data, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, bytes.ReplaceAll(data, []byte("zebra"), []byte("zebro")), 0o644))
	expect(t, lib, Quick, "zebra", "docs/1.md=zebra", Corrupt)
	if state, err := inspect(ctx, lib); state != Corrupt {
		t.Errorf("a thorough read gives %s, %v", state, err)
	}
}

func TestUpdatesMergeAndLeaveNothingBehind(t *testing.T) {
	lib := indexed(t, 0)
	put(t, lib, indexDir+"/0123456789abcdef.seg", "a killed writer's")
	put(t, lib, indexDir+"/manifest.new", "too")
	for i := range 100 {
		name := fmt.Sprintf("docs/%d.md", i%70)
		put(t, lib, name, fmt.Sprint("common ", i))
		must(t, Update(t.Context(), lib, []string{name}))
	}
	found, status, err := holders(t.Context(), lib, Thorough, "common")
	if len(found) != 70 || status.State != Fresh || err != nil || len(segmentFiles(lib)) > 9 {
		t.Errorf("%d entries in %d segments, %s, %v", len(found), len(segmentFiles(lib)), status.State, err)
	}
}

func TestOneReaderFollowsAGroupOfWrites(t *testing.T) {
	lib := indexed(t, 2*largeFolder)
	reader, changelog := NewReader(lib), ""
	defer Hold(t.Context(), lib, "docs")()
	for i := range 50 {
		name := fmt.Sprintf("docs/%d.md", 20+i%40)
		put(t, lib, name, "novel "+strings.Repeat("x", i))
		changelog += "2026-01-01T00:00:00Z | document | " + name + " | topic:x\n"
		put(t, lib, library.ChangelogFile, changelog)
		for _, check := range []Check{Quick, Usual} {
			must(t, reader.Read(t.Context(), check, func(v *View) error {
				if added, common := v.Term("novel").Count(), v.Term("common").Count(); added != min(i+1, 40) || common != max(20, 31-i) {
					t.Fatalf("after write %d, check %d sees %d added and %d old", i, check, added, common)
				}
				return nil
			}))
		}
	}
}

func TestUpdateReplacesACorruptIndex(t *testing.T) {
	lib := indexed(t, 3)
	must(t, os.Remove(segmentFiles(lib)[0]))
	expect(t, lib, Usual, "1", "docs/1.md=common", Corrupt)
	must(t, Update(t.Context(), lib, nil))
	expect(t, lib, Thorough, "1", "docs/1.md=common", Fresh)
}

func TestACancelledRebuildKeepsTheOldIndex(t *testing.T) {
	lib := indexed(t, 200)
	ctx, cancel := context.WithCancel(t.Context())
	if err := Rebuild(ctx, lib, func(int, int) { cancel() }); err == nil || len(segmentFiles(lib)) != 1 {
		t.Errorf("Rebuild gives %v and leaves %d segments", err, len(segmentFiles(lib)))
	}
	expect(t, lib, Thorough, "1", "docs/1.md=common", Fresh)
}

func TestReadersAndWritersAtOnce(t *testing.T) {
	lib := indexed(t, 5)
	var group sync.WaitGroup
	for writer := range 3 {
		group.Go(func() {
			for i := range 20 {
				name := fmt.Sprintf("docs/w%d-%d.md", writer, i)
				put(t, lib, name, "other")
				if err := Update(t.Context(), lib, []string{name}); err != nil {
					t.Error(err)
				}
			}
		})
		group.Go(func() {
			for range 40 {
				if found, status, err := holders(t.Context(), lib, Usual, "common"); err != nil || len(found) != 5 || status.State == Corrupt {
					t.Errorf("found %d, %+v, %v", len(found), status, err)
				}
			}
		})
	}
	group.Wait()
	if state, err := inspect(t.Context(), lib); state != Fresh {
		t.Errorf("the index is %s, %v", state, err)
	}
}

// plant makes an index, as a stranger might commit one, whose only segment is written by write.
func plant(t *testing.T, lib *library.Library, write func(io.Writer) (segmentInfo, error)) {
	t.Helper()
	m, err := readManifest(lib, currentRules(lib))
	must(t, err)
	info, err := writeSegment(lib, write)
	must(t, err)
	m.segments = []segmentInfo{info}
	put(t, lib, indexDir+"/"+manifestName, string(m.encode("elsewhere")))
}

func forgedSegment(t *testing.T, lib *library.Library) *builder {
	t.Helper()
	file, err := lib.Stat("docs/0.md")
	must(t, err)
	b := newBuilder()
	b.add(document{&Entry{File: file, Path: "smuggled", Title: "smuggled"}, Text{Body: "common smuggled"}}, true)
	return b
}

func TestAnIndexFromElsewhereSuppliesNoText(t *testing.T) {
	lib := indexed(t, 1)
	plant(t, lib, forgedSegment(t, lib).writeTo)
	if !expect(t, lib, Usual, "common", "docs/0.md=common", Fresh).Foreign {
		t.Error("the index is taken for our own")
	}
	must(t, Update(t.Context(), lib, nil))
	if expect(t, lib, Usual, "smuggl", "", Fresh).Foreign {
		t.Error("an update kept it")
	}
}

func TestNonsenseBehindValidChecksumsDoesNotPanic(t *testing.T) {
	lib := indexed(t, 1)
	var honest bytes.Buffer
	info, err := forgedSegment(t, lib).writeTo(&honest)
	must(t, err)
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		plant(t, lib, func(out io.Writer) (segmentInfo, error) {
			writer := table.NewWriter(out)
			for cursor := table.Open(bytes.NewReader(honest.Bytes()), info.root).Seek(nil); cursor.Next(); {
				value := bytes.Clone(cursor.Value())
				if len(value) > 0 && random.IntN(4) == 0 {
					value[random.IntN(len(value))] = byte(random.IntN(256))
					value = value[:max(1, len(value)-random.IntN(2))]
				}
				writer.Add(cursor.Key(), value)
			}
			forged := info
			forged.root, err = writer.Finish()
			return forged, err
		})
		found, _, err := holders(t.Context(), lib, Usual, "common")
		if err != nil || strings.Contains(fmt.Sprint(found), "smuggled") {
			t.Fatalf("found %q, %v", found, err)
		}
	}
}

func TestALinkInPlaceOfTheIndexIsNotFollowed(t *testing.T) {
	lib, outside := indexed(t, 1), t.TempDir()
	must(t, os.RemoveAll(lib.Abs(indexDir)))
	if err := os.Symlink(outside, lib.Abs(indexDir)); err != nil {
		t.Skip("no symbolic links:", err)
	}
	must(t, Update(t.Context(), lib, nil))
	if files, _ := os.ReadDir(outside); len(files) > 0 {
		t.Errorf("wrote %v outside the library", files)
	}
}

func inspect(ctx context.Context, lib *library.Library) (state State, err error) {
	err = NewReader(lib).Read(ctx, Thorough, func(view *View) error {
		state = view.State
		return nil
	})
	return state, err
}
