package redact

import (
	"slices"
	"strings"
)

// providerRules knows a key by how it starts. A prefix that could also start a name needs a longer rest.
func providerRules() []rule {
	return slices.Concat(
		// Models, and tools around them.
		prefixed(20, "-_", "sk-lf- lsv2_pt_ lsv2_sk_ nvapi- tvly- pcsk_ csk- tgp_v1_ wandb_v1_ sk_car_ bedrock-api-key-"),
		prefixed(30, "", "api_org_ e2b_ rpa_"),
		prefixed(40, "-_", "jina_ AQ.Ab"),
		// Clouds and hosting.
		prefixed(20, "-_", "sb_secret_ sbp_v0_ sbp_oauth_ doo_v1_ dor_v1_ HRKU- tk-us- sha256~ fo1_ rnd_ cfk_ cfut_ cfat_"),
		prefixed(20, "-_", "tskey- nfp_ nfc_ nfo_ vcp_ vck_ vci_ vca_ vcr_ ddp_ pul- ico- pnu_ sm_aat_ sm_pat_ sm_sat_"),
		prefixed(60, "+/=_-", "ABSK fm1a_ fm1r_ fm2_ IQoJb3JpZ2lu FwoGZXIvYXdz v1.0- 1//0"),
		prefixed(16, "", "ABIA ACCA LTAI"),
		prefixed(30, "-_", "AQVN"),
		// Databases.
		prefixed(30, "-_.=", "pscale_tkn_ pscale_pw_ pscale_oauth_"),
		prefixed(12, "-_", "npg_ AVNS_"),
		prefixed(30, "", "napi_ xau_"),
		// Code hosts, registries and builds.
		prefixed(20, "-_.", "glcbt- glffct- glft- glimt- glagent- gloas- glptt- glsoat- GR1348941 _gitlab_session="),
		prefixed(24, "-_=", "ATBB ATCTT CCIPAT_ CCIPRJ_ bkua_ sgp_ squ_ sqp_ sqa_ dckr_oat_ PMAK- rdme_"),
		prefixed(40, "", "AKCp cmVmd CLOJARS_ rubygems_ oy2"),
		prefixed(26, "", "API-"),
		// Stores of secrets.
		prefixed(30, "-_.", "dp.pt. dp.st. dp.sa. dp.ct. dp.scim. dp.audit. hvb. hvr."),
		prefixed(30, "-", "A3-"),
		prefixed(60, "+/=_-", "ops_eyJ ZXlK"),
		// Monitoring.
		prefixed(30, "+/=", "glc_ eyJrIjoi"),
		prefixed(24, "-_.", "dt0c01. NRAK- NRII- phx_"),
		// Payments and shops.
		prefixed(20, "-_", "sk_prod_ rk_prod_ sq0atp- sq0csp- shpca_ shppa_ shippo_live_ shippo_test_"),
		prefixed(20, "-_=", "duffel_live_ duffel_test_ pdl_live_ pdl_sdbx_ polar_oat_ EZAK EZTK"),
		prefixed(12, "-", "FLWSECK- FLWSECK_TEST-"),
		// Mail, chat and office tools.
		prefixed(30, "-_=", "xkeysib- xsmtpsib- figd_ fio-u- p8e- tfp_ lin_oauth_ pat-na1- pat-eu1- CFPAT- s-s4t2"),
		prefixed(56, "-_", "EAA sl.u. sl.B"),
		prefixed(30, "_", "re_"),
		[]rule{
			token("sk- sk_ rk_ whsec_",
				`(?:sk-(?:ant|proj|or|svcacct|admin)-|[sr]k_(?:live|test)_|whsec_)[\w-]{12,}|sk[-_][A-Za-z0-9]{20,}[\w-]*`),
			token("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `(?:gh[pousr]_|github_pat_)\w{20,}`),
			token("glpat- glrt- gldt- glsa_", `gl[a-z]+[-_][\w.-]{19,}\w`),
			token("xox xapp-", `(?:xox[a-z]|xapp)-[\w-]{10,}`),
			token("akia asia", `A[KS]IA[A-Z0-9]{16}\b`),
			token("aiza ya29. gocspx-", `(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}`),
			token("npm_ hf_ gsk_ r8_ xai- pplx- dop_v1_ shpat_ shpss_ lin_api_ ntn_ sbp_ dapi",
				`(?:npm_|hf_|gsk_|r8_|xai-|pplx-|dop_v1_|shp(?:at|ss)_|lin_api_|ntn_|sbp_|dapi)[A-Za-z0-9]{30,}`),
			token("pypi- dckr_pat_ hvs. atatt sntry age-secret-key-",
				`(?:pypi-Ag|dckr_pat_|hvs\.|ATATT|sntry[su]_|AGE-SECRET-KEY-)[\w=-]{20,}`),
			token("sg.", `SG\.[\w-]{16,}\.[\w-]{16,}`),
			token("eyj", `eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
			token("hooks.slack.com/ discord.com/api/", `(?:hooks\.slack\.com/[a-z]+|discord\.com/api/webhooks)/([\w/-]{20,})`),
			token("webhook.office.com/", `webhook\.office\.com/\w+/([\w@/-]{40,})`),
			// Telegram, Terraform Cloud and Microsoft Entra have their mark inside the key.
			judged(":aa", `:(AA[\w-]{24,})`, looksRandom),
			judged(".atlasv1.", `\.atlasv1\.([\w=-]{40,})`, nil),
			judged("7q~ 8q~", `\dQ~([\w.~-]{30,})`, looksRandom),
		},
	)
}

// prefixed returns a rule for each prefix. The rest of a key is at least size letters, digits and symbols,
// and is not made of words.
func prefixed(size int, symbols, prefixes string) (all []rule) {
	for prefix := range strings.FieldsSeq(prefixes) {
		find := func(s string, start int) (span, bool) {
			if !strings.HasPrefix(s[start:], prefix) || !startsWord(s, start) {
				return span{}, false
			}
			from := start + len(prefix)
			rest := run(window(s, from, shortMatch), symbols)
			if len(rest) < size || !keyLike(rest) {
				return span{}, false
			}
			return span{start, from + len(strings.TrimRight(run(s[from:], symbols), "."))}, true
		}
		all = append(all, rule{keywords: []string{lowerASCII(prefix)}, find: find})
	}
	return all
}
