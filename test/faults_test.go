//go:build unix

package test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/testbox"
	"kedge/vault/queue"
	"kedge/watcher"
)

var allEvents = []string{
	hooks.SessionStart, hooks.UserPromptSubmit, hooks.SubagentStart, hooks.PostToolUse, hooks.PostToolUseFailure, hooks.Stop,
	hooks.StopFailure, hooks.SubagentStop, hooks.PreCompact, hooks.PostCompact, hooks.SessionEnd,
}

// harmless runs every event's hook, each changed by alter, as the host would bear it.
func (b box) harmless(s *testbox.Session, extra fields, alter func(*exec.Cmd)) {
	b.Helper()
	var group sync.WaitGroup
	for _, event := range allEvents {
		cmd := b.hook(event, s, extra)
		alter(cmd)
		group.Go(func() {
			o := b.finish(cmd)
			if o.status != 0 || o.err != "" || o.out != "" && strings.Contains(event, "Stop") || strings.Contains(o.out, `"decision"`) {
				b.Errorf("%s: %+v", event, o)
			}
		})
	}
	group.Wait()
}

func (b box) indexFiles(suffix string) (paths []string) {
	_ = filepath.WalkDir(b.Project().Path("cache"), func(path string, entry fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, suffix) && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	if len(paths) == 0 {
		b.Fatalf("the cache has no %s", suffix)
	}
	return paths
}

// A fault breaks something, and returns what mends it; kedge must mend the rest.
type fault struct {
	doctor string
	start  func(b box) (mend func())
	alter  func(b box, cmd *exec.Cmd)
}

func damage(suffix string, change func([]byte) []byte) fault {
	return fault{start: func(b box) func() {
		for _, path := range b.indexFiles(suffix) {
			b.Write(path, string(change([]byte(b.Read(path)))))
		}
		return nil
	}}
}

func flipped(data []byte) []byte {
	for i := len(data) / 3; i < len(data); i += 7 {
		data[i] ^= 0x55
	}
	return data
}

var faults = map[string]fault{
	"a full disk": {doctor: "vault", alter: func(_ box, cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `trap '' XFSZ; ulimit -f 0; exec "$@"`, "sh"}, cmd.Args...)
	}},
	// Permissions mean nothing to root, so a file stands where the vault should be.
	"a vault that cannot be written": {doctor: "vault", start: func(b box) func() {
		b.Must(os.Rename(string(b.Vault), b.Home+"/aside"))
		b.Write(string(b.Vault), "")
		return func() { b.Must(os.Remove(string(b.Vault))); b.Must(os.Rename(b.Home+"/aside", string(b.Vault))) }
	}},
	"a missing vault": {doctor: "vault", start: func(b box) func() { b.Must(os.RemoveAll(string(b.Vault))); return nil }},
	"a broken config": {doctor: "settings", start: func(b box) func() {
		path := b.Home + "/.config/kedge/config.yaml"
		b.Write(path, "capture: [oops")
		return func() { b.Lacks(b.anchors(), "Second"); b.Must(os.Remove(path)) }
	}},
	"a held lock": {doctor: "locks", start: func(b box) func() {
		unlock, err := b.Project().Lock(b.Context())
		b.Must(err)
		return unlock
	}},
	"a deleted index":   {doctor: "index", start: func(b box) func() { b.Must(os.RemoveAll(b.Project().Path("cache"))); return nil }},
	"a cut index":       damage("root.bolt", func(data []byte) []byte { return data[:len(data)/3] }),
	"a garbled segment": damage(".zap", flipped),
	"a garbled catalog": damage("catalog", flipped),
	"garbled state": {start: func(b box) func() {
		for _, name := range disk.Names(b.Project().CursorDir()) {
			b.Write(filepath.Join(b.Project().CursorDir(), name), "{")
		}
		b.Write(filepath.Join(queue.Dir(b.Vault), "junk"), "{")
		return nil
	}},
	"a clock that jumped back": {doctor: "clock", start: func(b box) func() {
		return func() {
			_ = filepath.WalkDir(string(b.Vault), func(path string, _ fs.DirEntry, _ error) error {
				return os.Chtimes(path, time.Time{}, time.Now().AddDate(1, 0, 0))
			})
		}
	}},
	"stdin that never closes": {alter: func(b box, cmd *exec.Cmd) {
		read, write, err := os.Pipe()
		b.Must(err)
		b.Cleanup(func() { _, _ = read.Close(), write.Close() })
		_, _ = write.WriteString(`{"hook_event_name":`)
		cmd.Stdin = read
	}},
}

