package lean

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"

	"kedge/config/internal/environ"
	"kedge/internal/text"
)

// Field is one setting: its dotted key and a pointer to its value.
type Field struct {
	Key   string
	Value any
}

// Fields lists the settings in a struct of sections.
func Fields(sections any) []Field { return fields(reflect.ValueOf(sections).Elem(), "") }

func fields(v reflect.Value, prefix string) (found []Field) {
	for i := range v.NumField() {
		field := v.Type().Field(i)
		key := prefix + field.Tag.Get("yaml")
		switch {
		case field.Anonymous:
			found = append(found, fields(v.Field(i), prefix)...)
		case field.Type.Kind() == reflect.Struct:
			found = append(found, fields(v.Field(i), key+".")...)
		default:
			found = append(found, Field{key, v.Field(i).Addr().Interface()})
		}
	}
	return found
}

// Find returns the field with a key, or an error that suggests one.
func Find(known []Field, key string) (Field, error) {
	var keys []string
	for _, field := range known {
		if field.Key == key {
			return field, nil
		}
		keys = append(keys, field.Key)
	}
	if nearest := text.Nearest(key, keys); nearest != "" {
		return Field{}, fmt.Errorf("unknown setting %q: did you mean %s?", key, nearest)
	}
	return Field{}, fmt.Errorf("unknown setting %q: `kedge config` lists them all", key)
}

// Set parses a value as it is written in a file, a variable or an argument.
func (f Field) Set(values ...string) error {
	one := strings.TrimSpace(strings.Join(values, " "))
	switch target := f.Value.(type) {
	case *[]string:
		*target = values
	case *string:
		*target = one
	case *int:
		digits := strings.NewReplacer("_", "", ",", "", " ", "").Replace(one)
		number, err := strconv.Atoi(digits)
		if err != nil {
			return &Invalid{f.Key, fmt.Sprintf("%q is not a whole number", one)}
		}
		*target = number
	case *bool:
		switch strings.ToLower(one) {
		case "true", "yes", "y", "on", "1":
			*target = true
		case "false", "no", "n", "off", "0":
			*target = false
		default:
			return &Invalid{f.Key, fmt.Sprintf("%q is neither true nor false", one)}
		}
	}
	return nil
}

// Override sets the field from its environment variable, if that is set. A list
// is separated by commas, but a regular expression has commas of its own.
func (f Field) Override() (set bool, err error) {
	variable := environ.Name(f.Key)
	value := os.Getenv(variable)
	if value == "" {
		return false, nil
	}
	_, isList := f.Value.(*[]string)
	if err := f.Set(environ.Split(f.Key, value, isList)...); err != nil {
		return false, fmt.Errorf("%s: %w", variable, err)
	}
	return true, nil
}
