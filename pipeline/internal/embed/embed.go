// Package embed reorders a ranking by meaning, with vectors from an endpoint that is compatible with OpenAI's.
package embed

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/endpoint"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// Depth is how many of the best passages are reordered.
const Depth = 200

const (
	// batchSize lets a model without a graphics card answer within the time limit.
	batchSize = 32
	// longestInput keeps a passage within the smallest models' 256 tokens.
	longestInput = 800
	// mostKept bounds the vectors of one manual, as they are read whole.
	mostKept = 4000
	// rest is how long an endpoint that failed is left alone, so that a run waits for it, and warns, once.
	rest = 5 * time.Minute
)

// Endpoint names a server and one of its models.
type Endpoint struct{ URL, Model, Key string }

// Store keeps vectors between runs.
type Store interface {
	Vectors(name string) []byte
	SaveVectors(name string, content []byte)
}

// Embedder asks one endpoint. It is safe for concurrent use.
type Embedder struct {
	Endpoint
	// unusable says why the endpoint may not be asked.
	unusable error
	store    Store
	client   *fetch.Client
	failedAt atomic.Pointer[time.Time]
}

// New returns nil for an endpoint without an address. Offline, only one on this machine is asked.
func New(named Endpoint, offline bool, timeout time.Duration, store Store) *Embedder {
	if named.URL == "" {
		return nil
	}
	e := &Embedder{Endpoint: named, store: store, client: fetch.New(fetch.Options{Timeout: timeout, RDAPBase: "off"})}
	e.URL, e.unusable = endpoint.Resolve(named.URL, "/embeddings", offline)
	return e
}

// Close ends its connections. A nil Embedder has none.
func (e *Embedder) Close() {
	if e != nil {
		e.client.Close()
	}
}

// Reorder weighs a ranking's hits by their similarity to its question. holder names the manual of
// a hit, with which its vector is kept. After an error the ranking is as it was, and so are those of the next minutes.
func (e *Embedder) Reorder(ctx context.Context, ranking *rank.Ranking, holder func(rank.Hit) string) error {
	failedAt := e.failedAt.Load()
	if len(ranking.Hits) < 2 || ranking.Whole || failedAt != nil && time.Since(*failedAt) < rest {
		return nil
	}
	similarities, err := e.similarities(ctx, ranking, holder)
	switch {
	case err == nil:
		ranking.Reorder(similarities)
	case ctx.Err() != nil:
		return ctx.Err()
	case e.failedAt.CompareAndSwap(failedAt, new(time.Now())):
		return fmt.Errorf("the embeddings endpoint cannot be used: %w", err)
	}
	return nil
}

func (e *Embedder) similarities(ctx context.Context, ranking *rank.Ranking, holder func(rank.Hit) string) ([]float64, error) {
	got, err := e.ask(ctx, []string{ranking.Question.Text})
	if err != nil {
		return nil, err
	}
	asked, kept := got[0], map[string]*vectors{}
	// What came before a failure is kept too, so that a slow model gets further each time.
	defer func() {
		for name, v := range kept {
			if v.changed {
				e.store.SaveVectors(name, v.encode())
			}
		}
	}()
	similarities := make([]float64, len(ranking.Hits))
	inputs, homes, lacking := []string{}, []*vectors{}, []int{}
	for i, hit := range ranking.Hits {
		// The size is in the name, as a server may load another model under the old name.
		name, input := fmt.Sprintln(e.URL, e.Model, len(asked), holder(hit)), inputOf(hit)
		if kept[name] == nil {
			kept[name] = decode(e.store.Vectors(name))
		}
		if vector := kept[name].byText[hashOf(input)]; len(vector) == len(asked) {
			similarities[i] = cosine(asked, vector)
		} else {
			inputs, homes, lacking = append(inputs, input), append(homes, kept[name]), append(lacking, i)
		}
	}
	done := 0
	for batch := range slices.Chunk(inputs, batchSize) {
		if got, err = e.ask(ctx, batch); err != nil {
			return nil, err
		}
		for _, vector := range got {
			if len(vector) != len(asked) {
				return nil, errors.New("its vectors differ in size")
			}
			homes[done].add(hashOf(inputs[done]), vector)
			similarities[lacking[done]] = cosine(asked, vector)
			done++
		}
	}
	return similarities, nil
}

func inputOf(hit rank.Hit) string {
	return text.Shorten(strings.Join(hit.Headings, ", ")+"\n"+markdown.Unlink(hit.Text, nil), longestInput)
}

func hashOf(input string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(input))
	return hash.Sum64()
}

func (e *Embedder) ask(ctx context.Context, inputs []string) ([][]float32, error) {
	if e.unusable != nil {
		return nil, e.unusable
	}
	body, err := json.Marshal(struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{e.Model, inputs})
	if err != nil {
		return nil, err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if e.Key != "" {
		header.Set("Authorization", "Bearer "+e.Key)
	}
	requests := 0
	response, err := e.client.Get(ctx, fetch.Request{
		URL: e.URL, Method: http.MethodPost, Header: header, Body: body, API: true, Configured: true, Once: true,
		// A redirect could lead off this machine, and its address could repeat the key.
		Before: func() error {
			if requests++; requests > 1 {
				return errors.New("it redirects: set the address that it leads to")
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	type item struct {
		Index     int
		Embedding []float32
	}
	var reply struct{ Data []item }
	if json.Unmarshal(response.Body, &reply) != nil || len(reply.Data) != len(inputs) {
		return nil, errors.New("its reply does not hold one vector for each text")
	}
	slices.SortStableFunc(reply.Data, func(a, b item) int { return cmp.Compare(a.Index, b.Index) })
	got := make([][]float32, len(inputs))
	for i, data := range reply.Data {
		if got[i] = data.Embedding; len(got[i]) == 0 {
			return nil, errors.New("its vectors are empty")
		}
	}
	return got, nil
}

func cosine(a, b []float32) float64 {
	var dot, aa, bb float64
	for i := range a {
		dot, aa, bb = dot+float64(a[i])*float64(b[i]), aa+float64(a[i])*float64(a[i]), bb+float64(b[i])*float64(b[i])
	}
	return dot / max(math.Sqrt(aa*bb), 1e-12)
}

// vectors are one manual's, oldest first. Encoded, each is its text's hash, its size and its numbers, and a checksum ends them.
type vectors struct {
	order   []uint64
	byText  map[uint64][]float32
	changed bool
}

func (v *vectors) add(hash uint64, vector []float32) {
	v.order, v.byText[hash], v.changed = append(v.order, hash), vector, true
}

var order = binary.LittleEndian

func (v *vectors) encode() (out []byte) {
	for _, hash := range v.order[max(0, len(v.order)-mostKept):] {
		out = order.AppendUint32(order.AppendUint64(out, hash), uint32(len(v.byText[hash])))
		for _, number := range v.byText[hash] {
			out = order.AppendUint32(out, math.Float32bits(number))
		}
	}
	return order.AppendUint32(out, crc32.ChecksumIEEE(out))
}

func decode(data []byte) *vectors {
	v := &vectors{byText: map[uint64][]float32{}}
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != order.Uint32(data[end:]) {
		return v
	}
	for data = data[:end]; len(data) >= 12 && len(data)-12 >= 4*int(order.Uint32(data[8:])); {
		vector := make([]float32, order.Uint32(data[8:]))
		for i := range vector {
			vector[i] = math.Float32frombits(order.Uint32(data[12+4*i:]))
		}
		v.add(order.Uint64(data), vector)
		data = data[12+4*len(vector):]
	}
	v.changed = false
	return v
}
