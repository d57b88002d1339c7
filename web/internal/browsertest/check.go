package browsertest

import (
	"context"
	_ "embed" // For axe-core.
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/falaj-gateway/falaj/locales"
)

// axeCore is axe-core 4.14.1, unchanged. Its licences are beside it.
//
//go:embed axe/axe.min.js
var axeCore string

// Preloading would fetch the style sheet again, in ways that the page's policy forbids.
const seriousFindings = `axe.run({preload: false, resultTypes: ["violations"], %s}).then(({violations}) => violations
	.filter((v) => v.impact === "serious" || v.impact === "critical")
	.flatMap((v) => v.nodes.map((n) => v.id + " at " + n.target + ": " + n.failureSummary)))`

type look struct {
	name, scheme  string
	width, height int64
	// rules narrows axe-core to what the look can change.
	rules string
}

var (
	desktop = look{"light", "light", 1280, 800, ""}
	dark    = look{"dark", "dark", 1280, 800, `runOnly: {type: "rule", values: ["color-contrast", "link-in-text-block"]}`}
	phone   = look{"phone", "light", 375, 740, `rules: {"color-contrast": {enabled: false}}`}
)

func (b *Browser) wear(l look) {
	b.t.Helper()
	run(b, "switch to the "+l.name+" look", chromedp.Steps(
		chromedp.EmulateViewport(l.width, l.height),
		chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			scheme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.scheme}}
			_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: scheme})
			return err
		})))
}

// Check examines the page in dark, at a phone's width and in light. It fails the test for a
// serious axe-core finding, a missing message or placeholder, or a page wider than the screen.
// Pictures are saved as NAME.LANGUAGE.LOOK.png.
func (b *Browser) Check(name string) {
	b.t.Helper()
	name += "." + Eval[string](b, "document.documentElement.lang")
	html := Eval[string](b, "document.fonts.ready.then(() => document.documentElement.outerHTML)")
	for _, mark := range []string{locales.MissingMark, "&lt;no value&gt;"} {
		if _, after, found := strings.Cut(html, mark); found {
			b.t.Errorf("%s: a message is incomplete: %s%.60s", name, mark, after)
		}
	}
	Eval[bool](b, axeCore+";true")
	for _, l := range []look{dark, phone, desktop} {
		b.wear(l)
		for _, finding := range Eval[[]string](b, fmt.Sprintf(seriousFindings, l.rules)) {
			b.t.Errorf("%s, %s: %s", name, l.name, finding)
		}
		if excess := Eval[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); excess > 0 {
			b.t.Errorf("%s, %s: the page is %d pixels wider than the screen", name, l.name, excess)
		}
		b.screenshot(name, l)
	}
	b.reportProblems()
}

// screenshot makes the window as tall as the page, so that what is fixed to it is drawn in place.
func (b *Browser) screenshot(name string, l look) {
	b.t.Helper()
	folder := os.Getenv("FALAJ_SCREENSHOTS")
	if folder == "" {
		return
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		b.t.Fatal(err)
	}
	b.wear(look{l.name, l.scheme, l.width, Eval[int64](b, "document.documentElement.scrollHeight"), l.rules})
	picture := run(b, "take a screenshot", chromedp.CaptureScreenshot())
	b.wear(l)
	if err := os.WriteFile(filepath.Join(folder, name+"."+l.name+".png"), picture, 0o600); err != nil {
		b.t.Fatal(err)
	}
}
