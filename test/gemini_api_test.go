//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
)

const geminiSettings = `{
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": "gemini-2.5-pro"}
}
`

// geminiAPI is a scripted Gemini API on loopback.
type geminiAPI struct {
	api
	// flags are added to the client's command line.
	flags []string
}

// withGemini puts the real Gemini CLI on the PATH, pointed at a scripted model.
// It writes the user's settings, so it comes before kedge install.
func (b box) withGemini() *geminiAPI {
	client := need(b.TB, "KEDGE_TEST_GEMINI")
	a := &geminiAPI{}
	server := httptest.NewServer(a)
	b.Cleanup(server.Close)
	b.Must(os.RemoveAll(filepath.Join(b.Bin, "gemini")))
	b.Must(os.Symlink(client, filepath.Join(b.Bin, "gemini")))
	b.Write(filepath.Join(b.Home, ".gemini/settings.json"), geminiSettings)
	for name, value := range map[string]string{
		"GOOGLE_GEMINI_BASE_URL": server.URL, "GEMINI_API_KEY": "made-up", "GEMINI_CLI_HOME": b.Home,
		"GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_CLI_TRUST_WORKSPACE": "true",
	} {
		b.Setenv(name, value)
	}
	return a
}

// gemini runs a session in print mode, and returns the requests that it made.
func (b box) gemini(a *geminiAPI, prompt string, turns ...turn) []string {
	b.Helper()
	a.script(turns...)
	b.succeed(b.command("", "gemini", append([]string{"--yolo", "-p", prompt}, a.flags...)...))
	return a.sent()
}

func (a *geminiAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch {
	case strings.HasSuffix(r.URL.Path, ":countTokens"):
		_ = json.NewEncoder(w).Encode(fields{"totalTokens": len(body) / 4})
	case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		t := a.next(string(body))
		if t.status != 0 {
			http.Error(w, `{"error":{"message":"scripted error"}}`, t.status)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "data: %s\n\n", geminiResponse(t))
	case strings.Contains(string(body), "state_snapshot"):
		_, _ = w.Write(geminiResponse(reply(say("<state_snapshot>The user asked for some work.</state_snapshot>"))))
	default:
		_, _ = w.Write(geminiResponse(reply(say("A side call."))))
	}
}

func geminiResponse(t turn) []byte {
	var parts []fields
	for _, block := range t.blocks {
		part := fields{"text": block["text"], "thought": block["type"] == "thinking"}
		if block["type"] == "tool_use" {
			part = fields{"functionCall": fields{"name": block["name"], "args": block["input"]}}
			part["thoughtSignature"] = "c2ln"
		}
		parts = append(parts, part)
	}
	data, _ := json.Marshal(fields{
		"candidates":    []fields{{"content": fields{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": fields{"promptTokenCount": t.tokens, "totalTokenCount": t.tokens},
	})
	return data
}
