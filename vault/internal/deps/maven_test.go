package deps

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"kedge/vault/internal/source"
)

// jvmTree is a project's files by name.
type jvmTree map[string]string

func (t jvmTree) fs() fstest.MapFS {
	files := fstest.MapFS{}
	for name, content := range t {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

func (t jvmTree) Read(name string) ([]byte, error) { return t.fs().ReadFile(name) }

func (t jvmTree) Ignored(context.Context) ([]string, error) { return nil, nil }

func (t jvmTree) Stat(name string) error {
	_, err := t.fs().Stat(name)
	return err
}

func (t jvmTree) List(dir string) (names []string, err error) {
	entries, err := fs.ReadDir(t.fs(), dir)
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return names, err
}

// jvmCase asks about the artifact g:a, unless it names another.
type jvmCase struct {
	name string
	// want lists the versions and ranges found, with ? for one that is unknown. If
	// none is found it is "absent", or "unread" if there may be one.
	want  string
	files jvmTree
}

// answer asks the manifest in the folder app if there is one, and else the root's.
func (t jvmTree) answer(ctx context.Context, name string) string {
	files := source.New(ctx, t)
	manifest := ""
	for _, dir := range []string{".", "app"} {
		for _, base := range []string{"pom.xml", "build.gradle", "build.gradle.kts"} {
			if t[path.Join(dir, base)] != "" {
				manifest = path.Join(dir, base)
			}
		}
	}
	r := readers["Gradle"]
	if path.Base(manifest) == "pom.xml" {
		r = readers["Maven"]
	}
	declared, err := r.declared(files, manifest)
	var answers []string
	for _, d := range declared {
		if !r.sameName(d.Name, name) {
			continue
		}
		for _, resolved := range r.resolve(files, d) {
			answer := cmp.Or(resolved.Version, resolved.Range)
			if resolved.Err != nil {
				answer = "?"
			}
			answers = append(answers, answer)
		}
	}
	slices.Sort(answers)
	switch {
	case len(answers) > 0:
		return strings.Join(answers, " | ")
	case err != nil:
		return "unread"
	}
	return "absent"
}

func runJVMCases(t *testing.T, name string, cases []jvmCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got := c.files.answer(t.Context(), name)
			if got != c.want {
				t.Errorf("%s is %q, want %q", name, got, c.want)
			}
		})
	}
}

func pomTag(name string, content ...string) string {
	for _, tag := range slices.Backward(strings.Split(name, ">")) {
		content = []string{"<" + tag + ">" + strings.Join(content, "") + "</" + tag + ">"}
	}
	return content[0]
}

// pomGAV writes group:artifact:version, of which the last may be left out.
func pomGAV(coordinates string) (elements string) {
	for i, part := range strings.Split(coordinates, ":") {
		elements += pomTag([]string{"groupId", "artifactId", "version"}[i], part)
	}
	return elements
}

func pomFile(coordinates string, content ...string) string {
	return `<project xmlns="http://maven.apache.org/POM/4.0.0">` + pomGAV(coordinates) + strings.Join(content, "") + "</project>"
}

func pomAlone(content ...string) jvmTree { return jvmTree{"pom.xml": pomFile("my:app:1", content...)} }

func pomFamily(parent, child string) jvmTree {
	return jvmTree{"pom.xml": pomFile("my:root:1", parent), "app/pom.xml": pomFile("my:app", pomChildOf("my:root:1"), child)}
}

func pomChildOf(coordinates string) string { return pomTag("parent", pomGAV(coordinates)) }

func pomUses(coordinates string, more ...string) string {
	return pomTag("dependencies>dependency", pomGAV(coordinates), strings.Join(more, ""))
}

func pomManages(coordinates string, more ...string) string {
	return pomTag("dependencyManagement", pomUses(coordinates, more...))
}

func pomImports(coordinates string) string {
	return pomManages(coordinates, "<type>pom</type><scope>import</scope>")
}

func pomSets(name, value string) string { return pomTag("properties>"+name, value) }

func pomProfile(content ...string) string { return pomTag("profiles>profile", content...) }

func pomRuns(coordinates string, more ...string) string {
	return pomTag("build>plugins>plugin", pomGAV(coordinates), strings.Join(more, ""))
}

