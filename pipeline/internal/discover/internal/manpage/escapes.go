package manpage

import (
	"strconv"
	"strings"
	"sync"
)

// joinMark stands for \c, which joins a line to the next.
const joinMark = "\x03"

var glyphs = sync.OnceValue(func() map[string]string {
	const pairs = `aq ' dq " lq " rq " oq ' cq ' em — en – hy - mi - pl + bu • ti ~ ha ^ rs \ sl / ba | bv | or | ul _ co © rg ® tm ™ de ° ` +
		`mu × di ÷ +- ± <= ≤ >= ≥ != ≠ -> → <- ← ra > la < Fo « Fc » sc § dg † at @ sh # Do $ lB [ rB ] lC { rC } eq = ** * fm ' aa ' ` +
		":a ä :o ö :u ü :A Ä :O Ö :U Ü ss ß 'e é 'a á `a à `e è mc µ ga `"
	glyphs, fields := map[string]string{}, strings.Fields(pairs)
	for i := 0; i < len(fields); i += 2 {
		glyphs[fields[i]] = fields[i+1]
	}
	return glyphs
})

// expand resolves a line's escapes, and marks what is bold.
func (p *page) expand(line string) string {
	var text strings.Builder
	bold := false
	for {
		before, rest, found := strings.Cut(line, `\`)
		if text.WriteString(before); !found || rest == "" {
			break
		}
		var name string
		switch line = rest[1:]; rest[0] {
		case 'f':
			name, line = escapeName(line)
			if now := strings.ContainsAny(name, "BC3"); now != bold {
				text.WriteString(map[bool]string{true: literalOn, false: literalOff}[now])
				bold = now
			}
		case '(', '[':
			name, line = escapeName(rest)
			text.WriteString(glyph(name))
		case '*':
			name, line = escapeName(line)
			text.WriteString(p.defined[name])
		case 'n', 'm', 'M', 'F', 'k', '$':
			_, line = escapeName(line)
		case 's':
			if line = strings.TrimLeft(line, "+-"); len(line) > 1 && line[0] == '1' && line[1] >= '0' && line[1] <= '2' && rest[1] == '1' {
				line = line[1:]
			}
			_, line = escapeName(line)
		case 'h', 'v', 'w', 'l', 'L', 'D', 'X', 'o', 'N', 'Z':
			if line != "" {
				_, line, _ = strings.Cut(line[1:], line[:1])
			}
			if rest[0] == 'h' {
				text.WriteByte(' ')
			}
		case 'e', 'E':
			text.WriteByte('\\')
		case ' ', '~', '0':
			text.WriteByte(' ')
		case 't':
			text.WriteByte('\t')
		case 'c':
			text.WriteString(joinMark)
		case '&', '%', ':', '|', '^', ',', '/', ')', '{', '}', 'd', 'u', 'z', 'p', 'r':
		default:
			text.WriteByte(rest[0])
		}
	}
	if bold {
		text.WriteString(literalOff)
	}
	return text.String()
}

// escapeName reads x, (xx or [name].
func escapeName(text string) (name, rest string) {
	switch {
	case text == "":
		return "", ""
	case text[0] == '[':
		name, rest, _ = strings.Cut(text[1:], "]")
		return name, rest
	case text[0] == '(':
		return text[1:min(3, len(text))], text[min(3, len(text)):]
	}
	return text[:1], text[1:]
}

func glyph(name string) string {
	if hex, ok := strings.CutPrefix(name, "u"); ok && len(hex) >= 4 {
		if code, err := strconv.ParseInt(hex, 16, 32); err == nil && code >= ' ' {
			return string(rune(code))
		}
	}
	return glyphs()[name]
}

// arguments splits a macro's line at spaces outside quotes, and expands each part.
func (p *page) arguments(line string) []string {
	var args []string
	for line = strings.TrimLeft(line, " \t"); line != ""; line = strings.TrimLeft(line, " \t") {
		var arg strings.Builder
		quoted, i := line[0] == '"', 0
		if quoted {
			i++
		}
		for ; i < len(line); i++ {
			if line[i] == '\\' && i+1 < len(line) {
				arg.WriteByte('\\')
				i++
			} else if quoted && strings.HasPrefix(line[i:], `""`) {
				i++
			} else if quoted && line[i] == '"' || !quoted && (line[i] == ' ' || line[i] == '\t') {
				break
			}
			arg.WriteByte(line[i])
		}
		args, line = append(args, p.expand(arg.String())), line[min(i+1, len(line)):]
	}
	return args
}
