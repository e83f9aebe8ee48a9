package runtimes

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"

	"kedge/internal/ecosystem"
	"kedge/vault/internal/source"
)

// folder is a tree without subfolders.
type folder map[string]string

func (f folder) Read(name string) ([]byte, error)          { return []byte(f[name]), f.Stat(name) }
func (f folder) List(string) ([]string, error)             { return slices.Sorted(maps.Keys(f)), nil }
func (f folder) Ignored(context.Context) ([]string, error) { return nil, nil }

func (f folder) Stat(name string) error {
	_, exists := f[name]
	if !exists && name != "." {
		return fs.ErrNotExist
	}
	return nil
}

// Each pin is given as name=version, or name>=version for a floor.
var samples = []struct{ file, content, want string }{
	{".nvmrc", "# why\nv20.11.0\n", "node=20.11.0"},
	{".node-version", "lts/iron", "node="},
	{".python-version", "3.13.0rc1\n3.12\n", "python=3.13.0"},
	{".python-version", "pypy3.10-7.3.12", "python="},
	{".ruby-version", "ruby-3.3.0\r\n", "ruby=3.3.0"},
	{".ruby-version", "jruby-9.4.5.0", "ruby="},
	{".java-version", "1.8", "java=8"},
	{".tool-versions", "nodejs 20.1.0 18.0.0 # a\njava temurin-21.0.1+12\ngolang system", "node=20.1.0 java=21.0.1 go="},
	{"mise.toml", "[tools]\n'core:go' = '1.26'\nnode = {version = '22'}\npython = ['3.12', '3.11']", "go=1.26 node=22 python=3.12"},
	{".sdkmanrc", "java=21.0.2-tem\n# maven=3", "java=21.0.2"},
	{".sdkmanrc", "java=22.3.r17-grl", "java="},
	{"runtime.txt", "python-3.11.4\n", "python=3.11.4"},
	{"rust-toolchain", "1.75.0\n", "rust=1.75.0"},
	{"rust-toolchain.toml", "[toolchain]\n# channel = '1.1'\nchannel = 'nightly-2024-01-01'", "rust="},
	{"global.json", `{"sdk": {"version": "8.0.100", "rollForward": "latestFeature"}}`, "dotnet=8.0"},
	{"global.json", `{"sdk": {"version": "8.0.100", "rollForward": "major"}}`, "dotnet>=8.0.100"},
	{"go.mod", "module a\ngo 1.22 // b\ntoolchain go1.23.4\n", "go>=1.22 go=1.23.4"},
	{"package.json", `{"engines": {"node": "^20 || ^18.2", "npm": "10.x"}, "packageManager": "pnpm@9.1.0+sha"}`, "node>=18.2 npm=10 pnpm=9.1.0"},
	{"package.json", `{"volta": {"node": "20.1.0", "extends": "../a"}, "engines": {"node": "*"}}`, "node=20.1.0 node>="},
	{"pyproject.toml", "[project]\nrequires-python = '<4, >= 3.10'", "python>=3.10"},
	{"pyproject.toml", "[project]\nrequires-python = '==3.12.*'", "python=3.12"},
	{"pyproject.toml", "[tool.poetry.dependencies]\npython = '^3.9'", "python>=3.9"},
	{"Cargo.toml", "[package]\nrust-version.workspace = true\n[workspace.package]\nrust-version = '1.72'", "rust>=1.72"},
	{"Gemfile", "# ruby '2.7'\nruby '3.3.0', engine: 'ruby'\nruby file: '.ruby-version'", "ruby=3.3.0"},
	{"a.gemspec", "s.required_ruby_version = ['< 4', '~> 3.1']", "ruby>=3.1"},
	{"composer.json", `{"require": {"php": "^7.4|^8.0"}}`, "php>=7.4"},
	{"pom.xml", "<project><properties><v>17</v><maven.compiler.release>${v}</maven.compiler.release></properties></project>", "java>=17"},
	{"pom.xml", "<project><properties><java.version>${parent}</java.version></properties></project>", "java>="},
	{"build.gradle", "languageVersion = JavaLanguageVersion.of(21)\nsourceCompatibility JavaVersion.VERSION_1_8", "java=21 java>=8"},
	{"build.gradle.kts", "// jvmToolchain(11)\njvmToolchain(libs.jdk.get())", "java="},
	{"a.csproj", "<TargetFrameworks>net8.0-windows;net48;netstandard2.0;$(More)</TargetFrameworks>", "dotnet=8.0 dotnet="},
	{"versions.tf", "terraform {\n  required_version = \"~> 1.5\"\n}", "terraform>=1.5"},
	{"Dockerfile", "ARG V=\"20\"\nARG TAG=${V}-slim\nFROM --platform=$P \\\n  node:$TAG AS node\nARG V=1\nFROM node\nfrom scratch", "node=20"},
	{"Dockerfile.dev", "# FROM a:1\nFROM example.com:5000/library/golang:1.26@sha256:0\nCOPY --from=a/uv:0.5 / /", "go=1.26 a/uv=0.5"},
	{"Containerfile", "ARG V\nFROM python:3.$V\nFROM ruby@sha256:0\nFROM a:3f2a1b9\nFROM $B\nFROM openjdk:8u392", "python= ruby= a= java=8"},
	{"Dockerfile", "FROM example.com/dotnet/sdk:8.0\nRUN python <<E\nfrom redis import Redis\nE", "dotnet=8.0"},
	{"Dockerfile.dockerignore", "FROM a:1", ""},
	{"compose.yaml", "services:\n  a: {image: 'redis:${A:-${B:-7.2}}'}\n  b: {image: 'b:1', build: .}", "redis=7.2"},
	{"docker-compose.prod.yml", "services:\n  a: {image: 'bitnami/postgresql:${IN_ENV:-15}'}", "postgres=16"},
}

func TestPins(t *testing.T) {
	for _, sample := range samples {
		pins, err := Pins(source.New(t.Context(), folder{sample.file: sample.content, ".env": "IN_ENV='16' # a"}), "")
		var got []string
		for _, pin := range pins {
			operator := "="
			if pin.Floor {
				operator = ">="
			}
			got = append(got, pin.Name+operator+pin.Version)
		}
		if err != nil || strings.Join(got, " ") != sample.want {
			t.Errorf("%s: got %v (%v), want %s", sample.file, got, err, sample.want)
		}
	}
}

func TestEveryFormatHasAReader(t *testing.T) {
	for _, format := range ecosystem.RuntimeFormats {
		if readers[format.Name] == nil {
			t.Errorf("nothing reads %s", format.Name)
		}
	}
}

func FuzzPins(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		tree := folder{}
		for _, sample := range samples {
			tree[sample.file] = content
		}
		pins, _ := Pins(source.New(t.Context(), tree), "")
		for _, pin := range pins {
			_, err := semver.NewVersion(pin.Version)
			if pin.File == "" || pin.Version != "" && err != nil {
				t.Errorf("%+v: %v", pin, err)
			}
		}
	})
}
