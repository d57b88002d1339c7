//go:build unix

package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/store/blocks"
)

// notInAFixture has the constants that look like a kind of record, and why no fixture has one.
var notInAFixture = map[string]string{
	"flj_": noRecord, "op_": noRecord, "req_": noRecord, "test~": noRecord, "known.": noRecord, "accept-": noRecord, "/api/v1": noRecord, "/.falaj/": noRecord,
	"replica/": ofReplicas, "adaptive/health/": ofReplicas,
	"Q": inPassing, "alert/notice/": inPassing, "key-forgotten/": inPassing,
}

const (
	noRecord   = "it begins an id, a name or a path"
	ofReplicas = "only replicas write it, and it lasts for moments"
	inPassing  = "it is a task that its writer does and deletes, at the latest as it stops"
)

// kindsInSource finds the kinds of record by the names of their constants, which end in Key or Prefix.
func kindsInSource(t *testing.T) map[string]string {
	const usersOfRecords = `{{if eq .Name "records"}}{{.Dir}}{{end}}{{range .Imports}}{{if eq . "github.com/falaj-gateway/falaj/enforce/records"}}{{$.Dir}}{{end}}{{end}}`
	list := exec.CommandContext(t.Context(), "go", "list", "-f", usersOfRecords, "../../enforce/...", "../../store", "../../web/...")
	kinds, named := map[string]string{}, regexp.MustCompile(`(?i)(key|prefix)$`)
	for folder := range strings.Lines(string(must(list.Output()))) {
		for _, path := range must(filepath.Glob(filepath.Join(strings.TrimSpace(folder), "*.go"))) {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))) {
				spec, _ := node.(*ast.ValueSpec)
				for i := 0; spec != nil && spec.Type == nil && i < len(spec.Values); i++ {
					if text, is := spec.Values[i].(*ast.BasicLit); is && text.Kind == token.STRING && named.MatchString(spec.Names[i].Name) {
						kinds[must(strconv.Unquote(text.Value))] = spec.Names[i].Name + " in " + filepath.Base(path)
					}
				}
			}
		}
	}
	return kinds
}

// checkEveryKindIsIn also fails for a record of no known kind, which keeps kindsInSource from going blind.
func checkEveryKindIsIn(t *testing.T, data string) {
	kinds, found, shelves := kindsInSource(t), map[string]bool{}, map[string]bool{}
	for _, path := range must(filepath.Glob(filepath.Join(data, "*.db"))) {
		db := must(bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true}))
		defer db.Close()
		check(t, db.View(func(tx *bbolt.Tx) error {
			return tx.ForEach(func(table []byte, bucket *bbolt.Bucket) error {
				if first, _ := bucket.Cursor().First(); first == nil {
					t.Errorf("the table %s of %s is empty", table, filepath.Base(path))
				}
				if shelves[string(table)] = true; string(table) != "records" {
					return nil
				}
				return bucket.ForEach(func(key, _ []byte) error {
					longest := ""
					for kind := range kinds {
						if strings.HasPrefix(string(key), kind) && len(kind) > len(longest) {
							longest = kind
						}
					}
					if found[longest] = true; longest == "" {
						t.Errorf("no constant whose name ends in Key or Prefix begins the record %q", key)
					}
					return nil
				})
			})
		}))
	}
	for shelf := range blocks.Shelves {
		kinds["table "+shelf.String()], found["table "+shelf.String()] = "of history", shelves[shelf.String()]
	}
	for kind, where := range kinds {
		if _, excused := notInAFixture[kind]; !found[kind] && !excused {
			t.Errorf("the fixture has no %q (%s): have makeFixture write one, and run task fixture", kind, where)
		}
	}
}
