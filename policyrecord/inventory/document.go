package inventory

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// Document is what an OpenAPI document says of its operations.
type Document struct {
	// Title is short, and on one line.
	Title string
	// Operations counts those that were read, whether or not each has a route of its own.
	Operations int
	// Remarks say where the routes differ from the document. The Path of one is its operation.
	Remarks policyrecord.Problems

	routes  []operation
	byShape map[string]int
}

// operation is a route, and what holds for every operation that it stands for.
type operation struct {
	pattern route.Pattern
	public  bool
	work
}

// maxPathBytes is far beyond any real path.
const maxPathBytes = 1000

// anyMethod is how Amazon API Gateway's documents name an operation that takes every method.
const anyMethod = "x-amazon-apigateway-any-method"

var methods = []string{"get", "head", "query", "post", "put", "patch", "delete", "options", "trace", anyMethod}

// Read reads an OpenAPI 2 or 3 document, in JSON or YAML. A document that it refuses has one problem.
func Read(data []byte) (*Document, policyrecord.Problems) {
	raw, problems := decode(data)
	if problems != nil {
		return nil, problems
	}
	root := value{&walk{root: raw, unread: map[string]bool{}}, raw}
	if problems := checkKind(root); problems != nil {
		return nil, problems
	}
	d := &Document{Title: cmp.Or(shortened(root.get("info").get("title").text()), "API"), byShape: map[string]int{}}
	bases := basePathsOr(root.get("servers"), []string{root.get("basePath").text()})
	paths := root.get("paths")
	if paths.has("$ref") {
		paths = paths.target()
	}
	for _, path := range paths.names() {
		if !strings.HasPrefix(path, "x-") {
			d.readPath(path, paths.get(path), bases)
		}
	}
	unread := slices.Sorted(maps.Keys(root.unread))
	switch {
	case max(len(d.routes), len(d.Remarks)) > policyrecord.MaxListItems:
		return nil, tooMany()
	case !root.spend(0):
		return nil, refuse("too_complex", nil)
	case d.routes == nil && unread != nil:
		return nil, refuse("elsewhere", args{"Ref": shortened(unread[0])})
	case d.routes == nil && d.Remarks != nil:
		return nil, d.Remarks[:1]
	case d.routes == nil:
		return nil, refuse("no_operations", nil)
	case unread != nil:
		d.Remarks = slices.Insert(d.Remarks, 0, problem("unread", args{"Total": int64(len(unread)), "Ref": shortened(unread[0])}))
	}
	return d, nil
}

func tooMany() policyrecord.Problems {
	return refuse("too_many", args{"Max": int64(policyrecord.MaxListItems), "MiB": int64(policyrecord.MaxFileBytes >> 20)})
}

func basePathsOr(servers value, outer []string) []string {
	if own := basePaths(servers); own != nil {
		return own
	}
	return outer
}

func (d *Document) readPath(path string, item value, bases []string) {
	bases = basePathsOr(item.field("servers"), bases)
	if item.has("$ref") && !item.target().present() {
		d.remark(path, problem("path_elsewhere", nil))
	}
	for _, member := range methods {
		stated := item.field(member)
		if !stated.present() {
			continue
		}
		if stated.has("$ref") { // No version allows it, but documents that are split into files do it.
			stated = stated.target()
		}
		d.Operations++
		method := strings.ToUpper(strings.TrimPrefix(member, anyMethod))
		parameters := overriding(stated.get("parameters").items(), item.field("parameters").items())
		read := operation{public: isPublic(stated), work: workOf(method, path+stated.get("operationId").text(), stated, parameters)}
		for _, base := range basePathsOr(stated.get("servers"), bases) {
			if max(len(d.routes), len(d.Remarks)) > policyrecord.MaxListItems || !item.spend(maxPathBytes/4) {
				return
			}
			d.add(method, strings.TrimSuffix(base, "/")+"/"+strings.TrimPrefix(path, "/"), read)
		}
	}
}

// overriding returns an operation's own parameters, and those of its path that they do not replace.
func overriding(own, shared []value) []value {
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(append(own, shared...), func(p value) bool {
		identity := [2]string{p.field("in").text(), p.field("name").text()}
		repeated := seen[identity]
		seen[identity] = true
		return repeated
	})
}

// isPublic is false for a document that is silent: most that are have simply left security out.
func isPublic(operation value) bool {
	security := inherited(operation, "security")
	choices, isList := security.raw.([]any)
	return isList && len(choices) == 0 || slices.ContainsFunc(security.items(), func(choice value) bool {
		schemes, isObject := choice.raw.(map[string]any)
		return isObject && len(schemes) == 0
	})
}

func (d *Document) add(method, path string, o operation) {
	name := method + " " + path[:min(len(path), maxPathBytes)]
	if len(path) > maxPathBytes {
		d.remark(name, problem("path_too_long", nil))
		return
	}
	pattern, widened, err := patternOf(method, path)
	if cause, refused := errors.AsType[*route.Error](err); refused {
		d.remark(name, policyrecord.Problem{Code: "route." + cause.Code, Args: cause.Args})
		return
	}
	if i, taken := d.byShape[pattern.Shape()]; taken {
		first := &d.routes[i]
		first.public, first.work = first.public && o.public, first.shared(o.work)
		d.remark(name, problem("merged", args{"Route": first.pattern.String()}))
		return
	}
	if widened {
		d.remark(name, problem("widened", args{"Route": pattern.String()}))
	}
	o.pattern = pattern
	d.byShape[pattern.Shape()] = len(d.routes)
	d.routes = append(d.routes, o)
}

func (d *Document) remark(operation string, p policyrecord.Problem) {
	p.Path = shortened(operation)
	d.Remarks = append(d.Remarks, p)
}
