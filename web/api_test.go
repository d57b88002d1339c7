package web_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/falaj-gateway/falaj"

// leaks lists what a file's exported declarations name of our other packages, or of its own
// unexported types, behind which such a type could hide.
func leaks(t *testing.T, name string, source any) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	ours := map[string]bool{}
	for _, spec := range file.Imports {
		if imported := strings.Trim(spec.Path.Value, `"`); spec.Name != nil {
			ours[spec.Name.Name] = strings.HasPrefix(imported, module)
		} else {
			ours[path.Base(imported)] = strings.HasPrefix(imported, module)
		}
	}
	plain := strings.Fields("any bool byte error float64 int int64 string")
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Name.IsExported() && (node.Recv == nil || receiver(node).IsExported()) {
				ast.Inspect(node.Type, visit)
			}
		case *ast.TypeSpec:
			if node.Name.IsExported() {
				ast.Inspect(node.Type, visit)
			}
		case *ast.ValueSpec:
			return slices.ContainsFunc(node.Names, (*ast.Ident).IsExported)
		case *ast.StructType:
			for _, field := range node.Fields.List {
				if field.Names == nil || slices.ContainsFunc(field.Names, (*ast.Ident).IsExported) {
					ast.Inspect(field.Type, visit)
				}
			}
		case *ast.Field:
			ast.Inspect(node.Type, visit)
		case *ast.SelectorExpr:
			if from, named := node.X.(*ast.Ident); !named || ours[from.Name] {
				found = append(found, node.Sel.Name)
			}
		case *ast.Ident:
			if !node.IsExported() && !slices.Contains(plain, node.Name) {
				found = append(found, node.Name)
			}
		case *ast.ImportSpec:
		default:
			return true
		}
		return false
	}
	for _, declaration := range file.Decls {
		ast.Inspect(declaration, visit)
	}
	return found
}

func receiver(method *ast.FuncDecl) *ast.Ident {
	if pointer, is := method.Recv.List[0].Type.(*ast.StarExpr); is {
		return pointer.X.(*ast.Ident)
	}
	return method.Recv.List[0].Type.(*ast.Ident)
}

func TestNothingExportedHasATypeFromOurOtherFolders(t *testing.T) {
	const leaky = `package web
import "` + module + `/enforce"
type T struct { Gate *enforce.Gate; hidden enforce.Ticket; inner }
func (t *T) Of(func(enforce.Reason)) (d []enforce.Decision, err error)
var Default = enforce.Admitted`
	if got := strings.Join(leaks(t, "leaky.go", leaky), " "); got != "Gate inner Reason Decision Admitted" {
		t.Fatalf("the search found %q", got)
	}
	files, _ := filepath.Glob("*.go")
	for _, name := range files {
		if found := leaks(t, name, nil); found != nil && !strings.HasSuffix(name, "_test.go") {
			t.Errorf("%s exposes %v", name, found)
		}
	}
}

// The module has this one's requirements and sums, so it builds from the cache with no network.
func TestFromAnotherModule(t *testing.T) {
	folder := t.TempDir()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	for to, from := range map[string]string{"go.mod": "../go.mod", "go.sum": "../go.sum", "main.go": "testdata/service/main.go"} {
		text, err := os.ReadFile(from)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, to), text, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	var output []byte
	for _, arguments := range [][]string{
		{"mod", "edit", "-module", "example.com/service", "-require", module + "@v0.0.0", "-replace", module + "=" + root},
		{"run", "."},
	} {
		command := exec.CommandContext(t.Context(), "go", arguments...)
		command.Dir, command.Env = folder, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "GORACE=atexit_sleep_ms=0")
		if output, err = command.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", arguments[0], err, output)
		}
	}
	contains(t, string(output), "net/http 200 acme\n", "echo 200 acme\n", "again 429 rate_limited\n", "console 200")
}
