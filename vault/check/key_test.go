//go:build unix

package check_test

import (
	"strings"
	"testing"

	"kedge/internal/testbox"
	"kedge/vault"
)

func TestAKeySaysWhyItIsUnchecked(t *testing.T) {
	const deployments = "kind: Deployment\nmetadata: {name: worker}\nn: 3\n---\nkind: Deployment\nmetadata: {name: cache}\nn: 1\n"
	for _, c := range []struct{ file, before, after, found string }{
		{"app.yaml", "n: 1\n", deployments, "as in Deployment.worker.n"},
		{"app.yaml", "n: 1\n", "n: ${N:-1}\n", "may or may not mean 1"},
		{"app.yaml", "n: 1\n", "{{- if .Values.on }}\nn: 1\n{{- end }}\n", "it is a template"},
		{"app.ini", "n = 1\n", "n = 1\nn = 2\n", "put its position"},
		{"app.env", "n=1\n", "n\n", "alone does not tell"},
		{"app.hcl", "n = 1\n", "n = var.n\n", "has n: var.n"},
		{"app.tf", "n = 1\n", "n = local.n\nlocals { n = var.n }\n", "has n: local.n = var.n"},
	} {
		t.Run(c.found, func(t *testing.T) {
			b := testbox.New(t)
			b.Write(c.file, c.before)
			id := b.Keep("A claim.", vault.Check{Kind: "key", File: c.file, Key: "n", Value: "1"})
			b.Write(c.file, c.after)
			got := b.Get(id)
			if got.Verdict != vault.Unchecked || !strings.Contains(got.Premises[0].Found, c.found) {
				t.Errorf("got %s (%s)", got.Verdict, got.Premises[0].Found)
			}
		})
	}
}

func TestALongValueInAnEnvFileIsNotShown(t *testing.T) {
	for _, value := range []string{"correct-horse-battery", "correct$horse$battery"} {
		b := testbox.New(t)
		b.Write("prod.env", "N=1\n")
		id := b.Keep("A claim.", vault.Check{Kind: "key", File: "prod.env", Key: "N", Value: "1"})
		b.Write("prod.env", "N="+value+"\n")
		got := b.Get(id)
		if got.Verdict == vault.Holds || strings.Contains(got.Premises[0].Found, "horse") {
			t.Errorf("got %s (%s)", got.Verdict, got.Premises[0].Found)
		}
	}
}

func TestABlockIsFollowedWithinItsModule(t *testing.T) {
	b := testbox.New(t)
	b.Write("infra/main.tf", `resource "queue" "jobs" { workers = 1 }`)
	id := b.Keep("A claim.", vault.Check{Kind: "key", File: "infra/main.tf", Key: "resource.queue.jobs.workers", Value: "1"})
	b.Write("infra/queues.tf", b.Read("infra/main.tf"))
	b.Write("infra/main.tf", "")
	want(b, id, vault.Holds, "queues.tf")
	b.Write("infra/queues.tf", `resource "queue" "jobs" { workers = 3 }`)
	want(b, id, vault.Broken, "queues.tf now has")
	b.Write("infra/queues.tf", "")
	want(b, id, vault.Broken, "main.tf no longer has")
}
