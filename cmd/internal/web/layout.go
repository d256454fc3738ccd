package web

import "math"

type point struct{ X, Y float64 }

func (p point) plus(q point) point    { return point{p.X + q.X, p.Y + q.Y} }
func (p point) minus(q point) point   { return point{p.X - q.X, p.Y - q.Y} }
func (p point) times(f float64) point { return point{p.X * f, p.Y * f} }
func (p point) rounded() point        { return point{math.Round(p.X), math.Round(p.Y)} }

// length is never zero, as it is divided by.
func (p point) length() float64 { return max(math.Hypot(p.X, p.Y), 0.01) }

// layOut places the nodes by Fruchterman and Reingold's method: all nodes push
// each other apart, edges pull, and the steps shrink. It starts from a spiral
// and not at random, so that a library always gives the same picture.
func layOut(nodes []*graphNode, edges []graphEdge) (width, height float64) {
	const (
		rounds      = 300
		spacing     = 70.0
		gravity     = 0.6 // keeps unconnected groups from drifting off
		goldenAngle = 2.399963
		stretch     = 2.0 // labels are wide
	)
	for i, node := range nodes {
		sin, cos := math.Sincos(float64(i) * goldenAngle)
		node.point = point{cos, sin}.times(spacing * math.Sqrt(float64(i)))
	}
	for round := range rounds {
		forces := make(map[*graphNode]point, len(nodes))
		for _, node := range nodes {
			force := node.times(-gravity)
			for _, other := range nodes {
				apart := node.minus(other.point)
				force = force.plus(apart.times(spacing * spacing / max(apart.X*apart.X+apart.Y*apart.Y, 0.01)))
			}
			forces[node] = force
		}
		for _, edge := range edges {
			apart := edge.To.minus(edge.From.point)
			pull := apart.times(apart.length() / spacing)
			forces[edge.From], forces[edge.To] = forces[edge.From].plus(pull), forces[edge.To].minus(pull)
		}
		step := spacing * float64(rounds-round) / rounds / 2
		for _, node := range nodes {
			node.point = node.plus(forces[node].times(min(1, step/forces[node].length())))
		}
	}

	margin := point{110, 45}
	var low, high point
	for _, node := range nodes {
		node.X *= stretch
		low, high = point{min(low.X, node.X), min(low.Y, node.Y)}, point{max(high.X, node.X), max(high.Y, node.Y)}
	}
	for _, node := range nodes {
		node.point = node.minus(low).plus(margin).rounded()
	}
	size := high.minus(low).plus(margin.times(2)).rounded()
	return size.X, size.Y
}
