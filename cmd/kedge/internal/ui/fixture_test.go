package ui

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
	"kedge/vault/boundary"
)

// fixture is a project in a vault of its own, and once served, a client of its page.
type fixture struct {
	testing.TB
	*workspace.Workspace
	address, base string
	client        *http.Client
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t testing.TB) *fixture {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "PATH"} {
		t.Setenv(name, home)
	}
	t.Setenv("KEDGE_HOME", filepath.Join(home, "vault"))
	t.Setenv("KEDGE_WATCHER_AUTOSTART", "false")
	return newProject(t, "shop")
}

// newProject adds a folder to the vault that the environment names.
func newProject(t testing.TB, name string) *fixture {
	root := filepath.Join(t.TempDir(), name)
	f := &fixture{TB: t}
	f.check(os.Mkdir(root, 0o700))
	f.Workspace = must(workspace.Open(root, nil))
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) file(name, content string) {
	path := filepath.Join(f.Project.Checkout.Root, name)
	f.check(os.MkdirAll(filepath.Dir(path), 0o700))
	f.check(os.WriteFile(path, []byte(content), 0o600))
}

func (f *fixture) write(change func(*boundary.Writer) error) {
	f.Helper()
	f.check(f.Write(f.Context(), change))
}

func (f *fixture) add(proposal vault.Proposal, anchors ...*vault.Anchor) (id string) {
	f.Helper()
	f.write(func(w *boundary.Writer) error {
		result, err := w.Propose(proposal, boundary.Source{Origin: vault.ByPerson, Anchors: anchors})
		id = result.ID
		return err
	})
	return id
}

func (f *fixture) concept(concept vault.Concept) {
	f.Helper()
	f.write(func(w *boundary.Writer) error {
		_, err := w.Concept(concept, boundary.Source{Origin: vault.ByPerson})
		return err
	})
}

func (f *fixture) anchor(a vault.Anchor) *vault.Anchor {
	f.check(f.Register(f.Context()))
	f.check(f.Project.WriteAnchor(&a))
	return &a
}

// stored reads a conclusion from the vault, past the page.
func (f *fixture) stored(id string) *vault.Conclusion {
	view := must(f.View(f.Context()))
	defer view.Close()
	return must(view.Show(id))
}

func turn(id string, age time.Duration, entries ...vault.Entry) vault.Anchor {
	return vault.Anchor{
		Header: vault.Header{ID: id}, Session: "monday", Source: vault.FromLive, Entries: entries,
		Time: vault.Time{Time: time.Now().Add(-age)}, Filed: vault.Now(),
	}
}

func said(role vault.Role, words string) vault.Entry {
	return vault.Entry{Role: role, Record: "record-" + string(role), Text: words}
}

func restsOn(id string) []vault.Premise {
	return []vault.Premise{{Text: "The earlier decision stands.", Check: &vault.Check{Kind: vault.CheckConclusion, Value: vault.Loose(id)}}}
}

// shop is a small argument: mutex rests on a file, and metrics on mutex.
type shop struct {
	*fixture
	mutex, metrics, billing string
}

func newShop(t testing.TB) shop {
	s := shop{fixture: newFixture(t)}
	s.file("deploy/values.yaml", "replicas: 1\n")
	oneWorker := []vault.Premise{{Text: "Only one worker runs.", Check: &vault.Check{Kind: vault.CheckKey, File: "deploy/values.yaml", Key: "replicas", Value: "1"}}}
	s.mutex = s.add(vault.Proposal{
		Kind: vault.Decision, Claim: "Jobs are locked with an in-process mutex.", Why: "It is the **cheapest** lock.", Premises: oneWorker,
		Rejected: []vault.Rejected{{Option: "Advisory locks", Because: "They cost a round trip.", Premises: oneWorker}},
		Open:     []string{"Does the nightly import count as a worker?"}, Links: []vault.Link{{Rel: vault.About, To: "queue"}},
		Evidence: []vault.Evidence{{Quote: "a database lock buys nothing"}}, Trace: []vault.Step{{Step: "objection", Text: "A restart loses the lock."}},
	}, s.anchor(turn("opening", time.Hour,
		said(vault.RoleUser, "How should we guard the jobs?"),
		said(vault.RoleAssistant, "With a single process, a database lock buys nothing, so I would skip it."),
	)))
	s.metrics = s.add(vault.Proposal{Kind: vault.Convention, Claim: "Counters live in memory.", Premises: restsOn(s.mutex)})
	s.billing = s.add(vault.Proposal{Kind: vault.Gotcha, Claim: "The billing API reports errors with status 200.", Files: []string{"billing/client.go"}})
	return s
}

func (s shop) scaleOut() { s.file("deploy/values.yaml", "replicas: 30\n") }

// serve starts the page, and visits the address that it prints.
func (f *fixture) serve() {
	ctx, stop := context.WithCancel(context.Background())
	printed, out := io.Pipe()
	ended, served := make(chan error), *f.Workspace
	go func() { ended <- Serve(ctx, &served, false, out) }()
	f.client = &http.Client{Jar: must(cookiejar.New(nil)), Transport: &http.Transport{}}
	f.Cleanup(func() {
		f.client.CloseIdleConnections()
		stop()
		f.check(<-ended)
	})
	f.address = strings.TrimSpace(must(bufio.NewReader(printed).ReadString('\n')))
	f.base, _, _ = strings.Cut(f.address, "?")
	f.get(strings.TrimPrefix(f.address, f.base)).has("Pipeline")
}

// reply is a response that has been read.
type reply struct {
	testing.TB
	status int
	header http.Header
	body   string
}

func (f *fixture) read(response *http.Response, err error) reply {
	f.Helper()
	f.check(err)
	body := must(io.ReadAll(response.Body))
	f.check(response.Body.Close())
	return reply{f.TB, response.StatusCode, response.Header, string(body)}
}

func (f *fixture) get(path string) reply {
	f.Helper()
	return f.read(f.client.Get(f.base + path)).is(http.StatusOK)
}

func (f *fixture) post(path string, pairs ...string) reply {
	f.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return f.read(f.client.PostForm(f.base+path, form))
}

// await is for what the page learns in the background, or only after a while.
func (f *fixture) await(path, want string) reply {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if r := f.get(path); strings.Contains(r.body, want) || time.Now().After(deadline) {
			return r.has(want)
		}
	}
}

func (r reply) is(status int) reply {
	r.Helper()
	if r.status != status {
		r.Fatalf("got status %d, want %d:\n%s", r.status, status, r.body)
	}
	return r
}

// has wants the parts in the order given.
func (r reply) has(parts ...string) reply {
	r.Helper()
	rest := r.body
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			r.Fatalf("%q is missing or out of order in:\n%s", part, r.body)
		}
	}
	return r
}

func (r reply) lacks(parts ...string) reply {
	r.Helper()
	for _, part := range parts {
		if strings.Contains(r.body, part) {
			r.Fatalf("%q should not be in:\n%s", part, r.body)
		}
	}
	return r
}

// field is the value of the page's first hidden input with a name.
func (r reply) field(name string) string {
	r.Helper()
	match := regexp.MustCompile(`name="` + name + `" value="([^"]*)"`).FindStringSubmatch(r.body)
	if match == nil {
		r.Fatalf("no field %q in:\n%s", name, r.body)
	}
	return match[1]
}
