package manual

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// Listed is a manual as the cache lists it.
type Listed struct {
	Info
	Bytes int64
	Used  time.Time
	// Added is true for one that the user asked to have. It is searched without being named.
	Added bool
}

// List describes the cached manuals of the given kinds, by name.
func (c *Cache) List(kinds ...Kind) (listed []Listed) {
	entries := c.entries()
	for _, entry := range entries {
		name := entry.Name()
		added := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name+addedMark })
		if !added && !slices.Contains(kinds, Kind(strings.TrimPrefix(filepath.Ext(name), "."))) {
			continue
		}
		file, err := entry.Info()
		if m := c.open(name); m != nil {
			if m.Close(); err == nil {
				listed = append(listed, Listed{m.Info, file.Size(), file.ModTime(), added})
			}
		}
	}
	slices.SortFunc(listed, func(a, b Listed) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Key, b.Key))
	})
	return listed
}

// Open opens a listed manual as it is, or returns nil. One that older rules sanitized is sanitized again first.
func (c *Cache) Open(ctx context.Context, info Info) *Manual {
	defer c.lock(info)()
	return c.reopen(ctx, info.fileName())
}

func (c *Cache) reopen(ctx context.Context, name string) *Manual {
	m := c.use(name)
	if m == nil || m.rules == c.rules() {
		return m
	}
	defer m.Close()
	d, err := c.redraft(ctx, m)
	if err != nil {
		return nil
	}
	return c.save(d)
}

// Section finds the section that an id names. The caller closes the manual.
func (c *Cache) Section(ctx context.Context, id string) (m *Manual, section int) {
	if len(id) <= idKeyLength {
		return nil, 0
	}
	var names []string
	for _, entry := range c.entries() {
		names = append(names, entry.Name())
	}
	c.mutex.Lock()
	names = slices.AppendSeq(names, maps.Keys(c.unsaved))
	c.mutex.Unlock()
	for _, name := range names {
		if !strings.HasPrefix(name, id[:idKeyLength]) {
			continue
		}
		if m := c.reopen(ctx, name); m != nil {
			if section, found := m.SectionOf(id[idKeyLength:]); found {
				return m, section
			}
			m.Close()
		}
	}
	return nil, 0
}

// MarkAdded records that the user asked to have a manual. It fails where the manual is not in the cache's folder.
func (c *Cache) MarkAdded(info Info) error {
	path := filepath.Join(c.Dir, info.fileName())
	if _, err := os.Stat(path); err != nil {
		return err
	}
	return os.WriteFile(path+addedMark, nil, 0o600)
}

// Remove deletes a manual.
func (c *Cache) Remove(info Info) error { return c.remove(info.fileName()) }

// Vectors returns what was saved under a name by SaveVectors, or nil.
func (c *Cache) Vectors(name string) []byte {
	if c.Dir == "" {
		return nil
	}
	content, _ := os.ReadFile(filepath.Join(c.Dir, keyOf(name)+".vectors")) // They are asked for again.
	return content
}

// SaveVectors keeps a model's vectors beside the manuals, under the same limit.
func (c *Cache) SaveVectors(name string, content []byte) {
	c.saveAside(keyOf(name)+".vectors", content)
}

// saveAside writes a file that can be done without.
func (c *Cache) saveAside(name string, content []byte) {
	_ = c.replace(name, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
}

// IsCalled reports whether a user means the manual by a name: its own, with or without its version, or its address.
func (i Info) IsCalled(name string) bool {
	address, _ := fetch.Normalize(name) // What is no address is compared as a name.
	if i.Kind == Repository {
		address = strings.TrimSuffix(strings.TrimSuffix(address, "@"+i.Version), ".git")
	}
	return strings.EqualFold(name, i.Name) || strings.EqualFold(name, i.Name+"@"+i.Version) || name == i.Key ||
		i.Kind != Package && index.PageKey(address) == index.PageKey(i.Address)
}
