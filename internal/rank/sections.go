package rank

import (
	"slices"
)

// Place is a section of one of some sources.
type Place struct{ Source, Section int }

// Sections quotes sections with those under them, each within its share of room bytes, and
// names the next ones. rest is how many bytes of them are left out.
func Sections(sources []Source, places []Place, o Options, room int, l Layout) (e Excerpt, rest int) {
	const mostMore = 30
	var left []Hit
	used := 0
	for i, place := range places {
		x := sources[place.Source]
		row := x.Shape().Section(place.Section)
		limit := used + (room-used)/(len(places)-i)
		full := false
		for number := row.First; number < x.Shape().Section(row.Below-1).End; number++ {
			hit := Load(x.Passages, place.Source, number)
			if o.Admit != nil && !o.Admit(&hit) || slices.ContainsFunc(e.Quotes, func(q Quote) bool { return q.Is(hit) }) {
				continue
			}
			if !full {
				with := Excerpt{Quotes: append(e.Quotes, Quote{hit, hit.Text}), LeftOut: e.LeftOut}
				// Past its first passage, a long section keeps a tenth of the room for naming what follows.
				if size := l.size(with); size <= limit-limit/10 || size <= limit && number == row.First {
					e, used = with, size
					continue
				}
				if full = true; number == row.First && e.LeftOut == nil {
					e.LeftOut = &hit
				}
			}
			if rest += len(hit.Text); number == x.Shape().Section(hit.Section).First && hit.Section != place.Section {
				left = append(left, hit)
			}
		}
	}
	for _, hit := range left[:min(len(left), mostMore)] {
		if e.More = append(e.More, hit); len(e.Quotes) == 0 || l.size(e) > room {
			e.More = e.More[:len(e.More)-1]
			break
		}
	}
	return e, rest
}
