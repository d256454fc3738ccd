package extract

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/markdown"
)

// value is a part of a JSON or YAML document, with its members in their order. A nil one is empty.
type value struct {
	text    string
	keys    []string // nil for a list
	members []*value
	byKey   map[string]*value // of a large mapping
}

func (v *value) get(key string) *value {
	if v == nil {
		return nil
	}
	if len(v.keys) > 32 {
		if v.byKey == nil {
			v.byKey = make(map[string]*value, len(v.keys))
			for key, member := range v.all() {
				v.byKey[key] = member
			}
		}
		return v.byKey[key]
	}
	if at := slices.Index(v.keys, key); at >= 0 {
		return v.members[at]
	}
	return nil
}

func (v *value) textOf(key string) string {
	if member := v.get(key); member != nil {
		return strings.TrimSpace(member.text)
	}
	return ""
}

// all yields a mapping's members, or a list's without keys.
func (v *value) all() iter.Seq2[string, *value] {
	return func(yield func(string, *value) bool) {
		for i := 0; v != nil && i < len(v.members); i++ {
			key := ""
			if v.keys != nil {
				key = v.keys[i]
			}
			if !yield(key, v.members[i]) {
				return
			}
		}
	}
}

// parseValue reads JSON by its own parser: YAML's is several times slower, and refuses some of its escapes.
func parseValue(source string) (*value, error) {
	if strings.HasPrefix(strings.TrimSpace(source), "{") && json.Valid([]byte(source)) {
		decoder := json.NewDecoder(strings.NewReader(source))
		decoder.UseNumber()
		return jsonValue(decoder), nil
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(source), &root); err != nil || len(root.Content) == 0 {
		return nil, cmp.Or(err, errors.New("it is empty"))
	}
	return yamlValue(root.Content[0], map[*yaml.Node]*value{}), nil
}

// jsonValue reads the next value of valid JSON.
func jsonValue(decoder *json.Decoder) *value {
	token, _ := decoder.Token()
	opening, nested := token.(json.Delim)
	if token == nil {
		return &value{text: "null"}
	} else if !nested {
		return &value{text: fmt.Sprint(token)}
	}
	v := &value{}
	for decoder.More() {
		if opening == '{' {
			v.keys = append(v.keys, jsonValue(decoder).text)
		}
		v.members = append(v.members, jsonValue(decoder))
	}
	_, _ = decoder.Token()
	return v
}

func yamlValue(n *yaml.Node, anchored map[*yaml.Node]*value) *value {
	if n.Kind == yaml.AliasNode {
		return cmp.Or(anchored[n.Alias], &value{})
	}
	v := &value{text: n.Value}
	for i := 0; i < len(n.Content); i++ {
		if n.Kind == yaml.MappingNode {
			key := n.Content[i].Value
			if i++; key == "<<" {
				key = "allOf" // what it merges is read as a schema's parts are
			}
			v.keys = append(v.keys, key)
		}
		v.members = append(v.members, yamlValue(n.Content[i], anchored))
	}
	if n.Anchor != "" {
		anchored[n] = v // only now, so that none holds itself
	}
	return v
}

// apiWriter writes an OpenAPI or Swagger description: a section for each operation, then one for each named schema.
type apiWriter struct {
	out  strings.Builder
	root *value
	// work is how many more steps and bytes the description may take, since references repeat its parts.
	work int
}

func apiMarkdown(source string) (string, error) {
	root, err := parseValue(source)
	if err != nil {
		return "", fmt.Errorf("not a valid OpenAPI description: %w", err)
	}
	w := apiWriter{root: root, work: maxGrowth(len(source))}
	info := root.get("info")
	w.heading(1, strings.TrimSpace(cmp.Or(info.textOf("title"), "API")+" "+info.textOf("version")), "")
	w.prose(info.textOf("description"))
	if host := root.textOf("host"); host != "" {
		w.item(0, "Server: "+markdown.Code(collapse(host+root.textOf("basePath"))), "")
	}
	for _, server := range root.get("servers").all() {
		w.item(0, "Server: "+markdown.Code(collapse(server.textOf("url"))), server.textOf("description"))
	}
	components := root.get("components")
	w.list("## Authentication", cmp.Or(components.get("securitySchemes"), root.get("securityDefinitions")), func(name string, scheme *value) {
		w.item(0, markdown.Code(name)+parenthesis([]string{scheme.textOf("type"), scheme.textOf("scheme"), scheme.textOf("in"), scheme.textOf("name")}, markdown.Escape), scheme.textOf("description"))
	})
	for _, tag := range root.get("tags").all() {
		if description := tag.textOf("description"); description != "" {
			w.heading(2, tag.textOf("name"), "")
			w.prose(description)
		}
	}
	for _, group := range []string{"paths", "webhooks"} {
		for path, item := range root.get(group).all() {
			item = w.resolve(item)
			for method, operation := range item.all() {
				if w.spend(1) && slices.Contains([]string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"}, method) {
					w.operation(strings.ToUpper(method)+" "+path, operation, item.get("parameters"))
				}
			}
		}
	}
	w.list("## Schemas", cmp.Or(components.get("schemas"), root.get("definitions")), func(name string, schema *value) {
		w.heading(3, name, "schema-"+name)
		w.prose(schema.textOf("description"))
		if schema.get("properties") == nil {
			w.item(0, "Type:"+parenthesis(w.facts(schema), markdown.Escape), "")
		}
		w.fields(schema, 0, 2, false)
	})
	if w.work < 0 {
		return "", ErrTooRepetitive
	}
	return w.out.String(), nil
}

