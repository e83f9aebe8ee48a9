package deps

import (
	"encoding/binary"
	"testing"
	"unicode/utf16"
)

func msbuildFile(body string) string { return "<Project>" + body + "</Project>" }

func itemGroup(items string) string { return "<ItemGroup>" + items + "</ItemGroup>" }

func propertyGroup(properties string) string {
	return "<PropertyGroup>" + properties + "</PropertyGroup>"
}

func referenceAt(version string) string {
	return itemGroup(`<PackageReference Include="Acme.Log" Version="` + version + `"/>`)
}

func TestNuGetProject(t *testing.T) {
	frameworks := propertyGroup("<TargetFrameworks>net48;net8.0</TargetFrameworks>")
	when := func(condition, version string) string {
		return itemGroup(`<PackageReference Include="Acme.Log" Version="` + version + `" Condition="` + condition + `"/>`)
	}
	var cases []readingCase
	for _, c := range [][3]string{
		{"attribute", referenceAt("1.2.3"), "1.2.3"},
		{"element", itemGroup(`<packagereference Include="A; ACME.LOG"><Version> 1.2.3.4 </Version></packagereference>`), "1.2.3.4"},
		{"comment", "<!--" + referenceAt("1.0") + "-->", ""},
		{"no version", itemGroup(`<PackageReference Include="Acme.Log"/>`), "any"},
		{"exact", referenceAt("[1.2.3]"), "1.2.3"},
		{"interval", referenceAt("[1.2, 2.0)"), "in >=1.2.0 <2.0.0"},
		{"floating", referenceAt("1.2.*"), "in >=1.2.0 <1.3.0"},
		{"floating pre-release", referenceAt("1.2.0-rc.*"), "in >=1.2.0 <1.2.1"},
		{"any", referenceAt("*"), "in *"},
		{"update", referenceAt("1.0") + itemGroup(`<PackageReference Update="acme.*" Version="2.0"/>`), "2.0"},
		{"update alone", itemGroup(`<PackageReference Update="Acme.Log" Version="2.0"/>`), ""},
		{"update of other metadata", referenceAt("1.0") + itemGroup(`<PackageReference Update="@(PackageReference)" PrivateAssets="all"/>`), "1.0"},
		{"possible update", referenceAt("1.0") + itemGroup(`<PackageReference Update="Acme.Log" Version="2.0" Condition="$(CI)"/>`), "1.0; 2.0"},
		{"remove", referenceAt("1.0") + itemGroup(`<PackageReference Remove="Acme.Log"/>`), ""},
		{"last property", propertyGroup("<V>1</V>") + referenceAt("$(v).5") + propertyGroup("<V>2</V>"), "2.5"},
		{"default", propertyGroup(`<V Condition=" '$(V)' == '' ">1.0</V><V Condition="'$(V)'==''">2.0</V>`) + referenceAt("$(V)"), "1.0"},
		{"undefined property", referenceAt("$(V)"), "unknown"},
		{"properties in a cycle", propertyGroup("<A>$(B)</A><B>$(A)</B>") + referenceAt("$(A)"), "unknown"},
		{"function", propertyGroup("<V>1.0</V>") + referenceAt("$(V.Trim())"), "unknown"},
		{"frameworks", frameworks + when("'$(TargetFramework)'=='net48'", "1.0") + when("$(TargetFramework.StartsWith('net8'))", "2.0"), "1.0; 2.0"},
		{"framework no longer built", frameworks + when("'$(TargetFramework)' == 'net6.0'", "1.0"), ""},
		{"and, or, not", frameworks + when("!('a'=='A' Or $(X)) and 'b or c' != ''", "1.0") + when("'$(X)'=='1' or 8.0==8", "2.0"), "2.0"},
		{"configuration", propertyGroup(`<Configuration Condition="'$(Configuration)'==''">Debug</Configuration>`) + when("'$(Configuration)'=='Release'", "1.0"), "1.0"},
		{"comparison not read", when("'$(MSBuildProjectName)' &gt;= '2'", "1.0"), "1.0"},
		{"choose", `<Choose><When Condition="false">` + referenceAt("1.0") + `</When><When Condition="$(X)">` + referenceAt("2.0") +
			`</When><Otherwise>` + referenceAt("3.0") + `</Otherwise></Choose>`, "2.0; 3.0"},
		{"computed name", itemGroup(`<PackageReference Include="@(Wanted)"/>`), "more"},
		{"in a target", `<Target Name="A">` + referenceAt("1.0") + `</Target>`, "more"},
		{"other SDK", `<Sdk Name="Acme.Sdk"/>` + referenceAt("1.0"), "1.0; more"},
		{"missing import", `<Import Project="a.props"/>` + referenceAt("1.0"), "more; unknown"},
		{"import outside", `<Import Project="..\..\a.props"/>`, "more"},
		{"optional import", `<Import Project="a.props" Condition="Exists('a.props')"/>`, ""},
		{"import of the tools", `<Import Project="$(MSBuildToolsPath)\Microsoft.CSharp.targets"/>`, ""},
		{"not XML", "<ItemGroup>", "more"},
	} {
		cases = append(cases, readingCase{c[0], textTree{"app/App.csproj": msbuildFile(c[1])}, c[2]})
	}
	testReadings(t, "acme.log", cases)
}

