//go:build unix

package test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/instruction"
)

const (
	seedScript = "tools/seed.sh"
	seedLine   = "Fill the database with `tools/seed.sh`.\n"
)

// withSeedScript is a project that has the script, and has committed some files with it.
func withSeedScript(t *testing.T, files map[string]string) box {
	b := newBox(t)
	b.Write(seedScript, "psql < fixtures.sql\n")
	b.Write("tools/lint.sh", "golangci-lint run\n")
	for name, content := range files {
		b.Write(name, content)
	}
	b.Commit()
	return b
}

func (b box) dropSeedScript() {
	b.Helper()
	b.Git("rm", "-q", seedScript)
	b.Git("commit", "-qm", "Drop the script")
}

// wantStale runs check --instructions, and wants findings at just these places.
func (b box) wantStale(places ...string) (findings []instruction.Finding, remarks string) {
	b.Helper()
	o := b.try("check", "--instructions", "--json")
	b.Must(json.Unmarshal([]byte(o.out), &findings))
	var got []string
	for _, finding := range findings {
		got = append(got, finding.Place())
	}
	if !slices.Equal(got, places) || o.status != min(1, len(places)) {
		b.Fatalf("got %q and status %d, want %q\n%s", got, o.status, places, o.err)
	}
	return findings, o.err
}

func (b box) wantStatus(status int, args ...string) outcome {
	b.Helper()
	o := b.try(args...)
	if o.status != status {
		b.Fatalf("%v exited %d, want %d:\n%s%s", args, o.status, status, o.out, o.err)
	}
	return o
}

func TestACommittedLineIsCheckedWithoutAVault(t *testing.T) {
	b := withSeedScript(t, map[string]string{
		"CLAUDE.md": "# Shop\n\n" + seedLine + "See `tools/never.sh`.\n", "GEMINI.md": seedLine, "api/AGENTS.md": seedLine,
	})
	b.wantStale()
	b.dropSeedScript()
	findings, _ := b.wantStale("CLAUDE.md:3", "api/AGENTS.md:1", "GEMINI.md:1")
	b.Has(findings[0].Name, seedScript)
	b.Has(b.wantStatus(1, "check", "--instructions").out, "OUTDATED CLAUDE.md:3 ", "3 instruction files: 3 lines outdated.")
	if disk.Exists(string(b.Vault)) {
		t.Error("a vault was made")
	}
	b.Git("revert", "--no-edit", "HEAD")
	b.wantStale()
}

func TestALineKeepsTheCommitThatWroteIt(t *testing.T) {
	const others = "Prefer small functions over large ones.\nWrite the test before the code.\nKeep every commit green.\n"
	b := withSeedScript(t, map[string]string{"CLAUDE.md": seedLine + others})
	b.dropSeedScript()
	b.Git("config", "blame.ignoreRevsFile", "missing-file")
	b.Write("CLAUDE.md", others+"  "+seedLine)
	b.Commit()
	b.wantStale("CLAUDE.md:4")

	b.Git("mv", "CLAUDE.md", "AGENTS.md")
	b.Must(os.Symlink("AGENTS.md", b.Path("CLAUDE.md")))
	b.Commit()
	b.wantStale("AGENTS.md:4")

	b.Write("AGENTS.md", "A new line.\n"+b.Read("AGENTS.md"))
	b.wantStale("AGENTS.md:5")
}

func TestLineNumbersInOtherEncodings(t *testing.T) {
	content := "上上\r\n\r\n" + strings.ReplaceAll(seedLine, "\n", "\r\n")
	wide, _ := binary.Append([]byte{0xFF, 0xFE}, binary.LittleEndian, utf16.Encode([]rune(content)))
	b := withSeedScript(t, map[string]string{"CLAUDE.md": "\uFEFF" + content, "GEMINI.md": string(wide)})
	b.dropSeedScript()
	b.wantStale("CLAUDE.md:3", "GEMINI.md:3")
}