func (w *apiWriter) spend(steps int) bool {
	w.work -= steps
	return w.work >= 0
}

func (w *apiWriter) write(text string) {
	if w.spend(len(text)) {
		w.out.WriteString(text)
	}
}

func (w *apiWriter) heading(level int, title, anchor string) {
	anchor = strings.Map(func(r rune) rune {
		if r > 'z' || !isAlphanumeric(byte(r)) && r != '_' {
			return '-'
		}
		return r
	}, anchor)
	w.write("\n" + markdown.HeadingLine(level, strings.ReplaceAll(markdown.Escape(collapse(title)), "}", `\}`), anchor))
}

// prose writes a description, whose own headings must stay within its section.
func (w *apiWriter) prose(description string) {
	if !w.spend(len(description) / 8) {
		return
	}
	for line := range markdown.Lines(description) {
		if line.Level > 0 {
			line.Text = markdown.HeadingLine(min(line.Level+2, 6), line.Heading, "")
		}
		w.write(line.Text)
	}
	w.write("\n" + markdown.MissingFence(description) + "\n\n")
}

func (w *apiWriter) item(depth int, name, description string) {
	if indent := strings.Repeat("  ", depth); w.work >= 0 {
		if description != "" {
			name += ": " + strings.ReplaceAll(description+"\n"+markdown.MissingFence(description), "\n", "\n  "+indent)
		}
		w.write(indent + "- " + strings.TrimSpace(name) + "\n")
	}
}

// list writes a label and the members of v, if it has any.
func (w *apiWriter) list(label string, v *value, each func(key string, member *value)) {
	if v != nil && len(v.members) > 0 {
		w.write("\n" + label + "\n\n")
	}
	for key, member := range v.all() {
		if !w.spend(1) {
			return
		}
		each(collapse(key), w.resolve(member))
	}
}

