package tenant_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Every key in these files holds "secret".
const cleanCSV = `id,name,plan,key,billing_day,test
acme,شركة أكمي,pro,secret-0001,15,no
1001,"Café Noor, LLC",free,secret-0002,,yes
acme,,,secret-0003,,
`

func newImportFixture(t testing.TB) *fixture {
	f := newFixture(t)
	file, problems := policyrecord.Parse("policy.yaml", []byte(`
deployment: {upstream: "http://127.0.0.1:9000"}
plans: {free: {limits: {tenant: {rate: 10/min}}}, pro: {limits: {tenant: {rate: 100/min}}}}
classes: {reads: {routes: [GET /items]}}`))
	f.ok(problems.Err())
	f.policy = file.Policy
	return f
}

func (f *fixture) previewCSV(text string) (tenant.ImportResult, error) {
	file, err := tenant.ReadImport([]byte(text))
	if err != nil {
		return tenant.ImportResult{}, err
	}
	return f.PreviewImport(f.t.Context(), file)
}

// importCSV also checks that the preview writes nothing and tells the truth.
func (f *fixture) importCSV(text string) (tenant.ImportResult, error) {
	f.t.Helper()
	file, err := tenant.ReadImport([]byte(text))
	if err != nil {
		return tenant.ImportResult{}, err
	}
	before := f.storedBytes()
	preview, previewErr := f.PreviewImport(f.t.Context(), file)
	if !bytes.Equal(before, f.storedBytes()) {
		f.t.Error("the preview wrote to the store")
	}
	result, err := f.Import(f.t.Context(), admin, file)
	if !reflect.DeepEqual(preview, result) || !reflect.DeepEqual(previewErr, err) {
		f.t.Errorf("previewed %+v, %v; imported %+v, %v", preview, previewErr, result, err)
	}
	if !result.Changes() && !bytes.Equal(before, f.storedBytes()) {
		f.t.Error("an import that changed nothing wrote to the store")
	}
	return result, err
}

func (f *fixture) storedBytes() []byte {
	data, err := os.ReadFile(f.path)
	f.ok(err)
	return data
}

func (f *fixture) expectImport(text, want string) tenant.ImportResult {
	f.t.Helper()
	r, err := f.importCSV(text)
	f.ok(err)
	got := fmt.Sprintf("+%d ~%d =%d keys %d down %d cancelled %d", r.Created, r.Changed, r.Unchanged, r.KeysAdded, r.Downgrades, r.Cancelled)
	if got != want {
		f.t.Fatalf("imported %s, want %s", got, want)
	}
	return r
}

// problemsOf writes each problem as "row column code", and checks its words.
func (f *fixture) problemsOf(err error) string {
	f.t.Helper()
	refused, ok := errors.AsType[*tenant.ImportError](err)
	if !ok {
		return fmt.Sprint(err)
	}
	var lines []string
	for _, p := range refused.Problems {
		f.worded(p.MessageKey(), p.Args)
		if strings.Contains(fmt.Sprint(p, err), "secret") {
			f.t.Errorf("%v holds a key", p)
		}
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(p.Row, " ", p.Column, " ", strings.TrimPrefix(p.Code, "import_"))), " "))
	}
	return strings.Join(lines, "; ")
}

