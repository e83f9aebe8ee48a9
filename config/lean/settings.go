// Package lean reads the settings that hooks need, without Viper, whose start-up
// alone would use up the capture hook's time. Package config builds on it.
package lean

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/internal/redact"
)

// MaxBudget is the most that one hook may inject: the host cuts at 10,000.
const MaxBudget = 9500

// Settings are the sections that decide what is captured and recalled.
type Settings struct {
	Capture Capture `yaml:"capture" json:"capture"`
	Recall  Recall  `yaml:"recall" json:"recall"`
	Watcher Watcher `yaml:"watcher" json:"watcher"`
}

// Capture says what is kept out of the vault.
type Capture struct {
	Paused          bool     `yaml:"paused" json:"paused"`
	ExcludeProjects []string `yaml:"exclude_projects" json:"exclude_projects"`
	ExcludePaths    []string `yaml:"exclude_paths" json:"exclude_paths"`
	Redact          []string `yaml:"redact" json:"redact"`
}

// Recall says what is injected. Budgets are in UTF-16 units; 0 turns a moment off.
type Recall struct {
	Unreviewed    bool `yaml:"unreviewed" json:"unreviewed"`
	StartBudget   int  `yaml:"start_budget" json:"start_budget"`
	CompactBudget int  `yaml:"compact_budget" json:"compact_budget"`
	PromptBudget  int  `yaml:"prompt_budget" json:"prompt_budget"`
	ToolBudget    int  `yaml:"tool_budget" json:"tool_budget"`
}

// Watcher says when the watcher runs.
type Watcher struct {
	Autostart    bool `yaml:"autostart" json:"autostart"`
	QuietSeconds int  `yaml:"quiet_seconds" json:"quiet_seconds"`
	IdleSeconds  int  `yaml:"idle_seconds" json:"idle_seconds"`
}

// Quiet is how long a session must be silent before it is distilled.
func (w Watcher) Quiet() time.Duration { return time.Duration(w.QuietSeconds) * time.Second }

// Idle is how long the watcher outlives its last work.
func (w Watcher) Idle() time.Duration { return time.Duration(w.IdleSeconds) * time.Second }

// Default returns the settings of a user who set nothing.
func Default() Settings {
	return Settings{
		Capture: Capture{ExcludeProjects: []string{}, ExcludePaths: []string{}, Redact: []string{}},
		Recall:  Recall{Unreviewed: true, StartBudget: 4000, CompactBudget: 8000, PromptBudget: 3000, ToolBudget: 800},
		Watcher: Watcher{Autostart: true, QuietSeconds: 300, IdleSeconds: 20},
	}
}

// Validate names the first setting whose value cannot be used.
func (s *Settings) Validate() error {
	for _, field := range Fields(s) {
		number, isNumber := field.Value.(*int)
		switch {
		case isNumber && *number < 0:
			return &Invalid{field.Key, "it cannot be negative"}
		case isNumber && strings.HasSuffix(field.Key, "_budget") && *number > MaxBudget:
			return &Invalid{field.Key, fmt.Sprintf("the most is %d, because the host cuts longer text", MaxBudget)}
		}
	}
	for _, glob := range s.Capture.ExcludePaths {
		if !doublestar.ValidatePattern(glob) {
			return &Invalid{"capture.exclude_paths", fmt.Sprintf("%q is not a glob", glob)}
		}
	}
	if _, err := s.Capture.Redactor(); err != nil {
		return &Invalid{"capture.redact", err.Error()}
	}
	return nil
}

// Invalid is a setting whose value cannot be used.
type Invalid struct{ Key, Cause string }

func (e *Invalid) Error() string { return e.Key + ": " + e.Cause }

// Redactor applies the built-in rules and the user's patterns.
func (c Capture) Redactor() (*redact.Redactor, error) { return redact.New(c.Redact) }

// File is the path of the user's settings.
func File() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		dir, _ = os.UserConfigDir()
	}
	return filepath.Join(dir, "kedge", "config.yaml")
}

// VaultDir is $KEDGE_HOME, or kedge/ in the platform's user data folder.
func VaultDir() (string, error) {
	if dir := os.Getenv("KEDGE_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	data := os.Getenv("XDG_DATA_HOME")
	if runtime.GOOS == "windows" {
		data = os.Getenv("LOCALAPPDATA")
	}
	if filepath.IsAbs(data) {
		return filepath.Join(data, "kedge"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("there is no home folder for the vault: set HOME or KEDGE_HOME")
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "kedge"), nil
	}
	return filepath.Join(home, ".local", "share", "kedge"), nil
}
