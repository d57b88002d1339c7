package explain_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/explain"
)

// read gives a question as "text|at", after the code of its error if it has one.
func (r *rig) read(text, at string) string {
	q, err := explain.Read(r.t.Context(), r.Node, text, at)
	if coded, ok := errors.AsType[*records.Error](err); ok {
		return coded.Code + " " + q.Text + "|" + q.At
	} else if err != nil {
		return err.Error() + " " + q.Text + "|" + q.At
	}
	if again, err := explain.Read(r.t.Context(), r.Node, q.Text, q.At); err != nil || again.Text != q.Text || again.At != q.At {
		r.t.Errorf("%s|%s is read again as %s|%s, %v", q.Text, q.At, again.Text, again.At, err)
	}
	return q.Text + "|" + q.At
}

func TestWhatPeopleType(t *testing.T) {
	r := newRig(t)
	r.addTenant("noor", "مؤسسة النور للأغذية")
	r.addTenant("acme-eu", "Acme Europe")
	r.addTenant("paper", "المصري اليوم")
	r.addTenant("daily", "USA Today")
	r.addTenant("freight", "USA Freight Online")
	keyID, usersKey := r.issue(tenant.KeySpec{User: "analyst"})
	id := r.call(2, usersKey, "/search")
	for _, c := range []struct{ text, at, want string }{
		{"acme", "", "acme|"},
		{" acme\u200f  14:05 ", "", "acme|2027-01-02 14:05"},
		{"acme", "١٤:٠٥", "acme|2027-01-02 14:05"},
		{"acme 14:15", "", "acme|2027-01-02 14:15"},
		{"acme 14:16", "", "acme|2027-01-01 14:16"},
		{"acme yesterday", "14:05", "acme|2027-01-01 14:05"},
		{"acme 11:05 UTC", "", "acme|2027-01-02 11:05 UTC"},
		{"acme 22:30 UTC", "", "acme|2027-01-01 22:30 UTC"},
		{"acme 2027-01-02 14:05 +03:00", "", "acme|2027-01-02 14:05 +03:00"},
		{"acme 2027-01-02T11:05Z", "", "acme|2027-01-02T11:05Z"},
		{"acme Date: Sat, 02 Jan 2027 11:05:00 GMT", "", "acme|Date: Sat, 02 Jan 2027 11:05:00 GMT"},
		{"acme 2 Jan 2027, 14:05", "", "acme|2 Jan 2027, 14:05"},
		{"acme 2 يناير 2027، 14:05", "", "acme|2 يناير 2027، 14:05"},
		{"المصري اليوم", "13:00", "paper|2027-01-02 13:00"},
		{"المصري اليوم أمس ١٣:٠٠", "", "paper|2027-01-01 13:00"},
		{"usa today", "", "daily|"},
		{"USA Today 13:00", "", "daily|2027-01-02 13:00"},
		{"USA Today today", "", "daily|2027-01-02"},
		{"USA Freight today", "", "freight|2027-01-02"},
		{"USA Freight on 13:00", "", "freight|2027-01-02 13:00"},
		{"acme/" + keyID, "", keyID + "|"},
		{"noor/" + keyID, "", "explain_other_tenant |"},
		{"noor/" + usersKey, "", "explain_other_tenant " + keyID + "|"},
		{"noor/" + id, "", "explain_other_tenant " + id + "|"},
		{"acme 13:00", "14:05", "acme|2027-01-02 13:00"},
		{"acme, yesterday at 2:05 pm", "", "acme|2027-01-01 2:05 pm"},
		{"acme 2027-01-01", "", "acme|2027-01-01"},
		{"acme 2027-01-02T11:00:00Z", "", "acme|2027-01-02T11:00:00Z"},
		{"موسسه النور أمس الساعة ٢:٠٥ م", "", "noor|2027-01-01 2:05 م"},
		{"للاغذيه", "", "noor|"},
		{"europe", "", "acme-eu|"},
		{"analyst 14:05", "", "acme/analyst|2027-01-02 14:05"},
		{"analyst 2027-01-01", "", "acme/analyst|2027-01-01"},
		{"noor/clerk", "", "noor/clerk|"},
		{keyID, "", keyID + "|"},
		{"203.0.113.7:4431", "", "203.0.113.7|"},
		{"[::ffff:203.0.113.7] 14:05", "", "203.0.113.7|2027-01-02 14:05"},
		{"acme/2001:DB8::1", "", "acme/2001:db8::1|"},
		{"Falaj-Request-Id: " + id + "Content-Type: text/plain", "13:00", id + "|"},
		{`{"status":429,"request_id":"` + id + `"}`, "", id + "|"},
		{strings.ToUpper(id[:30]) + "\r\n" + id[30:] + ".", "", id + "|"},

		{"", "14:05", "explain_no_subject |14:05"},
		{"14:05", "", "explain_no_subject 14:05|"},
		{"nobody", "", "explain_no_match nobody|"},
		{"acme 25:99", "", "format.error.unreadable acme 25:99|"},
		{"acme", "01/02/2027", "format.error.ambiguous acme|01/02/2027"},
		{"acme", "2027-01-03", "explain.error.future acme|2027-01-03"},
		{strings.Repeat("a ", 40_000), "", "explain_too_long |"},
	} {
		if got := r.read(c.text, c.at); got != c.want {
			t.Errorf("%.80q at %q is read as %.200s, want %s", c.text, c.at, got, c.want)
		}
	}
}

