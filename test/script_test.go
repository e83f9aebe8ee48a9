//go:build unix

package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"kedge/internal/testbox"
)

// Each script in testdata is one story at the command line.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := env.WorkDir + "/.home"
			for name, value := range testbox.Environment(home, home+"/bin:"+built) {
				env.Setenv(name, value)
			}
			if err := os.MkdirAll(home+"/bin", 0o755); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(home, "bin", "claude"), []byte("#!/bin/sh\nexit 127\n"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// "save NAME" puts the last command's output into a variable.
			"save": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
			},
			// "status N ARGS" runs kedge and wants that exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(ts.Exec("sh", append([]string{"-c", `want=$1; shift; kedge "$@"; test $? = "$want"`, "sh"}, args...)...))
			},
		},
	})
}
