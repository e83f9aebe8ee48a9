package lean

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// In returns the settings for the checkout at root. Its .kedge/config.yaml is
// untrusted, so it can only make kedge capture and recall less; whatever else
// it says is ignored, and listed.
func (s Settings) In(root string) (narrowed Settings, ignored []string, err error) {
	path := filepath.Join(root, ".kedge", "config.yaml")
	found, err := Read(path)
	if len(found) == 0 {
		return s, nil, err
	}
	wanted := s
	wanted.Capture.ExcludePaths = nil
	wanted.Capture.Redact = nil
	known := Fields(&wanted)
	var allowed []Entry
	for _, entry := range found {
		if repositoryMaySet(known, entry.Key) {
			allowed = append(allowed, entry)
			continue
		}
		ignored = append(ignored, fmt.Sprintf(
			"%s: line %d: %s is ignored: a repository may only narrow capture and recall", path, entry.Line, entry.Key))
	}
	// Only the result is validated, so a budget that is too high is no error: it has no effect.
	if err := Apply(path, allowed, known, func() error { return nil }); err != nil {
		return s, ignored, err
	}
	narrowed = s.narrowedBy(wanted)
	if err := narrowed.Validate(); err != nil {
		return narrowed, ignored, fmt.Errorf("%s: %w", path, err)
	}
	return narrowed, ignored, nil
}

func repositoryMaySet(known []Field, key string) bool {
	switch {
	case strings.HasPrefix(key, "watcher."), strings.HasPrefix(key, "capture.exclude_projects"):
		return false
	case strings.HasPrefix(key, "capture."):
		// A misspelt one is let through to be an error, since it may be meant to keep something out.
		return true
	}
	return slices.ContainsFunc(known, func(f Field) bool { return f.Key == key })
}

// narrowedBy takes the stricter of each pair of settings.
func (s Settings) narrowedBy(wanted Settings) Settings {
	s.Capture.Paused = s.Capture.Paused || wanted.Capture.Paused
	s.Capture.ExcludePaths = slices.Concat(s.Capture.ExcludePaths, wanted.Capture.ExcludePaths)
	s.Capture.Redact = slices.Concat(s.Capture.Redact, wanted.Capture.Redact)
	s.Recall = Recall{
		Unreviewed:    s.Recall.Unreviewed && wanted.Recall.Unreviewed,
		StartBudget:   min(s.Recall.StartBudget, wanted.Recall.StartBudget),
		CompactBudget: min(s.Recall.CompactBudget, wanted.Recall.CompactBudget),
		PromptBudget:  min(s.Recall.PromptBudget, wanted.Recall.PromptBudget),
		ToolBudget:    min(s.Recall.ToolBudget, wanted.Recall.ToolBudget),
	}
	return s
}
