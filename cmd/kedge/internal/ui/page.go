package ui

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"time"

	"kedge/vault/catalog"
)

//go:embed templates
var templateFiles embed.FS

// parseTemplates is left until a page is served, since every command links this package.
func parseTemplates() *template.Template {
	return template.Must(template.New("").Funcs(helpers).Funcs(actionHelpers).ParseFS(templateFiles, "templates/*.html"))
}

// visit is one request, and the project as it stands for it.
type visit struct {
	*project
	*snapshot
	form  url.Values
	pulse string
}

func (s *site) visit(r *http.Request, ttl time.Duration) (*visit, error) {
	p, err := s.project(r.PathValue("project"))
	if err != nil {
		return nil, err
	}
	if err := r.ParseForm(); err != nil {
		return nil, err
	}
	r.Form.Del("token")
	now, err := p.current(ttl)
	if err != nil {
		return nil, err
	}
	return &visit{p, now, r.Form, p.pulseOf(now)}, nil
}

// page is what a view shows: a template's name, and its data.
type page struct {
	Template, Title string
	Data            any
	// Self is the address to fetch when the vault changes, if not the one that was asked for.
	Self string
}

type view func(*visit) (page, error)

// action changes something, and returns the relative address to show next.
type action func(*visit) (next string, err error)

// missing is the error for an address that names nothing.
type missing string

func (m missing) Error() string { return string(m) }

// refusal is the error for input that is shown again, so that it is not lost.
type refusal struct {
	error
	again page
}

func statusOf(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case errors.As(err, new(missing)) || errors.Is(err, catalog.ErrUnknown):
		return http.StatusNotFound
	case errors.As(err, new(refusal)):
		return http.StatusUnprocessableEntity
	}
	return http.StatusInternalServerError
}

func nowhere(*visit) (page, error) { return page{}, missing("There is no such page.") }

func (s *site) viewing(build view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var shown page
		v, err := s.visit(r, viewTTL)
		if err == nil {
			shown, err = build(v)
		}
		s.render(w, r, v, shown, err)
	}
}

func (s *site) acting(act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		var next string
		v, err := s.visit(r, viewTTL)
		if err == nil {
			next, err = act(v)
		}
		if err != nil {
			s.render(w, r, v, page{}, err)
			return
		}
		http.Redirect(w, r, next, http.StatusSeeOther)
	}
}

// frame is what stands around every view.
type frame struct {
	page
	Content               template.HTML
	Base, Project, Branch string
	Projects              []choice
	Waiting               int
	Notice                notice
	Pulse                 string
}

// render shows a page, or else err. v is nil if the project could not be read.
func (s *site) render(w http.ResponseWriter, r *http.Request, v *visit, shown page, err error) {
	f := frame{page: shown, Base: "/", Project: "projects"}
	if refused, ok := errors.AsType[refusal](err); ok {
		f.page = refused.again
		f.Notice = notice{Text: err.Error(), Failed: true}
	} else if err != nil {
		f.page = page{Template: "error", Title: http.StatusText(statusOf(err)), Data: err.Error()}
	}
	current := ""
	// A project that could not be read is still the one that the page is about.
	if asked, unknown := s.project(r.PathValue("project")); unknown == nil {
		p := asked.workspace.Project
		current = p.ID
		f.Project = filepath.Base(p.Checkout.Main())
		f.Branch, _ = p.Checkout.Head()
		if key := r.PathValue("project"); key != "" {
			f.Base = "/p/" + key + "/"
		}
	}
	if v != nil {
		f.Pulse = v.pulse
		f.Waiting = v.waiting
		// The script's own fetches show no notice, so they must not use one up.
		if err == nil && r.Header.Get("Kedge-Refresh") == "" {
			f.Notice = v.sitting.takeNotice()
		}
	}
	f.Projects = s.choices(current)
	body, failure := s.execute(f)
	if failure == nil && v != nil {
		body, failure = maskPage(body, v.workspace.Config.Capture.Redact)
	}
	if failure != nil {
		http.Error(w, failure.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(statusOf(err))
	_, _ = w.Write(body)
}

func (s *site) execute(f frame) ([]byte, error) {
	var content, whole bytes.Buffer
	if err := s.templates.ExecuteTemplate(&content, f.Template, f.Data); err != nil {
		return nil, err
	}
	f.Content = template.HTML(content.String())
	err := s.templates.ExecuteTemplate(&whole, "frame", f)
	return whole.Bytes(), err
}

// paged is one page of a list, with links to its neighbours.
type paged[T any] struct {
	Items              []T
	First, Last, Total int
	Previous, Next     string
}

// paginate cuts out the page that the form asks for, or the nearest that exists.
func paginate[T any](all []T, size int, form url.Values) paged[T] {
	return paginateBy("page", all, size, form)
}

// paginateBy names the form's field, for a view with two lists.
func paginateBy[T any](field string, all []T, size int, form url.Values) paged[T] {
	pages := max(1, (len(all)+size-1)/size)
	number, _ := strconv.Atoi(form.Get(field))
	number = min(max(number, 1), pages)
	link := func(to int) string {
		if to < 1 || to > pages {
			return ""
		}
		query := maps.Clone(form)
		query.Set(field, strconv.Itoa(to))
		return "?" + query.Encode()
	}
	from := (number - 1) * size
	to := min(number*size, len(all))
	return paged[T]{
		Items:    all[from:to],
		First:    from + 1,
		Last:     to,
		Total:    len(all),
		Previous: link(number - 1),
		Next:     link(number + 1),
	}
}

func first[T any](all []T, limit int) []T { return all[:min(len(all), limit)] }
