package console

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

func TestOnlyAnAdminDownloadsABackup(t *testing.T) {
	s := newSite(t)
	s.as("analyst", support).post("/backup").is(http.StatusForbidden)
	owner := s.as("owner", admin)
	owner.get("/backup").is(http.StatusOK, "No backup has been taken", "--data DIR").lacks("restore needs")

	other := must(s.Stores.Backup(t.Context(), operator))
	owner.post("/backup").is(http.StatusConflict, "Another backup")
	other.Close()

	file := owner.post("/backup").is(http.StatusOK)
	about, err := store.Verify(strings.NewReader(file.body))
	if err != nil || about.Entries["records"] == 0 || !strings.HasPrefix(file.header.Get("Content-Disposition"), "attachment") {
		t.Fatalf("the download is %+v, %v, with headers %v", about, err, file.header)
	}
	owner.get("/backup").is(http.StatusOK, "Backup taken", "owner")
}

func TestBrowserBackup(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		restored := restore.New("falaj.backup", s.clock.Now().Add(-9*time.Hour), s.clock.Now().Add(-time.Hour))
		s.NoteRestore(restored)
		b.Visit(s.signInURL("owner", admin, "/backup"))
		// The form's own post, fetched, so that the browser saves no file.
		start := browsertest.Eval[string](b, `fetch(document.querySelector("main form[action='/backup']").action, {method: "POST"}).then(r => r.text()).then(t => t.slice(0, 12))`)
		if start != "falaj backup" {
			s.t.Fatalf("the download begins with %q", start)
		}
		b.Visit(s.URL + "/backup")
		s.shows(b, "main table", p.Text("audit.backup_taken", nil))
		s.shows(b, "#banners", p.DateTime(restored.From.In(s.Gate.Live().Policy.Deployment.Zone)))
		s.shows(b, "main .card", p.Text("restore.lost.ledger", nil))
		b.Check("backup")
	})
}

func TestARestoreIsABannerUntilAnAdminAcknowledgesIt(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "free")
	restored := restore.New("falaj.backup", s.clock.Now().Add(-9*time.Hour), s.clock.Now().Add(-time.Hour))
	s.NoteRestore(restored)
	const banner, gap = "New paid operations are paused", "were lost when a backup was restored"
	analyst, owner := s.as("analyst", support), s.as("owner", admin)
	analyst.get("/tenants").is(http.StatusOK, banner).lacks("Review the restore")
	owner.get("/tenants").is(http.StatusOK, banner, "Review the restore")
	analyst.post("/backup/restores/" + restored.ID).is(http.StatusForbidden)
	owner.post("/backup/restores/rst_other").is(http.StatusNotFound)
	owner.post("/backup/restores/" + restored.ID).goesTo("/backup")
	owner.get("/backup").is(http.StatusOK, "Restore acknowledged", gap).lacks(banner)
	analyst.get("/usage").is(http.StatusOK, gap).lacks(banner)
	analyst.get("/tenants/acme/usage").is(http.StatusOK, gap)
	analyst.get("/usage.csv").is(http.StatusOK, "gap,,,,2027-01-02T05:05:00+03:00,2027-01-02T13:05:00+03:00")
	analyst.get("/usage?month=2026-12").is(http.StatusOK).lacks(gap)
}
