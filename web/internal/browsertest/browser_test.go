package browsertest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/ui"
)

func serve(t *testing.T, page http.HandlerFunc) string {
	mux := http.NewServeMux()
	mux.HandleFunc(ui.AssetPrefix, ui.ServeAsset)
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "echo of "+r.URL.RawQuery+".") })
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'")
		page(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestEveryComponent(t *testing.T) {
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, 1, 2, 14, 5, 0, 0, time.FixedZone("Asia/Riyadh", 3*3600))
	var figure atomic.Int64
	var down atomic.Bool
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		p := catalogue.Printer(locales.Language(r.URL.Query().Get("lang")))
		frame := &ui.Frame{
			Printer: p, Now: now, Deployment: "sa-riyadh", Path: "/tenants/acme", OtherLanguageURL: "/", User: "admin@example.com", Admin: true,
			Banners: []ui.Banner{{Tone: ui.Warning, Text: p.Text("ui.error.500.detail", nil), Link: ui.Link{Label: p.Text("ui.nav.policy", nil), URL: "/policy"}}},
		}
		_ = gallery(p, now, figure.Load()).Render(ui.WithFrame(r.Context(), frame), w)
	})
	b := Start(t)
	for _, language := range locales.Languages() {
		b.Visit(site + "/?lang=" + string(language))
		b.Check("gallery")
		if !Eval[bool](b, `[...document.querySelectorAll(".plot:has(.admitted) .step")].map((bar) => bar.getBoundingClientRect().x).every((x, i, all) => i == 0 || x > all[i - 1])`) {
			t.Errorf("%s: time does not run left to right", language)
		}
	}
	p := catalogue.Printer(locales.Arabic)

	if kept := Eval[string](b, `document.querySelector("[name=routes]").value`); kept != "\nGET /items" {
		t.Errorf("the text area holds %q", kept)
	}
	b.Fill("[name=rate]", "900")
	b.WaitText(".echo", "echo of rate=900&zone=.")
	b.Click(".secret button")
	b.WaitText(".secret button", p.Text("ui.copied", nil))
	figure.Store(777)
	b.WaitText("#figures", "777")
	down.Store(true)
	b.WaitText("#figures", p.Text("ui.stale", nil))

	sent := Eval[[]bool](b, `[1, 2].map(() => document.querySelector(".form").dispatchEvent(
		new SubmitEvent("submit", {bubbles: true, cancelable: true, submitter: document.querySelector(".form .primary")})))`)
	if !sent[0] || sent[1] {
		t.Errorf("of two presses, these were sent: %v", sent)
	}

	b.wear(phone)
	b.Click(".menu-button")
	b.WaitText(".menu:popover-open", p.Text("ui.nav.rejections", nil))
	b.screenshot("menu.ar", phone)
}

// complaints stands in for a test, to show that Check can fail.
type complaints struct {
	testing.TB
	text strings.Builder
}

func (c *complaints) Errorf(format string, args ...any) { fmt.Fprintf(&c.text, format+"\n", args...) }

func TestCheckFindsFaults(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Faults</title>
			<link rel="stylesheet" href="/assets/0/gone.css"><script>document.title = "inline"</script>
			<input type="text"><canvas width="500"></canvas>`+locales.MissingMark+`no.such.key`)
	})
	heard := &complaints{TB: t}
	b := Start(heard)
	b.Visit(site)
	Eval[bool](b, `console.error("spoken aloud"); true`)
	b.Check("faults")
	for _, want := range []string{"label at input", "phone: the page is", "no.such.key", "Content Security Policy", "gone.css", "spoken aloud"} {
		if !strings.Contains(heard.text.String(), want) {
			t.Errorf("no complaint of %q in:\n%s", want, &heard.text)
		}
	}
}
