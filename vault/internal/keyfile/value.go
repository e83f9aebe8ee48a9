package keyfile

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"kedge/internal/text"
)

// Spell is a value as text.
func Spell(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case time.Time:
		return strings.TrimSuffix(value.Format(time.RFC3339), "T00:00:00Z")
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case map[string]any, []any:
		data, _ := json.Marshal(value)
		return string(data)
	}
	return fmt.Sprint(value)
}

// Same compares a parsed value with a check's text, whatever the quoting style.
func Same(value any, want string) bool {
	got := strings.TrimSpace(Spell(value))
	want = strings.TrimSpace(want)
	if got == want || got == strings.Trim(want, `"'`) {
		return true
	}
	switch value.(type) {
	case nil:
		return want == "" || want == "~"
	case map[string]any, []any:
		var wanted any
		return yaml.Unmarshal([]byte(want), &wanted) == nil && Spell(wanted) == got
	case int, int64, uint64, float64, json.Number:
		// A check may spell it as the file does: 0644 or 0xFF.
		if whole, err := strconv.ParseInt(want, 0, 64); err == nil && strconv.FormatInt(whole, 10) == got {
			return true
		}
		// Only a number is compared as one: the string "3.10" is not "3.1".
		a, _, errA := big.ParseFloat(got, 0, 128, big.ToNearestEven)
		b, _, errB := big.ParseFloat(want, 0, 128, big.ToNearestEven)
		return errA == nil && errB == nil && a.Cmp(b) == 0
	}
	if lower := strings.ToLower(got); lower == "true" || lower == "false" {
		return lower == strings.ToLower(want)
	}
	if len(got) < 8 || len(want) < 8 || !strings.Contains(got, "20") {
		return false
	}
	a, errA := text.ParseDate(got)
	b, errB := text.ParseDate(want)
	return errA == nil && errB == nil && a.Equal(b)
}