func TestAFaultHurtsNoSessionAndLosesNoWork(t *testing.T) {
	for name, f := range faults {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.kedge("install", "--yes")
			s := b.Session().User("First").Agent(decision + ", because " + reason + ".").User("Yes.")
			b.end(s)
			s.User("Second").Agent("We decided to store prices in integer cents because floats lost a cent on refunds.").User("Yes.")
			alter := func(cmd *exec.Cmd) {
				if f.alter != nil {
					f.alter(b, cmd)
				}
			}
			var mend func()
			if f.start != nil {
				mend = f.start(b)
			}
			examine := func() string {
				cmd := b.command("", "kedge", "doctor")
				alter(cmd)
				return b.finish(cmd).out
			}
			report := examine()
			b.harmless(s, fields{"prompt": "Why a mutex and no database lock?"}, alter)
			if mend != nil {
				mend()
			}
			if report += examine(); f.doctor != "" {
				b.Has(report, "FAULT "+f.doctor)
			}
			b.end(s)
			b.Has(b.start(), decision, "integer cents")
			b.Has(b.kedge("search", "round trip"), "conclusion")
			if all := b.anchors(); strings.Count(all, "> First") != 1 || strings.Count(all, "> Second") != 1 || len(b.list("--all")) != 2 {
				t.Errorf("something is lost or doubled:\n%s", all)
			}
			b.kedge("doctor", "--fix")
		})
	}
}

func TestNoPayloadReachesOutsideTheVault(t *testing.T) {
	b := newBox(t)
	s := b.Session().User("Hello there")
	s.Record(fields{"type": "user", "uuid": "../../../../escaped", "sessionId": "../../../escaped", "message": fields{"content": "More"}})
	b.Must(syscall.Mkfifo(b.Home+"/pipe", 0o600))
	for _, extra := range []fields{
		{"session_id": "../../../../escaped", "agent_id": "../../../../escaped", "source": "compact"}, {"session_id": b.Home + "/escaped", "prompt": "escaped words here"},
		{"transcript_path": b.Home + "/pipe"}, {"transcript_path": "/dev/zero"}, {"transcript_path": b.Home}, {"transcript_path": 7, "session_id": nil, "tool_input": "x"},
		{"tool_name": "Read", "tool_input": fields{"file_path": "../../escaped"}}, {"prompt": strings.Repeat("x", hooks.MaxPayload)},
	} {
		b.harmless(s, extra, func(*exec.Cmd) {})
	}
	for _, input := range []string{"", "null", "[]", strings.Repeat(`{"a":`, 1e6) + "1}"} {
		b.harmless(s, nil, func(cmd *exec.Cmd) { cmd.Stdin = strings.NewReader(input) })
	}
	b.kedge("watch", "--once")
	_ = filepath.WalkDir(filepath.Dir(b.Home), func(path string, entry fs.DirEntry, _ error) error {
		if info, _ := entry.Info(); strings.Contains(entry.Name(), "escaped") || strings.HasPrefix(path, string(b.Vault)) && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
		return nil
	})
}

func TestASecretReachesNeitherDiskNorModel(t *testing.T) {
	b := newBox(t)
	server := b.withServer(concludes(fields{"kind": "decision", "claim": "The model repeats ACME-1234567.", "evidence": []fields{{"quote": reason}}}))
	b.kedge("config", "set", "capture.redact", `ACME-\d+`)
	token := "ghp_" + strings.Repeat("aB3", 12)
	leak := fmt.Sprintf("%s ACME-1234567 postgres://app:hunter2x@db <private>my salary</private>", token)
	b.Write("CLAUDE.md", leak)
	b.Write(".env", "API_TOKEN=none\n")
	s := b.Session().User(leak).Agent(reason+" "+leak).Bash(strings.Repeat("x", 380)+" "+leak, "error: <private>\nerror: my salary\n</private>"+leak, true).
		Tool("Write", fields{"file_path": b.Path("a"), "content": leak}, "", false).Tool("TodoWrite", fields{"todos": []fields{{"content": leak}}}, "", false).
		Record(fields{"type": "queue-operation", "operation": "enqueue", "content": leak}).Raw(`{"type":"` + token + "\"}\n").Compact(leak)
	b.add(fields{"claim": "A " + leak, "why": leak, "cues": []string{leak}, "trace": []fields{{"step": "premise", "text": leak}}, "premises": keyPremise("None.", ".env", "API_TOKEN", "none")})
	b.Write(".env", "API_TOKEN="+token+"\n")
	b.kedge("share", strings.TrimSpace(b.kedge("mark", "chose "+leak, "--concept", "ACME-1234567 x", "--uncertain", leak)))
	b.kedge("work", "add", "--share", leak)
	b.harmless(s, fields{"prompt": leak, "error": leak}, func(*exec.Cmd) {})
	b.Setenv("KEDGE_DISTILLER_API_KEY", "hunter2x")
	b.kedge("config", "set", "distiller.model", "other")
	b.kedge("watch", "--once")
	b.Has(b.kedge("list"), "The model repeats")
	everywhere := b.ReadAll(string(b.Vault)) + b.ReadAll(b.Path(".kedge")) + b.ReadAll(b.Home+"/.config") + strings.Join(server.then(works), "") + b.kedge("config") + b.start()
	b.Lacks(strings.ToLower(everywhere), "ab3ab3", "1234567", "hunter2x", "salar")
}

