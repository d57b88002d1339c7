package rejections

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func TestRanges(t *testing.T) {
	now := time.Date(2027, 1, 2, 14, 30, 20, 0, time.FixedZone("Riyadh", 3*3600))
	for _, c := range []struct {
		Params
		want string
	}{
		{Params{}, " to "},
		{Params{Last: "1h"}, "02 13:31 to 02 14:31"},
		{Params{Last: "1h", From: "١٤:٠٥"}, "02 14:05 to "},
		{Params{From: "14:05", To: "14:05"}, "02 14:05 to 02 14:06"},
		{Params{From: "14:00", To: "15:00"}, "02 14:00 to 02 15:01"},
		{Params{From: "23:00", To: "1:00"}, "01 23:00 to 02 01:01"},
		{Params{From: "2027-01-01 9:00", To: "5:30 pm"}, "01 09:00 to 01 17:31"},
		{Params{From: "2027-01-01", To: "2027-01-01"}, "01 00:00 to 02 00:00"},
		{Params{To: "2027-01-02T10:00:00Z"}, " to 02 13:00"},
		{Params{From: "2027-01-02T10:00:30Z", To: "2027-01-02T10:02:30Z"}, "02 13:00 to 02 13:03"},
		{Params{From: "2027-01-02T10:00:00Z", To: "2027-01-02T10:00:00Z"}, "02 13:00 to 02 13:01"},
		{Params{From: "2027-01-02", To: "2027-01-01"}, "to: rejections.error.backwards"},
		{Params{From: "1/2/2027"}, "from: format.error.ambiguous"},
	} {
		show := func(at time.Time) string {
			if at.IsZero() {
				return ""
			}
			return at.In(now.Location()).Format("02 15:04")
		}
		selection, err := c.Select(now)
		got := show(selection.From) + " to " + show(selection.To)
		if wrong, ok := errors.AsType[*ParamError](err); ok {
			got = wrong.Error()
		}
		if got != c.want {
			t.Errorf("%+v gives %q, want %q", c.Params, got, c.want)
		}
	}
}

func TestCellsStayText(t *testing.T) {
	for text, want := range map[string]string{
		"شركة أكمي":      `"شركة أكمي"`,
		`a "b", c-d`:     `"a ""b"", c-d"`,
		"=1+1":           `"'=1+1"`,
		"-2":             `"'-2"`,
		"＠SUM(A1)":       `"'＠SUM(A1)"`,
		"\u200f\u202e+1": `"'+1"`,
		`a;=1; "@b`:      `"a;'=1;' ""@b"`,
	} {
		if got := spreadsheet.Cell(text); got != want {
			t.Errorf("%q is written %s, want %s", text, got, want)
		}
	}
}

func TestAnExportSaysWhatItLacks(t *testing.T) {
	const episodes = 2*history.MaxPageSize + 1
	rig := nodetest.Open(t, nodetest.Policy)
	now := rig.Time.Now()
	for i := range episodes {
		rig.History.Record(now, &enforce.Decision{Reason: enforce.TenantSuspended, Tenant: fmt.Sprint("tenant-", i), Class: "reads"})
	}
	write := func(ctx context.Context, maxRows int) (tenants int, last []string) {
		export, err := NewExport(t.Context(), rig.Node, rig.Catalogue.Printer(locales.English), history.Selection{}, now)
		if err != nil {
			t.Fatal(err)
		}
		var file strings.Builder
		export.maxRows = maxRows
		export.Stream(ctx, &file)
		rows, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
		if err != nil || strings.Count(file.String(), "\r\n") != len(rows) {
			t.Fatalf("the file is not CSV with CRLF: %v", err)
		}
		named := map[string]bool{}
		for _, row := range rows[1:] {
			named[row[2]] = true
		}
		delete(named, "")
		return len(named), rows[len(rows)-1]
	}
	if tenants, last := write(t.Context(), episodes); tenants != episodes || last[6] != "refused" {
		t.Errorf("a file that just fits has %d tenants, and ends %q", tenants, last)
	}
	if tenants, last := write(t.Context(), 1500); tenants != 1500 || last[6] != kindCut || !strings.Contains(last[8], "1,500 rows") {
		t.Errorf("a file at its bound has %d tenants, and ends %q", tenants, last)
	}
	failing, fail := context.WithCancel(t.Context())
	fail()
	if tenants, last := write(failing, episodes); tenants != history.MaxPageSize || last[6] != kindCut || !strings.Contains(last[8], "could not be read") {
		t.Errorf("a file whose reading failed has %d tenants, and ends %q", tenants, last)
	}
}
