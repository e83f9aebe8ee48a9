package cite

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/text"
)

// literal is a number, a truth value or a string.
type literal struct {
	// written is without quotes, and plain the same for every spelling of it.
	written, plain string
	numeric        bool
}

var (
	number  = lazy.Regexp(`^-?(0[xX][\da-fA-F_]+|\d[\d_]*(\.\d+)?([eE]\d+)?)`)
	inCode  = lazy.Regexp(`"[^"\n]*"|'[^'\n]*'|\x60[^\x60\n$]*\x60|[\pL_][\w.]*|-?\d[\w.]*`)
	inProse = lazy.Regexp(`"[^"\n]+"|“[^”\n]+”|\x60[^\x60\n]+\x60`)
	// A number in prose may have separators, and a unit.
	proseNumber = lazy.Regexp(`(-?\d{1,3}(?:[, \x{a0}\x{202f}]\d{3})+\b|-?\d[\d_]*(?:\.\d+)?)( ?\pL+)?`)
	// A number that another follows so closely is the old one, as in "from 5 to 7".
	replaced = lazy.Regexp(`^\s*(→|->|=>|to|auf|à|a|para|на|到|改为|から)\s*\d`)
)

func literalOf(written string) literal {
	l := literal{written: written, plain: written}
	if lower := strings.ToLower(written); lower == "true" || lower == "false" {
		l.plain = lower
	}
	digits := number().FindString(written)
	// What follows the digits may be a language's mark for a type.
	if digits == "" || !slices.Contains([]string{"", "l", "f", "d", "n", "u", "ul", "m"}, strings.ToLower(written[len(digits):])) {
		return l
	}
	value, _, err := big.ParseFloat(digits, 0, 64, big.ToNearestEven)
	if err == nil && value.MantExp(nil) < 64 {
		l.plain = value.Text('f', -1)
		l.numeric = true
	}
	return l
}

func (l literal) value() float64 {
	value, _ := strconv.ParseFloat(l.plain, 64)
	return value
}

func numberLiteral(value float64) literal { return literalOf(strconv.FormatFloat(value, 'f', -1, 64)) }

// units are what code may count in, when prose says 8 s or 2 MB.
var units = map[string][]float64{
	"s sec secs second seconds k": {1000},
	"min mins minute minutes":     {60, 60_000},
	"h hour hours":                {60, 3600, 3_600_000},
	"day days":                    {24, 1440, 86_400, 86_400_000},
	"kb kib":                      {1000, 1 << 10},
	"mb mib":                      {1e6, 1 << 20},
}

// valuesIn returns the values that a sentence gives, and does not turn down.
func valuesIn(sentence string) (values []literal) {
	for _, at := range proseNumber().FindAllStringSubmatchIndex(sentence, -1) {
		partOfName := at[0] > 0 && (isWordByte(sentence[at[0]-1]) || sentence[at[0]-1] == '.')
		if partOfName || replaced().MatchString(sentence[at[3]:]) || isTurnedDown(sentence[:at[0]]) {
			continue
		}
		l := literalOf(strings.NewReplacer(",", "", " ", "", "\u00a0", "", "\u202f", "").Replace(sentence[at[2]:at[3]]))
		l.written = sentence[at[2]:at[3]]
		values = append(values, l)
		for names, factors := range units {
			for _, factor := range factors {
				if among(strings.ToLower(strings.TrimSpace(sentence[at[3]:at[1]])), names) {
					values = append(values, numberLiteral(l.value()*factor))
				}
			}
		}
	}
	for _, at := range inProse().FindAllStringIndex(sentence, -1) {
		if !isTurnedDown(sentence[:at[0]]) {
			values = append(values, literalOf(strings.Trim(sentence[at[0]:at[1]], "\"“”`'")))
		}
	}
	for _, at := range word().FindAllStringIndex(sentence, -1) {
		l := literalOf(trimmed(sentence, at[0], at[1]).text)
		assigned := strings.HasSuffix(strings.TrimRight(sentence[:at[0]], ` "'`), "=") || strings.HasSuffix(sentence[:at[0]], ": ") && !strings.HasSuffix(sentence[:at[0]], "`: ")
		if !l.numeric && l.plain != "" && (l.plain == "true" || l.plain == "false" || assigned) && !isTurnedDown(sentence[:at[0]]) {
			values = append(values, l)
		}
	}
	return values
}

// isExample is true for what follows "e.g." or the like.
func isExample(before string) bool {
	return text.ContainsAny(strings.ToLower(before[max(0, len(before)-20):]), "e.g.", "example", "such as", "z. b.", "z.b.", "例")
}

// isTurnedDown is true after "not", "instead of" or "e.g.", which stand just before a value that is not the one.
func isTurnedDown(before string) bool {
	if isExample(before) {
		return true
	}
	words := wordsOf(clauseBefore(before))
	return slices.ContainsFunc(words[max(0, len(words)-2):], func(w string) bool {
		return among(w, negations) || among(w, "instead rather was statt lieu vez вместо")
	})
}

// literalsIn returns the literals in an expression, and their product if it
// multiplies them. bare says that a lone word is a string, as it is in YAML.
func literalsIn(expression string, bare bool) (literals []literal) {
	if bare && !strings.ContainsAny(expression, " \"'${([") && expression != "" {
		return []literal{literalOf(expression)}
	}
	product := 1.0
	factors := 0
	for _, token := range inCode().FindAllString(expression, -1) {
		l := literalOf(strings.Trim(token, "\"'`"))
		if l.numeric {
			product *= l.value()
			factors++
		}
		if l.numeric || l.written != token || l.plain == "true" || l.plain == "false" {
			literals = append(literals, l)
		}
	}
	if factors > 1 && strings.Contains(expression, "*") {
		return slices.Insert(literals, 0, numberLiteral(product))
	}
	if factors == 2 && strings.Contains(expression, "<<") && len(literals) == 2 {
		return slices.Insert(literals, 0, numberLiteral(literals[0].value()*math.Exp2(literals[1].value())))
	}
	return literals
}

func (s *subject) valuesIn(sentence string) []literal {
	if _, read := s.values[sentence]; !read {
		s.values[sentence] = valuesIn(sentence)
	}
	return s.values[sentence]
}
