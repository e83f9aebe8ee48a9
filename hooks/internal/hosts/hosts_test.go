package hosts

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// ownNames matches, for each host, its tools, files, variables and JSON keys.
var ownNames = map[string]*regexp.Regexp{
	"claude": regexp.MustCompile(`^(Bash|Grep|Glob|Task|Agent)$|Bash\(|PowerShell|MultiEdit|NotebookEdit|TodoWrite|` +
		`Task(Create|Update)|AskUserQuestion|ExitPlanMode|WebFetch|mcp__|` +
		`CLAUDE|ANTHROPIC_|claudecode|\.claude\b|AGENTS\.md|MEMORY\.md|tool-results|^subagents$|settings(\.local)?\.json|` +
		`showThinkingSummaries|disableAllHooks|enabledPlugins|mcpServers|claude (mcp|plugin)|` +
		`hook_event_name|hookSpecificOutput|transcript_path|tool_(name|input|response|use)|system-reminder`),
}

// commonWords are tools whose names are also headings, so only a comparison with one counts.
var commonWords = []string{"Edit", "Write", "Read"}

// mayName is true for the files outside a host's package that may use its names.
func mayName(file string) bool {
	switch {
	case path.Base(file) == "deprecated.go":
		// These keep released names working.
		return true
	case file == "vault/toolclass.go":
		// It classes the tools of anchors that were filed without classes.
		return true
	case file == "distiller/model/claude.go":
		// It runs the client as a model provider, not as a host.
		return true
	}
	return strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, "internal/testbox/")
}

// sources parses the module's Go files, by their path from its root.
func sources(t *testing.T) map[string]*ast.File {
	root := os.DirFS("../../..")
	files := map[string]*ast.File{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go"):
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err == nil {
			files[name], err = parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil || files["hooks/run.go"] == nil {
		t.Fatalf("the module's files were not found: %v", err)
	}
	return files
}

func stringOf(node ast.Node) string {
	literal, ok := node.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return ""
	}
	value, _ := strconv.Unquote(literal.Value)
	return value
}

// namesIn lists the strings in a file that name something of a host's, or import its package.
func namesIn(file *ast.File, host string) (found []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		value := stringOf(node)
		if ownNames[host].MatchString(value) || value == "kedge/hooks/internal/"+host {
			found = append(found, value)
		}
		var compared []ast.Expr
		switch node := node.(type) {
		case *ast.BinaryExpr:
			compared = []ast.Expr{node.X, node.Y}
		case *ast.CaseClause:
			compared = node.List
		case *ast.CallExpr:
			compared = node.Args[min(1, len(node.Args)):]
		}
		for _, operand := range compared {
			if slices.Contains(commonWords, stringOf(operand)) {
				found = append(found, stringOf(operand))
			}
		}
		return true
	})
	return found
}

func TestOnlyAHostsPackageUsesItsNames(t *testing.T) {
	files := sources(t)
	exempt := []string{"hooks/internal/hosts"}
	for _, row := range All {
		exempt = append(exempt, "hooks/internal/"+row.Profile().Name)
	}
	for _, row := range All {
		host := row.Profile().Name
		if ownNames[host] == nil {
			t.Fatalf("add the names of %s to ownNames", host)
		}
		inside := 0
		for name, file := range files {
			found := namesIn(file, host)
			switch {
			case path.Dir(name) == "hooks/internal/"+host:
				inside += len(found)
			case len(found) > 0 && !mayName(name) && !slices.Contains(exempt, path.Dir(name)):
				t.Errorf("%s uses %q, which belongs in hooks/internal/%s", name, found, host)
			}
		}
		if inside == 0 {
			t.Errorf("the search finds none of the names of %s even in its own package", host)
		}
	}
}
