package source

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"kedge/internal/disk"
	"kedge/internal/ident"
)

const (
	// A file of this size takes a parser more than a few milliseconds.
	largeFile = 64 << 10
	// Raise parseVersion when a parser that is given to ParseCached changes its result.
	parseVersion = "1"
)

// Parse is Memo for what follows from a file's text alone. format names the
// parser, which may run in another goroutine and so must not use f.
func Parse[T any](f *Files, format, name string, parse func(content string) (T, error)) (T, error) {
	return Memo(f, format, name, func() (parsed T, err error) {
		content, err := f.Text(name)
		if err != nil {
			return parsed, err
		}
		if len(content) < largeFile {
			parsed, err = parse(content)
		} else {
			parsed, err = await(f, format, name, func() (T, error) { return parse(content) })
		}
		if err != nil {
			return parsed, fmt.Errorf("%s cannot be parsed just now: %w", name, err)
		}
		return parsed, nil
	})
}

// ParseCached is Parse for lock files. The result for a large one is kept on disk
// under a hash of its text, so it is parsed once for all processes, worktrees and
// commits. T must survive encoding as JSON, and should be small.
func ParseCached[T any](f *Files, format, name string, parse func(content string) (T, error)) (T, error) {
	dir := f.CacheDir
	return Parse(f, format, name, func(content string) (parsed T, err error) {
		if dir == "" || len(content) < largeFile {
			return parse(content)
		}
		path := filepath.Join(dir, "parsed-"+ident.Of(parseVersion, format, content))
		if disk.ReadJSON(path, &parsed) {
			return parsed, nil
		}
		parsed, err = parse(content)
		if err != nil {
			return parsed, err
		}
		if data, err := json.Marshal(parsed); err == nil {
			_ = disk.WriteCache(path, data)
		}
		return parsed, nil
	})
}
