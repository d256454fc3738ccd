package manpage

import "strings"

// mdoc is the state of the BSD macros.
type mdoc struct {
	name       string   // what a bare .Nm means
	lists      []string // the kinds of the open lists
	unspaced   bool     // after .Sm off
	termOpen   bool     // between .It … Xo and .Xc
	parameters int      // how many .Fa since .Fo, counted from 1
}

func (p *page) mdocMacro(name string, args []string) {
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	switch name {
	case "Sh", "Ss":
		p.heading(name == "Ss", strings.Join(args, " "))
	case "Pp", "Lp":
		p.gap()
	case "Nd":
		p.add("- " + strings.Join(args, " "))
	case "Bl":
		p.flush()
		p.lists = append(p.lists, first)
	case "El":
		p.flush()
		if len(p.lists) == 1 && p.lists[0] == "-tag" {
			p.endList()
		}
		p.lists = p.lists[:max(len(p.lists)-1, 0)]
	case "It":
		p.flush()
		if len(args) == 0 || len(p.lists) > 0 && p.lists[len(p.lists)-1] == "-column" {
			p.text = "• " + p.phrase(args)
		} else if p.text, p.termOpen = p.phrase(args), args[len(args)-1] == "Xo"; !p.termOpen {
			p.term()
		}
	case "Xc":
		if p.termOpen {
			p.termOpen = false
			p.term()
		}
	case "Bd":
		p.setVerbatim(first == "-literal" || first == "-unfilled")
	case "Ed":
		p.setVerbatim(false)
	case "Dl", "D1":
		p.setVerbatim(true)
		p.add(p.phrase(args))
		p.setVerbatim(false)
	case "Sm":
		p.unspaced, p.joined = first == "off", false
	case "Fo":
		p.parameters = 1
		p.add(literalOn + first + literalOff + "(" + joinMark)
	case "Fc":
		p.parameters, p.joined = 0, true
		p.add(")")
		p.flush()
	default:
		if name == "Fa" && p.parameters > 0 {
			if p.parameters++; p.parameters > 2 {
				p.text += ","
			}
		}
		if isInlineMacro(name) {
			p.add(p.phrase(append([]string{name}, args...)))
			p.joined = p.joined || p.unspaced
		}
	}
}

func among(list, word string) bool { return len(word) >= 2 && strings.Contains(list, " "+word+" ") }

const (
	literalMacros = " Cm Ic Nm Ev Pa Li Dv Er Va Ql Fl Cd Fd "
	plainMacros   = " Ar Em Sy No Tn Sx Fa Ft Vt An Ad Ms Mt Lk Lb St Xo Xc Ta Ns Ap Pf Xr Fn In Ux Bx Ox Fx Nx %A %T %R %N %D %O "
	// Each enclosure has a macro for the rest of the line, and a pair that opens and closes.
	enclosingMacros = " Op Dq Sq Qq Pq Bq Aq Brq Oo Oc Do Dc So Sc Qo Qc Po Pc Bo Bc Ao Ac Bro Brc "
)

func isInlineMacro(word string) bool {
	return among(literalMacros, word) || among(plainMacros, word) || among(enclosingMacros, word)
}

func brackets(macro string) string {
	switch macro[:len(macro)-1] {
	case "O", "B":
		return "[]"
	case "P":
		return "()"
	case "A":
		return "<>"
	case "Br":
		return "{}"
	case "S":
		return "''"
	}
	return `""`
}

func isClosingPunctuation(word string) bool {
	return len(word) == 1 && strings.Contains(".,:;)]?!", word)
}

// phrase renders a line of macros, each of which governs the words up to the next.
func (p *page) phrase(words []string) string {
	var text strings.Builder
	tight := true
	write := func(piece string) {
		if !tight && !p.unspaced && !isClosingPunctuation(piece) {
			text.WriteByte(' ')
		}
		text.WriteString(piece)
		tight = piece == "(" || piece == "["
	}
	end := len(words)
	for end > 0 && isClosingPunctuation(words[end-1]) {
		end--
	}
	macro, closers := "", ""
	for i := 0; i < end; i++ {
		word := words[i]
		operands := 0
		for isInlineMacro(word) && i+1+operands < end && !isInlineMacro(words[i+1+operands]) && !isClosingPunctuation(words[i+1+operands]) {
			operands++
		}
		switch {
		case !isInlineMacro(word):
			write(p.styled(macro, word))
			continue
		case among(enclosingMacros, word) && strings.HasSuffix(word, "c"):
			p.joined, tight = p.joined || text.Len() == 0, true
			write(brackets(word)[1:])
		case among(enclosingMacros, word):
			write(brackets(word)[:1])
			if tight = true; !strings.HasSuffix(word, "o") {
				closers = brackets(word)[1:] + closers
			}
		case word == "Ns":
			tight = true
		case word == "Xr":
			write(manReference(words[i+1 : i+1+operands]))
			i += operands
		case word == "Fn" && operands > 0:
			write(literalOn + words[i+1] + "(" + strings.Join(words[i+2:i+1+operands], ", ") + ")" + literalOff)
			i += operands
		case operands == 0 || strings.HasSuffix(word, "x") && word != "Sx":
			if stands := p.standsFor(word); stands != "" {
				write(stands)
				tight = word == "Fl" && i+1 < end // .Fl Fl all is --all
			}
		}
		macro = word
	}
	if closers == "" && end == len(words) && tight && text.Len() > 0 {
		return text.String() + joinMark
	}
	return text.String() + closers + strings.Join(words[end:], "")
}

func (p *page) styled(macro, word string) string {
	switch {
	case len(word) == 1 && strings.Contains(".,:;()[]?!|", word):
		return word
	case macro == "Fl":
		word = "-" + word
	case macro == "In":
		return literalOn + "#include <" + word + ">" + literalOff
	case macro == "Nm" && p.name == "":
		p.name = word
	}
	if among(literalMacros, macro) {
		return literalOn + word + literalOff
	}
	return word
}

// standsFor is what a macro prints by itself.
func (p *page) standsFor(macro string) string {
	return map[string]string{
		"Nm": literalOn + p.name + literalOff, "Fl": literalOn + "-" + literalOff, "Ar": "file ...", "Ta": "—",
		"Ux": "Unix", "Bx": "BSD", "Ox": "OpenBSD", "Fx": "FreeBSD", "Nx": "NetBSD",
	}[macro]
}
