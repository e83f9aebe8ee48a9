package keyfile

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// number is a number as it is written, since 1.10 may be a version.
type number string

// MarshalJSON quotes only what JSON has no spelling for, such as 0xFF.
func (n number) MarshalJSON() ([]byte, error) {
	if json.Valid([]byte(n)) {
		return []byte(n), nil
	}
	return json.Marshal(string(n))
}

// truthWord is YAML's yes, no, on or off, without quotes.
type truthWord string

// truthOf is "true" or "false" for a word that may mean one, and otherwise empty.
func truthOf(word string) string {
	if len(word) > len("false") {
		return ""
	}
	switch strings.ToLower(word) {
	case "true", "yes", "on":
		return "true"
	case "false", "no", "off":
		return "false"
	}
	return ""
}

// expression is a value that the file alone does not settle.
type expression struct {
	// text is how it is written, if that can be compared.
	text string
	// likely, if not nil, is what it may well come to.
	likely any
}

// MarshalText lets Spell show it inside a list or a mapping.
func (e expression) MarshalText() ([]byte, error) { return []byte(Spell(e)), nil }

// iniValue is a value that some programs read as written, and others without its comment or quotes.
type iniValue struct {
	written, short string
	// certain is true if the short reading is known to be the one meant.
	certain bool
}

// MarshalText lets Spell show it inside a mapping.
func (v iniValue) MarshalText() ([]byte, error) { return []byte(Spell(v)), nil }

// Spell is a value as text.
func Spell(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case nil:
		return "null"
	case time.Time:
		return strings.TrimSuffix(value.Format(time.RFC3339), "T00:00:00Z")
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case expression:
		return value.text
	case iniValue:
		if value.certain {
			return value.short
		}
		return value.written
	case repeated:
		return Spell(value[len(value)-1])
	case map[string]any, []any:
		data, _ := json.Marshal(value)
		return string(data)
	}
	return fmt.Sprint(value)
}
