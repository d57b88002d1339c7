package operations

import (
	"context"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/inventory"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Editor changes the inventory for someone.
type Editor struct {
	Node  *node.Node
	Actor records.Actor
	// Printer gives the language of the notes that are written for them.
	Printer *locales.Printer
}

// Find returns the route that a selector names, in any spelling, and its class.
func Find(settings policyrecord.Settings, selector string) (class string, found policyrecord.Route, err error) {
	if wanted, problems := policyrecord.ParseRoute(selector); problems == nil {
		shape := wanted.Shape()
		for path, value := range settings {
			entry, isRoutes := strings.CutSuffix(path, ".routes")
			for _, item := range value.List {
				if stated, _ := policyrecord.ParseRoute(item); isRoutes && stated.Shape() == shape {
					return strings.TrimPrefix(entry, "classes."), stated, nil
				}
			}
		}
	}
	return "", found, records.NotFound("no_such_route", records.Args{"Route": selector})
}

func routesOf(class string) string { return "classes." + class + ".routes" }

// SetNote publishes a route's note; a blank one removes it. base is the version in which the editor
// saw the route: if someone has changed the route since, the edit is refused as a conflict.
func (e Editor) SetNote(ctx context.Context, base uint64, selector, note string) (publish.Result, error) {
	version, err := e.Node.Publisher.Version(ctx, base)
	if err != nil {
		return publish.Result{}, err
	}
	settings := version.Settings.Clone()
	class, route, err := Find(settings, selector)
	if err != nil {
		return publish.Result{}, err
	}
	routes := settings[routesOf(class)].List
	at := slices.Index(routes, route.String())
	route.Note = strings.Join(strings.Fields(note), " ") // A line break would begin another route.
	routes[at] = route.String()
	why := e.Printer.Text("inventory.note.version", locales.Args{"Route": route.Selector()})
	return e.Node.Publisher.Publish(ctx, e.Actor, publish.Edit{Base: base, Settings: settings, Note: why})
}

// Assign saves a draft that adds a route to a class. A class that does not exist is begun in
// observe mode.
func (e Editor) Assign(ctx context.Context, text, class string) (publish.Draft, error) {
	route, problems := policyrecord.ParseRoute(text)
	if problems = append(problems, policyrecord.CheckClassName(class)...); problems != nil {
		return publish.Draft{}, problems
	}
	live := e.Node.Publisher.Live()
	settings := live.Settings.Clone()
	if live.Policy.Classes[class] == nil {
		settings["classes."+class+".mode"] = policyrecord.Value{Text: string(policyrecord.Observe)}
	}
	if problems := settings.Set(routesOf(class), settings[routesOf(class)].String()+"\n"+route.String()); problems != nil {
		return publish.Draft{}, problems
	}
	why := e.Printer.Text("inventory.assign.draft", locales.Args{"Route": route.Selector(), "Class": class})
	return e.Node.Publisher.SaveDraft(ctx, e.Actor, publish.Draft{Base: live.Number, Settings: settings, Note: why})
}

// Imported is what came of an OpenAPI document.
type Imported struct {
	*inventory.Proposal
	// Draft has no ID if there was nothing to add.
	Draft publish.Draft
}

// Import saves a draft with the operations of a document that the live policy does not route.
func (e Editor) Import(ctx context.Context, data []byte) (imported Imported, err error) {
	document, problems := inventory.Read(data)
	if problems != nil {
		return imported, problems
	}
	live := e.Node.Publisher.Live()
	if imported.Proposal, problems = document.Propose(live.Policy, e.Printer.Text); problems != nil || imported.Added == 0 {
		return imported, problems.Err()
	}
	// The cautions go with the draft, to whoever reviews it.
	why := e.Printer.Text("inventory.upload.draft", locales.Args{"Title": document.Title})
	for _, caution := range imported.Cautions {
		why += " " + e.Printer.Text("inventory.upload."+caution.Code, nil)
	}
	imported.Draft, err = e.Node.Publisher.SaveDraft(ctx, e.Actor, publish.Draft{Base: live.Number, Settings: imported.Policy.Settings, Note: why})
	return imported, err
}
