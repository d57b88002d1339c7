package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/release"
)

const releasedPolicy = `
deployment: {name: sa-riyadh, upstream: "http://127.0.0.1:9000"}
classes:
  reads: {routes: [GET /items], limits: {tenant: {rate: 5/min}}, evidence: {supports: 9/s}}
`

func TestAnAdminMakesAReleaseThatSupportExports(t *testing.T) {
	s := newSiteWith(t, releasedPolicy)
	owner, analyst := s.as("owner", admin), s.as("analyst", support)
	analyst.get("/releases").is(http.StatusOK, "No release has been made", "BEGIN PUBLIC KEY").lacks("Make the release")
	analyst.post("/releases", "name", "a", "version", "1").is(http.StatusForbidden)
	owner.post("/releases", "name", "a", "note", "Typed at length", "version", "7").is(http.StatusConflict, "is live now", "Typed at length")
	owner.post("/releases", "name", "إصدار يناير", "version", "1").goesTo("/releases/1")
	owner.post("/releases", "name", "اصدار يناير", "version", "1").is(http.StatusConflict, "already a release")

	analyst.get("/releases/1").is(http.StatusOK, "إصدار يناير", "This policy passed the acceptance suite")
	analyst.get("/releases/2").is(http.StatusNotFound)
	analyst.get("/releases/1/report/fr").is(http.StatusNotFound)
	analyst.get("/audit?subject=release").is(http.StatusOK, "Release made", "owner")
	bundle := analyst.get("/releases/1/bundle.zip").is(http.StatusOK).body
	if v := must(evidence.VerifyZip(strings.NewReader(bundle), int64(len(bundle)), must(release.Of(s.Node).PublicKey(t.Context())))); !v.Intact {
		t.Errorf("the download is %+v", v)
	}
}

func TestBrowserReleases(t *testing.T) {
	s, b := newSiteWith(t, releasedPolicy), browsertest.Start(t)
	b.Visit(s.signInURL("owner", admin, "/releases"))
	b.Fill("[name=name]", "جاهزية رمضان 2027")
	b.Follow(mainButton)
	for _, language := range locales.Languages() {
		b.Visit(s.URL + "/releases?lang=" + string(language))
		b.Check("releases")
		b.Follow("tbody a")
		b.Check("release")
		b.Follow(`a[href$="/report/` + string(language) + `"]`)
		b.Check("report")
		// Its style and font passed the security policy, and it asked for nothing.
		if !browsertest.Eval[bool](b, `[...document.fonts].some(f => f.status == "loaded") && !document.scripts.length &&
			performance.getEntriesByType("resource").length == 0`) {
			t.Errorf("the report in %s does not stand alone", language)
		}
	}
}
