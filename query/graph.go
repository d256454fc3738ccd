package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Graph is the entries that have relations, and those relations.
type Graph struct {
	// Nodes holds each entry with the edges that leave it, most connected first.
	Nodes []GraphNode `json:"nodes"`
	// Total counts the entries with an edge in or out, whatever the limit.
	Total int `json:"total"`
	Status
}

// GraphNode is one entry of a [Graph].
type GraphNode struct {
	Match
	Out []Edge `json:"out"`
	// Degree counts its edges, in and out.
	Degree int `json:"degree"`
}

// Graph returns at most limit of the most connected entries.
func (r *Reader) Graph(ctx context.Context, limit int) (Graph, error) {
	return read(ctx, r, func(in reading) (Graph, error) {
		graph := Graph{Nodes: []GraphNode{}}
		if !in.HasEdges() {
			return graph, nil
		}
		scrub := in.Scrubber()
		for doc := range in.All() {
			if err := ctx.Err(); err != nil {
				return graph, err
			}
			entry := in.Entry(doc)
			edges := linkage{in}.edges(doc, entry, limit)
			if len(edges) == 0 {
				continue
			}
			node := GraphNode{Match: in.match(entry), Out: []Edge{}, Degree: len(edges)}
			for _, link := range edges {
				if !link.inward {
					node.Out = append(node.Out, linkage{in}.shownEdge(scrub, link))
				}
			}
			graph.Nodes = append(graph.Nodes, node)
		}
		slices.SortFunc(graph.Nodes, func(x, y GraphNode) int { return cmp.Or(y.Degree-x.Degree, strings.Compare(x.Path, y.Path)) })
		graph.Total, graph.Nodes = len(graph.Nodes), firstOf(graph.Nodes, limit)
		return graph, scrub.Err
	})
}

// Describe returns the entries at some paths, by path. A path that no entry has is left out.
func (r *Reader) Describe(ctx context.Context, paths []string) (map[string]Match, error) {
	return look(ctx, r, func(in reading) (map[string]Match, error) {
		entries := map[string]Match{}
		for _, path := range paths {
			if doc, found := in.AtPath(path); found {
				entries[path] = in.match(in.Entry(doc))
			}
		}
		return entries, nil
	})
}
