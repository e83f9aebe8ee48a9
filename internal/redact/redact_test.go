package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Secrets are made up at run time, so that no scanner takes this file for a leak.
func madeUp(random *rand.Rand, alphabet string, length int) string {
	secret := make([]byte, length)
	for i := range secret {
		secret[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(secret)
}

const (
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	mixed = upper + "abcdefghijklmnopqrstuvwxyz"
	hex   = "0123456789abcdef"
)

var shapes = []struct {
	form, alphabet string
	length         int
}{
	{"my key is sk-ant-api03-%", mixed, 80}, {"sk-proj-%", mixed + "_-", 60}, {"use sk-%", mixed, 48}, {"sk_live_%", mixed, 24}, {"ghp_%", mixed, 36},
	{"github_pat_%", mixed + "_", 70}, {"glpat-%", mixed, 20}, {"xoxb-1234-%", mixed, 24}, {"AKIA%", upper, 16}, {"AIza%", mixed, 35}, {"npm_%", mixed, 36},
	{"hf_%", mixed, 34}, {`"line\nghp_%"`, mixed, 36}, {"eyJhbGciOiJIUzI1NiJ9.%.c2lnbmF0dXJl", mixed, 40}, {"https://hooks.slack.com/services/T01/B02/%", mixed, 24},
	{"-----BEGIN RSA PRIVATE KEY-----\n%\n-----END RSA PRIVATE KEY-----", mixed, 64}, {"-----BEGIN OPENSSH PRIVATE KEY-----\n%", mixed, 64},
	{"postgres://app:%@db.internal/shop", mixed + "!*", 14}, {"redis://:%@cache:6379", mixed, 12}, {"https://x/y?token=%&page=2", hex, 32},
	{"Authorization: Bearer %", mixed, 32}, {`curl -H "Authorization: Basic %"`, mixed, 28}, {"X-Api-Key: %", hex, 32}, {"Cookie: session=%", mixed, 24},
	{"curl -u admin:% https://x", mixed, 12}, {"mysql -u root -p% shop", mixed, 12}, {"deploy --token % --now", hex, 32},
	{"DB_PASSWORD=%", "abcdefgh", 10}, {"export AWS_SECRET_ACCESS_KEY=%", mixed + "/+", 40}, {"STRIPE_KEY='%'", hex, 32}, {"DB_PASS=%", mixed, 12},
	{`apiKey := "%"`, hex, 32}, {`{"password": "% and more"}`, mixed, 8}, {`{\"client_secret\":\"%\"}`, mixed, 24}, {"db:\n  password: %", "abcdefgh", 10},
	{"- name: API_TOKEN\n  value: %", hex, 32}, {"<password>%</password>", mixed, 14}, {"Server=db;Password=%;", mixed, 14}, {"the password is %9", mixed, 10},
	{"a <private>% b</private> c", "abc", 12}, {"<PRIVATE>a <private>b</private> %</PRIVATE>", "abc", 12}, {"<private>never closed %", "abc", 12},
	{"ghp_\x1b[1m%", mixed, 36},
	{"DB_PASSWORD=!%", mixed, 10}, {"DB_PASSWORD_PRODUCTION=%", mixed, 10}, {"API_KEY_MAILER=%", mixed, 32}, {"AWS_SECRET_ACCESS_KEY=/%", mixed, 39},
	{"here is the API key: %", mixed, 32}, {"**Password:** %", mixed, 14}, {"const token = `%`", hex, 32}, {`password: str = "%"`, mixed, 10},
	{`SECRET_KEY = b"%"`, hex, 32}, {"const API_SECRET =\n  '%'", hex, 32}, {`os.Setenv("API_TOKEN", "%")`, hex, 32}, {`{"name":"DB_PASSWORD","value":"%"}`, mixed, 14},
	{"https://%@git.example.com/a.git", hex, 32}, {"app:%@tcp(db:3306)/shop", mixed, 10}, {"Authorization: Bearer 12|%", mixed, 20}, {"login --client-secret %", hex, 32},
	{"docker login -u me -p % registry", mixed, 14}, {"DB_PASSWORD='$%2024'", "abcdefgh", 8}, {"1\t-----BEGIN EC PRIVATE KEY-----\n2\t" + strings.Repeat("aB3", 20) + "\n3\t%", mixed, 64}, {`client_secret: "%/x.sYw"`, mixed, 16},
	{"mongodb://app:ab/%@db/shop", mixed, 20}, {"/bot123456789:AA%/getMe", mixed, 33}, {"ENV DB_PASSWORD %", mixed, 20}, {"CREATE USER app WITH PASSWORD '%';", "abcdefgh", 10},
	{"deploy --password !%", hex, 12}, {"deploy --password '*%'", hex, 12}, {"login --token /%", hex, 20},
}

func TestRecallOnMadeUpSecrets(t *testing.T) {
	random, total, missed := rand.New(rand.NewPCG(1, 3)), 0, 0
	for _, shape := range shapes {
		misses := 0
		for range 100 {
			secret := madeUp(random, shape.alphabet, shape.length)
			if got := BuiltIn.Text("see " + "\n" + strings.Replace(shape.form, "%", secret, 1) + "\nnext"); strings.Contains(got, secret[len(secret)-8:]) {
				misses++
			}
		}
		// A short random value can be all letters, and then looks like a name in code.
		if total, missed = total+100, missed+misses; misses > 2 {
			t.Errorf("%q: %d of 100 survive", shape.form, misses)
		}
	}
	t.Logf("%d of %d secrets in %d shapes were masked", total-missed, total, len(shapes))
}

func TestOrdinaryTextSurvives(t *testing.T) {
	for _, ordinary := range []string{
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "session 5c0375b4-57a5-4f26-b12d-d022ee4e51b7", "token := lexer.Next()",
		"password = request.form['password']", "Password string `json:\"password\"`", "password: string;", "max_tokens: 4096", "input_tokens=123456789",
		"API_KEY=${API_KEY}", "token: ${{ secrets.GITHUB_TOKEN }}", "api_key = os.environ.get(\"KEY\")", "--- PASS: TestLogin2 (0.01s)",
		"the task-runner-for-long-running-jobs", "https://example.com:8080/a@b", "git@example.com:team/shop.git", "primary_key: order_id_2024",
		"The token is refreshed hourly.", "Password: password,", "PWD=/home/dev/shop", "if password == \"\" {", "h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=",
		"postgres://app:$PASSWORD@db/shop", "author: someone123456", "Authorization: Bearer <token>", "api_key_file: ~/.keys/openai",
		"Vec<Private> holds them", "Use the `<private>` tag for that.", "It starts with -----BEGIN RSA PRIVATE KEY----- if it is PKCS1.", "password: z.string().min(8)",
		"s3_key = 'exports/2024/report.csv'", "the token test TestParseJWTWithRS256AndKeyID fails", "key in internal/oauth2/HTTPClientV2Test", "run with --token $TOKEN2",
		"the key commit is 9fceb02d0ae598e95dc970b74767f19372d61af8", `row["api_key", "user_id_2024"]`,
		"docker login host && docker run -p 8080:80", "The refresh_token 30-day lifetime", "git checkout fix-token origin/release-2.1", `["password", "address1"]`,
		"**Token:** RS256-signed JWT", "Never log the password:\n\"it ends up in the archive\"", "PASS src/e2e/S3V4SignerUTF8Test.ts",
		"x/oauth2 v0.35.0 h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=",
	} {
		if got := BuiltIn.Text(ordinary); got != ordinary {
			t.Errorf("got %q, want %q", got, ordinary)
		}
	}
}

func TestAllReachesEveryStringAndUsersPatterns(t *testing.T) {
	r, err := New([]string{`ACME-\d+`})
	value := struct {
		List    []struct{ Pointer *string }
		Unknown map[string]any
	}{[]struct{ Pointer *string }{{new("ACME-1")}}, map[string]any{"a": []any{map[string]any{"b": "ACME-2"}}}}
	r.All(&value)
	if nested := value.Unknown["a"].([]any)[0].(map[string]any)["b"]; err != nil || *value.List[0].Pointer != Masked || nested != Masked {
		t.Errorf("got %q and %q, %v", *value.List[0].Pointer, nested, err)
	}
}

func FuzzPrivateNeverSurvives(f *testing.F) {
	f.Add("token=", "password: ")
	f.Add("-----BEGIN", "://a:b@")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "\u2603\u2604"
		if got := BuiltIn.Text(before + "\n<private>" + secret + "</private>" + after); strings.Contains(got, secret) && !strings.Contains(before+after, "\u2603") {
			t.Errorf("got %q", got)
		}
	})
}
