package term

import (
	"strings"
	"testing"
)

func TestTableAlignsWideCharactersAndFitsTheWidth(t *testing.T) {
	columns := []Column{{Title: "NAME", Keep: true}, {Title: "TITLE"}, {Title: "N", Right: true}}
	rows := [][]string{{"advisory-locks", "咨询锁的用法和注意事项", "12"}, {"c", "The C language", "3"}}
	for width, want := range map[int]string{
		0: "NAME            TITLE                    N\n" +
			"advisory-locks  咨询锁的用法和注意事项  12\n" +
			"c               The C language           3\n",
		30: "NAME            TITLE        N\n" +
			"advisory-locks  咨询锁的…   12\n" +
			"c               The C lan…   3\n",
	} {
		var out strings.Builder
		(&Stream{w: &out, Width: width}).Table(columns, rows)
		if out.String() != want {
			t.Errorf("width %d:\n%s\nwant:\n%s", width, &out, want)
		}
	}
}

func TestOnlyATerminalGetsColour(t *testing.T) {
	pipe := NewStream(&strings.Builder{}, func(string) string { return "" })
	if got := pipe.Highlight("a match", [][2]int{{2, 7}}) + pipe.Swatch(1, 2, 3); got != "a match" {
		t.Errorf("on a pipe: %q", got)
	}
	if got := (&Stream{Colour: true}).Highlight("a match", [][2]int{{2, 7}}); got != "a \x1b[1;33mmatch\x1b[0m" {
		t.Errorf("on a terminal: %q", got)
	}
}

func TestLiveLinesStayBelowMessages(t *testing.T) {
	for terminal, want := range map[bool]string{
		true:  "one\n" + "\x1b[F\x1b[2Kwarning\none\n" + "\x1b[F\x1b[2K",
		false: "warning\n",
	} {
		var out strings.Builder
		live := NewLive(&Stream{w: &out, Terminal: terminal})
		live.Set("topic", "one")
		live.Println("warning")
		live.Clear()
		if out.String() != want {
			t.Errorf("terminal %v: %q, want %q", terminal, &out, want)
		}
	}
}
