package redact

import (
	"strings"
	"unicode"

	"kedge/internal/text"
)

// run returns the letters, digits and symbols that s starts with.
func run(s, symbols string) string {
	end := 0
	for end < len(s) && (alphanumeric(s[end]) || strings.IndexByte(symbols, s[end]) >= 0) {
		end++
	}
	return s[:end]
}

// startsWord also holds after an escape such as \n.
func startsWord(s string, at int) bool {
	return at == 0 || !alphanumeric(s[at-1]) || at >= 2 && s[at-2] == '\\'
}

// oneOf looks a word up in a list that has a space around each word.
func oneOf(word, list string) bool { return strings.Contains(list, " "+word+" ") }

func digit(b byte) bool { return b >= '0' && b <= '9' }

func small(b byte) bool { return b >= 'a' && b <= 'z' }

// changes counts where one of digits, capitals and small letters follows another.
func changes(v string) (count int) {
	for i := 1; i < len(v); i++ {
		if alphanumeric(v[i]) && alphanumeric(v[i-1]) && v[i]/32 != v[i-1]/32 {
			count++
		}
	}
	return count
}

// numbers counts the runs of digits.
func numbers(v string) (count int) {
	for i := range len(v) {
		if digit(v[i]) && (i == 0 || !digit(v[i-1])) {
			count++
		}
	}
	return count
}

// keyLike tells the rest of a key from the rest of a name that starts the same way.
func keyLike(v string) bool {
	if numbers(v) >= 3 && 7*changes(v) >= len(v) && 2*inWords(v) < len(v) {
		return true
	}
	for part := range strings.FieldsFuncSeq(v, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		if len(part) >= 12 && (numbers(part) >= 2 || 5*changes(part) >= 2*len(part)) {
			return true
		}
	}
	return generated(v)
}

// hashLike is true for a long value of letters and digits in no order, which may have one letter case.
func hashLike(v string) bool {
	v = v[strings.LastIndexByte(v, '_')+1:]
	for part := range strings.SplitSeq(v, "-") {
		if len(part) >= 20 && numbers(part) >= 3 && 6*changes(part) >= len(part) &&
			(part == strings.ToLower(part) || part == strings.ToUpper(part)) {
			return true
		}
	}
	return false
}

func isHex(v string) bool { return strings.Trim(v, "0123456789abcdef") == "" }

func isUUID(v string) bool {
	return len(v) == 36 && strings.Count(v, "-") == 4 && isHex(strings.ReplaceAll(lowerASCII(v), "-", ""))
}

// couldBePassword is true for letters with digits or symbols that are no path, version or term of the trade.
func couldBePassword(v string) bool {
	if len(v) < 6 || !strings.ContainsFunc(v, unicode.IsLetter) || !filled(v) || run(v, "!#$%&*+?@^~_-") != v {
		return false
	}
	if text.HasAnyPrefix(lowerASCII(v), "sha1", "sha2", "sha3", "sha5", "argon2", "pbkdf2", "base32", "base64", "oauth",
		"pkcs", "aes1", "aes2", "ed25519", "win32", "uint", "float", "python", "toolu_", "-", "%") {
		return false
	}
	if hasSymbol(v) {
		return numbers(v) > 0 || changes(v) >= 3
	}
	if strings.ContainsAny(v, "_-") {
		return numbers(v) >= 2 && 5*changes(v) >= 2*len(v)
	}
	measure := digit(v[0]) && changes(v) == 1
	return numbers(v) > 0 && !measure || len(v) >= 12 && 2*changes(v) >= len(v)
}

func hasSymbol(v string) bool {
	return strings.ContainsAny(v, "!#$%^*") || strings.Contains(v, "@") && v != strings.ToLower(v)
}

// scrambled is true for a password that could not be a name, wherever it stands.
func scrambled(v string) bool {
	if len(v) < 8 || !couldBePassword(v) || v == strings.ToLower(v) || v == strings.ToUpper(v) {
		return false
	}
	// In a name, a number ends a word.
	inside := 0
	for i := 1; i < len(v); i++ {
		if digit(v[i-1]) && small(v[i]) {
			inside++
		}
	}
	return hasSymbol(v) && numbers(v) > 0 || inside >= 2 && 3*changes(v) >= len(v) ||
		2*changes(v) >= len(v) && 2*inWords(v) < len(v)
}
