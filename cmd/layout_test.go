// Package cmd_test holds the repository to its layout. It reads source files, so it sees the
// imports of every platform, whether or not the code compiles.
package cmd_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const module = "github.com/falaj-gateway/falaj"

// folders has each top-level folder of code, and the others that it may import.
var folders = map[string][]string{
	"policyrecord": nil,
	"locales":      nil,
	"enforce":      {"policyrecord"},
	"store":        {"policyrecord", "enforce"},
	"views":        {"policyrecord", "locales"},
	"web":          {"policyrecord", "locales", "enforce", "store", "views"},
	"cmd":          {"policyrecord", "locales", "enforce", "store", "views", "web"},
}

// besideFolders is all else that may stand at the top level, dot-files and ignored files apart.
var besideFolders = []string{
	"go.mod", "go.sum", "Taskfile.yml", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "docs",
}

// order has every package, and the places kept for planned ones. A package imports only those
// above it.
var order = strings.Fields(`
	policyrecord/route
	policyrecord
	policyrecord/change
	policyrecord/inventory
	policyrecord/evidence

	locales

	enforce/background
	enforce/places
	enforce/varint
	enforce/limit
	enforce/records
	enforce/restore
	enforce/leap
	enforce/spreadsheet
	enforce/tenant
	enforce/usage
	enforce/ledger
	enforce/replica
	enforce/lease
	enforce/pressure
	enforce
	enforce/history
	enforce/capacity
	enforce/publish
	enforce/release
	enforce/delivery
	enforce/alert

	store/servertest
	store/blocks
	store/format
	store/bolt
	store/postgres
	store/redis
	store/storetest
	store

	views/phrase
	views/ui
	views/refusal
	views/limits
	views/page
	views/report

	web/client
	web/costtest
	web/internal/socket
	web/internal/crowd
	web/internal/identity
	web/internal/identitytest
	web/internal/graphql
	web/internal/jsonscan
	web/internal/cost
	web/internal/inspect
	web/internal/forward
	web/internal/send
	web/internal/poll
	web/internal/billing
	web/internal/notice
	web/internal/gateway
	web/internal/access
	web/internal/inquiry
	web/internal/node
	web/internal/nodetest
	web/internal/failure
	web/internal/backup
	web/internal/explain
	web/internal/rejections
	web/internal/reconcile
	web/internal/overview
	web/internal/review
	web/internal/advice
	web/internal/operations
	web/accept
	web/probe
	web/internal/approval
	web/release
	web/internal/console
	web/internal/api
	web/internal/admin
	web/serve
	web/offline
	web
	web/demo
	web/internal/browsertest

	cmd/falaj
	cmd/falaj-bench
`)

// testsOnly are the packages that only test files, and each other, may import.
var testsOnly = []string{"store/storetest", "store/servertest", "web/internal/nodetest", "web/internal/browsertest", "web/internal/identitytest", "web/costtest"}

// The folders of rules import none of the plumbing, nor anything beneath it.
var (
	rules    = []string{"policyrecord", "enforce"}
	plumbing = []string{
		"net/http", "golang.org/x/net/http2", "github.com/labstack/echo", "github.com/valyala/fasthttp",
		"database/sql", "go.etcd.io/bbolt", "github.com/jackc", "github.com/redis",
	}
)

func TestLayout(t *testing.T) {
	for _, fault := range layoutFaults(t, os.DirFS("..")) {
		t.Error(fault)
	}
}

func TestLayoutFaultsAreFound(t *testing.T) {
	for _, c := range []struct{ file, imports, want string }{
		{"enforce/a.go", module + "/enforce/limit", ""},
		{"enforce/a.go", "net/netip", ""},
		{"enforce/a_test.go", module + "/store/bolt", ""},
		{"enforce/testdata/a.go", "net/http", ""},
		{"dist/a.go", "fmt", ""},
		{".tools/a.go", "fmt", ""},
		{"main.go", "fmt", "does not belong at the top level"},
		{"pkg/a.go", "fmt", "does not belong at the top level"},
		{"enforce/utils/a.go", "fmt", "has no place"},
		{"enforce/a.go", module + "/locales", "enforce may import only"},
		{"views/ui/a.go", module + "/enforce", "views may import only"},
		{"enforce/limit/a.go", module + "/enforce/tenant", "is not above"},
		{"policyrecord/route/a.go", module + "/policyrecord", "is not above"},
		{"enforce/limit/a_windows.go", "net/http/httputil", "no HTTP and no database"},
		{"enforce/a.go", "go.etcd.io/bbolt", "no HTTP and no database"},
		{"cmd/falaj/a.go", module + "/store/storetest", "for tests only"},
	} {
		faults := layoutFaults(t, fstest.MapFS{
			".gitignore": {Data: []byte("/dist/\r\n")},
			c.file:       {Data: fmt.Appendf(nil, "package p\nimport _ %q\n", c.imports)},
		})
		if got := strings.Join(faults, "\n"); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s importing %s: got %q, want %q", c.file, c.imports, got, c.want)
		}
	}
}

func layoutFaults(t *testing.T, tree fs.FS) []string {
	t.Helper()
	gitignore, err := fs.ReadFile(tree, ".gitignore")
	if err != nil {
		t.Fatal(err)
	}
	faults := map[string]bool{}
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		_, isFolder := folders[name]
		switch {
		case err != nil || name == ".":
			return err
		case exempt(name, string(gitignore)):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case path.Dir(name) == "." && !isFolder && !slices.Contains(besideFolders, name):
			faults[name+" does not belong at the top level: move it into one of the folders"] = true
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
		case !slices.Contains(order, path.Dir(name)):
			faults["package "+path.Dir(name)+" has no place: add it to order in cmd/layout_test.go"] = true
		default:
			for _, imported := range importsOf(t, tree, name) {
				if why := forbidden(path.Dir(name), imported); why != "" {
					faults[fmt.Sprintf("%s imports %s: %s", name, imported, why)] = true
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(maps.Keys(faults))
}

// exempt says whether an entry is a dot-file, test data, or left by a build.
func exempt(name, gitignore string) bool {
	base := path.Base(name)
	return base[0] == '.' || base == "testdata" || slices.ContainsFunc(strings.Fields(gitignore), func(pattern string) bool {
		matches, _ := path.Match(strings.Trim(pattern, "/"), name)
		return matches
	})
}

func importsOf(t *testing.T, tree fs.FS, name string) (imports []string) {
	t.Helper()
	source, err := fs.ReadFile(tree, name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
	}
	return imports
}

// forbidden says why a package of ours may not have an import; empty if it may.
func forbidden(from, imported string) string {
	to, ours := strings.CutPrefix(imported, module+"/")
	fromFolder, _, _ := strings.Cut(from, "/")
	toFolder, _, _ := strings.Cut(to, "/")
	isPlumbing := slices.ContainsFunc(plumbing, func(root string) bool { return strings.HasPrefix(imported+"/", root+"/") })
	switch {
	case isPlumbing && slices.Contains(rules, fromFolder):
		return fromFolder + " knows no HTTP and no database"
	case !ours:
		return ""
	case toFolder != fromFolder && !slices.Contains(folders[fromFolder], toFolder):
		return fmt.Sprintf("of the other folders, %s may import only %v", fromFolder, folders[fromFolder])
	case slices.Contains(testsOnly, to) && !slices.Contains(testsOnly, from):
		return "that package is for tests only"
	case slices.Index(order, to) > slices.Index(order, from):
		return "that package is not above " + from + " in the order"
	}
	return ""
}
