package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// repository has the text of every file that may name a page or a test, by its path from the root.
var repository = sync.OnceValue(func() map[string]string {
	root, files := os.DirFS("../.."), map[string]string{}
	must(0, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "dist"):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".md", ".go", ".templ", ".ts", ".yaml", ".yml", ".conf", ".env", ".service", ""}, path.Ext(name)):
			files[name] = string(must(fs.ReadFile(root, name)))
		}
		return nil
	}))
	return files
})

// page is what a Markdown file holds that can go out of date.
type page struct {
	anchors, links, spans, bold []string
	blocks                      map[string][]string // by language
}

var manual = sync.OnceValue(func() map[string]page {
	pages := map[string]page{}
	for name, source := range repository() {
		if path.Ext(name) == ".md" && !strings.Contains(name, "/testdata/") {
			pages[name] = readPage([]byte(source))
		}
	}
	return pages
})

func readPage(source []byte) page {
	p := page{blocks: map[string][]string{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	must(0, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			p.anchors = append(p.anchors, anchor(words(node, source)))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.CodeSpan:
			p.spans = append(p.spans, words(node, source))
		case *ast.Emphasis:
			if node.Level == 2 {
				p.bold = append(p.bold, words(node, source))
			}
		case *ast.FencedCodeBlock:
			language := string(node.Language(source))
			p.blocks[language] = append(p.blocks[language], string(node.Lines().Value(source)))
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func words(node ast.Node, source []byte) (all string) {
	if leaf, ok := node.(*ast.Text); ok {
		if leaf.SoftLineBreak() {
			return string(leaf.Value(source)) + " "
		}
		return strings.ReplaceAll(string(leaf.Value(source)), "\n", " ")
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all += words(child, source)
	}
	return all
}

// anchor names a heading as GitHub does.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func TestEveryLinkToTheManualLeadsSomewhere(t *testing.T) {
	follow := func(from, target string) {
		file, fragment, _ := strings.Cut(target, "#")
		if _, err := os.Stat("../../" + file); err != nil {
			t.Errorf("%s names %s, which does not exist", from, file)
		} else if fragment != "" && !slices.Contains(manual()[file].anchors, fragment) {
			t.Errorf("%s names %s, which has no such heading", from, target)
		}
	}
	linked := map[string]bool{}
	for name, p := range manual() {
		for _, link := range p.links {
			switch {
			case strings.HasPrefix(link, "#"):
				follow(name, name+link)
			case !strings.Contains(link, "://"):
				target := path.Join(path.Dir(name), link)
				follow(name, target)
				linked[target] = linked[target] || path.Base(name) == "README.md"
			}
		}
	}
	named := regexp.MustCompile(`docs/[\w/-]+\.md(#[\w-]+)?`)
	for name, source := range repository() {
		if strings.HasPrefix(name, "docs/") && !linked[name] {
			t.Errorf("%s is in no README's list of pages", name)
		}
		for _, target := range named.FindAllString(source, -1) {
			follow(name, target)
		}
	}
}

func TestAReleaseShipsWhatItsManualLinksTo(t *testing.T) {
	var packaged []string
	for _, found := range regexp.MustCompile(`dst: /usr/share/doc/falaj/([^,}]+)`).FindAllStringSubmatch(repository()["cmd/deploy/debian/nfpm.yaml"], -1) {
		packaged = append(packaged, found[1])
	}
	archived := strings.Fields(regexp.MustCompile(` HEAD (LICENSE .*)`).FindStringSubmatch(repository()["Taskfile.yml"])[1])
	for name, p := range manual() {
		if name != "README.md" && !strings.HasPrefix(name, "docs/") {
			continue
		}
		for _, link := range p.links {
			file, _, _ := strings.Cut(link, "#")
			if file == "" || strings.Contains(file, "://") {
				continue
			}
			target := path.Join(path.Dir(name), file)
			holds := func(shipped string) bool { return strings.HasPrefix(target+"/", shipped+"/") }
			if !slices.ContainsFunc(archived, holds) || !slices.ContainsFunc(packaged, holds) {
				t.Errorf("%s links to %s: add it to the archive in Taskfile.yml, and to nfpm.yaml", name, target)
			}
		}
	}
}

func TestEveryTestThatTheManualNamesExists(t *testing.T) {
	declaration, declared := regexp.MustCompile(`\nfunc (Test\w+)\(`), map[string]bool{}
	for name, source := range repository() {
		if strings.HasSuffix(name, "_test.go") {
			for _, found := range declaration.FindAllStringSubmatch(source, -1) {
				declared[found[1]] = true
			}
		}
	}
	mention := regexp.MustCompile(`\bTest[A-Z]\w*`)
	for name := range manual() {
		for _, test := range mention.FindAllString(repository()[name], -1) {
			if !declared[test] {
				t.Errorf("%s names %s, which does not exist", name, test)
			}
		}
	}
	for _, guarantee := range strings.Split(repository()["docs/guarantees.md"], "\n## ")[1:] {
		if title, _, _ := strings.Cut(guarantee, "\n"); !mention.MatchString(guarantee) {
			t.Errorf("the guarantee %q names no test", title)
		}
	}
}

func TestEveryYAMLBlockInTheManualIsAValidPolicy(t *testing.T) {
	schema := compiledSchema(t)
	for name, p := range manual() {
		for _, example := range p.blocks["yaml"] {
			if _, problems := policyrecord.Parse(name, []byte(example)); problems != nil {
				t.Errorf("%s, in\n%s", describe(problems), example)
			} else if err := validate(schema, example); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestTheManualListsExactlyTheMetrics(t *testing.T) {
	const name = "docs/operating/monitoring.md"
	literal := regexp.MustCompile(`"(falaj_\w+)",\s+(?:Help: )?"`) // a name, and then its help
	var defined []string
	for file, source := range repository() {
		if strings.HasPrefix(file, "web/") && !strings.HasSuffix(file, "_test.go") {
			for _, found := range literal.FindAllStringSubmatch(source, -1) {
				defined = append(defined, found[1])
			}
		}
	}
	listed := slices.DeleteFunc(slices.Clone(manual()[name].spans), func(span string) bool { return !strings.HasPrefix(span, "falaj_") })
	slices.Sort(defined)
	if slices.Sort(listed); !slices.Equal(listed, defined) {
		t.Errorf("%s lists\n%s\nand the code defines\n%s", name, listed, defined)
	}
}

func TestTheArabicManualUsesTheConsolesLabels(t *testing.T) {
	var messages string
	for name, source := range repository() {
		if strings.HasSuffix(name, ".ar.yaml") {
			messages += strings.ReplaceAll(source, `"`, "")
		}
	}
	for _, name := range []string{"docs/ar/start.md", "docs/ar/support.md"} {
		if len(manual()[name].bold) == 0 {
			t.Errorf("%s has no label in bold", name)
		}
		for _, label := range manual()[name].bold {
			if !strings.Contains(messages, ": "+label+"\n") {
				t.Errorf("%s has %q in bold, which is no message of the console", name, label)
			}
		}
	}
}
