package typeprofile

import (
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/sanitize"
)

func TestEveryBuiltinProfileIsComplete(t *testing.T) {
	sanitizer, err := sanitize.New()
	if err != nil {
		t.Fatal(err)
	}
	if len(BuiltinTypes()) != 14 {
		t.Errorf("there are %d built-in types", len(BuiltinTypes()))
	}
	owners := map[string]string{}
	for _, name := range BuiltinTypes() {
		profile, _ := Builtin(name)
		if got := profile.Classification(); got.Type.String() != name || got.Rationale == "" {
			t.Errorf("%s: classification %+v", name, got)
		}
		for _, section := range SectionNames()[1:6] {
			if profile.Thin(section) {
				t.Errorf("%s: %s is thin", name, section)
			}
			for _, item := range profile.Items(section) {
				if other := owners[item.Text]; other != "" || strings.Contains(item.Text, "{") {
					t.Errorf("%s: %q holds cues, or is also in %q", name, item.Text, other)
				}
				owners[item.Text] = name
			}
		}
		for section, labels := range map[string]string{
			DomainMethodology:     "Practice Route Risk Requirement",
			VerificationStandards: "Strategy Design Coverage Concern Tool Assertion Threshold CI",
			AuditAdaptation:       "Security Architecture Performance Extensibility Consistency Correctness",
		} {
			for label := range strings.FieldsSeq(labels) {
				if !slices.ContainsFunc(profile.Labelled(section, label), func(item Item) bool { return item.Applies("") }) {
					t.Errorf("%s: no %s that holds for every task", name, label)
				}
			}
		}
		for _, phase := range []string{"plan", "verify", "check", "exec"} {
			if directions := profile.Directions(phase); len(directions) != 1 || len(directions[0].Topics) < 2 && name != "software" || directions[0].Text == "" {
				t.Errorf("%s: directions for %s are %+v", name, phase, directions)
			}
		}
		if clean, err := sanitizer.Document(t.Context(), profile.String()); err != nil || clean.Text.String() != profile.String() || len(profile.Items(Sources)) == 0 {
			t.Errorf("%s: has no sources, or the sanitizer changes it: %v %v", name, clean.Findings, err)
		}
	}
}

const writtenByHand = `Notes that come first.

## Domain Classification
- Primary type: ml
- Confidence: Medium, I think

## Phase Intelligence
### For verify
Research: calibration curves; slice metrics

## Implementation Patterns
* Keep the tokenizer
  with the weights.

` + "```python\n## not a heading\n\nseed(1)\n```" + `

## Our own section
Stays.
`

func TestAProfileWrittenByHandIsReadAndKept(t *testing.T) {
	profile := ParseProfile(writtenByHand)
	if profile.String() != writtenByHand {
		t.Fatalf("it came out as:\n%s", profile)
	}
	if got := profile.Classification(); got.Type.String() != "ml" || got.Confidence != Medium {
		t.Errorf("classification: %+v", got)
	}
	if got := profile.Directions("verify"); len(got) != 1 || !slices.Equal(got[0].Topics, []string{"calibration curves", "slice metrics"}) {
		t.Errorf("directions: %+v", got)
	}
	builtin, _ := Builtin("ml")
	profile.Merge(builtin)
	rest := profile.String()
	for line := range strings.Lines(writtenByHand) {
		_, after, found := strings.Cut(rest, line)
		if rest = after; !found {
			t.Fatalf("the merge lost or moved %q:\n%s", line, profile)
		}
	}
}

func TestMergeKeepsBothTasksAdditionsInEitherOrder(t *testing.T) {
	task := func(addition string) *Profile {
		profile, _ := Builtin("dsp")
		profile.Add(VerificationStandards, addition)
		profile.Log("2026-01-02", "a note of one task")
		return profile
	}
	for _, order := range [][2]string{{"First.", "Second."}, {"Second.", "First."}} {
		shared, _ := Builtin("dsp")
		if !shared.Merge(task(order[0])) || !shared.Merge(task(order[1])) || shared.Merge(task(order[0])) {
			t.Error("a merge changes the profile the first time, and only then")
		}
		text := shared.String()
		if !strings.Contains(text, "- "+order[0]+"\n- "+order[1]+"\n\n## Implementation Patterns") || strings.Contains(text, "a note of one task") {
			t.Errorf("got:\n%s", text)
		}
	}
}

func TestRequirementsKnowWhenTheyApplyAndAreMet(t *testing.T) {
	profile, _ := Builtin("software")
	requirements := profile.Labelled(DomainMethodology, "Requirement")
	uploads := requirements[slices.IndexFunc(requirements, func(item Item) bool { return strings.HasPrefix(item.Text, "Files from users") })]
	if uploads.Applies("A calculator.") {
		t.Error("the rule on uploads applies to a calculator")
	}
	if !uploads.Applies("用户可以上传头像") || uploads.MetBy("Uploads work.") || !uploads.MetBy("Uploads have a size limit of 5 MB.") {
		t.Error("the requirement on uploads is applied or met wrongly")
	}
}

func TestParseType(t *testing.T) {
	got, err := ParseType(" science:physics | ml|ml")
	if err != nil || got.String() != "science:physics|ml" || SharedPath(got.Primary()) != ".memory/.type-profiles/science-physics.md" {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{"../x", "a||b", "two words", "软件", "--"} {
		if _, err := ParseType(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestRegisterAppendsOneRowToTheTable(t *testing.T) {
	const registry = "# Types\n\n| Type | Description | Discovered | Source Task |\n|---|---|---|---|\n| software | Code | seed | - |\n\nA note.\n"
	entry := Registered{"cooking", "Bread | butter\nand jam", "2026-01-02", "loaf"}
	got := Register(registry, entry)
	if want := strings.Replace(registry, "\n\nA note", "\n| cooking | Bread &#124; butter and jam | 2026-01-02 | loaf |\n\nA note", 1); got != want || Register(got, entry) != got {
		t.Errorf("got:\n%s", got)
	}
	if rows := ParseRegistry(Register("", entry)); len(rows) != 15 {
		t.Errorf("a new registry has %d rows", len(rows))
	}
}
