package deps

import (
	"reflect"
	"testing"
)

// gradleTree takes names and contents in turn.
func gradleTree(pairs ...string) jvmTree {
	tree := jvmTree{}
	for i := 0; i < len(pairs); i += 2 {
		tree[pairs[i]] = pairs[i+1]
	}
	return tree
}

func groovyBuild(script string, more ...string) jvmTree {
	return gradleTree(append(more, "build.gradle", script)...)
}

func kotlinBuild(script string, more ...string) jvmTree {
	return gradleTree(append(more, "build.gradle.kts", script)...)
}

func gradleBlock(lines string) string { return "\ndependencies {\n" + lines + "\n}\n" }

const (
	gradleLibs    = "gradle/libs.versions.toml"
	gradleEntries = `
[versions]
the-version = "2.1"
rich = { strictly = "[1,2[" }
[libraries]
by-ref = { module = "g:a", version.ref = "the-version" }
by_parts = { group = "g", name = "a", version = "3" }
short = "g:a:4"
rich = { module = "g:a", version.ref = "rich" }
bare = { module = "g:a" }
other = "g:b:1"
[bundles]
both = ["other", "by-ref"]
[plugins]
p = { id = "x.p", version.ref = "the-version" }
q = "x.p:5"
`
	gradleLocking = "dependencyLocking { lockAllConfigurations() }"
	gradleUsesOne = "\ndependencies { api 'g:a:1' }\n"
	gradleUsesV   = "\ndependencies { api(\"g:a:$v\") }\n"
)