func TestBadInstructionsGiveARemark(t *testing.T) {
	b := withSeedScript(t, map[string]string{
		"CLAUDE.md": "@more.md\n", "more.md": "@CLAUDE.md\n\n" + seedLine,
		"AGENTS.md": seedLine + "\x00\x01", "GEMINI.md": seedLine + strings.Repeat("filler\n", 200_000),
	})
	b.dropSeedScript()
	_, remarks := b.wantStale("more.md:3")
	b.Has(remarks, "imports of CLAUDE.md lead back", "AGENTS.md was not checked", "GEMINI.md was not checked")

	shallow := b
	shallow.Box = b.In(filepath.Join(b.Home, "shallow"))
	b.Git("clone", "-q", "--depth=1", "file://"+b.Dir, shallow.Dir)
	_, remarks = shallow.wantStale()
	b.Has(remarks, "shallow")

	b.Script("git", "echo 'see safe.directory' >&2; exit 128")
	_, remarks = b.wantStale()
	b.Has(remarks, "git cannot be asked")
}

func TestAnUncommittedLineIsRememberedFromFirstSight(t *testing.T) {
	b := withSeedScript(t, nil)
	b.Write("CLAUDE.local.md", "Be brief.\n")
	b.wantStale()
	if disk.Exists(string(b.Vault)) {
		t.Error("a vault was made with nothing to remember")
	}
	b.Write("CLAUDE.local.md", "Be brief.\n"+seedLine)
	b.wantStale()
	b.dropSeedScript()
	b.wantStale("CLAUDE.local.md:2")
	b.Lacks(b.ReadAll(b.Project().Path("state")), "Fill the database")

	b.Commit()
	b.Must(os.RemoveAll(b.Project().Path("cache")))
	b.wantStale("CLAUDE.local.md:2")

	b.Write("CLAUDE.local.md", "Be brief.\n")
	b.wantStale()
	b.Lacks(b.ReadAll(b.Project().Path("state")), seedScript)
}

func TestInstructionsInAFolderWithoutGit(t *testing.T) {
	b := withSeedScript(t, map[string]string{"CLAUDE.md": seedLine})
	b.Must(os.RemoveAll(b.Path(".git")))
	_, remarks := b.wantStale()
	b.Has(remarks, "not under git")
	b.Must(os.Remove(b.Path(seedScript)))
	b.wantStale("CLAUDE.md:1")
}

func TestNoLineOfAnExcludedProjectIsRemembered(t *testing.T) {
	b := withSeedScript(t, nil)
	b.kedge("config", "set", "capture.exclude_projects", b.Dir)
	b.Write("CLAUDE.local.md", seedLine)
	b.wantStale()
	if disk.Exists(b.Vault.Path("projects")) {
		t.Error("the project was added to the vault")
	}
}

func TestTheUsersFileCitesOnlyWhatIsSpecific(t *testing.T) {
	b := withSeedScript(t, map[string]string{"Makefile": "seed:\n\ttrue\nall:\n\ttrue\n", "setup.cfg": "[a]\n"})
	own := filepath.Join(b.Home, ".claude", "CLAUDE.md")
	memory := filepath.Join(hooks.HistoryDir(b.Dir), "memory", "MEMORY.md")
	b.Write(own, "Run `make seed` and read `setup.cfg`.\n"+seedLine)
	b.Write(memory, "Run `make seed` first.\n")
	b.wantStale()
	b.Write("Makefile", "all:\n\ttrue\n")
	b.Git("rm", "-q", "setup.cfg", seedScript)
	b.Commit()
	b.wantStale(own+":2", memory+":1")
	b.Has(b.wantStatus(1, "dismiss", own+":2", "--share").err, "outside the repository")
}

