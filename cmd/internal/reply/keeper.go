package reply

import (
	"io/fs"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Keeper keeps a library open between a server's requests, with all that reading it has compiled and
// looked up. Entries, manuals and the project's manifests are checked by each read. Only the library's
// place, rules and source lists are read once, so a change in those opens it anew.
type Keeper struct {
	Open   func() (*library.Library, error)
	Config pipeline.Config

	mutex sync.Mutex
	kept  *Kept
}

// Kept is a library for requests that only read. It is safe for concurrent use.
type Kept struct {
	*query.Reader
	stamp  string
	config pipeline.Config
	users  sync.WaitGroup

	mutex       sync.Mutex
	researchers map[bool]*pipeline.Researcher // by whether they are offline
}

// Use returns the library as it is now. The caller calls release when it has done with it.
func (k *Keeper) Use() (kept *Kept, release func(), err error) {
	lib, err := k.Open()
	if err != nil {
		return nil, nil, err
	}
	stamp := stampOf(lib)
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.kept == nil || k.kept.stamp != stamp {
		go k.kept.close()
		k.kept = &Kept{Reader: query.Open(lib, query.Options{}), stamp: stamp, config: k.Config, researchers: map[bool]*pipeline.Researcher{}}
	}
	k.kept.users.Add(1)
	return k.kept, k.kept.users.Done, nil
}

// Close waits for the requests that are under way, and ends what they have opened.
func (k *Keeper) Close() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.kept.close()
	k.kept = nil
}

func stampOf(lib *library.Library) string {
	parts := []string{lib.Root}
	active, _ := fs.Glob(lib.FS(), rules.Folder+"/*/active/*") // The pattern is well formed.
	for _, name := range append(active, trust.BlockedFile, trust.OverridesFile) {
		content, _ := lib.ReadFile(name) // Whoever loads it reports a fault.
		parts = append(parts, name, string(content))
	}
	return strings.Join(parts, "\x00")
}

// Researcher returns one for Ask, Read, Fetch and Manuals. With offline it makes no request, whatever the Keeper's Config says.
func (k *Kept) Researcher(offline bool) (researcher *pipeline.Researcher, err error) {
	config := k.config
	config.Offline = config.Offline || offline
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if researcher = k.researchers[config.Offline]; researcher == nil {
		if researcher, err = pipeline.New(k.Library(), config); err == nil {
			k.researchers[config.Offline] = researcher
		}
	}
	return researcher, err
}

func (k *Kept) close() {
	if k == nil {
		return
	}
	k.users.Wait()
	for _, researcher := range k.researchers {
		researcher.Close()
	}
}
