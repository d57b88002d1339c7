package console

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
	"github.com/falaj-gateway/falaj/web/internal/operations"
)

const inventoryPolicy = `deployment: {upstream: "http://127.0.0.1:9000"}
classes:
  reads:
    routes: ["GET /items/{id}", {match: GET /items, weight: 2, note: "<b>Scans</b> the table."}]
    limits: {tenant: {rate: 2/min}}
  imports:
    routes: [POST /imports]
    bounds: {records: {max: 500}}
    weigh: {by: records, per: 100}
  default: {limits: {tenant: {rate: 100/min}}}
`

func shopDocument() string {
	return string(must(os.ReadFile("../../../policyrecord/inventory/testdata/shop.yaml")))
}

func (c *client) uploadOpenAPI(document string) reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(io.WriteString(must(form.CreateFormFile("file", "openapi.yaml")), document))
	must(0, form.Close())
	response := must(c.http.Post(c.site.URL+"/policy/inventory/openapi", form.FormDataContentType(), &body))
	defer func() { _ = response.Body.Close() }()
	return reply{c.site.t, "an upload", response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}.lacks(locales.MissingMark)
}

func TestInventoryShowsTrafficAndOnlyAdminsEdit(t *testing.T) {
	s := newSiteWith(t, inventoryPolicy)
	s.History.Routed(s.clock.Now(), &enforce.Decision{Class: "an-earlier-class", Route: "GET /items"}, 42*time.Millisecond)
	s.Call(s.AddTenant("acme", ""), "GET", "/users/1234")
	reader := s.as("analyst", support)
	reader.get("/policy/inventory").is(200, "3 operations", "&lt;b&gt;Scans", "44 ms", "After reading the body", "GET /users/{id}").
		lacks("Put in a class", "Add a note", "Add from OpenAPI")
	reader.get("/policy/inventory?q=scans").is(200, "1 operation").lacks("POST /imports")
	reader.get("/policy/inventory?q=SC%C3%81NS").is(200, "1 operation")
	reader.get("/policy/inventory?q=nothing").is(200, "No operation matches")
	reader.uploadOpenAPI(shopDocument()).is(http.StatusForbidden)
}

func TestInventoryNoteKeepsOthersEditsAndItsOwnInput(t *testing.T) {
	s := newSiteWith(t, inventoryPolicy)
	c := s.as("operator", admin)
	base := c.get("/policy/inventory/note?route=GET+/items").is(200, "Scans").find(`name="base" value="(\d+)"`)
	save := func(note string) reply {
		return c.post("/policy/inventory/note", "route", "GET /items", "base", base, "note", note)
	}
	s.Set("classes.reads.limits.tenant.rate", "9/min")
	save(strings.Repeat("long ", 200)).is(http.StatusUnprocessableEntity, "long long")
	save("Joins three\r\ntables.").is(http.StatusSeeOther)
	save("A stale edit.").is(http.StatusConflict, "A stale edit.")
	live := s.Publisher.Live()
	if got := live.Policy.Classes["reads"].Routes[1]; got != (policyrecord.Route{Match: "GET /items", Weight: 2, Note: "Joins three tables."}) ||
		live.Settings["classes.reads.limits.tenant.rate"].Text != "9/min" || live.Actor.Name != "operator" {
		t.Errorf("got %+v in %v", got, live.Version)
	}
}

func TestInventoryUploadOnlyMakesADraft(t *testing.T) {
	s := newSiteWith(t, inventoryPolicy)
	c := s.as("operator", admin)
	c.uploadOpenAPI("openapi: 3.0.0\npaths: {\n").is(http.StatusUnprocessableEntity, "ine 2", "not valid YAML")
	c.uploadOpenAPI("<html>").is(http.StatusUnprocessableEntity, "HTML or XML")
	c.uploadOpenAPI(shopDocument()).is(200, "9 routes are ready", "reads-2", "classes that only observe", "anyone can call", "/policy/drafts/1")
	c.get("/policy/drafts/1").is(200, "They leave the enforced class")
	c.post("/policy/inventory/route", "route", "/a/:id", "class", "two words").is(http.StatusUnprocessableEntity, "{id}", "two words")
	if live := s.Publisher.Live().Number; live != 1 {
		t.Errorf("version %d is live", live)
	}
}

func TestInventoryInABrowser(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, printer *locales.Printer) {
		b.Visit(s.signInURL("operator", admin, "/policy/inventory/openapi"))
		browsertest.Eval[bool](b, `((chosen) => {
			chosen.items.add(new File([`+strconv.Quote(shopDocument())+`], "openapi.yaml"));
			return !!(document.querySelector("[name=file]").files = chosen.files);
		})(new DataTransfer())`)
		b.Follow(mainButton)
		b.Check("inventory-imported")
		b.Follow(`main a[href="/policy/drafts/1"]`)
		b.Follow(`[value=publish]`)

		key := s.AddTenant("acme", "")
		s.Call(key, "GET", "/v2/suppliers/1234")
		for i := range 1500 {
			s.History.Routed(s.clock.Now(), &enforce.Decision{Class: "lists-100", Route: "GET /v2/orders"}, time.Duration(i)*time.Millisecond)
		}
		b.Follow(`.tabs a[href="/policy/inventory"]`)
		b.Check("inventory")

		b.Follow(`a[href*="note?route=GET+%2Fhealth"]`)
		b.Fill("[name=note]", "تفحص قاعدة البيانات.")
		b.Follow(mainButton)
		s.shows(b, "main table", "تفحص قاعدة البيانات.")

		b.Follow("#unrouted .button")
		b.Fill("[name=class]", "suppliers")
		b.Follow(mainButton)
		s.shows(b, "main", "GET /v2/suppliers/{id}")
		b.Follow(`[value=publish]`)
		b.Visit(s.URL + "/policy/inventory")
		s.shows(b, "#unrouted", printer.Text("inventory.unrouted.none", nil))
	})
}

func BenchmarkInventoryOf2000Operations(b *testing.B) {
	var routes strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&routes, "GET /things%d/{id} note=Returns a page of up to 100.\n", i)
	}
	rig := nodetest.Open(b, inventoryPolicy)
	rig.Set("classes.reads.routes", routes.String())
	for _, stated := range rig.Publisher.Live().Policy.Classes["reads"].Routes {
		for hour := range time.Duration(24) {
			rig.History.Routed(rig.Time.Now().Add(-hour*time.Hour), &enforce.Decision{Class: "reads", Route: stated.Match}, time.Second)
		}
	}
	rig.History.Unrouted("GET", "/users")
	for b.Loop() {
		must(operations.List(b.Context(), rig.Node, operations.Query{Search: "page", Order: operations.ByLatency}))
		must(operations.ListUnrouted(b.Context(), rig.Node))
	}
}
