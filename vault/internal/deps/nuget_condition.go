package deps

import (
	"strconv"
	"strings"

	"kedge/vault/internal/source"
)

// truth is the result of a condition. min is "and", and max is "or".
type truth int

const (
	never truth = iota
	perhaps
	always
)

func truthOf(holds bool) truth {
	if holds {
		return always
	}
	return never
}

func (t truth) not() truth { return always - t }

// holds evaluates the Condition of an element of a file.
func (p *msbuildProject) holds(e msbuildElement, file string) truth {
	condition := strings.Join(strings.Fields(e.attribute("Condition")), " ")
	switch {
	case condition == "":
		return always
	case len(condition) > maxValueLength:
		return perhaps
	}
	return p.condition(condition, file)
}

func (p *msbuildProject) condition(text, file string) truth {
	text = strings.TrimSpace(text)
	if parts := splitMSBuild(text, "or"); len(parts) > 1 {
		result := never
		for _, part := range parts {
			result = max(result, p.condition(part, file))
		}
		return result
	}
	if parts := splitMSBuild(text, "and"); len(parts) > 1 {
		result := always
		for _, part := range parts {
			result = min(result, p.condition(part, file))
		}
		return result
	}
	if sides := splitMSBuild(text, "=="); len(sides) == 2 {
		return equalValues(p.operand(sides[0], file), p.operand(sides[1], file))
	}
	if sides := splitMSBuild(text, "!="); len(sides) == 2 {
		return equalValues(p.operand(sides[0], file), p.operand(sides[1], file)).not()
	}
	opening := strings.IndexByte(text, '(')
	enclosed := opening >= 0 && closingParenthesis(text, opening) == len(text)-1
	switch {
	case strings.HasPrefix(text, "!"):
		return p.condition(text[1:], file).not()
	case enclosed && opening == 0:
		return p.condition(text[1:len(text)-1], file)
	case enclosed && strings.EqualFold(strings.TrimSpace(text[:opening]), "Exists"):
		return p.exists(p.operand(text[opening+1:len(text)-1], file), file)
	}
	value := p.operand(text, file)
	switch always {
	case equalValues(value, msbuildValue{"true"}):
		return always
	case equalValues(value, msbuildValue{"false"}):
		return never
	}
	return perhaps
}

func (p *msbuildProject) exists(value msbuildValue, file string) truth {
	spelled, known := value.only()
	if known && spelled == "" {
		return never
	}
	name, inside := msbuildPath(spelled, file)
	fromProject, _ := msbuildPath(spelled, p.name)
	// What a relative path starts from depends on the kind of element.
	if !known || !inside || name != fromProject {
		return perhaps
	}
	err := p.files.Stat(name)
	if err != nil && !source.Missing(err) {
		return perhaps
	}
	return truthOf(err == nil)
}

func equalValues(left, right msbuildValue) truth {
	lowest := always
	highest := never
	for _, a := range left {
		for _, b := range right {
			if !isExpanded(a) || !isExpanded(b) {
				return perhaps
			}
			equal := truthOf(comparableText(a) == comparableText(b))
			lowest = min(lowest, equal)
			highest = max(highest, equal)
		}
	}
	if lowest != highest {
		return perhaps
	}
	return lowest
}

// comparableText gives one spelling to what MSBuild takes as equal: 8 and 8.0, on and True.
func comparableText(text string) string {
	text = strings.ToLower(text)
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil:
		return strconv.FormatFloat(number, 'g', -1, 64)
	case text == "on" || text == "yes":
		return "true"
	case text == "off" || text == "no":
		return "false"
	}
	return text
}

// splitMSBuild splits at a separator that is outside quotes and parentheses. A
// separator that is a word must not be part of a longer one.
func splitMSBuild(text, separator string) (parts []string) {
	depth := 0
	quoted := false
	start := 0
	for i := 0; i < len(text); i++ {
		end := min(len(text), i+len(separator))
		switch {
		case text[i] == '(' && (!quoted || depth > 0 || text[i-1] == '$'):
			depth++
		case text[i] == ')' && depth > 0:
			depth--
		case depth > 0:
		case text[i] == '\'':
			quoted = !quoted
		case quoted || !strings.EqualFold(text[i:end], separator):
		case separator[0] < 'a' || endsMSBuildWord(text, i-1) && endsMSBuildWord(text, end):
			parts = append(parts, text[start:i])
			start = end
			i = end - 1
		}
	}
	return append(parts, text[start:])
}

func endsMSBuildWord(text string, i int) bool {
	return i >= 0 && i < len(text) && strings.IndexByte(" '()!$", text[i]) >= 0
}
