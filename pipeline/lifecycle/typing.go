package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/model"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/typeprofile"
)

// typing is the task's type as this run has settled it.
type typing struct {
	typeprofile.Classification
	// change says, for the refinement log, how this differs from the stored profile. It is "" if it does not.
	change string
	// wording is what the conditions of the advice are matched against.
	wording string
	// starts holds the profile that each segment, present or former, starts from.
	starts map[string]*typeprofile.Profile
	// profile is the task's profile with the type applied, whether or not this caller stores it.
	profile *typeprofile.Profile
}

const software = "software"

func settleType(ctx context.Context, r *run, task task) (typing, error) {
	stored := typeprofile.ParseProfile(task.profileText).Classification()
	hasProfile := strings.TrimSpace(task.profileText) != ""
	t := typing{Classification: stored, wording: task.wording(), starts: map[string]*typeprofile.Profile{}}
	if set := r.Notebook.Status.Type; len(set) > 0 && !slices.Equal(set, stored.Type) {
		t.Type, t.Rationale = set, "The type was set in "+notebook.StatusFile+"."
		if !hasProfile || len(stored.Type) > 0 {
			t.Confidence, t.change = typeprofile.Medium, fmt.Sprintf("took the type %s from %s", set, notebook.StatusFile)
		}
	}
	if len(t.Type) == 0 || r.Caller == Plan && (!hasProfile || t.Confidence == typeprofile.Low) {
		found := reconcile(t.Type, classify(ctx, r, task), len(stored.Type) > 0)
		if !slices.Equal(found.Type, stored.Type) || found.Confidence != stored.Confidence {
			t.Classification, t.change = found, fmt.Sprintf("classified as %s with %s confidence", found.Type, found.Confidence)
		}
	}
	if _, owns := ownSection(r.Caller); owns && r.Caller != Plan {
		if segment, why, ok := typeprofile.SecondType(task.forClassifier(true), t.Type); ok {
			t.Type = append(slices.Clone(t.Type), segment)
			t.change = strings.TrimPrefix(fmt.Sprintf("%s; added the type %s, as %s", t.change, segment, why), "; ")
		}
	}
	t.Rationale, t.change = r.line(t.Rationale), r.line(t.change)
	for _, segment := range slices.Concat(t.Type, stored.Type) {
		var err error
		if t.starts[segment], err = startingProfile(ctx, r, segment); err != nil {
			return t, err
		}
	}
	t.profile = t.apply(task.profileText, r.date, r.Caller)
	r.report.Type, r.report.Confidence, r.report.Rationale = t.Type.String(), t.Confidence, t.Rationale
	return t, nil
}

func classify(ctx context.Context, r *run, task task) typeprofile.Classification {
	registry, _ := r.researcher.Library().ReadFile(typeprofile.RegistryPath) // without one, the built-in types remain
	registered := typeprofile.ParseRegistry(text.Decode(registry))
	if r.model != nil {
		known := typeprofile.BuiltinTypes()
		for _, row := range registered {
			// The task's own earlier guess would change the question, and so the answer, on a second run.
			if !slices.Contains(known, row.Type) && row.SourceTask != r.Notebook.Name {
				known = append(known, row.Type)
			}
		}
		found, err := r.model.Classify(ctx, []model.Material{material("target", task.target)}, known)
		if err == nil {
			return found
		}
		r.withoutModel("the type", err)
	}
	found := typeprofile.Classify(task.forClassifier(false), registered)
	if _, builtin := typeprofile.Builtin(found.Type.Primary()); !builtin && len(task.target.Statements) == 0 {
		// A title alone is too little to add a type to the library for.
		found.Type, found.Rationale = typeprofile.Type{software}, notebook.TargetFile+" states no objective yet, so this is the default."
	}
	return found
}

