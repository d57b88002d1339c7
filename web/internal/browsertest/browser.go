// Package browsertest drives the console in real Chromium, for tests only.
//
// Invariants:
//   - Only test files import it, so chromedp and axe-core are never linked into the product.
//   - A script error, a blocked or missing resource, or a violation of the content security
//     policy fails the test, whichever step met it.
//   - A test is skipped only when Chromium is not installed.
//
// FALAJ_CHROMIUM names the browser, if it is not "chromium" on the PATH. FALAJ_SCREENSHOTS names a
// folder in which Check saves pictures.
package browsertest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/falaj-gateway/falaj/views/ui"
)

// stepTimeout ends a step that would wait for ever. It is generous, for the sake of busy machines.
const stepTimeout = 90 * time.Second

// Browser is one tab of a fresh Chromium. Its methods take CSS selectors, wait for their element,
// and fail the test if they cannot do their job.
type Browser struct {
	t   testing.TB
	ctx context.Context

	mu       sync.Mutex
	problems []string
}

// Start opens a browser that closes when the test ends.
func Start(t testing.TB) *Browser {
	t.Helper()
	named := os.Getenv("FALAJ_CHROMIUM")
	path, err := exec.LookPath(cmp.Or(named, "chromium"))
	if err != nil && named == "" {
		t.Skip("Chromium is not installed: put chromium on the PATH, or set FALAJ_CHROMIUM")
	} else if err != nil {
		t.Fatalf("FALAJ_CHROMIUM: %v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// The browser reaches nothing but the test's own servers.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	b := &Browser{t: t}
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(b.notice))
	b.ctx = ctx
	t.Cleanup(func() {
		closeTab()
		release()
		b.reportProblems()
	})
	// The first call starts Chromium, which lives as long as that call's context.
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start %s: %v", path, err)
	}
	// The headless shell, unlike the whole browser, lets no page copy unless it is told to.
	copying := browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "clipboard-write"}, Setting: browser.PermissionSettingGranted}
	if _, err := chromedp.CallBrowser(ctx, browser.SetPermission, copying); err != nil {
		t.Fatalf("allow copying: %v", err)
	}
	b.wear(desktop)
	return b
}

// notice collects what the page complains of.
func (b *Browser) notice(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		details, _ := json.Marshal(event.ExceptionDetails)
		b.problems = append(b.problems, "uncaught exception: "+string(details))
	case *runtime.EventConsoleAPICalled:
		if event.Type == "error" {
			args, _ := json.Marshal(event.Args)
			b.problems = append(b.problems, "console.error: "+string(args))
		}
	case *log.EventEntryAdded:
		// A page's own status, such as a refused form's 422, is for the test to judge.
		entry := event.Entry
		if entry.Level == "error" && (entry.Source != "network" || strings.Contains(entry.URL, ui.AssetPrefix)) {
			b.problems = append(b.problems, fmt.Sprintf("%s: %s (%s)", entry.Source, entry.Text, entry.URL))
		}
	}
}

func (b *Browser) reportProblems() {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, problem := range b.problems {
		b.t.Errorf("the browser reported %s", problem)
	}
	b.problems = nil
}

func run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, stepTimeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Eval returns the value of a script, waiting for it if it is a promise.
func Eval[T any](b *Browser, script string) T {
	b.t.Helper()
	return run(b, fmt.Sprintf("evaluate %.80q", script), chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// Visit opens a URL, and returns the status of the page that it ends on.
func (b *Browser) Visit(url string) int {
	b.t.Helper()
	return int(run(b, "visit "+url, chromedp.NavigateResponse(url)).Status)
}

// Follow clicks a link or a submit button, and returns the status of the page that it leads to.
func (b *Browser) Follow(selector string) int {
	b.t.Helper()
	return run(b, "follow "+selector, func(ctx context.Context, _ *chromedp.Target) (int, error) {
		response, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
		if err != nil {
			return 0, err
		}
		return int(response.Status), nil
	})
}

// Click clicks something that stays on the page, such as a checkbox or the button of a ui.Confirm.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	run(b, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Fill replaces the value of a text field or a select, as pasting or choosing would.
func (b *Browser) Fill(selector, value string) {
	b.t.Helper()
	run(b, "find "+selector, chromedp.WaitVisible(chromedp.CSS(selector)))
	kept := Eval[string](b, `((field, value) => {
		field.value = value;
		field.dispatchEvent(new Event("input", {bubbles: true}));
		return field.value;
	})(document.querySelector(`+quoted(selector)+`), `+quoted(value)+`)`)
	if kept != value {
		b.t.Fatalf("%s does not take %q", selector, value)
	}
}

// Text returns the text that an element shows.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return run(b, "read "+selector, chromedp.Text(chromedp.CSS(selector)))
}

// WaitText waits until the script has put text into an element.
func (b *Browser) WaitText(selector, text string) {
	b.t.Helper()
	shown := `document.querySelector(` + quoted(selector) + `)?.innerText.includes(` + quoted(text) + `)`
	// chromedp.Poll would run in the page that it last heard of, which may be the one just left.
	wait := `new Promise(function look(found) { ` + shown + ` ? found(true) : setTimeout(look, 20, found) })`
	run(b, fmt.Sprintf("wait for %q in %s", text, selector), chromedp.Evaluate[bool](wait, chromedp.EvalAwaitPromise))
}

// Path returns the path and query of the page being shown.
func (b *Browser) Path() string {
	b.t.Helper()
	return Eval[string](b, "location.pathname + location.search")
}

// Scripts turns the page's JavaScript on or off. Check and WaitText need it on.
func (b *Browser) Scripts(on bool) {
	b.t.Helper()
	run(b, "switch scripts", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !on})
		return err
	}))
}

func quoted(text string) string {
	literal, _ := json.Marshal(text) // A string always encodes.
	return string(literal)
}