// storm kills hooks and watchers at random instants while eight sessions write.
func storm(b box, kills int64) {
	var killed atomic.Int64
	var group sync.WaitGroup
	strike := func(random *rand.Rand, cmd *exec.Cmd, within time.Duration) {
		if err := cmd.Start(); err != nil {
			b.Error(err)
			return
		}
		timer := time.AfterFunc(time.Duration(random.Int64N(int64(within))), func() { _ = cmd.Process.Kill() })
		if _ = cmd.Wait(); !timer.Stop() && !cmd.ProcessState.Exited() {
			killed.Add(1)
		}
	}
	sessions, said := make([]*testbox.Session, 8), make([]int, 8)
	for i := range sessions {
		sessions[i] = b.Session()
		group.Go(func() {
			for random := rand.New(rand.NewPCG(uint64(i), 6)); killed.Load() < kills && !b.Failed(); said[i]++ {
				sessions[i].User(fmt.Sprintf("<%d/%d>", i, said[i])).Bash("make", "ok", false)
				if said[i]%10 == 0 {
					sessions[i].User(fmt.Sprintf("We decided to give tenant %d a quota of %d jobs because its imports starve the others.", i, said[i]))
				}
				event := []string{hooks.Stop, hooks.PreCompact, hooks.PostToolUse, hooks.SessionEnd}[random.IntN(4)]
				strike(random, b.hook(event, sessions[i], nil), 50*time.Millisecond)
			}
		})
	}
	for random := rand.New(rand.NewPCG(9, 6)); killed.Load() < kills && !b.Failed(); {
		strike(random, b.command("", "kedge", "watch", "--once"), 600*time.Millisecond)
	}
	group.Wait()
	for _, s := range sessions {
		b.fire(hooks.SessionEnd, s, nil)
	}
	b.kedge("watch", "--once")
	filed, claims := map[string]int{}, map[string]bool{}
	for line := range strings.Lines(b.anchors()) {
		filed[line]++
	}
	for i := range sessions {
		for n := range said[i] {
			if count := filed[fmt.Sprintf("> <%d/%d>\n", i, n)]; count != 1 {
				b.Errorf("record %d of session %d is filed %d times", n, i, count)
			}
		}
	}
	for _, c := range b.list("--all") {
		if claims[c.Claim] {
			b.Errorf("concluded twice: %s", c.Claim)
		}
		claims[c.Claim] = true
	}
	b.Has(b.kedge("search", "quota"), "conclusion")
}

func TestKillsDuringWritesAndCompactionLeaveTheCatalogRight(t *testing.T) {
	b := newBox(t)
	var notes []fields
	for n := range 400 {
		notes = append(notes, fields{"claim": fmt.Sprintf("Aisle %d holds item%d.", n, n)})
	}
	ids := b.add(notes...)
	random := rand.New(rand.NewPCG(18, 6))
	manifest := b.Project().Path("cache", "catalog")
	replaced := regexp.MustCompile(`"Replaced":\d+`)
	var dropped []string
	for n := range 90 {
		cmd := b.command("", "kedge", "drop", ids[n])
		within := 60 * time.Millisecond
		switch n % 6 {
		case 0, 1:
			cmd = b.command("", "kedge", "mark", fmt.Sprintf("shelf%d is number %d", n, n))
		case 2:
			// The watcher takes this for a catalog that is due to be built anew.
			b.Write(manifest, replaced.ReplaceAllString(b.Read(manifest), `"Replaced":99999`))
			cmd = b.command("", "kedge", "watch", "--once")
			within = 400 * time.Millisecond
		}
		b.Must(cmd.Start())
		timer := time.AfterFunc(time.Duration(random.Int64N(int64(within))), func() { _ = cmd.Process.Kill() })
		if cmd.Wait() == nil && n%6 > 2 {
			dropped = append(dropped, ids[n])
		}
		timer.Stop()
	}
	for _, id := range dropped {
		b.Has(b.kedge("show", id), "dropped")
	}
	before := b.kedge("list", "--all", "--json")
	b.kedge("reindex")
	if after := b.kedge("list", "--all", "--json"); after != before || strings.Count(after, "Aisle") != 400 {
		t.Errorf("reindex changed the list, of %d bytes, to one of %d", len(before), len(after))
	}
}

