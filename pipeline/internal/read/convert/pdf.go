package convert

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

const (
	pdfReaderName = "pdfium"
	pdfsAtOnce    = 2
	// pdfMemoryPages caps one document's memory at 1 GiB, in WebAssembly's pages.
	pdfMemoryPages = 1 << 14
)

// pdfReader runs PDFium as WebAssembly, where a hostile file can reach neither files nor the network.
type pdfReader struct {
	cacheDir string
	engine   func() wazero.RuntimeConfig
	start    sync.Once
	ready    chan struct{} // closed when pool or err is set
	pool     pdfium.Pool
	err      error
}

func newPDFReader(cacheDir string) *pdfReader {
	return &pdfReader{cacheDir: cacheDir, engine: wazero.NewRuntimeConfig, ready: make(chan struct{})}
}

// compile takes seconds the first time on a machine, and a moment from the cache.
func (r *pdfReader) compile() {
	defer close(r.ready)
	engine := r.engine().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(pdfMemoryPages).
		WithCloseOnContextDone(true)
	// An empty FSConfig matters: the default mounts the whole disk.
	config := webassembly.Config{MaxTotal: pdfsAtOnce, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard}
	config.Context = experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	if r.cacheDir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(r.cacheDir, "pdfium")); err == nil {
			config.RuntimeConfig = engine.WithCompilationCache(cache)
			if r.pool, r.err = webassembly.Init(config); r.err == nil {
				return
			}
		}
	}
	config.RuntimeConfig = engine // a damaged or unwritable cache only costs time
	r.pool, r.err = webassembly.Init(config)
}

func (r *pdfReader) close() {
	select {
	case <-r.ready:
		if r.err == nil {
			r.pool.Close()
		}
	default:
	}
}

func (r *pdfReader) read(ctx context.Context, file []byte) (Result, error) {
	r.start.Do(func() { go r.compile() })
	select {
	case <-r.ready:
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	if r.err != nil {
		return Result{}, fmt.Errorf("the PDF reader did not start: %w", r.err)
	}
	instance, err := r.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return Result{}, err
	}
	stop := context.AfterFunc(ctx, func() { _ = instance.Kill() })
	doc, err := readPDF(instance, file)
	if stop() {
		instance.Close()
	}
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return Result{}, errors.New("the PDF is protected by a password")
	case errors.Is(err, pdferrors.ErrFormat), errors.Is(err, pdferrors.ErrFile):
		return Result{}, errors.New("the PDF is damaged or incomplete")
	case err != nil:
		return Result{}, err
	}
	return Result{Body: doc.html(), ContentType: "text/html; charset=utf-8", Converter: pdfReaderName}, nil
}

func readPDF(instance pdfium.Pdfium, file []byte) (*pdfDocument, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &file})
	if err != nil {
		return nil, err
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, err
	}
	doc := &pdfDocument{}
	if title, err := instance.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: opened.Document, Tag: "Title"}); err == nil {
		doc.title = title.Value
	}
	characters := 0
	for index := range count.PageCount {
		page := pdfPage{instance: instance, number: index + 1}
		if err := page.read(opened.Document); err != nil {
			return nil, fmt.Errorf("page %d: %w", page.number, err)
		}
		if characters += page.characters; characters > fetch.MaxBytes {
			return nil, fmt.Errorf("the PDF's text is over the limit of %d MB", fetch.MaxBytes>>20)
		}
		doc.pages, doc.hidden = append(doc.pages, page.lines), append(doc.hidden, page.hidden...)
	}
	return doc, nil
}

// pdfPage gathers one page's characters into words and lines.
type pdfPage struct {
	instance   pdfium.Pdfium
	text       references.FPDF_TEXTPAGE
	number     int
	characters int
	lines      []line
	lineEnded  bool
	hidden     []string
}

