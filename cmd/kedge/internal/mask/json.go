package mask

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Object holds the strings of a JSON object that have been passed, by key.
type Object map[string]string

// Strings replaces the string values of valid JSON, and leaves its keys and layout alone.
// A string in a list has the list's key.
func Strings(data []byte, change func(within Object, key, value string) string) []byte {
	type level struct {
		within Object
		key    string
	}
	levels := []level{{within: Object{}}}
	var out bytes.Buffer
	for len(data) > 0 {
		size := 1
		current := &levels[len(levels)-1]
		switch data[0] {
		case '{':
			levels = append(levels, level{within: Object{}})
		case '}':
			levels = levels[:len(levels)-1]
		case '"':
			size = stringSize(data)
		}
		token := data[:size]
		data = data[size:]
		var value string
		switch {
		case size == 1 || json.Unmarshal(token, &value) != nil:
		case bytes.HasPrefix(bytes.TrimLeft(data, " \t\r\n"), []byte(":")):
			current.key = strings.ToLower(value)
		default:
			changed := change(current.within, current.key, value)
			current.within[current.key] = changed
			if changed != value {
				token = quote(changed)
			}
		}
		out.Write(token)
	}
	return out.Bytes()
}

// stringSize is the length of the string that data starts with, quotes included.
func stringSize(data []byte) int {
	at := 1
	for data[at] != '"' {
		if data[at] == '\\' {
			at++
		}
		at++
	}
	return at + 1
}

func quote(s string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // Any string can be encoded.
	return bytes.TrimSpace(out.Bytes())
}

// fixedFields hold ids, hashes, times and kedge's own words, in files and in output alike.
var fixedFields = fields("format id session agent anchor anchors record records fork_of forked_at commit cited " +
	"digest project contests superseded_by time filed created revision kind basis rel speaker origin type layer " +
	"status scope verdict medallion in operational mark abandoned role outcome done")

func fields(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// Fixed reports whether a field holds nobody's words, so that masking could only damage it.
func Fixed(key, value string) bool {
	switch key {
	case "source":
		// Only an imported note's is a path.
		return !strings.ContainsAny(value, "./")
	case "to", "about":
		return IsID(value)
	}
	return fixedFields[key]
}
