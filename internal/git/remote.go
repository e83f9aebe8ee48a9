package git

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/text"
)

// setting is one line of a file in git's config format.
type setting struct {
	// section is the whole line in brackets, and key is in lower case.
	section, key, value string
}

// readConfig reads one file, without its includes.
func readConfig(path string) (settings []setting) {
	data, _ := disk.Read(path, maxFile)
	section := ""
	for line := range strings.Lines(text.Decode(data)) {
		line = strings.TrimSpace(line)
		key, value, isSetting := strings.Cut(line, "=")
		if strings.HasPrefix(line, "[") {
			section = line
		} else if isSetting {
			settings = append(settings, setting{section, strings.ToLower(strings.TrimSpace(key)), strings.Trim(value, " \t\"")})
		}
	}
	return settings
}

// Remote is the address that origin, or else the first remote, is fetched from,
// as the repository's settings give it. It is in one spelling and without
// credentials, and for a remote on this machine an absolute path.
func (c Checkout) Remote() string {
	_, address := c.remote()
	return c.normalRemote(address)
}

// ResolvedRemote is Remote after git has applied insteadOf and its includes. It
// is empty if git cannot be asked.
func (c Checkout) ResolvedRemote(ctx context.Context) string {
	name, _ := c.remote()
	return c.normalRemote(c.line(ctx, "remote", "get-url", "--", cmp.Or(name, "origin")))
}

func (c Checkout) remote() (name, address string) {
	if c.Common == "" {
		return "", ""
	}
	for _, s := range readConfig(filepath.Join(c.Common, "config")) {
		kind, quoted, _ := strings.Cut(s.section, `"`)
		remote, _, _ := strings.Cut(quoted, `"`)
		if !strings.EqualFold(kind, "[remote ") || s.key != "url" {
			continue
		}
		// Of several addresses git fetches from the first, and only pushes to the others.
		if name == "" || remote == "origin" && name != "origin" {
			name = remote
			address = s.value
		}
	}
	return name, address
}

func (c Checkout) normalRemote(address string) string {
	if address == "" {
		return ""
	}
	host, path := splitAddress(address)
	if host == "" {
		return strings.TrimSuffix(Resolve(from(c.Main(), path)), string(filepath.Separator)+".git")
	}
	return strings.ToLower(host + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
}

// splitAddress reads a URL, user@host:path, or a path alone.
func splitAddress(address string) (host, path string) {
	if u, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		return u.Hostname(), u.Path
	}
	if before, after, found := strings.Cut(address, ":"); found && len(before) > 1 && !strings.Contains(before, "/") {
		return before[strings.LastIndexByte(before, '@')+1:], after
	}
	return "", address
}
