//go:build unix

package check_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"kedge/config/lean"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

// change writes files, in turn by name and content, and removes those whose content is removed.
type change []string

func (c change) apply(b *testbox.Box) {
	for pair := range slices.Chunk(c, 2) {
		if pair[1] == removed {
			b.Must(os.RemoveAll(b.Path(pair[0])))
		} else {
			b.Write(pair[0], pair[1])
		}
	}
}

var timeout = change{"src/config.ts", "export const HOOK_TIMEOUT_MS = 8000;\nexport const OTHER = 1;\n"}

var citedNotes = []struct {
	note   string
	before change
	// outdating has what must be found, by the change that causes it.
	outdating map[string]change
	harmless  []change
}{
	{
		"HOOK_TIMEOUT_MS stays at 8000, under the carrier's 10 s.", timeout,
		map[string]change{
			"src/config.ts now has HOOK_TIMEOUT_MS = 20000": {"src/config.ts", "export const HOOK_TIMEOUT_MS = 20000;\n"},
			"src/limits.ts now has":                         {"src/config.ts", "", "src/limits.ts", "export const HOOK_TIMEOUT_MS = 9000;\n"},
			"no longer in the code": {
				"src/config.ts", "// HOOK_TIMEOUT_MS = 8000\n", "CHANGELOG.md", "HOOK_TIMEOUT_MS", "docs/a.ts", "HOOK_TIMEOUT_MS = 8000",
				".kedge/a.yaml", "HOOK_TIMEOUT_MS: 8000", "src/a.test.ts", `refuses("HOOK_TIMEOUT_MS")`,
			},
		},
		[]change{
			{"src/config.ts", "\uFEFFexport const HOOK_TIMEOUT_MS: number =\r\n  8_000\r\n"},
			{"src/config.ts", "export const HOOK_TIMEOUT_MS = 8 * 1000, OTHER = 2;\n"},
			{"src/config.ts", "export const HOOK_TIMEOUT_MS = Number(process.env.X ?? 8000);\n"},
			{"src/config.ts", "export const HOOK_TIMEOUT_MS = BASE * 2;\n"},
			{"src/config.ts", removed, "lib/timing.ts", "export const HOOK_TIMEOUT_MS = 8000;\n"},
			{"src/config.ts", "", "src/config.gen.ts", "export const HOOK_TIMEOUT_MS = 8000;\n"},
			{"src/config.ts", "", "src/huge.ts", strings.Repeat("x\n", 1<<20) + "HOOK_TIMEOUT_MS"},
			{"src/config.ts", "\x00\x01 binary"},
			{"src/config.ts", "<<<<<<< a\nHOOK_TIMEOUT_MS = 1\n=======\nHOOK_TIMEOUT_MS = 2\n>>>>>>> b\n"},
		},
	},
	{"HOOK_TIMEOUT_MS は 8000 のままにする。", timeout, map[string]change{"= 1": {"src/config.ts", "const HOOK_TIMEOUT_MS = 1\n"}}, nil},
	{"超时HOOK_TIMEOUT_MS保持8000毫秒", timeout, map[string]change{"= 1": {"src/config.ts", "const HOOK_TIMEOUT_MS = 1\n"}}, nil},
	{"HOOK_TIMEOUT_MS bleibt bei 8 s.", timeout, map[string]change{"= 1": {"src/config.ts", "const HOOK_TIMEOUT_MS = 1\n"}}, nil},
	{"Never raise HOOK_TIMEOUT_MS above 8,000.", timeout, map[string]change{"= 9000": {"src/config.ts", "const HOOK_TIMEOUT_MS = 9000\n"}}, nil},
	{"Raise HOOK_TIMEOUT_MS from 8000 to 9000.", timeout, nil, []change{{"src/config.ts", "const HOOK_TIMEOUT_MS = 9000\n"}}},
	{"Avoid HOOK_TIMEOUT_MS.", timeout, nil, []change{{"src/config.ts", ""}}},
	{"HOOK_TIMEOUT_MS is no longer read.", timeout, nil, []change{{"src/config.ts", ""}}},
	{"不要使用 HOOK_TIMEOUT_MS。", timeout, nil, []change{{"src/config.ts", ""}}},
	{"NEVER_THERE_MS is 8000, and `neverThere()` reads it.", timeout, nil, []change{{"src/config.ts", ""}}},
	{
		"Use round_half_even instead of round_money or to_cents.",
		change{"money.py", "def round_half_even(x): pass\ndef round_money(x): pass\ndef to_cents(x): pass\n"},
		map[string]change{"`round_half_even` is no longer": {"money.py", "def bankers(x):\n    '''Was round_half_even.'''\n"}},
		[]change{{"money.py", "def round_half_even(x): pass\n"}, {"money.py", "", "tests/help.py", "def round_half_even(x): pass\n"}},
	},
	{
		"PoolSize is 5.", change{"Db.cs", "class Db {\n  public int PoolSize { get; set; } = 5;\n}\n"},
		map[string]change{"PoolSize = 50": {"Db.cs", "class Db {\n  public int PoolSize { get; set; } = 50;\n}\n"}}, nil,
	},
	{
		"leaseTime is 30 seconds.", change{"a.go", "package a\n\nconst leaseTime = 30 * time.Second\n"},
		map[string]change{"45 * time.Second": {"a.go", "package a\n\nconst leaseTime = 45 * time.Second\n"}},
		[]change{{"a.go", "package a\n\nconst leaseTime = 30_000 * time.Millisecond\n"}},
	},
	{
		"Call OrderLedger.postEntry() once.", change{"src/OrderLedger.java", "class OrderLedger {\n  public void postEntry(int n) {}\n}\n"},
		map[string]change{"postEntry": {"src/OrderLedger.java", "class OrderLedger {\n  public void post(int n) {}\n}\n"}}, nil,
	},
	{
		"worker.replicas is 1, so jobs need no lock.", change{"values.yaml", "api:\n  replicas: 1\nworker:\n  replicas: 1\n"},
		map[string]change{"worker.replicas = 3": {"values.yaml", "api:\n  replicas: 1\nworker:\n  replicas: 3\n"}},
		[]change{{"values.yaml", "api: {replicas: 4}\nworker: {replicas: 1}\n"}, {"values.yaml", "", "w.yaml", "worker: {replicas: 1}\n"}},
	},
	{
		"Keep replicas at 1 in values.yaml.", change{"values.yaml", "replicas: 1\n"},
		map[string]change{"replicas = 3": {"values.yaml", "replicas: 3\n"}}, nil,
	},
	{
		"Pass --dry-run first, and commit with --no-verify.",
		change{"cli.go", `package a; var d = flag.Bool("dry-run", false, "")`, "release.sh", "git commit --no-verify\n"},
		map[string]change{"--dry-run": {"cli.go", `package a; var d = flag.Bool("dry-run-all", false, "")`}},
		[]change{{"release.sh", "git commit\n"}, {"cli.go", "", "cli.rs", "struct Args { dry_run: bool }"}},
	},
	{
		"SHOP_SMTP_HOST must be set.", change{"mail.rb", `host = ENV["SHOP_SMTP_HOST"]`},
		map[string]change{"SHOP_SMTP_HOST": {"mail.rb", `host = "localhost"`}},
		[]change{{"mail.rb", "", "settings.py", "class Settings:\n    smtp_host: str\n"}},
	},
	{
		"POST /api/refunds is not idempotent.", change{"routes.js", `app.post("/api/refunds", refund)`},
		map[string]change{"/api/refunds": {"routes.js", `app.post("/api/credits", refund)`}},
		[]change{{"routes.js", `app.use("/api", api); api.post("/refunds", refund)`}},
	},
	{
		"Snapshots go to the branch `shop/archive`.", change{"a.go", "package a\n\nconst ArchiveBranch = \"shop/archive\"\n", "b.go", `package a; var help = "see shop/archive"`},
		map[string]change{"shop/history": {"a.go", "package a\n\nconst ArchiveBranch = \"shop/history\"\n"}},
		[]change{{"a.go", "package a\n\nconst Renamed = \"shop/archive\"\n"}, {"a.go", "package a\n\nconst ArchiveBranch = prefix + \"/archive\"\n"}},
	},
	{
		"Run `make seed` first, to make sure of the data.", change{"Makefile", "seed:\n\t./seed\nsure:\n\ttrue\n"},
		map[string]change{"`make seed` is no longer in Makefile": {"Makefile", ".PHONY: seed\nfixtures:\n\t./seed\n"}},
		[]change{{"Makefile", "seed load: db\n"}, {"Makefile", "include db.mk\n", "db.mk", "seed:\n"}, {"Makefile", "%:\n\t./run $@\n"}},
	},
	{
		"Use npm ci, then npm run build:prod.", change{"package.json", `{"scripts": {"build:prod": "x"}}`, "package-lock.json", "{}"},
		map[string]change{"npm run build:prod": {"package.json", `{"scripts": {}}`}, "pnpm's": {"package-lock.json", removed, "pnpm-lock.yaml", "{}"}},
		[]change{{"package-lock.json", removed}},
	},
	{
		"Labels are laid out in print/labels.go.", change{"print/labels.go", "package print\n"},
		map[string]change{"print/labels.go is gone": {"print", removed}},
		[]change{{"print", removed, "internal/print/labels.go", "package print\n"}, {"print/labels.go", "package other\n"}},
	},
	{
		"We are on express 4, and dates go through dayjs, not moment.",
		change{"package.json", `{"dependencies": {"express": "^4.18.0", "dayjs": "1.0.0", "moment": "2.0.0"}}`},
		map[string]change{
			"now has express 5": {"package.json", `{"dependencies": {"express": "^5.1.0", "dayjs": "1.0.0"}}`},
			"depends on dayjs":  {"package.json", `{"dependencies": {"express": "^4.18.0"}}`},
		},
		[]change{{"package.json", `{"dependencies": {"express": "^4.21.0", "dayjs": "2.0.0"}}`}, {"package.json", "{"}},
	},
	{
		"The database is Postgres 16, and the image has Python 3.11.",
		change{"compose.yaml", "services:\n  db:\n    image: postgres:16.1\n", "Dockerfile", "FROM python:3.11-slim\n"},
		map[string]change{"postgres 17": {"compose.yaml", "services:\n  db:\n    image: postgres:17\n"}, "python 3.13": {"Dockerfile", "FROM python:3.13\n"}},
		[]change{{"compose.yaml", "services:\n  db:\n    image: postgres:16.4\n", "Dockerfile", "FROM python:3.11.9\n"}, {"Dockerfile", "FROM python:latest\n"}},
	},
}

