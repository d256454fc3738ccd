package index

import "encoding/binary"

// Postings is a list of entries, each with a few bytes of detail:
//
//	uvarint(number - previous number) byte(len detail) detail
type Postings struct {
	Bytes  []byte
	last   int
	detail int // where the last posting's length byte is; 0 if there is none
}

// Add appends a posting, or more detail to the last one. Numbers must not fall.
func (p *Postings) Add(number int, detail []byte) {
	if p.detail == 0 || number != p.last {
		p.Bytes = append(binary.AppendUvarint(p.Bytes, uint64(number-p.last)), 0)
		p.last, p.detail = number, len(p.Bytes)-1
	}
	p.Bytes[p.detail] += byte(len(detail))
	p.Bytes = append(p.Bytes, detail...)
}

// EachPosting visits a list's postings, and reports whether it was well formed.
func EachPosting(list []byte, entries int, visit func(number int, detail []byte)) bool {
	for number := 0; len(list) > 0; {
		gap, n := uint64(list[0]), 1
		if gap >= 0x80 {
			gap, n = binary.Uvarint(list)
		}
		if n <= 0 || n >= len(list) || gap >= uint64(entries-number) {
			return false
		}
		end := n + 1 + int(list[n])
		if end > len(list) {
			return false
		}
		number += int(gap)
		visit(number, list[n+1:end])
		list = list[end:]
	}
	return true
}
