package git

import (
	"context"
	"crypto/sha1" //nolint:gosec // It is how git names an object.
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Git is asked here only for names and stored objects, and never for a patch. So
// no diff driver or text conversion of a repository is run.

// Difference is a tracked file that may differ from a commit.
type Difference struct {
	// Was is its name in the commit, and Name its name now. Was is empty for a
	// new file, and Name for one that git no longer tracks.
	Was, Name string
}

// Staged lists the differences between a commit and the index, with renames followed.
func (c Checkout) Staged(ctx context.Context, commit string) ([]Difference, error) {
	if hashOrNothing(commit) == "" {
		return nil, errNoCommit
	}
	fields, err := c.list(ctx, "diff-index", "--cached", "--no-ext-diff", "--no-textconv", "--ignore-submodules",
		"-M", "-z", "--name-status", commit, "--")
	var found []Difference
	for len(fields) >= 2 {
		status := fields[0][0]
		d := Difference{Was: fields[1], Name: fields[1]}
		fields = fields[2:]
		switch {
		case status == 'A':
			d.Was = ""
		case status == 'D':
			d.Name = ""
		case status == 'R' && len(fields) > 0:
			d.Name = fields[0]
			fields = fields[1:]
		}
		found = append(found, d)
	}
	return found, err
}

// Unstaged lists the tracked files that may differ from the index.
func (c Checkout) Unstaged(ctx context.Context) ([]string, error) {
	return c.list(ctx, "diff-files", "--no-ext-diff", "--no-textconv", "--ignore-submodules", "-z", "--name-only")
}

// AddedIn returns, for each file that was ever in a folder, the latest commit that added it.
func (c Checkout) AddedIn(ctx context.Context, folder string) map[string]string {
	added := map[string]string{}
	commit := ""
	for _, field := range c.fields(ctx, "log", "-z", "--format=%H", "--name-only", "--no-renames", "--no-follow", "--root",
		"--diff-filter=A", "HEAD", "--", ":(literal)"+folder) {
		field = strings.TrimPrefix(field, "\n")
		if hashOrNothing(field) != "" {
			commit = field
		} else if name := path.Base(field); added[name] == "" {
			added[name] = commit
		}
	}
	return added
}

// CommittedSince reports whether a commit of HEAD's history after base has a blob.
func (c Checkout) CommittedSince(ctx context.Context, base, blob string) bool {
	if hashOrNothing(base) == "" || hashOrNothing(blob) == "" {
		return false
	}
	return c.line(ctx, "log", "-1", "--format=%H", "--find-object="+blob, "HEAD", "^"+base, "--") != ""
}

// BlobHash is the name that git gives to some content, of the same kind as another hash.
func BlobHash(data []byte, like string) string {
	object := append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)
	if len(like) == 2*sha256.Size {
		return fmt.Sprintf("%x", sha256.Sum256(object))
	}
	return fmt.Sprintf("%x", sha1.Sum(object)) //nolint:gosec // It is how git names an object.
}

// ReadAll reads many files in two runs of git. Each is named by its hash, or as
// COMMIT:PATH. One that is missing is left out, and one over limit bytes is nil.
func (c Checkout) ReadAll(ctx context.Context, names []string, limit int) (map[string][]byte, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		hash, file, _ := strings.Cut(name, ":")
		// Git stops at a relative path that leaves the checkout.
		return hashOrNothing(hash) == "" || strings.ContainsAny(file, "\n\r\x00") || strings.HasPrefix(file, "../")
	})
	slices.Sort(names)
	names = slices.Compact(names)
	blobs := map[string][]byte{}
	if len(names) == 0 {
		return blobs, nil
	}
	out, err := c.feed(ctx, strings.Join(names, "\n")+"\n", "cat-file", "--batch-check")
	if err != nil {
		return nil, err
	}
	// Many commits have the same version of a file, which is read once.
	namesOf := map[string][]string{}
	var wanted strings.Builder
	for i, header := range strings.SplitN(strings.TrimSuffix(out, "\n"), "\n", len(names)) {
		hash, size, isBlob := blobHeader(header)
		if !isBlob {
			continue
		}
		blobs[names[i]] = nil
		if size > limit {
			continue
		}
		if namesOf[hash] == nil {
			wanted.WriteString(hash + "\n")
		}
		namesOf[hash] = append(namesOf[hash], names[i])
	}
	if wanted.Len() == 0 {
		return blobs, nil
	}
	out, err = c.feed(ctx, wanted.String(), "cat-file", "--batch")
	for out != "" {
		header, rest, _ := strings.Cut(out, "\n")
		hash, size, isBlob := blobHeader(header)
		if !isBlob || size >= len(rest) {
			return nil, fmt.Errorf("git cat-file: unexpected answer %.80q", header)
		}
		data := []byte(rest[:size])
		for _, name := range namesOf[hash] {
			blobs[name] = data
		}
		out = rest[size+1:]
	}
	return blobs, err
}

func blobHeader(header string) (hash string, size int, isBlob bool) {
	fields := strings.Fields(header)
	if len(fields) != 3 || fields[1] != "blob" {
		return "", 0, false
	}
	size, err := strconv.Atoi(fields[2])
	return fields[0], size, err == nil && size >= 0
}
