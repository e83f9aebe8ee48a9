package keyfile

import "testing"

type comparison struct {
	key, value string
	want       Match
}

var fixtures = []struct {
	name, content string
	cases         []comparison
}{
	{"settings.json", `{"[go]": {"editor.tabSize": 8}, "a.b": 1, "a": {"b": 2}, "list": [{"x": 0.5}], "": {"y": "yes"},
		"exports": {".": "i.js"}, "shape": {"$ref": "#/b"}, "on": true}`, []comparison{
		{"[go].editor.tabSize", "8", Same}, {`["[go]"]["editor.tabSize"]`, "8", Same}, {"a.b", "1", Same}, {`"a".b`, "2", Same},
		{"list[0].x", "0.50", Same}, {"list.0.x", "1", Different}, {"list[1].x", "0.5", Missing}, {`[""].y`, "true", Different},
		{"exports..", "i.js", Same}, {"shape.type", "string", Unknown}, {"on", "yes", Different}, {"list", `[{"x": 0.5}]`, Same},
	}},
	{"scalars.yaml", "on: {push: yes}\nquoted: 'yes'\nflag: true\nnew: 1.10\nold: 1.1\nhalf: 0.5\nwhole: 1.0\nmode: 0644\nnone:\nday: 2024-01-02\n", []comparison{
		{"on.push", "true", Same}, {"true.push", "on", Same}, {"on.push", "no", Different}, {"quoted", "true", Different},
		{"flag", "Yes", Same}, {"flag", "1", Different}, {"new", "1.10", Same}, {"old", "1.10", Different}, {"new", "1.1", Possible},
		{"half", "0.50", Possible}, {"whole", "1", Same}, {"mode", "420", Same}, {"none", "null", Same}, {"day", "2024-01-02", Same},
	}},
	{"compose.yaml", `
base: &base {restart: always, user: a}
web:
  <<: *base
  user: b
  user: c
  environment: [WORKERS=1, URL=a=b, PROXY, "POOL=${POOL:-5}"]
  labels: [traefik.http.port=80]
  build: {args: {GO: 1.26, TOKEN: }}
`, []comparison{
		{"web.environment.WORKERS", "1", Same}, {"web.environment.WORKERS", "2", Different}, {"web.environment.URL", "a=b", Same},
		{"web.environment.PROXY", "x", Unknown}, {"web.environment.GONE", "1", Missing}, {"web.environment[0]", "WORKERS=1", Same},
		{"web.environment.POOL", "5", Possible}, {"web.environment.POOL", "6", Unknown}, {"web.environment.POOL", "${POOL:-5}", Same},
		{"web.environment.POOL", "${POOL:-6}", Different}, {"web.labels.traefik.http.port", "80", Same},
		{"web.labels", "{traefik.http.port: 80}", Same}, {"web.build.args.0", "GO=1.26", Same}, {"web.build.args[1]", "GO=1.25", Different},
		{"web.build.args.TOKEN", "x", Unknown}, {"web.restart", "always", Same}, {"web.user", "b", Possible}, {"web.user", "a", Different},
		{"web.user[1]", "c", Same},
	}},
	{"app.yaml", `
kind: Deployment
metadata: {name: worker}
spec:
  replicas: 3
  paused: false
  containers:
    - name: main
      env: [{name: A, value: "1"}, {name: B, valueFrom: {secretKeyRef: {name: s}}}, {name: C}]
---
kind: Deployment
metadata: {name: cache}
spec: {replicas: 1, paused: false}
---
kind: Service
metadata: {name: worker}
spec: {type: NodePort}
---
`, []comparison{
		{"spec.replicas", "1", Possible}, {"spec.replicas", "2", Different}, {"spec.paused", "false", Same}, {"spec.type", "NodePort", Same},
		{"worker.spec.replicas", "1", Different}, {"Deployment.cache.spec.replicas", "1", Same}, {"Deployment/worker.spec.replicas", "3", Same},
		{"Service.spec.type", "NodePort", Same}, {"1.spec.replicas", "1", Same}, {"Deployment.gone.spec.replicas", "1", Missing},
		{"spec.containers.0.env.A", "1", Same}, {"spec.containers.main.env.A.value", "1", Same}, {"spec.containers[0].env.B", "1", Unknown},
		{"spec.containers.main.env.B.valueFrom.secretKeyRef.name", "s", Same}, {"spec.containers.main.env.C", "", Same},
	}},
	{"template.yaml", `
replicas: {{ .Values.replicas }}
resources: {{ toYaml .Values.resources }}
image: "app:{{ .Values.tag }}"
labels: {"{{ .Values.label }}": x}
pool: <%= ENV["POOL"] %>
size: !Ref Size
long: {Ref: Size}
ports: !override [80]
script: [!reference [.setup, script], make]
matrix: ${{ fromJSON(inputs.matrix) }}
`, []comparison{
		{"replicas", "1", Unknown}, {"resources.cpu", "1", Unknown}, {"image", "app:1", Unknown}, {"image", "app:{{ .Values.tag }}", Same},
		{"image", "app:{{.Values.tag}}", Possible}, {"labels.team", "x", Unknown}, {"pool", "5", Unknown}, {"size", "2", Unknown},
		{"size", "!Ref Size", Same}, {"long", "2", Unknown}, {"ports.0", "80", Possible}, {"script", "[a, b, make]", Unknown},
		{"matrix.go", "1", Unknown}, {"gone", "1", Missing},
	}},
	{"app.env", "PROXY\nA=1 # one # two\nsource other.env\nB=\"open\nC=\"say \\\"hi\\\"\"\nexport D='two\nE=lines'\nF=1\nF=2\nG= # none\nH=$A\nI=1\nunset I\n", []comparison{
		{"A", "1", Same}, {"PROXY", "x", Unknown}, {"B", "open", Unknown}, {"C", `say "hi"`, Same}, {"D", "two\nE=lines", Same},
		{"E", "lines", Missing}, {"F", "1", Different}, {"G", "", Same}, {"H", "1", Unknown}, {"H", "$A", Same}, {"I", "1", Possible},
	}},
	{"accents.toml", "one = 'caf\u00e9'\ntwo = 'cafe\u0301'\n", []comparison{{"one", "cafe\u0301", Same}, {"two", "caf\u00e9", Same}}},
	{".envrc", "if test -n \"$CI\"; then\n  export N=1\nelse\n  export N=2\nfi\n", []comparison{{"N", "1", Possible}}},
	{"application.properties", "! note\na.b = 1\na.b: 2\nlist[0] x\nlong=a,\\\n  #b\nkey\\ 1=\\u00e9\\ud83d\\ude00\\t!\nbare\nurl=${DB:h2}\np=1\n#---\np=2\nend=x\\", []comparison{
		{"a.b", "2", Same}, {"a.b", "1", Different}, {"list[0]", "x", Same}, {"long", "a,#b", Same}, {"key 1", "é😀\t!", Same},
		{"bare", "", Same}, {"url", "h2", Possible}, {"p", "1", Possible}, {"end", "x", Same}, {"!", "note", Missing},
	}},
	{"tox.ini", "[DEFAULT]\nlevel = 1\n[testenv:lint]\ndeps =\n    a>=1\n\n    # why\n    b\nsetenv = A = 1\n    B = 2\nmax-line: 99  # wide\nstrict = True\n", []comparison{
		{"testenv:lint.deps", "a>=1 b", Same}, {"testenv:lint.deps", "a>=1", Different}, {"testenv:lint.B", "2", Missing},
		{"testenv:lint.max_line", "99", Possible}, {"testenv:lint.max-line", "80", Different}, {"testenv:lint.level", "1", Possible},
		{"testenv:lint.strict", "true", Same}, {"testenv:lint.strict", "yes", Possible}, {"testenv:lint.strict", "no", Different},
	}},
	{"php.ini", "[PHP] ; main\nlimit = 128M ; enough\nzone = \"a ; b\"\ncolour = #fff\na = 1\n  b = 2\next = x\n[PHP]\next = y\n", []comparison{
		{"PHP.limit", "128M", Same}, {"PHP.zone", "a ; b", Same}, {"PHP.colour", "#fff", Same}, {"PHP.a", "1", Possible},
		{"PHP.b", "2", Possible}, {"PHP.ext", "x", Possible}, {"PHP.ext[1]", "y", Same}, {"PHP.ext", "z", Different}, {"PHP.limit[0]", "128M", Same},
	}},
	{".gitconfig", "[remote \"origin\"]\n\turl = git@host:a.git\n    prune\n[alias]\n\tl = log \\\n\t  --oneline\n\ts = status\n", []comparison{
		{"remote.origin.url", "git@host:a.git", Same}, {"remote.origin.prune", "true", Same}, {"alias.l", "log --oneline", Same}, {"alias.s", "status", Same},
	}},
	{"my.cnf", "!includedir /etc/x\n[mysqld]\nskip-networking\nmax_connections=10\nodd line\n", []comparison{
		{"mysqld.skip-networking", "", Same}, {"mysqld.max-connections", "10", Same}, {"mysqld.odd", "1", Unknown},
	}},
	{".editorconfig", "root = true\n[*]\nindent_size = 2\n[*.{c,h}]\nindent_size = 8\n[*.[ch]]\ntab_width = 4\n", []comparison{
		{"root", "true", Same}, {"*.indent_size", "2", Same}, {"[*.{c,h}].indent_size", "8", Same}, {"*.[ch].tab_width", "4", Same},
	}},
	{"main.tf", `
locals {
  size = local.small
  tags = { Team = "a", "k8s.io/role" = 1 }
  loop = local.loop
}
locals { small = "t3.micro" }
variable "n" { type = number }
resource "aws_instance" "web" {
  count  = var.n
  type   = local.size
  tags   = local.tags
  loop   = local.loop
  name   = "${var.env}-web"
  old    = "${var.env}"
  offset = -1
  zones  = ["a", var.zone]
  extra  = { (var.key) = 1 }
  sum    = max(
    1, # least
    2,
  )
  script = <<-EOT
    run
  EOT
  rule { port = 80 }
  rule {
    name = "tls"
    port = 443
  }
  disk { size = 8 }
  nic { id = 1 }
  dynamic "nic" { for_each = var.nics }
}
moved { to = aws_instance.web }
`, []comparison{
		{"variable.n.type", "number", Same}, {"variable.n.type", "string", Different}, {"locals.small", "t3.micro", Same},
		{"moved.to", "aws_instance.web", Same}, {"locals.tags", `{ Team = "a", "k8s.io/role" = 1 }`, Same},
		{web + "count", "2", Unknown}, {web + "count", "t3.micro", Unknown}, {web + "count", "var.n", Same}, {web + "count", "var.m", Different},
		{web + "type", "t3.micro", Same}, {web + "type", "t3.large", Different}, {web + "type", "local.size", Same},
		{web + "tags.k8s.io/role", "1", Same}, {web + "tags.Gone", "1", Missing}, {web + "loop", "1", Unknown}, {web + "loop.a", "1", Unknown},
		{web + "name", "${var.env}-web", Same}, {web + "name", "prod-web", Unknown}, {web + "old", "var.env", Same}, {web + "offset", "-1", Same},
		{web + "zones[0]", "a", Same}, {web + "zones", `["a", var.zone]`, Same}, {web + "zones", `["a", "b"]`, Unknown},
		{web + "zones", `["b", "b"]`, Different}, {web + "extra.a", "1", Unknown}, {web + "sum", "max(1, 2)", Same},
		{web + "sum", "max(1, 3)", Different}, {web + "script", "run", Same}, {web + "rule.port", "80", Possible},
		{web + "rule[1].port", "443", Same}, {web + "rule.tls.port", "443", Same}, {web + "rule.port", "22", Different},
		{web + "disk[0].size", "8", Same}, {web + "nic.id", "1", Possible}, {web + "nic.id", "2", Unknown}, {web + "gone", "1", Missing},
	}},
}

const web = "resource.aws_instance.web."

func TestCompare(t *testing.T) {
	names := map[Match]string{Missing: "missing", Different: "different", Unknown: "unknown", Possible: "possible", Same: "same"}
	for _, fixture := range fixtures {
		file := mustOpen(t, fixture.name, fixture.content)
		for _, c := range fixture.cases {
			if got := file.Compare(c.key, c.value); got.Match != c.want {
				t.Errorf("%s: %s = %q is %s (%q), want %s", fixture.name, c.key, c.value, names[got.Match], got.Value, names[c.want])
			}
		}
	}
}
