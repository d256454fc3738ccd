package lifecycle

import (
	"context"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/audit"
)

// audit serves the caller audit. Each source of reports is one topic of the report.
func (r *run) audit(ctx context.Context) error {
	findings, err := audit.Run(ctx, r.researcher, audit.Options{
		Sources: r.Request.Sources, Sites: r.Request.Sites, Keywords: r.Topics, DryRun: r.DryRun, Warn: r.Warn,
	})
	r.report.Audit = &findings
	for _, result := range findings.Sources {
		r.report.Topics = append(r.report.Topics, Topic{result, "it is a source of threat reports"})
	}
	r.summarize()
	if r.report.Result == pipeline.ResultSufficient {
		r.report.summary = "nothing new to propose"
	}
	return err
}
