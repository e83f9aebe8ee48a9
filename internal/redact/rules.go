package redact

import (
	"slices"
	"strings"
	"sync"
)

// token is a rule for a provider's key, which is known by its prefix.
func token(keywords, pattern string) rule {
	return rule{keywords: strings.Fields(keywords), pattern: lazily(pattern), wordStart: true}
}

// judged is a rule for a value that only its place and look give away.
func judged(keywords, pattern string, secret func(before string, groups []string) bool) rule {
	return rule{keywords: strings.Fields(keywords), pattern: lazily(pattern), secret: secret}
}

// named is judged for a value that follows a name and an operator, which together are its lead.
// Such names are common in code, and most are ruled out by the lead alone.
func named(keywords, lead, value string, secret func(before string, groups []string) bool) rule {
	r := judged(keywords, lead+value, secret)
	r.lead = lazily(lead)
	return r
}

// scanned is a rule that needs no pattern.
func scanned(keywords string, find func(s string, start int) (span, bool)) rule {
	return rule{keywords: strings.Fields(keywords), find: find}
}

// flagged is scanned for flags, which follow a space.
func flagged(flags string, find func(s string, start int) (span, bool)) rule {
	r := rule{find: find}
	for flag := range strings.FieldsSeq(flags) {
		r.keywords = append(r.keywords, " "+flag, "\t"+flag, "\n"+flag)
	}
	return r
}

const (
	secretNames = "pass pwd secret token credential apikey _key -key accesskey privatekey accountkey encryptionkey signingkey auth"
	// name matches from one of secretNames to the end of a name that holds a secret.
	name = `(?i:(pass(?:w(?:or)?d|phrase)?|pwd|secrets?(?:[_-]?(?:access[_-]?)?key(?:[_-]?base)?)?|token|credentials?|` +
		`(?:api|access|private|account|encryption|signing)?[_-]?key|auth)(?:[_-]?(?:\d+|prod(?:uction)?|dev(?:elopment)?|stag(?:e|ing)|test|local|live|old|new|value))?)`
	// assign passes over the end of a quoted name, and over a type.
	assign = `\\?["']?\]?(?:: &?\w+ | string )?([ \t]*(?::=|=>|\?=|[:=])[ \t]*|>)`
	// fallback stands between a name and the value that it has by default, or is compared with.
	fallback = `["']?[\])]?(\s*(?:\|\|=?|\?\?=?|\?:|[=!]==?| or )\s*|(?:\.(?:unwrap_or|orElse|getOrElse|equals))?\(|` +
		` ?\| ?default\(|, ?| \{ |(?: \{[^{}]{0,160}?|[:,=( ][^\n;]{0,60}?|:\n.{0,40}\n? *)\bdefault ?[=:] ?)`
)

// rules are built on first use, since most runs of a hook redact nothing.
var rules = sync.OnceValue(func() []rule { return slices.Concat(providerRules(), contextRules()) })

// contextRules knows a secret by what stands around it.
func contextRules() []rule {
	return []rule{
		judged("-----begin", `-----BEGIN[A-Z0-9 ]* PRIVATE KEY(?: BLOCK)?-----`+
			`(?s:.*?-----END[A-Z0-9 ]*-----|.{0,300}?[A-Za-z0-9+/]{24}.*)`, nil),
		judged("://", `://[^\s:/@]*:([^\s/]+)@[\w\[]`, notPlaceholder),
		judged("://", `://[^\s:/@]*:([^\s\d/$@{][^\s@]*)@[\w\[]`, looksRandom),
		judged("://", `://(\w{16,})@[\w\[]`, looksRandom),
		judged("authorization", `(?i)authorization`+assign+
			`\\?["']?(?:(?:basic|bearer|token|digest|bot|(?:api)?key|ssws) +)?([\w.~+/=|-]{8,})`, looksRandom),
		judged("bearer ", `(?i)bearer +([\w.~+/=-]{12,})`, looksRandom),
		judged("cookie:", `(?i)cookie: *([\w.-]+=[^\n"']{8,})`, notPlaceholder),
		judged("sig= signature=", `(?i)sig(?:nature)?=([\w%+/=-]{20,})`, looksRandom),
		judged("-pass -token -api-key -secret _password _token _secret _key",
			`(?i)[_-](?:password|passwd|token|api.key|secret|access_key) +["']?([^\s"'=:-][^\s"']{5,})`, afterFlag),
		judged("api", `(?i)api (?:key|token)`+assign+"[\"'`]?([\\w+/=.-]{8,})", looksRandom),
		judged("password identified",
			`(?i)(?:password|identified (?:with \w+ )?by)\s+[EN]?'([^'\n]+)'`, inStatement),
		judged("pass:", `pass:([^\s"']{4,})`, afterPassFlag),
		judged("htpasswd rabbitmqctl",
			`(?:htpasswd(?: -\w+)* -\w*b\w*(?: -\w+)*(?: [^\s|>&;]+){1,2}|rabbitmqctl (?:add_user|change_password) \S+)`+
				` ["']?([^\s"'|>&;]{4,})`, notPlaceholder),
		judged("auth( auth= auth: credential login(", `(?i)(?:auth|credentials?|login)[=:]? ?[(\[]`+
			`["'][^"'\n]{1,64}["'], ?["']([^"'\n]+)["']`, secondOfPair),
		judged("password passphrase token secret key",
			`(?i)(?:password|passphrase|token|secret|key)(?: for [\w.@ -]{1,40}?)? (?:is|was|to):? +`+
				`["'`+"`"+`]?([^\s"'`+"`"+`]{5,}[^\s"'.,;:)`+"`"+`])`, inProse),
		named(secretNames, name+assign+`b?\\?"`, `([^"\n]*[^"\n\\])\\?"`, quotedValue),
		named(secretNames, name+assign+`b?'`, `([^'\n]+)'`, quotedValue),
		named(secretNames, name+"(?:(?::\\*\\*|\\*\\*:) ?`?|"+assign+"(?:`|\\n\\s*[\"']))", "([^\\s\"'`]+)", opaque),
		named("password secret token _key -key", name+`["'](?:, ?"?value"?: ?|, ?| value=)["']`, `([^\s"']{8,})`, opaque),
		named(secretNames, name+assign, `([^\s"'<,;`+"`"+`][^\s"'<`+"`"+`]*)`, bareValue),
		named("password secret token _key", name+`["']?(,?\s*\n\s*"?value"?: *["']?|: *[|>]-?\n\s+)`,
			`([^\s"']{6,})`, looksRandom),
		named(secretNames, name+fallback+`["']`, `([^"'\n]+)["']`, defaultValue),
		named("pass pwd secret token _key", name+`(:?[-=]|:)`, `([^\s{}$?]{4,200})\}`, shellDefault),
		scanned("pass pwd secret token credential key auth _pat 密码", randomAfter),
		{keywords: tellingKeywords, find: valueAfter},
		{keywords: tellingKeywords, find: valueBefore},
		scanned("@tcp(", passwordBefore),
		scanned("pass pwd secret-string", afterLongFlag),
		scanned("echo printf", piped),
		flagged("-p -a -w -k -n", afterShortFlag),
		flagged("-u -a --user --proxy-user --auth --creds", afterUserFlag),
		flagged("<<< -b --body --value --from-literal", handedOver),
		judged("securestring ", `(?i)securestring +(?:-string +)?["']([^"'\n]+)["'] +-asplaintext`, notPlaceholder),
		judged("sqlplus", `sqlplus(?: -\w+)* \w+/([^\s@]+)`, notPlaceholder),
	}
}
