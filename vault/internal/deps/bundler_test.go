package deps

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/Masterminds/semver/v3"

	"kedge/vault/internal/source"
)

// textTree is a project given as the text of each file.
type textTree map[string]string

func (tree textTree) fs() fstest.MapFS {
	files := fstest.MapFS{}
	for name, content := range tree {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

func (tree textTree) Read(name string) ([]byte, error) { return tree.fs().ReadFile(name) }

func (tree textTree) Ignored(context.Context) ([]string, error) { return nil, nil }

func (tree textTree) Stat(name string) error {
	_, err := tree.fs().Stat(name)
	return err
}

func (tree textTree) List(dir string) (names []string, err error) {
	entries, err := fs.ReadDir(tree.fs(), dir)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name()+"/")
		} else {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// readingCase wants what is found of a package: "1.2.3" for a version, "in RANGE",
// "any" for neither, "unknown" for an error, and "more" if there may be more packages.
type readingCase struct {
	name  string
	files textTree
	want  string
}

func testReadings(t *testing.T, key string, cases []readingCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			found, unreadable := Find(source.New(t.Context(), c.files), "", Named(key))
			seen := map[string]bool{}
			for _, d := range found {
				switch {
				case d.Err != nil:
					seen["unknown"] = true
				case d.Version != "":
					seen[d.Version] = true
				case d.Range != "":
					seen["in "+d.Range] = true
				default:
					seen["any"] = true
				}
			}
			if len(unreadable) > 0 {
				seen["more"] = true
			}
			got := strings.Join(slices.Sorted(maps.Keys(seen)), "; ")
			if got != c.want {
				t.Errorf("got %q, want %q\nfound: %v\nunreadable: %v", got, c.want, found, unreadable)
			}
		})
	}
}

// checkReading fails if a reader gives what no check could use.
func checkReading(t *testing.T, files textTree) {
	found, _ := Find(source.New(t.Context(), files), "", func(string, func(a, b string) bool) bool { return true })
	for _, d := range found {
		if d.Version != "" && d.Range != "" {
			t.Errorf("both a version and a range: %+v", d)
		}
		// Numbers of more than 64 bits are no version to the library.
		if d.Range == "" || len(d.Asked) > 18 {
			continue
		}
		_, err := semver.NewConstraint(d.Range)
		if err != nil {
			t.Errorf("%q became the range %q: %v", d.Asked, d.Range, err)
		}
	}
}

func gemLock(sections ...string) string {
	return strings.Join(sections, "\n") + "\nPLATFORMS\n  ruby\n\nDEPENDENCIES\n  rack\n\nBUNDLED WITH\n   2.5.3\n"
}

func gemSection(heading string, specs ...string) string {
	return heading + "\n  specs:\n    " + strings.Join(specs, "\n    ") + "\n"
}