func pomWithBOM(app string) jvmTree {
	return jvmTree{
		"bom/pom.xml": pomFile("my:bom:1", pomSets("v", "3"), pomManages("g:a:${v}")),
		"app/pom.xml": pomFile("my:app:1", pomSets("v", "9"), app, pomUses("g:a")),
	}
}

const pomBoot = "org.springframework.boot:spring-boot-starter-parent:3.2.0"

var mavenCases = []jvmCase{
	{"plain", "1.2", pomAlone(pomUses("g:a: 1.2\n"))},
	{"another artifact", "absent", pomAlone(pomUses("g:b:1"))},
	{"comment", "absent", pomAlone("<!--", pomUses("g:a:1"), "-->")},
	{"exclusion", "absent", pomAlone(pomUses("g:b:1", pomTag("exclusions>exclusion", pomGAV("g:a"))))},
	{"range", ">=1.0.0 <2.0.0", pomAlone(pomUses("g:a:[1.0,2.0)"))},
	{"pinned range", "1.0.Final", pomAlone(pomUses("g:a:[1.0.Final]"))},
	{"latest", "?", pomAlone(pomUses("g:a:LATEST"))},
	{"byte order mark and CRLF", "1", jvmTree{"pom.xml": "\ufeff<?xml version=\"1.0\"?>\r\n" + pomFile("my:app:1", "\r\n", pomUses("g:a:1"))}},
	{"Latin-1 and entities", "1", jvmTree{
		"pom.xml": `<?xml version="1.0" encoding="ISO-8859-1"?>` + pomFile("my:app:1", "<name>\xe9&oslash;</name>", pomUses("g:a:1")),
	}},
	{"cut short", "unread", jvmTree{"pom.xml": "<project><dependencies>"}},

	{"nested properties", "2.5", pomAlone(pomTag("properties", "<v>${major}.5</v><major>2</major>"), pomUses("g:a:${v}"))},
	{"project's version", "1", pomFamily("", pomUses("g:a:${project.version}"))},
	{"property in a name", "1", pomAlone(pomSets("n", "a"), pomUses("g:${n}:1"))},
	{"unknown name", "unread", pomAlone(pomUses("g:${n}:1"))},
	{"unknown property", "?", pomAlone(pomUses("g:a:${env.V}"))},
	{"cycle of properties", "?", pomAlone(pomSets("v", "${v}${v}"), pomUses("g:a:${v}"))},
	{"maven.config", "7", jvmTree{
		"pom.xml":           pomFile("my:app:1", pomSets("v", "1"), pomUses("g:a:${v}")),
		".mvn/maven.config": "-B\n-Dv=7\n# -Dv=8\n",
	}},

	{"inherited", "1", pomFamily(pomUses("g:a:1"), "")},
	{"child's own", "2", pomFamily(pomUses("g:a:1"), pomUses("g:a:2"))},
	{"managed by the parent", "1", pomFamily(pomManages("g:a:1"), pomUses("g:a"))},
	{"child's property", "2", pomFamily(pomSets("v", "1")+pomManages("g:a:${v}"), pomSets("v", "2")+pomUses("g:a"))},
	{"own version over managed", "2", pomFamily(pomManages("g:a:1"), pomUses("g:a:2"))},
	{"another variant is managed", "?", pomFamily(pomManages("g:a:1", "<type>test-jar</type>"), pomUses("g:a"))},
	{"only managed", "?", pomAlone(pomManages("g:a:1"))},
	{"managed for a module", "2", jvmTree{
		"pom.xml":     pomFile("my:root:1", pomManages("g:a:1")),
		"lib/pom.xml": pomFile("my:lib", pomChildOf("my:root:1"), pomUses("g:a:2")),
	}},
	{"parent elsewhere", "1", jvmTree{
		"parent/pom.xml": pomFile("my:parent:1", pomManages("g:a:1")),
		"app/pom.xml":    pomFile("my:app", pomChildOf("my:parent:1"), pomUses("g:a")),
	}},
	{"parent of another version", "?", jvmTree{
		"pom.xml":     pomFile("my:root:2", pomManages("g:a:1")),
		"app/pom.xml": pomFile("my:app", pomChildOf("my:root:1"), pomUses("g:a")),
	}},
	{"cycle of parents", "unread", pomFamily(pomChildOf("my:app:1"), "")},
	{"the parent itself", "4", pomAlone(pomChildOf("g:a:4"))},
	{"managed outside", "?", pomAlone(pomChildOf(pomBoot), pomUses("g:a"))},
	{"parent that only manages", "absent", pomAlone(pomChildOf(pomBoot))},
	{"parent that may declare", "unread", pomAlone(pomChildOf("corp:parent:1"))},
	{"module of another name", "unread", pomAlone(pomTag("modules>module", "lib/other.xml"))},

	{"BOM with its own properties", "3", pomWithBOM(pomImports("my:bom:${project.version}"))},
	{"BOM of another version", "?", pomWithBOM(pomImports("my:bom:2"))},
	{"outside BOM first", "?", pomWithBOM(pomImports("x:bom:1") + pomImports("my:bom:1"))},
	{"outside BOM last", "3", pomWithBOM(pomImports("my:bom:1") + pomImports("x:bom:1"))},
	{"outside parent over a BOM", "?", pomWithBOM(pomChildOf(pomBoot) + pomImports("my:bom:1"))},
	{"BOM that imports itself", "?", pomAlone(pomImports("my:app:1"), pomUses("g:a"))},
	{"the BOM itself", "5", pomAlone(pomImports("g:a:5"))},

	{"only in a profile", "1", pomAlone(pomProfile(pomUses("g:a:1")))},
	{"profile's property", "1 | 2", pomAlone(pomSets("v", "1"), pomUses("g:a:${v}"), pomProfile(pomSets("v", "2")))},
	{"profile's management", "1 | 2", pomFamily(pomManages("g:a:1"), pomUses("g:a")+pomProfile(pomManages("g:a:2")))},
	{"child over a parent's profile", "3", pomFamily(pomProfile(pomSets("v", "2")), pomSets("v", "3")+pomUses("g:a:${v}"))},

	{"plugin", "1", pomAlone(pomRuns("g:a:1"))},
	{"plugin named again", "1", pomFamily(pomRuns("g:a:1"), pomRuns("g:a"))},
	{"plugin not inherited", "absent", pomFamily(pomRuns("g:a:1", "<inherited>false</inherited>"), "")},
	{"plugin with executions", "1", pomFamily(pomRuns("g:a:1", "<inherited>false</inherited>", pomTag("executions>execution")), "")},
	{"managed plugin", "2", pomFamily(pomTag("build>pluginManagement>plugins>plugin", pomGAV("g:a:2")), pomRuns("g:a"))},
	{"library over a plugin's", "1", pomAlone(pomUses("g:a:1"), pomRuns("g:p:1", pomUses("g:a:2")))},
	{"annotation processor", "6", pomAlone(pomRuns("g:p:1", pomTag("configuration>annotationProcessorPaths>path", pomGAV("g:a:6"))))},
}

