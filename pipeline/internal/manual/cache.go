package manual

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize"
)

// DefaultLimit is the size of the cache, in bytes.
const DefaultLimit = 2 << 30

const (
	// revision must rise with any change to Info, or to what a reader makes of a source.
	revision = 5
	// memoryLimit bounds the manuals that could not be written.
	memoryLimit = 256 << 20
	// addedMark ends the name of an empty file beside a manual that the user asked to have.
	addedMark = ".added"
	partMark  = ".part"
	// editionsMark ends the name of a list of a source's languages and versions.
	editionsMark = ".editions"
)

// Options configure a Cache.
type Options struct {
	// Dir holds a file for each manual, named <key>.<kind>. With "", manuals last as long as the Cache.
	Dir   string
	Limit int64
	Now   func() time.Time
	Warn  func(string)
	// Progress is told how many of a manual's files have been read.
	Progress func(name string, done, total int)
}

// Cache opens and builds manuals. It is safe for concurrent use, also by several processes.
type Cache struct {
	Options
	reader *read.Reader
	rules  func() uint32
	// building holds a mutex for each key, so that one process builds a manual once.
	building sync.Map
	warned   sync.Once

	mutex sync.Mutex
	// unsaved stands in front of Dir. A nil entry hides a file that proved damaged.
	unsaved map[string][]byte
}

// NewCache returns a cache that reads sources with reader. It touches nothing yet.
func NewCache(reader *read.Reader, o Options) *Cache {
	builtIn, _ := sanitize.New() // Only a library's own rules can be at fault.
	o.Limit = cmp.Or(o.Limit, DefaultLimit)
	return &Cache{Options: o, reader: reader.With(builtIn), unsaved: map[string][]byte{},
		rules: sync.OnceValue(func() uint32 { return rules.Fingerprint(nil) + sanitize.Revision })}
}

func keyOf(parts ...string) string {
	digest := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(digest[:10])
}

func (i Info) fileName() string { return i.Key + "." + string(i.Kind) }

func (c *Cache) lock(info Info) (unlock func()) {
	stored, _ := c.building.LoadOrStore(info.Key, new(sync.Mutex))
	mutex := stored.(*sync.Mutex)
	mutex.Lock()
	return mutex.Unlock
}

func (i Info) encode() string {
	var out index.Encoder
	out.Int(revision)
	out.Int(index.Revision)
	out.String(i.Key, string(i.Kind), i.Name, i.Version, i.Address, i.Edition, i.stamp)
	out.Strings(i.Subject)
	out.Strings(i.Problems)
	out.Int(i.Pages)
	out.Int(i.Unread)
	out.Time(i.Read)
	out.Time(i.oldest)
	out.Uint(uint64(i.rules))
	return string(out)
}

// opened returns nil for what is no whole manual of this revision.
func opened(file io.ReaderAt, size int64) *Manual {
	m := &Manual{Passages: index.Open(file, size)}
	in := index.NewDecoder(m.Meta("info"))
	in.Require(in.Int() == revision && in.Int() == index.Revision)
	in.Into(&m.Key, (*string)(&m.Kind), &m.Name, &m.Version, &m.Address, &m.Edition, &m.stamp)
	m.Subject, m.Problems, m.Pages, m.Unread, m.Read, m.oldest, m.rules = in.Strings(), in.Strings(), in.Int(), in.Int(), in.Time(), in.Time(), uint32(in.Uint())
	if in.Err() != nil || m.Err() != nil {
		return nil
	}
	return m
}

// open returns the manual in a file of the cache, or nil.
func (c *Cache) open(name string) *Manual {
	c.mutex.Lock()
	content, inMemory := c.unsaved[name]
	c.mutex.Unlock()
	if inMemory || c.Dir == "" {
		return opened(bytes.NewReader(content), int64(len(content)))
	}
	path := filepath.Join(c.Dir, name)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	if info, err = file.Stat(); err == nil { // It may have been replaced since.
		if m := opened(file, info.Size()); m != nil && m.fileName() == name {
			m.file = file
			return m
		}
	}
	_ = file.Close() // It was only read.
	return nil
}

// use opens a manual for a question, and notes that it was used.
func (c *Cache) use(name string) *Manual {
	m := c.open(name)
	if m != nil && m.file != nil {
		_ = os.Chtimes(filepath.Join(c.Dir, name), time.Time{}, time.Now()) // At worst it is dropped sooner.
	}
	return m
}

// current opens a manual if it was made from its source as that is now.
func (c *Cache) current(wanted Info) *Manual {
	m := c.use(wanted.fileName())
	if m != nil && (m.stamp != wanted.stamp || m.rules != c.rules()) {
		m.Close()
		return nil
	}
	return m
}

