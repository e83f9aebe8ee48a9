// Package config loads all of kedge's settings, once, into a plain struct.
package config

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"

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
}

func defaults() Config {
	return Config{lean.Default(), Distiller{Provider: Offline, Command: "claude", DailyTokens: 500_000, TimeoutSeconds: 180}}
}

// Saved is the defaults and the user's file alone. Values are parsed by the
// hooks' own reader, so that both take the same spellings and an error names its line.
func Saved() (Config, error) {
	saved := defaults()
	file, err := lean.Read(lean.File())
	if err == nil {
		err = lean.Apply(lean.File(), file, lean.Fields(&saved), saved.validate)
	}
	return saved, err
}

// Load layers the defaults, the user's file, the environment and then flags,
// which are given by key.
func Load(flags map[string]string) (Config, error) {
	var loaded Config
	layer, err := Saved()
	if err != nil {
		return loaded, err
	}
	v := viper.New()
	for _, field := range lean.Fields(&layer) {
		v.SetDefault(field.Key, valueOf(field))
		set, err := field.Override()
		if flag := flags[field.Key]; err == nil && flag != "" {
			set, err = true, field.Set(flag)
		}
		if err != nil {
			return loaded, err
		}
		if set {
			v.Set(field.Key, valueOf(field))
		}
	}
	if err := v.UnmarshalExact(&loaded, func(c *mapstructure.DecoderConfig) { c.TagName, c.SquashTagOption = "yaml", "inline" }); err != nil {
		return loaded, err
	}
	loaded.Distiller.Provider = strings.ToLower(loaded.Distiller.Provider)
	return loaded, loaded.validate()
}

func valueOf(field lean.Field) any { return reflect.ValueOf(field.Value).Elem().Interface() }

func (c *Config) validate() error {
	d := c.Distiller
	address, err := url.Parse(d.BaseURL)
	switch {
	case !slices.Contains([]string{Offline, Claude, OpenAI}, strings.ToLower(d.Provider)):
		return &lean.Invalid{Key: "distiller.provider", Cause: fmt.Sprintf("%q is not offline, claude or openai", d.Provider)}
	case d.BaseURL != "" && (err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http")):
		return &lean.Invalid{Key: "distiller.base_url", Cause: "it must look like http://localhost:11434/v1"}
	case d.ContextTokens != 0 && d.ContextTokens < minContext:
		return &lean.Invalid{Key: "distiller.context_tokens", Cause: fmt.Sprintf("the least is %d, which the prompt and a reply need", minContext)}
	case d.DailyTokens < 0:
		return &lean.Invalid{Key: "distiller.daily_tokens", Cause: "it cannot be negative"}
	case d.TimeoutSeconds < 1:
		return &lean.Invalid{Key: "distiller.timeout_seconds", Cause: "the least is 1"}
	}
	return c.Validate()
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