func TestADismissalLastsWhileTheLineDoes(t *testing.T) {
	b := withSeedScript(t, map[string]string{"CLAUDE.md": seedLine})
	b.dropSeedScript()
	findings, _ := b.wantStale("CLAUDE.md:1")
	b.Has(b.wantStatus(1, "dismiss", "CLAUDE.md:2").err, "nothing is outdated at CLAUDE.md:2")
	b.wantStatus(2, "dismiss", "CLAUDE.md:x")
	b.kedge("dismiss", "CLAUDE.md:1")
	b.Write("CLAUDE.md", "# Shop\n"+seedLine)
	b.Has(b.kedge("check", "--instructions"), "1 line dismissed")
	b.kedge("dismiss", "--undo", findings[0].ID[:5])
	b.wantStale("CLAUDE.md:2")

	b.kedge("dismiss", "--share", "CLAUDE.md:2")
	b.Lacks(b.ReadAll(b.Path(".kedge")), "seed", "CLAUDE")
	b.Setenv("KEDGE_HOME", filepath.Join(b.Home, "another"))
	b.wantStale()

	b.Write(seedScript, "true\n")
	b.Write("CLAUDE.md", "Never skip `tools/lint.sh`. Always run `tools/seed.sh`.\n")
	b.Commit()
	b.dropSeedScript()
	b.wantStale("CLAUDE.md:1")
}

func TestInstallEndsWithStaleLines(t *testing.T) {
	var lines string
	for n := range 7 {
		lines += fmt.Sprintf("- Step %d: run `tools/seed.sh`.\n", n)
	}
	b := withSeedScript(t, map[string]string{"CLAUDE.md": lines})
	b.dropSeedScript()
	out := b.kedge("install", "--yes")
	b.Has(out, "7 outdated lines", "OUTDATED CLAUDE.md:5 ")
	b.Lacks(out, "CLAUDE.md:6")
	o := b.wantStatus(0, "install", "--yes", "--json")
	b.Has(o.err, "OUTDATED CLAUDE.md:1 ")
	if !json.Valid([]byte(o.out)) {
		t.Errorf("not JSON: %s", o.out)
	}
}

func TestStrictAndSinceCoverWhatIsOutdated(t *testing.T) {
	b := withSeedScript(t, map[string]string{"CLAUDE.md": seedLine, "limits.go": "package shop\n\nconst MAX_RETRIES = 7\n"})
	b.add(fields{"claim": "MAX_RETRIES = 7 because an eighth try passes the window."})
	b.kedge("check", "--strict")
	b.Write("limits.go", "package shop\n\nconst MAX_RETRIES = 9\n")
	b.Commit()
	b.Has(b.kedge("check"), "OUTDATED", "1 outdated.", "0 lines outdated")
	b.wantStatus(1, "check", "--strict", "--since", "HEAD~")
	b.Has(b.kedge("check", "--format", "github"), "::warning file=limits.go,line=3,title=Outdated [")
	b.kedge("check", "--strict", "--since", "HEAD")

	b.dropSeedScript()
	b.Has(b.kedge("check"), "OUTDATED CLAUDE.md:1 ", "1 line outdated")
	out := b.wantStatus(1, "check", "--strict", "--since", "HEAD~", "--format", "github").out
	b.Has(out, "::error file=CLAUDE.md,line=1,")
	b.Lacks(out, "limits.go")
	b.Has(b.wantStatus(1, "check", "--strict", "--json").err, "OUTDATED CLAUDE.md:1 ")
	b.kedge("check", "--strict", "--since", "HEAD")
}

func TestAnnotationsKeepTextAsText(t *testing.T) {
	b := newBox(t)
	b.Write("a,b.yaml", "name: shop\nworker:\n  replicas: 1\n")
	b.Commit()
	b.add(fields{"claim": "A mutex is 100%0A safe.\n::stop-commands::x ##[error]y", "premises": keyPremise("One worker runs.", "a,b.yaml", "worker.replicas", "1")})
	b.Write("a,b.yaml", "name: shop\nworker:\n  replicas: 3\n")
	out := b.wantStatus(1, "check", "--format", "github").out
	b.Has(out, "::error file=a%2Cb.yaml,line=3,title=No longer holds [", "100%250A safe. ::stop-commands::x")
	b.Lacks(out, "\n::stop", "##[")
	b.wantStatus(2, "check", "--format", "xml")
	b.wantStatus(2, "check", "--format", "github", "--json")
}