func TestNuGetSharedFiles(t *testing.T) {
	const app = "src/app/App.csproj"
	empty := msbuildFile("")
	byProperty := msbuildFile(referenceAt("$(V)"))
	setting := func(version string) string { return msbuildFile(propertyGroup("<V>" + version + "</V>")) }
	bare := msbuildFile(itemGroup(`<PackageReference Include="Acme.Log"/>`))
	central := func(items string) string {
		return msbuildFile(propertyGroup("<ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>") + itemGroup(items))
	}
	versions := central(`<PackageVersion Include="acme.log" Version="3.0"/>`)
	lock := `{"dependencies": {
		"net48": {"ACME.Log": {"type": "Direct", "requested": "[1.*, )", "resolved": "1.4.0"}},
		"net8.0": {"Acme.Log": {"type": "Direct", "requested": "[1.*, )", "resolved": "1.5.0"}},
		"net9.0": {"Acme.Log": {"type": "Direct", "requested": "[3.0.0, )", "resolved": "3.0.1"}}}}`
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune("<?xml version=\"1.0\" encoding=\"utf-16\"?>\r\n" + msbuildFile(referenceAt("1.0")))) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	testReadings(t, "Acme.Log", []readingCase{
		{"UTF-16", textTree{app: string(wide)}, "1.0"},
		{"packages.config", textTree{"packages.config": "\ufeff<packages>\r\n<package id=\"acme.log\" version=\"1.0.2\"/></packages>"}, "1.0.2"},
		{"nearest props only", textTree{app: byProperty, "src/Directory.Build.props": empty, "Directory.Build.props": setting("1.0")}, "unknown"},
		{"chained props", textTree{
			app:                         byProperty,
			"src/Directory.Build.props": msbuildFile(`<Import Project="$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))"/>`),
			"Directory.Build.props":     setting("1.0"),
		}, "1.0"},
		{"folder above", textTree{
			app:       msbuildFile(`<Import Project="$([MSBuild]::GetDirectoryNameOfFileAbove($(MSBuildProjectDirectory), v.props))\v.props"/>` + referenceAt("$(V)")),
			"v.props": setting("1.0"),
		}, "1.0"},
		{"targets come last", textTree{app: byProperty, "Directory.Build.props": setting("1.0"), "Directory.Build.targets": setting("2.0")}, "2.0"},
		{"targets turned off", textTree{
			app:                       msbuildFile(propertyGroup("<ImportDirectoryBuildTargets>false</ImportDirectoryBuildTargets>")),
			"Directory.Build.targets": msbuildFile(referenceAt("1.0")),
		}, ""},
		{"imports in a cycle", textTree{
			app:           msbuildFile(`<Import Project="..\..\eng\*.props"/>`),
			"eng/a.props": msbuildFile(`<Import Project="b.props"/>` + referenceAt("1.0")),
			"eng/b.props": msbuildFile(`<Import Project="a.props"/>`),
		}, "1.0"},
		{"shared with other projects", textTree{
			app:                     empty,
			"Directory.Build.props": msbuildFile(`<ItemGroup Condition="$(MSBuildProjectName.EndsWith('Tests'))"><PackageReference Include="Acme.Log"/></ItemGroup>`),
		}, ""},
		{"shared under an open condition", textTree{
			app:                     empty,
			"Directory.Build.props": msbuildFile(`<ItemGroup Condition="'$(IsTestProject)' == 'true'"><PackageReference Include="Acme.Log" Version="1.0"/></ItemGroup>`),
		}, "unknown"},
		{"central", textTree{app: bare, "Directory.Packages.props": versions}, "3.0"},
		{"central and not referenced", textTree{app: empty, "Directory.Packages.props": versions}, ""},
		{"central turned off", textTree{
			app:                        bare,
			"Directory.Packages.props": versions,
			"Directory.Build.targets":  msbuildFile(propertyGroup("<ManagePackageVersionsCentrally>false</ManagePackageVersionsCentrally>")),
		}, "any"},
		{"override", textTree{app: msbuildFile(itemGroup(`<PackageReference Include="Acme.Log" VersionOverride="2.0"/>`)), "Directory.Packages.props": versions}, "2.0"},
		{"global", textTree{app: empty, "Directory.Packages.props": central(`<GlobalPackageReference Include="Acme.Log" Version="4.0"/>`)}, "4.0"},
		{"locked for each framework", textTree{app: msbuildFile(referenceAt("1.*")), "src/app/packages.lock.json": lock}, "1.4.0; 1.5.0"},
		{"central and locked", textTree{app: bare, "Directory.Packages.props": versions, "src/app/packages.App.lock.json": lock}, "3.0.1"},
		{"stale lock", textTree{app: msbuildFile(referenceAt("2.0.0")), "src/app/packages.lock.json": lock}, "2.0.0"},
		{"broken lock", textTree{app: msbuildFile(referenceAt("2.0.0")), "src/app/packages.lock.json": "{"}, "unknown"},
	})
	testReadings(t, "FSharp.Core", []readingCase{{"implicit", textTree{"a.fsproj": empty}, "any"}})
}

func FuzzNuGet(f *testing.F) {
	f.Add("!('$(A)' == 'b' or Exists('c')) and $(A.Contains('d'))", "$(A)$(A)", "[1.0,2.0)")
	f.Add("true", "$([MSBuild]::GetPathOfFileAbove('a.csproj', '$(MSBuildThisFileDirectory)../'))", "1.*")
	f.Fuzz(func(t *testing.T, condition, value, version string) {
		body := propertyGroup(`<A>`+value+`</A><A Condition="`+condition+`">$(A)`+value+`</A>`) +
			`<Import Project="$(A)" Condition="` + condition + `"/>`
		checkReading(t, textTree{"a/a.csproj": msbuildFile(body + referenceAt("$(A)")), "b.csproj": msbuildFile(referenceAt(version))})
	})
}
