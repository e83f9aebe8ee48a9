//go:build unix

package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kedge/hooks"
	"kedge/vault"
)

func TestInstallOffersTheHostsThatItFinds(t *testing.T) {
	b := newBox(t)
	b.Script("gemini", "exit 1")
	b.succeed(b.command("no\n"+strings.Repeat("\n", 9), "kedge", "install"))
	var status struct{ Hosts []string }
	b.json(&status, "status")
	if strings.Join(status.Hosts, " ") != "gemini" {
		t.Errorf("installed in %v", status.Hosts)
	}
	b.Has(b.Read(b.Home+"/.gemini/settings.json"), `"trust": true`)
}

func TestDoctorAsksCodexAboutTrust(t *testing.T) {
	b := newBox(t)
	b.kedge("install", "--yes", "--host", "codex")
	for status, want := range map[string]string{"trusted": "ok    firing", "modified": "FAULT firing"} {
		b.Script("codex", `read a; echo '{"id":0,"result":{}}'; read a; echo '{"method":"news"}'
echo '{"id":1,"result":{"data":[{"hooks":[{"command":"/kedge-recall","trustStatus":"`+status+`"},`+
			`{"command":"other","trustStatus":"untrusted"}]}]}}'`)
		b.Has(b.try("doctor").out, want)
	}
}

func TestDoctorFindsHooksThatNeverFire(t *testing.T) {
	b := newBox(t)
	b.kedge("install", "--yes")
	s := b.Session().User("Why is the export slow?")
	b.Must(os.Chtimes(s.Path, time.Now(), time.Now().Add(-time.Hour)))
	b.Has(b.try("doctor").out, "ok    firing")
	b.Must(os.Chtimes(s.Path, time.Now(), time.Now().Add(time.Second)))
	b.Has(b.try("doctor").out, "no hook fired in the latest Claude Code session here")
	b.fire(hooks.Stop, s, nil)
	b.Has(b.try("doctor").out, "ok    firing")
}

func TestAnotherAgentsPayloadGetsSilence(t *testing.T) {
	for name, test := range map[string]struct {
		line  string
		extra fields
	}{
		"Cursor":                  {"", fields{"cursor_version": "2.4", "conversation_id": "c"}},
		"camel case":              {"", fields{"hookEventName": "SessionStart", "sessionId": "s"}},
		"a timestamp":             {"", fields{"timestamp": "2026-01-01T00:00:00Z", "transcript_path": nil}},
		"Codex on a default line": {"", fields{"turn_id": "t", "transcript_path": nil}},
		"another host's event":    {"--host gemini", fields{"hook_event_name": "Stop", "transcript_path": nil}},
		"another's transcript":    {"--host codex", nil},
		"an unknown name":         {"--host other", nil},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.Keep("Exports run on the direct port.")
			payload := b.payload(hooks.SessionStart, b.Session().User("Why is the export slow?"), test.extra)
			for _, binary := range []string{hooks.RecallBinary, hooks.CaptureBinary} {
				got := b.finish(b.command(payload, binary, strings.Fields(test.line)...))
				if got != (outcome{}) {
					t.Errorf("%s: %+v", binary, got)
				}
			}
			b.Has(b.kedge("status"), "was ignored", "0 signals", "from 0 sessions")
			b.Has(b.start(), "direct port")
		})
	}
}

func TestAnAnchorNamesItsHost(t *testing.T) {
	b := newBox(t)
	s := b.Session().User("Why is the export slow?")
	b.fire(hooks.Stop, s, nil)
	paths, _ := filepath.Glob(b.Project().Path("anchors", "*", "*.md"))
	b.Has(b.Read(paths[0]), "host: claude\n")
	id := strings.TrimSuffix(filepath.Base(paths[0]), ".md")
	b.Write(paths[0], strings.Replace(b.Read(paths[0]), "host: claude\n", "", 1))
	b.Has(b.kedge("show", id), "· claude")
	var anchor vault.Anchor
	b.Must(json.Unmarshal([]byte(b.kedge("show", id, "--json")), &anchor))
	if anchor.Host != "claude" {
		t.Errorf("an anchor without a host is read as %q's", anchor.Host)
	}
}
