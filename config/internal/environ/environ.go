// Package environ says how a setting is written as an environment variable. The
// hooks' reader and Viper both follow it.
package environ

import "strings"

// Name is the variable for a dotted key: KEDGE_SECTION_KEY.
func Name(key string) string {
	return "KEDGE_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// Split divides a variable's text into values. A list is separated by commas,
// except capture.redact, because a regular expression has commas of its own.
func Split(key, text string, isList bool) []string {
	if isList && key != "capture.redact" {
		return strings.Split(text, ",")
	}
	return []string{text}
}
