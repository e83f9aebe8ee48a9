//go:build unix

// Package test drives the built binaries from outside, as a user and the host do.
package test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"kedge/hooks"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/watcher"
)

type fields = testbox.Fields

var (
	// built holds the three binaries.
	built string
	// outside is the environment as it was before any test replaced it.
	outside  = map[string]string{}
	binaries = []string{"kedge", hooks.CaptureBinary, hooks.RecallBinary}
)

func TestMain(m *testing.M) {
	for _, name := range []string{
		"KEDGE_TEST_CLIENT", "KEDGE_TEST_CODEX", "KEDGE_TEST_GEMINI", "KEDGE_TEST_LLAMA",
		"KEDGE_TEST_ARCHIVE", "KEDGE_TEST_GIT", "KEDGE_TEST_REQUIRE",
	} {
		outside[name] = os.Getenv(name)
	}
	settings, err := exec.Command("go", "env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS").Output()
	if err == nil {
		err = json.Unmarshal(settings, &outside)
	}
	if err == nil {
		built, err = os.MkdirTemp("", "kedge-built")
	}
	if err == nil {
		build := exec.Command("go", "build", "-o", built+"/", "../cmd/...")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Println("building the binaries:", err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(built)
	os.Exit(status)
}

// need returns the real component that a variable names, or skips the test.
func need(t testing.TB, variable string) string {
	t.Helper()
	if outside[variable] == "" && outside["KEDGE_TEST_REQUIRE"] != "" {
		t.Fatalf("%s is not set", variable)
	} else if outside[variable] == "" {
		t.Skipf("%s is not set", variable)
	}
	return outside[variable]
}

// box is a testbox with the binaries on its PATH.
type box struct{ *testbox.Box }

func newBox(t testing.TB) box {
	b := box{testbox.New(t)}
	for _, name := range binaries {
		b.Must(os.Link(filepath.Join(built, name), filepath.Join(b.Bin, name)))
	}
	// A watcher that a test started must be gone before its folders are.
	t.Cleanup(func() {
		b.eventually("the watcher to stop", func() bool {
			if watcher.Running(b.Vault) {
				_ = exec.Command(filepath.Join(built, "kedge"), "uninstall").Run()
			}
			return !b.hasWatcherProcess()
		})
	})
	return b
}

// hasWatcherProcess also sees a watcher that has been started and has not yet taken its lock. It needs /proc.
func (b box) hasWatcherProcess() bool {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(paths, func(path string) bool {
		line, _ := os.ReadFile(path)
		return strings.HasPrefix(string(line), filepath.Join(b.Bin, "kedge")+"\x00watch\x00--background")
	})
}

// withGo lets a script build the project without the network.
func (b box) withGo() {
	b.Setenv("PATH", os.Getenv("PATH")+":"+filepath.Join(outside["GOROOT"], "bin"))
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		b.Setenv(name, outside[name])
	}
	b.Setenv("GOPROXY", "off")
	b.Write(filepath.Join(b.Home, ".config/go/telemetry/mode"), "off")
}

type outcome struct {
	out, err string
	status   int
}

func (b box) command(stdin, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stdin = b.Dir, strings.NewReader(stdin)
	return cmd
}

func (b box) finish(cmd *exec.Cmd) outcome {
	b.Helper()
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		b.Fatal(err)
	}
	return outcome{out.String(), errs.String(), cmd.ProcessState.ExitCode()}
}

func (b box) try(args ...string) outcome {
	b.Helper()
	return b.finish(b.command("", "kedge", args...))
}

func (b box) succeed(cmd *exec.Cmd) string {
	b.Helper()
	o := b.finish(cmd)
	if o.status != 0 {
		b.Fatalf("%v exited %d:\n%s%s", cmd.Args, o.status, o.out, o.err)
	}
	return o.out
}

func (b box) kedge(args ...string) string {
	b.Helper()
	return b.succeed(b.command("", "kedge", args...))
}

func (b box) json(into any, args ...string) {
	b.Helper()
	b.Must(json.Unmarshal([]byte(b.kedge(append(args, "--json")...)), into))
}

func (b box) list(args ...string) (all []*vault.Conclusion) {
	b.Helper()
	b.json(&all, append([]string{"list"}, args...)...)
	return all
}

// add keeps proposals, and returns their ids.
func (b box) add(proposals ...fields) []string {
	b.Helper()
	var lines strings.Builder
	for _, proposal := range proposals {
		proposal["kind"] = cmp.Or(proposal["kind"], any("decision"))
		b.Must(json.NewEncoder(&lines).Encode(proposal))
	}
	return strings.Fields(b.succeed(b.command(lines.String(), "kedge", "add", "--keep")))
}

func (b box) payload(event string, s *testbox.Session, extra fields) string {
	payload := fields{"hook_event_name": event, "session_id": s.ID, "transcript_path": s.Path, "cwd": b.Dir}
	for name, value := range extra {
		payload[name] = value
	}
	data, _ := json.Marshal(payload)
	return string(data)
}

func binaryFor(event string) string {
	if event == hooks.SessionStart || event == hooks.UserPromptSubmit || event == hooks.SubagentStart {
		return hooks.RecallBinary
	}
	return hooks.CaptureBinary
}

func (b box) hook(event string, s *testbox.Session, extra fields) *exec.Cmd {
	return b.command(b.payload(event, s, extra), binaryFor(event))
}

// fire runs a hook, and returns what the model would get.
func (b box) fire(event string, s *testbox.Session, extra fields) string {
	b.Helper()
	return hooks.DecodeReply([]byte(b.succeed(b.hook(event, s, extra)))).Context
}

func (b box) start() string {
	b.Helper()
	return b.fire(hooks.SessionStart, b.Session(), fields{"source": "startup"})
}

// startAndAsk is start for a session that goes on to have a prompt, so that its pack counts as told.
func (b box) startAndAsk() string {
	b.Helper()
	s := b.Session()
	pack := b.fire(hooks.SessionStart, s, fields{"source": "startup"})
	b.prompt(s, "hello")
	return pack
}

func (b box) prompt(s *testbox.Session, words string) string {
	b.Helper()
	return b.fire(hooks.UserPromptSubmit, s, fields{"prompt": words})
}

// end ends a session, and distills it.
func (b box) end(s *testbox.Session) {
	b.Helper()
	b.fire(hooks.SessionEnd, s, nil)
	b.kedge("watch", "--once")
}

func (b box) anchors() string { return b.ReadAll(b.Project().Path("anchors")) }

// eventually waits for something that another process does.
func (b box) eventually(what string, done func() bool) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("waited in vain for %s; the last error is %+v", what, b.Vault.LastTrouble())
		}
	}
}

func keyPremise(words, file, key, value string) []fields {
	return []fields{{"text": words, "check": fields{"kind": "key", "file": file, "key": key, "value": value}}}
}