func TestImportIsRepeatableAndKeepsWhatItDoesNotSay(t *testing.T) {
	f := newImportFixture(t)
	f.expectImport(cleanCSV, "+2 ~0 =0 keys 3 down 0 cancelled 0")
	f.expectImport(cleanCSV, "+0 ~0 =2 keys 0 down 0 cancelled 0")
	f.expectOwner("secret-0003", "acme")
	if caller, _ := f.Resolve("secret-0002", f.clock.Now()); !caller.Test || caller.Tenant.Name != "Café Noor, LLC" {
		t.Errorf("the test key proves %+v", caller)
	}

	more := "id,name,language,kind,key_sha256,key_name,user\nacme,,ar,," + keyEntry("secret-0001").SHA256 + ",backend,analyst\nbilling,Billing,,service,,,\n1001,,,,,,"
	f.expectImport(more, "+1 ~1 =1 keys 0 down 0 cancelled 0")
	f.expectImport(more, "+0 ~0 =3 keys 0 down 0 cancelled 0")
	f.expectImport(cleanCSV, "+0 ~0 =2 keys 0 down 0 cancelled 0")
	caller, _ := f.Resolve("secret-0001", f.clock.Now())
	if of := caller.Tenant; of.Name != "شركة أكمي" || of.Plan != "pro" || of.BillingDay != 15 || of.Language != "ar" || caller.User != "analyst" || !f.Tenant("billing").Service {
		t.Errorf("acme's key proves %+v of %+v", caller, of)
	}
	f.expectAudit("acme", "tenant_imported", "tenant_changed", "key_changed")
	imports, err := records.AuditLog(t.Context(), f.store, tenant.ImportSubject, records.PageRequest{})
	if err != nil || len(imports.Items) != 2 || imports.Items[1].Detail["keys_added"] != "3" || imports.Items[1].Actor != admin {
		t.Errorf("the imports are audited as %+v, %v", imports.Items, err)
	}
	if bytes.Contains(f.storedBytes(), []byte("secret-")) {
		t.Error("a key is in the store")
	}
}

func TestImportFollowsTheRuleForPlans(t *testing.T) {
	f := newImportFixture(t)
	f.expectImport(cleanCSV, "+2 ~0 =0 keys 3 down 0 cancelled 0")
	const swap = "id,plan\nacme,free\n1001,pro"
	sample := f.expectImport(swap, "+0 ~2 =0 keys 0 down 1 cancelled 0").Sample
	ends := time.Date(2027, 1, 15, 0, 0, 0, 0, time.UTC)
	if f.Tenant("acme").Plan != "pro" || f.Tenant("1001").Plan != "pro" || !sample[0].Pending.At.Equal(ends) || sample[1].OldPlan != "free" {
		t.Errorf("the sample is %+v", sample)
	}
	f.clock.Advance(24 * time.Hour)
	f.expectImport(swap, "+0 ~0 =2 keys 0 down 0 cancelled 0")
	f.expectImport("id,name\nacme,Acme", "+0 ~1 =0 keys 0 down 0 cancelled 0")
	f.expectImport("id,plan\nacme,pro", "+0 ~1 =0 keys 0 down 0 cancelled 1")
}

