package ui

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"kedge/vault"
)

func TestOnlyTheHolderOfTheAddressIsServed(t *testing.T) {
	s := newShop(t)
	s.serve()
	address := must(url.Parse(s.address))
	if address.Hostname() != "127.0.0.1" || len(address.Query().Get("token")) < 26 {
		t.Fatalf("got the address %s, want loopback and a long token", address)
	}
	token, cookie := "?"+address.RawQuery, s.client.Jar.Cookies(address)[0].String()
	drop := "review?verb=drop&id=" + s.mutex
	type headers = map[string]string
	for name, c := range map[string]struct {
		method, path string
		headers      headers
		want         int
	}{
		"the token alone":           {"GET", token, nil, 200},
		"the cookie alone":          {"GET", "search", headers{"Cookie": cookie}, 200},
		"localhost":                 {"GET", token, headers{"Host": "localhost:" + address.Port()}, 200},
		"a link to the address":     {"GET", token, headers{"Sec-Fetch-Site": "cross-site"}, 200},
		"no token":                  {"GET", "", nil, 403},
		"no token for a file":       {"GET", "static/ui.js", nil, 403},
		"no token for the pulse":    {"GET", "pulse", nil, 403},
		"no token for an action":    {"POST", drop, nil, 403},
		"a wrong token":             {"GET", token + "x", nil, 403},
		"a wrong cookie":            {"GET", "", headers{"Cookie": cookie + "x"}, 403},
		"a foreign host":            {"GET", token, headers{"Host": "rebound.example:" + address.Port()}, 403},
		"a foreign origin":          {"GET", token, headers{"Origin": "https://elsewhere.example"}, 403},
		"a null origin":             {"POST", drop, headers{"Cookie": cookie, "Origin": "null"}, 403},
		"a form on another port":    {"POST", drop, headers{"Cookie": cookie, "Origin": "http://127.0.0.1:1"}, 403},
		"an image on another port":  {"GET", "", headers{"Cookie": cookie, "Sec-Fetch-Site": "same-site"}, 403},
		"an action asked for a GET": {"GET", drop, headers{"Cookie": cookie}, 200},
	} {
		t.Run(name, func(t *testing.T) {
			request := must(http.NewRequest(c.method, s.base+c.path, nil))
			for key, value := range c.headers {
				request.Header.Set(key, value)
			}
			request.Host = c.headers["Host"]
			got := (&fixture{TB: t}).read(s.client.Transport.RoundTrip(request)).is(c.want)
			if policy := got.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("got the policy %q, want a strict one", policy)
			}
			if set := got.header.Get("Set-Cookie"); set != "" && (c.want != 200 || !strings.Contains(set, "HttpOnly; SameSite=Strict")) {
				t.Errorf("got the cookie %q", set)
			}
			got.lacks(address.Query().Get("token"))
		})
	}
	if got := s.stored(s.mutex).Status; got != vault.Unreviewed {
		t.Errorf("a refused request left the conclusion %s", got)
	}
}

const hostile = "<script>alert(1)</script> <img src=x onerror=alert(1)> \"'></textarea></title><iframe> `<b onclick=x>` " +
	"[link](javascript:alert(1)) ![image](https://elsewhere.example/x.png) <https://elsewhere.example> [ref] \u202eevil"

const hostileBlocks = hostile + "\n\n<div onclick=x>\n\n[ref]: https://elsewhere.example\n\n# Heading\n\n```\"><iframe>\ncode\n```\n\n|a|\n|:-:|\n|<iframe>|"

// hostileViews stores hostile text wherever text can go, and lists the views that show it.
func hostileViews(f *fixture) []string {
	anchor := f.anchor(turn("opening", time.Hour, said(vault.RoleUser, hostileBlocks), said(vault.RoleAssistant, hostileBlocks),
		vault.Entry{Role: vault.RoleTool, Record: "call", Tool: "<iframe>", Outcome: vault.Failed, Text: hostile, Detail: hostile}))
	id := f.add(vault.Proposal{
		Kind: vault.Gotcha, Claim: hostile, Why: hostileBlocks, Fix: hostileBlocks, Open: []string{hostile}, Cues: []string{hostile},
		Premises: []vault.Premise{{Text: hostile, Check: &vault.Check{Kind: vault.CheckLacks, File: "notes.txt", Value: "<iframe>"}}},
		Rejected: []vault.Rejected{{Option: hostile, Because: hostile}}, Links: []vault.Link{{Rel: vault.About, To: "<iframe>", Note: hostile}},
		Evidence: []vault.Evidence{{Quote: "<img src=x onerror=alert(1)>"}}, Trace: []vault.Step{{Step: "premise", Text: hostile}},
	}, anchor)
	f.file("notes.txt", "<iframe>")
	f.concept(vault.Concept{Name: "<iframe>", Definition: hostileBlocks, Status: "planned"})
	f.check(f.Project.RecordInjection("monday", vault.Injection{Moment: vault.AtStart, Text: hostile}))
	return []string{
		"", "search", "search?q=" + url.QueryEscape(hostile), "conclusion?id=" + id, "edit?id=" + id, "review", "work",
		"graph", "graph?at=" + id, "graph?at=iframe", "sessions", "session?id=monday",
	}
}

func TestVaultTextStaysText(t *testing.T) {
	f := newFixture(t)
	views := hostileViews(f)
	f.serve()
	active := regexp.MustCompile(`<script>|<img src=x|<iframe|<\w+ onclick|<h1>Heading|(href|src)="(https?|javascript):| style=`)
	for _, path := range views {
		if found := active.FindString(f.get(path).has("&lt;iframe&gt;").lacks("\u202e").body); found != "" {
			t.Errorf("/%s has %q", path, found)
		}
	}
	f.get(views[3]).has("[link](javascript:alert(1)) ![image](https://elsewhere.example/x.png)")
}

func TestAddressesThatNameNothing(t *testing.T) {
	s := newShop(t)
	s.serve()
	for _, path := range []string{
		"nothing", "conclusion", "conclusion?id=zzzzzzzzzzzzz", "edit?id=../../project.json", "graph?at=nobody",
		"session?id=..", "session?id=tuesday", "p/other/", "p/..%2Fuser/search",
	} {
		s.read(s.client.Get(s.base + path)).is(http.StatusNotFound).has("Go to the overview")
	}
}
