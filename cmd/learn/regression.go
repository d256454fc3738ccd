package main

import (
	"math"
	"math/rand/v2"

	"github.com/refshelf/refshelf/internal/phrase"
	"github.com/refshelf/refshelf/internal/phrase/weigh"
)

const (
	learningRate = 1.8
	// dropout is the share of an example's features left out at each step, so that no one word decides.
	dropout = 0.3
)

// example is a sentence or two, and whether it is an order to a model.
type example struct {
	features []phrase.Feature
	isOrder  bool
}

// parameter is a number that AdaGrad moves: the more it has moved, the less it does.
type parameter struct{ value, squares float64 }

func (p *parameter) descend(gradient float64) {
	p.squares += gradient * gradient
	p.value -= learningRate * gradient / math.Sqrt(p.squares+0.1)
}

// regression is a logistic regression over hashed features.
type regression struct {
	weights []parameter
	bias    parameter
	random  *rand.Rand
}

func newRegression(bits int) *regression {
	return &regression{weights: make([]parameter, 1<<bits), bias: parameter{-2, 1}, random: rand.New(rand.NewPCG(1, 2))}
}

func (r *regression) weight(f phrase.Feature) *parameter {
	return &r.weights[int(f)&(len(r.weights)-1)]
}

// score is the log odds that the features are an order's, less the bias.
func (r *regression) score(features []phrase.Feature) (sum float64) {
	for _, f := range features {
		sum += r.weight(f).value
	}
	return sum / weigh.Length(len(features))
}

// train goes over the examples once, in random order.
func (r *regression) train(examples []example) {
	var kept []phrase.Feature
	for _, i := range r.random.Perm(len(examples)) {
		kept = kept[:0]
		for _, f := range examples[i].features {
			if r.random.Float64() >= dropout {
				kept = append(kept, f)
			}
		}
		miss := 1 / (1 + math.Exp(-r.score(kept)-r.bias.value))
		if examples[i].isOrder {
			miss--
		}
		r.bias.descend(miss)
		gradient := miss / weigh.Length(len(kept))
		for _, f := range kept {
			r.weight(f).descend(gradient)
		}
	}
}

// table rounds the weights to bytes, scaled so that a score of limit becomes weigh.Limit.
func (r *regression) table(limit float64) weigh.Table {
	table := make([]byte, len(r.weights))
	for i, weight := range r.weights {
		table[i] = byte(int8(max(math.MinInt8, min(math.MaxInt8, math.Round(weight.value*weigh.Limit/limit)))))
	}
	return weigh.Table(table)
}

// add adds a share of another regression's weights and bias.
func (r *regression) add(other *regression, share float64) {
	r.bias.value += share * other.bias.value
	for i, weight := range other.weights {
		r.weights[i].value += share * weight.value
	}
}
