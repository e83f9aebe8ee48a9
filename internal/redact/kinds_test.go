package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Each form has § where its secret goes.
var (
	// anyPasswordForms leave no doubt, so that even a plain word is masked.
	anyPasswordForms = []string{
		"curl https://x.example \\\n  -u admin:§", "curl -s \\\r\n\t--user=admin:§ x", "mysql -h db \\\n  -u root -p§",
		"mariadb -uroot -p'§' shop", "sqlcmd -S db -U sa -P §",
		"/usr/bin/mongosh -u admin -p \"§\"", "redis-cli -a § ping",
		"az login --service-principal -u app -p §", "sshpass -p § ssh -p 2222 host",
		"ldapsearch -x -w §", "7z a -p§ a.7z",
		"ssh host redis-cli -a §", "sshpass -p§ ssh host", "mongosh -u git -p §",
		"smbclient //host/share -U me%§", "keytool -list -storepass §", "tool -v --db-password \\\n §", "x --pass '§'",
		"openssl pkcs12 -passin pass:§", "htpasswd -bc users me §", "rabbitmqctl add_user me §",
		"echo § | docker login -u me --password-stdin", "printf '%s' \"§\" |\n  helm registry login x",
		"echo -n '§' | sudo -S ls", "echo me:§ | chpasswd", "gh auth login --with-token <<< §",
		"gh secret set DB --body §", "az keyvault secret set -n db --value '§'",
		"alter user app with password '§';", "create user a identified with sha2 by '§'",
		"process.env.DB_PASSWORD || '§'", "env['DB_PASSWORD'] ?? \"§\"", `os.getenv("DB_PASSWORD", "§")`,
		`os.environ.get("DB_PASS") or "§"`, `ENV.fetch("DB_PASSWORD") { "§" }`, `var("DB_PASSWORD").unwrap_or("§")`,
		"${DB_PASSWORD:-§}", "${db.password:§}", "{{ db_password | default('§') }}", `password: str = Field(default="§")`,
		"variable \"db_password\" {\n  type = string\n  default = \"§\"\n}", `if password == "§" {`, `ds.setPassword("§")`,
		`ConvertTo-SecureString "§" -AsPlainText`, "sqlplus app/§@db",
		"kubectl create secret generic x --from-literal=db=§",
		`define('DB_PASSWORD', '§');`,
	}
	passwordForms = []string{
		"machine a.example login dev password §", "user: admin\npass: §", "requirepass §", "newtool -u me -p § run",
		"the password for the staging database is §.", "I changed the password to `§`", "Password:\n\n§",
		"| password | § |", "#define WIFI_PASSWORD \"§\"", "git config db.password §", `auth=("me", "§")`,
		"wget2 --user me:§", "plink -l me -pw §", "creds: §", "the pw is §", "$pw = '§';",
	}
	tokenForms = []string{
		"here is my api key §", "use this token §", "https://x.example/v1?key=§&page=2", "the secret for prod is §",
		"API key:\n```\n§\n```", "process.env.API_TOKEN || '§'", "use § as the API key", "§ is my token",
		"new token, just made: §", "npm config set _authToken §", "login --api-key \\\n  §", "vault login §",
	}
)

func TestSecretsAreMaskedByKind(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 5))
	word := func() string { return madeUp(random, "bcdfghjklm", 9) }
	weak := func() string { return word() + madeUp(random, "0123456789", 2) }
	strong := func() string { return "Q" + weak() + "!" + madeUp(random, mixed, 4) }
	hash := func() string { return madeUp(random, hex, 40) }
	for _, kind := range []struct {
		forms  []string
		values []func() string
	}{
		{anyPasswordForms, []func() string{word, weak, strong, hash}},
		{passwordForms, []func() string{weak, strong}},
		{tokenForms, []func() string{hash}},
		{
			[]string{"newtool -P §", "use § as the password", "the password that ops sent me: §", "login with me / §"},
			[]func() string{strong},
		},
	} {
		for _, form := range kind.forms {
			for i := range 20 {
				secret := kind.values[i%len(kind.values)]()
				got := BuiltIn.Text("see\n" + strings.Replace(form, "§", secret, 1) + "\nnext")
				if strings.Contains(got, secret[:6]) || strings.Contains(got, secret[len(secret)-6:]) ||
					!strings.HasSuffix(got, "\nnext") {
					t.Errorf("%q: got %q", form, got)
					break
				}
			}
		}
	}
}

