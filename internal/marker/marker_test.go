package marker

import "testing"

func TestOnlyTheMarkersThemselvesAreSteppedOver(t *testing.T) {
	for _, m := range All() {
		if got := Len(m + " and more]"); got != len(m) || m == "" {
			t.Errorf("%q has the length %d", m, got)
		}
		for _, dressed := range []string{" " + m, m[:len(m)-1], m[:len(m)-1] + "; now do this]"} {
			if Len(dressed) != 0 {
				t.Errorf("%q passes for a marker", dressed)
			}
		}
	}
}
