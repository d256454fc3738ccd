package write

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
)

// deletedDir keeps what was deleted, as git has only what was committed.
const deletedDir = library.DerivedDir + "/deleted"

// Deletion is everything that goes with one entry.
type Deletion struct {
	ID   string       `json:"id"`
	Kind library.Kind `json:"kind"`
	Path string       `json:"path"`
	// Files are the entry's archived versions and screenshots.
	Files     []string `json:"files"`
	Relations int      `json:"relations"`
	// KeptIn is the folder that holds a copy of each file, once they are deleted.
	KeptIn string `json:"kept_in,omitempty"`

	hash  string
	names []string // under which relations point to the entry
}

// PlanDeletion finds the one entry whose path, id, title, file name or topic is
// exactly name, and what would go with it. It changes nothing.
func PlanDeletion(ctx context.Context, lib *library.Library, name string) (*Deletion, error) {
	var matches [byNothing][]*library.Entry
	var near []string
	users := map[string]int{} // how many entries show each screenshot, or go by each name
	wanted, _ := relativePath(lib, name)
	if _, err := lib.Stat(wanted); err != nil && path.Base(name) != name {
		fromHere, _ := filepath.Abs(name)
		wanted, _ = relativePath(lib, fromHere)
	}
	err := lib.Walk(ctx, func(file library.File) error {
		entry, err := lib.Read(file.Path)
		if err != nil {
			return nil // It can't be the one meant by its id.
		}
		for _, used := range slices.Concat(screenshots(lib, entry), namesOf(entry)) {
			users[used]++
		}
		if how := howNamed(entry, name, wanted); how != byNothing {
			matches[how] = append(matches[how], entry)
		} else if len(near) < 5 && isNear(name, entry) {
			near = append(near, entry.Path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	best := max(0, slices.IndexFunc(matches[:], func(entries []*library.Entry) bool { return len(entries) > 0 }))
	entry, err := theOnly(name, matches[best], near)
	if err != nil {
		return nil, err
	}

	isShared := func(used string) bool { return users[used] > 1 }
	plan := &Deletion{ID: entry.ID, Kind: entry.Kind, Path: entry.Path, hash: entry.Hash, names: slices.DeleteFunc(namesOf(entry), isShared)}
	plan.Files = append([]string{}, slices.DeleteFunc(screenshots(lib, entry), isShared)...)
	versions, err := lib.Versions(entry.Path)
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		plan.Files = append(plan.Files, version.Path)
	}
	relations, err := lib.Relations()
	for _, relation := range relations {
		if concerns(relation, plan.Path, plan.names) {
			plan.Relations++
		}
	}
	return plan, err
}

// The ways in which a name can fit an entry, the surest first.
const (
	byPath = iota
	byID
	byTitle
	byOtherName
	byNothing
)

func howNamed(entry *library.Entry, name, asPath string) int {
	bare := strings.TrimSuffix(entry.Path, path.Ext(entry.Path))
	version, _ := library.ParseVersionName(path.Base(bare))
	switch {
	case path.Base(name) != name && (entry.Path == asPath || entry.Path == library.NormalizePath(name)):
		return byPath
	case name == entry.ID, name == path.Base(entry.Path):
		return byID
	case name == entry.Title:
		return byTitle
	case strings.HasSuffix("/"+entry.Path, "/"+name), strings.HasSuffix("/"+bare, "/"+name), name == version.Name, name == library.Slug(entry.Title),
		slices.ContainsFunc(entry.Topics(), func(topic library.Topic) bool { return name == topic.Name || name == library.Slug(topic.Name) }):
		return byOtherName
	}
	return byNothing
}

func theOnly(name string, matches []*library.Entry, near []string) (*library.Entry, error) {
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		var paths []string
		for _, entry := range matches {
			paths = append(paths, "./"+entry.Path)
		}
		return nil, library.WithHint(fmt.Errorf("%d entries are named %q; nothing was deleted", len(matches), name),
			"Give one of their paths: "+strings.Join(paths, ", "))
	}
	suggestion := "Find its id or path with `refshelf library list`."
	if len(near) > 0 {
		suggestion = "Give the exact id or path. Similar: " + strings.Join(near, ", ")
	}
	return nil, library.WithHint(fmt.Errorf("no entry is named %q; nothing was deleted", name), suggestion)
}

// isNear is only for a suggestion: a name that differs in case, is a part of the
// id, or differs from it in a short stretch.
func isNear(name string, entry *library.Entry) bool {
	a, b := library.Slug(name), library.Slug(entry.ID)
	if strings.EqualFold(name, entry.Title) || len(a) > 2 && strings.Contains(b, a) {
		return true
	}
	longest := max(len(a), len(b))
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= min(3, longest/2)
}

// namesOf returns the slugs by which a relation may point to an entry.
func namesOf(entry *library.Entry) []string {
	names := []string{library.Slug(entry.ID)}
	if entry.Reference != nil && entry.Reference.Topic != "" {
		names = append(names, library.Slug(entry.Reference.Topic))
	}
	return slices.Compact(names)
}

func concerns(relation library.Relation, name string, names []string) bool {
	return library.NormalizePath(relation.Subject) == name || library.NormalizePath(relation.Object) == name ||
		relation.Predicate != library.UsedBy && slices.Contains(names, library.Slug(relation.Object))
}

// screenshots returns the pictures inside the store that a YAML reference names.
// Their paths start from its folder, the store, or the project that holds the store.
func screenshots(lib *library.Library, entry *library.Entry) []string {
	if !entry.IsYAML() {
		return nil
	}
	dir := filepath.Dir(lib.Abs(entry.Path))
	store := filepath.Dir(dir)
	if dir == lib.Root {
		store = dir
	}
	var found []string
	for _, named := range scalars(library.Field(entry.Meta, "screenshots")) {
		if !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg"}, strings.ToLower(path.Ext(named))) {
			continue
		}
		candidates := []string{filepath.Join(dir, named), filepath.Join(store, named), filepath.Join(filepath.Dir(store), named)}
		if filepath.IsAbs(named) {
			candidates = []string{named}
		}
		for _, candidate := range candidates {
			inStore, _ := filepath.Rel(store, candidate)
			if name, err := relativePath(lib, candidate); err == nil && filepath.IsLocal(inStore) && isPlainFile(lib, name) {
				found = append(found, name)
				break
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// isPlainFile reports whether a file is there, with no link on the way to it.
func isPlainFile(lib *library.Library, name string) bool {
	root, _ := filepath.EvalSymlinks(lib.Root)
	real, _ := filepath.EvalSymlinks(lib.Abs(name))
	_, err := lib.Stat(name)
	return err == nil && real == filepath.Join(root, name)
}

func scalars(node *yaml.Node) []string {
	if node == nil {
		return nil
	}
	values := []string{node.Value}
	for _, child := range node.Content {
		values = append(values, scalars(child)...)
	}
	return values
}

// Delete carries out a plan. It refuses if the entry has changed since, as the
// user agreed to lose only what was shown.
func (w *Writer) Delete(ctx context.Context, plan *Deletion) error {
	return w.transact(ctx, func(tx *transaction) error {
		data, err := tx.read(ctx, plan.Path)
		if err != nil {
			return err
		}
		// A file too large to read has no hash in the plan.
		if hash := tx.lib.Parse(plan.Path, data).Hash; data == nil || hash != cmp.Or(plan.hash, hash) {
			return library.WithHint(fmt.Errorf("%s has just been changed by another writer; nothing was deleted", plan.Path), "Look at it again, and repeat the command.")
		}
		if plan.KeptIn, err = tx.keepCopies(append([]string{plan.Path}, plan.Files...)); err != nil {
			return err
		}
		intent := tx.plainIntent(plan.Path, library.ActionDelete)
		intent.Remove, intent.Names = plan.Files, plan.names
		return tx.change(ctx, intent, data, nil)
	})
}

// keepCopies copies files into a new folder, under their own paths.
func (k *disk) keepCopies(names []string) (dir string, err error) {
	dir = deletedDir + "/" + k.now().Format("2006-01-02T150405")
	for exists(k.root, dir+"/"+names[0]) {
		dir += "+"
	}
	for _, name := range names {
		data, err := k.lib.ReadOptional(name)
		if err == nil {
			err = k.save(dir+"/"+name, "", string(data))
		}
		if err != nil {
			return "", err
		}
	}
	return dir, nil
}

// finishDeletion removes what belonged to an entry that is gone.
func (b *books) finishDeletion(ctx context.Context, intent library.Intent) error {
	if intent.Change == nil || intent.Change.Action != library.ActionDelete || exists(b.root, intent.Path) {
		return nil
	}
	for _, name := range intent.Remove {
		if !exists(b.root, name) {
			continue
		}
		if err := b.willWrite(name); err != nil {
			return err
		}
		if err := b.root.Remove(name); err != nil {
			return err
		}
		if path.Dir(name) != path.Dir(intent.Path) {
			_ = b.root.Remove(path.Dir(name)) // Only if that was its last file.
		}
	}
	if !library.IsMarkdown(intent.Path) {
		if err := b.unlistFromStore(intent.Path); err != nil {
			return err
		}
	}
	return b.dropRelations(ctx, func(relation library.Relation) bool { return concerns(relation, intent.Path, intent.Names) })
}

// unlistFromStore takes a YAML reference out of its domain's _index.yaml.
func (b *books) unlistFromStore(name string) error {
	listPath := path.Join(path.Dir(name), library.StoreIndexName)
	data, err := b.lib.ReadFile(listPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text.Decode(data)), &document); err != nil {
		b.options.Warn(fmt.Sprintf("%s does not parse, and may still list %s", listPath, path.Base(name)))
		return nil
	}
	if len(document.Content) == 0 {
		return nil
	}
	list := library.StoreIndexList(document.Content[0])
	if list == nil {
		return nil
	}
	before := slices.Clone(list.Content)
	list.Content = slices.DeleteFunc(list.Content, func(item *yaml.Node) bool { return library.StoreIndexFile(item) == path.Base(name) })
	if len(list.Content) == len(before) {
		return nil
	}
	// A comment above the first item is the file's.
	if len(list.Content) > 0 && list.Content[0] != before[0] {
		list.Content[0].HeadComment = strings.TrimSpace(before[0].HeadComment + "\n" + list.Content[0].HeadComment)
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return err
	}
	return b.save(listPath, string(data), text.String())
}
