package check_test

import (
	"strings"
	"testing"

	"kedge/internal/testbox"
	"kedge/vault"
)

type files = map[string]string

// edit changes a subject's files: it replaces old in one, or without old, writes or removes it.
type edit struct{ name, file, old, new string }

const removed = "\x00"

var subjects = []struct {
	check          vault.Check
	files          files
	real, harmless []edit
}{
	{
		vault.Check{Kind: "exists", File: "migrations/*.sql"}, files{"migrations/1.sql": "a", "migrations/notes.txt": "b"},
		[]edit{{"the last match goes", "migrations/1.sql", "", removed}},
		[]edit{{"another match", "migrations/2.sql", "", "c"}, {"its content", "migrations/1.sql", "a", "z"}},
	},
	{
		vault.Check{Kind: "exists", File: "app/[id]/page.tsx"}, files{"app/[id]/page.tsx": "a"},
		[]edit{{"deleted", "app/[id]/page.tsx", "", removed}},
		[]edit{{"a sibling", "app/[id]/layout.tsx", "", "b"}},
	},
	{
		vault.Check{Kind: "absent", File: "**/Dockerfile"}, files{"api/main.go": "a"},
		[]edit{{"appears at the root", "Dockerfile", "", "FROM x"}, {"appears deep", "api/build/Dockerfile", "", "FROM x"}},
		[]edit{{"a like name", "Dockerfile.md", "", "a"}, {"in an installed package", "node_modules/x/Dockerfile", "", "FROM x"}},
	},
	{
		vault.Check{Kind: "contains", File: "retry.go", Value: "maxRetries = 7"}, files{"retry.go": "package q\n\nconst maxRetries = 7\n\nvar wait = 2\n"},
		[]edit{
			{"7 to 70", "retry.go", "= 7", "= 70"}, {"7 to 7.5", "retry.go", "= 7", "= 7.5"}, {"a sign", "retry.go", "= 7", "= -7"},
			{"a longer name", "retry.go", "maxRetries", "oldmaxRetries"}, {"deleted", "retry.go", "", removed},
		},
		[]edit{
			{"alignment", "retry.go", " = 7", "\t  =7"}, {"line ends", "retry.go", "\n", "\r\n"}, {"an edit nearby", "retry.go", "wait = 2", "wait = 3"},
			{"a byte-order mark", "retry.go", "package", "\uFEFFpackage"}, {"a comment after", "retry.go", "= 7", "= 7 // the window"},
		},
	},
	{
		vault.Check{Kind: "contains", File: "db.py", Value: "connect(host, pool=False)"}, files{"db.py": "c = connect(host, pool=False)\n"},
		[]edit{{"an argument", "db.py", "False", "True"}, {"one more argument", "db.py", "False)", "False, ssl=1)"}},
		[]edit{{"re-wrapped by a formatter", "db.py", "(host, pool=False)", "(\n    host,\n    pool=False,\n)"}},
	},
	{
		vault.Check{Kind: "contains", File: "lock.go", Value: "only one worker ever runs"}, files{"lock.go": "// Safe, since only one worker ever runs.\n"},
		[]edit{{"a word", "lock.go", "one", "one extra"}},
		[]edit{{"the comment re-wrapped", "lock.go", "one worker", "one\n// worker"}},
	},
	{
		vault.Check{Kind: "lacks", File: "src/**/*.ts", Value: "eval("}, files{"src/a.ts": "run(x)\n"},
		[]edit{{"appears", "src/a.ts", "run(", "eval ("}, {"appears in a new file", "src/deep/b.ts", "", "eval(y)"}},
		[]edit{{"inside a longer name", "src/a.ts", "run(", "retrieval("}, {"outside the glob", "tools/c.ts", "", "eval(y)"}},
	},
	{
		vault.Check{Kind: "key", File: "values.yaml", Key: "worker.replicas", Value: "1"}, files{"values.yaml": "api:\n  replicas: 4\nworker:\n  image: w\n  replicas: 1\n"},
		[]edit{
			{"the value", "values.yaml", "replicas: 1", "replicas: 3"}, {"1 to 10", "values.yaml", "replicas: 1", "replicas: 10"},
			{"commented out", "values.yaml", "  replicas: 1", "  # replicas: 1"}, {"its parent renamed", "values.yaml", "worker:", "workers:"},
		},
		[]edit{
			{"quoted", "values.yaml", "replicas: 1", `replicas: "1"`}, {"a comment", "values.yaml", "replicas: 1", "replicas: 1 # not 3"},
			{"flow style and order", "values.yaml", "", "worker: {replicas: 1, image: w}\napi: {replicas: 4}\n"},
			{"the same name elsewhere", "values.yaml", "replicas: 4", "replicas: 9"}, {"an anchor", "values.yaml", "", "base: &b {replicas: 1}\nworker:\n  <<: *b\n"},
			{"a document before it", "values.yaml", "api:", "kind: Other\n---\napi:"},
		},
	},
	{
		vault.Check{Kind: "key", File: "tsconfig.json", Key: "compilerOptions.strict", Value: "true"}, files{"tsconfig.json": `{"compilerOptions": {"strict": true, "target": "es6"}}`},
		[]edit{{"the value", "tsconfig.json", "true", "false"}, {"removed", "tsconfig.json", `"strict": true, `, ""}},
		[]edit{{"comments and a trailing comma", "tsconfig.json", `"es6"`, "\"es6\", // why\n"}, {"order", "tsconfig.json", "", `{"compilerOptions":{"target":"es6","strict":true}}`}},
	},
	{
		vault.Check{Kind: "key", File: "app.toml", Key: "runtime.python", Value: "3.10"}, files{"app.toml": "[runtime]\npython = \"3.10\"\n"},
		[]edit{{"3.10 to 3.1", "app.toml", "3.10", "3.1"}, {"another table", "app.toml", "[runtime]", "[build]"}},
		[]edit{{"quoting style", "app.toml", `"`, "'"}, {"a dotted key", "app.toml", "[runtime]\n", "runtime."}},
	},
	{
		vault.Check{Kind: "key", File: ".env.example", Key: "POOL_SIZE", Value: "5"}, files{".env.example": "HOST=db\nPOOL_SIZE=5\n"},
		[]edit{{"the value", ".env.example", "=5", "=50"}, {"set again below", ".env.example", "=5\n", "=5\nPOOL_SIZE=6\n"}},
		[]edit{{"export and quotes", ".env.example", "POOL_SIZE=5", `export POOL_SIZE="5" # small`}, {"line ends", ".env.example", "\n", "\r\n"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "github.com/jackc/pgx/v4", Value: ">=4.18 <5"}, files{"go.mod": "module m\n\nrequire github.com/jackc/pgx/v4 v4.18.1\n"},
		[]edit{{"the next major", "go.mod", "v4 v4.18.1", "v5 v5.0.0"}, {"a downgrade", "go.mod", "4.18.1", "4.17.0"}, {"commented out", "go.mod", "require", "// require"}},
		[]edit{{"a patch", "go.mod", "4.18.1", "4.18.3"}, {"a block", "go.mod", "require github.com/jackc/pgx/v4 v4.18.1", "require (\n\tgithub.com/jackc/pgx/v4 v4.18.1 // indirect\n)"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "react", Value: "<18.3"}, files{
			"apps/web/package.json": `{"dependencies": {"react": "^18.0.0"}}`,
			"package-lock.json":     `{"packages": {"node_modules/react": {"version": "18.2.0"}, "node_modules/x/node_modules/react": {"version": "19.0.0"}}}`,
		},
		[]edit{{"only the lock moves", "package-lock.json", "18.2.0", "18.3.1"}, {"no longer declared", "apps/web/package.json", `"react"`, `"preact"`}},
		[]edit{{"a locked patch", "package-lock.json", "18.2.0", "18.2.1"}, {"another's copy", "package-lock.json", "19.0.0", "20.0.0"}, {"now for development", "apps/web/package.json", "dep", "devDep"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "@acme/ui", Value: "<2"}, files{
			"package.json": `{"dependencies": {"@acme/ui": "*"}}`, "pnpm-lock.yaml": "importers:\n  .:\n    dependencies:\n      '@acme/ui':\n        version: 1.4.0(react@18.2.0)\n",
		},
		[]edit{{"pnpm's lock", "pnpm-lock.yaml", "1.4.0", "2.0.0"}},
		[]edit{{"its peer", "pnpm-lock.yaml", "18.2.0", "19.0.0"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "lodash", Value: "^4.17.0"}, files{
			"package.json": `{"dependencies": {"lodash": ">=4"}}`, "yarn.lock": "lodash@^3.0.0:\n  version \"3.10.1\"\n\n\"lodash@>=4\":\n  version \"4.17.20\"\n",
		},
		[]edit{{"yarn's lock", "yarn.lock", "4.17.20", "5.0.0"}},
		[]edit{{"a patch", "yarn.lock", "4.17.20", "4.17.21"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "Typing_Extensions", Value: "<5"}, files{
			"pyproject.toml": "[project]\ndependencies = [\"typing-extensions>=4\"]\n", "uv.lock": "[[package]]\nname = \"typing-extensions\"\nversion = \"4.9.0\"\n",
		},
		[]edit{{"uv's lock", "uv.lock", "4.9.0", "5.0.0"}, {"no longer declared", "pyproject.toml", "typing-extensions", "attrs"}},
		[]edit{{"moved to poetry's table", "pyproject.toml", "", "[tool.poetry.dependencies]\ntyping_extensions = \"^4\"\n"}, {"a pre-release", "uv.lock", "4.9.0", "4.10.0rc1"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "django", Value: ">=4.2,<5"}, files{"requirements/base.txt": "requests\nDjango==4.2.1\n"},
		[]edit{{"a major", "requirements/base.txt", "4.2.1", "5.0"}, {"commented out", "requirements/base.txt", "Django", "# Django"}},
		[]edit{{"extras, a marker and a hash", "requirements/base.txt", "Django==4.2.1", "django[argon2] == 4.2.9 ; python_version > '3' \\\n  --hash=sha256:ab"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "tokio", Value: "<1.40"}, files{
			"Cargo.toml": "[dependencies]\ntokio = \"1\"\n", "Cargo.lock": "[[package]]\nname = \"tokio\"\nversion = \"0.2.25\"\n[[package]]\nname = \"tokio\"\nversion = \"1.38.0\"\n",
		},
		[]edit{{"Cargo's lock", "Cargo.lock", "1.38.0", "1.41.0"}, {"no longer declared", "Cargo.toml", "tokio", "smol"}},
		[]edit{{"a table", "Cargo.toml", `"1"`, `{ version = "1", features = ["full"] }`}},
	},
	{
		vault.Check{Kind: "dependency", File: "api/Cargo.toml", Key: "tokio", Value: "<2"}, files{
			"Cargo.toml": "[workspace.dependencies]\ntokio = \"1\"\n", "api/Cargo.toml": "[dependencies]\ntokio = \"1\"\n",
		},
		[]edit{{"a major", "api/Cargo.toml", `"1"`, `"2"`}},
		[]edit{{"hoisted to the workspace", "api/Cargo.toml", `tokio = "1"`, "tokio.workspace = true"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "django", Value: "<5"}, files{
			"requirements.in": "django>=4.0\n", "requirements.txt": "django==4.2.1\n", "docs/requirements.txt": "django\n",
			"examples/requirements.txt": "django==3.2\n", "template/pyproject.toml": "{{ name }}\n",
		},
		[]edit{{"the compiled file, among looser manifests", "requirements.txt", "4.2.1", "5.0.1"}},
		[]edit{{"an example's", "examples/requirements.txt", "3.2", "5.0"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "redis", Value: ">=5"}, files{
			"requirements.txt": "redis>=5.0\n", "package.json": `{"dependencies": {"redis": "^4"}}`, "package-lock.json": `{"packages": {"node_modules/redis": {"version": "4.6.0"}}}`,
		},
		[]edit{{"a downgrade", "requirements.txt", ">=5.0", "==4.0"}},
		[]edit{{"another language's package of that name", "package-lock.json", "4.6", "4.7"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "numpy", Value: "<2"}, files{"requirements.txt": "numpy<2\n"},
		[]edit{{"the cap lifted", "requirements.txt", "<2", ">=2"}},
		[]edit{{"a floor added", "requirements.txt", "<2", ">=1.26,<2"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "react", Value: "<18"}, files{"package.json": `{"peerDependencies": {"react": ">=16"}, "devDependencies": {"react": "^17.0.0"}}`},
		[]edit{{"beside a range for peers", "package.json", "^17", "^18"}},
		[]edit{{"the range for peers", "package.json", ">=16", ">=18"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "zod", Value: "<3.22"}, files{"package.json": `{"dependencies": {"zod": "^3.0.0"}}`, "bun.lock": `{"packages": {"zod": ["zod@3.20.0", ""],},}`},
		[]edit{{"bun's lock", "bun.lock", "3.20", "3.24"}},
		[]edit{{"a patch", "bun.lock", "3.20.0", "3.20.6"}},
	},
	{
		vault.Check{Kind: "dependency", Key: "example.com/db/v4", Value: "<4.5"}, files{
			"go.mod": "module m\nrequire example.com/db/v4 v4.2.0\nreplace example.com/db/v4 v4.2.0 => example.com/db/v4 v4.2.1\n",
		},
		[]edit{
			{"left over beside the next major", "go.mod", "v4.2.0\n", "v4.2.0 // indirect\nrequire example.com/db/v5 v5.0.0\n"},
			{"past an old replacement", "go.mod", "v4.2.0\n", "v4.9.0\n"},
		},
		[]edit{{"both majors in use", "go.mod", "module m\n", "module m\nrequire example.com/db/v5 v5.0.0\n"}},
	},
	{
		vault.Check{Kind: "lacks", File: "**/*.md", Value: "moment.js"}, files{"a.md": "Dates.\n", ".gitignore": "dist/\n", "tree/.git": "gitdir: nowhere\n"},
		[]edit{{"in a page", "docs/b.md", "", "moment.js"}},
		[]edit{{"in build output", "dist/b.md", "", "moment.js"}, {"in a shared note", ".kedge/b.md", "", "moment.js"}, {"in another checkout", "tree/b.md", "", "moment.js"}},
	},
	{
		vault.Check{Kind: "contains", File: "a.py", Value: "len(q) > LIMIT"}, files{"a.py": "full = (len(q) > LIMIT)\n"},
		[]edit{{"the operator", "a.py", ">", ">="}},
		[]edit{{"the operator leads a line", "a.py", " > ", "\n    > "}},
	},
	{
		vault.Check{Kind: "key", File: "job.yaml", Key: "cmd", Value: "run a b"}, files{"job.yaml": "cmd: run a b\n"},
		[]edit{{"a word", "job.yaml", " b", " c"}},
		[]edit{{"folded", "job.yaml", "run a b", ">\n  run a\n  b"}},
	},
}

func TestRealEditsBreakAndHarmlessOnesDoNot(t *testing.T) {
	counts := map[vault.Verdict]int{}
	for _, s := range subjects {
		for want, edits := range map[vault.Verdict][]edit{vault.Broken: s.real, vault.Holds: s.harmless} {
			for _, e := range edits {
				counts[want]++
				t.Run(s.check.String()+": "+e.name, func(t *testing.T) {
					b := testbox.New(t)
					for name, content := range s.files {
						b.Write(name, content)
					}
					b.Commit()
					id := b.Keep("A claim.", s.check)
					switch {
					case e.new == removed:
						b.Git("rm", "-q", ":(literal)"+e.file)
					case e.old == "":
						b.Write(e.file, e.new)
					default:
						b.Has(s.files[e.file], e.old)
						b.Write(e.file, strings.ReplaceAll(s.files[e.file], e.old, e.new))
					}
					if c := b.Get(id); c.Verdict != want {
						t.Errorf("got %s (%s), want %s", c.Verdict, c.Premises[0].Found, want)
					}
					if cat, judge := b.Judge(); (len(judge.Findings(cat, 10)) == 1) != (want == vault.Broken) {
						t.Error("a hook's quick survey disagrees")
					}
				})
			}
		}
	}
	t.Logf("%d real edits and %d harmless ones", counts[vault.Broken], counts[vault.Holds])
}