func TestEditsOfALargeVaultAreNoticed(t *testing.T) {
	b := newBox(t)
	var notes []fields
	for n := range 1100 {
		notes = append(notes, fields{"claim": fmt.Sprintf("Aisle %d holds item%d.", n, n)})
	}
	ids := b.add(notes...)
	b.kedge("watch", "--once")
	edited := b.Get(ids[7]).Path
	file, err := os.OpenFile(edited, os.O_WRONLY|os.O_APPEND, 0)
	b.Must(err)
	_, err = file.WriteString("\nThe quokkas live there.\n")
	b.Must(errors.Join(err, file.Close()))
	b.Has(b.kedge("show", ids[7]), "quokkas")
	b.kedge("list")
	b.Has(b.kedge("search", "quokkas"), "Aisle 7 ")

	b.Must(os.Remove(edited))
	b.Write(".kedge/conclusions/pulled.md", "---\nkind: decision\n---\n# Wombats dig.\n")
	b.fire(hooks.Stop, b.Session().User("Where do the numbats sleep?"), nil)
	found := b.kedge("search", "quokkas wombats numbats")
	b.Has(found, "Wombats dig", "numbats sleep")
	b.Lacks(found, "Aisle 7 ")
}

func TestAHugeSharedNoteIsLeftToTheWatcher(t *testing.T) {
	b := newBox(t)
	b.add(fields{"claim": "Prices are in cents."})
	padding := strings.Repeat("a.token=b.secret,", 6000)
	b.Write(".kedge/conclusions/huge.md", "---\nkind: decision\npadding: "+padding+"\n---\n# Wombats dig.\n")
	pack := b.start()
	b.Has(pack, "cents")
	b.Lacks(pack, "Wombats")
	b.kedge("watch", "--once")
	b.Has(b.start(), "Wombats")
}

func TestAThousandKills(t *testing.T) { storm(newBox(t), 1000) }

func TestOneWatcherRunsWithACleanEnvironmentAndLeaves(t *testing.T) {
	b := newBox(t)
	b.Must(os.Remove(b.Bin + "/kedge"))
	b.Script("kedge", fmt.Sprintf(`env >>"$HOME/environments"; exec %s/kedge "$@"`, built))
	for name, value := range map[string]string{
		"KEDGE_WATCHER_AUTOSTART": "true", "KEDGE_WATCHER_QUIET_SECONDS": "1", "KEDGE_WATCHER_IDLE_SECONDS": "1",
		"ANTHROPIC_API_KEY": "of-one-session", "KEDGE_DISTILLER_MODEL": "of-one-session",
	} {
		b.Setenv(name, value)
	}
	s := b.Session().User("Lock it")
	b.harmless(s, nil, func(*exec.Cmd) {})
	// The last message lags its hook, and then the session only goes quiet.
	b.fire(hooks.Stop, s, nil)
	s.Agent(decision + ", because " + reason + ".").User("Yes.")
	b.eventually("the conclusion", func() bool { return len(disk.Names(b.Project().Path("conclusions"))) == 1 })
	b.eventually("the watcher to leave", func() bool { return !watcher.Running(b.Vault) && len(queue.List(b.Vault)) == 0 })
	b.Lacks(b.Read(b.Home+"/environments"), "of-one-session")
}

