package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

// point is one item of a document: a statement with its source, or an open question, which has none.
type point struct{ text, source, code string }

// part is a heading and its points. One without points is not written.
type part struct {
	heading string
	points  []point
	// author is the model that wrote the points, or "".
	author string
}

const targetSource = "`" + notebook.TargetFile + "`"

func question(format string, args ...any) point {
	return point{text: "**Open question**: " + fmt.Sprintf(format, args...)}
}

func fromTarget(prefix string, statements []notebook.Statement) []point {
	var points []point
	for _, statement := range statements {
		points = append(points, point{text: prefix + statement.Text, source: targetSource})
	}
	return points
}

func fromAdvice(items []advice) []point {
	var points []point
	for _, item := range items {
		p := point{text: item.Text, source: item.origin}
		if item.trigger != "" && item.Label != "Tool" {
			p.source += fmt.Sprintf(", as the target names “%s”", item.trigger)
		}
		points = append(points, p)
	}
	return points
}

func fromPassages(passages []passage) []point {
	var points []point
	for _, p := range passages {
		made := point{text: fmt.Sprintf("**%s**: %s", p.topic, p.quoted()), source: p.source()}
		if p.code {
			made.text, made.code = fmt.Sprintf("**%s**: an example", p.topic), p.text
			if p.label != "" {
				made.text += ", from “" + p.label + "”"
			}
		}
		points = append(points, made)
	}
	return points
}

// isShortCode holds for an example; the code under "Key APIs" is declarations.
func isShortCode(p passage) bool {
	const fewestLines, mostLines = 3, 32
	lines := strings.Count(p.text, "\n")
	return isCode(p) && !strings.HasPrefix(p.section, "key api") && lines >= fewestLines && lines <= mostLines
}

// render writes parts under headings of the given level.
func render(parts []part, level int) string {
	var text strings.Builder
	for _, part := range parts {
		if len(part.points) == 0 {
			continue
		}
		fmt.Fprintf(&text, "\n%s %s\n\n", strings.Repeat("#", level), part.heading)
		if part.author != "" {
			fmt.Fprintf(&text, "_Model-written by %s, from the sources cited._\n\n", part.author)
		}
		for i, p := range part.points {
			text.WriteString("- " + p.text)
			if p.source != "" {
				text.WriteString(" (source: " + p.source + ")")
			}
			text.WriteString("\n")
			if p.code != "" {
				text.WriteString("\n" + indented(p.code))
				if i < len(part.points)-1 {
					text.WriteString("\n")
				}
			}
		}
	}
	return text.String()
}

func indented(code string) string {
	var text strings.Builder
	for line := range strings.SplitSeq(code, "\n") {
		text.WriteString(strings.TrimRight("  "+line, " ") + "\n")
	}
	return text.String()
}

// rewritten has the model write the parts from their own evidence. A part for
// which it says nothing that it can cite stays as it is, and so do the open questions.
func (r *run) rewritten(ctx context.Context, parts []part, purpose string) []part {
	if r.Model == nil {
		return parts
	}
	given := []model.Material{material("target", r.task.target)}
	sources := map[string]string{"target": targetSource}
	var headings []string
	for _, part := range parts {
		headings = append(headings, strings.TrimPrefix(part.heading, proposed))
		for _, p := range part.points {
			if p.source != "" && p.source != targetSource {
				id := fmt.Sprintf("S%d", len(given))
				given, sources[id] = append(given, model.Material{ID: id, Text: p.text + "\n\n" + p.code}), p.source
			}
		}
	}
	written, dropped, err := r.Model.Write(ctx, given, purpose, headings)
	if err != nil {
		r.withoutModel(purpose, err)
		return parts
	}
	if dropped > 0 {
		r.Warn(fmt.Sprintf("dropped %d of the model's points for %s: they cite nothing that it was given, or did not pass the sanitizer", dropped, purpose))
	}
	parts = slices.Clone(parts)
	for i, heading := range headings {
		var points []point
		for _, p := range written[heading] {
			var cited []string
			for _, id := range p.Sources {
				if !slices.Contains(cited, sources[id]) {
					cited = append(cited, sources[id])
				}
			}
			points = append(points, point{text: p.Text, source: strings.Join(cited, "; ")})
		}
		if len(points) > 0 {
			questions := slices.DeleteFunc(slices.Clone(parts[i].points), func(p point) bool { return p.source != "" })
			parts[i].points, parts[i].author = append(points, questions...), r.Model.Name()
		}
	}
	return parts
}