// draft is a manual that is ready to be written.
type draft struct {
	Info
	dictionary *index.Dictionary
	pages      []*index.Analysis
	named      []document.Link
	meta       map[string]string
	// skipped holds, by address, why a file or page is left out.
	skipped map[string]string
	// offered are the languages and versions that were met.
	offered []string
}

func newDraft(info Info) *draft {
	return &draft{Info: info, dictionary: new(index.Dictionary), meta: map[string]string{}, skipped: map[string]string{}}
}

func (c *Cache) write(out io.Writer, d *draft) error {
	d.Pages, d.rules, d.oldest = len(d.pages), c.rules(), d.Read
	for _, page := range d.pages {
		if page.FetchedAt.Before(d.oldest) {
			d.oldest = page.FetchedAt
		}
	}
	d.meta["info"], d.meta["skipped"] = d.encode(), d.encodeSkipped()
	return index.Write(out, d.dictionary, d.pages, d.named, d.meta)
}

// inMemory returns a draft as a manual that is kept nowhere.
func (c *Cache) inMemory(d *draft) (*Manual, []byte) {
	var memory bytes.Buffer
	_ = c.write(&memory, d) // A buffer never fails.
	return opened(bytes.NewReader(memory.Bytes()), int64(memory.Len())), memory.Bytes()
}

// save keeps a draft, in memory if need be, and opens it.
func (c *Cache) save(d *draft) *Manual {
	err := c.replace(d.fileName(), func(file io.Writer) error { return c.write(file, d) })
	c.mutex.Lock()
	delete(c.unsaved, d.fileName())
	c.mutex.Unlock()
	if err == nil {
		if m := c.open(d.fileName()); m != nil && m.stamp == d.stamp {
			return m
		}
		err = errNotKept // Another process has removed or replaced it.
	}
	m, content := c.inMemory(d)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !errors.Is(err, errNotKept) {
		c.warned.Do(func() {
			c.Warn(fmt.Sprintf("the manual of %s is not cached, so its ids will not work with read, and it will be read again next time: %v", d.Name, err))
		})
	}
	size := len(content)
	for _, other := range c.unsaved {
		size += len(other)
	}
	if size > memoryLimit {
		clear(c.unsaved)
	}
	c.unsaved[d.fileName()] = content
	return m
}

var errNotKept = errors.New("nothing is kept")

// replace writes a file under another name and renames it, so that a killed build leaves nothing that looks whole.
// It is not synced: a file that a power cut has torn fails its checksums.
func (c *Cache) replace(name string, write func(io.Writer) error) error {
	if c.Dir == "" {
		return errNotKept
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.Dir, name+".*"+partMark)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 256<<10)
	err = cmp.Or(write(buffered), buffered.Flush())
	size, seekErr := file.Seek(0, io.SeekCurrent)
	if err = cmp.Or(err, seekErr, file.Close()); err == nil && size > c.Limit {
		err = fmt.Errorf("it takes %d MB, and cache_limit is %d MB", size>>20+1, c.Limit>>20)
	}
	if err == nil {
		c.makeRoom(name, size)
		err = os.Rename(file.Name(), filepath.Join(c.Dir, name))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // The first error is the cause.
	}
	return err
}

// makeRoom removes what was used longest ago, and what killed builds have left.
func (c *Cache) makeRoom(replaced string, size int64) {
	var files []fs.FileInfo
	for _, entry := range c.entries() {
		info, err := entry.Info()
		switch {
		case err != nil || entry.Name() == replaced || strings.HasSuffix(entry.Name(), addedMark) || strings.HasSuffix(entry.Name(), editionsMark):
		case !strings.HasSuffix(entry.Name(), partMark):
			files, size = append(files, info), size+info.Size()
		case time.Since(info.ModTime()) > time.Hour:
			_ = os.Remove(filepath.Join(c.Dir, entry.Name())) // Another process may have been quicker.
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		if size > c.Limit && c.remove(file.Name()) == nil {
			size -= file.Size()
		}
	}
}

func (c *Cache) entries() []fs.DirEntry {
	if c.Dir == "" {
		return nil
	}
	entries, _ := os.ReadDir(c.Dir) // A cache that cannot be listed is empty.
	return entries
}

func (c *Cache) remove(name string) error {
	_ = os.Remove(filepath.Join(c.Dir, name+addedMark)) // Most have none.
	return os.Remove(filepath.Join(c.Dir, name))
}

// Discard makes the cache forget a manual that proved damaged, so that it is read again.
func (c *Cache) Discard(m *Manual) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.unsaved[m.fileName()] = nil
}
