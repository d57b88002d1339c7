// Package report writes a release as one printable HTML file.
//
// Invariants:
//   - A report has no script and loads nothing: its font, style and charts are inside it.
//   - It depends only on the release, the language and the key's fingerprint, never on when it is written.
//   - Its first page says whether the suite passed, and names everything that should worry a reader.
//   - Nothing is folded away, and colour is never the only sign, so that it reads the same on paper.
package report

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed" // For the style sheet.
	"encoding/base64"
	"fmt"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/ui"
)

//go:embed report.css
var sheet string

var style = sync.OnceValue(func() string { return ui.EmbeddedFonts() + "\n" + sheet })

// SecurityPolicy is the Content-Security-Policy that allows a report's own style and font, and nothing else.
func SecurityPolicy() string {
	sum := sha256.Sum256([]byte(style()))
	return fmt.Sprintf("default-src 'none'; style-src 'sha256-%s'; font-src data:; img-src data:; base-uri 'none'; form-action 'none'",
		base64.StdEncoding.EncodeToString(sum[:]))
}

// FileName is that of the report in a language.
func FileName(language locales.Language) string { return "report." + string(language) + ".html" }

// HTML writes the report of a release, with times in the zone of the released policy.
func HTML(ctx context.Context, p *locales.Printer, r evidence.Release, key evidence.PublicKey) ([]byte, error) {
	zone, err := time.LoadLocation(r.Settings.InForce("deployment.timezone").Text)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = document(r, key).Render(ui.WithFrame(ctx, &ui.Frame{Printer: p, Now: r.Made.In(zone)}), &out)
	return out.Bytes(), err
}
