package web

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

const (
	// maxDrawnEntries keeps the picture readable; each entry's page lists all its own relations.
	maxDrawnEntries = 120
	maxLabelWidth   = 26
)

type graphContent struct {
	Width, Height float64
	Nodes         []*graphNode
	Edges         []graphEdge
	Drawn, Total  int
}

type graphNode struct {
	point
	Label, Title string
	// Path is "" for a task, and for a name that no entry has.
	Path string
	// Class is entry, expired, risky, task or missing.
	Class string
}

type graphEdge struct {
	From, To             *graphNode
	Relation, Provenance string
}

func (*server) graphPage(v visit) (view[graphContent], error) {
	graph, err := v.reader.Graph(v.Context(), maxDrawnEntries)
	if err != nil {
		return view[graphContent]{}, err
	}
	content := graphContent{Drawn: len(graph.Nodes), Total: graph.Total}
	byName := map[string]*graphNode{}
	add := func(name string, node graphNode) {
		node.Label = ansi.Truncate(node.Title, maxLabelWidth, "…")
		byName[name] = &node
		content.Nodes = append(content.Nodes, &node)
	}
	for _, entry := range graph.Nodes {
		add(entry.Path, graphNode{Title: entry.Title, Path: entry.Path, Class: classOf(entry.Match)})
	}
	for _, entry := range graph.Nodes {
		for _, edge := range entry.Out {
			name := edge.Path
			if name == "" {
				name = "?" + edge.ID
				if task, isTask := strings.CutPrefix(edge.ID, "notebook:"); byName[name] == nil && len(content.Nodes) < 2*maxDrawnEntries {
					add(name, graphNode{Title: task, Class: map[bool]string{true: "task", false: "missing"}[isTask]})
				}
			}
			if to := byName[name]; to != nil {
				content.Edges = append(content.Edges, graphEdge{byName[entry.Path], to, edge.Relation, edge.Provenance})
			}
		}
	}
	content.Width, content.Height = layOut(content.Nodes, content.Edges)
	return view[graphContent]{Title: "Relations", Warnings: graph.Warnings, Content: content}, nil
}

func classOf(entry query.Match) string {
	switch {
	case entry.Risk == sanitize.High:
		return "risky"
	case entry.Expired:
		return "expired"
	}
	return "entry"
}

// Tip is where the edge's arrow ends, just short of its node.
func (e graphEdge) Tip() point {
	const clearance = 13
	along := e.To.minus(e.From.point)
	return e.To.minus(along.times(clearance / along.length())).rounded()
}