func TestImportReadsFilesAsSpreadsheetsSaveThem(t *testing.T) {
	f := newImportFixture(t)
	want, err := f.previewCSV(cleanCSV)
	f.ok(err)
	f.expectImport(cleanCSV, "+2 ~0 =0 keys 3 down 0 cancelled 0")
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	tabs := with(", LLC", ", LLC", ",", "\t", "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(tabs)
		f.ok(err)
		return text
	}
	const header = "id,name,plan,key,billing_day,test"
	for name, text := range map[string]string{
		"BOM and CRLF":       "\ufeff" + with("\n", "\r\n"),
		"CR":                 with("\n", "\r"),
		"Unicode text":       utf16(unicode.LittleEndian),
		"big-endian":         utf16(unicode.BigEndian),
		"semicolons":         with(`"Café Noor, LLC"`, "Café Noor, LLC", ",", ";"),
		"sep line":           "\ufeffsep=;\r\n" + with(", LLC", ", LLC", ",", ";"),
		"spaces":             with(", LLC", ",\u00a0 LLC", ",", ", ", "acme", " acme "),
		"header as words":    with(header, "Tenant ID, NAME ,Plan,API Key,Billing Day,Test"),
		"Arabic header":      with(header, "\u200fالمعرّف,الإسم,الباقه,مفتاح API,يوم الفوترة,اختبار"),
		"title":              "Name,\"Our\ncustomers\"\n\"Q1\" list\n,,,\n\n" + cleanCSV,
		"blank rows":         with("\n", "\n\n , ,,\n"),
		"empty columns":      with("\n", ",,,\n"),
		"short rows":         with(",,\n", "\n"),
		"joined files":       with("\n1001", "\n"+header+"\n1001"),
		"Arabic digits":      with("1001", "١٠٠١", "15", "۱۵", "0002", "٠٠٠٢", "yes", "نعم"),
		"numbers":            with("15", "15.0", "1001", `="1001"`, "yes", "TRUE"),
		"plans in any case":  with("pro", "PRO", "free", "Free"),
		"direction marks":    with("acme", "\u200eac\u200fme", "شركة أكمي", "\u202bشركة \u200fأكمي\u202c", "pro", "\u2066pro\u2069"),
		"decomposed accents": with("é", "e\u0301"),
		"other columns":      with("id,name", ",id,email,name", "\nacme,", "\n1,acme,x,", "\n1001,", "\n2,1001,5\" disk,"),
	} {
		fresh, err := newImportFixture(t).previewCSV(text)
		for i := range min(len(fresh.Sample), len(want.Sample)) {
			fresh.Sample[i].Row = want.Sample[i].Row
		}
		if name == "other columns" && slices.Equal(fresh.IgnoredColumns, []string{"email"}) {
			fresh.IgnoredColumns = nil
		}
		if again, _ := f.previewCSV(text); err != nil || !reflect.DeepEqual(fresh, want) || again.Unchanged != 2 {
			t.Errorf("%s: %+v, %s; over the clean file, %+v", name, fresh, f.problemsOf(err), again)
		}
	}
}

