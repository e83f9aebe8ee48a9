package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joho/godotenv"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"kedge/internal/jsonscan"
	"kedge/internal/text"
	"kedge/vault"
)

// parserFor returns the parser of a settings file, by its name, or nil.
func parserFor(name string) func(string) ([]any, error) {
	base := strings.ToLower(path.Base(name))
	switch extension := path.Ext(base); {
	case extension == ".json" || extension == ".jsonc" || base == "bun.lock":
		return parseJSON
	case extension == ".yaml" || extension == ".yml":
		return parseYAML
	case extension == ".toml" || base == "cargo.lock" || base == "poetry.lock" || base == "uv.lock" || base == "pdm.lock":
		return parseTOML
	case extension == ".env" || strings.HasPrefix(base, ".env"):
		return parseEnv
	}
	return nil
}

func parseJSON(content string) ([]any, error) {
	if jsonscan.TooDeep(content) {
		return nil, jsonscan.ErrDeep
	}
	standard, err := hujson.Standardize([]byte(content + "\n"))
	if err != nil {
		return nil, err
	}
	var document any
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	err = decoder.Decode(&document)
	return []any{document}, err
}

func parseYAML(content string) (documents []any, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(content)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

func parseTOML(content string) ([]any, error) {
	if strings.Contains(content, strings.Repeat("[", jsonscan.MaxDepth)) {
		return nil, jsonscan.ErrDeep
	}
	var document map[string]any
	err := toml.Unmarshal([]byte(content), &document)
	return []any{document}, err
}

func parseEnv(content string) ([]any, error) {
	// The parser would fill in $NAME from kedge's own environment.
	const dollar = "\uE000"
	variables, err := godotenv.Unmarshal(strings.ReplaceAll(content, "$", dollar))
	if err != nil {
		// Its message quotes the rest of the file.
		return nil, errors.New("a line is not NAME=value")
	}
	document := map[string]any{}
	for name, value := range variables {
		document[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return []any{document}, nil
}

// parsed returns the documents in a file; only YAML has more than one.
func (r *reader) parsed(name string) ([]any, error) {
	return remember(r.documents, name, func(name string) ([]any, error) {
		parse := parserFor(name)
		if parse == nil {
			return nil, fmt.Errorf("%s is not JSON, YAML, TOML or .env", name)
		}
		content, err := r.text(name)
		if err != nil {
			return nil, err
		}
		documents, err := parse(content)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be parsed just now: %w", name, err)
		}
		return documents, nil
	})
}

func (r *reader) key(file string, check vault.Check) result {
	documents, err := r.parsed(file)
	if err != nil {
		return unsure(err)
	}
	outcome := broken("%s no longer has %s; it was %s", file, check.Key, check.Value)
	key := strings.NewReplacer("[", ".", "]", "").Replace(check.Key)
	for _, document := range documents {
		if value, found := lookup(document, key); found && same(value, string(check.Value)) {
			return holds("%s has %s: %s", file, check.Key, spell(value))
		} else if found && strings.HasPrefix(path.Base(file), ".env") && len(spell(value)) >= 16 {
			// It may be a secret under any name.
			outcome = broken("%s now has another %s (was %s)", file, check.Key, check.Value)
		} else if found {
			outcome = broken("%s now has %s: %s (was %s)", file, check.Key, spell(value), check.Value)
		}
	}
	return outcome
}

// children returns a mapping's or a list's members by name or position.
func children(node any) map[string]any {
	members := map[string]any{}
	switch node := node.(type) {
	case map[string]any:
		return node
	case map[any]any:
		for name, value := range node {
			members[fmt.Sprint(name)] = value
		}
	case []any:
		for i, value := range node {
			members[strconv.Itoa(i)] = value
		}
	}
	return members
}

// lookup follows a dotted key. A name may itself hold dots, and is matched in
// another letter case only when it is not there as written.
func lookup(node any, key string) (any, bool) {
	members := children(node)
	for end := len(key); end > 0; end = strings.LastIndexByte(key[:end], '.') {
		child, ok := members[key[:end]]
		if !ok {
			for _, name := range slices.Sorted(maps.Keys(members)) {
				if strings.EqualFold(name, key[:end]) {
					child, ok = members[name], true
				}
			}
		}
		if ok && end == len(key) {
			return child, true
		} else if ok {
			if value, found := lookup(child, key[end+1:]); found {
				return value, true
			}
		}
	}
	return nil, false
}

func spell(value any) string {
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

// same compares a parsed value with a check's text, whatever the quoting style.
func same(value any, want string) bool {
	got := strings.TrimSpace(spell(value))
	if want = strings.TrimSpace(want); got == want || got == strings.Trim(want, `"'`) {
		return true
	}
	switch value.(type) {
	case nil:
		return want == "" || want == "~"
	case map[string]any, []any:
		var wanted any
		return yaml.Unmarshal([]byte(want), &wanted) == nil && spell(wanted) == got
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

// flatten calls visit with each scalar outside a list and its dotted key.
func flatten(node any, key string, visit func(key, value string)) {
	switch node.(type) {
	case map[string]any, map[any]any:
		members := children(node)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			flatten(members[name], strings.TrimPrefix(key+"."+name, "."), visit)
		}
	case []any, nil:
	default:
		visit(key, spell(node))
	}
}