func TestMaven(t *testing.T) { runJVMCases(t, "g:a", mavenCases) }

func TestMavenPluginsHaveADefaultGroup(t *testing.T) {
	files := pomAlone(pomTag("build>plugins>plugin", "<artifactId>p</artifactId><version>3</version>"))
	runJVMCases(t, "org.apache.maven.plugins:p", []jvmCase{{"plugin", "3", files}})
}

// fuzzJVM puts the text in a manifest and in its parent's, and wants a reason or a
// version for whatever is found.
func fuzzJVM(f *testing.F, ecosystem, base string, cases []jvmCase) {
	for _, c := range cases {
		for _, content := range c.files {
			f.Add(content, cmp.Or(c.files[base], content))
		}
	}
	f.Fuzz(func(t *testing.T, child, parent string) {
		tree := jvmTree{base: parent, "app/" + base: child, "gradle/libs.versions.toml": parent, "app/gradle.lockfile": ""}
		files := source.New(t.Context(), tree)
		r := readers[ecosystem]
		declared, _ := r.declared(files, "app/"+base)
		for _, d := range declared {
			resolved := r.resolve(files, d)
			silent := func(d Dependency) bool { return d.Version == "" && d.Range == "" && d.Err == nil }
			if len(resolved) == 0 || slices.ContainsFunc(resolved, silent) {
				t.Errorf("%s resolves to %+v", d.Name, resolved)
			}
		}
	})
}

func FuzzMaven(f *testing.F) { fuzzJVM(f, "Maven", "pom.xml", mavenCases) }
