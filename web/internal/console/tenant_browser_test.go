package console

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

// fillAfternoon plays a few hours of three tenants' traffic, and returns the key of noor.
func (s *site) fillAfternoon() string {
	s.Set("classes.reports.mode", "observe", "classes.reads.limits.user.rate", "120/min")
	noor, gulf := s.namedTenant("noor", "مؤسسة النور للتجارة", "pro"), s.namedTenant("gulf-cargo", "Gulf Cargo LLC", "free")
	trial := s.namedTenant("trial-7", "", "")
	random, answer := rand.New(rand.NewPCG(1, 2)), s.Upstream
	for step := range 16 {
		s.clock.Advance(time.Duration(max(2, 20-2*step))*time.Minute + 7*time.Second)
		s.readItems(noor, 20+random.IntN(45))
		s.clock.Advance(9 * time.Second)
		s.readItems(gulf, random.IntN(9))
		s.readItems("", step%7/6*3)
		for range step % 4 * 5 {
			s.Call(trial, http.MethodPost, "/v1/reports")
		}
		s.Upstream = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }
		s.readItems(noor, step%5/4*6)
		s.Upstream = answer
	}
	s.readItems(noor, 41)
	return noor
}

func TestBrowserOverviewAndRejections(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		noor := s.fillAfternoon()
		b.Visit(s.signInURL("support", support, "/"))
		s.DiskFails.Store(true)
		s.readItems(noor, 20)
		b.WaitText("#overview", p.Text("overview.outage.fallback", nil))
		b.Check("overview")
		s.DiskFails.Store(false)

		b.Follow(`.ranking a[href*="code=unauthenticated"]`)
		s.shows(b, ".card > .table tbody tr", p.Text("rejections.unverified", nil))
		b.Follow(`.filters a`)
		b.Check("rejections")
		b.Scripts(false)
		b.Fill("[name=tenant]", "النور")
		b.Fill("[name=kind]", "late")
		b.Fill("[name=from]", "١٤:٠٠")
		b.Follow(".filters button")
		b.Follow(`main a[href$="tenant=noor"]:not(.button)`)
		s.shows(b, ".card > .table tbody tr", p.Text("reason.upstream_rate_limited", nil))
		b.Scripts(true)
		file := browsertest.Eval[string](b, `fetch(document.querySelector('[href^="/rejections.csv"]').href).then((r) => r.text())`)
		if strings.Count(file, "مؤسسة النور للتجارة") != 3 || strings.Contains(file, ",refused,") {
			s.t.Errorf("the export is %s", file)
		}
		b.Follow(".card > .table tbody a")
		b.Check("tenant")
		b.Follow(`.tabs a[href$="/history"]`)
		s.shows(b, ".card > .table tbody tr", p.Text("reason.rate_limited", nil))
	})
}

func TestBrowserTenants(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.namedTenant("gulf-cargo", "Gulf Cargo LLC", "free")
		b.Visit(s.signInURL("admin", admin, "/tenants"))
		b.Scripts(false)
		b.Follow(".page-header .primary")
		b.Fill("[name=id]", "..")
		b.Fill("[name=name]", "مستشفى الأمل")
		b.Follow(mainButton)
		b.Fill("#field--name", "تطبيق الجوال")
		b.Scripts(true)
		b.Follow(mainButton)
		key := b.Text(".secret code")
		b.Check("tenant-new-key")
		b.Follow("main > .row a")
		b.Click("tbody button:not(.danger)")
		b.Follow(":popover-open .primary")
		b.Follow("main > .row a")
		b.Click("summary")
		b.Fill("[name=secret]", "sk_live_from_before")
		b.Follow(`[action$="/import"] button`)
		b.Click("tbody button.danger")
		b.Follow(":popover-open .primary")
		s.readItems(key, 5)
		b.Check("tenant-keys")

		b.Follow(`.tabs a[href$="/overrides"]`)
		b.Follow(".filters button")
		b.Fill(`[name="limits.tenant.rate"]`, "٦٠")
		b.Fill("[name=reason]", "حملة رمضان")
		b.Fill("[name=expires]", "7 days")
		b.WaitText(".echo", "60")
		b.Check("tenant-override")
		b.Follow("main form .primary")
		b.Check("tenant-overrides")
		b.Follow(".tabs a")
		b.Click(`#standing [popovertarget]`)
		b.Follow(":popover-open .primary")
		if got := s.readItems(key, 61); got != 60 {
			s.t.Errorf("after an override and a reset, %d requests were admitted", got)
		}

		b.Follow(`.tabs a[href$="/settings"]`)
		b.Fill("[name=plan]", "pro")
		b.Follow(mainButton)
		b.Click("button.danger")
		b.Fill(":popover-open [name=reason]", "فاتورة متأخرة")
		b.Follow(":popover-open .primary")
		b.Check("tenant-settings")
		b.Follow(`.tabs a[href$="/audit"]`)
		s.shows(b, "tbody tr", "فاتورة متأخرة")
		b.Follow(".back")
		b.Check("tenants")
		b.Fill("[name=q]", "مستشفي")
		b.Follow(".filters button")
		s.shows(b, "tbody", p.Text("tenants.suspended", nil))
	})
}
