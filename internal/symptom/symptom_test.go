package symptom

import (
	"fmt"
	"strings"
	"testing"
)

func shows(known, output string) bool { return Read(output).Shows(Parse(Of(known).String())) }

// Each row is a message with a gap, and two things to fill it with.
func compare(t *testing.T, same bool, rows [][3]string) {
	t.Helper()
	for _, row := range rows {
		known := fmt.Sprintf(row[0], row[1])
		later := fmt.Sprintf(row[0], row[2])
		if !shows(known, "Starting\n"+known+"\nDone") {
			t.Errorf("%q is not found in its own output", known)
		}
		if shows(known, later) != same {
			t.Errorf("%q and %q: got same = %v, want %v", known, later, !same, same)
		}
	}
}

func TestADetailMakesAnotherFailure(t *testing.T) {
	compare(t, false, [][3]string{
		{"Error: connect ECONNREFUSED 127.0.0.1:%s", "5432", "6379"},
		{"Error: connect ECONNREFUSED 127.0.0.1:%s", "54321", "6379"},
		{"Error: connect ECONNREFUSED ::1:%s", "80", "8080"},
		{"dial tcp [::1]:%s: connect: connection refused", "5432", "6379"},
		{"dial tcp db.example.com:%s: i/o timeout", "5432", "6379"},
		{"listen tcp :%s: bind: address already in use", "3000", "8080"},
		{"Error: listen EADDRINUSE: address already in use :::%s", "3000", "8080"},
		{"curl: (7) Failed to connect to localhost port %s after 0 ms", "9200", "9000"},
		{"HTTPConnectionPool(host='localhost', port=%s): Max retries exceeded", "9200", "9000"},
		{"OSError: Connect call failed ('127.0.0.1', %s)", "5432", "5672"},
		{"Can't reach database server at `db:%s`", "5432", "3306"},
		{"request to http://localhost:%s/health failed", "4566", "8025"},
		{"fatal: unable to access 'https://%s/a.git/': timed out", "one.example", "two.example"},
		{"Request failed with status code %s", "401", "503"},
		{"The server responded with %s", "401", "503"},
		{"upstream replied HTTP/1.1 %s", "401", "503"},
		{"the request was refused (statusCode=%s)", "401", "503"},
		{"the build ended with exit status %s", "137", "2"},
		{"error %s: the build has failed", "TS2307", "TS2304"},
		{"Error: Cannot find module '%s'", "@acme/ui", "@acme/db"},
		{"Error: Cannot find module '%s'", "lodash.get", "lodash.set"},
		{"ModuleNotFoundError: No module named '%s'", "boto3", "psycopg2"},
		{"ModuleNotFoundError: No module named '%s'", "yaml", "yaml_include"},
		{"zsh: command not found: %s", "docker", "docker-compose"},
		{"bash: %s: command not found", "python3", "pip3"},
		{"no required module provides package %s; to add it:", "example.com/a/log", "example.com/b/log"},
		{"open %s: no such file or directory", "/srv/shop/.env", "/srv/shop/cert.pem"},
		{"getaddrinfo ENOTFOUND %s", "db.test", "mq.test"},
		{"the variable %s is not set", "S3_URL", "K8S_URL"},
	})
}

func TestWhatChangesEachTimeDoesNotMatter(t *testing.T) {
	compare(t, true, [][3]string{
		{"db_test.go:%s: dial tcp 127.0.0.1:5432: connection refused", "41", "503"},
		{"src/a.ts(%s): error TS2307: Cannot find module 'pg'", "3,20", "404,1"},
		{"./run.sh: line %s: jq: command not found", "4", "500"},
		{"%s: line 4: jq: command not found", "./run.sh", "ci/all.sh"},
		{"Cannot find module 'pg' from '%s'", "src/a.test.js", "src/b.test.js"},
		{"missing separator at Makefile:%s", "12", "80"},
		{"%s ERROR the lock file is missing", "2031-01-02T10:11:12Z", "2031-03-04T20:21:22Z"},
		{"[%s] connection to port 5432 failed", "10:11:12", "20:21:22"},
		{"the request failed with %s ms left", "450", "512"},
		{"service not found after %s", "1.5s", "30.2s"},
		{"the lock is held by pid %s", "412", "90210"},
		{"worker[%s]: queue not found", "412", "90210"},
		{"open %s: no such file or directory", "/tmp/build1/a.out", "/tmp/go-x/b.out"},
		{"open %s/.env: no such file or directory", "/home/a/shop", "/srv/shop-2"},
		{"No such container: %s", "f3a9c0d1e2b4", "0b7e55aa91c3"},
		{"chunk %s not found", "app-9f8e7d6c.js", "app-a1b2c3d4.js"},
		{"read tcp 127.0.0.1:%s->127.0.0.1:5432: connection reset by peer", "51234", "40112"},
		{"Error: connect ECONNREFUSED %s:5432", "127.0.0.1", "172.18.0.3"},
	})
}

func TestASymptomAsksOnlyForTheDetailsThatItHas(t *testing.T) {
	const output = "db is up at 127.0.0.1:5432\ndial tcp 127.0.0.1:6379: connect: connection refused\n" +
		"open /srv/shop/conf/app.yaml: no such file or directory\n"
	for known, want := range map[string]bool{
		"dial tcp: connect: connection refused":                true,
		"dial tcp 127.0.0.1:6379: connect: connection refused": true,
		"dial tcp 127.0.0.1:5432: connect: connection refused": false,
		"connection refused\nopen conf/app.yaml: no such file": true,
		"open conf/app.ya…":                                    true,
		"open test/app.yaml: no such file or directory":        false,
	} {
		if shows(known, output) != want {
			t.Errorf("%q: got %v, want %v", known, !want, want)
		}
	}
}

func FuzzAMessageShowsItself(f *testing.F) {
	f.Add("dial tcp [::1]:5432: no such host\nopen './a/b.c' | x")
	f.Fuzz(func(t *testing.T, message string) {
		if Wording(message) != "" && !strings.Contains(message, "\n") && !shows(message, message) {
			t.Errorf("%q is not found in itself", message)
		}
	})
}