func TestGemfile(t *testing.T) {
	var cases []readingCase
	for _, c := range [][3]string{
		{"no requirement", `gem "rack"`, "any"},
		{"other gem", "source 'https://gems.example'\nruby file: '.ruby-version'\ngem 'rack-test'", ""},
		{"two numbers", `gem "rack", "~> 2.2"`, "in >=2.2.0 <3.0.0"},
		{"three numbers", `gem "rack", "~> 2.2.3"`, "in >=2.2.3 <2.3.0"},
		{"four numbers", `gem "rack", "~> 2.2.3.1"`, "in >=2.2.3 <2.2.4"},
		{"one number", `gem "rack", "~> 2"`, "in >=2.0.0 <3.0.0"},
		{"pre-release", `gem "rack", "~> 3.0.0.beta1"`, "in >=3.0.0 <3.1.0"},
		{"pinned", `gem("rack", "2.2.6.4", require: false)`, "2.2.6.4"},
		{"several lines", "gem 'rack',\n  '>= 2', # why\n\n  '< 4',\n  :require => false", "in >=2.0.0 <4.0.0"},
		{"array", `gem "rack".freeze, [">= 2", "!= 2.1"]`, "in >=2.0.0 !=2.1.0"},
		{"mark and CRLF", "\ufeffgroup :a, :b do\r\n  gem 'rack', '1.0'\r\nend\r\n", "1.0"},
		{"braces", `group(:test) { gem "rack", "1.0" }; gem "puma"`, "1.0"},
		{"comments", "# gem 'rack'\n=begin\ngem 'rack'\n=end\n__END__\ngem 'rack'\n", ""},
		{"in a string", "warn \"gem 'rack'\"\nwarn <<~TEXT\n  gem 'rack'\n  it's over\nTEXT\n", ""},
		{"git_source", `git_source(:github) { |repo| "https://git.example/#{repo}.git" }`, ""},
		{"branches", "if ENV['A'] =~ /it's/\n gem 'rack', '1.0'\nelse\n gem 'rack', '2.0'\nend", "1.0; 2.0"},
		{"modifiers", "gem 'rack', '1.0' if old\ngem 'rack', '2.0' unless old", "1.0; 2.0"},
		{"variable", "wanted = '~> 2.0'\ngem 'rack', wanted", "in >=2.0.0 <3.0.0"},
		{"variable set twice", "v = '1.0'\nv = '2.0' if ENV['A']\ngem 'rack', v", "unknown"},
		{"variable named as a method", "path = 'a'\ngem 'rack', path: path", "any"},
		{"computed version", `gem "rack", ENV.fetch("RACK", "2.0")`, "unknown"},
		{"interpolated version", `gem "rack", "~> #{ENV["RACK"]}"`, "unknown"},
		{"bad requirement", `gem "rack", "newest"`, "unknown"},
		{"computed name", `%w[rack puma].each { |name| gem name }`, "more"},
		{"eval", `eval File.read("Gemfile.local")`, "more"},
		{"helper", "require_relative 'helpers'\nshared_gems", "more"},
		{"helper given the Gemfile", `Plugins.declare(self)`, "more"},
		{"own method", "def web\n  gem 'rack', '1.0'\nend\nweb", "1.0"},
		{"missing include", `eval_gemfile "other"`, "more"},
		{"include outside", `eval_gemfile "../other"`, "more"},
		{"computed include", `Dir["*.rb"].each { |f| eval_gemfile f }`, "more"},
		{"missing gemspec", `gemspec`, "more"},
		{"open block", "group :test do\n", "more"},
		{"open string", `gem "rack`, "more"},
	} {
		cases = append(cases, readingCase{c[0], textTree{"Gemfile": c[1]}, c[2]})
	}
	testReadings(t, "rack", cases)
}

