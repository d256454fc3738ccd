package extract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/refshelf/refshelf/internal/markdown"
)

// maxOutputLines is how much of a cell's printed output is kept: some print a whole data set.
const maxOutputLines = 50

// cellText is a string, or a list of its lines.
type cellText string

func (t *cellText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = cellText(strings.Join(lines, ""))
	return nil
}

type notebookCell struct {
	Type    string   `json:"cell_type"`
	Source  cellText `json:"source"`
	Input   cellText `json:"input"` // a code cell's source before version 4
	Level   int      `json:"level"`
	Outputs []struct {
		Text  cellText `json:"text"`
		Name  string   `json:"ename"`
		Value string   `json:"evalue"`
		Data  struct {
			Text cellText `json:"text/plain"`
		} `json:"data"`
	} `json:"outputs"`
}

// notebookMarkdown writes a Jupyter notebook's cells, and what they printed.
func notebookMarkdown(source string) (string, error) {
	var book struct {
		Cells      []notebookCell
		Worksheets []struct{ Cells []notebookCell }
		Metadata   struct {
			Kernel   struct{ Language string } `json:"kernelspec"`
			Language struct{ Name string }     `json:"language_info"`
		}
	}
	if err := json.Unmarshal([]byte(source), &book); err != nil {
		return "", fmt.Errorf("not a valid Jupyter notebook: %w", err)
	}
	for _, sheet := range book.Worksheets {
		book.Cells = append(book.Cells, sheet.Cells...)
	}
	language := strings.ToLower(cmp.Or(book.Metadata.Language.Name, book.Metadata.Kernel.Language, "python"))
	if len(language) > 24 {
		language = ""
	}
	var out strings.Builder
	for _, cell := range book.Cells {
		switch text := strings.ReplaceAll(string(cmp.Or(cell.Source, cell.Input)), "\r\n", "\n"); {
		case isBlank(text):
		case cell.Type == "markdown":
			out.WriteString(text + "\n" + markdown.MissingFence(text) + "\n\n")
		case cell.Type == "heading":
			out.WriteString(markdown.HeadingLine(min(max(cell.Level, 1), 6), collapse(text), ""))
		case cell.Type == "code":
			out.WriteString(markdown.Fence(fenceLanguage(language), text))
		default:
			out.WriteString(markdown.Fence("", text))
		}
		var printed []string
		for _, output := range cell.Outputs {
			text := string(cmp.Or(output.Text, output.Data.Text))
			if output.Name != "" {
				text = output.Name + ": " + output.Value
			}
			// "<Figure size 640x480>" stands for a picture.
			if text = strings.Trim(ansi.Strip(text), "\n"); text != "" && (text[0] != '<' || !strings.HasSuffix(text, ">") || output.Text != "") {
				printed = append(printed, strings.Split(text, "\n")...)
			}
		}
		if more := len(printed) - maxOutputLines; more > 0 {
			printed = append(printed[:maxOutputLines], fmt.Sprintf("… %d more lines", more))
		}
		if printed != nil {
			out.WriteString(markdown.Fence("text", strings.Join(printed, "\n")))
		}
	}
	return out.String(), nil
}
