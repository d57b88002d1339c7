package inspect

import (
	"net/http"
	"strings"
	"testing"
)

func TestAValueIsOneHoweverItIsTyped(t *testing.T) {
	seen := map[string]string{}
	for _, c := range []struct {
		region string
		same   []string
	}{
		{"SA", []string{
			"+966501234567", "+966 50 123 4567", "00966501234567", "966501234567", " 966 50 123 4567", "050-123-4567", "501234567", "(050) 123.4567",
			"+966 (0)50 123 4567", "9660501234567", "009660501234567", "٠٥٠١٢٣٤٥٦٧", "+۹۶۶۵۰۱۲۳۴۵۶۷", "＋９６６５０１２３４５６７", "\u202a+966 50\u00a0123 4567\u202c\u200f",
			"966501234567+", "tel:+966-50-123-4567", "0501234567 ext. 12", "a0501234567", "050_123_4567", "0501234567\x00",
		}},
		{"SA", []string{"0501234568"}},
		{"SA", []string{"+971501234567", "00971 50 123 4567", "971501234567", "+971 (0)50 123 4567"}},
		{"SA", []string{"0521234567", "+966521234567", "966521234567"}},
		{"EG", []string{"01001234567", "+20 100 123 4567", "201001234567"}},
		{"US", []string{"(415) 555-2671", "+1 415 555 2671", "14155552671", "0014155552671"}},
		{"", []string{"+966551234567", "966551234567", "00966 55 123 4567"}},
		{"", []string{"0561234567", "056-123-4567"}},
		{"SA", []string{"Billing@Example.com", " billing@example.COM\n", "\u200fbilling@example.com"}},
		{"SA", []string{"0501234567@example.com"}},
		{"SA", []string{"order-1234567"}},
		{"SA", []string{"invoice-1234567"}},
	} {
		want := normalise(c.same[0], c.region)
		if other, taken := seen[want]; taken {
			t.Errorf("%q and %q are both %q", other, c.same[0], want)
		}
		seen[want] = c.same[0]
		for _, text := range c.same {
			if got := normalise(text, c.region); got != want {
				t.Errorf("%q is %q, want %q", text, got, want)
			}
		}
	}
}

func TestAFieldIsFoundWhereverTheUpstreamWouldFindIt(t *testing.T) {
	r := newRig(t, 0, 0)
	for _, in := range []string{"body", "query"} {
		class := metered(in, "user.phone")
		has := func(value string, requests ...sent) {
			t.Helper()
			for _, s := range requests {
				if f := r.find(class, s); hasFailed(f) || f.Field != r.hash(value) {
					t.Errorf("%s, %q: %+v, want the hash of %q", in, s, f, value)
				}
			}
		}
		const number = "+966501234567"
		for _, contentType := range []string{jsonType, "", "text/plain", "application/octet-stream"} {
			has(number, as(contentType, `{"user":{"phone":"050 123 4567"}}`, `{"user":{"phone":966501234567}}`, `{"User":{"PHONE":9.66501234567e11}}`,
				`{"user":{"phone":"\u0660501234567","phone":"+966501234567","phone":null},"phone":"1"}`)...)
			has("", as(contentType, ``, `{}`, `{"user":{"phone":" "}}`, `{"phone":"0501234567","user":{"phone_verified":true}}`)...)
			r.expect(class, "unreadable", as(contentType, `{"user":{"phone":"0501234567","Phone":"0501234568"}}`, `{"user":{"phone":["0501234567"]}}`,
				`{"user":[{"phone":"0501234567"}]}`, `{"user":{"phone":{"a":1}}}`, `{}{"user":{"phone":"1"}}`,
				`{"user":{"phone":"`+strings.Repeat(" ", maxTextBytes)+`1"}}`)...)
		}
		has(number, as(formType, "user[phone]=%2B966501234567", "a=1&user.phone=+966+50+123+4567")...)
		has(number, sent{contentType: "text/plain", body: "user[phone]=0501234567"}, sent{query: "user[phone]=0501234567"},
			sent{contentType: multipartType, body: parts(file(padding), part(`name="user[phone]"`, "0501234567"))})
		for _, encoding := range []string{"gzip", "deflate", "bare", "br", "zstd"} {
			has(number, compressed(encoding, formType, "a=1&user[phone]=0501234567"), compressed(encoding, multipartType, parts(part(`name="user[phone]"`, number))))
		}
		r.expect(class, "unreadable", as(formType, "user[phone]=1&user[phone]=2", "user[phone][]=1", "user[0][phone]=1", "user[phone]=050;1234567",
			"user["+strings.Repeat("0", 300)+"][phone]=1")...)
		r.expect(class, "unreadable", sent{contentType: jsonType, query: "user[phone]=0501234567", body: `{"user":{"phone":"0501234568"}}`},
			sent{contentType: multipartType, body: parts(part("name=user.phone\r\nContent-Transfer-Encoding: quoted-printable", "=30501234567"))})
	}
	r.expect(metered("body", "phone"), "unreadable", sent{contentType: "text/xml", body: "<!-- &phone=1& --><phone>0501234567</phone>"})
}

func TestAFieldInAHeader(t *testing.T) {
	r, class := newRig(t, 0, 0), metered("header", "x-phone")
	request := post(jsonType, strings.NewReader("unread"))
	request.Header = http.Header{"X-Phone": {"0501234567", "+966501234567"}}
	f, needsBody := r.Head(request, class)
	if needsBody || hasFailed(f) || f.Field != r.hash("+966501234567") {
		t.Errorf("%+v, %v", f, needsBody)
	}
	other, err := NewInspector(Options{Secret: []byte("another"), Spool: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := other.Head(request, class); again.Field == f.Field {
		t.Error("the hash does not depend on the secret")
	}
	request.Header["X_phone"] = []string{"0501234568"}
	if f, _ := r.Head(request, class); !f.Unreadable {
		t.Errorf("two numbers: %+v", f)
	}
}
