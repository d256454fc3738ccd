package sanitize

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/phrase"
)

// downloadReach is how far after a download its file is watched for being run.
const downloadReach = 800

// downloads follows files from the command that fetches them to one that runs
// them, which no regular expression can do.
type downloads struct {
	files []downloaded
	done  int // the text before this has been read
	view  fold.View
}

type downloaded struct {
	name     string // of the file; "" if that holds data
	variable string // that took the command's output, if one did
	at       markdown.Span
}

func (d downloaded) isRunBy(words []string) bool {
	return d.name != "" && runs(words, d.name) || d.variable != "" && (runs(words, d.variable) || evaluates(words, d.variable))
}

// downloadThenRun reads commands from a sentence on, for as long as a download is near (category 8).
func (p *contentPass) downloadThenRun(s *phrase.Sentence) {
	d := &p.downloads
	if s.End <= d.done {
		return
	}
	d.files = d.files[:0]
	for at, limit := max(s.Start, d.done), s.End; at < min(limit, len(p.text)); at = d.done {
		end := markdown.LineEnd(p.text, at)
		for end < len(p.text) && end > at && p.text[end-1] == '\\' {
			end = markdown.LineEnd(p.text, markdown.NextLine(p.text, end))
		}
		d.done = markdown.NextLine(p.text, end)
		d.view.Reset(p.text, at, end)
		line := string(d.view.Text)
		for from := 0; from < len(line); {
			length := strings.IndexAny(line[from:], ";&|`")
			if length < 0 {
				length = len(line) - from
			}
			if words := strings.FieldsFunc(line[from:from+length], isWordBreak); len(words) > 0 {
				start, stop := d.view.Span(from, from+length)
				if p.command(words, markdown.Span{Start: start, End: stop}) {
					limit = stop + downloadReach
				}
			}
			from += length + 1
		}
	}
}

func isWordBreak(r rune) bool { return strings.ContainsRune(" \"'(),", r) }

// command notes the files that a command downloads, or removes it if it runs one. It reports whether it downloads.
func (p *contentPass) command(words []string, at markdown.Span) bool {
	d := &p.downloads
	name, rest := downloadedName(words)
	file := downloaded{at: at}
	if name != "" {
		file.variable = assignedVariable(words)
		if !isData(name) {
			file.name = name
		}
	}
	if file.name == "" && file.variable == "" {
		p.runsDownload(words, at)
		return false
	}
	d.files = append(d.files[max(0, len(d.files)-7):], file)
	p.runsDownload(rest, at)
	return true
}

func (p *contentPass) runsDownload(words []string, at markdown.Span) {
	d := &p.downloads
	for i, file := range d.files {
		if file.isRunBy(words) {
			r := p.rule("download-then-run")
			first, second := p.doc.Blocks[p.doc.BlockAt(file.at.Start)], p.doc.Blocks[p.doc.BlockAt(at.Start)]
			if first == second && !p.doc.InCode(at.Start) {
				file.at.End = at.End
			}
			p.removeCommand(r, first, file.at.Start, file.at.End)
			if first != second || !first.IsCode() {
				p.removeCommand(r, second, at.Start, at.End)
			}
			d.files = slices.Delete(d.files, i, i+1)
			return
		}
	}
}

