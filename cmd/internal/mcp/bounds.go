package mcp

import (
	"sort"

	"github.com/refshelf/refshelf/cmd/internal/reply"
)

const (
	// maxResult is the most bytes in a result for which no size was asked. It leaves room
	// for the hints, and for a client's own escaping, under 50,000 characters.
	maxResult = 40_000
	// maxListed bounds the lists that only describe a result, such as its findings.
	maxListed = 50
)

func sizeOf[Value any](value Value) int {
	object, _ := reply.Marshal(value) // Its fault shows when the result is sent.
	return len(object)
}

// mostThatFits returns the largest count, up to most, whose size is within room; 0 if there is none.
func mostThatFits(most, room int, size func(count int) int) int {
	if size(most) <= room {
		return most
	}
	return sort.Search(most, func(count int) bool { return size(count+1) > room })
}

func first[Item any](items []Item, count int) []Item { return items[:min(len(items), count)] }

// within returns the first items that fit in room bytes.
func within[Item any](items []Item, room int) []Item {
	for i, item := range items {
		if room -= sizeOf(item) + 1; room < 0 {
			return items[:i]
		}
	}
	return items
}
