package convert

import "github.com/tetratelabs/wazero"

// InterpretPDFReader runs the same PDFium without compiling it, which takes minutes under the race detector.
func (c *Converter) InterpretPDFReader() { c.pdf.engine = wazero.NewRuntimeConfigInterpreter }
