//go:build unix

package test

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"kedge/hooks"
	"kedge/index/pack"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/queue"
)

var recordRelease = flag.Bool("record-release", false, "make today's names the released ones")

// TestReleasedNamesRemain lists what the binaries offer, one name a line, and
// wants every line that the release gave. Lines may be added.
func TestReleasedNamesRemain(t *testing.T) {
	for kind, list := range map[string]func(box) []string{
		"commands": commandNames, "settings": settingNames, "json": jsonNames, "mcp": mcpNames, "routes": routeNames,
	} {
		t.Run(kind, func(t *testing.T) {
			b := formatOneBox(t)
			path, _ := filepath.Abs("testdata/released/" + kind + ".txt")
			offered := slices.Compact(slices.Sorted(slices.Values(list(b))))
			if *recordRelease {
				b.Write(path, strings.Join(offered, "\n")+"\n")
			}
			for name := range strings.SplitSeq(strings.TrimSpace(b.Read(path)), "\n") {
				if !slices.Contains(offered, name) {
					t.Errorf("released, but gone: %s", name)
				}
			}
		})
	}
}

var (
	commandInHelp = regexp.MustCompile(`(?m)^  ([a-z]+) {2,}\S`)
	flagInHelp    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  `)
)

func commandNames(b box) []string {
	names := namesInHelp(b)
	// Hooks, the plugin and the release build use these, which no help shows.
	for _, hidden := range []string{"watch --background", "mcp --plugin", "man"} {
		if b.try(append(strings.Fields(hidden), "--help")...).status == 0 {
			names = append(names, "kedge "+hidden)
		}
	}
	return names
}

func namesInHelp(b box, path ...string) []string {
	command := strings.Join(append([]string{"kedge"}, path...), " ")
	help := b.kedge(append(path, "--help")...)
	_, help, _ = strings.Cut(help, "Usage:")
	names := []string{command}
	for _, match := range flagInHelp.FindAllStringSubmatch(help, -1) {
		short, long, takesValue := match[1], match[2], match[3] != ""
		if takesValue {
			long += " VALUE"
		}
		names = append(names, command+" "+long, strings.TrimSpace(command+" "+short))
	}
	for _, match := range commandInHelp.FindAllStringSubmatch(help, -1) {
		names = append(names, namesInHelp(b, append(slices.Clip(path), match[1])...)...)
	}
	return names
}

func settingNames(b box) []string { return fieldPaths("", gjson.Parse(b.kedge("config", "--json"))) }

// fieldPaths lists each field below a JSON value, with its type unless it is null.
func fieldPaths(path string, value gjson.Result) []string {
	paths := []string{path}
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			paths = append(paths, fieldPaths(path+"[]", item)...)
		}
	case value.IsObject():
		for name, member := range value.Map() {
			paths = append(paths, fieldPaths(path+"."+name, member)...)
		}
	case value.IsBool():
		paths = append(paths, path+" is Boolean")
	case value.Type != gjson.Null:
		paths = append(paths, path+" is "+value.Type.String())
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func jsonNames(b box) (names []string) {
	b.Write("proposal.jsonl", `{"kind": "decision", "claim": "Invoices round half to even."}`)
	b.Write("session.jsonl", b.Read(b.Session().User("Use a queue for the mail.").Raw("torn\n").Path))
	for _, command := range []string{
		"list --all", "show aa8f", "show zk5w", "why deploy/values.yaml", "check", "review", "search mutex", "pack --explain",
		"work", "concept", "concept queue", "impact queue", "export", "import session.jsonl", "distill --dry-run", "watch --once",
		"distill", "reindex", "add proposal.jsonl", "mark tabs", "work add tidy", "keep aa8f", "share aa8f", "drop 1wgw",
		"move k55f user", "forget vrm9", "pause", "resume", "config get recall.unreviewed", "install --yes", "status", "doctor", "uninstall",
	} {
		output := b.try(append(strings.Fields(command), "--json")...).out
		names = append(names, fieldPaths("kedge "+command+": ", gjson.Parse(output))...)
	}
	// An output shows only the fields that are set, and apidiff does not look at tags.
	for _, value := range []any{
		vault.Conclusion{}, vault.Anchor{}, vault.Concept{}, vault.WorkItem{}, vault.Handover{}, vault.Event{},
		vault.Setback{}, vault.Trouble{}, catalog.Reach{}, pack.Pack{},
	} {
		names = append(names, tagPaths(reflect.TypeOf(value).String(), reflect.TypeOf(value))...)
	}
	return names
}

func tagPaths(path string, t reflect.Type) (paths []string) {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		return tagPaths(path, t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			paths = append(paths, path+"."+name)
			paths = append(paths, tagPaths(path+"."+name, field.Type)...)
		}
	}
	return paths
}

func mcpNames(b box) (names []string) {
	tools, err := b.mcpClient().ListTools(b.Context(), &sdk.ListToolsParams{})
	b.Must(err)
	for _, tool := range tools.Tools {
		data, err := json.Marshal(tool.InputSchema)
		b.Must(err)
		schema := gjson.ParseBytes(data)
		// One more required argument would break a caller, so they are one line.
		names = append(names, fmt.Sprintf("%s needs %v", tool.Name, schema.Get("required").Array()))
		for name, property := range schema.Get("properties").Map() {
			names = append(names, fmt.Sprintf("%s takes %s as %s", tool.Name, name, property.Get("type")))
			for member := range property.Get("properties").Map() {
				names = append(names, fmt.Sprintf("%s takes %s.%s", tool.Name, name, member))
			}
		}
	}
	return names
}

func routeNames(b box) (names []string) {
	server := b.command("", "kedge", "ui", "--no-open")
	out, err := server.StdoutPipe()
	b.Must(err)
	b.Must(server.Start())
	defer server.Wait()                       //nolint:errcheck // It is interrupted.
	defer server.Process.Signal(os.Interrupt) //nolint:errcheck // Wait shows that it ended.
	line, err := bufio.NewReader(out).ReadString('\n')
	b.Must(err)
	address, err := url.Parse(strings.TrimSpace(line))
	b.Must(err)

	routes := []string{"GET /static/ui.css?"}
	for _, prefix := range []string{"", "/p/" + b.Project().ID} {
		for _, route := range []string{
			"GET /?", "GET /search?q=mutex", "GET /conclusion?id=aa8f", "GET /edit?id=aa8f", "GET /review?", "GET /graph?", "GET /sessions?",
			"GET /session?id=demo", "GET /work?", "GET /pulse?", "POST /review?verb=skip&id=aa8f", "POST /edit?id=aa8f", "POST /work?title=tidy",
		} {
			routes = append(routes, strings.Replace(route, " ", " "+prefix, 1))
		}
	}
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		request, err := http.NewRequest(method, "http://"+address.Host+path+"&"+address.RawQuery, nil)
		b.Must(err)
		response, err := http.DefaultTransport.RoundTrip(request)
		b.Must(err)
		b.Must(response.Body.Close())
		if response.StatusCode != http.StatusNotFound && response.StatusCode != http.StatusMethodNotAllowed {
			names = append(names, strings.TrimSuffix(route, "?"))
		}
	}
	return names
}

// An upgrade replaces the binaries and leaves the lines in people's settings as they are.
func TestReleasedHookLinesStillWork(t *testing.T) {
	lines, err := os.ReadFile("testdata/released/hooks.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(lines)) {
		event, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		t.Run(event, func(t *testing.T) {
			b := newBox(t)
			plugin, _ := filepath.Abs("../hooks/plugin")
			b.Setenv("CLAUDE_PLUGIN_ROOT", plugin)
			b.add(fields{"claim": "Invoices round half to even, as the ledger does.", "kind": "convention"})
			const prompt = "Why do invoices round half to even?"
			s := b.Session().User(prompt)
			if event == hooks.SubagentStart {
				b.fire(hooks.Stop, s.Tool("Agent", fields{"prompt": prompt}, "", false), nil)
			}
			payload := b.payload(event, s, fields{"source": "startup", "prompt": prompt})
			out := b.succeed(b.command(payload, "sh", "-c", strings.ReplaceAll(command, "$BIN", b.Bin)))
			if binaryFor(event) == hooks.RecallBinary {
				b.Has(gjson.Get(out, "hookSpecificOutput.additionalContext").Str, "as the ledger does")
			} else if len(queue.List(b.Vault)) == 0 {
				t.Errorf("%s left no signal for the watcher", command)
			}
		})
	}
}