func TestASecretGoesNoFurtherAndIsNotAUse(t *testing.T) {
	r := newRig(t)
	keyID, secret := r.issue(tenant.KeySpec{})
	imported := must(r.Tenants.ImportKey(t.Context(), admin, "acme", tenant.KeySpec{}, must(tenant.DigestOf("opensesame"))))
	revokedID, revoked := r.issue(tenant.KeySpec{})
	r.check(r.Tenants.RevokeKey(t.Context(), admin, "acme", revokedID))
	for _, c := range []struct{ text, at, want string }{
		{secret + " 14:05", "", keyID + "|2027-01-02 14:05"},
		{`curl -H "Authorization: Bearer ` + secret + `" https://api.example.com`, "", keyID + "|"},
		{`{"X-API-Key":"` + secret + `"}`, "", keyID + "|"},
		{"opensesame", "", imported.ID + "|"},
		{"opensesame", "soon", "format.error.unreadable " + imported.ID + "|soon"},
		{"acme", secret, "format.error.unreadable acme|"},
		{"acme", "opensesame", "format.error.unreadable acme|"},
		{"acme 25:99 " + revoked + "x", "", "format.error.unreadable |"},
		{revoked, "14:05", revokedID + "|2027-01-02 14:05"},
		{revoked + "x", "14:05", "explain_secret_unknown |14:05"},
		{"acme/" + revoked + "x", "", "explain_secret_unknown |"},
		{secret[:20], "", "explain_secret_unknown |"},
		{"sk-live-0a1b2c", "", "explain_no_match |"},
	} {
		if got := r.read(c.text, c.at); got != c.want {
			t.Errorf("%q at %q is read as %s, want %s", c.text, c.at, got, c.want)
		}
	}
	r.check(r.Tenants.Flush(t.Context()))
	for _, key := range must(r.Tenants.Keys(t.Context(), "acme")) {
		if !key.LastUsed.IsZero() {
			t.Errorf("%s counts as used at %s", key.ID, key.LastUsed)
		}
	}
}

func TestSeveralMatchesGiveAChoice(t *testing.T) {
	r := newRig(t)
	r.addTenant("alinma", "")
	r.addTenant("other", "")
	r.call(2, r.AddKey("acme", "ali"), "/search")
	r.call(2, r.AddKey("other", "ali"), "/search")
	answer := r.ask("ali").is(explain.Ambiguous)
	var choices []string
	for _, choice := range answer.Choices {
		choices = append(choices, choice.Query())
	}
	if slices.Sort(choices); !slices.Equal(choices, []string{"acme/ali", "alinma", "other/ali"}) || answer.text != "" || answer.MoreChoices {
		t.Errorf("the choices are %v, and the reply %q", choices, answer.text)
	}
	for i := range 21 {
		must(r.Tenants.Create(t.Context(), admin, tenant.Profile{ID: fmt.Sprint("shop-", i)}))
	}
	if many := r.ask("shop"); len(many.Choices) != 20 || !many.MoreChoices {
		t.Errorf("%d choices, and more: %t", len(many.Choices), many.MoreChoices)
	}
}

func TestLatelyIsAnHourAndThenADay(t *testing.T) {
	r := newRig(t)
	r.call(8, r.key, "/items/1")
	r.pass(3 * time.Hour)
	r.ask("acme").is(history.FoundRefusals, "3 requests")
	r.call(6, r.key, "/items/1")
	r.ask("acme").is(history.FoundRefusals, "At 17:05:00 on 2 Jan 2027, 1 request from Acme was refused.")
}

func TestIDsThatWeDidNotIssue(t *testing.T) {
	r := newRig(t)
	other := newRig(t)
	foreign := other.call(1, other.key, "/items/1")
	for id, want := range map[string]string{foreign: "request_id_unknown", foreign[:40]: "request_id_malformed"} {
		_, err := explain.Ask(t.Context(), r.Node, must(explain.Read(t.Context(), r.Node, id, "")))
		if coded, ok := errors.AsType[*records.Error](err); !ok || coded.Code != want {
			t.Errorf("%s gives %v, want %s", id, err, want)
		}
	}
}
