package library

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/text"
)

func storeIndexPath(entryPath string) string { return path.Join(path.Dir(entryPath), StoreIndexName) }

func (l *Library) fillStoreReference(e *Entry, stored fields) {
	e.Domain = cmp.Or(e.Domain, filepath.Base(l.Abs(path.Dir(e.Path))))
	if days, ok := stored.number("ttl_days"); ok {
		e.Verified = stored.time("absorbed_at")
		e.Expires = expiry(e.Verified, days)
	}
	row := l.storeIndexes.rows(l, storeIndexPath(e.Path))[path.Base(e.Path)]
	e.SearchText = strings.TrimSpace(e.SearchText + " " + row.text("search_text"))
	if len(e.Tags) == 0 {
		e.Tags = row.list("tags")
	}
}

// domainOf returns the YAML store's domain in whose folder a file lies, or "".
func (l *Library) domainOf(name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if l.isStoreDomain(dir) {
			return filepath.Base(l.Abs(dir))
		}
		if dir == path.Dir(dir) {
			return ""
		}
	}
}

// storeIndexCache keeps each _index.yaml parsed for as long as it is unchanged:
// reading a domain would otherwise parse it once for every entry.
type storeIndexCache struct {
	mutex sync.Mutex
	files map[string]storeIndex
}

type storeIndex struct {
	size    int64
	modTime time.Time
	rows    map[string]fields // by file name
}

func (c *storeIndexCache) rows(l *Library, indexPath string) map[string]fields {
	info, err := os.Lstat(l.Abs(indexPath))
	if err != nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if cached, ok := c.files[indexPath]; ok && cached.size == info.Size() && cached.modTime.Equal(info.ModTime()) {
		return cached.rows
	}
	// The files are the truth: without a readable list, only the search text is lost.
	data, _, _ := l.readBounded(indexPath, MaxFileSize)
	root, _ := parseYAML(text.Decode(data))
	index := storeIndex{size: info.Size(), modTime: info.ModTime(), rows: map[string]fields{}}
	for _, row := range recordsOf(StoreIndexList(root)) {
		index.rows[StoreIndexFile(row.mapping)] = row
	}
	if c.files == nil {
		c.files = map[string]storeIndex{}
	}
	c.files[indexPath] = index
	return index.rows
}

// StoreIndexList returns the list in a parsed _index.yaml, which is the whole
// file or the value of one key. It is nil if there is none.
func StoreIndexList(root *yaml.Node) *yaml.Node {
	if root == nil || root.Kind == yaml.SequenceNode {
		return root
	}
	for _, value := range root.Content {
		if value.Kind == yaml.SequenceNode && len(recordsOf(value)) > 0 {
			return value
		}
	}
	return nil
}

// StoreIndexFile returns the name of the file that an item of an _index.yaml lists.
func StoreIndexFile(item *yaml.Node) string {
	row := fields{item}
	if file := row.text("file"); file != "" {
		return path.Base(file)
	}
	return Slug(row.text("name")) + ".yaml"
}

// StoreIndex returns the paths that a folder's _index.yaml lists, in no order.
func (l *Library) StoreIndex(dir string) []string {
	var paths []string
	for file := range l.storeIndexes.rows(l, path.Join(dir, StoreIndexName)) {
		paths = append(paths, path.Join(dir, file))
	}
	return paths
}
