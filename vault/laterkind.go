package vault

import (
	"go.yaml.in/yaml/v3"

	"kedge/internal/checkkind"
	"kedge/internal/text"
)

// UnmarshalYAML keeps a check of a kind that this release does not know just as
// it was written, since a later release may have written it.
func (c *Check) UnmarshalYAML(node *yaml.Node) error {
	type plain Check
	err := node.Decode((*plain)(c))
	kind := c.Kind
	if kind == "" || oneOf("check kind", &kind, checkkind.Names()...) == nil {
		return err
	}
	*c = Check{Kind: text.Clip(text.Line(c.Kind), 40), File: c.File, Key: c.Key, Value: c.Value, later: true}
	if localPath(&c.File) != nil {
		c.File = ""
	}
	return node.Decode(&c.Unknown)
}

// MarshalYAML writes such a check back.
func (c Check) MarshalYAML() (any, error) {
	type plain Check
	if c.later {
		return c.Unknown, nil
	}
	return plain(c), nil
}
