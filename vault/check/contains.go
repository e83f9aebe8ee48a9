package check

import (
	"strings"

	"kedge/vault"
	"kedge/vault/internal/source"
)

func init() {
	runners[vault.CheckContains] = func(files *source.Files, check vault.Check) result {
		return inFiles(files, check, contains, vault.Holds)
	}
	runners[vault.CheckLacks] = func(files *source.Files, check vault.Check) result {
		return inFiles(files, check, lacks, vault.Broken)
	}
}

// has reads a file as it is, and then as prose that may have been re-wrapped:
// a * or > at the start of a line may be an operator or a leader.
func has(files *source.Files, file string, value vault.Loose) (bool, error) {
	content, err := files.Text(file)
	if err != nil {
		return false, err
	}
	wanted := strings.TrimRight(string(value), ", \n")
	// Mostly the value stands as it was written, and only its own lines need a look.
	if at := strings.Index(content, wanted); at >= 0 {
		before := content[:at]
		rest, _, _ := strings.Cut(content[at+len(wanted):], "\n")
		lines := before[strings.LastIndexByte(before, '\n')+1:] + wanted + rest
		if len(lines) < 1000 && strings.Contains(tokenize(lines), tokenize(wanted)) {
			return true, nil
		}
	}
	tokens, _ := source.Memo(files, "tokens", file, func() (string, error) { return tokenize(content), nil })
	if strings.Contains(tokens, tokenize(wanted)) {
		return true, nil
	}
	tokens, _ = source.Memo(files, "prose", file, func() (string, error) { return tokenize(withoutLeaders(content)), nil })
	// Code that the value shows as commented out must not match it switched on.
	if !strings.ContainsAny(wanted, "={") {
		wanted = withoutLeaders(wanted)
	}
	return strings.Contains(tokens, tokenize(wanted)), nil
}

func contains(files *source.Files, file string, check vault.Check) result {
	found, err := has(files, file, check.Value)
	switch {
	case err != nil:
		return unsure(err)
	case found:
		return holds("%s has `%s`", file, check.Value)
	}
	content, _ := files.Text(file)
	if line := nearestLine(content, string(check.Value)); line != "" {
		return broken("%s now has `%s`, not `%s`", file, line, check.Value)
	}
	return broken("%s no longer has `%s`", file, check.Value)
}

func lacks(files *source.Files, file string, check vault.Check) result {
	found, err := has(files, file, check.Value)
	switch {
	case err != nil:
		return unsure(err)
	case found:
		return broken("%s now has `%s`", file, check.Value)
	}
	return holds("%s has no `%s`", file, check.Value)
}

// nearestLine finds what took the place of value: the line that has its longest
// word and the most of its other tokens.
func nearestLine(content, value string) (nearest string) {
	wanted := strings.Fields(tokenize(value))
	longest := ""
	for _, token := range wanted {
		if len(token) > len(longest) {
			longest = token
		}
	}
	best := 0
	for line := range strings.Lines(content) {
		if len(line) > 160 || !strings.Contains(line, longest) {
			continue
		}
		tokens := tokenize(line)
		score := 0
		for _, token := range wanted {
			if strings.Contains(tokens, " "+token+" ") {
				score++
			}
		}
		if score > best && 2*score >= len(wanted) {
			nearest = strings.TrimSpace(line)
			best = score
		}
	}
	return nearest
}
