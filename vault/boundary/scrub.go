package boundary

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"kedge/internal/redact"
	"kedge/vault"
)

// scrub takes secrets and home paths out of a note that is about to be shared.
func (w *Writer) scrub(note any) {
	w.redactor.All(note)
	redact.Strings(note, withoutHomePaths(w.project.Checkout.Root))
}

// namesThisMachine reports whether a check could hold only here. That is so if it
// names this checkout or this user's home, or any home in a file that git ignores.
func (w *Writer) namesThisMachine(check *vault.Check) bool {
	root := w.project.Checkout.Root
	value := string(check.Value)
	if withoutOwnPaths(root)(value) != value {
		return true
	}
	return withoutHomePaths(root)(value) != value && w.judge.Ignored(check.File)
}

// withoutOwnPaths returns a function that makes paths in the checkout relative,
// and replaces this user's home with ~.
func withoutOwnPaths(root string) func(string) string {
	fromRoot := strings.NewReplacer(root+string(filepath.Separator), "", root, ".").Replace
	home, err := os.UserHomeDir()
	if err != nil || len(home) < 2 {
		return fromRoot
	}
	ownHome := regexp.MustCompile(regexp.QuoteMeta(home) + `([^\w-]|$)`)
	return func(s string) string { return ownHome.ReplaceAllString(fromRoot(s), "~$1") }
}

// The parts of a path in anybody's home.
const (
	// A path starts after a mark that cannot be part of one, or after a flag such as -I.
	beforePath = `(^|[^\w./-]|file://|(?:^|[^\w./-])--?[A-Za-z]+)`
	unixHome   = `(?:/var)?/home/[^/\\\s]+`
	usersDir   = `(?:(?:(?:/mnt|/cygdrive)?/[a-z])?/Users/|/?[A-Za-z]:[/\\]+(?i:users)[/\\]+)`
	// A name may have spaces in it. It then ends at a backslash, or else with its last capitalised word.
	userName = `(?:[^/\\\s]+(?: [^/\\\s:]+){1,2}(\\)|\p{Lu}\pL*(?: \p{Lu}[\pL'-]*)+|[^/\\\s]+)`
)

// withoutHomePaths is withoutOwnPaths for anybody's home.
func withoutHomePaths(root string) func(string) string {
	anyHome := regexp.MustCompile(beforePath + `(?:` + unixHome + `|` + usersDir + userName + `)`)
	own := withoutOwnPaths(root)
	return func(s string) string { return anyHome.ReplaceAllString(own(s), "$1~$2") }
}
