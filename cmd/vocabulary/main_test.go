package main

import (
	"strings"
	"testing"
)

func TestStemsInUse(t *testing.T) {
	prose := strings.Repeat("Receive the form.\n", 200) + "Recieve it, recieves it. A farm, farms; a fable, fables; one zebra; x86, x86."
	if got, want := stemsInUse(prose), ",fabl,farm,\n,form,\n,receiv,\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
