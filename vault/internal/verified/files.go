package verified

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/front"
	"kedge/internal/lazy"
	"kedge/internal/redact"
	"kedge/internal/text"
)

const (
	// MaxFile is the size of the largest file that is compared.
	MaxFile = 512 << 10
	// A file whose lines are longer than this on average is minified, or data.
	maxMeanLine = 500
	// A generator signs its work within this many bytes.
	headerBytes = 600
)

var (
	skippedFolders = []string{".kedge", "vendor", "node_modules", "dist", "__generated__", "__snapshots__"}
	skippedEndings = []string{
		".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "shrinkwrap.json",
		"go.sum", "go.work.sum", "package.resolved",
		".min.js", ".min.css", ".map", ".snap", ".pb.go", "_pb2.py", ".g.dart", ".designer.cs",
		".tfstate", ".tfvars",
	}
	generatorMark = `(?i)@generated|auto-?generated|automatically generated|generated\b.*\bdo not (?:edit|modify)`
)

// Eligible is false for a file that its name shows to be a key, lock or generated file.
func Eligible(file string) bool {
	name := strings.ToLower(file)
	inSkipped := func(folder string) bool { return slices.Contains(skippedFolders, folder) }
	endsIn := func(ending string) bool { return strings.HasSuffix(name, ending) }
	return !redact.HoldsKeys(name) &&
		!strings.Contains(path.Base(name), ".generated.") &&
		!slices.ContainsFunc(strings.Split(path.Dir(name), "/"), inSkipped) &&
		!slices.ContainsFunc(skippedEndings, endsIn)
}

// Source returns a file's text, unless it is binary, generated or in the middle of a merge.
func Source(data []byte) (content string, ok bool) {
	content = text.Decode(data)
	lines := strings.Count(content, "\n") + 1
	if strings.ContainsRune(content, 0) || len(content)/lines > maxMeanLine || front.ConflictLine(content) > 0 {
		return "", false
	}
	if generated().MatchString(content[:min(len(content), headerBytes)]) {
		return "", false
	}
	return content, true
}

// generated is compiled on first use, since hooks link this package and never need it.
var generated = lazy.Regexp(generatorMark)