var gradleCases = []jvmCase{
	{"string", "1", groovyBuild(gradleUsesOne)},
	{"classifier and extension", "1", groovyBuild(gradleBlock("api 'g:a:1:linux@zip'"))},
	{"several on lines", "1", groovyBuild(gradleBlock("api 'g:b:2',\n 'g:a:1'"))},
	{"map", "1", groovyBuild(gradleBlock("api group: 'g', name: 'a', version: '1'"))},
	{"named arguments", "1", kotlinBuild(gradleBlock(`api(group = "g", name = "a", version = "1")`))},
	{"positional arguments", "1", kotlinBuild(gradleBlock(`api("g", "a", "1")`))},
	{"configuration as a string", "1", kotlinBuild(gradleBlock(`"itApi"("g:a:1")`))},
	{"add", "1", kotlinBuild(`dependencies.add("api", "g:a:1")`)},
	{"call on the handler", "1", groovyBuild("project.dependencies.api 'g:a:1'")},
	{"block on the handler", "unread", kotlinBuild(`dependencies.apply { add("api", "g:a:1") }`)},
	{"map that is added to", "1 | ?", groovyBuild("ext.m = [v: '1']\nm.putAll(more)" + gradleBlock(`api "g:a:$m.v"`))},
	{"source set", "1", kotlinBuild(`kotlin { sourceSets { commonMain.dependencies { api("g:a:1") } } }`)},
	{"branches", "1 | 2", groovyBuild(gradleBlock("if (x) api 'g:a:1'\nelse {\n api 'g:a:2' }"))},
	{"when", "1 | 2", kotlinBuild(gradleBlock("when (x) {\nA -> { api(\"g:a:1\") }\nelse -> api(\"g:a:2\")\n}"))},
	{"byte order mark and CRLF", "1", groovyBuild("\ufeffdependencies {\r\n api 'g:a:1'\r\n}\r\n")},
	{"comments", "absent", groovyBuild(gradleBlock("// api 'g:a:1'\n/* api 'g:a:2' */ api 'g:b:1'"))},
	{"exclusion", "absent", groovyBuild(gradleBlock("api('g:b:1') { exclude group: 'g', module: 'a' }"))},
	{"projects and files", "absent", groovyBuild(gradleBlock("api project(':x')\napi projects.y\napi fileTree(dir: 'libs')"))},
	{"pattern with a quote", "1", groovyBuild("def x = ~/['(]/" + gradleUsesOne)},
	{"cut short", "unread", groovyBuild("dependencies { api 'g:b:1'")},
	{"loop", "unread", groovyBuild(gradleBlock("names.each { api \"g:$it:1\" }"))},
	{"function", "unread", kotlinBuild(gradleBlock("addTheUsual()"))},
	{"computed name", "unread", kotlinBuild(gradleBlock(`api(module("a"))`))},

	{"prefix", "1.2.x", groovyBuild(gradleBlock("api 'g:a:1.2.+'"))},
	{"latest", "?", groovyBuild(gradleBlock("api 'g:a:latest.release'"))},
	{"interval", ">=1.0.0 <2.0.0", groovyBuild(gradleBlock("api 'g:a:[1,2['"))},

	{"def", "1", groovyBuild("def v = '1'" + gradleUsesV)},
	{"typed val", "1", kotlinBuild(`val v: String = "1"` + gradleUsesV)},
	{"sum", "1.2", groovyBuild("ext.v = '1'" + gradleBlock("api 'g:a:' + v + '.2'"))},
	{"no template in single quotes", "absent", groovyBuild("def n = 'a'" + gradleBlock("api 'g:$n:1'"))},
	{"maps", "1", groovyBuild("ext {\n versions = [a: '1']\n deps = ['x': [y: \"g:a:${versions['a']}\"]]\n}" + gradleBlock("api deps.x.y"))},
	{"extra", "1", kotlinBuild(`extra["v"] = "1"` + gradleBlock(`api("g:a:${property("v")}")`))},
	{"gradle.properties", "1", kotlinBuild("val v: String by project"+gradleUsesV, "gradle.properties", "v = 1\n")},
	{"variable from its property", "1", kotlinBuild(`val v = property("v") as String`+gradleUsesV, "gradle.properties", "v=1")},
	{"ext over gradle.properties", "2", groovyBuild("ext.v = '2'"+gradleUsesV, "gradle.properties", "v=1")},
	{"buildscript runs first", "1 | 2", groovyBuild("ext.v = '2'\nbuildscript {"+gradleUsesV+"}", "gradle.properties", "v=1")},
	{"assigned again", "1 | 2", groovyBuild("def v = '1'\nif (x) { v = '2' }" + gradleUsesV)},
	{"from the environment", "?", kotlinBuild(`val v = System.getenv("V") ?: "1"` + gradleUsesV)},
	{"cycle of variables", "?", groovyBuild("ext.v = \"$v$v\"" + gradleUsesV)},
	{"root's ext", "1", groovyBuild("ext.v = '1'", "app/build.gradle", gradleUsesV)},
	{"root's def", "?", groovyBuild("def v = '1'", "app/build.gradle", gradleUsesV)},
	{"own ext over the root's", "2", groovyBuild("ext.v = '1'", "app/build.gradle", "ext.v = '2'"+gradleUsesV)},
	{"constants of buildSrc", "1", kotlinBuild(gradleBlock("api(Libs.a)"),
		"buildSrc/src/main/kotlin/Libs.kt", "object V { const val a = \"1\" }\nobject Libs { const val a = \"g:a:${V.a}\" }")},

	{"version.ref", "2.1", kotlinBuild(gradleBlock("api(libs.by.ref)"), gradleLibs, gradleEntries)},
	{"group and name", "3", groovyBuild(gradleBlock("api libs.by.parts"), gradleLibs, gradleEntries)},
	{"short entry", "4", groovyBuild(gradleBlock("api libs.short"), gradleLibs, gradleEntries)},
	{"rich entry", ">=1.0.0 <2.0.0", groovyBuild(gradleBlock("api libs.rich"), gradleLibs, gradleEntries)},
	{"entry without a version", "?", groovyBuild(gradleBlock("api libs.bare"), gradleLibs, gradleEntries)},
	{"bundle", "2.1", groovyBuild(gradleBlock("api libs.bundles.both"), gradleLibs, gradleEntries)},
	{"unused entry", "absent", groovyBuild(gradleBlock("api libs.other"), gradleLibs, gradleEntries)},
	{"missing entry", "unread", groovyBuild(gradleBlock("api libs.nothing"), gradleLibs, gradleEntries)},
	{"catalog's version", "2.1", kotlinBuild("val v = libs.versions.the.version.get()"+gradleUsesV, gradleLibs, gradleEntries)},
	{"named catalog", "4", kotlinBuild(gradleBlock("api(tools.short)"), "t.toml", gradleEntries,
		"settings.gradle.kts", `dependencyResolutionManagement { versionCatalogs { create("tools") { from(files("t.toml")) } } }`)},
	{"catalog changed in code", "unread", groovyBuild(gradleBlock("api libs.by.ref"), gradleLibs, gradleEntries,
		"settings.gradle", "dependencyResolutionManagement { versionCatalogs { libs { version('the-version', '9') } } }")},

	{"strictly", "2", groovyBuild(gradleBlock("api('g:a:1') { version { strictly '2' } }"))},
	{"short strictly", "2", groovyBuild(gradleBlock("api 'g:a:2!!'"))},
	{"constraint alone", "absent", groovyBuild(gradleBlock("constraints { api 'g:a:2' }"))},
	{"constraint gives the version", "2", groovyBuild(gradleBlock("api 'g:a'\nconstraints { api 'g:a:2' }"))},
	{"constraint raises", "2", groovyBuild(gradleBlock("api 'g:a:1'\nconstraints { api 'g:a:2' }"))},
	{"constraint does not lower", "3", groovyBuild(gradleBlock("api 'g:a:3'\nconstraints { api 'g:a:2' }"))},
	{"constraint elsewhere", "1 | 2", groovyBuild(gradleBlock("api 'g:a:1'\nconstraints { testApi 'g:a:2' }"))},
	{"the platform itself", "1", groovyBuild(gradleBlock("api platform('g:a:1')"))},
	{"outside platform", "?", groovyBuild(gradleBlock("api platform('x:bom:1')\napi 'g:a'"))},
	{"enforced platform", "?", groovyBuild(gradleBlock("api enforcedPlatform('x:bom:1')\napi 'g:a:1'"))},
	{"platform project", "2", groovyBuild(gradleBlock("api platform(project(':bom'))\napi 'g:a'"),
		"bom/build.gradle", gradleBlock("constraints { api 'g:a:2' }"))},
	{"dependencyManagement", "2", groovyBuild("dependencyManagement { dependencies { dependency 'g:a:2' } }" + gradleBlock("api 'g:a'"))},
	{"forced", "0.5", groovyBuild("configurations.all { resolutionStrategy.force 'g:a:0.5' }" + gradleUsesOne)},
	{"forced on some", "1 | 2", groovyBuild("configurations.testApi { resolutionStrategy { force 'g:a:2' } }" + gradleUsesOne)},
	{"forced by the root", "2", groovyBuild("subprojects { configurations.all { resolutionStrategy.forcedModules = ['g:a:2'] } }",
		"app/build.gradle", gradleUsesOne)},
	{"forced on subprojects only", "1", groovyBuild("subprojects { configurations.all { resolutionStrategy.force 'g:a:2' } }" + gradleUsesOne)},
	{"rule", "?", groovyBuild("all { eachDependency { if (it.requested.group == 'g') it.useVersion '2' } }" + gradleUsesOne)},
	{"rule for others", "1", groovyBuild("all { eachDependency { if (it.requested.group == 'x') it.useVersion '2' } }" + gradleUsesOne)},
	{"substitution", "?", groovyBuild("dependencySubstitution { substitute module('g:a') using module('x:y:1') }" + gradleUsesOne)},

	{"lock", "1.4", groovyBuild(gradleLocking+gradleBlock("api 'g:a:1.+'"), "gradle.lockfile", "# c\ng:a:1.4=compileClasspath\ng:a:9=pmd\nempty=x\n")},
	{"lock raises", "2", groovyBuild(gradleLocking+gradleUsesOne, "gradle.lockfile", "g:a:2=compileClasspath")},
	{"lock left over", "1 | 2", groovyBuild(gradleUsesOne, "gradle.lockfile", "g:a:2=compileClasspath")},
	{"lock behind", "0.5 | 1", groovyBuild(gradleLocking+gradleUsesOne, "gradle.lockfile", "g:a:0.5=compileClasspath")},
	{"two locked", "1 | 2", groovyBuild(gradleLocking+gradleUsesOne, "gradle.lockfile", "g:a:1=compileClasspath\ng:a:2=runtimeClasspath")},
	{"damaged lock", "?", groovyBuild(gradleUsesOne, "gradle.lockfile", "g:a")},

	{"subprojects", "1", groovyBuild("subprojects {"+gradleUsesOne+"}", "app/build.gradle", "\n")},
	{"another project's block", "absent", groovyBuild("project(':lib') {"+gradleUsesOne+"}", "app/build.gradle", "\n")},
	{"applied script", "1", groovyBuild(`apply from: "$rootDir/gradle/x.gradle"`, "gradle/x.gradle", gradleUsesOne)},
	{"script that applies itself", "absent", groovyBuild("apply from: 'build.gradle'")},
	{"remote script", "unread", groovyBuild("apply from: 'https://example.com/x.gradle'")},
	{"build file of another name", "unread", groovyBuild("\n", "lib/lib.gradle", gradleUsesOne)},
	{"convention script", "1", kotlinBuild(`plugins { id("my.java") }`, "buildSrc/src/main/groovy/my.java.gradle", gradleUsesOne)},
	{"convention class", "unread", kotlinBuild("\n", "settings.gradle.kts", `pluginManagement { includeBuild("build-logic") }`,
		"build-logic/c/src/main/kotlin/P.kt", "import org.gradle.api.Plugin\nclass P { fun f() { dependencies { } } }")},
}

