package install

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
)

var tomlAsSaved = map[string]string{
	"empty":               "",
	"blank":               "\n\n",
	"no last line break":  `model = "o3" # mine`,
	"CRLF and a BOM":      "\uFEFF# mine\r\nmodel = 'o3'\r\n\r\n[tui]\r\n  x = [\r\n 1,\r\n]\r\n\r\n\r\n",
	"other servers":       "[mcp_servers.docs]\ncommand = \"docs\"\n\n[mcp_servers.docs.env]\nA = \"1\"\n# last\n",
	"a header in a text":  "notes = \"\"\"\n[mcp_servers.kedge]\ncommand = \"x\"\n\"\"\"\n",
	"a choice of its own": "model_reasoning_summary = \"detailed\"\n",
}

const othersHooks = `{
	"hooks": {"SessionStart": [ {"hooks": [{"type": "command", "command": "say hello"}]} ]}
}`

func TestEveryHostsFilesKeepTheirBytes(t *testing.T) {
	type files struct{ host, hooks, server string }
	tests := map[string]files{
		"comments": {host: "gemini", hooks: "// mine\n{\n  \"ui\": {\"theme\": \"x\"} /* too */\n}\n"},
		"servers":  {host: "gemini", hooks: `{"mcpServers":{"docs":{"command":"docs"}},"hooks":{}}`},
		"others":   {host: "gemini", hooks: othersHooks},
	}
	for name, config := range tomlAsSaved {
		tests[name] = files{"codex", othersHooks, config}
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			b, options, _ := setUp(t)
			h := hosts.Named(test.host)
			server := h.Server("", "")
			b.Write(server.File, test.server)
			b.Write(settingsPath(h, ""), test.hooks)
			folder := b.Home + "/." + test.host
			original := b.ReadAll(folder)
			options.Host = test.host
			_, err := Install(options)
			b.Must(err)
			f, err := newPlan(h).open(server.File)
			b.Must(err)
			if got := f.lookup(append(server.Key, "command")...); got != b.Bin+"/kedge" {
				t.Errorf("the server's command is %v", got)
			}
			hooksKept := isSubsequence(test.hooks, b.Read(settingsPath(h, "")))
			if !hooksKept || !isSubsequence(test.server, b.Read(server.File)) {
				t.Errorf("bytes were lost:\n%s", b.ReadAll(folder))
			}
			options.Allow = false
			if again, err := Install(options); err != nil || len(again.Changes) > 0 {
				t.Errorf("a second install changed %v, %v", again.Changes, err)
			}
			_, err = Uninstall(b.Vault, b.Dir, false)
			b.Must(err)
			if got := b.ReadAll(folder); got != original || !disk.Exists(server.File) {
				t.Errorf("got %q, want %q", got, original)
			}
		})
	}
}

func TestUninstallLeavesNoFileWhereThereWasNone(t *testing.T) {
	for _, h := range hosts.All {
		b, user, _ := setUp(t)
		user.Host = h.Profile().Name
		local := user
		local.Project = b.Dir
		for _, options := range []Options{{Host: user.Host, Home: b.Vault, Binaries: b.Bin}, user, local} {
			_, err := Install(options)
			b.Must(err)
		}
		_, err := Uninstall(b.Vault, "", false)
		b.Must(err)
		b.Lacks(b.ReadAll(b.Home+"/."+user.Host)+b.ReadAll(b.Dir+"/."+user.Host), ".json", ".toml", ".md")
	}
}

func TestCodexKeepsTrustAndPositions(t *testing.T) {
	b, options, _ := setUp(t)
	options.Host = "codex"
	h := hosts.Named("codex")
	_, err := Install(options)
	b.Must(err)
	config := h.Server("", "").File
	b.Lacks(b.Read(config), "trust")
	const trust = "\n[hooks.state.\"x:stop:0:0\"]\ntrusted_hash = \"sha256:1\"\n"
	b.Write(config, "a = 1\n"+b.Read(config)+trust)
	f, err := readJSON(settingsPath(h, ""))
	b.Must(err)
	b.Must(f.push(group{Hooks: []handler{{Type: "command", Command: "say done"}}}, "hooks", "Stop"))
	b.Must(f.save(false))

	options.Binaries = b.Bin + "-moved"
	b.Must(os.Rename(b.Bin, options.Binaries))
	_, err = Install(options)
	b.Must(err)
	if want := strings.ReplaceAll(string(f.bytes()), b.Bin, options.Binaries); b.Read(f.path) != want {
		t.Errorf("handlers moved:\n%s", b.Read(f.path))
	}
	receipt, err := Uninstall(b.Vault, b.Dir, false)
	b.Must(err)
	b.Has(strings.Join(receipt.Warnings, "\n"), "need your trust again")
	if got := b.Read(config); got != "a = 1\n"+trust {
		t.Errorf("got %q", got)
	}
}

func TestATOMLFileThatCannotBeEditedIsLeftAlone(t *testing.T) {
	for _, config := range []string{
		"a = ", "mcp_servers = {}\n", "mcp_servers = 1\n", "[mcp_servers]\nkedge = {command = 'k'}\n",
		"a = " + strings.Repeat("[", 1e6),
	} {
		b, options, _ := setUp(t)
		options.Host = "codex"
		options.Thinking = false
		path := hosts.Named("codex").Server("", "").File
		b.Write(path, config)
		receipt, err := Install(options)
		b.Must(err)
		b.Has(strings.Join(receipt.Warnings, "\n"), "not registered: "+path)
		if b.Read(path) != config {
			t.Errorf("%.30q became %.90q", config, b.Read(path))
		}
	}
}

func FuzzTOML(f *testing.F) {
	for _, seed := range tomlAsSaved {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parseTOML(source{original: data})
		if err != nil || file.lookup("s", "k") != nil || file.merge(map[string]any{"c": `"\`}, "s", "k") != nil {
			return
		}
		if file.lookup("s", "k", "c") != `"\` {
			t.Fatalf("the value is not there:\n%s", file.text)
		}
		file.remove("s", "k")
		if !bytes.Equal(file.bytes(), data) {
			t.Fatalf("got %q", file.bytes())
		}
	})
}
