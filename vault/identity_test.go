package vault_test

import (
	"os"
	"path/filepath"
	"testing"

	"kedge/internal/disk"
	"kedge/internal/testbox"
)

func TestOneRepositoryIsOneProject(t *testing.T) {
	b := testbox.New(t)
	id := b.Project().ID
	at := func(name string) string { return filepath.Join(b.Home, name) }
	same := func(why, dir string) {
		t.Helper()
		if got := b.In(dir).Project().ID; got != id {
			t.Errorf("%s is project %s, want %s", why, got, id)
		}
	}
	for _, name := range disk.Names(b.Vault.Path("aliases")) {
		b.Write(b.Vault.Path("aliases", name), "")
	}
	same("with its aliases damaged", b.Dir)
	b.Write("sub/a", "")
	same("a subfolder", b.Path("sub"))
	b.Git("worktree", "add", "-q", at("tree"))
	same("a worktree", at("tree"))
	b.Git("worktree", "remove", at("tree"))
	same("a worktree that is gone", at("tree"))
	b.Git("clone", "-q", "file://"+b.Dir, at("clone"))
	same("a clone", at("clone"))
	b.Git("remote", "add", "origin", "https://user:token@Example.com/Team/shop.git")
	same("with a new remote", b.Dir)
	b.Git("init", "-q", at("second"))
	b.In(at("second")).Git("remote", "add", "origin", "git@example.com:team/shop")
	same("another spelling of the remote", at("second"))
	b.Git("remote", "remove", "origin")
	b.Must(os.Rename(b.Dir, at("moved")))
	same("a moved checkout", at("moved"))
	b.Write("other.txt", "")
	b.Git("init", "-q")
	if b.Commit(); b.Project().ID == id {
		t.Error("a new repository in the old place got the old project")
	}
	same("the moved checkout, still", at("moved"))
	b.Lacks(b.ReadAll(string(b.Vault)), "token")
}

func TestAFolderKeepsItsProjectAsGitArrives(t *testing.T) {
	b := testbox.New(t)
	plain := b.In(filepath.Join(b.Home, "elsewhere", "shop"))
	plain.Write("sub/a", "")
	id := plain.Project().ID
	if id == b.Project().ID {
		t.Fatal("two folders of one name are one project")
	}
	ids := []string{b.In(plain.Path("sub")).Project().ID}
	plain.Git("init", "-q")
	ids = append(ids, plain.Project().ID)
	plain.Commit()
	for _, got := range append(ids, plain.Project().ID) {
		if got != id {
			t.Errorf("got %s, want %s", got, id)
		}
	}
}
