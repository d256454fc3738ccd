package lifecycle

import (
	"errors"
	"os"
	"path"

	"github.com/refshelf/refshelf/library"
)

const memoryDir = library.DerivedDir + "/lifecycle"

// memory keeps small facts between runs among the library's caches. What is
// remembered is saved only at the end of a run, so a dry run touches nothing.
type memory struct {
	library *library.Library
	pending map[string][]byte
}

func (m *memory) Recall(key string) ([]byte, bool) {
	data, err := m.library.ReadFile(path.Join(memoryDir, key))
	return data, err == nil
}

func (m *memory) Remember(key string, value []byte) { m.pending[key] = value }

func (m *memory) save() error {
	if len(m.pending) == 0 || !m.library.Exists() {
		return nil
	}
	root, err := os.OpenRoot(m.library.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.MkdirAll(memoryDir, 0o755)
	for key, value := range m.pending {
		err = errors.Join(err, root.WriteFile(path.Join(memoryDir, key), value, 0o644))
	}
	return err
}
