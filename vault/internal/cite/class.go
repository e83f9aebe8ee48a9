package cite

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/internal/lazy"
)

// class says what a file's having a name is worth.
type class int

const (
	// inSource is the project's own code and settings.
	inSource class = iota
	// inTests also covers fixtures, examples and migrations, which keep old names on purpose.
	inTests
	// inGenerated also covers vendored and very large files. Nothing in one is
	// cited, and nothing that is in one is called gone.
	inGenerated
	// notCode is documents, data, lock files and media, which do not count.
	notCode
)

// A larger file is not written by hand.
const largeFile = 1 << 20

const (
	notCodeEndings = `.md .mdx .mdc .markdown .rst .adoc .txt .org .tex .log .csv .tsv .jsonl .ndjson .snap .patch .diff .map .lock .lockb .sum
		.po .ipynb .svg .png .jpg .jpeg .gif .webp .avif .ico .icns .bmp .pdf .mp3 .mp4 .mov .wav .ogg .webm .ttf .otf .woff .woff2 .eot
		.zip .gz .tgz .bz2 .xz .tar .jar .bin .exe .dll .so .dylib .wasm .pyc .class .db .sqlite .parquet .docx .xlsx .pptx`
	notCodeNames     = "changelog changes history news license licence notice authors readme contributing"
	notCodeFolders   = ".kedge .changeset changelog changelogs docs doc documentation"
	generatedFolders = "vendor third_party node_modules dist generated __generated__ site-packages"
	testFolders      = "test tests __tests__ spec specs e2e testdata fixtures __fixtures__ __mocks__ example examples migrations migrate alembic"
)

var (
	generatedName   = lazy.Regexp(`\.(min|gen|generated|pb|g|designer)\.|_(generated|pb2|gen)\.`)
	generatedHeader = lazy.Regexp(`(?i)do not edit|@generated|auto-?generated`)
	testName        = lazy.Regexp(`(^|[._-])(test|spec)s?[._]|[a-z]Tests?\.|^conftest\.`)
)

func classOf(file string) class {
	base := path.Base(file)
	lower := strings.ToLower(base)
	folders := strings.Split(strings.ToLower(path.Dir(file)), "/")
	under := func(list string) bool {
		return slices.ContainsFunc(folders, func(f string) bool { return among(f, list) })
	}
	switch {
	case lower == "cmakelists.txt" || path.Ext(lower) == ".txt" && ecosystem.OfManifest(file) != nil:
		return inSource
	case among(path.Ext(lower), notCodeEndings), among(lower, notCodeNames), strings.Contains(lower, "-lock."), among(folders[0], notCodeFolders):
		return notCode
	case under(generatedFolders), generatedName().MatchString(lower):
		return inGenerated
	case under(testFolders), testName().MatchString(base):
		return inTests
	}
	return inSource
}

// classByText corrects a class for what only a file's text shows.
func classByText(byName class, content string) class {
	head := content[:min(len(content), 400)]
	switch {
	case strings.Contains(content[:min(len(content), 8000)], "\x00"):
		return notCode
	case len(content) > largeFile, generatedHeader().MatchString(head):
		return inGenerated
	}
	return byName
}