func TestANoteIsOutdatedByWhatItNamesAndByNothingElse(t *testing.T) {
	for _, n := range citedNotes {
		t.Run(n.note, func(t *testing.T) {
			b := testbox.New(t)
			n.before.apply(b)
			b.Commit()
			id := b.Keep(n.note)
			after := func(c change) string {
				c.apply(b)
				judged := b.Get(id)
				if cat, judge := b.Judge(); len(judge.Findings(cat, 9)) != min(1, len(judged.Outdated)) || judged.Verdict != vault.Unchecked {
					t.Errorf("%.80q: the survey disagrees, or the verdict is %s", c, judged.Verdict)
				}
				b.Git("checkout", "-q", ".")
				b.Git("clean", "-qfd")
				found := ""
				for _, outdated := range judged.Outdated {
					found += outdated.Found + "\n"
				}
				return found
			}
			for want, c := range n.outdating {
				if found := after(c); !strings.Contains(found, want) {
					t.Errorf("want %q, found %q, with the citations %v", want, found, b.Get(id).Citations)
				}
			}
			// The first of these shows that a revert heals.
			for _, c := range append([]change{nil}, n.harmless...) {
				if found := after(c); found != "" {
					t.Errorf("%.80q gave %q", c, found)
				}
			}
		})
	}
}