func TestImportNamesEachProblemAndStoresNothing(t *testing.T) {
	f := newImportFixture(t)
	f.expectImport(cleanCSV, "+2 ~0 =0 keys 3 down 0 cancelled 0")
	revoked, _ := f.Resolve("secret-0003", f.clock.Now())
	f.ok(f.RevokeKey(t.Context(), admin, "acme", revoked.Key))
	legacy, err := charmap.Windows1256.NewEncoder().String(cleanCSV)
	f.ok(err)
	const header = "id,name,plan,key\nnew,New,pro,secret-1000\n"
	for _, c := range [][2]string{
		{"\ufeff\r\n", "0 empty"},
		{"PK\x03\x04\x14\x00", "0 workbook"},
		{"i\x00d\x00", "0 not_text"},
		{legacy, "2 code_page"},
		{"\xc7\xe1\xe3\xda\xd1\xdd,plan\na,pro", "1 code_page"},
		{"a,A,pro,secret-1000", "0 no_header"},
		{"name,plan\nA,pro", "1 no_id"},
		{"id,name\n,,\n", "0 no_rows"},
		{"id,naem,plna,Access Key,email\na,,,secret-1000,", "1 near_miss; 1 near_miss; 1 near_miss"},
		{"Tenants\n\nid,key,API key\na,,", "3 key column_twice"},
		{header + strings.Repeat(",", 2<<20), "3 row_too_long"},

		{"sep=,\nTitle\n\nid,name,plan\na,\"two\nlines\",pro\n\n,,\nb,B,gold", "7 plan unknown_plan"},
		{header + "a,\"A,pro,secret-1001\nb,B,pro,secret-1002", "3 quotes"},
		{header + "a,\"A,pro,secret-1001\nb,B\",pro,secret-1002", "3 quotes"},
		{header + "a,A, LLC,pro,secret-1001", "3 extra_cells"},
		{"id,name,key,key_name\na,A, Incorporated,secret-1001,\nb,B,secret-1002,,\nc,C\x1b[0m,,", "2 extra_cells; 4 name control"},
		{header + "a;A;pro;secret-1001", "3 one_cell"},
		{header + "Total,,,", "3 totals"},
		{header + ",A,pro,secret-1001\nشركة,,,", "3 id id_missing; 4 id tenant_id"},
		{header + "1.23E+15,A,pro,\"1,23457E+19\"", "3 id scientific; 3 key scientific"},
		{header + "1234567890123450000,A,,\n2234567890123450000,B,,", "3 id rounded"},
		{header + "a,#N/A,,\nb,???? ????,,\nc,Ø´Ø±ÙƒØ©,,", "3 name spreadsheet_error; 4 name garbled; 5 name garbled"},
		{header + "a,,,secret\nb,,,Bearer secret-1001", "3 key key_length; 4 key key_characters"},
		{header + "secret-1001,,,secret-1001\na,key secret-1002,,secret-1002", "3 id key_exposed; 4 name key_exposed"},
		{header + "secret-1001,,secret-1002,", "3 plan unknown_plan"},
		{header + "new,Other,PRO,\nnew,,free,", "3 name conflict; 4 plan conflict"},
		{header + "a,,,secret-1000\nb,,,secret-0001\nacme,,,secret-0003", "3 key key_shared; 4 key key_taken; 5 key key_revoked"},
		{"id,key,key_sha256\na,,secret-1001\nb,secret-1002," + keyEntry("other-key").SHA256, "2 key_sha256 key_digest; 3 key_sha256 digest_differs"},
		{"id,key,user\na,,analyst\nb,secret-1001,x\nb,secret-1001,y\nc,secret-1002,x y", "2 key key_missing; 4 user conflict; 5 user user_id"},
		{"id,language,kind,billing_day,test\na,fr,robot,32,perhaps\nb,,service,5,\nc,,,NaN,",
			"2 language tenant_language; 2 kind kind; 2 billing_day billing_day; 2 test test; 3 billing_day service_billing_day; 4 billing_day billing_day"},
	} {
		if _, err := f.importCSV(c[0]); f.problemsOf(err) != c[1] || !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%.80q: %s; want %s", c[0], f.problemsOf(err), c[1])
		}
	}
	if f.Len() != 2 {
		t.Errorf("there are %d tenants", f.Len())
	}
}

func TestImportBounds(t *testing.T) {
	f := newImportFixture(t)
	var problems, keys strings.Builder
	for i := range tenant.MaxKeys + 1 {
		fmt.Fprintf(&problems, "a%d,gold\nb %d,\n", i, i)
		fmt.Fprintf(&keys, "acme,secret-%04d\n", i)
	}
	_, err := f.importCSV("id,plan\n" + problems.String())
	if refused, _ := errors.AsType[*tenant.ImportError](err); refused.Total != 2002 || len(refused.Problems) != 100 || refused.Problems[99].Row != 101 {
		t.Errorf("%d problems: %s", refused.Total, f.problemsOf(err))
	}
	for text, want := range map[string]string{
		"id,key\n" + keys.String():                             "1002 key too_many_keys",
		"id\n" + strings.Repeat("a\n", tenant.MaxImportRows+1): "0 too_many_rows",
	} {
		if _, err := f.importCSV(text); f.problemsOf(err) != want {
			t.Errorf("%s, want %s", f.problemsOf(err), want)
		}
	}
	if _, err := tenant.ReadImport(make([]byte, tenant.MaxImportBytes+1)); f.problemsOf(err) != "0 too_large" {
		t.Error(err)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(cleanCSV)
	f.Add("sep=;\nTitle\nid;key_sha256;user;kind\n\"a\nb\";=\"1\";;service")
	directory := newImportFixture(f)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := tenant.ReadImport([]byte(text))
		if err == nil {
			_, err = directory.PreviewImport(t.Context(), file)
		}
		if refused, ok := errors.AsType[*tenant.ImportError](err); err != nil && (!ok || len(refused.Problems) == 0) {
			t.Error(err)
		}
	})
}
