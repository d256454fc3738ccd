package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/typeprofile"
)

// State is where a task stands in its lifecycle.
type State string

// The states. Research refuses the last two.
const (
	Draft      State = "draft"
	Planning   State = "planning"
	Review     State = "review"
	Executing  State = "executing"
	RePlanning State = "re-planning"
	Evolving   State = "evolving"
	Blocked    State = "blocked"
	Satisfied  State = "satisfied"
	Cancelled  State = "cancelled"
)

// Status is what research reads of .status.json.
type Status struct {
	Title  string
	Type   typeprofile.Type
	State  State
	Branch string
}

// ErrClosed is wrapped by the error for a task that is satisfied or cancelled.
var ErrClosed = errors.New("research is refused for a closed task")

// CheckOpen refuses a task that is satisfied or cancelled.
func (s Status) CheckOpen() error {
	if s.State != Satisfied && s.State != Cancelled {
		return nil
	}
	return library.WithHint(fmt.Errorf("the task is %s: %w", s.State, ErrClosed), "Reopen the task, or research a topic without --caller.")
}

// IsUnderWay reports whether the task is past planning.
func (s Status) IsUnderWay() bool { return s.State == Executing || s.State == Review }

// IsUnplanned reports whether the next plan is the task's first.
func (n *Notebook) IsUnplanned() bool {
	return (n.Status.State == Draft || n.Status.State == Planning) && !n.Has(PlanFile)
}

func (n *Notebook) readStatus() (Status, error) {
	text, err := n.Read(StatusFile)
	if err != nil {
		return Status{}, err
	}
	status, err := parseStatus(text)
	if err != nil {
		return Status{}, library.WithHint(fmt.Errorf("%s is broken: %w", n.Path(StatusFile), err), "Correct it, or restore it from git. It was left as it is.")
	}
	return status, nil
}

func parseStatus(text string) (Status, error) {
	var object map[string]json.RawMessage
	err := json.Unmarshal([]byte(text), &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Status{}, fmt.Errorf("line %d: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	} else if object == nil {
		return Status{}, errors.New("it is not a JSON object")
	}
	var status Status
	var typeText, state string
	for _, field := range []struct {
		key   string
		value *string
	}{{"title", &status.Title}, {"type", &typeText}, {"status", &state}, {"branch", &status.Branch}} {
		if raw, ok := object[field.key]; ok && json.Unmarshal(raw, field.value) != nil {
			return Status{}, fmt.Errorf("%q is not a string", field.key)
		}
	}
	status.State = State(strings.ToLower(strings.TrimSpace(state)))
	if !slices.Contains([]State{Draft, Planning, Review, Executing, RePlanning, Evolving, Blocked, Satisfied, Cancelled}, status.State) {
		return Status{}, fmt.Errorf("the status %q is not draft, planning, review, executing, re-planning, evolving, blocked, satisfied or cancelled", state)
	}
	status.Type, err = typeprofile.ParseType(typeText)
	return status, err
}

// SetType is the edit that changes the type in .status.json, and no other byte.
func SetType(t typeprofile.Type) Edit {
	return Edit{Name: StatusFile, Apply: func(old []byte) ([]byte, error) {
		value, _ := json.Marshal(t.String()) // a string always marshals
		return rewrite(old, func(text []byte) ([]byte, error) { return setKey(text, "type", value) })
	}}
}

// setKey sets one top-level key of a JSON object in place. Decoding and encoding
// again would reorder the keys, round large numbers and change the layout.
func setKey(object []byte, key string, value []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') || !json.Valid(object) {
		return nil, errors.New("it is not a JSON object")
	}
	first := int(decoder.InputOffset())
	start, end := -1, first
	for decoder.More() {
		name, _ := decoder.Token() // the object is valid
		var raw json.RawMessage
		_ = decoder.Decode(&raw)
		if name == key { // of two equal keys, readers take the last
			end = int(decoder.InputOffset())
			start = end - len(raw)
		} else if start < 0 {
			end = int(decoder.InputOffset())
		}
	}
	if start >= 0 {
		return slices.Concat(object[:start], value, object[end:]), nil
	}
	separator := ""
	if end > first {
		rest := object[first:]
		separator = "," + string(rest[:len(rest)-len(bytes.TrimLeft(rest, " \t\r\n"))])
		if separator == "," && bytes.Contains(object, []byte(`": `)) {
			separator = ", "
		}
	}
	return slices.Concat(object[:end], fmt.Appendf(nil, "%s%q: %s", separator, key, value), object[end:]), nil
}
