package api

import (
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/inventory"
	"github.com/falaj-gateway/falaj/web/internal/operations"
)

func (a *api) inventoryCalls() {
	answer(a, operation("GET /policy/inventory", support, "list-inventory", "The live policy's operations, with their traffic"), a.listInventory)
	answer(a, operation("GET /policy/inventory/unrouted", support, "list-unrouted", "What is being called and has no route"), a.listUnrouted)
	register(a, operation("PUT /policy/inventory/note", admin, "put-operation-note", "Publish the note on an operation's expensive work"), a.putOperationNote)
	answer(a, creating(operation("POST /policy/inventory/routes", admin, "draft-route", "Save a draft that puts a route in a class")), a.draftRoute)
	upload := operation("POST /policy/inventory/openapi", admin, "draft-openapi", "Save a draft with the operations of an OpenAPI document that have no route")
	upload.RequestBody = &huma.RequestBody{Description: "An OpenAPI 2 or 3 document.", Content: fileContent()}
	upload.SkipValidateBody, upload.MaxBodyBytes = true, inventory.MaxJSONBytes+maxBodyBytes
	answer(a, upload, a.draftOpenAPI)
}

type inventoryView struct {
	Items []inventoryOperationView `json:"items" nullable:"false"`
	Next  *string                  `json:"next" doc:"The cursor of the next page; null on the last."`
	Total int                      `json:"total" doc:"The operations on all pages."`
	Since time.Time                `json:"since" doc:"When the figures begin: the first hour of the last day that had a request."`
}

type inventoryOperationView struct {
	Route     string  `json:"route" doc:"The pattern, with its host and credential if it names them."`
	Class     string  `json:"class"`
	Weight    int64   `json:"weight"`
	Note      string  `json:"note"`
	RefusedAt string  `json:"refused_at" enum:"headers,body,upstream,never" doc:"The earliest point by which its class has judged a request."`
	Exception string  `json:"exception,omitempty" enum:"sooner,chunked,shared" doc:"Requests that are refused at another point."`
	Admitted  int64   `json:"admitted"`
	Refused   int64   `json:"refused"`
	P50       float64 `json:"p50_ms,omitempty" doc:"An estimate, absent if nothing was admitted."`
	P95       float64 `json:"p95_ms,omitempty"`
}

func (a *api) listInventory(c *call, in *struct {
	Paging
	Search string `query:"q" doc:"Words of the route, class or note."`
	Order  string `query:"order" enum:"path,traffic,refused,latency" doc:"By default path. The others put the highest first."`
}) (inventoryView, error) {
	listing, err := operations.List(c, a.Node, operations.Query{Search: in.Search, Order: operations.Order(in.Order), PageRequest: in.request()})
	page := listOf(listing.Items, listing.Next, func(o operations.Operation) inventoryOperationView {
		return inventoryOperationView{
			Route: o.Selector(), Class: o.Class.Name, Weight: o.Weight, Note: o.Note,
			RefusedAt: string(o.Refusal.Point), Exception: string(o.Refusal.Exception), Admitted: o.Admitted, Refused: o.Refused,
			P50: float64(o.P50.Microseconds()) / 1000, P95: float64(o.P95.Microseconds()) / 1000,
		}
	})
	return inventoryView{page.Items, page.Next, listing.Total, listing.Since}, err
}

type unroutedView struct {
	Route string `json:"route" doc:"A pattern guessed from the paths."`
	Calls int64  `json:"calls" doc:"Over every replica, each since its start. Those of a process that has stopped count for a day more."`
}

func (a *api) listUnrouted(c *call, _ *struct{}) (list[unroutedView], error) {
	unrouted, err := operations.ListUnrouted(c, a.Node)
	return listOf(unrouted, "", func(called operations.Unrouted) unroutedView { return unroutedView(called) }), err
}

func (a *api) inventoryEditor(c *call) operations.Editor {
	return operations.Editor{Node: a.Node, Actor: c.actor(), Printer: c.printer}
}

type operationNote struct {
	Route string `json:"route" doc:"As the inventory lists it."`
	Note  string `json:"note" doc:"Empty to remove it."`
}

func (a *api) putOperationNote(c *call, in *struct{ Body operationNote }) (*publicationOutput, error) {
	result, err := a.inventoryEditor(c).SetNote(c, a.Publisher.Live().Number, in.Body.Route, in.Body.Note)
	return a.published(c, result, false, err)
}

type newRoute struct {
	Route string `json:"route"`
	Class string `json:"class" doc:"One that does not exist is begun in observe mode."`
}

func (a *api) draftRoute(c *call, in *struct{ Body newRoute }) (draftView, error) {
	draft, err := a.inventoryEditor(c).Assign(c, in.Body.Route, in.Body.Class)
	if err != nil {
		return draftView{}, err
	}
	return a.viewWholeDraft(c, draft)
}

type proposalView struct {
	Draft    draftView           `json:"draft,omitzero" doc:"Absent if there was nothing to add."`
	Added    int                 `json:"added" doc:"The routes that the draft adds."`
	Routed   int                 `json:"already_routed"`
	Classes  []proposedClassView `json:"classes" nullable:"false"`
	Cautions []fault             `json:"cautions" nullable:"false" doc:"What publishing the draft would loosen."`
	Remarks  []fault             `json:"remarks" nullable:"false" doc:"Where the routes differ from the document. The path of one is its operation."`
}

type proposedClassView struct {
	Name   string `json:"name"`
	Routes int    `json:"routes_added"`
	New    bool   `json:"new"`
}

func (a *api) draftOpenAPI(c *call, in *struct {
	RawBody []byte `contentType:"application/yaml"`
}) (proposalView, error) {
	imported, err := a.inventoryEditor(c).Import(c, in.RawBody)
	if _, invalid := errors.AsType[policyrecord.Problems](err); invalid {
		refused := c.problemOf(err)
		refused.Code, refused.Detail = "openapi_invalid", c.text("error.openapi_invalid", nil)
		return proposalView{}, refused
	} else if err != nil {
		return proposalView{}, err
	}
	view := proposalView{
		Added: imported.Added, Routed: imported.Routed, Cautions: each(imported.Cautions, c.viewWarning), Remarks: each(imported.Remarks, c.viewWarning),
		Classes: each(imported.Classes, func(class inventory.Proposed) proposedClassView {
			return proposedClassView{class.Name, class.Routes, class.New}
		}),
	}
	if imported.Draft.ID != 0 {
		view.Draft = c.viewDraft(imported.Draft)
	}
	return view, nil
}