func outdated(b *testbox.Box, id string) bool { return len(b.Get(id).Outdated) > 0 }

func TestWorkOnAnotherBranchOutdatesNothing(t *testing.T) {
	b := testbox.New(t)
	b.Git("checkout", "-qb", "work")
	timeout.apply(b)
	id := b.Keep("HOOK_TIMEOUT_MS stays at 8000.")
	b.Commit()
	b.Git("checkout", "-q", "main")
	unmerged := outdated(b, id)
	b.Git("merge", "-q", "--squash", "work")
	b.Commit()
	b.Write("src/config.ts", "")
	if merged := outdated(b, id); unmerged || !merged {
		t.Errorf("outdated before the merge: %t; after it and a removal: %t", unmerged, merged)
	}
}

func TestAnOlderNoteIsCitedAtItsCommitAndItsFileIsLeftAlone(t *testing.T) {
	b := testbox.New(t)
	timeout.apply(b)
	b.Commit()
	written := b.Git("rev-parse", "HEAD")
	const words = "kind: decision\n# a comment of its author's\n---\n\n# HOOK_TIMEOUT_MS stays at 8000.\n"
	notes := change{
		b.Project().Path("conclusions", "a.md"), "---\nid: private\nbranch: main\ncommit: " + written + "\n" + words,
		b.Project().Path("conclusions", "b.md"), "---\nid: rebased\nbranch: main\ncommit: " + strings.Repeat("a", 40) + "\ncreated: 2099-01-01\n" + words,
		".kedge/conclusions/c.md", "---\nid: shared\n" + words,
	}
	notes.apply(b)
	b.Commit()
	b.Write("src/config.ts", "export const HOOK_TIMEOUT_MS = 20000;\n")
	cat, judge := b.Judge()
	judge.CatchUp(cat)
	cat, _ = b.Judge()
	if _, checked := cat.OnFile("src/config.ts"); len(checked) != 3 || len(cat.Uncited()) != 0 || !outdated(b, "private") || !outdated(b, "shared") {
		t.Errorf("an edit would be looked up for %v; uncited are %v", checked, cat.Uncited())
	}
	for pair := range slices.Chunk(notes, 2) {
		if b.Read(pair[0]) != pair[1] {
			t.Errorf("%s was rewritten", pair[0])
		}
	}
}

