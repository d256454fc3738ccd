package pipeline

import (
	"context"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

// AddText fills in the Text of each covered or collected topic: its Overview, or
// with whole all of its reference. A text riskier than maxRisk, which may be nil, is left out.
func (r *Researcher) AddText(ctx context.Context, report *Report, whole bool, maxRisk *sanitize.Risk) {
	printed := map[string]bool{}
	for i := range report.Topics {
		topic := &report.Topics[i]
		if !topic.Status.Answered() {
			continue
		}
		shown, err := r.query.Show(ctx, topic.Path)
		if err != nil {
			r.config.Warn(err.Error())
			continue
		}
		text := shown.Body
		if !whole {
			text = overviewOf(shown.Body, topic.Topic)
		}
		if topic.Risk = max(topic.Risk, shown.Risk); text != "" && !printed[text] && (maxRisk == nil || topic.Risk <= *maxRisk) {
			printed[text] = true
			topic.Text = sanitize.Wrap(shown.Source, topic.Risk, text)
		}
	}
}

// overviewOf prefers the Overview of the topic's own dated section to the file's.
func overviewOf(body, topic string) string {
	var overview strings.Builder
	inTopic, inOverview := false, false
	for line := range library.Lines(body) {
		switch {
		case line.Level == 2:
			_, added, dated := strings.Cut(line.Heading, " · ")
			inTopic, inOverview = dated && overview.Len() == 0 && query.SameTopic(added, topic), false
		case line.Level == 3:
			inOverview = inTopic && line.Heading == "Overview"
		case inOverview:
			overview.WriteString(line.Text)
		}
	}
	if text := strings.TrimSpace(overview.String()); text != "" {
		return text
	}
	return strings.TrimSpace(library.Section(body, "Overview"))
}
