package console

import (
	"bytes"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const (
	customersFile = "\ufeffقائمة العملاء;;;;\r\nالمعرّف;الاسم;الباقة;المفتاح;البريد\r\n" +
		"amal;مستشفى الأمل;Pro;secret-amal-1;\r\n" +
		"gulf-cargo;Gulf Cargo <LLC>;pro;secret-gulf-1;\r\n" +
		"amal;;;secret-amal-2;\r\n" +
		"noor;;free;;\r\n"
	faultyFile = "id,name,plan,key\n1.23E+15,مستشفى الأمل,pro,secret-amal-1\namal,,gold,secret-amal-2\ngulf-cargo,Gulf Cargo, LLC,pro,secret-gulf-1\nnoor,,,secret-amal-2\n"
)

func (c *client) uploadTenants(file string) reply {
	t := c.site.t
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(io.WriteString(must(form.CreateFormFile("file", "customers.csv")), file))
	_ = form.Close() // It writes to memory.
	response, err := c.http.Post(c.site.URL+"/import", form.FormDataContentType(), &body)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	return reply{t, "an upload", response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}.lacks("secret-", locales.MissingMark)
}

func (c *client) previewTenants(file string) string {
	c.site.t.Helper()
	return c.uploadTenants(file).is(http.StatusSeeOther).header.Get("Location")
}

func TestImportIsPreviewedThenConfirmed(t *testing.T) {
	s := newSite(t)
	s.namedTenant("noor", "مؤسسة النور للتجارة", "pro")
	c := s.as("admin", admin)
	c.post("/import").is(http.StatusUnprocessableEntity, "Choose a file")
	c.uploadTenants(faultyFile).is(http.StatusUnprocessableEntity, "has 4 problems", "Format the column as Text", "Row 3 gives this key")
	c.uploadTenants("PK\x03\x04").is(http.StatusUnprocessableEntity, "Whole file", ".xlsx")

	preview := c.previewTenants(customersFile)
	c.get(preview).is(http.StatusOK, "4 rows were read", "Gulf Cargo &lt;LLC&gt;", "البريد", "until 1 Feb").lacks("secret-")
	s.as("other", admin).post(preview).is(http.StatusGone, "Upload the file again")
	if s.Tenants.Len() != 1 {
		t.Fatal("tenants were added before the import was confirmed")
	}
	c.post(preview).goesTo("/tenants")
	c.get("/tenants").is(http.StatusOK, "New tenants: 2. Changed: 1. Keys added: 3. Downgrades scheduled: 1.")
	if got := s.Call("secret-amal-2", http.MethodGet, "/v1/items/1").Code; got != http.StatusOK {
		t.Errorf("an imported key gets %d", got)
	}
	c.post(preview).is(http.StatusGone)
	c.get(c.previewTenants(customersFile)).is(http.StatusOK, "nothing to import").lacks("action-bar")
}

func TestImportIsCheckedAgainAndDoesNotWaitForEver(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	preview := c.previewTenants(customersFile)
	s.AddTenant("first", "")
	must(s.Tenants.ImportKey(t.Context(), nodetest.Actor(), "first", tenant.KeySpec{}, must(tenant.DigestOf("secret-gulf-1"))))
	c.post(preview).is(http.StatusUnprocessableEntity, "once belonged")
	if s.Tenants.Len() != 1 {
		t.Error("part of a refused file was imported")
	}
	var newest string
	for range maxWaitingImports {
		newest = c.previewTenants("id\nacme")
	}
	c.get(preview).is(http.StatusGone)
	c.get(newest).is(http.StatusOK)
	s.clock.Advance(importWait)
	c.post(newest).is(http.StatusGone)
}

func TestBrowserImport(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.namedTenant("noor", "مؤسسة النور للتجارة", "pro")
		s.namedTenant("gulf-cargo", "Gulf Cargo", "free")
		upload := func(file string) {
			b.Scripts(false)
			browsertest.Eval[bool](b, `((chosen) => {
				chosen.items.add(new File([`+string(must(json.Marshal(file)))+`], "customers.csv"));
				return !!(document.querySelector("[type=file]").files = chosen.files);
			})(new DataTransfer())`)
			b.Follow(mainButton)
			b.Scripts(true)
		}
		b.Visit(s.signInURL("admin", admin, "/tenants"))
		b.Follow(`.page-header [href="/import"]`)
		upload(faultyFile)
		s.shows(b, "tbody", p.Text("error.import_scientific", nil))
		b.Check("import-problems")
		upload(customersFile)
		b.Check("import-preview")
		b.Scripts(false)
		b.Follow(".action-bar .primary")
		s.shows(b, "tbody", "مستشفى الأمل")
	})
}