func TestRevisingAnOutdatedNote(t *testing.T) {
	b := testbox.New(t)
	timeout.apply(b)
	id := b.Keep("8000 calls a day are fine, and HOOK_TIMEOUT_MS stays at 8000.")
	edit := func(old, replacement string) {
		b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
			_, err := w.Edit(b.Get(id), []byte(strings.Replace(b.Read(b.Get(id).Path), old, replacement, 1)))
			return err
		}))
	}
	b.Write("src/config.ts", "export const HOOK_TIMEOUT_MS = 20000;\n")
	edit("are fine", "are few")
	if !outdated(b, id) {
		t.Error("an edit that keeps the old value ended it")
	}
	b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
		_, err := w.Reaffirm(b.Get(id), nil)
		return err
	}))
	if c := b.Get(id); c.Claim != "8000 calls a day are few, and HOOK_TIMEOUT_MS stays at 20000." || len(c.Outdated) > 0 {
		t.Errorf("confirmed, it is %q and %v", c.Claim, c.Outdated)
	}
	timeout.apply(b)
	if !outdated(b, id) {
		t.Error("the new value is not watched")
	}
	// An edit by hand, outside kedge.
	path := b.Get(id).Path
	b.Write(path, strings.Replace(b.Read(path), "stays at 20000", "stays at 8000", 1))
	healed := !outdated(b, id)
	b.Write("src/config.ts", "export const HOOK_TIMEOUT_MS = 1;\n")
	if !healed || !outdated(b, id) {
		t.Errorf("after an edit by hand, healed: %t; watched: %t", healed, outdated(b, id))
	}
}

func TestANewValueThatMayBeASecretIsNotShown(t *testing.T) {
	b := testbox.New(t)
	b.Write(".env.local", "MAIL_MODE=off\n")
	id := b.Keep("Keep MAIL_MODE=off here.")
	b.Write(".env.local", "MAIL_MODE=correct-horse-battery\n")
	b.Has(fmt.Sprint(b.Get(id).Outdated), "another value")
	b.Lacks(fmt.Sprint(b.Get(id).Outdated), "horse")
}

func TestAFolderWithoutGitHasCitationsToo(t *testing.T) {
	b := testbox.New(t)
	b = b.In(b.Home + "/plain")
	timeout.apply(b)
	id := b.Keep("HOOK_TIMEOUT_MS matters.")
	b.Must(os.Rename(b.Path("src"), b.Path("lib")))
	moved := outdated(b, id)
	b.Write("lib/config.ts", "")
	if moved || !outdated(b, id) {
		t.Errorf("outdated when moved: %t; when gone: %t", moved, outdated(b, id))
	}
}
