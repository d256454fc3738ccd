package lifecycle

import (
	"errors"
	"os"
	"path"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/sanitize"
)

// memory keeps small facts between runs: in this machine's cache, or without one among the
// library's. What is remembered is saved only at the end of a run, so a dry run touches nothing.
type memory struct {
	root, dir string
	pending   map[string][]byte
}

func newMemory(researcher *pipeline.Researcher) *memory {
	m := &memory{root: researcher.CacheDir(), dir: "lifecycle", pending: map[string][]byte{}}
	if m.root == "" {
		m.root, m.dir = researcher.Library().Root, library.DerivedDir+"/lifecycle"
	}
	return m
}

func memoryKey(kind string, of ...string) string {
	return kind + "-" + strings.TrimPrefix(sanitize.Hash([]byte(strings.Join(of, "\x00"))), "sha256:")
}

func (m *memory) Recall(key string) ([]byte, bool) {
	root, err := os.OpenRoot(m.root)
	if err != nil {
		return nil, false
	}
	defer root.Close()
	data, err := root.ReadFile(path.Join(m.dir, key))
	return data, err == nil
}

func (m *memory) Remember(key string, value []byte) { m.pending[key] = value }

func (m *memory) save() error {
	if len(m.pending) == 0 {
		return nil
	}
	if err := os.MkdirAll(m.root, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(m.root)
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.MkdirAll(m.dir, 0o755)
	for key, value := range m.pending {
		err = errors.Join(err, root.WriteFile(path.Join(m.dir, key), value, 0o600))
	}
	clear(m.pending)
	return err
}
