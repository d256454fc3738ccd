package mcp

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

// positive is a count that may be left out, but not be zero or less.
type positive int

// argumentSchemas lists the values that the argument types allow, so that the SDK checks them.
func argumentSchemas() map[reflect.Type]*jsonschema.Schema {
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[positive]():       {Type: "integer", Minimum: new(1.0)},
		reflect.TypeFor[[]string]():       {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		reflect.TypeFor[library.Kind]():   oneOf(library.Kinds()...),
		reflect.TypeFor[query.Ranking]():  oneOf(query.Relevance, query.Ladder, query.Keywords),
		reflect.TypeFor[pipeline.Scope](): oneOf(pipeline.Gap, pipeline.Deep),
		reflect.TypeFor[riskName]():       oneOf(sanitize.None.String(), sanitize.Low.String(), sanitize.Medium.String(), sanitize.High.String()),
	}
}

func oneOf[Name ~string](names ...Name) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, name := range names {
		schema.Enum = append(schema.Enum, string(name))
	}
	return schema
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
