package catalog

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/table"
	"kedge/vault"
)

// borrow opens a catalog for a new checkout of a large project, which has no
// table of its own yet. Private conclusions are the same in every checkout, so
// they are read from the latest table of another, and only the shared ones and
// those that it lacks are parsed. It is nil if there is no such table.
func borrow(ctx context.Context, p *vault.Project) (*Catalog, error) {
	lender := load(p, latestTable(p))
	if lender == nil || lender.Total <= hookFiles {
		lender.Close()
		return nil, nil
	}
	sources, _, _ := listSources(p)
	notes := slices.DeleteFunc(notesAmong(sources), func(s source) bool {
		return s.scope != vault.Shared && lender.raw(keyParsed+s.Path) != nil
	})
	if len(notes) > hookFiles {
		notes = newest(notes, hookFiles)
	}
	data, summary, err := build(ctx, p, Summary{Version: version}, sources, notes, nil)
	if err != nil {
		lender.Close()
		return nil, err
	}
	own, err := table.Open(bytes.NewReader(data), int64(len(data)))
	summary.Total += lender.Total
	return &Catalog{Summary: summary, Project: p, Stale: true, table: own, lender: lender}, err
}

func latestTable(p *vault.Project) (path string) {
	var latest time.Time
	for _, info := range disk.Infos(p.Path("cache")) {
		if strings.HasPrefix(info.Name(), "catalog") && info.ModTime().After(latest) {
			path = p.Path("cache", info.Name())
			latest = info.ModTime()
		}
	}
	return path
}

// lines returns a value that is a list of lines, followed by the lender's.
func (c *Catalog) lines(key string) string {
	if c == nil {
		return ""
	}
	return string(c.raw(key)) + c.lender.lines(key)
}

// items returns a value that is a JSON array, followed by the lender's.
func items[T any](c *Catalog, key string) (list []T) {
	if c == nil {
		return nil
	}
	c.get(key, &list)
	return append(list, items[T](c.lender, key)...)
}
