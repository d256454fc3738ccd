package lifecycle

import (
	"context"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/typeprofile"
)

const requirementsHeading = "Proposed Requirements"

// commonConcerns are those that every profile has a requirement for.
func commonConcerns() []string { return []string{"errors", "performance", "security"} }

// unmetRequirements are the profile's requirements on which the target is silent.
func (r *run) unmetRequirements() []advice {
	stated := r.task.target.Text(notebook.Objective, notebook.Requirement, notebook.Context, notebook.Excluded)
	return slices.DeleteFunc(r.advice(typeprofile.DomainMethodology, "Requirement"), func(item advice) bool { return item.MetBy(stated) })
}

// proposeRequirements appends what the target lacks, once.
func (r *run) proposeRequirements(ctx context.Context) error {
	if notebook.HasInsight(r.task.targetText, requirementsHeading) {
		r.report.summary = "requirements already proposed, nothing appended"
		return nil
	}
	found, err := r.gatherEvidence(ctx)
	if err != nil {
		return err
	}
	parts := []part{{heading: "Error Handling"}, {heading: "Performance"}, {heading: "Security"}, {heading: "Concerns of " + list(r.typing.Type, "and") + " work"}}
	for _, item := range r.unmetRequirements() {
		p := fromAdvice([]advice{item})[0]
		at := slices.Index(commonConcerns(), strings.ToLower(item.Qualifier))
		if at < 0 {
			at = len(commonConcerns())
			if item.Qualifier != "" {
				p.text = "**" + item.Qualifier + "**: " + p.text
			}
		}
		parts[at].points = append(parts[at].points, p)
	}
	isOwnPitfall := func(p passage) bool { return !p.general && isPitfall(p) }
	if !notebook.HasInsight(r.task.targetText, "O2") { // which quotes the same ones
		parts = append(parts, part{heading: "Pitfalls to Guard Against", points: fromPassages(found.pick(3, 1, isOwnPitfall))})
	}

	// The model rewords what is missing; it is not asked about concerns that the target has met.
	parts = slices.DeleteFunc(parts, func(p part) bool { return len(p.points) == 0 })
	if len(parts) > 0 {
		parts = r.rewritten(ctx, parts, "the requirements that the target lacks")
	}
	for _, part := range parts {
		for i := range part.points {
			part.points[i].text = proposed + part.points[i].text
		}
	}
	parts = append(parts, part{heading: "Wording to Sharpen", points: r.task.vague()})

	body := render(parts, 4)
	if body == "" {
		body = "\nThe target already speaks of every concern on the list (source: type profile " + r.typing.Type.String() + ").\n"
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(r.Topics) == 0 {
		r.report.Result, r.report.summary = pipeline.ResultCollected, "(requirements proposed)"
	}
	return r.write(ctx, "deepen target requirements", notebook.AppendInsight(requirementsHeading, "### "+requirementsHeading+"\n"+body))
}