func TestGradle(t *testing.T) { runJVMCases(t, "g:a", gradleCases) }

func TestGradlePlugins(t *testing.T) {
	runJVMCases(t, "x.p", []jvmCase{
		{"Groovy", "1", groovyBuild("plugins { id 'x.p' version '1' apply false }")},
		{"Kotlin", "1", kotlinBuild(`plugins { id("x.p").version("1").apply(false) }`)},
		{"alias", "2.1", kotlinBuild("plugins { alias(libs.plugins.p) apply false }", gradleLibs, gradleEntries)},
		{"short alias", "5", groovyBuild("plugins { alias libs.plugins.q }", gradleLibs, gradleEntries)},
		{"root's version", "1", groovyBuild("plugins { id 'x.p' version '1' }", "app/build.gradle", "apply plugin: 'x.p'")},
		{"settings", "2", groovyBuild("plugins { id 'x.p' }", "settings.gradle", "pluginManagement { plugins { id 'x.p' version '2' } }")},
		{"no version", "?", groovyBuild("apply plugin: 'x.p'")},
	})
	runJVMCases(t, "org.jetbrains.kotlin.jvm:org.jetbrains.kotlin.jvm.gradle.plugin", []jvmCase{
		{"kotlin", "2.0.0", kotlinBuild(`plugins { kotlin("jvm") version "2.0.0" }`)},
	})
	runJVMCases(t, "org.jetbrains.kotlin:kotlin-reflect", []jvmCase{
		{"kotlin module", "2.0.0", kotlinBuild(gradleBlock(`api(kotlin("reflect", "2.0.0"))`))},
	})
}

func FuzzGradle(f *testing.F) { fuzzJVM(f, "Gradle", "build.gradle", gradleCases) }

func FuzzGradleLock(f *testing.F) {
	f.Add("# comment\ng:a:1=compileClasspath,runtimeClasspath\nempty=x\n")
	f.Fuzz(func(t *testing.T, content string) {
		once, _ := parseGradleLock(content)
		twice, _ := parseGradleLock(content + "\n" + content)
		if !reflect.DeepEqual(once, twice) {
			t.Errorf("repeating the lines changes %v to %v", once, twice)
		}
	})
}
