package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/text"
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

// writeProfile stores the type and the profile in the notebook, and then shares the profile.
func (r *run) writeProfile(ctx context.Context) error {
	found, err := r.gatherEvidence(ctx)
	if err != nil {
		return err
	}
	const mostQuotes = 4
	quotes := found.pick(mostQuotes, 1, isProse) // once: the edit is made to several versions of the file
	edits := []notebook.Edit{notebook.EditText(notebook.ProfileFile, func(stored string) string {
		profile := r.typing.apply(stored, r.date, r.Caller)
		if !r.fillThinSection(profile, quotes) && r.typing.change == "" && strings.TrimSpace(stored) != "" {
			return stored
		}
		return profile.String()
	})}
	if !slices.Equal(r.typing.Type, r.Notebook.Status.Type) {
		edits = append(edits, notebook.SetType(r.typing.Type))
	}
	if err := r.write(ctx, collectSubject, edits...); err != nil {
		return err
	}
	if err := r.shareProfile(ctx); err != nil {
		return err
	}
	return r.registerTypes(ctx)
}

// fillThinSection reports whether it added to the caller's section.
func (r *run) fillThinSection(profile *typeprofile.Profile, quotes []passage) bool {
	section, _ := ownSection(r.Caller)
	primary := r.typing.Type.Primary()
	// The general advice that a new type starts with says nothing about its domain.
	if !profile.Without(typeprofile.Seed(primary)).Thin(section) {
		return false
	}
	filled := false
	for _, segment := range r.typing.Type {
		filled = profile.MergeSection(r.typing.starts[segment], section) || filled
		if profile.Thin(section) {
			filled = profile.MergeSection(baseProfile(segment), section) || filled
		}
	}
	for _, p := range quotes {
		if profile.Add(section, fmt.Sprintf("**Evidence (%s)**: %s", p.topic, p.cited())) {
			profile.Add(typeprofile.Sources, p.source())
			filled = true
		}
	}
	if filled {
		profile.Log(r.date, fmt.Sprintf("%s: added to %s, which was thin.", r.Caller, section))
	}
	return filled
}

// shareProfile merges the task's profile into the library's. The merge runs under
// the library's lock on the file as it is then, so another task's additions stay.
func (r *run) shareProfile(ctx context.Context) error {
	text, err := r.Notebook.Read(notebook.ProfileFile)
	if err != nil {
		return err
	}
	clean, err := r.sanitizer.Document(ctx, text)
	if err != nil {
		return err
	}
	primary := r.typing.Type.Primary()
	own := typeprofile.ParseProfile(clean.Text.String())
	for _, segment := range r.typing.Type[1:] {
		own = own.Without(r.typing.starts[segment])
	}
	return r.updateLibraryFile(ctx, typeprofile.SharedPath(primary), func(stored string) string {
		shared := typeprofile.ParseProfile(stored)
		if strings.TrimSpace(stored) == "" {
			shared = baseProfile(primary)
		}
		if shared.Merge(own) {
			shared.Log(r.date, fmt.Sprintf("%s: merged what its profile added.", r.Notebook.Name))
		} else if strings.TrimSpace(stored) != "" {
			return stored
		}
		return shared.String()
	})
}

func (r *run) registerTypes(ctx context.Context) error {
	for _, segment := range r.typing.Type {
		if slices.Contains(typeprofile.BuiltinTypes(), segment) {
			continue
		}
		entry := typeprofile.Registered{Type: segment, Description: r.line(r.task.description()), Discovered: r.date, SourceTask: r.Notebook.Name}
		if err := r.updateLibraryFile(ctx, typeprofile.RegistryPath, func(stored string) string { return typeprofile.Register(stored, entry) }); err != nil {
			return err
		}
	}
	return nil
}

// updateLibraryFile takes the library's lock only if change has something to change.
func (r *run) updateLibraryFile(ctx context.Context, path string, change func(stored string) string) error {
	apply := func(old []byte) ([]byte, error) {
		stored := text.Decode(old)
		if changed := change(stored); changed != stored {
			return []byte(changed), nil
		}
		return nil, nil
	}
	current, _ := r.researcher.Library().ReadFile(path) // UpdateFile reports a file that cannot be read
	if changed, _ := apply(current); changed == nil {
		return nil
	}
	if err := r.researcher.Writer().UpdateFile(ctx, path, apply); err != nil {
		return err
	}
	r.wrote = true
	return nil
}
