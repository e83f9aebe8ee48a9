//go:build unix

package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"kedge/hooks"
	"kedge/internal/testbox"
	"kedge/vault"
)

// distilled files a session that was written by script, and returns what is new.
func (b box) distilled(script func(*testbox.Session)) []*vault.Conclusion {
	b.Helper()
	s := b.Session()
	s.Clock = s.Clock.Add(time.Duration(len(b.Project().Sessions())) * time.Minute)
	script(s)
	b.end(s)
	return slices.DeleteFunc(b.list("--all"), func(c *vault.Conclusion) bool { return c.Session != s.ID })
}

func TestRulesKeepWhatAPersonSettlesAndSkipNarration(t *testing.T) {
	b := newBox(t)
	for said, kind := range map[string]string{
		"We decided to store prices in integer cents because floats lost a cent on refunds.":            vault.Decision,
		"I'll use a mutex rather than a row lock, since only one worker runs.":                          vault.Decision,
		"Let's go with Postgres over SQLite, because two services write at once.":                       vault.Decision,
		"Commit this and open a PR, because the release is today.":                                      "",
		"The billing API silently returns 200 with an error in the body, so the status proves nothing.": vault.Gotcha,
		"Sharding the sessions table won't work, because every report joins across tenants.":            vault.DeadEnd,
		"我们决定使用互斥锁来保护任务队列，因为只有一个工作进程在运行。":                                                               vault.Decision,
		"Let me check the config, because the port might be wrong.":                                     "",
		"I've updated the README and all tests pass.":                                                   "",
		"Should we use Redis instead of the database, since it is faster?":                              "",
		"Now I need to delete the Webpack config, since we're using Vite instead.":                      "",
		"We can merge both loaders into `loadAll` instead of keeping two, so that `main.go` shrinks.":   "",
		"With `BASE_URL` set, the probe should now pass, since it hits staging instead of localhost.":   "",
		"The `--region` flag overrides the default list of `regions.yaml` entries.":                     "",
		"That is because of the second one.":                                                            "",
		"```go\n// We decided to use a mutex because only one worker runs.\n```":                        "",
	} {
		if got := b.distilled(func(s *testbox.Session) { s.User("Go on.").Agent(said) }); len(got) > 0 {
			t.Errorf("%q is a note, though only the agent said it", said)
		}
		got := b.distilled(func(s *testbox.Session) { s.User(said) })
		if kind == "" && len(got) > 0 || kind != "" && (len(got) != 1 || got[0].Kind != kind || !strings.Contains(said, got[0].Evidence[0].Quote)) {
			t.Errorf("%q: want %q, got %d: %s", said, kind, len(got), b.kedge("list"))
		}
	}
	rule := b.distilled(func(s *testbox.Session) {
		s.User("Never edit the generated client by hand, the nightly build overwrites it.")
	})
	if len(rule) != 1 || rule[0].Kind != vault.Convention || rule[0].Basis != vault.Stated || rule[0].Evidence[0].Speaker != "user" {
		t.Errorf("a user's rule gave %+v", rule)
	}
}

func TestRulesSkipWhatIsPasted(t *testing.T) {
	const warning = "Unlike the REST client, the Acme SDK silently retries writes, even if they timed out."
	for name, test := range map[string]struct {
		script func(*testbox.Session)
		want   int
	}{
		"typed": {func(s *testbox.Session) { s.User(warning) }, 1},
		"a limit": {func(s *testbox.Session) {
			s.User("A page must be 50 rows, because the phone app runs out of memory above that.")
		}, 1},
		"pasted":   {func(s *testbox.Session) { s.User(strings.Repeat("A line of the vendor's page.\n", 40) + warning) }, 0},
		"a review": {func(s *testbox.Session) { s.User("High: see sdk/client.go:42. " + warning) }, 0},
	} {
		if b := newBox(t); len(b.distilled(test.script)) != test.want {
			t.Errorf("%s: want %d, got %s", name, test.want, b.kedge("list"))
		}
	}
}

