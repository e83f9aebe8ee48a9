package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kedge/hooks"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/testbox"
)

var settingsAsSaved = map[string]string{
	"empty": "", "empty object": "{}", "one line": `{"model":"opus","hooks":{}}`,
	"tabs, CRLF and a BOM": "\uFEFF{\r\n\t\"z\": 1.50,\r\n\t\"a\": \"\\u00e9\"\r\n}\r\n",
	"others' hooks": `{
    "hooks": {
        "Stop": [ {"matcher": "", "hooks": [{"type": "command", "command": "say kedge-capture", "odd": 1}]} ],
        "PreCompact": []
    },
    "showThinkingSummaries": false,
    "permissions": {"allow": ["Bash(kedge show:*)"]}
}
`,
}

var events = eventsOf(hosts.Default())

func statePath() string { return hosts.Default().Server("", "").File }

func setUp(t *testing.T) (*testbox.Box, Options, string) {
	b := testbox.New(t)
	b.Script(hooks.CaptureBinary, "")
	b.Script(hooks.RecallBinary, "")
	return b, Options{Home: b.Vault, Binaries: b.Bin, Version: "v2.1.328", Thinking: true, Allow: true}, settingsPath(hosts.Default(), "")
}

func isSubsequence(part, whole string) bool {
	for i := range len(whole) {
		if part != "" && part[0] == whole[i] {
			part = part[1:]
		}
	}
	return part == ""
}

func TestInstallKeepsEveryByteAndUninstallGivesThemBack(t *testing.T) {
	for name, original := range settingsAsSaved {
		t.Run(name, func(t *testing.T) {
			b, options, path := setUp(t)
			b.Write(path, original)
			_, err := Install(options)
			b.Must(err)
			installed := b.Read(path)
			if !isSubsequence(strings.Replace(original, "false", "", 1), installed) || !json.Valid([]byte(strings.TrimPrefix(installed, "\uFEFF"))) {
				t.Errorf("bytes were lost, or the JSON is no longer strict:\n%s", installed)
			}
			before := b.ReadAll(b.Home)
			if again, err := Install(options); err != nil || len(again.Changes) > 0 || before != b.ReadAll(b.Home) {
				t.Errorf("a second install changed %v, %v", again.Changes, err)
			}
			_, err = Uninstall(b.Vault, b.Dir, false)
			b.Must(err)
			if got, left := b.Read(path), disk.Names(hooks.ConfigDir()); got != original || len(left) != 1 || disk.Exists(statePath()) {
				t.Errorf("got %q, want %q; left %v", got, original, left)
			}
		})
	}
}

func TestUninstallKeepsWhatTheUserChangedMeanwhile(t *testing.T) {
	const original = "{\n  \"model\": \"opus\"\n}\n"
	for _, edit := range []*strings.Replacer{strings.NewReplacer("opus", "haiku"), strings.NewReplacer(`"model"`, "// mine\n  \"model\"")} {
		b, options, path := setUp(t)
		b.Write(path, original)
		_, err := Install(options)
		b.Must(err)
		b.Write(path, edit.Replace(b.Read(path)))
		_, err = Uninstall(b.Vault, b.Dir, false)
		if got := b.Read(path); err != nil || got != edit.Replace(original) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestALinkedSettingsFileStaysALinkWithItsMode(t *testing.T) {
	b, options, path := setUp(t)
	b.Write("dotfiles/settings.json", "{}")
	b.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	b.Must(os.Symlink(b.Path("dotfiles/settings.json"), path))
	_, err := Install(options)
	b.Must(err)
	b.Has(b.Read("dotfiles/settings.json"), hooks.CaptureBinary)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o644 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestSettingsThatDoNotParseAreLeftAlone(t *testing.T) {
	for _, broken := range []string{"{\n\"a\": }", "[]", `{"a": 1,}`, "// mine\n{}", `{"hooks": []}`, `{"hooks": {"Stop": 1}}`, strings.Repeat("[", 1e6)} {
		b, options, path := setUp(t)
		b.Write(path, broken)
		before := b.ReadAll(b.Home)
		if _, err := Install(options); err == nil || !strings.Contains(err.Error(), path) || before != b.ReadAll(b.Home) {
			t.Errorf("%.20q: got %v", broken, err)
		}
	}
}

func TestOnlyEventsThatTheClientKnowsAreRegistered(t *testing.T) {
	for version, missing := range map[string][]string{
		"v2.1.328": nil, "": {hooks.StopFailure, hooks.PostCompact}, "v2.1.50": {hooks.StopFailure, hooks.PostCompact}, "v2.1.76": {hooks.StopFailure},
	} {
		b, options, path := setUp(t)
		options.Version = version
		receipt, err := Install(options)
		b.Must(err)
		if b.Lacks(b.Read(path), missing...); len(receipt.Events) != len(events)-len(missing) || (version == "") != (len(receipt.Warnings) == 1) {
			t.Errorf("%q: got %+v", version, receipt)
		}
	}
}

func TestCommandsAreQuotedForEachSystem(t *testing.T) {
	got := event{binary: hooks.CaptureBinary}.command(`C:\Users\Jo Ann`, "windows")
	if !strings.HasSuffix(got, " 'C:/Users/Jo Ann/kedge-capture.exe'") {
		t.Errorf("got %s", got)
	}
	got = binaryOf(map[string]any{"command": events[0].command(`/it's "$odd"`, "linux")})
	if got != `/it's "$odd"/kedge-recall` {
		t.Errorf("got %s", got)
	}
}

func TestThePluginHasTheSameEvents(t *testing.T) {
	f, err := readJSON("../plugin/hooks/hooks.json")
	if err != nil || len(f.eventNames()) != len(events) {
		t.Fatalf("it has %v, %v", f.eventNames(), err)
	}
	for _, e := range events {
		if !strings.Contains(f.get("hooks", e.name).String(), e.binary) {
			t.Errorf("%s does not run %s", e.name, e.binary)
		}
	}
}

func FuzzSettings(f *testing.F) {
	for _, seed := range settingsAsSaved {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parseJSON(data)
		if err != nil || file.hasHooks() {
			return
		}
		if _, err := file.register(events, "/bin", "v9.0.0"); err != nil {
			return
		}
		again, err := parseJSON(file.bytes())
		if err != nil || !slices.Contains(again.eventNames(), hooks.Stop) {
			t.Fatalf("installing broke it (%v):\n%s", err, file.bytes())
		}
		again.takeOut(hosts.Default(), added{})
		if last, err := parseJSON(again.bytes()); err != nil || last.hasHooks() {
			t.Fatalf("uninstalling broke it (%v):\n%s", err, again.bytes())
		}
	})
}
