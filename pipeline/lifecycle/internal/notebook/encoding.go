package notebook

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/refshelf/refshelf/internal/text"
)

// rewrite lets change work on UTF-8, and saves the result as old was saved.
func rewrite(old []byte, change func(text []byte) ([]byte, error)) ([]byte, error) {
	saved := text.Encoding(old, "")
	decoded, err := saved.NewDecoder().Bytes(old)
	if again, _ := saved.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, old) {
		saved, decoded = encoding.Nop, old // decoding would lose some of its bytes
	}
	body := bytes.TrimPrefix(decoded, []byte("\ufeff"))
	changed, err := change(body)
	if err != nil {
		return nil, err
	}
	return encoding.HTMLEscapeUnsupported(saved.NewEncoder()).Bytes(slices.Concat(decoded[:len(decoded)-len(body)], changed))
}

// appendText adds a block after old's last byte, parted from it by a blank line,
// in old's encoding and with its line breaks.
func appendText(old []byte, block string) ([]byte, error) {
	saved := text.Encoding(old, "")
	decoded, err := saved.NewDecoder().Bytes(old)
	if err != nil {
		return nil, err
	}
	switch plain := text.Decode(old); {
	case plain == "" || strings.HasSuffix(plain, "\n\n"):
	case strings.HasSuffix(plain, "\n"):
		block = "\n" + block
	default:
		block = "\n\n" + block
	}
	if bytes.Contains(decoded, []byte("\r\n")) {
		block = strings.ReplaceAll(block, "\n", "\r\n")
	}
	added, err := encoding.HTMLEscapeUnsupported(saved.NewEncoder()).Bytes([]byte(block))
	return slices.Concat(old, added), err
}
