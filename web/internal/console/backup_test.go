package console

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

func TestOnlyAnAdminDownloadsABackup(t *testing.T) {
	s := newSite(t)
	s.as("analyst", support).post("/backup").is(http.StatusForbidden)
	owner := s.as("owner", admin)
	owner.get("/backup").is(http.StatusOK, "No backup has been taken", "--data DIR").lacks("was restored")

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
		restored := store.Restored{At: s.clock.Now().Add(-time.Hour), Backup: store.About{Taken: s.clock.Now().Add(-9 * time.Hour)}}
		if err := s.Records.Update(s.t.Context(), nil, func(tx records.Tx) error { return records.Put(tx, "restored", restored) }); err != nil {
			s.t.Fatal(err)
		}
		b.Visit(s.signInURL("owner", admin, "/backup"))
		// The form's own post, fetched, so that the browser saves no file.
		start := browsertest.Eval[string](b, `fetch(document.querySelector("main form").action, {method: "POST"}).then(r => r.text()).then(t => t.slice(0, 12))`)
		if start != "falaj backup" {
			s.t.Fatalf("the download begins with %q", start)
		}
		b.Visit(s.URL + "/backup")
		s.shows(b, "main table", p.Text("audit.backup_taken", nil))
		s.shows(b, "main .notice.warning", p.DateTime(restored.Backup.Taken.In(s.Gate.Live().Policy.Deployment.Zone)))
		b.Check("backup")
	})
}
