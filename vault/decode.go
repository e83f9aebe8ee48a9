package vault

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// DecodeProposal reads one proposal, and names a field that is misspelt or of
// the wrong type. It also takes a conclusion as `list --json` prints it.
func DecodeProposal(data []byte) (Proposal, error) {
	var c Conclusion
	if len(data) > MaxNote {
		return c.Proposal, fmt.Errorf("it is larger than the limit of %d KiB: shorten it", MaxNote>>10)
	} else if jsonscan.TooDeep(string(data)) {
		return c.Proposal, jsonscan.ErrDeep
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&c)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		wanted := map[reflect.Kind]string{reflect.Slice: "a list", reflect.Struct: "an object", reflect.Bool: "true or false", reflect.String: "a string"}[mismatch.Type.Kind()]
		return c.Proposal, fmt.Errorf("%s must be %s, not a %s", strings.TrimPrefix(mismatch.Field, "Proposal."), wanted, mismatch.Value)
	}
	if err == nil && decoder.More() {
		err = errors.New("something follows the object")
	}
	if err == nil {
		return c.Proposal, nil
	}
	if field, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		fields := strings.Fields("kind claim why basis premises rejected open surprise fix operational tags refs files cues links evidence trace " +
			"text check file key value option because rel to note quote step")
		name := strings.Trim(field, `"`)
		if nearest := cmp.Or(map[string]string{"reason": "why", "rationale": "why", "title": "claim", "type": "kind"}[name], text.Nearest(name, fields)); nearest != "" {
			return c.Proposal, fmt.Errorf("unknown field %s: did you mean %q?", text.Clip(field, 40), nearest)
		}
		return c.Proposal, fmt.Errorf("unknown field %s: `kedge add --help` shows a proposal", text.Clip(field, 40))
	}
	return c.Proposal, fmt.Errorf("not a JSON object (%w): give one proposal on each line", err)
}
