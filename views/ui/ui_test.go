package ui

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/locales"
)

func TestSentenceKeepsArgumentsAsText(t *testing.T) {
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	ctx := WithFrame(t.Context(), &Frame{Printer: catalogue.Printer(locales.Arabic)})
	var html strings.Builder
	args := locales.Args{"Value": "<i>" + slotMark + "Max" + slotMark, "Max": Anchor("/a?b=1&c", Name("<b>"))}
	if err := Sentence("ui.meter", args).Render(ctx, &html); err != nil {
		t.Fatal(err)
	}
	if want := "&lt;i&gt;\x00Max\x00 من <a href=\"/a?b=1&amp;c\"><bdi>&lt;b&gt;</bdi></a>"; html.String() != want {
		t.Errorf("got  %q\nwant %q", &html, want)
	}
}

func TestBarsFitThePlotAndShowEveryRefusal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		bar := Bar{Admitted: random.Int64N(1 << random.IntN(40)), Refused: random.Int64N(1 << random.IntN(40))}
		ceiling := Traffic{Bars: []Bar{bar}}.ceiling()
		admitted, refused := bar.heights(ceiling)
		if ceiling%2 != 0 || ceiling < bar.Admitted+bar.Refused || admitted+refused > plotHeight+1e-9 ||
			(bar.Refused > 0) != (refused >= thinnestBar) || (bar.Admitted > 0) != (admitted >= thinnestBar) {
			t.Fatalf("%+v under %d is drawn as %v and %v", bar, ceiling, admitted, refused)
		}
	}
}

func TestStyleSheetIsLogical(t *testing.T) {
	sheet, err := assets.ReadFile("assets/falaj.css")
	if err != nil {
		t.Fatal(err)
	}
	physical := regexp.MustCompile(`[\s{;-](left|right|top|bottom)(-[a-z-]+)?:|(text-align|float): (left|right)|letter-spacing|italic`)
	if found := physical.FindAllString(string(sheet), -1); found != nil {
		t.Errorf("these do not suit Arabic: %q", found)
	}
}

func TestServeAsset(t *testing.T) {
	for path, want := range map[string]struct {
		status int
		kept   bool
	}{
		assetURL("falaj.css"):           {http.StatusOK, true},
		assetURL("fonts/LICENSE"):       {http.StatusOK, true},
		AssetPrefix + "older/falaj.css": {http.StatusOK, false},
		assetURL("fonts"):               {http.StatusNotFound, false},
		assetURL("../doc.go"):           {http.StatusNotFound, false},
	} {
		answer := httptest.NewRecorder()
		ServeAsset(answer, httptest.NewRequest(http.MethodGet, path, nil))
		if cache := answer.Header().Get("Cache-Control"); answer.Code != want.status || strings.Contains(cache, "immutable") != want.kept {
			t.Errorf("%s: status %d, Cache-Control %q", path, answer.Code, cache)
		}
	}
}