// resolve follows references within the file.
func (w *apiWriter) resolve(v *value) *value {
	for range 8 {
		pointer, local := strings.CutPrefix(v.textOf("$ref"), "#/")
		if !local || !w.spend(len(pointer)/8) {
			break
		}
		target := w.root
		for key := range strings.SplitSeq(pointer, "/") {
			target = target.get(strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~"))
		}
		if target == nil {
			break
		}
		v = target
	}
	return v
}

func (w *apiWriter) operation(call string, operation, shared *value) {
	title := call
	if summary := operation.textOf("summary"); summary != "" {
		title += ": " + strings.TrimSuffix(summary, ".")
	}
	w.heading(2, title, cmp.Or(operation.textOf("operationId"), strings.Join(strings.FieldsFunc(strings.ToLower(call), func(r rune) bool { return !isWordRune(r) }), "-")))
	if operation.textOf("deprecated") == "true" {
		w.write("Deprecated.\n\n")
	}
	w.prose(operation.textOf("description"))
	if id := operation.textOf("operationId"); id != "" {
		w.write("Operation id: " + markdown.Code(collapse(id)) + ".\n")
	}
	parameters := &value{}
	for _, list := range []*value{shared, operation.get("parameters")} {
		if list != nil && w.spend(len(list.members)) {
			parameters.members = append(parameters.members, list.members...)
		}
	}
	w.list("Parameters:", parameters, func(_ string, p *value) {
		schema := cmp.Or(p.get("schema"), p)
		w.field(0, p.textOf("name"), schema, cmp.Or(p.textOf("description"), w.resolve(schema).textOf("description")), "in "+p.textOf("in"), flag(p, "required"), flag(p, "deprecated"))
		w.fields(p.get("schema"), 1, 3, true)
	})
	body := w.resolve(operation.get("requestBody"))
	var last *value // several media types often have one schema
	w.list("Request body"+parenthesis([]string{flag(body, "required")}, markdown.Escape)+":", body.get("content"), func(media string, content *value) {
		w.field(0, media, content.get("schema"), body.textOf("description"))
		if schema := w.resolve(content.get("schema")); schema != last {
			w.fields(schema, 1, 3, true)
			last = schema
		}
	})
	w.list("Responses:", operation.get("responses"), func(status string, response *value) {
		schema := response.get("schema")
		for _, content := range response.get("content").all() {
			schema = content.get("schema")
			break
		}
		w.field(0, status, schema, response.textOf("description"))
		w.fields(schema, 1, 2, false)
		for name, header := range response.get("headers").all() {
			if header = w.resolve(header); w.spend(1) {
				w.field(1, name, cmp.Or(header.get("schema"), header), header.textOf("description"), "in header")
			}
		}
	})
}

func flag(v *value, name string) string {
	if v.textOf(name) == "true" {
		return name
	}
	return ""
}

func (w *apiWriter) field(depth int, name string, schema *value, description string, more ...string) {
	w.item(depth, markdown.Code(collapse(name))+parenthesis(append(w.facts(schema), more...), func(facts string) string { return markdown.Escape(collapse(facts)) }), description)
}

// fields lists a schema's properties down to a depth. Only with follow does it enter named schemas, which have their own sections.
func (w *apiWriter) fields(schema *value, depth, deepest int, follow bool) {
	var walk func(schema *value, hops int)
	walk = func(schema *value, hops int) {
		if follow {
			schema = w.resolve(schema)
		}
		if schema == nil || depth >= deepest || hops > 4 || !w.spend(4) {
			return
		}
		walk(schema.get("items"), hops+1)
		for _, key := range []string{"allOf", "oneOf", "anyOf"} {
			if parts := schema.get(key); parts != nil && parts.keys != nil {
				walk(parts, hops+1)
			} else if parts != nil && w.spend(len(parts.members)) {
				for _, part := range parts.members {
					walk(part, hops+1)
				}
			}
		}
		required := map[string]string{}
		for _, name := range schema.get("required").all() {
			if required[name.text] = "required"; !w.spend(1) {
				return
			}
		}
		for name, property := range schema.get("properties").all() {
			if !w.spend(1) {
				return
			}
			description := property.textOf("description")
			if follow {
				description = cmp.Or(description, w.resolve(property).textOf("description"))
			}
			w.field(depth, name, property, description, required[name], flag(property, "deprecated"))
			w.fields(property, depth+1, deepest, follow && depth+2 < deepest)
		}
	}
	walk(schema, 0)
}

// facts are a schema's type and its limits.
func (w *apiWriter) facts(schema *value) []string {
	facts := []string{w.typeOf(schema, 0)}
	schema = w.resolve(schema)
	for _, key := range []string{"format", "default", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "pattern", "const", "example"} {
		if text := schema.textOf(key); text != "" && len(text) < 200 {
			facts = append(facts, key+": "+text)
		}
	}
	if choices := w.joined(cmp.Or(schema.get("enum"), schema.get("items").get("enum")), " | ", func(v *value) string { return v.text }); choices != "" {
		facts = append(facts, "one of: "+choices)
	}
	return append(facts, flag(schema, "nullable"), flag(schema, "readOnly"))
}

func (w *apiWriter) typeOf(schema *value, depth int) string {
	if ref := schema.textOf("$ref"); ref != "" {
		return ref[strings.LastIndexByte(ref, '/')+1:]
	}
	if schema == nil || depth > 3 {
		return ""
	}
	inner := func(v *value) string { return w.typeOf(v, depth+1) }
	if items := schema.get("items"); items != nil {
		return strings.TrimSuffix("array of "+inner(items), " of ")
	}
	return cmp.Or(w.joined(cmp.Or(schema.get("oneOf"), schema.get("anyOf")), " or ", inner), w.joined(schema.get("allOf"), " and ", inner),
		w.joined(schema.get("type"), " or ", func(v *value) string { return v.text }), schema.textOf("type"))
}

func (w *apiWriter) joined(list *value, separator string, name func(*value) string) string {
	var names []string
	for _, member := range list.all() {
		if !w.spend(1) {
			break
		}
		if text := name(member); text != "" && w.spend(len(text)/2) {
			names = append(names, text)
		}
	}
	return strings.Join(slices.Compact(names), separator)
}
