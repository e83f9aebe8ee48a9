package check

import (
	"strings"

	"kedge/vault"
	"kedge/vault/internal/source"
)

func init() {
	runners[vault.CheckContains] = contains
	runners[vault.CheckLacks] = lacks
}

// sighting is the outcome of looking for a value in the files that a check names.
type sighting struct {
	// result has words only if no file could be searched. Wording a result for each
	// file of a large glob would cost more than the search.
	result
	// file is the one that has the value. If none has, it is the only file that was
	// searched, or the glob.
	file string
	// commented is the first file that has the value only in a comment.
	commented string
}

// search looks for a check's value until a file has it, which gives the verdict
// ifFound. With codeOnly, comments do not count.
func search(files *source.Files, check vault.Check, codeOnly bool, ifFound vault.Verdict) sighting {
	ifMissing := vault.Broken
	if ifFound == vault.Broken {
		ifMissing = vault.Holds
	}
	wanted := newPhrase(string(check.Value))
	var seen sighting
	test := func(files *source.Files, file string, _ vault.Check) result {
		if seen.file == "" {
			seen.file = file
		} else {
			seen.file = check.File
		}
		content, err := files.Text(file)
		if err != nil {
			return unsure(err)
		}
		if !wanted.mayBeIn(content) {
			return result{verdict: ifMissing}
		}
		text := view{files, file, "text", content}
		found := codeOnly && wanted.inCode(text)
		if !found && wanted.in(text) {
			found = !codeOnly || !hasComments(text)
			if !found && seen.commented == "" {
				seen.commented = file
			}
		}
		if !found {
			return result{verdict: ifMissing}
		}
		seen.file = file
		return result{verdict: ifFound}
	}
	seen.result = inFiles(files, check, test, ifFound)
	return seen
}

func contains(files *source.Files, check vault.Check) result {
	seen := search(files, check, check.In != inComment, vault.Holds)
	switch {
	case seen.found != "":
		return seen.result
	case seen.verdict == vault.Holds:
		return holds("%s has `%s`", seen.file, check.Value)
	case seen.commented != "":
		r := broken("%s has `%s` only commented out", seen.commented, check.Value)
		// A check that does not say where its value stood may have meant the comment.
		r.plausible = check.In != inCode
		return r
	}
	content, _ := files.Text(seen.file)
	line := nearestLine(content, string(check.Value))
	if line != "" {
		return broken("%s now has `%s`, not `%s`", seen.file, line, check.Value)
	}
	return broken("%s no longer has `%s`", seen.file, check.Value)
}

func lacks(files *source.Files, check vault.Check) result {
	seen := search(files, check, false, vault.Broken)
	switch {
	case seen.found != "":
		return seen.result
	case seen.verdict == vault.Broken:
		return broken("%s now has `%s`", seen.file, check.Value)
	}
	return holds("%s has no `%s`", seen.file, check.Value)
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
