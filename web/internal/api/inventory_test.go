package api_test

import (
	"strings"
	"testing"
)

const itemsDocument = `openapi: 3.0.3
info: {title: Items}
paths:
  /items: {get: {}}
  /orders:
    get:
      parameters: [{name: limit, in: query, schema: {maximum: 50}}]
  /orders/{id}.json: {delete: {}}
`

func TestInventoryFromADocumentToItsTraffic(t *testing.T) {
	r := newRig(t)
	r.call("POST /policy/inventory/openapi", itemsDocument).want(200, "added", "2", "already_routed", "1", "draft.id", "1",
		"classes.0.name", "lists-50", "remarks.0.code", "openapi.widened", "remarks.0.path", "DELETE /orders/{id}.json")
	r.call("GET /policy/inventory", "").want(200, "total", "2")
	r.call("POST /policy/drafts/1/publish", `{"revision": 1}`).want(200)
	r.call("POST /policy/inventory/openapi", itemsDocument).want(200, "added", "0", "draft", "null")

	for _, status := range []int{200, 200, 429} {
		r.read(acmeKey).want(status)
	}
	r.send(r.Node.GatewayURL, "GET /orders?limit=51", "", "X-API-Key", acmeKey).want(200)
	first := r.call("GET /policy/inventory?order=traffic&limit=1", "").want(200, "total", "4", "since", "2027-01-04T11:00:00Z",
		"items.0.route", "GET /items", "items.0.admitted", "2", "items.0.refused", "1", "items.0.refused_at", "headers")
	r.call("GET /policy/inventory?order=traffic&limit=1&cursor="+first.get("next"), "").want(200,
		"items.0.class", "lists-50", "items.0.note", "Returns a page of up to 50.", "items.0.refused_at", "never", "items.0.exception", "shared")
	r.call("GET /policy/inventory?cursor=x", "").want(422, "code", "inventory_cursor")

	r.call("POST /policy/inventory/openapi", "{\n\"openapi\": 3,,}").want(422, "code", "openapi_invalid", "problems.0.line", "2")
	r.call("POST /policy/inventory/openapi", itemsDocument+strings.Repeat("# A document may be larger than a policy.\n", 30_000)).want(200)
}

func TestInventoryNotesAndUnroutedTraffic(t *testing.T) {
	r := newRig(t)
	r.call("PUT /policy/inventory/note", `{"route": "post /Reports/", "note": "يفحص كل الأصناف\nGET /x weight=9"}`).want(200, "version", "2")
	r.call("GET /policy/inventory?q=%D8%A7%D9%84%D8%A7%D8%B5%D9%86%D8%A7%D9%81+REPORTS", "").want(200, "total", "1",
		"items.0.note", "يفحص كل الأصناف GET /x weight=9", "items.0.weight", "1")
	r.call("PUT /policy/inventory/note", `{"route": "GET /none", "note": ""}`).want(404, "code", "no_such_route")

	r.send(r.Node.GatewayURL, "GET /users/1234", "", "X-API-Key", acmeKey).want(200)
	r.call("GET /policy/inventory/unrouted", "").want(200, "items.0.route", "GET /users/{id}", "items.0.calls", "1")
	r.call("POST /policy/inventory/routes", `{"route": "GET /items", "class": "people"}`).want(422, "problems.0.code", "duplicate_route")
	r.call("POST /policy/inventory/routes", `{"route": "GET /users/{id}", "class": "people"}`).want(201, "policy.classes.people.mode", "observe")
	r.call("POST /policy/drafts/1/publish", `{"revision": 1}`).want(200)
	r.call("GET /policy/inventory/unrouted", "").want(200, "items.#", "0")
}
