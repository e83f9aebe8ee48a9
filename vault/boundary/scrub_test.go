package boundary

import "testing"

func TestHomePathsAreTakenOut(t *testing.T) {
	t.Setenv("HOME", "/nowhere")
	scrub := withoutHomePaths("/srv/shop")
	for said, want := range map[string]string{
		"cc -I/home/ann/inc -L/Users/ann/lib": "cc -I~/inc -L~/lib",
		`"-isystem/var/home/ann/inc"`:         `"-isystem~/inc"`,
		`C:\Users\Ann Lee\x`:                  `~\x`,
		`c:\\users\\ann van dyk\\x`:           `~\\x`,
		"C:/Users/Ann Lee/x":                  "~/x",
		"/c/Users/ann/x and /mnt/c/Users/ann": "~/x and ~",
		"/Users/ann and src/x":                "~ and src/x",
		"web-app/home/index.html":             "web-app/home/index.html",
		"https://example.com/home/ann":        "https://example.com/home/ann",
	} {
		if got := scrub(said); got != want {
			t.Errorf("%s: got %s, want %s", said, got, want)
		}
	}
}
