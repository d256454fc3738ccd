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
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// Depth is how many of the best passages are reordered.
const Depth = 200

const (
	batchSize = 64
	// longestInput keeps a passage within the smallest models' 256 tokens.
	longestInput = 800
	// mostKept bounds the vectors of one manual, as they are read whole.
	mostKept = 4000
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
	store  Store
	client *fetch.Client
}

// New returns nil for an endpoint without an address. Offline, only one on this machine is asked.
func New(e Endpoint, offline bool, timeout time.Duration, store Store) *Embedder {
	if e.URL == "" {
		return nil
	}
	if address, err := url.Parse(e.URL); err == nil {
		ip, _ := netip.ParseAddr(address.Hostname())
		offline = offline && address.Hostname() != "localhost" && !ip.IsLoopback()
	}
	return &Embedder{e, store, fetch.New(fetch.Options{Offline: offline, Timeout: timeout, RDAPBase: "off"})}
}

var endsInVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/v\d+[a-z]*(/openai)?$`) })

func (e *Embedder) address() string {
	base := strings.TrimSuffix(strings.TrimRight(e.URL, "/"), "/embeddings")
	if !endsInVersion().MatchString(base) {
		base += "/v1"
	}
	return base + "/embeddings"
}

// Reorder weighs a ranking's hits by their similarity to its question. holder names the
// manual of a hit, with which its vector is kept. After an error the ranking is as it was.
func (e *Embedder) Reorder(ctx context.Context, ranking *rank.Ranking, holder func(rank.Hit) string) error {
	kept := map[string]*vectors{}
	inputs, lacking := []string{ranking.Question.Text}, []int{}
	found := make([][]float32, len(ranking.Hits))
	for i, hit := range ranking.Hits {
		name := holder(hit)
		if kept[name] == nil {
			kept[name] = decode(e.store.Vectors(e.address() + e.Model + name))
		}
		if found[i] = kept[name].byText[hashOf(inputOf(hit))]; found[i] == nil {
			inputs, lacking = append(inputs, inputOf(hit)), append(lacking, i)
		}
	}
	var fresh [][]float32
	for batch := range slices.Chunk(inputs, batchSize) {
		got, err := e.ask(ctx, batch)
		if err != nil {
			return fmt.Errorf("the embeddings endpoint failed: %w", err)
		}
		fresh = append(fresh, got...)
	}
	for n, i := range lacking {
		found[i] = fresh[n+1]
		kept[holder(ranking.Hits[i])].add(hashOf(inputs[n+1]), found[i])
	}
	similarities := make([]float64, len(found))
	for i, vector := range found {
		if len(vector) != len(fresh[0]) {
			e.store.SaveVectors(e.address()+e.Model+holder(ranking.Hits[i]), nil)
			return errors.New("the embeddings endpoint's vectors have changed their size")
		}
		similarities[i] = cosine(fresh[0], vector)
	}
	for name, v := range kept {
		if v.changed {
			e.store.SaveVectors(e.address()+e.Model+name, v.encode())
		}
	}
	ranking.Reorder(similarities)
	return nil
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
	response, err := e.client.Get(ctx, fetch.Request{URL: e.address(), Method: http.MethodPost, Header: header, Body: body, API: true, Configured: true, FromPage: true, Once: true})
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
		if got[i] = data.Embedding; len(got[i]) == 0 || len(got[i]) != len(got[0]) {
			return nil, errors.New("its vectors are empty, or differ in size")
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
