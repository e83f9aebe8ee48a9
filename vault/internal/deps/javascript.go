package deps

import (
	"path"
	"strings"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

func init() {
	readers["JavaScript"] = readerOf(packageJSON, javaScriptLock, strings.EqualFold)
}

func packageJSON(files *source.Files, name string) ([]requirement, error) {
	root, err := keyfile.Root(files, name)
	found := tables(root, "dependencies", "devDependencies", "optionalDependencies")
	for _, peer := range tables(root, "peerDependencies") {
		found = append(found, requirement{name: peer.name, version: peer.version, indirect: true})
	}
	return found, err
}

func javaScriptLock(files *source.Files, name string) ([]requirement, error) {
	switch path.Base(name) {
	case "pnpm-lock.yaml":
		return pnpmLock(files, name)
	case "yarn.lock":
		return yarnLock(files, name)
	case "bun.lock":
		return bunLock(files, name)
	}
	return npmLock(files, name)
}

func npmLock(files *source.Files, name string) ([]requirement, error) {
	root, err := keyfile.Root(files, name)
	var found []requirement
	keyfile.Each(keyfile.Children(root)["packages"], func(location string, pin any) {
		if folder, name, ok := strings.Cut(location, "node_modules/"); ok && !strings.Contains(name, "node_modules/") {
			found = append(found, requirement{name: name, version: keyfile.Field(pin, "version"), asked: path.Clean(folder)})
		}
	})
	return append(found, tables(root, "dependencies")...), err
}

func pnpmLock(files *source.Files, name string) ([]requirement, error) {
	root, err := keyfile.Root(files, name)
	groups := []string{"dependencies", "devDependencies", "optionalDependencies"}
	found := tables(root, groups...)
	keyfile.Each(keyfile.Children(root)["importers"], func(folder string, importer any) {
		for _, pin := range tables(importer, groups...) {
			found = append(found, requirement{name: pin.name, version: pin.version, asked: folder})
		}
	})
	return found, err
}

// yarnLock reads the first format, which is not YAML, and the later one, which
// is: both have a line of name@range and an indented version below it.
func yarnLock(files *source.Files, name string) (found []requirement, err error) {
	content, err := files.Text(name)
	var asked []string
	for line := range strings.SplitSeq(content, "\n") {
		if header, ok := strings.CutSuffix(strings.TrimRight(line, " "), ":"); ok && !strings.HasPrefix(line, " ") {
			asked = strings.Split(strings.ReplaceAll(header, `"`, ""), ", ")
		} else if version, ok := strings.CutPrefix(line, "  version"); ok {
			for _, request := range asked {
				if split := strings.LastIndexByte(request, '@'); split > 0 {
					found = append(found, requirement{name: request[:split], version: strings.Trim(version, `: "`), asked: strings.TrimPrefix(request[split+1:], "npm:")})
				}
			}
		}
	}
	return found, err
}

// bunLock reads lists that start with name@version, each under the place where it is installed.
func bunLock(files *source.Files, name string) (found []requirement, err error) {
	root, err := keyfile.Root(files, name)
	keyfile.Each(keyfile.Children(root)["packages"], func(place string, pin any) {
		if version, hoisted := strings.CutPrefix(keyfile.Field(pin, "0"), place+"@"); hoisted {
			found = append(found, requirement{name: place, version: version})
		}
	})
	return found, err
}
