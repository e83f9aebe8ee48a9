package ecosystem

// RuntimeFormat is one kind of file that pins languages, tools or images. The code
// that parses it is in vault/internal/runtimes.
type RuntimeFormat struct {
	Name string
	// Globs match the end of a path.
	Globs []string
	// Runtime is the only one that such a file can pin, if there is only one.
	Runtime string
}

// RuntimeFormats lists the kinds of file that pin runtimes.
var RuntimeFormats = []RuntimeFormat{
	{"version", []string{".nvmrc", ".node-version"}, "node"},
	{"version", []string{".python-version"}, "python"},
	{"version", []string{".ruby-version"}, "ruby"},
	{"version", []string{".go-version"}, "go"},
	{"version", []string{".java-version"}, "java"},
	{"version", []string{".terraform-version"}, "terraform"},
	{"rustup", []string{"rust-toolchain", "rust-toolchain.toml"}, "rust"},
	{"asdf", []string{".tool-versions"}, ""},
	{"mise", []string{"mise.toml", ".mise.toml"}, ""},
	{"sdkman", []string{".sdkmanrc"}, ""},
	{"runtime.txt", []string{"runtime.txt"}, ""},
	{"global.json", []string{"global.json"}, "dotnet"},

	{"go.mod", []string{"go.mod"}, "go"},
	{"package.json", []string{"package.json"}, ""},
	{"pyproject", []string{"pyproject.toml"}, "python"},
	{"Cargo", []string{"Cargo.toml"}, "rust"},
	{"Gemfile", []string{"Gemfile", "gems.rb", "*.gemspec"}, "ruby"},
	{"Composer", []string{"composer.json"}, "php"},
	{"Maven", []string{"pom.xml"}, "java"},
	{"Gradle", []string{"build.gradle", "build.gradle.kts"}, "java"},
	{"MSBuild", []string{"*.csproj", "*.fsproj", "*.vbproj", "Directory.Build.props"}, "dotnet"},
	{"Terraform", []string{"versions.tf", "terraform.tf", "main.tf", "provider.tf", "providers.tf"}, "terraform"},

	{"Dockerfile", []string{"*Dockerfile", "Dockerfile.*", "Dockerfile-*", "*.dockerfile", "*Containerfile", "Containerfile.*"}, ""},
	{"Compose", []string{"compose*.yaml", "compose*.yml", "docker-compose*.yaml", "docker-compose*.yml"}, ""},
}

// RuntimeFiles lists the globs of every file that pins runtimes.
func RuntimeFiles() (globs []string) {
	for _, format := range RuntimeFormats {
		globs = append(globs, format.Globs...)
	}
	return globs
}
