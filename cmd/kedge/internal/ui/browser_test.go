package ui

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"kedge/vault"
)

// These are read before a fixture replaces PATH. Debian's chromium is a shell
// script, which needs the system's tools.
var (
	chromium, errNoChromium = exec.LookPath("chromium")
	browserPath             = "PATH=" + filepath.Dir(chromium) + string(filepath.ListSeparator) + "/bin"
)

type tab struct {
	*fixture
	ctx context.Context
}

// browse serves the fixture, and opens the printed address in Chromium.
func (f *fixture) browse() tab {
	if errNoChromium != nil && os.Getenv("KEDGE_TEST_REQUIRE") != "" {
		f.Fatal(errNoChromium)
	} else if errNoChromium != nil {
		f.Skip(errNoChromium)
	}
	f.serve()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.Env(browserPath), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-background-networking", "disable-component-update", "disable-sync", "no-first-run", "disable-gpu", "disable-quic"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, timeUp := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	f.Cleanup(func() {
		closeTab()
		closeBrowser()
		timeUp()
	})
	b := tab{f, ctx}
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(f.address))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

func (b tab) press(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// until waits for an expression to be true in a loaded page, across navigations.
func (b tab) until(expression string) {
	b.Helper()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+expression+`)`)); holds {
			return
		}
	}
	shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
	b.Fatalf("%s never held (%v) at %s", expression, err, shown)
}

func (b tab) sees(selector, words string) {
	b.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, selector, words))
}

func TestBrowserFollowsABreakFromSearchToGraph(t *testing.T) {
	s := newShop(t)
	b := s.browse()
	b.until(`location.search === ""`)
	b.press("/")
	b.until(`document.activeElement.id === "words"`)
	b.sees("#count", "3 conclusions")
	b.press("mut")
	b.sees("#count", "1 conclusion")
	b.until(`location.search === "?q=mut" && document.activeElement.id === "words"`)
	b.press(kb.ArrowDown + kb.Enter)
	b.sees("#evidence mark", "a database lock buys nothing")
	b.sees("#premises .badge", "holds")

	b.do(chromedp.Focus(`a[href^="graph?at="].button`))
	s.scaleOut()
	b.sees("#premises .broken", "replicas: 30")
	// The focus has outlived the update.
	b.press(kb.Enter)
	b.sees(".node.focus.broken", "in-process mutex")
	b.do(chromedp.Click(`.node[href$="` + s.metrics + `"]`))
	b.sees(".node.focus.broken", "Counters live in memory.")
	b.sees(".canvas text.broken", "rests on")
}

func TestBrowserReviewsWithTheKeyboard(t *testing.T) {
	s := newShop(t)
	b := s.browse()
	b.do(chromedp.Navigate(s.base + "review?id=" + s.billing))
	b.press("d")
	b.sees(".notice", "dropped")
	b.press("u")
	b.sees("h1", "billing API")
	b.press("e")
	b.until(`document.activeElement.name === "claim"`)
	b.press(kb.Tab + "dusk")
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.sees(".notice", "edited and kept")
	b.press("n")
	b.sees(".notice", "skipped")
	b.press("k")
	b.sees("h1", "That is all for now")
	b.sees("#waiting", "1")
	if c := s.stored(s.billing); c.Status != vault.Kept || c.Why != "dusk" {
		t.Errorf("got %s with the reason %q, want it kept and edited", c.Status, c.Why)
	}
}

func TestBrowserKeepsHostileTextInertAndOnAPhoneScreen(t *testing.T) {
	f := newFixture(t)
	views := hostileViews(f)
	b := f.browse()
	b.press("t")
	b.do(chromedp.EmulateViewport(360, 740))
	for _, path := range views {
		b.do(chromedp.Navigate(f.base + path))
		b.until(`!document.querySelector("main :is(script, img, iframe, [onclick], [style], a[href^=http], a[href^=javascript])")`)
		b.until(`document.documentElement.scrollWidth <= innerWidth`)
		b.until(`getComputedStyle(document.documentElement).colorScheme === "dark"`)
	}
	// Were markup ever to get through, the policy would still stop it.
	must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](`
		addEventListener("securitypolicyviolation", event => window.stopped = event.effectiveDirective);
		document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})); true`)))
	b.until(`window.stopped === "script-src-elem" && !window.ran`)
}
