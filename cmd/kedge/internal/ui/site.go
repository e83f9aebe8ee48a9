package ui

import (
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/vault"
)

//go:embed static
var static embed.FS

// A form holds at most one conclusion's file, which encoding can treble.
const maxForm = 4 * vault.MaxNote

// site serves the project that it was started in at /, and the vault's others
// under /p/ID/. Routes are flat and links relative, so no view knows its prefix.
type site struct {
	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	home       vault.Home
	templates  *template.Template

	mu sync.Mutex
	// projects holds the starting project under "", and the others by id.
	projects map[string]*project
}

func newSite(ctx context.Context, w *workspace.Workspace) *site {
	s := &site{home: w.Project.Home, templates: parseTemplates(), projects: map[string]*project{}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.projects[""] = openProject(s.ctx, &s.background, w)
	return s
}

func (s *site) close() {
	s.cancel()
	s.background.Wait()
}

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(static))
	for _, prefix := range []string{"", "/p/{project}"} {
		for path, build := range map[string]view{
			"/{$}": overview, "/search": search, "/conclusion": conclusion, "/edit": editor, "/review": reviewing,
			"/graph": graphPage, "/sessions": sessions, "/session": session, "/work": work, "/{rest...}": nowhere,
		} {
			mux.Handle("GET "+prefix+path, s.viewing(build))
		}
		for path, act := range map[string]action{"/review": decide, "/edit": saveEdit, "/work": changeWork} {
			mux.Handle("POST "+prefix+path, s.acting(act))
		}
		mux.Handle("POST "+prefix+"/preview", http.MaxBytesHandler(s.viewing(previewEdit), maxForm))
		mux.HandleFunc("GET "+prefix+"/pulse", s.pulse)
	}
	return mux
}

// pulse answers with a word that changes whenever a view might.
func (s *site) pulse(w http.ResponseWriter, r *http.Request) {
	v, err := s.visit(r, pulseTTL)
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, v.pulse)
}

func (s *site) project(key string) (*project, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.projects[key]; p != nil {
		// A project gets its id with its first write, which may come while the page is open.
		if w := p.workspace; !w.Known() {
			if found, known := s.home.Find(w.Project.Checkout.Root); known && found.ID != w.Project.ID {
				w.Project = found
				s.projects[key] = openProject(s.ctx, &s.background, &w)
			}
		}
		return s.projects[key], nil
	}
	all := s.home.Projects()
	at := slices.IndexFunc(all, func(p *vault.Project) bool { return p.ID == key })
	if at < 0 {
		return nil, missing(fmt.Sprintf("The vault has no project %q.", key))
	}
	// The starting project's settings have been narrowed by its own repository.
	settings, err := config.Load(nil)
	if err != nil {
		return nil, err
	}
	w, err := workspace.Of(all[at], settings)
	if err != nil {
		return nil, err
	}
	s.projects[key] = openProject(s.ctx, &s.background, w)
	return s.projects[key], nil
}

// choice is one entry of the switch between projects.
type choice struct {
	Name, Root, Href string
	Current          bool
}

// choices lists the starting project, and then the others.
func (s *site) choices(current string) []choice {
	s.mu.Lock()
	start := s.projects[""].workspace.Project
	s.mu.Unlock()
	of := func(p *vault.Project, href string) choice {
		return choice{filepath.Base(p.Checkout.Main()), p.Checkout.Root, href, p.ID == current}
	}
	all := []choice{of(start, "/")}
	for _, p := range s.home.Projects() {
		if p.ID != start.ID {
			all = append(all, of(p, "/p/"+p.ID+"/"))
		}
	}
	return all
}
