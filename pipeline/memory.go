package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// machineMemory remembers small facts between runs, each as the time of an empty
// file. It lies outside the library, which may be a stranger's clone. Forgetting
// costs only a repeated request or a question, so errors are ignored.
type machineMemory struct {
	dir string
	now func() time.Time
}

func (m machineMemory) path(fact []string) string {
	digest := sha256.Sum256([]byte(strings.Join(fact, "\x00")))
	return filepath.Join(m.dir, "memory", hex.EncodeToString(digest[:16]))
}

func (m machineMemory) remember(fact ...string) {
	if m.dir == "" {
		return
	}
	path := m.path(fact)
	if os.MkdirAll(filepath.Dir(path), 0o700) == nil && os.WriteFile(path, nil, 0o600) == nil {
		_ = os.Chtimes(path, m.now(), m.now())
	}
}

// age returns how long ago the fact was last remembered.
func (m machineMemory) age(fact ...string) (age time.Duration, known bool) {
	if m.dir == "" {
		return 0, false
	}
	info, err := os.Stat(m.path(fact))
	if err != nil {
		return 0, false
	}
	return m.now().Sub(info.ModTime()), true
}
