package report

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// troubled has everything that a report can show.
func troubled() evidence.Release {
	const path = "classes.reads.limits.tenant.rate"
	at, by := time.Date(2027, 1, 2, 22, 5, 0, 0, time.UTC), evidence.Author{Kind: "user", Name: "ops@example.com"}
	settings := policyrecord.Settings{"deployment.timezone": {Text: "Asia/Riyadh"}, "classes.reads": {}, path: {Text: "90/s"}}
	changes := []change.Change{{Path: path, Kind: change.Changed, Old: policyrecord.Value{Text: "60/s"}, New: settings[path], Loosens: true}}
	perSecond := func(n int64) evidence.Load {
		return evidence.Load{Rate: &policyrecord.Rate{Units: n, Period: time.Second}}
	}
	gone := &evidence.Attachment{Name: "تقرير.pdf", SHA256: strings.Repeat("ab", 32)}
	shown := []evidence.Capacity{
		{Source: evidence.Noted, Supports: evidence.Load{Concurrency: new(int64(12))}, By: "مشرف", At: at, Note: "Workers and database.", Attachment: gone},
		{Source: evidence.Probed, Supports: perSecond(80), At: at, ObjectiveMillis: 300, Target: "GET https://staging.example.com/redacted",
			Steps: []evidence.Step{{PerSecond: 40, P95Micros: 41_000, Held: true}, {PerSecond: 80, P95Micros: 180_000, Held: true}, {PerSecond: 120, P95Micros: 9_000_000}}},
	}
	burst := evidence.Remark{Class: "reads", Code: "burst", Args: map[string]string{"Caller": "plan", "Name": "pro"}}
	run := &evidence.Run{Binary: "v1.2.3", Started: at, Scenarios: []evidence.Scenario{
		{Name: evidence.Burst, Verdict: evidence.Failed, Store: "redis", Replicas: 2, Findings: []evidence.Finding{
			{Remark: burst, Least: 90, Most: 90, Observed: 180}, {Remark: burst, Least: 80, Most: 90, Observed: 85}, {Remark: burst},
		}},
		{Name: evidence.LostAnswer, Verdict: evidence.NotApplicable},
	}}
	raises := []evidence.Raise{{Class: "reads", Before: perSecond(60), After: perSecond(90), Shown: shown, Shortfall: evidence.ShortRate}}
	return evidence.Release{
		Summary:  evidence.Summary{Number: 2, Name: "جاهزية رمضان v2", Deployment: "sa-riyadh", Version: 4, Binary: "v1.2.3", Made: at, By: by, Outcome: evidence.SuiteFailed},
		Settings: settings, Previous: "2027.1", Since: 1, Changes: changes, Run: run, Absent: []string{gone.Path()},
		Capacity: append(raises, evidence.Raise{Shortfall: evidence.NoLimit}),
		Open:     []evidence.OpenEmergency{{Version: 4, Reason: "A launch.", Expires: at.Add(time.Hour)}},
		Versions: []evidence.Published{
			{Number: 2, Time: at, By: by, Basis: evidence.Basis{Ground: evidence.Proven, Run: run, Approvals: []evidence.Approval{{Kind: "user", Name: "second-admin", At: at}}}},
			{Number: 3, Time: at, By: evidence.Author{Kind: "system"}, Restores: 1, Basis: evidence.Basis{Ground: evidence.Return}},
			{Number: 4, Time: at, By: by, Changes: changes, Basis: evidence.Basis{Ground: evidence.Emergency, Reason: "A launch.", Expires: at.Add(time.Hour), Raises: raises}},
		},
	}
}

func TestReportShowsEverythingAndStandsAlone(t *testing.T) {
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	r := troubled()
	for _, language := range locales.Languages() {
		p := catalogue.Printer(language)
		data, err := HTML(t.Context(), p, r, make(evidence.PublicKey, ed25519.PublicKeySize))
		if folder := os.Getenv("FALAJ_SCREENSHOTS"); folder != "" && err == nil {
			err = os.WriteFile(filepath.Join(folder, FileName(language)), data, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		cover, rest, _ := strings.Cut(string(data), "</section>")
		for part, wanted := range map[string][]string{
			cover: {p.Text("release.headline.failed", nil), p.Count("release.glance.emergency", 1, nil), p.Count("release.glance.absent", 1, nil), "second-admin", "01:05:00", `width="66.67%"`},
			rest:  {"second-admin", "A launch.", p.Text("accept.broken", nil), p.Text("capacity.status.rate", nil), "تقرير.pdf", "9,000 *", "rate: 90/s"},
		} {
			for _, want := range wanted {
				if !strings.Contains(part, want) {
					t.Errorf("%s lacks %q", language, want)
				}
			}
		}
		unwanted := regexp.MustCompile(`(?:<script|<details|\bsrc=|href="[^#d]|url\([^d]|@import|no value|attachments/|` + locales.MissingMark + `).{0,40}`)
		if found := unwanted.Find(data); found != nil {
			t.Errorf("%s holds %s", language, found)
		}
	}
}
