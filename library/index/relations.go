package index

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
)

// relationsInfo names the table that holds the start of .relations.jsonl. The
// lines after it are parsed by each read, until there are too many.
type relationsInfo struct {
	name   uint64
	root   table.Root
	covers mark
}

// The keys of a table of relations.
const (
	bySubject Key = 's' // edges
	byObject  Key = 'o' // edges, under the object's Handle
	usesKey   Key = 'u' // sorted pairs of a path's hash and its number of tasks
)

const (
	useSize = 8 + 4
	// looseRelations is how many bytes of new lines a read may have to parse.
	looseRelations = 8 << 10
)

// updateRelations writes a new table if the file was rewritten or has outgrown
// the old one. The allowance grows with the file, so a write's share stays flat.
func updateRelations(s *snapshot) (relationsInfo, error) {
	old := s.manifest.relations
	added, _, rewritten, err := old.covers.since(s.lib, library.RelationsFile)
	if err != nil || !rewritten && int64(len(added)) <= max(looseRelations, old.covers.size/256) {
		return old, nil // Readers warn of a file that they can't read.
	}
	all, end, _, err := mark{}.since(s.lib, library.RelationsFile)
	if err != nil || len(all) == 0 {
		return relationsInfo{}, err
	}
	info, err := writeSegment(s.lib, func(out io.Writer) (segmentInfo, error) {
		root, err := writeRelations(all, out)
		return segmentInfo{root: root}, err
	})
	return relationsInfo{info.name, info.root, end}, err
}

func writeRelations(lines []byte, out io.Writer) (table.Root, error) {
	values := map[string]*index.Encoder{}
	uses := map[uint64]uint32{}
	seen := map[[3]string]bool{}
	for line := range strings.Lines(text.Decode(lines)) {
		relation, ok := library.ParseRelation(line)
		edge := [3]string{library.NormalizePath(relation.Subject), relation.Predicate, relation.Object}
		if !ok || seen[edge] {
			continue
		}
		seen[edge] = true
		for _, key := range []string{string(bySubject.with(Handle(edge[0]))), string(byObject.with(Handle(edge[2])))} {
			if values[key] == nil {
				values[key] = new(index.Encoder)
			}
			values[key].String(edge[:]...)
		}
		if relation.Predicate == library.UsedBy {
			uses[hashPath(edge[0])]++
		}
	}
	writer := table.NewWriter(out)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		writer.Add([]byte(key), *values[key])
	}
	var pairs []byte
	for _, hash := range slices.Sorted(maps.Keys(uses)) {
		pairs = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(pairs, hash), uses[hash])
	}
	writer.Add(usesKey.with(""), pairs)
	return writer.Finish()
}

// relationTables opens the stored edges on first use.
func (v *View) relationTables() []*table.Table {
	if v.edges != nil {
		return v.edges
	}
	v.edges = []*table.Table{}
	var covered mark
	if v.snapshot.relations != nil {
		covered = v.snapshot.manifest.relations.covers
	}
	added, _, rewritten, err := covered.since(v.lib, library.RelationsFile)
	if rewritten {
		added, _, _, err = mark{}.since(v.lib, library.RelationsFile)
	} else if v.snapshot.relations != nil {
		v.edges = append(v.edges, v.snapshot.relations)
	}
	if err != nil {
		v.Warnings = append(v.Warnings, "relations are left out: "+err.Error())
	}
	if len(added) > 0 {
		var memory bytes.Buffer
		root, err := writeRelations(added, &memory)
		v.check(err)
		v.edges = append(v.edges, table.Open(bytes.NewReader(memory.Bytes()), root))
	}
	for _, edges := range v.edges {
		pairs, err := edges.Get(usesKey.with(""))
		if v.check(err) && len(pairs) > 0 {
			v.uses = append(v.uses, pairs)
		}
	}
	return v.edges
}

// RelationsFrom returns the stored edges whose subject has this [Handle]. They are not sanitized.
func (v *View) RelationsFrom(handle string) []library.Relation {
	return v.relations(bySubject.with(handle))
}

// RelationsTo returns the stored edges whose object has this [Handle]. They are not sanitized.
func (v *View) RelationsTo(handle string) []library.Relation {
	return v.relations(byObject.with(handle))
}

func (v *View) relations(key []byte) (relations []library.Relation) {
	for _, edges := range v.relationTables() {
		value, err := edges.Get(key)
		in := index.NewDecoder(string(value))
		for v.check(err) && in.More() {
			relations = append(relations, library.Relation{Subject: in.String(), Predicate: in.String(), Object: in.String()})
		}
		v.check(in.Err())
	}
	return relations
}

// HasEdges reports whether any entry links to anything, or any relation is stored.
func (v *View) HasEdges() bool { return v.totals.linking > 0 || len(v.relationTables()) > 0 }

// HasUses reports whether any entry has been used.
func (v *View) HasUses() bool {
	v.relationTables()
	return v.totals.used > 0 || len(v.uses) > 0
}

// Uses returns how many tasks have used an entry, with a prompt's usage_count.
func (v *View) Uses(row Row) int {
	v.relationTables()
	count := row.usageCount
	for _, pairs := range v.uses {
		hashAt := func(i int) uint64 { return binary.LittleEndian.Uint64(pairs[i*useSize:]) }
		size := len(pairs) / useSize
		if i := sort.Search(size, func(i int) bool { return hashAt(i) >= row.pathHash }); i < size && hashAt(i) == row.pathHash {
			count += int(binary.LittleEndian.Uint32(pairs[i*useSize+8:]))
		}
	}
	return count
}