func TestPremisesAreDerivedFromWhatAReasonNames(t *testing.T) {
	b := newBox(t)
	for name, content := range map[string]string{
		"go.mod": "module shop\n\nrequire github.com/jackc/pgx/v4 v4.18.1\n", "web/package.json": `{"dependencies": {"react": "^17.0.0", "next": "12.0.0"}}`,
		"web/package-lock.json": `{"packages": {"node_modules/react": {"version": "17.0.2"}}}`, "deploy/values.yaml": "worker:\n  replicas: 1\nproxy:\n  idle_timeout: 30\n",
		"queue/retry.go": "package queue\n\nconst maxRetries = 7\n\nfunc drainSlowly() {}\n", ".env.example": "POOL_SIZE=5\n",
	} {
		b.Write(name, content)
	}
	withCheck := 0
	cases := [][2]string{
		{"We decided to poll for jobs because pgx v4 has no pipeline mode.", "the project depends on github.com/jackc/pgx/v4 ^4.18.1"},
		{"We'll keep the class components, since React 17 cannot stream them.", "the project depends on react ^17.0.2"},
		{"We'll use a mutex to lock jobs, as long as only one worker runs.", "deploy/values.yaml has worker.replicas: 1"},
		{"We chose a heartbeat every 20 s because proxy.idle_timeout cuts quiet sockets.", "deploy/values.yaml has proxy.idle_timeout: 30"},
		{"We decided to run exports one at a time, because POOL_SIZE leaves no spare connection.", ".env.example has POOL_SIZE: 5"},
		{"We decided that maxRetries stays at 7 because an eighth attempt passes the processor's window.", "queue/retry.go contains `maxRetries = 7`"},
		{"We decided against a shutdown hook, because drainSlowly already waits for running work.", "queue/retry.go contains `drainSlowly`"},
		{"We decided to bill monthly next year because finance closes the books then.", ""},
		{"We chose British spelling for the shop, since most customers live there.", ""},
		{"We decided to skip Friday deploys because nobody is on call at the weekend.", ""},
	}
	for _, c := range cases {
		got := b.distilled(func(s *testbox.Session) {
			s.User(c[0]).Open("deploy/values.yaml").Open("queue/retry.go").Open(".env.example")
		})
		if len(got) != 1 {
			t.Fatalf("%q gave %d conclusions", c[0], len(got))
		}
		var checks []string
		for _, premise := range got[0].AllPremises() {
			if premise.Check != nil {
				checks = append(checks, premise.Check.String())
			}
		}
		if withCheck += min(1, len(checks)); strings.Join(vault.Distinct(checks), "; ") != c[1] {
			t.Errorf("%q: got %q, want %q", c[0], checks, c[1])
		}
	}
	t.Logf("%d of %d have a check", withCheck, len(cases))
}

func TestTheFifthSessionQuietlyContradictsTheFirst(t *testing.T) {
	b := newBox(t)
	for _, said := range [][2]string{
		{"How do we stop double charges?", "We'll use an in-process mutex to lock jobs, as long as only one worker runs."},
		{"Which money type?", "We decided to store prices in integer cents because floats lost a cent on refunds."},
		{"What if we had three workers?", "If three workers ran, the import would finish sooner."},
		{"Rename Cart.", "I renamed it in two files."},
	} {
		b.distilled(func(s *testbox.Session) { s.User(said[0]).Agent(said[1]).User("Sounds good.") })
	}
	b.Lacks(b.start(), "CONTESTED")
	b.distilled(func(s *testbox.Session) { s.User("The import is slow. Run three workers overnight.").Agent("Done.") })
	pack := b.start()
	b.Has(strings.Split(pack, "\n")[2], "CONTESTED", "in-process mutex", "three workers", "only one worker runs")
	if strings.Count(pack, "in-process mutex") != 1 {
		t.Errorf("the contested claim is also told as current:\n%s", pack)
	}
}

func TestADecisionContestsAPremiseWhoseCheckStillHolds(t *testing.T) {
	b := newBox(t)
	b.Write("values.yaml", "worker:\n  replicas: 1\n")
	first := b.distilled(func(s *testbox.Session) {
		s.User("Go on.").Open("values.yaml").Agent("We'll use an in-process mutex to lock jobs, because only one worker runs.").User("Yes.")
	})[0]
	b.distilled(func(s *testbox.Session) { s.User("Let's add a second worker because the queue is backing up.") })
	if c := b.Get(first.ID); c.Verdict != vault.Holds || !c.Contested {
		t.Error(b.kedge("list"))
	}
}

