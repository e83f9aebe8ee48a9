// Package testbox gives a test a home, a vault and a git project of its own, so
// that no test can reach the settings or the client of whoever runs it.
package testbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kedge/config/lean"
	"kedge/internal/git"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// Box is one user with one project.
type Box struct {
	testing.TB
	Home  string
	Vault vault.Home
	// Dir is the project's checkout.
	Dir string
	// Bin comes first on the PATH. Its `claude` always fails.
	Bin string
}

// Environment is all that kedge and git may know of the machine.
func Environment(home, bin string) map[string]string {
	return map[string]string{
		"HOME": home, "XDG_CONFIG_HOME": filepath.Join(home, ".config"), "XDG_DATA_HOME": filepath.Join(home, ".data"),
		"CLAUDE_CONFIG_DIR": filepath.Join(home, ".claude"), "KEDGE_HOME": filepath.Join(home, "vault"), "KEDGE_WATCHER_AUTOSTART": "false",
		"PATH": strings.Join([]string{bin, gitDir, "/usr/bin", "/bin"}, string(os.PathListSeparator)), "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "dev", "GIT_AUTHOR_EMAIL": "dev@example.com", "GIT_COMMITTER_NAME": "dev", "GIT_COMMITTER_EMAIL": "dev@example.com",
	}
}

var gitDir = func() string {
	path, _ := exec.LookPath("git")
	return filepath.Dir(path)
}()

// New replaces the environment for the length of the test.
func New(t testing.TB) *Box {
	t.Helper()
	root := git.Resolve(t.TempDir())
	b := &Box{TB: t, Home: filepath.Join(root, "höme"), Bin: filepath.Join(root, "bin")}
	b.Vault, b.Dir = vault.Home(filepath.Join(b.Home, "vault")), filepath.Join(b.Home, "shop")
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.Contains(" KEDGE CLAUDE CLAUDECODE CODEX GEMINI ANTHROPIC OPENAI GIT VISUAL EDITOR ", " "+strings.Split(name, "_")[0]+" ") {
			t.Setenv(name, "")
			b.Must(os.Unsetenv(name))
		}
	}
	for name, value := range Environment(b.Home, b.Bin) {
		t.Setenv(name, value)
	}
	b.Script("claude", "exit 127")
	b.Write("README.md", b.Dir)
	b.Git("init", "-qb", "main")
	b.Commit()
	return b
}

// In returns the same user in another checkout.
func (b *Box) In(dir string) *Box {
	other := *b
	other.Dir = dir
	return &other
}

// Must fails the test on an error.
func (b *Box) Must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// Path is name inside the checkout, unless it is absolute.
func (b *Box) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.Dir, name)
}

// Write writes a file.
func (b *Box) Write(name, content string) {
	b.Helper()
	b.Must(os.MkdirAll(filepath.Dir(b.Path(name)), 0o755))
	b.Must(os.WriteFile(b.Path(name), []byte(content), 0o644))
}

// Read reads a file.
func (b *Box) Read(name string) string {
	b.Helper()
	data, err := os.ReadFile(b.Path(name))
	b.Must(err)
	return string(data)
}

// ReadAll joins every file below a folder.
func (b *Box) ReadAll(dir string) string {
	var all strings.Builder
	_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		all.WriteString(path + "\n")
		all.Write(data)
		return nil
	})
	return all.String()
}

// Script puts a shell script on the PATH.
func (b *Box) Script(name, body string) {
	b.Helper()
	path := filepath.Join(b.Bin, name)
	_ = os.Remove(path)
	b.Write(path, "#!/bin/sh\n"+body+"\n")
	b.Must(os.Chmod(path, 0o755))
}

// WrapGit puts a git on the PATH that runs some shell first. There, $git is the real one.
func (b *Box) WrapGit(before string) {
	b.Helper()
	b.Script("git", "git='"+filepath.Join(gitDir, "git")+"'\n"+before+"\nexec \"$git\" \"$@\"")
}

// Git runs git in the checkout.
func (b *Box) Git(args ...string) string {
	b.Helper()
	out, err := exec.Command("git", append([]string{"-C", b.Dir}, args...)...).CombinedOutput()
	if err != nil {
		b.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit commits everything.
func (b *Box) Commit() {
	b.Helper()
	b.Git("add", "-A")
	b.Git("commit", "-qm", "Change "+b.Dir, "--allow-empty")
}

// Project opens the checkout's project.
func (b *Box) Project() *vault.Project {
	b.Helper()
	p, err := b.Vault.Open(b.Context(), b.Dir)
	b.Must(err)
	return p
}

// Propose sends one proposal through the write boundary.
func (b *Box) Propose(proposal vault.Proposal, from boundary.Source) (result boundary.Result, err error) {
	err = boundary.Write(b.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
		result, err = w.Propose(proposal, from)
		return err
	})
	return result, err
}

// Keep stores a decision that rests on some checks, and returns its id.
func (b *Box) Keep(claim string, checks ...vault.Check) string {
	b.Helper()
	proposal := vault.Proposal{Kind: vault.Decision, Claim: claim}
	for _, c := range checks {
		proposal.Premises = append(proposal.Premises, vault.Premise{Check: &c})
	}
	result, err := b.Propose(proposal, boundary.Source{Origin: vault.ByPerson, Keep: true})
	b.Must(err)
	return result.ID
}

// Judge returns the project's catalog and a new judge of it.
func (b *Box) Judge() (*catalog.Catalog, *check.Judge) {
	b.Helper()
	cat, err := catalog.Refresh(b.Context(), b.Project())
	b.Must(err)
	b.Cleanup(cat.Close)
	return cat, check.NewJudge(b.Context(), cat.Project, cat.Get)
}

// Get returns a conclusion, judged now.
func (b *Box) Get(id string) *vault.Conclusion {
	b.Helper()
	_, judge := b.Judge()
	c := judge.Get(id)
	if c == nil {
		b.Fatalf("there is no conclusion %s", id)
	}
	return c
}

// Has fails the test unless got holds each of the parts.
func (b *Box) Has(got string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			b.Fatalf("want %q in:\n%.6000s", part, got)
		}
	}
}

// Lacks fails the test if got holds one of the parts.
func (b *Box) Lacks(got string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if at := strings.Index(got, part); at >= 0 {
			b.Fatalf("do not want %q in:\n%.1500q", part, got[max(0, at-700):])
		}
	}
}
