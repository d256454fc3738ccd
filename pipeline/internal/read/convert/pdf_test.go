package convert_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/pipeline/internal/read/convert"
)

// text places a string on a PDF page, in the font R (regular), B (bold) or M (monospaced).
func text(font string, size, x, y int, s string) string {
	return fmt.Sprintf("BT /%s %d Tf %d %d Td (%s) Tj ET\n", font, size, x, y, s)
}

func pdfOf(pages ...string) []byte {
	font := func(name string) string {
		return "<</Type/Font/Subtype/Type1/Encoding/WinAnsiEncoding/BaseFont/" + name + ">>"
	}
	resources := "<</Font<</R" + font("Helvetica") + "/B" + font("Helvetica-Bold") + "/M" + font("Courier") + ">>>>"
	objects, kids := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}, ""
	for _, page := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources%s/Contents %d 0 R>>", resources, len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(page), page))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(pages))
	file, table := bytes.NewBufferString("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, table, file.Len())
	return file.Bytes()
}

func TestPDF(t *testing.T) {
	t.Parallel()
	converter := convert.New(convert.Options{CacheDir: t.TempDir()})
	converter.InterpretPDFReader()
	defer converter.Close()
	footer := func(number int) string { return text("R", 9, 72, 40, fmt.Sprintf("Kettle manual, page %d", number)) }
	file := pdfOf(
		text("B", 20, 72, 720, "Kettle Manual")+
			text("R", 10, 72, 690, "The kettle writes each job to the disk before it gives a confir-")+
			text("R", 10, 72, 678, "mation to the client, so that no job is lost in a crash.")+
			text("R", 10, 72, 655, `\225 It keeps one file.`)+text("R", 10, 72, 643, `\225 It needs no server.`)+
			text("M", 10, 72, 620, "for job in jobs:")+text("M", 10, 96, 608, "run[job]  # now")+
			"1 g "+text("R", 10, 72, 580, "This white sentence is for no person to read.")+"0 g "+footer(1),
		text("B", 14, 72, 720, "Limits")+
			text("B", 10, 72, 690, "Plan")+text("B", 10, 200, 690, "Jobs")+
			text("R", 10, 72, 678, "Free")+text("R", 10, 200, 678, "10")+
			text("R", 10, 72, 666, "Team")+text("R", 10, 200, 666, "500")+
			text("R", 10, 72, 640, "A paragraph that reaches the end of its page goes")+footer(2),
		text("R", 10, 72, 720, "on at the top of the next.")+footer(3),
	)
	result, err := converter.Convert(t.Context(), ".pdf", file)
	if err != nil {
		t.Fatal(err)
	}
	doc := extracted(t, result)
	want := "# Kettle Manual {#page=1}\n\nThe kettle writes each job to the disk before it gives a confirmation to the client, so that no job is lost in a crash.\n\n" +
		"- It keeps one file.\n- It needs no server.\n\n```\nfor job in jobs:\n    run[job]  # now\n```\n\n## Limits {#page=2}\n\n" +
		"| Plan | Jobs |\n| --- | --- |\n| Free | 10 |\n| Team | 500 |\n\nA paragraph that reaches the end of its page goes on at the top of the next.\n"
	if doc.Markdown != want {
		t.Errorf("got:\n%s\nwant:\n%s", doc.Markdown, want)
	}
	if !strings.Contains(fmt.Sprint(doc.Hidden), "for no person") {
		t.Errorf("hidden: %v", doc.Hidden)
	}

	if _, err := converter.Convert(t.Context(), ".pdf", file[:60]); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a cut file: %v", err)
	}
	if result, err := converter.Convert(t.Context(), ".pdf", pdfOf("0 0 10 10 re f")); err != nil || extracted(t, result).Markdown != "" {
		t.Errorf("a file without text: %s, %v", result.Body, err)
	}
}
