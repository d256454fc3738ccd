package pipeline

import (
	"context"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/sanitize"
)

// AddText fills in the Text of each covered or collected topic: its Overview, or
// with whole all of its reference. A text riskier than maxRisk, which may be nil, is left out.
func (r *Researcher) AddText(ctx context.Context, report *Report, whole bool, maxRisk *sanitize.Risk) {
	// A batch reports thousands of topics.
	texts := make([]string, len(report.Topics))
	sources := make([]string, len(report.Topics))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range report.Topics {
		if topic := &report.Topics[i]; topic.Status.Answered() && (whole || topic.Text == "") {
			readers.Go(func() (err error) {
				texts[i], sources[i], err = r.textOf(ctx, topic, whole)
				return err
			})
		}
	}
	if err := readers.Wait(); err != nil {
		r.config.Warn(err.Error())
	}

	printed := map[string]bool{}
	for i, text := range texts {
		switch topic := &report.Topics[i]; {
		case text == "":
		case maxRisk != nil && topic.Risk > *maxRisk:
			topic.Reason = strings.TrimPrefix(topic.Reason+"; its text is left out, as its risk is above --max-risk "+maxRisk.String(), "; ")
		case !printed[text]:
			printed[text] = true
			topic.Text = sanitize.Wrap(sources[i], topic.Risk, text)
		}
	}
}

// textOf reads a topic's file and raises the topic's risk to the file's. It
// needs no index, whose check would cost more than the reading.
func (r *Researcher) textOf(ctx context.Context, topic *TopicResult, whole bool) (text, source string, err error) {
	entry, err := r.library.Read(topic.Path)
	if err != nil {
		return "", "", err
	}
	body, err := r.sanitizer.Document(ctx, entry.Body)
	if err != nil {
		return "", "", err
	}
	topic.Risk = max(topic.Risk, entry.Risk, body.Risk)
	served, _ := entry.Served(body.Text.String())
	text, source = served.Body, entry.Source
	if !whole {
		text = served.Overview(topic.Topic)
		if own := holdingOf(entry, topic.Topic, topic.Topic).sources; len(own) > 0 {
			source = own[0].URL
		}
	}
	return text, r.sanitizer.Line(source).String(), nil
}
