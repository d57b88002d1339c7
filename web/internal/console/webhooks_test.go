package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

// awaitDeliveries moves the clock on, by steps and to each retry, until the totals are as wanted.
func (s *site) awaitDeliveries(step time.Duration, want delivery.Counts) {
	s.t.Helper()
	poll, deadline := time.NewTicker(time.Millisecond), time.After(time.Minute)
	defer poll.Stop()
	for must(s.Deliveries.Totals(s.t.Context())).Counts != want {
		select {
		case <-poll.C:
			s.clock.Advance(step)
			for _, to := range must(s.Deliveries.Troubled(s.t.Context(), records.PageRequest{})).Items {
				for _, next := range must(s.Deliveries.Deliveries(s.t.Context(), to.ID, delivery.Waiting, records.PageRequest{Limit: 1})).Items {
					s.clock.Advance(max(0, s.clock.Until(next.At)))
				}
			}
		case <-deadline:
			s.t.Fatalf("the deliveries are %+v, want %+v", must(s.Deliveries.Totals(s.t.Context())), want)
		}
	}
}

// fillWebhooks gives noor a destination with three failed deliveries, which it returns, and
// gulf-cargo one that works.
func (s *site) fillWebhooks() (broken *delivery.Destination, working string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/path-secret" {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	s.t.Cleanup(server.Close)
	ctx := s.t.Context()
	s.namedTenant("noor", "مؤسسة النور للتجارة", "pro")
	s.namedTenant("gulf-cargo", "Gulf Cargo LLC", "free")
	must(s.Deliveries.Allow(ctx, operator, "127.0.0.1", "خادم الاختبار"))
	broken = must(s.Deliveries.Add(ctx, operator, "noor", delivery.Settings{URL: new(server.URL + "/path-secret"), Name: new("نظام الطلبات")}, ""))
	must(s.Deliveries.Add(ctx, operator, "", delivery.Settings{URL: new("mailto:ops@localhost")}, ""))
	for i := range 3 {
		must(s.Deliveries.Hand(ctx, operator, delivery.Message{
			Destination: broken.ID, Reference: fmt.Sprint("order-104", i), Payload: []byte(`{"type": "order.paid", "note": "<b>private</b>"}`),
		}))
	}
	s.awaitDeliveries(time.Second, delivery.Counts{Failed: 3})
	must(s.Deliveries.Hand(ctx, operator, delivery.Message{Tenant: "gulf-cargo", URL: server.URL, Payload: []byte("{}")}))
	s.awaitDeliveries(0, delivery.Counts{Failed: 3, Delivered: 1})
	return broken, server.URL
}

func TestWebhookPagesShowSupportNoSecret(t *testing.T) {
	s := newSite(t)
	s.as("support", support).get("/webhooks").is(200, "No destinations yet", "/api/v1/deliveries")
	broken, _ := s.fillWebhooks()
	desk, boss, base := s.as("support", support), s.as("admin", admin), page.WebhookDestinationURL(broken.ID)
	one := desk.get("/webhooks/failed").is(200, "Answered 502", "order-1040").find(`href="(/webhooks/deliveries/\w+)"`)
	for _, path := range []string{"/webhooks", "/webhooks/networks", "/tenants/noor/webhooks", base, base + "?state=delivered", one, "/audit"} {
		desk.get(path).is(200).lacks("path-secret", "whsec_", "private&lt;", `method="post" action="/webhooks`)
	}
	desk.get("/webhooks?show=troubled").is(200, "نظام الطلبات").lacks("Gulf Cargo")
	desk.get("/tenants/gulf-cargo/webhooks").is(200, "Healthy").lacks("نظام الطلبات")
	boss.get(one).is(200, "&lt;b&gt;private")
	boss.get(base).is(200, "path-secret").lacks("whsec_")
}

func TestWebhookFormsKeepInputAndUndoNothing(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "")
	c := s.as("admin", admin)
	const url = "http://127.0.0.1:9/orders"
	c.post("/webhooks", "url", url, "tenant", "acm").is(404, `value="acm"`, url, `aria-invalid`)
	c.post("/tenants/acme/webhooks", "url", "example", "name", "Orders").is(422, `value="Orders"`, "whole URL")
	base := c.post("/tenants/acme/webhooks", "url", url, "name", "", "pace", "").is(200, "whsec_").find(`href="(/webhooks/destinations/\w+)"`)
	c.post("/webhooks", "url", url, "tenant", "acme").is(409, "already the destination")

	must(s.Deliveries.SetOwnPace(t.Context(), "acme", strings.TrimPrefix(base, page.WebhookDestinationURL("")), "3/s"))
	c.post(base, "name", "Orders", "pace", "10/s", "loaded_pace", "10/s").goesTo(base)
	c.get(base).is(200, "Orders", "3 a second")
	c.post(base, "pace", "10", "loaded_pace", "3/s").is(422, `value="10"`, "a number and a period")
	c.post("/webhooks/networks", "network", "0.0.0.0/0", "note", "all").is(422, `value="all"`, "So wide")
}

func TestBrowserWebhooks(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		broken, working := s.fillWebhooks()
		base := page.WebhookDestinationURL(broken.ID)
		confirm := func(action string) {
			b.Click(`button:has(+ dialog [action*="` + action + `"])`)
			b.Follow(":popover-open .primary")
		}
		b.Visit(s.signInURL("admin", admin, "/webhooks"))
		b.Check("webhooks")
		b.Follow(`.tabs a[href$="/failed"]`)
		b.Check("webhooks-failed")
		b.Follow("tbody a")
		b.Check("webhook-delivery")
		confirm("/discard")
		b.Check("webhook-destination")

		b.Scripts(false)
		b.Fill("[name=url]", working)
		b.Fill("[name=pace]", "٥/ث")
		b.Follow(`[action="` + base + `"] button`)
		b.Follow("tbody button")
		s.awaitDeliveries(time.Second, delivery.Counts{Failed: 1, Delivered: 2})
		confirm(base + "/replay")
		s.shows(b, ".notice", p.Count("webhooks.deliveries_replayed", 1, nil))
		s.awaitDeliveries(time.Second, delivery.Counts{Delivered: 3})
		confirm("/disable")
		b.Follow(".page-header .primary")
		confirm("/rotate")
		s.shows(b, ".secret code", must(s.Deliveries.Destination(s.t.Context(), broken.ID)).Secret)
		b.Follow("main > .row a")
		confirm("/remove")

		b.Follow(`.tabs a[href$="/networks"]`)
		confirm("/withdraw")
		b.Fill("[name=network]", "١٠.٢٠.٠.٠/١٦")
		b.Scripts(true)
		b.Follow(`[action="/webhooks/networks"] button`)
		s.shows(b, "tbody", "10.20.0.0/16")
		b.Check("webhook-networks")

		b.Visit(s.URL + "/tenants/noor")
		b.Follow(`.tabs a[href$="/webhooks"]`)
		b.Click("summary")
		b.Fill("[name=url]", working)
		b.Check("tenant-webhooks")
		b.Follow("details .primary")
		b.Check("webhook-secret")
	})
}
