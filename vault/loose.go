package vault

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"kedge/internal/text"
)

// Loose is a string that people and models also write as a number, a boolean
// or a list.
type Loose string

// UnmarshalJSON keeps anything that is not a string as it was written.
func (l *Loose) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = Loose(data)
	return nil
}

// UnmarshalYAML keeps a scalar as it was written, so that 1.10 is not 1.1.
func (l *Loose) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = Loose(node.Value)
		return nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	data, err := json.Marshal(value)
	*l = Loose(data)
	return err
}

// Time is a moment that may be spelt in any usual way in a file.
type Time struct{ time.Time }

// Now is the present, to the millisecond.
func Now() Time { return Time{time.Now().UTC().Truncate(time.Millisecond)} }

// MarshalYAML writes RFC 3339.
func (t Time) MarshalYAML() (any, error) { return t.UTC(), nil }

// UnmarshalYAML reads what text.ParseDate reads.
func (t *Time) UnmarshalYAML(node *yaml.Node) (err error) {
	if t.Time, err = text.ParseDate(strings.TrimSpace(node.Value)); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// UnmarshalYAML also takes a premise that is written as its words alone.
func (p *Premise) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&p.Text)
	}
	type plain Premise
	return node.Decode((*plain)(p))
}