func TestRepeatsAmendmentsAndDrops(t *testing.T) {
	b := newBox(t)
	say := func(words string) []*vault.Conclusion { return b.distilled(func(s *testbox.Session) { s.User(words) }) }
	const first = "We decided to cap the retry backoff at 60 seconds because the upstream recovers slowly."
	old := say(first)[0].ID
	if again := say(first); len(again) != 0 || len(b.Get(old).Evidence) != 2 {
		t.Fatalf("a repeat made %d conclusions", len(again))
	}
	second := say("Change of plan: we decided to cap the retry backoff at 30 seconds because the gateway drops idle sockets.")[0]
	if c := b.Get(old); c.Status != vault.Superseded || !strings.Contains(c.Path, "retired") {
		t.Fatalf("an amended conclusion is %s in %s", c.Status, c.Path)
	}
	b.Has(b.kedge("search", "upstream recovers slowly"), "30 seconds")
	pack := b.prompt(b.Session(), "The upstream recovers slowly, so what is our retry backoff cap?")
	b.Has(pack, "30 seconds")
	b.Lacks(pack, "60 seconds")

	b.kedge("keep", second.ID)
	const third = "Scratch that: we decided to cap the retry backoff at 10 seconds because users wait for it."
	challenger := say(third)[0]
	if c := b.Get(second.ID); c.Status != vault.Kept || !c.Contested {
		t.Fatalf("an unreviewed amendment left a kept conclusion %s, contested %t", c.Status, c.Contested)
	}
	b.kedge("drop", challenger.ID)
	if again := say(third); len(again) != 0 || b.Get(second.ID).Contested {
		t.Errorf("what a person dropped came back: %d", len(again))
	}
}

func TestAnotherChoiceForTheSamePurpose(t *testing.T) {
	b := newBox(t)
	use := func(what string) string { return "We'll use " + what + " because it is fast enough for our load." }
	both := b.distilled(func(s *testbox.Session) {
		s.User(use("Redis for the session store")).Agent("Ops will not run it.").User(use("Postgres for the session store instead"))
	})
	if live := b.list(); len(both) != 2 || len(live) != 1 || !strings.Contains(live[0].Claim, "Postgres") {
		t.Fatal(b.kedge("list", "--all"))
	}
	other := b.distilled(func(s *testbox.Session) { s.User(use("Postgres for the audit store")) })[0]
	rival := b.distilled(func(s *testbox.Session) { s.User(use("Memcached for the session store")) })[0]
	if b.Get(other.ID).Contested || !rival.Contested {
		t.Error(b.kedge("list", "--all"))
	}
}

func TestARewoundDecisionIsTakenBack(t *testing.T) {
	b := newBox(t)
	s := b.Session().User("Start").Agent("Started.")
	fork := s.Last
	b.end(s.User("We decided to add retries to the importer because the feed is flaky."))
	s.Last = fork
	if b.end(s.User("Something else")); len(b.list()) != 0 || len(b.list("--all")) != 1 {
		t.Error(b.kedge("list", "--all"))
	}
	if b.end(b.Session().User("We decided to add retries to the importer because the feed is flaky.")); len(b.list()) != 1 {
		t.Error("a rewind counts as a person's drop")
	}
}

func TestLessonsFromTools(t *testing.T) {
	fetch := func(s *testbox.Session, output string, failed bool) *testbox.Session {
		return s.Tool("WebFetch", fields{"url": "https://docs.example.com/guide/limits"}, output, failed)
	}
	for name, test := range map[string]struct {
		script func(*testbox.Session)
		fix    string
	}{
		"a flag": {func(s *testbox.Session) {
			s.Bash("npm install", "npm error ERESOLVE unable to resolve dependency tree", true).Bash("npm install --legacy-peer-deps", "ok", false)
		}, "--legacy-peer-deps"},
		"a variable, behind exit 0": {func(s *testbox.Session) {
			s.Bash("make it | tail", "Error: DATABASE_URL must be set", false).Bash("DATABASE_URL=x make it | tail", "ok", false)
		}, "DATABASE_URL=x"},
		"red tests that a variable mends": {func(s *testbox.Session) {
			s.Bash("go test ./...", "main_test.go:9: gpg failed to sign the data\n--- FAIL: TestCommit", true).Bash("GIT_CONFIG_GLOBAL=/dev/null go test ./...", "ok", false)
		}, "GIT_CONFIG_GLOBAL"},
		"a step before": {func(s *testbox.Session) {
			s.Bash("pytest", "ModuleNotFoundError: No module named 'proto'", true).Bash("make generate", "ok", false).Bash("pytest", "ok", false)
		}, "make generate && pytest"},
		"a host, behind a 200": {func(s *testbox.Session) {
			fetch(s, "Please enable JavaScript to view this page", false).Bash("curl -sL https://docs.example.com/guide/limits.md", "# Limits", false)
		}, "curl -sL"},
		"a like name, after a traceback": {func(s *testbox.Session) {
			s.Bash("npm test", "Traceback (most recent call last):\nOSError: no workspace protocol", true).Bash("pnpm test", "ok", false)
		}, "pnpm test"},
		"only asking": {func(s *testbox.Session) {
			s.Bash("npm publish", "npm error permission denied", true).Bash("npm publish --dry-run", "ok", false).Bash("npm publish --help", "ok", false)
		}, ""},
		"a hidden status": {func(s *testbox.Session) {
			s.Bash("npm run build", "error: tsc not found", true).Bash("npm run build --verbose; echo exit=$?", "exit=1", false)
		}, ""},
		"another page": {func(s *testbox.Session) {
			fetch(s, "Request failed with status code 404", true).Bash("curl -sL https://docs.example.com/guide/quotas", "# Quotas", false)
		}, ""},
		"no later success": {func(s *testbox.Session) { fetch(s, "403 Forbidden by the gateway", true).Bash("ls", "a", false) }, ""},
		"a typo": {func(s *testbox.Session) {
			s.Bash("gti status", "sh: gti: command not found", true).Bash("git status", "ok", false)
		}, ""},
		"red, then green": {func(s *testbox.Session) {
			s.Bash("go test ./...", "--- FAIL: TestExpiry", true).Tool("Edit", fields{"file_path": "/a.go"}, "", false).Bash("go test -v ./...", "ok", false)
		}, ""},
		"another thing": {func(s *testbox.Session) {
			s.Bash("git push", "fatal: no upstream branch", true).Bash("git status -s", "ok", false)
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			got := b.distilled(func(s *testbox.Session) { test.script(s.User("Go")) })
			if len(got) != min(1, len(test.fix)) || test.fix != "" && !strings.Contains(got[0].Fix, test.fix) {
				t.Fatalf("got %s", b.kedge("list", "--json"))
			}
			if test.fix == "curl -sL" {
				b.Has(b.start(), "docs.example.com", test.fix)
				b.Has(got[0].Premises[0].Check.Kind, "until")
			} else if test.fix != "" {
				failure := fields{"tool_name": "Bash", "error": fmt.Sprintf("Exit code 7\n/other/path/x.js:12: %s", got[0].Cues[0])}
				b.Has(b.fire(hooks.PostToolUseFailure, b.Session(), failure), test.fix)
				b.Lacks(got[0].Cues[0], "Traceback")
			}
		})
	}
}

