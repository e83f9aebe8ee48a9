package cite

import (
	"regexp"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/vault"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// runner is a program that runs the tasks that a project defines.
type runner struct {
	// programs and verbs are lists of words. A verb may stand between program and task.
	programs, verbs string
	globs           []string
	// tables are the dotted keys at which a settings file defines tasks. Without
	// them, definition is an expression in which NAME stands for the task.
	tables     []string
	definition string
}

var runners = []runner{
	{programs: "npm pnpm yarn bun turbo", verbs: "run run-script", globs: []string{"package.json"}, tables: []string{"scripts"}},
	{programs: "composer", verbs: "run run-script", globs: []string{"composer.json"}, tables: []string{"scripts"}},
	{programs: "deno", verbs: "task", globs: []string{"deno.json", "deno.jsonc"}, tables: []string{"tasks"}},
	{programs: "mise", verbs: "run r", globs: []string{"mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml"}, tables: []string{"tasks"}},
	{programs: "task", globs: []string{"Taskfile*.yml", "Taskfile*.yaml", "taskfile*.yml"}, tables: []string{"tasks"}},
	{
		programs: "uv poetry pdm poe", verbs: "run", globs: []string{"pyproject.toml"},
		tables: []string{"project.scripts", "tool.poetry.scripts", "tool.pdm.scripts", "tool.poe.tasks"},
	},
	{programs: "make gmake", globs: []string{"Makefile", "makefile", "GNUmakefile", "*.mk", "Makefile.*"}, definition: `^([\w-][^:=\n]* )?NAME( [^:=\n]*)?::?([^=]|$)`},
	{programs: "just", globs: []string{"justfile", "Justfile", ".justfile", "*.just"}, definition: `^(@|alias )?NAME( [^\n]*)?:`},
	{programs: "rake rails bin/rails bin/rake", globs: []string{"Rakefile", "*.rake"}, definition: `\btask[ (]+[:"']?NAME\b`},
	{programs: "gradle gradlew ./gradlew", globs: []string{"*.gradle", "*.gradle.kts"}, definition: `(register(<\w+>)?\(|\btask[ (]+)["']?NAME\b`},
}

// A bare word after one of these is more often prose than a command.
const everydayPrograms = "make just task"

var taskName = lazy.Regexp(`^\w[\w:.-]*$`)

func runnerOf(program string) *runner {
	at := slices.IndexFunc(runners, func(r runner) bool { return among(program, r.programs) })
	if at < 0 {
		return nil
	}
	return &runners[at]
}

func (r *runner) defines(files *source.Files, file, task string) (bool, error) {
	if r.tables == nil {
		content, err := codeOf(files, file)
		// A namespace is declared apart from its tasks.
		name := "(" + regexp.QuoteMeta(task) + "|" + regexp.QuoteMeta(task[strings.LastIndexByte(task, ':')+1:]) + ")"
		return regexp.MustCompile("(?m)" + strings.Replace(r.definition, "NAME", name, 1)).MatchString(content), err
	}
	root, err := keyfile.Root(files, file)
	for _, dotted := range r.tables {
		for _, table := range keyfile.At(root, dotted) {
			if _, has := keyfile.Children(table)[task]; has {
				return true, nil
			}
		}
	}
	return false, err
}

func findTask(s *subject, m mention) (vault.Citation, bool) {
	r := runnerOf(m.text)
	if r == nil {
		return vault.Citation{}, false
	}
	command := m.text
	for i, w := range m.next {
		if i == 0 && among(w, r.verbs) {
			command += " " + w
			continue
		}
		if w[0] == '-' || !taskName().MatchString(w) {
			continue
		}
		prose := !m.quoted && among(m.text, everydayPrograms) && m.previous != "run" && isPlain(w)
		// Bun has commands of its own under the usual names of scripts.
		if prose || command == "bun" {
			break
		}
		for _, file := range s.matching(r.globs...) {
			if has, _ := r.defines(s.files, file, w); has && classOf(file) == inSource {
				return vault.Citation{Name: command + " " + w, File: file}, true
			}
		}
		// Only a flag's value may be passed over.
		if i == 0 || m.next[i-1][0] != '-' {
			break
		}
	}
	return vault.Citation{}, false
}

// taskOf splits a citation. The runner is nil for one that kedge did not write.
func taskOf(c vault.Citation) (*runner, string) {
	program, _, _ := strings.Cut(c.Name, " ")
	return runnerOf(program), c.Name[strings.LastIndexByte(c.Name, ' ')+1:]
}

func taskInPlace(files *source.Files, c vault.Citation) State {
	r, task := taskOf(c)
	if r == nil {
		return State{}
	}
	has, err := r.defines(files, c.File, task)
	switch {
	case err != nil:
		return unread(err)
	case has:
		return State{Standing: Stands}
	}
	return State{Standing: Missing}
}

// computedTarget matches a rule of make whose name is a pattern or a variable.
var computedTarget = lazy.Regexp(`(?m)^([\w-]*)(%|\$[({][^)}]*[)}])([\w-]*)\s*:[^=]`)

func searchTask(t *Tree, c vault.Citation) State {
	r, task := taskOf(c)
	state := gone("`%s` is no longer in %s", c.Name, c.File)
	for _, file := range t.matching(r.globs...) {
		has, err := r.defines(t.files, file, task)
		switch {
		case has:
			return movedTo(file)
		case err != nil && classOf(file) == inSource:
			state = unknown(err)
		case r.mayRun(t.files, file, c.Name):
			state = State{}
		}
	}
	// Some runners take scripts in a folder for tasks.
	script := "tasks/" + strings.ReplaceAll(task, ":", "/")
	for _, file := range t.all {
		if _, rest, inFolder := strings.Cut(file, script); inFolder && r.programs == "mise" && (rest == "" || rest[0] == '/' || rest[0] == '.') {
			return movedTo(file)
		}
	}
	return state
}

// mayRun is true if a command can work without a task of its name: through a
// rule for a pattern, an included file's namespace, or a package's own program.
func (r *runner) mayRun(files *source.Files, file, command string) bool {
	content, _ := codeOf(files, file)
	program, _, _ := strings.Cut(command, " ")
	task := command[strings.LastIndexByte(command, ' ')+1:]
	switch program {
	case "make", "gmake":
		return slices.ContainsFunc(computedTarget().FindAllStringSubmatch(content, -1), func(rule []string) bool {
			listed := rule[2] == "%" || strings.Contains(content, " "+task)
			return listed && strings.HasPrefix(task, rule[1]) && strings.HasSuffix(task, rule[3])
		})
	case "task":
		has, _ := r.defines(files, file, task[strings.LastIndexByte(task, ':')+1:])
		return has
	case "npm":
		return false
	}
	return strings.Contains(content, `"`+task+`":`)
}
