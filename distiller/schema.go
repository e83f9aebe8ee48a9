package distiller

import (
	"encoding/json"
	"fmt"
	"strings"

	"kedge/vault"
)

// replySchema is written by hand, because servers in strict mode want every
// property required and no others allowed, and generate in the order given:
// evidence comes first, so that a claim is written with its quotes in view.
func replySchema(strict bool) json.RawMessage {
	const str = `{"type":"string"}`
	list := func(item string) string { return `{"type":"array","items":` + item + `}` }
	oneOf := func(words ...string) string { return `{"type":"string","enum":["` + strings.Join(words, `","`) + `"]}` }
	// The first few properties are required of a lenient provider too.
	object := func(required int, properties ...string) string {
		var names, members []string
		for i := 0; i < len(properties); i += 2 {
			names, members = append(names, fmt.Sprintf("%q", properties[i])), append(members, fmt.Sprintf("%q:%s", properties[i], properties[i+1]))
		}
		if !strict {
			names = names[:required]
		}
		return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":%t}`, strings.Join(members, ","), strings.Join(names, ","), !strict)
	}
	check := object(1, "kind", str, "file", str, "key", str, "value", str)
	premises := list(object(1, "text", str, "check", `{"anyOf":[`+check+`,{"type":"null"}]}`))
	links := list(object(2, "rel", str, "to", str, "note", str))
	conclusion := object(3,
		"evidence", list(object(1, "quote", str)), "kind", oneOf(vault.Kinds...), "claim", str, "why", str,
		"basis", oneOf(vault.Stated, vault.Observed, vault.Suspected), "premises", premises,
		"rejected", list(object(1, "option", str, "because", str, "premises", premises)),
		"open", list(str), "surprise", str, "fix", str, "files", list(str), "cues", list(str),
		"trace", list(object(2, "step", str, "text", str)), "links", links, "operational", `{"type":"boolean"}`)
	return json.RawMessage(object(1,
		"conclusions", list(conclusion),
		"handover", object(0, "in_flight", str, "ruled_out", str, "left_behind", str, "waiting", str, "next", str),
		"retract", list(str),
		"concepts", list(object(1, "name", str, "type", str, "definition", str, "links", links))))
}
