//go:build unix

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// TestTheGuidesRun follows each guide from top to bottom, in one folder. An sh block is run, a text
// block is part of what the sh block before it printed, with … for what varies, and a yaml block
// that begins with a comment is saved under that name.
func TestTheGuidesRun(t *testing.T) {
	needs(t, "curl")
	needs(t, "openssl")
	fenced := regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	for _, guide := range []string{"README.md", "docs/start.md", "docs/ar/start.md"} {
		t.Run(guide, func(t *testing.T) {
			t.Parallel()
			r := &reader{t: t, folder: t.TempDir(), api: upstream(t, ok), gateway: "none", console: "none"}
			for _, block := range fenced.FindAllStringSubmatch(string(must(os.ReadFile("../../"+guide))), -1) {
				switch language, content := block[1], block[2]; language {
				case "sh":
					r.run(content)
				case "text":
					r.expect(content)
				case "yaml":
					if name, named := strings.CutPrefix(strings.SplitN(content, "\n", 2)[0], "# "); named {
						check(t, os.WriteFile(filepath.Join(r.folder, name), []byte(r.onFreePorts(content)), 0o600))
					}
				default:
					t.Errorf("nothing follows a block of %s", language)
				}
			}
			if r.server == nil {
				t.Fatal("the guide starts no server")
			}
			r.stopServer()
		})
	}
}

// reader types a guide's commands, and stops one server before it starts the next.
type reader struct {
	t                     *testing.T
	folder, printed       string
	api, gateway, console string
	server                *process
}

var (
	// TestMain has done what go install does, and this test is part of go test.
	goTools    = strings.NewReplacer("go run ./cmd/falaj", "falaj", "go install ./cmd/falaj", "true", "go test ./...", "true")
	serverLine = regexp.MustCompile(`(?m)^falaj (serve|demo)\b.*$`)
)

func (r *reader) onFreePorts(text string) string {
	return strings.NewReplacer("http://127.0.0.1:9000", r.api, "http://127.0.0.1:8080", r.gateway, "http://127.0.0.1:8081", r.console).Replace(text)
}

func (r *reader) run(block string) {
	script := r.onFreePorts(goTools.Replace(block))
	server := serverLine.FindString(script)
	p := r.shell(strings.Replace(script, server, "", 1) + "export -p > .variables")
	if status := p.wait(); status != 0 {
		r.t.Fatalf("exit status %d from\n%s", status, block)
	}
	if r.printed = p.output(); server == "" {
		return
	}
	r.stopServer()
	r.server = r.shell("exec " + server)
	if strings.HasPrefix(server, "falaj demo") {
		r.server.await("Ctrl")
	} else {
		r.gateway, r.console = r.server.await(`Gateway: (\S+),`), r.server.await(`Console: (\S+)\n`)
		r.server.await(`/setup/\S+\n`)
		if answer := must(http.Get(r.gateway + "/.falaj/ready")); answer.Body.Close() != nil || answer.StatusCode != http.StatusOK {
			r.t.Fatalf("after %s, readiness is %d", server, answer.StatusCode)
		}
	}
	r.printed += r.server.output()
}

// shell keeps exported variables from block to block, as a terminal does. The long store timeout
// keeps a busy machine from passing for an outage.
func (r *reader) shell(script string) *process {
	const setUp = `set -eo pipefail; cd "$1"; touch .variables; . ./.variables
export PATH=$2:$PATH FALAJ_URL=$3 FALAJ_LISTEN=127.0.0.1:0 FALAJ_ADMIN=127.0.0.1:0 FALAJ_STORE_TIMEOUT=1m no_proxy=127.0.0.1
`
	return start(r.t, needs(r.t, "bash"), "-c", setUp+script, "bash", r.folder, filepath.Dir(binary), r.console)
}

func (r *reader) expect(output string) {
	invisible := regexp.MustCompile(`\p{Cf}`) // direction marks
	flat := func(text string) string {
		return strings.Join(strings.Fields(invisible.ReplaceAllString(text, "")), " ")
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(flat(r.onFreePorts(output))), "…", ".*")
	if !regexp.MustCompile(pattern).MatchString(flat(r.printed)) {
		r.t.Errorf("the guide shows\n%s\nbut its commands printed\n%s", output, r.printed)
	}
}

func (r *reader) stopServer() {
	if r.server != nil && r.server.stop(syscall.SIGINT) != 0 {
		r.t.Error("the server did not stop cleanly")
	}
}
