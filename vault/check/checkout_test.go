//go:build unix

package check_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"kedge/config/lean"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

// fileChecks has one check of each kind that reads deploy/, by name and by glob.
var fileChecks = []vault.Check{
	{Kind: "exists", File: "deploy/values.yaml"},
	{Kind: "exists", File: "deploy"},
	{Kind: "key", File: "deploy/values.yaml", Key: "replicas", Value: "1"},
	{Kind: "contains", File: "deploy/*.yaml", Value: "replicas: 1"},
	{Kind: "lacks", File: "deploy/values.yaml", Value: "replicas: 3"},
	{Kind: "lacks", File: "deploy/**/*.yaml", Value: "replicas: 3"},
	{Kind: "dependency", File: "deploy", Key: "react", Value: "<19"},
}

func writeDeploy(b *testbox.Box, dir string) {
	b.Write(dir+"/values.yaml", "replicas: 1\n")
	b.Write(dir+"/package.json", `{"dependencies": {"react": "18.2.0"}}`)
}

func keepAll(b *testbox.Box, checks []vault.Check) (ids []string) {
	for i, c := range checks {
		ids = append(ids, b.Keep(fmt.Sprint("Claim ", i), c))
	}
	return ids
}

// addSubmodule makes deploy/ a submodule.
func addSubmodule(b *testbox.Box) *testbox.Box {
	upstream := b.In(b.Home + "/deploy")
	writeDeploy(upstream, ".")
	upstream.Git("init", "-qb", "main")
	upstream.Commit()
	b.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", upstream.Dir, "deploy")
	b.Commit()
	return b.In(b.Path("deploy"))
}

func TestWhatASparseCheckoutLeavesOutIsUnchecked(t *testing.T) {
	b := testbox.New(t)
	writeDeploy(b, "deploy")
	b.Write("web/index.html", "<p>Shop</p>\n")
	b.Commit()
	ids := keepAll(b, append(fileChecks, vault.Check{Kind: "dependency", Key: "react"}, vault.Check{Kind: "lacks", File: "**/*.yaml", Value: "debug"}))
	page := b.Keep("A page.", vault.Check{Kind: "exists", File: "web/index.html"})
	b.Git("sparse-checkout", "set", "web")
	for _, id := range ids {
		want(b, id, vault.Unchecked, "sparse checkout")
	}
	b.Must(os.Remove(b.Path("web/index.html")))
	want(b, page, vault.Broken, "is gone")
}

func TestASubmoduleThatIsNotFetchedIsUnchecked(t *testing.T) {
	b := testbox.New(t)
	addSubmodule(b)
	ids := keepAll(b, slices.Delete(slices.Clone(fileChecks), 1, 2))
	b.Git("submodule", "deinit", "-q", "deploy")
	for _, id := range ids {
		want(b, id, vault.Unchecked, "submodule")
	}
}

func TestABreakInASubmoduleCountsOnAnyBranch(t *testing.T) {
	b := testbox.New(t)
	inner := addSubmodule(b)
	ids := keepAll(b, fileChecks[2:])
	b.Git("checkout", "-qb", "scale")
	inner.Git("mv", "values.yaml", "worker.yaml")
	inner.Commit()
	want(b, ids[0], vault.Holds, "deploy/worker.yaml")
	inner.Write("worker.yaml", "replicas: 3\n")
	inner.Write("package.json", `{"dependencies": {"react": "19.0.0"}}`)
	inner.Commit()
	b.Commit()
	for _, id := range ids {
		want(b, id, vault.Broken)
	}
}