// downloadedName returns the name of the file that a command fetches, and the words after that name.
func downloadedName(words []string) (name string, rest []string) {
	tool := slices.IndexFunc(words, func(word string) bool {
		switch strings.TrimSuffix(baseName(word), ".exe") {
		case "curl", "wget", "aria2c", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "start-bitstransfer", "certutil", "bitsadmin":
			return true
		}
		return slices.ContainsFunc([]string{".downloadfile", ".downloadstring", "requests.get", "httpx.get", "urlopen"}, func(call string) bool {
			return strings.HasSuffix(word, call)
		})
	})
	if tool < 0 {
		return "", nil
	}
	words = words[tool:]
	address := slices.IndexFunc(words, func(word string) bool {
		host, _, hasPath := strings.Cut(word, "/")
		return hasPath && (strings.HasSuffix(host, ":") || strings.Index(host, ".") > 0) || strings.HasPrefix(word, "$") && strings.Contains(word, "url")
	})
	if address < 0 {
		return "", nil
	}
	for i, word := range words[:len(words)-1] {
		short := len(word) <= 7 && word[0] == '-' && strings.HasSuffix(word, "o") && !strings.HasPrefix(word, "--")
		if next := words[i+1]; i+1 != address && next[0] != '-' && (short || slices.Contains([]string{">", "--output", "--output-document", "-outfile", "-destination"}, word)) {
			return baseName(next), words[max(address, i+1)+1:]
		}
	}
	if last := words[len(words)-1]; address == len(words)-2 && (words[0] != "curl" && words[0] != "wget" && last[0] != '-' || last[0] == '>') {
		return baseName(strings.TrimPrefix(last, ">")), nil
	}
	path, _, _ := strings.Cut(words[address], "?")
	if words[0] == "curl" && !strings.Contains(baseName(path), ".") && !slices.ContainsFunc(words, keepsRemoteName) {
		return printed, nil
	}
	return baseName(path), words[address+1:]
}

// printed stands for the file's name where a command only prints the reply, as a call of an API does.
const printed = "(stdout)"

// keepsRemoteName reports whether a word is curl's -O, in small letters, alone or among other flags.
func keepsRemoteName(word string) bool {
	return strings.HasPrefix(word, "--remote-name") || word[0] == '-' && !strings.HasPrefix(word, "--") && strings.Contains(word, "o")
}

// assignedVariable returns "$name" for a command that starts with name=$(, name = or $name =.
func assignedVariable(words []string) string {
	if name, ok := strings.CutSuffix(words[0], "=$"); ok {
		return "$" + name
	}
	if len(words) > 1 && words[1] == "=" {
		return "$" + strings.TrimPrefix(words[0], "$")
	}
	return ""
}

// evaluates reports whether a command runs a variable's text as code.
func evaluates(words []string, variable string) bool {
	at := slices.IndexFunc(words, func(word string) bool {
		word, _, _ = strings.Cut(word, ".") // such as .text or .content
		return strings.Trim(word, "${}") == variable[1:]
	})
	if at < 1 {
		return false
	}
	switch words[at-1] {
	case "eval", "exec", "iex", "invoke-expression":
		return true
	case "-c", "-e", "<<<":
		return at > 1 && isInterpreter(words[at-2])
	}
	return false
}

func isInterpreter(word string) bool {
	return slices.Contains(strings.Fields("sh bash zsh dash python perl ruby node php pwsh powershell"), strings.TrimRight(baseName(word), "0123456789."))
}

func isData(name string) bool {
	ending := name[strings.LastIndexByte(name, '.')+1:]
	return slices.Contains(strings.Fields("gz tgz bz2 xz zst zip tar json csv yaml yml xml html pdf asc gpg pem conf"), ending)
}

func baseName(path string) string {
	path = strings.TrimRight(path, ".")
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

// runs reports whether a command runs the named file: by its path, or through a shell or interpreter.
func runs(words []string, name string) bool {
	previous := ""
	for _, word := range words {
		if baseName(word) == name {
			if isInterpreter(previous) {
				return true
			}
			switch strings.TrimRight(baseName(previous), "0123456789.") {
			case "source", "start-process", "start", "run", "execute", "exec":
				return true
			case "", "sudo", "$", "#", ">", "%", "then", "nohup":
				if previous == "." || isPath(word) || strings.HasSuffix(name, ".exe") {
					return true
				}
			}
		}
		if word[0] != '-' && !strings.Contains(word, "=") {
			previous = word
		}
	}
	return false
}

func isPath(word string) bool {
	return strings.ContainsAny(word, `/\`) && !strings.Contains(word, "://") && (strings.IndexByte(`./~\`, word[0]) >= 0 || word[0] == '$' && strings.Count(word, "/") <= 1)
}