func (p *pdfPage) read(document references.FPDF_DOCUMENT) error {
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: p.number - 1}}
	loaded, err := p.instance.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return err
	}
	p.text = loaded.TextPage
	count, err := p.instance.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: p.text})
	if err != nil {
		return err
	}
	if p.characters = count.Count; p.characters > fetch.MaxBytes {
		return nil
	}
	var letters []rune
	for i := range count.Count + 1 {
		c := '\n'
		if i < count.Count {
			code, err := p.instance.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.text, Index: i})
			if err != nil {
				return err
			}
			c = rune(code.Unicode)
		}
		// PDFium gives a hyphen at the end of a line one of these codes, and no line break.
		hyphen := c == 2 || c == 0xfffe
		if !unicode.IsSpace(c) && !hyphen {
			letters = append(letters, c)
			continue
		}
		if len(letters) > 0 {
			if err := p.addWord(letters, i-len(letters), hyphen); err != nil {
				return err
			}
		}
		letters, p.lineEnded = letters[:0], p.lineEnded || c == '\n' || hyphen
	}
	_, err = p.instance.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: p.text})
	return err
}

// addWord asks for position and font once a word: each question is a call into WebAssembly.
func (p *pdfPage) addWord(letters []rune, first int, hyphenated bool) error {
	middle := first + len(letters)/2
	origin, err := p.instance.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: p.text, Index: first})
	if err != nil {
		return err
	}
	box, err := p.instance.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.text, Index: first + len(letters) - 1})
	if err != nil {
		return err
	}
	size, err := p.instance.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: p.text, Index: middle})
	if err != nil {
		return err
	}
	w := word{text: printable(letters), left: origin.X, right: float64(box.Rect.Right), y: origin.Y, size: size.FontSize, hyphenated: hyphenated}
	// The rest is missing for some glyphs, which are text all the same.
	if m, err := p.instance.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: p.text, Index: middle}); err == nil {
		w.size *= math.Hypot(float64(m.Matrix.C), float64(m.Matrix.D))
	}
	w.size = math.Round(math.Abs(w.size)*2) / 2
	if font, err := p.instance.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: p.text, Index: middle}); err == nil {
		w.mono, w.bold = fontStyle(font.FontName, font.Flags)
	}
	if color, err := p.instance.FPDFText_GetFillColor(&requests.FPDFText_GetFillColor{TextPage: p.text, Index: middle}); err == nil {
		w.white = min(color.R, color.G, color.B) > 250
	}
	switch {
	case w.text == "":
	case w.size < 2 && size.FontSize > 1 || w.right < 0 || w.y < -w.size:
		p.hidden = append(p.hidden, w.text) // too small to read, or off the page
	case p.lineEnded && !p.continuesLine(w) || len(p.lines) == 0:
		p.lines, p.lineEnded = append(p.lines, line{page: p.number, words: []word{w}}), false
	default:
		last := &p.lines[len(p.lines)-1]
		last.words, p.lineEnded = append(last.words, w), false
	}
	return nil
}

// continuesLine overrules the break that PDFium puts around raised and lowered text.
func (p *pdfPage) continuesLine(w word) bool {
	if len(p.lines) == 0 {
		return false
	}
	last := p.lines[len(p.lines)-1]
	return math.Abs(last.y()-w.y) < last.words[0].size/2 && w.left >= last.right()-1
}

// printable joins surrogate pairs, spells out ligatures, and drops the control
// codes that glyphs without a Unicode value come out as.
func printable(letters []rune) string {
	var text strings.Builder
	for i := 0; i < len(letters); i++ {
		switch c := letters[i]; {
		case utf16.IsSurrogate(c) && i+1 < len(letters):
			text.WriteRune(utf16.DecodeRune(c, letters[i+1]))
			i++
		case c >= 'ﬀ' && c <= 'ﬄ':
			text.WriteString([]string{"ff", "fi", "fl", "ffi", "ffl"}[c-'ﬀ'])
		case c == '\uf0b7' || c == '\uf0a7':
			text.WriteRune('•') // in the Symbol and Wingdings fonts
		case !unicode.IsControl(c):
			text.WriteRune(c)
		}
	}
	return text.String()
}

func fontStyle(name string, flags int) (mono, bold bool) {
	const fixedPitch, forceBold = 1, 1 << 18
	name = strings.ToLower(name)
	has := func(parts ...string) bool {
		for _, part := range parts {
			if strings.Contains(name, part) {
				return true
			}
		}
		return false
	}
	return flags&fixedPitch != 0 || has("mono", "courier", "consol", "menlo", "code", "cmtt", "cmsltt", "cmitt", "sftt", "txtt", "t1xtt", "nimbusmon", "typewriter"),
		flags&forceBold != 0 || has("bold", "cmbx", "sfbx", "-medi", "black", "heavy")
}