func TestAPackTellsOfAFewLinesAndThenCounts(t *testing.T) {
	var lines string
	for n := range 5 {
		lines += fmt.Sprintf("- Step %d: run `tools/seed.sh`.\n", n)
	}
	b := withSeedScript(t, map[string]string{"CLAUDE.md": lines + "\nLint with `tools/lint.sh`.\n"})
	b.dropSeedScript()
	b.Lacks(b.start(), "OUTDATED")
	b.kedge("watch", "--once")
	b.Has(b.kedge("status"), "5 outdated lines")

	calls := filepath.Join(b.Home, "calls")
	b.WrapGit(`echo "$@" >> '` + calls + `'`)
	reply := hooks.DecodeReply([]byte(b.succeed(b.hook(hooks.SessionStart, b.Session(), fields{"source": "startup"}))))
	b.Has(reply.Context, "OUTDATED CLAUDE.md:1 ", "OUTDATED CLAUDE.md:3 ", "2 more outdated lines")
	b.Lacks(reply.Context, "CLAUDE.md:4")
	b.Has(reply.Notice, "outdated lines in the instruction files")
	b.Lacks(reply.Notice, "earlier work", "broken")
	b.kedge("watch", "--once")
	b.Lacks(b.Read(calls), " blame ")

	for range 3 {
		b.Has(b.startAndAsk(), "OUTDATED")
	}
	pack := b.start()
	b.Has(pack, "have 5 outdated lines")
	b.Lacks(pack, "OUTDATED")

	b.Git("rm", "-q", "tools/lint.sh")
	b.Commit()
	b.kedge("watch", "--once")
	b.Has(b.start(), "OUTDATED CLAUDE.md:7 ", "5 more")
}

func TestAHookDropsALineThatChangedOrHealed(t *testing.T) {
	b := withSeedScript(t, map[string]string{"CLAUDE.md": seedLine})
	b.dropSeedScript()
	b.start()
	b.kedge("watch", "--once")
	b.Write("CLAUDE.md", "# Shop\n"+seedLine)
	b.Has(b.kedge("pack"), "OUTDATED CLAUDE.md:2 ")
	b.Write("CLAUDE.md", "Fill the database by hand.\n")
	b.Lacks(b.start(), "OUTDATED", "outdated")
	b.Write("CLAUDE.md", seedLine)
	b.Has(b.start(), "OUTDATED CLAUDE.md:1 ")
	b.Write(seedScript, "true\n")
	b.Lacks(b.start(), "OUTDATED", "outdated")
	b.Must(os.Remove(b.Path(seedScript)))
	b.kedge("dismiss", "CLAUDE.md:1")
	b.Lacks(b.start(), "OUTDATED", "outdated")
}

func TestAHookKeepsFindingsOfEveryKind(t *testing.T) {
	b := withSeedScript(t, map[string]string{
		"CLAUDE.md": "Call `chargeCard` once.\n\nRun `make seed` first.\n\n" + seedLine,
		"pay.go":    "package shop\n\nfunc chargeCard() {}\n", "Makefile": "seed:\n\ttrue\nall:\n\ttrue\n",
	})
	b.Write("pay.go", "package shop\n")
	b.Write("Makefile", "all:\n\ttrue\n")
	b.Git("mv", "tools", "scripts")
	b.Commit()
	b.start()
	b.kedge("watch", "--once")
	b.Has(b.start(), "OUTDATED CLAUDE.md:1 ", "OUTDATED CLAUDE.md:3 ", "OUTDATED CLAUDE.md:5 ", "scripts/seed.sh")
	b.Git("revert", "--no-edit", "HEAD")
	b.Lacks(b.start(), "OUTDATED")
}
