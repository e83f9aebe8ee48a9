package config

import "testing"

func TestTheDefaultOfExcerpts(t *testing.T) {
	for settings, want := range map[Distiller]bool{
		{Provider: Offline, BaseURL: "http://localhost:1/v1"}: false,
		{Provider: Claude}: true,
		{Provider: OpenAI}: false,
		{Provider: OpenAI, BaseURL: "http://localhost:1/v1"}:        true,
		{Provider: OpenAI, BaseURL: "http://127.0.0.1:1/v1"}:        true,
		{Provider: OpenAI, BaseURL: "http://[::1]:1/v1"}:            true,
		{Provider: OpenAI, BaseURL: "http://192.0.2.1:1/v1"}:        false,
		{Provider: OpenAI, BaseURL: "https://localhost.example/v1"}: false,
	} {
		if settings.excerptsByDefault() != want {
			t.Errorf("%s at %q: want %v", settings.Provider, settings.BaseURL, want)
		}
	}
}
