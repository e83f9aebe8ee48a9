//go:build unix

package test

import (
	"fmt"
	"testing"

	"kedge/hooks"
)

// learnFix files a session in which `npm test` fails, and passes after another command.
func (b box) learnFix(output, fix string) {
	b.Helper()
	b.end(b.Session().User("Run the tests").
		Bash("npm test", output, true).Bash(fix, "Started", false).Bash("npm test", "12 passed", false))
}

func (b box) toldOnFailure(command, output string) string {
	b.Helper()
	call := fields{"tool_name": "Bash", "tool_input": fields{"command": command}, "error": output}
	return b.fire(hooks.PostToolUseFailure, b.Session(), call)
}

func TestEachFailureGetsItsOwnFix(t *testing.T) {
	for _, row := range []struct{ output, one, other string }{
		{"Exit code 1\nError: connect ECONNREFUSED 127.0.0.1:%s\n    at connect (net.js:%d)", "5432", "6379"},
		{"Error: the suite could not start\ndial tcp 127.0.0.1:%s: connection refused after %dms", "5432", "6379"},
		{"Error: the registry responded with %s (pid %d)", "401", "503"},
		{"Error: Cannot find module '%s' from '/tmp/run%d/a.js'", "@acme/ui", "@acme/db"},
	} {
		b := newBox(t)
		b.learnFix(fmt.Sprintf(row.output, row.one, 11), "make setup-one")
		b.Has(b.toldOnFailure("npm test", fmt.Sprintf(row.output, row.one, 22)), "setup-one")
		b.Lacks(b.toldOnFailure("npm test", fmt.Sprintf(row.output, row.other, 11)), "setup-one")

		b.learnFix(fmt.Sprintf(row.output, row.other, 11), "make setup-other")
		one := b.toldOnFailure("npm test", fmt.Sprintf(row.output, row.one, 33))
		b.Has(one, "setup-one")
		b.Lacks(one, "setup-other")
		other := b.toldOnFailure("npm test", fmt.Sprintf(row.output, row.other, 33))
		b.Has(other, "setup-other")
		b.Lacks(other, "setup-one")
	}
}

func TestARouteIsOfferedForItsOwnHost(t *testing.T) {
	b := newBox(t)
	const refused = "curl: (22) The requested URL returned error: 403"
	b.end(b.Session().User("Get the page").Bash("curl -f https://docs.example.org/api/v2", refused, true).
		Bash("wget https://docs.example.org/api/v2", "saved", false))
	b.Has(b.toldOnFailure("curl -f https://docs.example.org/guide", refused), "wget")
	b.Lacks(b.toldOnFailure("curl -f https://billing.example.net/guide", refused), "wget")
}

func TestACancelledCallIsNoFailure(t *testing.T) {
	for _, output := range []string{
		"<tool_use_error>Sibling tool call errored</tool_use_error>",
		"<tool_use_error>Cancelled: parallel tool call Bash(make lint) errored</tool_use_error>",
		"Exit code 137\n[Request interrupted by user for tool use]",
		"The user doesn't want to proceed with this tool use.",
	} {
		b := newBox(t)
		b.learnFix(output, "make setup")
		b.Lacks(b.kedge("list"), "npm test")
		b.add(fields{"kind": "gotcha", "claim": "The tests need a setup.", "cues": []string{output}})
		b.Lacks(b.toldOnFailure("npm test", output), "need a setup")
	}

	b := newBox(t)
	const output = "Error: the worker was killed"
	b.learnFix(output, "make setup")
	b.Has(b.toldOnFailure("npm test", output), "make setup")
	interrupted := fields{"tool_name": "Bash", "error": output, "is_interrupt": true}
	b.Lacks(b.fire(hooks.PostToolUseFailure, b.Session(), interrupted), "make setup")
}
