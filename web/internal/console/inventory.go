package console

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/inventory"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/operations"
)

func (c *console) inventoryRoutes() []route {
	upload := post(page.InventoryURL+"/openapi", admin, c.uploadOpenAPI)
	upload.maxBodyBytes += inventory.MaxJSONBytes
	return []route{
		get(page.InventoryURL, support, c.showInventory),
		get(page.InventoryURL+"/note", admin, c.showOperationNote),
		post(page.InventoryURL+"/note", admin, c.saveOperationNote),
		get(page.InventoryURL+"/route", admin, func(v *visit) error { return v.render(http.StatusOK, c.assignPage(v.form())) }),
		post(page.InventoryURL+"/route", admin, c.assignOperation),
		get(page.InventoryURL+"/openapi", admin, func(v *visit) error { return v.render(http.StatusOK, page.InventoryUpload(ui.Form{})) }),
		upload,
	}
}

// inventoryListedUnrouted is how many of the most called paths with no route the page lists.
const inventoryListedUnrouted = 25

func (c *console) showInventory(v *visit) error {
	filter := v.form()
	listing, err := operations.List(v.ctx, c.Node, operations.Query{
		Search: filter.Values.Get("q"), Order: operations.Order(filter.Values.Get("order")), PageRequest: v.pageRequest(),
	})
	if err != nil {
		return err
	}
	data := page.InventoryData{Total: int64(listing.Total), Since: listing.Since, Filter: filter, Pages: v.pages(listing.Next)}
	for _, operation := range listing.Items {
		data.Operations = append(data.Operations, page.InventoryOperation(operation))
	}
	unrouted, err := operations.ListUnrouted(v.ctx, c.Node)
	if err != nil {
		return err
	}
	for _, called := range unrouted[:min(len(unrouted), inventoryListedUnrouted)] {
		data.Unrouted = append(data.Unrouted, page.InventoryUnrouted(called))
	}
	return v.render(http.StatusOK, page.Inventory(data))
}

func (c *console) inventoryEditor(v *visit) operations.Editor {
	return operations.Editor{Node: c.Node, Actor: v.actor(), Printer: v.printer}
}

// refuseInventory is refuse for an error that may be a policy's problems, each beside its field.
func (v *visit) refuseInventory(err error, fieldOf func(policyrecord.Problem) string, show func(ui.Form) templ.Component) error {
	problems, invalid := errors.AsType[policyrecord.Problems](err)
	if !invalid {
		return v.refuse(err, nil, show)
	}
	form := v.form()
	for _, problem := range problems {
		field := fieldOf(problem)
		problem.Path = ""
		form.Fail(field, phrase.Problems(v.printer, policyrecord.Problems{problem})[0])
	}
	return v.render(http.StatusUnprocessableEntity, show(form))
}

func (c *console) showOperationNote(v *visit) error {
	live := c.Publisher.Live()
	_, found, err := operations.Find(live.Settings, v.query().Get("route"))
	if err != nil {
		return err
	}
	values := url.Values{"route": {found.Selector()}, "note": {found.Note}, "base": {strconv.FormatUint(live.Number, 10)}}
	return v.render(http.StatusOK, page.InventoryNote(ui.Form{Values: values}))
}

func (c *console) saveOperationNote(v *visit) error {
	typed := v.form().Values
	base, err := policyNumber(typed.Get("base"))
	if err != nil {
		return err
	}
	result, err := c.inventoryEditor(v).SetNote(v.ctx, base, typed.Get("route"), typed.Get("note"))
	if err != nil {
		return v.refuseInventory(err, func(policyrecord.Problem) string { return "note" }, page.InventoryNote)
	}
	return v.published(withQuery(page.InventoryURL, url.Values{"q": {typed.Get("route")}}), result)
}

func (c *console) assignPage(form ui.Form) templ.Component {
	return page.InventoryAssign(form, c.Publisher.Live().Policy.ClassNames())
}

func (c *console) assignOperation(v *visit) error {
	typed := v.form().Values
	draft, err := c.inventoryEditor(v).Assign(v.ctx, typed.Get("route"), locales.Typed(typed.Get("class")))
	if err != nil {
		return v.refuseInventory(err, func(problem policyrecord.Problem) string {
			if problem.Path == "" || strings.HasSuffix(problem.Path, ".routes") {
				return "route"
			}
			return "class"
		}, c.assignPage)
	}
	return v.draftSaved(draft.ID)
}

func (c *console) uploadOpenAPI(v *visit) error {
	_, data, _ := v.upload("file") // No file reads as an empty one, whose message asks for a document.
	imported, err := c.inventoryEditor(v).Import(v.ctx, data)
	if err != nil {
		return v.refuseInventory(err, func(policyrecord.Problem) string { return "file" }, page.InventoryUpload)
	}
	return v.render(http.StatusOK, page.InventoryImported(imported.Proposal, imported.Draft.ID))
}