func TestAWatcherFindsWorkWithoutEventsAndGivesWay(t *testing.T) {
	b := newBox(t)
	b.Setenv("KEDGE_WATCHER_IDLE_SECONDS", "1")
	foreground := b.command("", "kedge", "watch")
	b.Must(foreground.Start())
	b.eventually("the watcher", func() bool { return disk.Exists(queue.Dir(b.Vault)) })
	// Events now come from a folder that is no longer the queue.
	b.Must(os.Rename(queue.Dir(b.Vault), b.Home+"/unwatched"))
	b.fire(hooks.SessionEnd, b.Session().User("Lock it").Agent(decision+", because "+reason+".").User("Yes."), nil)
	b.eventually("the conclusion", func() bool { return len(b.list()) == 1 })
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", foreground.Process.Pid))
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		// Whatever runs the tests may have handed a socket down.
		if inherited, _ := os.Readlink("/proc/self/fd/" + filepath.Base(descriptor)); target != inherited {
			b.Lacks(target, "socket")
		}
	}
	b.kedge("watch", "--once")
	b.Must(foreground.Wait())
}

func TestAnUpgradeReplacesARunningWatcher(t *testing.T) {
	b := newBox(t)
	b.Setenv("KEDGE_WATCHER_AUTOSTART", "true")
	b.Setenv("KEDGE_WATCHER_IDLE_SECONDS", "600")
	b.start()
	b.eventually("the watcher", func() bool { return watcher.Running(b.Vault) && len(queue.List(b.Vault)) == 0 })
	b.Script("kedge.new", fmt.Sprintf(`: >"$HOME/upgraded"; exec %s/kedge "$@"`, built))
	b.Must(os.Rename(b.Bin+"/kedge.new", b.Bin+"/kedge"))
	b.eventually("the new watcher", func() bool { return disk.Exists(b.Home+"/upgraded") && watcher.Running(b.Vault) })
}

func TestReadersSearchWhileTheIndexIsWritten(t *testing.T) {
	b := newBox(t)
	b.end(b.Session().User("The pooler turns off prepared statements, which is why exports are slow."))
	writer := b.command("", "sh", "-c", `for n in $(seq 25); do kedge mark "note $n" && kedge watch --once || exit 1; done`)
	b.Must(writer.Start())
	for range 40 {
		b.Has(b.prompt(b.Session(), "Do prepared statements work through the pooler?"), "exports are slow")
	}
	b.Must(writer.Wait())
	if segments := b.indexFiles(".zap"); len(segments) > 8 {
		t.Errorf("25 updates left %d segments", len(segments))
	}
}

func TestTheHookBinariesAreStaticAndCaptureIsLean(t *testing.T) {
	for _, name := range binaries {
		if data, _ := os.ReadFile(filepath.Join(built, name)); bytes.Contains(data[:4096], []byte("/ld-")) {
			t.Errorf("%s needs a dynamic loader", name)
		}
	}
	linked, err := exec.Command("go", "list", "-deps", "../cmd/kedge-capture").Output()
	for _, heavy := range []string{"bleve", "viper", "openai", "net/http", "toml", "semver", "cobra", "charm"} {
		if err != nil || bytes.Contains(linked, []byte(heavy)) {
			t.Errorf("kedge-capture links %s (%v)", heavy, err)
		}
	}
}

func TestACrashOfTheRecallHookCannotRejectAPrompt(t *testing.T) {
	b := newBox(t)
	b.kedge("install", "--yes")
	b.Script(hooks.RecallBinary, "exit 2")
	line := gjson.Get(b.Read(hooks.SettingsFiles("")[0]), "hooks.UserPromptSubmit.0.hooks.0.command").Str
	b.Has(line, hooks.RecallBinary)
	b.succeed(b.command("", "sh", "-c", line))
}

func TestNothingIsWrittenWhenRedactionCannotRun(t *testing.T) {
	b := newBox(t)
	b.Write(b.Home+"/.config/kedge/config.yaml", "capture:\n  redact: ['(unclosed']\n")
	s := b.Session().User("Words that may be secret")
	b.harmless(s, fields{"prompt": "Words that may be secret"}, func(*exec.Cmd) {})
	for _, args := range [][]string{{"watch", "--once"}, {"import", s.Path}, {"mark", "Words that may be secret"}} {
		b.Has(b.try(args...).err, "config.yaml: line 2: capture.redact")
	}
	b.Lacks(b.ReadAll(string(b.Vault)), "may be secret")
}

func TestAMergeLeavesNoOldSegment(t *testing.T) {
	b := newBox(t)
	for round := range 4 {
		var proposals []fields
		for n := range 600 {
			proposals = append(proposals, fields{"claim": fmt.Sprint("Rule ", round, " ", n)})
		}
		b.add(proposals...)
		if b.kedge("watch", "--once"); len(b.indexFiles(".zap")) != 1 {
			t.Fatalf("round %d left %v", round, b.indexFiles(".zap"))
		}
	}
}
