package offline

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/shell"
	"kedge/internal/text"
	"kedge/vault"
)

const maxFailing = 3

var (
	testRunners = strings.Fields(`pytest jest vitest mocha rspec phpunit pest tox nox ctest bats unittest nextest gotestsum`)
	// taskRunners run tests when a subcommand or a script says so.
	taskRunners = strings.Fields(`go cargo npm pnpm yarn bun deno npx make just mise task rake rails mix dotnet swift zig mvn
		mvnw gradle gradlew sbt bazel flutter dart composer python python3 uv poetry bundle node playwright stack cabal`)
	// reportingFlags change what a run prints, and not which tests it takes.
	reportingFlags = []string{"-v", "-q", "-x", "-s", "--verbose", "--quiet", "--tb", "-count", "-timeout", "--no-color", "--"}
)

// testRun is a command that runs tests. Its zero value is any other command.
type testRun struct {
	// runner is the words up to the one that asks for tests, and selection those that narrow the run.
	runner    []string
	selection []string
	command   string
}

func testRunIn(line string) testRun {
	for _, step := range slices.Backward(shell.Steps(line)) {
		step = shell.Program(step)
		program := path.Base(step[0])
		at := slices.IndexFunc(step[:min(len(step), 4)], asksForTests)
		if at < 0 || at > 0 && !slices.Contains(taskRunners, program) || step[0] == "test" {
			continue
		}
		if slices.ContainsFunc(step[:at], func(word string) bool { return word == "install" || word == "add" || word == "pip" }) {
			continue
		}
		if end := slices.IndexFunc(step, func(word string) bool { return text.HasAnyPrefix(word, ">", "2>") }); end > at {
			step = step[:end]
		}
		run := testRun{runner: step[:at+1], command: strings.Join(step, " ")}
		for _, word := range step[at+1:] {
			flag, _, _ := strings.Cut(word, "=")
			if !slices.Contains(reportingFlags, flag) && word != "./..." {
				run.selection = append(run.selection, strings.TrimRight(strings.TrimPrefix(word, "./"), "./"))
			}
		}
		return run
	}
	return testRun{}
}

func asksForTests(word string) bool {
	name := strings.TrimSuffix(path.Base(word), ".sh")
	return slices.Contains(testRunners, name) || name == "test" || name == "tests" || text.HasAnyPrefix(name, "test:", "test-")
}

// covers reports whether a run takes in the tests of another. A whole suite covers
// whatever failed, since a project reaches the same tests by many commands.
func (run testRun) covers(other testRun) bool {
	if run.command == "" || other.command == "" {
		return false
	}
	asks := run.runner[len(run.runner)-1]
	partial := text.HasAnyPrefix(asks, "test:", "test-") && !text.ContainsAny(asks, "all", "ci")
	if partial && !slices.Contains(other.runner, asks) {
		return false
	}
	for _, word := range run.selection {
		within := func(narrower string) bool { return strings.HasPrefix(narrower, word) }
		if !strings.HasPrefix(word, "-") && !slices.ContainsFunc(other.selection, within) {
			return false
		}
	}
	return true
}

// failureLine prefers the line of a run's output that names what failed.
func failureLine(call act) string {
	for line := range strings.SplitSeq(call.Detail, "\n") {
		if strings.Contains(line, "FAIL") && len(strings.Fields(line)) > 1 {
			return line
		}
	}
	return call.cause()
}

// failingTests lists the latest runs of tests that failed and have not passed since.
func failingTests(rounds []*round) (lines []string) {
	type failure struct {
		run    testRun
		cause  string
		edited bool
	}
	var failures []failure
	for _, r := range rounds {
		passedSince := false
		for _, call := range r.calls {
			if call.is(vault.ToolEdit) {
				for i := range failures {
					failures[i].edited = true
				}
			}
			run := testRunIn(call.Text)
			if !call.is(vault.ToolShell) || run.command == "" || !call.failed() && call.Outcome != vault.Succeeded {
				continue
			}
			failures = slices.DeleteFunc(failures, func(f failure) bool { return run.covers(f.run) })
			passedSince = !call.failed()
			if call.failed() && !text.ContainsAny(call.Detail, "command not found", "Missing script", "No rule to make") {
				failures = append(failures, failure{run: run, cause: failureLine(call)})
			}
		}
		// A fix is often proved by a narrower run than the one that showed the fault.
		if passedSince {
			failures = slices.DeleteFunc(failures, func(f failure) bool { return f.edited && !hasPhrase(r.closing, "still", "failing", "fails", "red") })
		}
	}
	for _, f := range failures[max(0, len(failures)-maxFailing):] {
		line := "`" + text.Clip(f.run.command, 160) + "` failed"
		if f.cause != "" {
			line += " (" + text.Clip(text.Line(f.cause), 100) + ")"
		}
		if f.edited {
			line += ", and was not run after the last edit"
		}
		lines = append(lines, line)
	}
	return lines
}
