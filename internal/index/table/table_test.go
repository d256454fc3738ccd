package table

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
)

func sample(t *testing.T, keys int) (file []byte, root Root) {
	t.Helper()
	var out bytes.Buffer
	writer := NewWriter(&out)
	for i := range keys {
		writer.Add(key(2*i), value(2*i))
	}
	root, err := writer.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), root
}

func key(i int) []byte   { return fmt.Appendf(nil, "%0100d", i) }
func value(i int) []byte { return bytes.Repeat([]byte{byte(i)}, i*37%900) }

func TestFindsEveryKeyAtEveryDepth(t *testing.T) {
	for _, keys := range []int{0, 1, 50, 3000} {
		file, root := sample(t, keys)
		table := Open(bytes.NewReader(file), root)
		for i := range 2 * keys {
			got, err := table.Get(key(i))
			if err != nil || i%2 == 0 && !bytes.Equal(got, value(i)) || i%2 == 1 && got != nil {
				t.Fatalf("%d keys: Get(%d) = %d bytes, %v", keys, i, len(got), err)
			}
		}
		seen := 0
		for cursor := table.Seek(key(1)); cursor.Next(); seen++ {
			if !bytes.Equal(cursor.Key(), key(2+2*seen)) {
				t.Fatalf("%d keys: key %d is %s", keys, seen, cursor.Key())
			}
		}
		if seen != max(keys-1, 0) || table.Verify() != nil {
			t.Errorf("%d keys: saw %d, Verify gives %v", keys, seen, table.Verify())
		}
	}
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	file, root := sample(t, 20)
	for at := range file {
		file[at] ^= 0x10
		cursor := Open(bytes.NewReader(file), root).Seek(nil)
		for cursor.Next() {
			cursor.Value()
		}
		if !errors.Is(cursor.Err(), ErrCorrupt) {
			t.Fatalf("damage at byte %d gave %v", at, cursor.Err())
		}
		file[at] ^= 0x10
	}
}
