package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

// positive is a count that may be left out, but not be zero or less.
type positive int

// position is a place in a list or a text, from 0.
type position int

// argumentSchemas lists the values that the argument types allow, for the client to see and decodeArguments to check.
func argumentSchemas() map[reflect.Type]*jsonschema.Schema {
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[positive]():         {Type: "integer", Minimum: new(1.0)},
		reflect.TypeFor[position]():         {Type: "integer", Minimum: new(0.0)},
		reflect.TypeFor[lifecycle.Caller](): oneOf(lifecycle.Callers()...),
		reflect.TypeFor[[]string]():         {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		reflect.TypeFor[library.Kind]():     oneOf(library.Kinds()...),
		reflect.TypeFor[query.Ranking]():    oneOf(query.Relevance, query.Ladder, query.Keywords),
		reflect.TypeFor[pipeline.Scope]():   oneOf(pipeline.Gap, pipeline.Deep),
		reflect.TypeFor[riskName]():         oneOf(sanitize.None.String(), sanitize.Low.String(), sanitize.Medium.String(), sanitize.High.String()),
	}
}

func oneOf[Name ~string](names ...Name) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, name := range names {
		schema.Enum = append(schema.Enum, string(name))
	}
	return schema
}

// decodeArguments checks a call's arguments against the tool's schema. Unlike
// the SDK's check, it says in plain words what a wrong one takes. Null means left out.
func decodeArguments[Args any](schema *jsonschema.Schema, object json.RawMessage) (args Args, err error) {
	refuse := func(err error) (Args, error) {
		return args, library.WithHint(err, "The arguments are "+strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")+".")
	}
	var given map[string]any // as the validator wants them
	if len(object) > 0 && json.Unmarshal(object, &given) != nil {
		return refuse(fmt.Errorf("the arguments must be an object, not %.40s", object))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property, known := schema.Properties[name]
		if !known {
			return refuse(fmt.Errorf("there is no argument %.40s", name))
		}
		validator, err := property.Resolve(nil)
		if err != nil {
			return args, err
		}
		if given[name] != nil && validator.Validate(given[name]) != nil {
			return refuse(fmt.Errorf("%s must be %s", name, describe(property)))
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			return refuse(fmt.Errorf("the argument %s is missing", name))
		}
	}
	// Marshalling again turns a count written as 5.0 into 5.
	if object, err = json.Marshal(given); err == nil {
		err = json.Unmarshal(object, &args)
	}
	return args, err
}

func describe(property *jsonschema.Schema) string {
	switch {
	case len(property.Enum) > 0:
		names := make([]string, len(property.Enum))
		for i, name := range property.Enum {
			names[i] = fmt.Sprint(name)
		}
		return "one of " + strings.Join(names, ", ")
	case property.Type == "integer" && *property.Minimum == 0:
		return "a whole number from 0"
	case property.Type == "integer":
		return "a whole number above 0"
	case property.Type == "array":
		return "a list of strings"
	case property.Properties != nil:
		return `{"points": [{"heading": "…", "text": "…", "cites": ["P1"]}]}, where a point may also have a "quote"`
	}
	return "a " + property.Type
}

type riskName string

// limit is nil where no risk was named; the schema has refused any wrong name.
func (name riskName) limit() *sanitize.Risk {
	risk, err := sanitize.ParseRisk(string(name))
	if err != nil {
		return nil
	}
	return &risk
}

// FilterArgs is embedded in the tools' arguments; the schema generator sees only exported structs.
type FilterArgs struct {
	Kind    library.Kind `json:"kind,omitempty"`
	Domain  string       `json:"domain,omitempty"`
	Type    string       `json:"type,omitempty"`
	Tags    []string     `json:"tags,omitempty" jsonschema:"all must match"`
	Since   string       `json:"since,omitempty" jsonschema:"updated on or after this date, as YYYY-MM-DD"`
	Expired bool         `json:"expired,omitempty" jsonschema:"only entries that are out of date"`
	MaxRisk riskName     `json:"max_risk,omitempty" jsonschema:"leave out entries with a higher injection risk"`
}

func (a FilterArgs) filter() (filter query.Filter, err error) {
	filter = query.Filter{Kind: a.Kind, Domain: a.Domain, Type: a.Type, Tags: a.Tags, Expired: a.Expired, MaxRisk: a.MaxRisk.limit()}
	if a.Since != "" {
		filter.Since, err = query.ParseSince(a.Since)
	}
	return filter, err
}