// reconcile weighs a fresh classification against the type that the task has.
// A person's choice stands unless the target plainly says otherwise; software,
// the usual default, and an earlier guess of low confidence give way sooner.
func reconcile(current typeprofile.Type, found typeprofile.Classification, wasGuess bool) typeprofile.Classification {
	_, builtin := typeprofile.Builtin(current.Primary())
	switch {
	case len(current) == 0, len(current) == 1 && current.Primary() == found.Type.Primary():
		return found
	case found.Type.Includes(current.Primary()) && (len(current) > 1 || current.Primary() != software):
		found.Type = current
		return found
	case found.Confidence == typeprofile.Low:
	case wasGuess, current.String() == software, builtin && len(current) == 1 && found.Confidence == typeprofile.High:
		return found
	}
	kept := typeprofile.Classification{Type: current, Confidence: typeprofile.Medium, Rationale: "The type was set in " + notebook.StatusFile + ", and the target does not rule it out."}
	if wasGuess {
		kept.Confidence = typeprofile.Low
	}
	return kept
}

// startingProfile returns the library's shared profile, else the built-in one, else the seed for research.
func startingProfile(ctx context.Context, r *run, segment string) (*typeprofile.Profile, error) {
	base := baseProfile(segment)
	shared, err := r.researcher.Library().ReadFile(typeprofile.SharedPath(segment))
	if errors.Is(err, fs.ErrNotExist) {
		return base, nil
	} else if err != nil {
		r.Warn(fmt.Sprintf("cannot read the shared profile for %s: %v", segment, err))
		return base, nil
	}
	_, body, _ := markdown.CutFrontMatter(text.Decode(shared), markdown.YAML)
	clean, err := r.sanitizer.Document(ctx, body)
	if err != nil {
		return nil, err
	}
	profile := typeprofile.ParseProfile(clean.Text.String())
	for _, name := range typeprofile.SectionNames()[1:] {
		if len(profile.Items(name)) == 0 {
			profile.MergeSection(base, name)
		}
	}
	return profile, nil
}

// baseProfile is a segment's profile before any task has added to it.
func baseProfile(segment string) *typeprofile.Profile {
	profile, builtin := typeprofile.Builtin(segment)
	if !builtin {
		return typeprofile.Seed(segment)
	}
	classification := profile.Classification()
	classification.Type = typeprofile.Type{segment}
	profile.SetClassification(classification)
	return profile
}

// apply returns a stored profile with the settled type. A type that is dropped
// takes its stock advice with it; what the task added stays.
func (t typing) apply(stored, date string, caller Caller) *typeprofile.Profile {
	profile := typeprofile.ParseProfile(stored)
	if strings.TrimSpace(stored) == "" {
		profile = typeprofile.NewProfile(t.Type)
	} else if t.change == "" {
		return profile
	}
	former := profile.Classification().Type
	for _, segment := range former {
		if start := t.starts[segment]; start != nil && !slices.Contains(t.Type, segment) {
			profile = profile.Without(start)
		}
	}
	profile.SetClassification(t.Classification)
	for _, segment := range t.Type {
		if !slices.Contains(former, segment) {
			profile.Merge(t.starts[segment].For(t.wording))
		}
	}
	if t.change != "" {
		profile.Log(date, fmt.Sprintf("%s: %s.", caller, t.change))
	}
	return profile
}

// advice is an item of a profile, with the profile that it comes from.
type advice struct {
	typeprofile.Item
	origin string
}

// advice returns the profile's items with the labels that concern this task. A
// profile written by another tool has no such labels, and the base profiles step in.
func (t typing) advice(section string, labels ...string) (applying []advice) {
	for _, label := range labels {
		origins := map[string]string{}
		var stock []typeprofile.Item
		for _, segment := range t.Type {
			for _, item := range slices.Concat(baseProfile(segment).Labelled(section, label), t.starts[segment].Labelled(section, label)) {
				if origins[item.Text] == "" {
					origins[item.Text], stock = "type profile "+segment, append(stock, item)
				}
			}
		}
		items := t.profile.Labelled(section, label)
		if len(items) == 0 {
			items = stock
		}
		for _, item := range items {
			if item.Applies(t.wording) {
				applying = append(applying, advice{item, cmp.Or(origins[item.Text], "`"+notebook.ProfileFile+"`")})
			}
		}
	}
	return applying
}
