package ui

import (
	"crypto/subtle"
	"fmt"
	"net/http"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var securityHeaders = map[string]string{
	"Content-Security-Policy":      contentPolicy,
	"Cache-Control":                "no-store",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	// Under no-referrer a browser would send the page's own forms with a null Origin.
	"Referrer-Policy": "same-origin",
}

// guard admits only the person who was shown the address. Other users of the
// machine, and any site open in the browser, can reach the port too.
type guard struct {
	port  int
	token string
}

func (g guard) address() string { return fmt.Sprintf("http://127.0.0.1:%d/?token=%s", g.port, g.token) }

// Cookies ignore ports, so two runs at once need two names.
func (g guard) cookieName() string { return fmt.Sprintf("kedge-%d", g.port) }

func (g guard) accepts(token string) bool {
	return subtle.ConstantTimeCompare([]byte(token), []byte(g.token)) == 1
}

func (g guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		invited := g.accepts(r.URL.Query().Get("token"))
		if reason := g.objection(r, invited); reason != "" {
			http.Error(w, reason+" Open the address that `kedge ui` printed.", http.StatusForbidden)
			return
		}
		if invited {
			http.SetCookie(w, &http.Cookie{
				Name:     g.cookieName(),
				Value:    g.token,
				Path:     "/",
				HttpOnly: true,
				SameSite: http.SameSiteStrictMode,
			})
		}
		next.ServeHTTP(w, r)
	})
}

// objection says why a request is refused, or is empty.
func (g guard) objection(r *http.Request, invited bool) string {
	origin := r.Header.Get("Origin")
	site := r.Header.Get("Sec-Fetch-Site")
	cookie, err := r.Cookie(g.cookieName())
	switch {
	case r.Host != fmt.Sprintf("127.0.0.1:%d", g.port) && r.Host != fmt.Sprintf("localhost:%d", g.port):
		return "This request is addressed to another host."
	case origin != "" && origin != "http://"+r.Host:
		return "This request comes from another site."
	case invited:
		return ""
	case err != nil || !g.accepts(cookie.Value):
		return "This request lacks the token, which is new with each run."
	case site == "same-site" || site == "cross-site":
		// A page on another local port is the same site, so its requests carry the cookie.
		return "This request comes from another site."
	}
	return ""
}
