package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

const (
	// maxTabled bounds the table; each entry's page lists all its own relations.
	maxTabled = 120
	// The picture has a row for each neighbour, so no two labels can meet.
	maxRows, rowHeight             = 24, 34
	pictureWidth, nodeX, labelSize = 960, 300, 32
)

// graphContent is one entry between those that lead to it and those that it leads to, and a table of all.
type graphContent struct {
	query.Graph
	Centre        graphNode
	In, Out       []graphNode
	Undrawn       int
	Width, Height int
}

type graphNode struct {
	X, Y int
	query.Edge
	Label string
	// Class is entry, expired, risky, task or missing.
	Class string
}

func graphURL(path string) string { return "/graph?name=" + url.QueryEscape(path) }

// graphPage draws the named entry's neighbourhood, or else that of the most connected one.
func (*server) graphPage(v visit) (view[graphContent], error) {
	graph, err := v.Graph(v.Context(), maxTabled)
	c, name := graphContent{Graph: graph, Width: pictureWidth}, v.FormValue("name")
	if name == "" && len(graph.Nodes) > 0 {
		name = graph.Nodes[0].Path
	}
	if err != nil || name == "" {
		return view[graphContent]{Title: "Relations", Content: c}, err
	}
	related, err := v.Related(v.Context(), name)
	if err != nil {
		return view[graphContent]{}, err
	}
	paths := []string{related.Path}
	for _, edge := range slices.Concat(related.In[:min(len(related.In), maxRows)], related.Out[:min(len(related.Out), maxRows)]) {
		paths = append(paths, edge.Path)
	}
	entries, err := v.Describe(v.Context(), paths)
	c.Height = (min(max(len(related.In), len(related.Out), 2), maxRows) + 1) * rowHeight
	column := func(x int, edges []query.Edge) (nodes []graphNode) {
		drawn := edges[:min(len(edges), maxRows)]
		c.Undrawn += len(edges) - len(drawn)
		for i, edge := range drawn {
			nodes = append(nodes, nodeOf(entries, edge, x, c.Height/2+(2*i+1-len(drawn))*rowHeight/2))
		}
		return nodes
	}
	c.In, c.Out = column(nodeX, related.In), column(pictureWidth-nodeX, related.Out)
	c.Centre = nodeOf(entries, query.Edge{Path: related.Path}, pictureWidth/2, c.Height/2)
	return view[graphContent]{Title: "Relations of " + c.Centre.Title, Warnings: graph.Warnings, Content: c}, err
}

func nodeOf(entries map[string]query.Match, edge query.Edge, x, y int) graphNode {
	node := graphNode{X: x, Y: y, Edge: edge, Class: "missing"}
	if task, isTask := strings.CutPrefix(edge.ID, "notebook:"); isTask {
		node.Title, node.Class = task, "task"
	} else if entry, found := entries[edge.Path]; found {
		switch node.Title, node.Class = entry.Title, "entry"; {
		case entry.Risk == sanitize.High:
			node.Class = "risky"
		case entry.Expired:
			node.Class = "expired"
		}
	}
	node.Title = cmp.Or(node.Title, edge.ID)
	node.Label = ansi.Truncate(node.Title, labelSize, "…")
	return node
}
