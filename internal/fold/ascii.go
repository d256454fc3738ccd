package fold

// SkipPrintable returns the first place from at on whose byte is not printable ASCII, or the text's end.
// It looks at eight bytes at a time, because several stages pass over nearly all of a text this way.
func SkipPrintable(text string, at int) int {
	const ones = 0x0101010101010101
	for ; at+8 <= len(text); at += 8 {
		b := text[at : at+8]
		eight := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 | uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A byte below the space borrows, and one above the tilde carries, into its top bit.
		if (eight|(eight-' '*ones)|(eight+ones))&(0x80*ones) != 0 {
			break
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] <= '~' {
		at++
	}
	return at
}
