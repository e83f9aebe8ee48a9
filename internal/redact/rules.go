package redact

import (
	"strings"
	"unicode"

	"kedge/internal/text"
)

// token is a rule for a provider's key, which is known by its prefix.
func token(keywords, pattern string) rule {
	return rule{keywords: strings.Fields(keywords), pattern: lazily(pattern), wordStart: true}
}

// judged is a rule for a value that only its place and look give away.
func judged(keywords, pattern string, secret func(before string, groups []string) bool) rule {
	return rule{keywords: strings.Fields(keywords), pattern: lazily(pattern), secret: secret}
}

const (
	secretNames = "pass pwd secret token credential apikey api_key api-key _key -key accesskey privatekey accountkey auth"
	// name matches from one of secretNames to the end of a name that holds a secret.
	name = `(?i:(pass(?:w(?:or)?d|phrase)?|pwd|secrets?(?:[_-]?(?:access[_-]?)?key(?:[_-]?base)?)?|token|credentials?|` +
		`(?:api|access|private|account)?[_-]?key|auth)(?:[_-]?(?:\d+|prod|dev|live|value))?)`
	assign = `\\?["']?\]?([ \t]*(?::=|=>|[:=])[ \t]*|>)`
)

var rules = []rule{
	token("sk- sk_ rk_ whsec_", `(?:sk-(?:ant|proj|or|svcacct|admin)-|[sr]k_(?:live|test)_|whsec_)[\w-]{12,}|sk[-_][A-Za-z0-9]{20,}[\w-]*`),
	token("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `(?:gh[pousr]_|github_pat_)\w{20,}`),
	token("glpat- glrt- gldt- glsa_", `gl[a-z]+[-_][\w.-]{19,}\w`),
	token("xox xapp-", `(?:xox[a-z]|xapp)-[\w-]{10,}`),
	token("akia asia", `A[KS]IA[A-Z0-9]{16}\b`),
	token("aiza ya29. gocspx-", `(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}`),
	token("npm_ hf_ gsk_ r8_ xai- pplx- dop_v1_ shpat_ shpss_ lin_api_ ntn_ sbp_ dapi",
		`(?:npm_|hf_|gsk_|r8_|xai-|pplx-|dop_v1_|shp(?:at|ss)_|lin_api_|ntn_|sbp_|dapi)[A-Za-z0-9]{30,}`),
	token("pypi- dckr_pat_ hvs. atatt sntry age-secret-key-", `(?:pypi-Ag|dckr_pat_|hvs\.|ATATT|sntry[su]_|AGE-SECRET-KEY-)[\w=-]{20,}`),
	token("sg.", `SG\.[\w-]{16,}\.[\w-]{16,}`),
	token("eyj", `eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	token("hooks.slack.com/ discord.com/api/", `(?:hooks\.slack\.com/[a-z]+|discord\.com/api/webhooks)/([\w/-]{20,})`),
	judged("-----begin", `-----BEGIN[A-Z0-9 ]* PRIVATE KEY(?: BLOCK)?-----(?s:.*?-----END[A-Z0-9 ]*-----|.*)`, nil),
	judged("://", `://[^\s:/@]*:([^\s/]+)@[\w\[]`, notPlaceholder),
	judged("authorization", `(?i)authorization`+assign+`\\?["']?(?:(?:basic|bearer|token|digest|bot|apikey) +)?([\w.~+/=-]{8,})`, looksRandom),
	judged("bearer ", `(?i)bearer +([\w.~+/=-]{12,})`, looksRandom),
	judged("cookie:", `(?i)cookie: *([\w.-]+=[^\n"']{8,})`, notPlaceholder),
	judged("sig= signature=", `(?i)sig(?:nature)?=([\w%+/=-]{20,})`, looksRandom),
	judged("curl ", `curl [^\n]{0,300}?(?:-u|--user)[ =]?["']?[\w.@-]+:([^\s"']+)`, notPlaceholder),
	judged("mysql", `mysql\w* [^\n]{0,200}? -p["']?([^\s"']{4,})`, notPlaceholder),
	judged("sshpass", `sshpass -p ?["']?([^\s"']+)`, notPlaceholder),
	judged("--pass --token --api-key --secret", `--(?:password|passwd|token|api-key|secret) +["']?([^\s"'-][^\s"']{5,})`, looksRandom),
	judged("password passphrase token secret key", `(?i)(?:password|passphrase|token|secret|key)(?: for [\w.@ -]{1,40}?)? (?:is|was|to):? +["'`+"`"+`]?([^\s"'`+"`"+`]{5,}[^\s"'.,;:)`+"`"+`])`, inProse),
	judged(secretNames, name+assign+`\\?"([^"\n]*[^"\n\\])\\?"`, quotedValue),
	judged(secretNames, name+assign+`'([^'\n]+)'`, quotedValue),
	judged(secretNames, name+assign+`([^\s"'<,;`+"`"+`][^\s"'<`+"`"+`]*)`, bareValue),
	judged("password secret token _key", name+`["']?(,?\s*\n\s*"?value"?: *["']?|: *[|>]-?\n\s+)([^\s"']{6,})`, looksRandom),
}

func value(groups []string) string { return groups[len(groups)-1] }

// notPlaceholder is false for what stands in for a secret: a variable, a
// template, a mask or an instruction to the reader.
func notPlaceholder(_ string, groups []string) bool {
	v := strings.ToLower(value(groups))
	variable := len(v) > 1 && v[0] == '$' && strings.Trim(v[1:], "abcdefghijklmnopqrstuvwxyz_") == ""
	return !variable && !text.HasAnyPrefix(v, "${", "$(", "{", "<", "%s", "%v", "%(", "#{", "your", "…") &&
		!strings.Contains(v, "redacted") && strings.Trim(v, "x*.-_") != ""
}

// looksRandom is true for a value that is neither words nor a name in code.
func looksRandom(_ string, groups []string) bool {
	v := value(groups)
	if !notPlaceholder("", groups) {
		return false
	}
	if strings.ContainsFunc(v, unicode.IsDigit) {
		return strings.ContainsFunc(v, unicode.IsLetter) || len(v) >= 12
	}
	flips := 0
	for i := 1; i < len(v); i++ {
		if alphanumeric(v[i]) && alphanumeric(v[i-1]) && (v[i] < 'a') != (v[i-1] < 'a') {
			flips++
		}
	}
	return len(v) >= 12 && flips*3 > len(v)
}

func isPassword(name string) bool {
	return text.HasAnyPrefix(strings.ToLower(name), "pass", "pwd")
}

func inProse(_ string, groups []string) bool {
	v := value(groups)
	return !expression(v) && looksRandom("", groups) && (isPassword(groups[0]) || len(v) >= 16 && !strings.Contains(v, "/"))
}

// holdsSecret rules out names that only look like a secret's: bypass, PASS in
// a test log, a sort key.
func holdsSecret(before, name string) bool {
	owner := strings.ToLower(before[max(0, len(before)-12):])
	switch strings.ToLower(name) {
	case "pass", "pwd":
		return strings.HasSuffix(owner, "_") || strings.HasSuffix(owner, ";") || strings.HasSuffix(owner, "db")
	case "_key", "-key":
		for _, plain := range []string{"primary", "foreign", "sort", "cache", "public", "partition", "idempotency", "map", "row", "data"} {
			if strings.HasSuffix(owner, plain) {
				return false
			}
		}
	}
	return true
}

func quotedValue(before string, groups []string) bool {
	name, v := groups[1], value(groups)
	if !holdsSecret(before, name) || !notPlaceholder("", groups) {
		return false
	}
	if isPassword(name) {
		return len(v) >= 4 && !text.ContainsAny(strings.ToLower(v), " password", "password ", " + ") && v[0] != ' ' && v[0] != ','
	}
	strong := strings.Contains(strings.ToLower(name), "secret") && len(v) >= 12
	return len(v) >= 8 && !strings.Contains(v, " ") && (strong || looksRandom("", groups))
}

func bareValue(before string, groups []string) bool {
	name, operator, v := groups[1], groups[2], strings.TrimRight(value(groups), ",;.)}")
	if !holdsSecret(before, name) || !notPlaceholder("", groups) || len(v) < 4 || strings.HasPrefix(v, "=") || expression(v) {
		return false
	}
	if looksRandom("", []string{v}) {
		return isPassword(name) || len(v) >= 8
	}
	// A plain word is a secret only in a setting, never in code or a sentence.
	setting := operator == "=" && (name == strings.ToUpper(name) || isPassword(name)) || operator == ": " && isPassword(name) && startsLine(before)
	word := strings.ToLower(v)
	return setting && v == value(groups) && (isPassword(name) || len(v) >= 12) &&
		!text.ContainsAny(word, "password", "passwd", "token", "secret_", "_key") &&
		!strings.Contains(" string true false null none required optional boolean ", " "+word+" ")
}

func startsLine(before string) bool {
	line := before[max(0, len(before)-200):]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	return !strings.Contains(strings.TrimLeft(line, " \t-+"), " ")
}

// expression is true for code or a path: a call, an index, or dotted names.
func expression(v string) bool {
	if text.HasAnyPrefix(v, "/", "./", "~/", "[", "(", "&", "*", "!", `\`, "http") {
		return true
	}
	head := strings.IndexAny(v, "([.")
	return head > 0 && head < 24 && strings.Trim(lowerASCII(v[:head]), "abcdefghijklmnopqrstuvwxyz_:") == "" &&
		(v[head] != '.' || !strings.ContainsFunc(v[head:], unicode.IsDigit))
}
