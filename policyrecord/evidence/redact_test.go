package evidence

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
)

func TestRedactText(t *testing.T) {
	secrets := Secrets{"", "postgres", "a-long-secret", "a-long-secret-and-more"}
	for text, want := range map[string]string{
		"a-long-secret-and-more, a-long-secret":        "redacted, redacted",
		"http://127.0.0.1:9000":                        "http://127.0.0.1:9000",
		"https://[::1]:8443/":                          "https://[::1]:8443/",
		"https://id.example.com/keys?token=s3":         "https://id.example.com/redacted",
		"https://id.example.com?s3":                    "https://id.example.com/redacted",
		"https://pay.example.com/s3/{operation}?k=s3":  "https://pay.example.com/redacted/{operation}",
		"انظر https://wiki.example.com/d/s3، ثم قرّر.": "انظر https://wiki.example.com/redacted، ثم قرّر.",
		"(postgres://app:s3@db:5432/app).":             "(postgres://db:5432/redacted).",
		"redis://app:12/s3@cache":                      "redis://redacted/redacted",
		`Get "http://a/s3": refused`:                   `Get "http://a/redacted": refused`,
		"see https://...":                              "see https://...",
		"key flj_" + strings.Repeat("s3", 20) + ".":    "key flj_redacted.",
		"GET /v1/items/{id} by ops@example.com":        "GET /v1/items/{id} by ops@example.com",
	} {
		if got := secrets.RedactText(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestRedactLeavesOutTenantsAndTheDigestOfSecrets(t *testing.T) {
	settings := policyrecord.Settings{"identity.lookup.url": {Text: "https://id.example.com/?pin=1234"}}
	secret := Subject{Settings: settings}.Digest()
	remark := Remark{Args: map[string]string{"Caller": "override", "Name": "acme.sa"}}
	run := &Run{Subject: secret, Scenarios: []Scenario{{Remarks: []Remark{remark}, Findings: []Finding{{Remark: remark, Most: 1<<62 + 1}}}}}
	raise := Raise{Paths: []string{"tenants.acme.sa.overrides.reads.tenant.rate", "tenants.acme.sa.plan", "tenants.acme.sa"}}
	original := Release{Settings: settings, Run: run, Versions: []Published{{Basis: Basis{Run: run, Raises: []Raise{raise}}}}}
	redacted := must(original.Redact(nil))
	text := string(must(json.Marshal(redacted)))
	if strings.Contains(text, "acme") || strings.Contains(text, secret) || !strings.Contains(text, "tenants.redacted.overrides.reads.tenant.rate") {
		t.Error(text)
	}
	if redacted.Run.Subject != (Subject{Settings: redacted.Settings}).Digest() || redacted.Run.Scenarios[0].Findings[0].Most != 1<<62+1 {
		t.Errorf("the run became %+v", redacted.Run)
	}
	if run.Subject != secret || remark.Args["Name"] != "acme.sa" {
		t.Error("the original changed")
	}
}
