//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kedge/config"
	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/vault"
)

// missing says where got lacks something of want. Fields may have been added.
func missing(want, got any, at string) string {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for name, value := range want {
			if _, has := object[name]; !has {
				return at + "." + name + " is gone"
			} else if gap := missing(value, object[name], at+"."+name); gap != "" {
				return gap
			}
		}
	case []any:
		list, isList := got.([]any)
		if !isList || len(list) != len(want) {
			return fmt.Sprintf("%s is %v, want %d items", at, got, len(want))
		}
		for i := range want {
			if gap := missing(want[i], list[i], fmt.Sprintf("%s[%d]", at, i)); gap != "" {
				return gap
			}
		}
	default:
		if want != got {
			return fmt.Sprintf("%s is %v, want %v", at, got, want)
		}
	}
	return ""
}

const fixture = "testdata/format1"

// formatOneBox has the vault and the checkout that the first release wrote.
func formatOneBox(t *testing.T) box {
	b := newBox(t)
	b.Must(os.CopyFS(string(b.Vault), os.DirFS(fixture+"/vault")))
	b.Must(os.CopyFS(b.Dir, os.DirFS(fixture+"/checkout")))
	b.Git("remote", "add", "origin", "https://example.com/shop.git")
	return b
}

func TestAFormatOneVaultOpensWholeAndGivesTheSameJSON(t *testing.T) {
	b := formatOneBox(t)
	outputs := disk.Names(fixture + "/json")
	if len(outputs) == 0 {
		t.Fatal("the fixture has no outputs")
	}
	for _, name := range outputs {
		data, err := os.ReadFile(filepath.Join(fixture, "json", name))
		b.Must(err)
		var released struct {
			Args   []string
			Output any
		}
		b.Must(json.Unmarshal([]byte(strings.NewReplacer("$VAULT", string(b.Vault), "$CHECKOUT", b.Dir).Replace(string(data))), &released))
		var got any
		b.json(&got, released.Args...)
		if gap := missing(released.Output, got, "kedge "+strings.Join(released.Args, " ")); gap != "" {
			t.Error(gap)
		}
	}
	// What it had read is still known to have been read.
	transcript, _ := filepath.Abs(fixture + "/transcript.jsonl")
	b.Has(b.kedge("import", transcript), "0 new anchors")
}

func TestAFormatOneVaultGainsItsCitationsAndLosesNothing(t *testing.T) {
	b := formatOneBox(t)
	b.Commit()
	notes := func() string { return b.ReadAll(b.Project().Path("conclusions")) + b.ReadAll(b.Path(".kedge")) }
	// Upkeep would let the fixture's unreviewed notes lapse, once they are old enough.
	for _, c := range b.list() {
		b.kedge("keep", c.ID)
	}
	before := notes()
	b.kedge("watch", "--once")
	b.Write("queue/retry.go", "package queue\n\nconst maxRetries = 9\n")
	var c vault.Conclusion
	b.json(&c, "show", "1wgw")
	b.Has(fmt.Sprint(c.Outdated), "queue/retry.go now has maxRetries = 9")
	if notes() != before {
		t.Error("a note's file was rewritten")
	}
}

// shellLines returns the commands in a page's sh blocks.
func shellLines(page string) (lines []string) {
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		lines = append(lines, strings.Split(strings.TrimSpace(block[1]), "\n")...)
	}
	return lines
}

func TestTheReadmesCommandsRun(t *testing.T) {
	b := newBox(t)
	b.withGo()
	source, _ := filepath.Abs("..")
	for _, name := range binaries {
		b.Must(os.Remove(filepath.Join(b.Bin, name)))
	}
	b.Setenv("PATH", os.Getenv("PATH")+":"+b.Home+"/.local/bin")
	readme, settings := b.Read(source+"/README.md"), hooks.SettingsFiles("")[0]
	b.Write(settings, "{ }")
	printed := ""
	for _, line := range shellLines(readme) {
		if strings.HasPrefix(line, "scripts/test") {
			line = "scripts/test -list TestTheReadme"
		}
		printed += b.succeed(b.command(strings.Repeat("\n", 5), "sh", "-c", strings.Replace(line, "scripts/", source+"/scripts/", 1)))
	}
	b.Has(printed, "TestTheReadmesCommandsRun", "Installed:", "Postgres over SQLite", "Removed:")
	if got := b.Read(settings); got != "{ }" {
		t.Errorf("the settings came back as %q", got)
	}
	// The pack that it shows is the demo's, but for ids and dates.
	varying := regexp.MustCompile(`\[\w{6}\]|\d+ \w{3}\n`)
	b.Has(varying.ReplaceAllString(printed, ""), varying.ReplaceAllString(regexp.MustCompile(`(?s)<kedge>.*</kedge>`).FindString(readme), ""))
}

func TestTheManualCoversEveryCommandAndSettingAndItsExamplesRun(t *testing.T) {
	b := newBox(t)
	docs, _ := filepath.Abs("../docs")
	b.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	for _, page := range []string{"teams", "providers", "privacy"} {
		for _, line := range shellLines(b.Read(docs + "/" + page + ".md")) {
			b.succeed(b.command("", "sh", "-c", line))
		}
	}
	for key := range (config.Config{}).Values() {
		b.Has(b.Read(docs+"/settings.md"), "`"+key+"`")
	}
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+) {2,}`).FindAllStringSubmatch(b.kedge("--help"), -1) {
		if name := match[1]; name != "help" && name != "completion" {
			b.Has(b.Read(docs+"/commands.md"), "`"+name)
			b.Has(b.kedge(name, "--help"), "Examples:")
		}
	}
}
