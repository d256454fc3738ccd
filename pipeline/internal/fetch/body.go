package fetch

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"
)

const (
	// maxErrorBytes is as much of an error page as is kept.
	maxErrorBytes = 64 << 10
	// maxGzipLayers allows for a .gz file that the server compresses again.
	maxGzipLayers = 2
)

// readResponse returns the decoded body. With head > 0 it is cut there; an
// error page is cut too, as its status is all that matters.
func readResponse(response *http.Response, head int64, archive bool) ([]byte, error) {
	status := response.StatusCode
	if isRedirect(status) || status == http.StatusNotModified || response.Request.Method == http.MethodHead {
		return nil, nil
	}
	if archive && status < http.StatusMultipleChoices && response.Header.Get("Content-Encoding") == "" {
		return readUpTo(response.Body, response.ContentLength, MaxPDFBytes)
	}
	decoded, err := decode(response.Body, response.Header.Get("Content-Encoding"))
	switch {
	case status >= http.StatusMultipleChoices:
		if err != nil {
			return nil, nil
		}
		body, _ := io.ReadAll(io.LimitReader(decoded, maxErrorBytes))
		return body, nil
	case err != nil:
		return nil, damaged(err)
	case archive:
		return readUpTo(decoded, -1, MaxPDFBytes)
	case head > 0:
		body, err := io.ReadAll(io.LimitReader(decoded, head))
		return body, damaged(err)
	}
	return readBounded(decoded, response.ContentLength)
}

// decode goes by the bytes: servers send gzip without saying so, and say so without sending it.
func decode(raw io.Reader, encoding string) (*bufio.Reader, error) {
	reader := bufio.NewReader(raw)
	switch strings.ToLower(strings.TrimSpace(encoding)) {
	case "br", "zstd", "compress":
		return nil, fail(Refused, "", "the server used a compression that was not asked for")
	case "deflate":
		if magic, _ := reader.Peek(1); len(magic) == 0 || magic[0]&0x0f != 8 {
			return bufio.NewReader(flate.NewReader(reader)), nil
		}
		inflated, err := zlib.NewReader(reader)
		if err != nil {
			return nil, err
		}
		reader = bufio.NewReader(inflated)
	}
	for range maxGzipLayers {
		magic, err := reader.Peek(3)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if !bytes.Equal(magic, []byte{0x1f, 0x8b, 8}) {
			break
		}
		inflated, err := gzip.NewReader(reader)
		if err != nil {
			return nil, err
		}
		reader = bufio.NewReader(inflated)
	}
	return reader, nil
}

// readBounded reads all of a decoded body, or refuses it. size is what was announced, or -1.
func readBounded(decoded *bufio.Reader, size int64) ([]byte, error) {
	start, err := decoded.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, damaged(err)
	}
	limit := int64(MaxBytes)
	if bytes.Contains(start, []byte("%PDF-")) {
		limit = MaxPDFBytes
	}
	return readUpTo(decoded, size, limit)
}

func readUpTo(decoded io.Reader, size, limit int64) ([]byte, error) {
	if size <= limit {
		body, err := io.ReadAll(io.LimitReader(decoded, limit+1))
		if int64(len(body)) <= limit {
			return body, damaged(err)
		}
	}
	return nil, fail(TooLarge, "", "too large: over the limit of %d MB when decoded", limit>>20)
}

// damaged tells broken compression, which no retry mends, from a broken connection.
func damaged(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if corrupt || errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum) ||
		errors.Is(err, zlib.ErrHeader) || errors.Is(err, zlib.ErrChecksum) {
		return fail(Refused, "", "the compressed content is damaged")
	}
	return err
}

// contentType keeps a declared type that says something, else goes by the name, else by the bytes.
// A guessed type names no charset, so that the document's own declaration counts.
func contentType(declared, name string, body []byte) string {
	media, _, _ := strings.Cut(strings.ToLower(declared), ";")
	switch strings.TrimSpace(media) {
	case "", "application/octet-stream", "binary/octet-stream", "application/gzip", "application/x-gzip":
	default:
		return declared
	}
	switch path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) {
	case ".html", ".htm", ".xhtml":
		return "text/html"
	case ".md", ".markdown", ".mdx":
		return "text/markdown"
	case ".rst":
		return "text/x-rst"
	case ".txt", ".text":
		return "text/plain"
	case ".json":
		return "application/json"
	case ".xml":
		return "application/xml"
	}
	sniffed, _, _ := strings.Cut(http.DetectContentType(body), ";")
	return sniffed
}