func TestProvidersKeysAreMaskedByPrefix(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 6))
	for _, key := range []struct {
		prefix, alphabet string
		length           int
	}{
		{"sb_secret_", mixed + "_-", 31}, {"doo_v1_", hex, 64}, {"dp.st.dev.", mixed, 43}, {"ABSK", mixed + "+/", 120},
		{"pscale_pw_", mixed, 43}, {"glptt-", hex, 40}, {"ops_eyJ", mixed, 300}, {"tskey-auth-", mixed, 40},
		{"re_", mixed, 33}, {"NRAK-", upper, 27}, {"abc8Q~", mixed, 34}, {"xkeysib-", hex, 64}, {"npg_", mixed, 12},
	} {
		missed := 0
		for range 100 {
			rest := madeUp(random, key.alphabet, key.length)
			if strings.Contains(BuiltIn.Text("try "+key.prefix+rest+" now"), rest[len(rest)-8:]) {
				missed++
			}
		}
		// Twelve random letters can read as words.
		if missed > 0 && key.length > 12 || missed > 15 {
			t.Errorf("%s: %d of 100 survive", key.prefix, missed)
		}
	}
}

func TestLookalikesSurvive(t *testing.T) {
	const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	for _, ordinary := range []string{
		"mkdir -p Build2024", "docker run -u 1000:1000 -p 8080:80 app", "psql -U app -p 5432", "mysql -u root -p shop",
		"docker run --name mongo -p 27017:27017 mongo", "sshpass -e ssh -p 2222 host", "[fix-password-reset 1c9f791b] Done",
		"for the login page: git checkout -b redesign", "curl -A agent:v2 x", "docker exec mongo mkdir -p backups",
		"cargo test -p parser2", `claude -p "fix step2"`, "git push -u origin fix:fix2", "find . -name a -print0",
		"docker run -u node:node20 app", "the --password option is gone", "echo $PASS | docker login --password-stdin",
		"echo done || login", "echo hello | grep login", `gh pr create --body "Adds a login page"`,
		"the token fix is in commit " + commit, "cache key " + commit, "token_id: " + commit, "tokenizer " + commit,
		"Fixed the token. " + commit, "password hashing uses Argon2id", "passwords need 12chars", "tests pass on node22",
		"pass: 12, fail: 0", "the password field is Input2", `["password", "username"]`, "${DB_PASSWORD:?required}",
		"${DB_PASSWORD:-$OTHER}", `process.env.DB_PASSWORD || ''`, `if token == "identifier" {`,
		"re_compile_pattern_with_flags_and_options_v2", "API-Gateway", "sb_secret_...", "napi_create_threadsafe_function",
		`{"key": "5c0375b4-57a5-4f26-b12d-d022ee4e51b7"}`, "the password reset is in auth/v2/reset.go",
	} {
		if got := BuiltIn.Text(ordinary); got != ordinary {
			t.Errorf("got %q, want %q", got, ordinary)
		}
	}
}

// A text can end anywhere, and the rules that read without a pattern must stay inside it.
func FuzzEveryStartAndEndIsRead(f *testing.F) {
	for _, forms := range [][]string{anyPasswordForms, passwordForms, tokenForms} {
		for _, form := range forms {
			f.Add(strings.Replace(form, "§", "ab12Cd34", 1))
		}
	}
	f.Fuzz(func(t *testing.T, s string) {
		for cut := range min(len(s), 100) {
			for _, part := range []string{s[:cut], s[cut:]} {
				for _, secret := range ruleSpans(part, lowerASCII(part), len(part)) {
					if secret.start < 0 || secret.start > secret.end || secret.end > len(part) {
						t.Errorf("%q: got %v", part, secret)
					}
				}
			}
		}
	})
}
