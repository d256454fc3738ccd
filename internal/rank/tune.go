package rank

import "sync"

var Tuned sync.Map

func T(name string, value float64) float64 {
	if v, ok := Tuned.Load(name); ok {
		return v.(float64)
	}
	Tuned.Store(name, value)
	return value
}
