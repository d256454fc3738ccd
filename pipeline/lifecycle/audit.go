package lifecycle

import (
	"context"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/audit"
)

// runAudit serves the caller audit. Each source of reports is one topic of the report.
func runAudit(ctx context.Context, r *run) error {
	findings, err := audit.Run(ctx, r.researcher, audit.Options{
		Sources: r.Request.Sources, Sites: r.Request.Sites, Keywords: r.Topics, DryRun: r.DryRun, Warn: r.Warn,
	})
	r.report.Audit = &findings
	r.report.addTopics(findings.Sources, func(int) string { return "it is a source of threat reports" })
	if r.report.Result == pipeline.ResultSufficient {
		r.report.Outcome = "nothing new to propose"
	}
	return err
}
