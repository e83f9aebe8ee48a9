// Package config loads all of kedge's settings, once, into a plain struct.
// Viper layers the defaults, the user's file, the environment and the flags.
// Hooks cannot afford Viper, and read their part with package lean; a test holds
// the two equal.
package config

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"kedge/config/lean"
)

// The providers that can distill.
const (
	Offline = "offline"
	Claude  = "claude"
	OpenAI  = "openai"
)

const minContext = 4096

// Config is every setting.
type Config struct {
	lean.Settings `yaml:",inline"`
	Distiller     Distiller `yaml:"distiller" json:"distiller"`
}

// Distiller says who turns anchors into conclusions, and at what cost.
type Distiller struct {
	Provider       string `yaml:"provider" json:"provider"`
	BaseURL        string `yaml:"base_url" json:"base_url"`
	Model          string `yaml:"model" json:"model"`
	APIKey         string `yaml:"api_key" json:"api_key"`
	APIKeyFile     string `yaml:"api_key_file" json:"api_key_file"`
	Command        string `yaml:"command" json:"command"`
	ContextTokens  int    `yaml:"context_tokens" json:"context_tokens"`
	DailyTokens    int    `yaml:"daily_tokens" json:"daily_tokens"`
	TimeoutSeconds int    `yaml:"timeout_seconds" json:"timeout_seconds"`
	// Excerpts lets the model be shown redacted parts of tracked files. Its default goes by the provider.
	Excerpts bool `yaml:"excerpts" json:"excerpts"`
}

func defaults() Config {
	return Config{
		Settings:  lean.Default(),
		Distiller: Distiller{Provider: Offline, Command: "claude", DailyTokens: 500_000, TimeoutSeconds: 180},
	}
}

func valueOf(field lean.Field) any { return reflect.ValueOf(field.Value).Elem().Interface() }

func (c *Config) validate() error {
	if err := c.Distiller.validate(); err != nil {
		return err
	}
	return c.Validate()
}

func (d Distiller) validate() error {
	invalid := func(name, format string, args ...any) error {
		return &lean.Invalid{Key: "distiller." + name, Cause: fmt.Sprintf(format, args...)}
	}
	switch {
	case !slices.Contains([]string{Offline, Claude, OpenAI}, strings.ToLower(d.Provider)):
		return invalid("provider", "%q is not offline, claude or openai", d.Provider)
	case d.BaseURL != "" && !isHTTP(d.BaseURL):
		return invalid("base_url", "it must look like http://localhost:11434/v1")
	case d.ContextTokens != 0 && d.ContextTokens < minContext:
		return invalid("context_tokens", "the least is %d, which the prompt and a reply need", minContext)
	case d.DailyTokens < 0:
		return invalid("daily_tokens", "it cannot be negative")
	case d.TimeoutSeconds < 1:
		return invalid("timeout_seconds", "the least is 1")
	}
	return nil
}

func isHTTP(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && strings.HasPrefix(parsed.Scheme, "http")
}

// Values returns every setting by key, with the API key hidden.
func (c Config) Values() map[string]any {
	if c.Distiller.APIKey != "" {
		c.Distiller.APIKey = "(set)"
	}
	values := map[string]any{}
	for _, field := range lean.Fields(&c) {
		values[field.Key] = valueOf(field)
	}
	return values
}