func TestHandoverAndWorkItems(t *testing.T) {
	b := newBox(t)
	b.Git("checkout", "-qb", "retry")
	b.distilled(func(s *testbox.Session) {
		todos := []fields{{"content": "Add jitter", "status": "in_progress"}, {"content": "Run the soak test", "status": "pending"}}
		s.User("Go").Tool("TodoWrite", fields{"todos": todos}, "", false).Agent("Clock skew is ruled out as the cause of the double charge.")
	})
	lines := strings.Split(b.start(), "\n")
	b.Has(lines[len(lines)-2], "branch retry", "In flight: Add jitter", "Ruled out: Clock skew", "Next: Run the soak test")
	if roadmap := b.kedge("work", "--markdown"); strings.Count(roadmap, "Run the soak test") != 1 || !strings.Contains(roadmap, "## In progress\n\n- [ ] Add jitter") {
		t.Error(roadmap)
	}
	b.Git("checkout", "-q", "main")
	b.Lacks(b.start(), "Last time")
}

func TestWhatAPersonAddsAgainIsMergedAndCanContestAPremise(t *testing.T) {
	b := newBox(t)
	first := b.add(fields{"claim": "Jobs take a mutex."})[0]
	again := b.add(fields{"claim": "jobs take a **mutex**", "why": "It is cheap.", "premises": []fields{{"text": "Only one worker runs."}}})[0]
	if c := b.Get(first); again != first || c.Why != "It is cheap." || len(c.Premises) != 1 {
		t.Fatalf("got %s and %+v", again, c)
	}
	if b.add(fields{"claim": "The worker retries three times."}, fields{"claim": "Two reports are mailed."}); b.Get(first).Contested {
		t.Fatal("an unrelated number contests the premise")
	}
	if b.kedge("mark", "we now run three workers"); !b.Get(first).Contested {
		t.Error("a mark that goes against the premise does not contest it")
	}
}

func TestWhatIsRetiredSupersedesNothing(t *testing.T) {
	b := newBox(t)
	supersedes := func(claim, id string) string {
		return fmt.Sprintf(`{"kind":"decision","claim":%q,"links":[{"rel":"supersedes","to":%q}]}`, claim, id)
	}
	first := b.add(fields{"claim": "First."})[0]
	second := strings.TrimSpace(b.succeed(b.command(supersedes("Second.", first), "kedge", "add")))
	if b.kedge("drop", second); b.Get(first).Status != vault.Kept || b.Get(first).Contested {
		t.Fatal("a dropped conclusion still has an effect")
	}
	b.Has(b.finish(b.command(supersedes("Third.", second), "kedge", "add", "--keep")).err, "already dropped")
}
