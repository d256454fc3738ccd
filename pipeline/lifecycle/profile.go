package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
	"github.com/refshelf/refshelf/typeprofile"
)

// ownSection returns the section of the profile that a caller looks after.
func ownSection(caller Caller) (string, bool) {
	switch caller {
	case Plan:
		return typeprofile.DomainMethodology, true
	case Verify:
		return typeprofile.VerificationStandards, true
	case Check:
		return typeprofile.AuditAdaptation, true
	case Exec:
		return typeprofile.ImplementationPatterns, true
	}
	return "", false
}

// profiler keeps the task's profile, and the library's.
type profiler struct {
	*run
	task    task
	typing  typing
	records *recorder
}

// write stores the type and the profile in the notebook, and then shares the profile.
func (p profiler) write(ctx context.Context, choices []choice) error {
	const mostQuotes = 3
	var quotes []quotation
	if p.isThin(p.typing.profile) {
		found, err := ask(ctx, p.run, p.task, false, choices)
		if err != nil {
			return err
		}
		quotes = newQuoter().each(found, mostQuotes, anyPassage)
	}
	edits := []notebook.Edit{notebook.EditText(notebook.ProfileFile, func(stored string) string {
		profile := p.typing.apply(stored, p.date, p.Caller)
		p.fillThinSection(profile, quotes)
		for _, field := range []struct {
			label string
			names []string
		}{{"Technologies", p.task.planned.Technologies()}, {"Test tools", p.task.planned.TestTools}, {"Not in use", p.task.planned.Avoided}} {
			profile.SetField(field.label, strings.Join(field.names, ", "))
		}
		if changed := profile.String(); changed != typeprofile.ParseProfile(stored).String() {
			return changed
		}
		return stored
	})}
	if !slices.Equal(p.typing.Type, p.Notebook.Status.Type) {
		edits = append(edits, notebook.SetType(p.typing.Type))
	}
	if err := p.records.write(ctx, collectSubject, edits...); err != nil {
		return err
	}
	if err := p.shareProfile(ctx); err != nil {
		return err
	}
	return p.registerTypes(ctx)
}

// isThin looks at the caller's section. The general advice that a new type starts with says nothing about its domain.
func (p profiler) isThin(profile *typeprofile.Profile) bool {
	section, _ := ownSection(p.Caller)
	return profile.Without(typeprofile.Seed(p.typing.Type.Primary())).Thin(section)
}

func (p profiler) fillThinSection(profile *typeprofile.Profile, quotes []quotation) {
	if !p.isThin(profile) {
		return
	}
	section, _ := ownSection(p.Caller)
	filled := false
	for _, segment := range p.typing.Type {
		filled = profile.MergeSection(p.typing.starts[segment].For(p.typing.wording), section) || filled
		if profile.Thin(section) {
			filled = profile.MergeSection(baseProfile(segment).For(p.typing.wording), section) || filled
		}
	}
	for _, q := range quotes {
		if profile.Add(section, withoutMachinePaths(p.run, fmt.Sprintf("**Evidence (%s)**: “%s” (source: %s)", q.about, q.text, q.citation))) {
			profile.Add(typeprofile.Sources, q.citation)
			filled = true
		}
	}
	if filled {
		profile.Log(p.date, fmt.Sprintf("%s: added to %s, which was thin.", p.Caller, section))
	}
}

// shareProfile merges the task's profile into the library's. The merge runs under
// the library's lock on the file as it is then, so another task's additions stay.
func (p profiler) shareProfile(ctx context.Context) error {
	text, err := p.Notebook.Read(notebook.ProfileFile)
	if err != nil {
		return err
	}
	clean, err := p.sanitizer.Document(ctx, text)
	if err != nil {
		return err
	}
	primary := p.typing.Type.Primary()
	own := typeprofile.ParseProfile(clean.Text.String())
	for _, segment := range p.typing.Type[1:] {
		own = own.Without(p.typing.starts[segment])
	}
	return p.records.updateLibraryFile(ctx, typeprofile.SharedPath(primary), func(stored string) string {
		shared := typeprofile.ParseProfile(stored)
		if strings.TrimSpace(stored) == "" {
			shared = baseProfile(primary)
		}
		if shared.Merge(own) {
			shared.Log(p.date, fmt.Sprintf("%s: merged what its profile added.", p.Notebook.Name))
		} else if strings.TrimSpace(stored) != "" {
			return stored
		}
		return shared.String()
	})
}

func (p profiler) registerTypes(ctx context.Context) error {
	for _, segment := range p.typing.Type {
		if slices.Contains(typeprofile.BuiltinTypes(), segment) {
			continue
		}
		entry := typeprofile.Registered{Type: segment, Description: p.line(p.task.description()), Discovered: p.date, SourceTask: p.Notebook.Name}
		if err := p.records.updateLibraryFile(ctx, typeprofile.RegistryPath, func(stored string) string { return typeprofile.Register(stored, entry) }); err != nil {
			return err
		}
	}
	return nil
}
