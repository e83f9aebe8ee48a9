package distiller

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"kedge/vault"
)

// replySchema is not derived from the Go types. Servers in strict mode want every
// property required and no others allowed, and they generate in the order given:
// evidence comes first, so that a claim is written with its quotes in view.
func replySchema(strict bool) json.RawMessage {
	object := func(properties ...property) *jsonschema.Schema { return objectSchema(strict, properties) }
	str := stringSchema()
	check := object(required("kind", str), optional("file", str), optional("key", str), optional("value", str))
	checkOrNull := &jsonschema.Schema{AnyOf: []*jsonschema.Schema{check, {Type: "null"}}}
	premises := listOf(object(required("text", str), optional("check", checkOrNull)))
	links := listOf(object(required("rel", str), required("to", str), optional("note", str)))
	conclusion := object(
		required("evidence", listOf(object(required("quote", str)))),
		required("kind", stringSchema(vault.Kinds...)),
		required("claim", str),
		optional("why", str),
		optional("basis", stringSchema(vault.Stated, vault.Observed, vault.Suspected)),
		optional("premises", premises),
		optional("rejected", listOf(object(required("option", str), optional("because", str), optional("premises", premises)))),
		optional("open", listOf(str)),
		optional("surprise", str),
		optional("fix", str),
		optional("files", listOf(str)),
		optional("cues", listOf(str)),
		optional("trace", listOf(object(required("step", str), required("text", str)))),
		optional("about", listOf(str)),
		optional("amends", str),
		optional("links", links),
		optional("operational", &jsonschema.Schema{Type: "boolean"}),
	)
	handover := object(
		optional("in_flight", str), optional("ruled_out", str), optional("left_behind", str), optional("waiting", str), optional("next", str),
	)
	concept := object(required("name", str), optional("type", str), optional("definition", str), optional("links", links))
	// Nothing in this schema can fail to encode.
	data, _ := json.Marshal(object(
		required("conclusions", listOf(conclusion)),
		optional("handover", handover),
		optional("retract", listOf(str)),
		optional("concepts", listOf(concept)),
	))
	return data
}

type property struct {
	name   string
	schema *jsonschema.Schema
	// required holds for a lenient provider too.
	required bool
}

func required(name string, schema *jsonschema.Schema) property { return property{name, schema, true} }
func optional(name string, schema *jsonschema.Schema) property { return property{name, schema, false} }

func objectSchema(strict bool, properties []property) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	// The library writes the empty schema as true, and its negation as false.
	object.AdditionalProperties = &jsonschema.Schema{}
	if strict {
		object.AdditionalProperties.Not = &jsonschema.Schema{}
	}
	for _, p := range properties {
		object.Properties[p.name] = p.schema
		object.PropertyOrder = append(object.PropertyOrder, p.name)
		if p.required || strict {
			object.Required = append(object.Required, p.name)
		}
	}
	return object
}

func listOf(item *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "array", Items: item}
}

func stringSchema(choices ...string) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, choice := range choices {
		schema.Enum = append(schema.Enum, choice)
	}
	return schema
}
