package redact

import "strings"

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

const (
	secretNames = "pass pwd secret token credential apikey _key -key accesskey privatekey accountkey encryptionkey signingkey auth"
	// name matches from one of secretNames to the end of a name that holds a secret.
	name = `(?i:(pass(?:w(?:or)?d|phrase)?|pwd|secrets?(?:[_-]?(?:access[_-]?)?key(?:[_-]?base)?)?|token|credentials?|` +
		`(?:api|access|private|account|encryption|signing)?[_-]?key|auth)(?:[_-]?(?:\d+|prod(?:uction)?|dev(?:elopment)?|stag(?:e|ing)|test|local|live|old|new|value))?)`
	// assign passes over the end of a quoted name, and over a type.
	assign = `\\?["']?\]?(?:: &?\w+ | string )?([ \t]*(?::=|=>|\?=|[:=])[ \t]*|>)`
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
	judged(":aa", `:(AA[\w-]{24,})`, looksRandom),
	token("sg.", `SG\.[\w-]{16,}\.[\w-]{16,}`),
	token("eyj", `eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	token("hooks.slack.com/ discord.com/api/", `(?:hooks\.slack\.com/[a-z]+|discord\.com/api/webhooks)/([\w/-]{20,})`),
	judged("-----begin", `-----BEGIN[A-Z0-9 ]* PRIVATE KEY(?: BLOCK)?-----(?s:.*?-----END[A-Z0-9 ]*-----|.{0,300}?[A-Za-z0-9+/]{24}.*)`, nil),
	judged("://", `://[^\s:/@]*:([^\s/]+)@[\w\[]`, notPlaceholder),
	judged("://", `://[^\s:/@]*:([^\s\d/$@{][^\s@]*)@[\w\[]`, looksRandom),
	judged("://", `://(\w{16,})@[\w\[]`, looksRandom),
	judged("authorization", `(?i)authorization`+assign+`\\?["']?(?:(?:basic|bearer|token|digest|bot|(?:api)?key|ssws) +)?([\w.~+/=|-]{8,})`, looksRandom),
	judged("bearer ", `(?i)bearer +([\w.~+/=-]{12,})`, looksRandom),
	judged("cookie:", `(?i)cookie: *([\w.-]+=[^\n"']{8,})`, notPlaceholder),
	judged("sig= signature=", `(?i)sig(?:nature)?=([\w%+/=-]{20,})`, looksRandom),
	judged("curl ", `curl [^\n]{0,300}?(?:-u|--user)[ =]?["']?[\w.@-]+:([^\s"']+)`, notPlaceholder),
	judged("mysql", `mysql\w* [^\n]{0,200}? -p["']?([^\s"']{4,})`, notPlaceholder),
	judged("sshpass", `sshpass -p ?["']?([^\s"']+)`, notPlaceholder),
	judged("docker redis-cli", `(?:docker login|redis-cli)\b[^\n&;|]{0,200}? -[pa] ["']?([^\s"']{6,})`, notPlaceholder),
	judged("-pass -token -api-key -secret _password _token _secret _key", `(?i)[_-](?:password|passwd|token|api.key|secret|access_key) +["']?([^\s"'=:-][^\s"']{5,})`, afterFlag),
	judged("api", `(?i)api (?:key|token)`+assign+"[\"'`]?([\\w+/=.-]{8,})", looksRandom),
	judged("password identified", `(?:PASSWORD|IDENTIFIED BY) '([^'\n]+)'`, notPlaceholder),
	judged("password passphrase token secret key", `(?i)(?:password|passphrase|token|secret|key)(?: for [\w.@ -]{1,40}?)? (?:is|was|to):? +["'`+"`"+`]?([^\s"'`+"`"+`]{5,}[^\s"'.,;:)`+"`"+`])`, inProse),
	named(secretNames, name+assign+`b?\\?"`, `([^"\n]*[^"\n\\])\\?"`, quotedValue),
	named(secretNames, name+assign+`b?'`, `([^'\n]+)'`, quotedValue),
	named(secretNames, name+"(?:(?::\\*\\*|\\*\\*:) ?`?|"+assign+"(?:`|\\n\\s*[\"']))", "([^\\s\"'`]+)", opaque),
	named("password secret token _key -key", name+`["'](?:, ?"?value"?: ?|, ?| value=)["']`, `([^\s"']{8,})`, opaque),
	named(secretNames, name+assign, `([^\s"'<,;`+"`"+`][^\s"'<`+"`"+`]*)`, bareValue),
	named("password secret token _key", name+`["']?(,?\s*\n\s*"?value"?: *["']?|: *[|>]-?\n\s+)`,
		`([^\s"']{6,})`, looksRandom),
	{keywords: strings.Fields("pass pwd secret token credential key auth _pat 密码"), find: randomAfter},
	{keywords: []string{"@tcp("}, find: passwordBefore},
}