func TestBundle(t *testing.T) {
	const gems = "GEM\n  remote: https://gems.example/"
	lock := gemLock(gemSection(gems, "rack (2.2.6.4)", "sinatra (3.0.0)", "  rack (~> 9.0)"))
	git := gemLock(gemSection("GIT\n  remote: https://git.example/rack/rack.git\n  revision: abc\n  branch: main", "rack (3.1.0)"))
	gemspec := func(line string) string {
		return "Gem::Specification.new do |s|\n  s.description = <<-END\n    It's a gem.\n  END\n" +
			"  s.files = `git ls-files`.split($/).reject { |f| f.match(%r{^(test)/}) }\n  " + line + "\nend\n"
	}
	runtime := gemspec(`s.add_dependency "rack", ">= 1"`)
	testReadings(t, "rack", []readingCase{
		{"locked", textTree{"Gemfile": `gem "rack", "~> 2.2"`, "Gemfile.lock": lock}, "2.2.6.4"},
		{"gems.rb", textTree{"gems.rb": `gem "rack"`, "gems.locked": lock, "Gemfile.lock": git}, "2.2.6.4"},
		{"only locked", textTree{"Gemfile": `gem "sinatra"`, "Gemfile.lock": lock}, ""},
		{"stale", textTree{"Gemfile": `gem "rack", "~> 3.0"`, "Gemfile.lock": lock}, "in >=3.0.0 <4.0.0"},
		{"stale by a fourth number", textTree{"Gemfile": `gem "rack", ">= 2.2.6.10"`, "Gemfile.lock": lock}, "in >=2.2.6"},
		{"broken lock", textTree{"Gemfile": `gem "rack"`, "Gemfile.lock": "GEM\n"}, "unknown"},
		{"computed and locked", textTree{"Gemfile": `gem "rack", ENV["V"]`, "Gemfile.lock": lock}, "unknown"},
		{"lock of another bundle", textTree{"web/Gemfile": `gem "rack"`, "Gemfile.lock": lock}, "any"},
		{"platforms", textTree{
			"Gemfile":      `gem "rack"`,
			"Gemfile.lock": gemLock(gemSection(gems, "rack (1.1-arm64-darwin)", "rack (1.1-x86_64-linux)", "rack (1.0-java)")),
		}, "1.0; 1.1"},
		{"git", textTree{"Gemfile": `gem "rack", github: "rack/rack", branch: "main"`, "Gemfile.lock": git}, "3.1.0"},
		{"git block", textTree{
			"Gemfile":      "git 'https://git.example/rack/rack', branch: 'main' do\n  gem 'rack'\nend",
			"Gemfile.lock": git,
		}, "3.1.0"},
		{"after a git block", textTree{"Gemfile": "git 'a' do\n gem 'b' if c\nend\ngem 'rack'", "Gemfile.lock": lock}, "2.2.6.4"},
		{"another branch", textTree{"Gemfile": `gem "rack", github: "rack/rack", branch: "old"`, "Gemfile.lock": git}, "any"},
		{"moved to git", textTree{"Gemfile": `gem "rack", git: "a"`, "Gemfile.lock": lock}, "any"},
		{"moved from git", textTree{"Gemfile": `gem "rack"`, "Gemfile.lock": git}, "any"},
		{"path", textTree{
			"Gemfile":      `gem "rack", path: "./lib/rack/"`,
			"Gemfile.lock": gemLock(gemSection("PATH\n  remote: lib/rack", "rack (0.1.0)")),
		}, "0.1.0"},
		{"includes in a cycle", textTree{
			"Gemfile":      `eval_gemfile "gems/a.rb"`,
			"gems/a.rb":    `eval_gemfile "b.rb"`,
			"gems/b.rb":    "gem 'rack'\neval_gemfile '../Gemfile'",
			"Gemfile.lock": lock,
		}, "2.2.6.4"},
		{"gemspec alone", textTree{"a.gemspec": gemspec(`s.add_runtime_dependency(%q<rack>.freeze, ["~> 2.0"])`)}, "in >=2.0.0 <3.0.0"},
		{"gemspec locked", textTree{"Gemfile": "gemspec", "a.gemspec": runtime, "Gemfile.lock": lock}, "2.2.6.4"},
		{"gemspec not in the bundle", textTree{"Gemfile": "", "a.gemspec": runtime, "Gemfile.lock": lock}, "in >=1.0.0"},
		{"gemspec by path", textTree{"Gemfile": `gemspec path: "a"`, "a/a.gemspec": runtime, "Gemfile.lock": lock}, "2.2.6.4"},
		{"gemspec of a path gem", textTree{"Gemfile": `gem "a", path: "a"`, "a/a.gemspec": runtime, "Gemfile.lock": lock}, "2.2.6.4"},
		{"gemspec narrowed", textTree{"Gemfile": "gemspec\ngem 'rack', '3.0.1'", "a.gemspec": runtime, "Gemfile.lock": lock}, "3.0.1"},
		{"development dependency replaced", textTree{
			"Gemfile":   "gemspec\ngem 'rack', '3.0.1'",
			"a.gemspec": gemspec(`s.add_development_dependency "rack", "1.0"`),
		}, "3.0.1"},
	})
}

func TestDottedOrder(t *testing.T) {
	ordered := []dotted{"0.9", "1.0" + earliest, "1.0.a", "1.0.0.beta2", "1.0.beta10", "1.0.rc", "1", "1.0.0.1", "1.2", "1.10"}
	for i, a := range ordered {
		for _, b := range ordered[i+1:] {
			if a.compare(b) >= 0 || b.compare(a) <= 0 {
				t.Errorf("%s is not before %s", a, b)
			}
		}
	}
}

func FuzzBundler(f *testing.F) {
	f.Add("v = '~> 1.2'\ngit 'a', tag: 'b' do\n gem('rack', v, :a => %w[b]) if /c/\nend\nwarn <<~A\nb\nA\n", gemLock(gemSection("GEM", "rack (1.2-java)")))
	f.Add("gemspec\neval_gemfile 'Gemfile'\ngroup(:a) { |b| gem \"c\", [\"< 2\", \"#{d}\"] }", "")
	f.Fuzz(func(t *testing.T, manifest, lock string) {
		checkReading(t, textTree{"Gemfile": manifest, "a.gemspec": manifest, "Gemfile.lock": lock + "\nDEPENDENCIES\n"})
	})
}