func TestAnotherBranchIsJudgedWithoutListingACommit(t *testing.T) {
	b := testbox.New(t)
	writeDeploy(b, "deploy")
	b.Write("unrelated/file.txt", "")
	b.Commit()
	ids := keepAll(b, append(fileChecks[2:], vault.Check{Kind: "dependency", Key: "react", Value: "<19"}))
	b.Git("checkout", "-qb", "scale")
	b.Write("deploy/values.yaml", "replicas: 3\n")
	b.Write("deploy/package.json", `{"dependencies": {"react": "19.0.0"}}`)
	// The working tree's listing may name the file; a commit's may not.
	b.WrapGit(`case "$*" in *ls-files*) ;; *) "$git" "$@" <&0 | tee -a "$HOME/answers"; exit;; esac`)
	for _, id := range ids {
		want(b, id, vault.Broken)
	}
	b.Has(b.Read(b.Home+"/answers"), "replicas: 1")
	b.Lacks(b.Read(b.Home+"/answers"), "file.txt")
}

func TestGitsRefusalIsNoEmptyAnswer(t *testing.T) {
	b := testbox.New(t)
	writeDeploy(b, "deploy")
	b.Write(".gitignore", "build/\n")
	b.Write("moved.txt", "text\n")
	b.Commit()
	older := b.Keep("Older.", fileChecks[2])
	moved := b.Keep("Moved.", vault.Check{Kind: "exists", File: "moved.txt"})
	glob := b.Keep("Glob.", vault.Check{Kind: "lacks", File: "**/*.js", Value: "eval"})
	dependency := b.Keep("Dependency.", vault.Check{Kind: "dependency", Key: "react"})
	b.Git("mv", "moved.txt", "there.txt")
	b.Commit()
	here := b.Keep("Written at this commit.", fileChecks[2])
	b.Write("build/out.js", "eval")
	b.WrapGit("export GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	want(b, older, vault.Holds)
	want(b, dependency, vault.Holds)
	b.Write("deploy/values.yaml", "replicas: 3\n")
	want(b, here, vault.Broken)
	for _, id := range []string{older, moved, glob} {
		want(b, id, vault.Unchecked, "safe.directory")
	}
}

func TestAShallowCloneCannotTellAMoveFromALoss(t *testing.T) {
	b := testbox.New(t)
	writeDeploy(b, "deploy")
	b.Commit()
	moved := b.Keep("Moved.", fileChecks[2])
	deleted := b.Keep("Deleted.", vault.Check{Kind: "exists", File: "deploy/package.json"})
	b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
		return errors.Join(w.Share(b.Get(moved)), w.Share(b.Get(deleted)))
	}))
	b.Git("rm", "-q", "deploy/package.json")
	b.Git("mv", "deploy", "charts")
	b.Commit()
	b.Git("clone", "-q", "--depth=1", "file://"+b.Dir, b.Home+"/ci")
	want(b.In(b.Home+"/ci"), moved, vault.Unchecked, "shallow", "charts/values.yaml")
	want(b.In(b.Home+"/ci"), deleted, vault.Broken, "is gone")
}

func TestACheckOfALaterKindHidesNothing(t *testing.T) {
	for _, later := range []string{"{kind: schema, file: db.sql, value: 3}", "{kind: schema, file: [a, b], key: {x: 1}, table: orders}"} {
		b := testbox.New(t)
		b.Write("values.yaml", "replicas: 1\n")
		id := b.Keep("A claim.", oneWorker)
		path := b.Get(id).Path
		b.Write(path, strings.Replace(b.Read(path), "premises:\n", "premises:\n  - check: "+later+"\n", 1))
		want(b, id, vault.Unchecked, `"schema"`, "upgrade")
		b.Write("values.yaml", "replicas: 3\n")
		if cat, judge := b.Judge(); len(judge.Findings(cat, 10)) != 1 {
			t.Error("its other check is not run")
		}
		// A rewrite keeps it whole.
		b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
			_, err := w.Reaffirm(b.Get(id), nil)
			return err
		}))
		rewritten, err := vault.ReadConclusion(path)
		b.Must(err)
		var written vault.Unknown
		b.Must(yaml.Unmarshal([]byte(later), &written))
		if got := rewritten.Premises[0].Check.Unknown; len(rewritten.Premises) != 1 || !reflect.DeepEqual(got, written) {
			t.Errorf("got %v, want %v", got, written)
		}
	}
}
