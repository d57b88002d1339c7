package policyrecord

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

const minimal = "deployment:\n  upstream: http://127.0.0.1:9000\n"

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustParse(t testing.TB, text string) *File {
	t.Helper()
	file, problems := Parse("policy.yaml", []byte(text))
	if problems != nil {
		t.Fatalf("%v in\n%s", problems, text)
	}
	return file
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func codes(problems Problems) string {
	var all []string
	for _, p := range problems {
		all = append(all, p.Code)
	}
	return strings.Join(all, " ")
}

func TestParseFillsInThePolicy(t *testing.T) {
	file := mustParse(t, fixture(t, "full.yaml"))
	d := file.Policy.Deployment
	equal(t, "deployment", []string{d.Name, d.Zone.String(), d.Currency, d.Upstream.Path, string(d.Mode), d.DocsURL},
		[]string{"sa-riyadh", "Asia/Riyadh", "SAR", "/api", "enforce", "https://docs.example.com/limits"})
	equal(t, "proxies", d.TrustedProxies, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.7/32")})
	equal(t, "plans", file.Policy.PlanNames(), []string{"free", "pro", "trial"})
	equal(t, "classes", file.Policy.ClassNames(), []string{"later", "otp", "reads", "reports", "default"})
	equal(t, "reports", *file.Policy.Classes["reports"], Class{
		Name: "reports", Routes: []Route{{Match: "POST /{version}/reports", Weight: 1}}, Mode: Observe, Plans: map[string]Limits{},
		Limits: Limits{
			ScopeTenant:     {Rate: &Rate{100, time.Minute}, Algorithm: SlidingWindow, Concurrency: new(int64(2)), Counted: PerDeployment},
			ScopeDeployment: {Concurrency: new(int64(8))},
		},
		Bounds: Bounds{Timeout: 90 * time.Second, TimeoutStated: true}, Outage: Outage{Action: Reject}, Retry: Retry{5, 10 * time.Minute}, Upstream: d.Upstream,
		Billing: BillCompleted, Idempotency: IdempotencyOff, Priority: PriorityNormal,
	})
	equal(t, "default", *file.Policy.Classes[DefaultClass], Class{
		Name: DefaultClass, Mode: Enforce, Limits: Limits{}, Plans: map[string]Limits{},
		Bounds: Bounds{Timeout: time.Minute}, Outage: Outage{Action: Fallback, For: 15 * time.Minute}, Retry: Retry{3, 2 * time.Minute}, Upstream: d.Upstream,
		Billing: BillCompleted, Idempotency: IdempotencyOff, Priority: PriorityNormal,
	})
	equal(t, "weight", file.Policy.Classes["reads"].Routes[1], Route{Match: "GET /{version}/items", Weight: 2})
	equal(t, "tenants", file.Tenants, []TenantEntry{{
		ID: "acme.example", Name: "شركة أكمي", Plan: "pro", Language: "ar", Line: 52,
		Keys:      []KeyEntry{{"backend", "2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b", "u-1", false}},
		Overrides: map[string]Limits{"reports": {ScopeTenant: {Concurrency: new(int64(4))}}},
	}})
}

// examples reads a fixture of policy files, by their names.
func examples(t *testing.T, name string) map[string]string {
	files := map[string]string{}
	for _, example := range strings.Split(fixture(t, name), "\n=== ")[1:] {
		name, text, _ := strings.Cut(example, "\n")
		if !strings.HasPrefix(text, "deployment") {
			text = minimal + text
		}
		files[name] = text
	}
	return files
}

// marked lists the problems that an example's comments expect, as placed writes them.
func marked(text string) (want []string) {
	for i, line := range strings.Split(text, "\n") {
		_, mark, _ := strings.Cut(line, "#!")
		for code := range strings.FieldsSeq(mark) {
			want = append(want, fmt.Sprintf("policy.yaml:%d %s", i+1, code))
		}
	}
	return want
}

func placed(problems Problems) (got []string) {
	for _, p := range problems {
		got = append(got, fmt.Sprintf("%s:%d %s", p.File, p.Line, p.Code))
	}
	return got
}

func TestEveryProblemIsReportedOnItsLine(t *testing.T) {
	for name, text := range examples(t, "problems.txt") {
		for _, newline := range []string{"\n", "\r\n"} {
			file, problems := Parse("policy.yaml", []byte(strings.ReplaceAll(text, "\n", newline)))
			equal(t, name, placed(problems), marked(text))
			if file != nil || strings.Contains(fmt.Sprintf("%#v", problems), "hunter2") {
				t.Errorf("%s: got a file, or a secret in %#v", name, problems)
			}
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	text := fixture(t, "full.yaml")
	want := mustParse(t, text)
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
	for name, variant := range map[string]string{
		"byte order mark":  "\ufeff" + text,
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16":           string(wide),
		"no-break spaces":  strings.ReplaceAll(text, " ", "\u00a0"),
		"closing markers":  text + "...\n",
		"empty document":   text + "---\n",
		"stray tabs":       text + "\t\n\t# note\n",
		"grouped digits":   strings.NewReplacer("5000/s", "5,000/s", "2000", "2,000", "10000/h", "١٠,٠٠٠/h").Replace(text),
		"no final newline": strings.TrimSpace(text),
	} {
		got := mustParse(t, variant)
		equal(t, name, got.Settings, want.Settings)
		equal(t, name, got.Tenants, want.Tenants)
	}
	for name, variant := range map[string]string{
		"directive":           "%YAML 1.2\n---\n" + text,
		"JSON with tabs":      strings.ReplaceAll(string(want.Settings.JSON()), "  ", "\t"),
		"JSON with \\/":       strings.ReplaceAll(string(want.Settings.JSON()), "/", `\/`),
		"JSON with no spaces": strings.NewReplacer("\n", "", "  ", "", `": `, `":`).Replace(string(want.Settings.JSON())),
	} {
		equal(t, name, mustParse(t, variant).Settings, want.Settings)
	}
}

func TestScalarsKeepTheirSpelling(t *testing.T) {
	file := mustParse(t, minimal+"plans: {1e3: , no: , null: }\ntenants:\n  007: {name: 1.10}\n  b:\n    name: >\n      Two\n      lines\n")
	equal(t, "plans", file.Policy.PlanNames(), []string{"1e3", "no", "null"})
	equal(t, "tenants", []string{file.Tenants[0].ID, file.Tenants[0].Name, file.Tenants[1].Name}, []string{"007", "1.10", "Two lines"})
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	s := mustParse(t, minimal+`
classes:
  a:
    routes: /a
    limits:
      tenant: &usual {rate: 5/s, burst: 2}
      user: &slots {rate: 7/s, concurrency: 1}
      key: *usual
      ip:
        burst: 3
        <<: [*usual, *slots]
`).Settings
	for path, want := range map[string]string{"key.burst": "2", "ip.burst": "3", "ip.rate": "5/s", "ip.concurrency": "1"} {
		equal(t, path, s["classes.a.limits."+path].Text, want)
	}
}

func repeated(count int, format string) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestFilesBeyondTheBounds(t *testing.T) {
	laughs := "x0: &x0 [a, a]\n"
	for i := range 60 {
		laughs += fmt.Sprintf("x%d: &x%[1]d [*x%d, *x%[2]d]\n", i+1, i)
	}
	wide := "x: &x {" + repeated(1000, "k%d: 1, ") + "}\n"
	for _, c := range []struct{ name, text, want string }{
		{"empty", "", "empty_file"},
		{"comments only", "# nothing\n", "empty_file"},
		{"legacy encoding", minimal + "# \xd4\xd1\xdf\xc9\n", "not_utf8"},
		{"large", minimal + strings.Repeat("#\n", MaxFileBytes/2), "file_too_large"},
		{"long value", minimal + "  name: " + strings.Repeat("a", 101), "too_long"},
		{"long key", minimal + strings.Repeat("k", 600) + ": [a]", "too_deep"},
		{"nested items", strings.Repeat("- ", 100) + "a", "too_deep"},
		{"nested keys", strings.Repeat("a: ", 100) + "a", "too_deep"},
		{"nested anchors", "a: " + strings.Repeat("&a ", 100) + "a", "too_deep"},
		{"long section", minimal + "tenants:\n" + repeated(maxMembers+1, "  t%d:\n"), "too_many"},
		{"plans", minimal + "plans:\n" + repeated(MaxPlans+1, "  p%d:\n"), "too_many"},
		{"doubling aliases", minimal + laughs + "classes: {a: {routes: *x60}}", "want_value"},
		{"wide merges", minimal + wide + "plans:\n" + repeated(600, "  p%d: {<<: *x}\n"), "too_many_aliases"},
	} {
		_, problems := Parse("f", []byte(c.text))
		if !slices.Contains(strings.Fields(codes(problems)), c.want) || problems[0].Line < 1 {
			t.Errorf("%s: got %.200s, want %s", c.name, codes(problems), c.want)
		}
	}
}

func TestStarterIsValidWithItsExamplesToo(t *testing.T) {
	for _, upstream := range []string{"https://api.example.com/v1", "http://[::1]:9000"} {
		d := mustParse(t, string(Starter(upstream))).Policy.Deployment
		equal(t, "starter", []string{d.Upstream.String(), string(d.Mode)}, []string{upstream, "observe"})
	}
	lines := strings.Split(string(Starter("")), "\n")
	for i, line := range lines {
		indent, example, _ := strings.Cut(line, "# ")
		key, _, isSetting := strings.Cut(strings.TrimLeft(example, " "), ":")
		if strings.TrimSpace(indent) == "" && key != "yaml-language-server" && (isSetting && !strings.Contains(key, " ") || strings.HasPrefix(key, "- ")) {
			lines[i] = indent + strings.Replace(example, "64 hex digits", strings.Repeat("a", 64), 1)
		}
	}
	file := mustParse(t, strings.Join(lines, "\n"))
	equal(t, "classes", file.Policy.ClassNames(), []string{"chat", "imports", "login", "reads", "reports", "sms", "default"})
	equal(t, "keys", len(file.Tenants[0].Keys), 1)
}

func TestTheReferenceIsCurrent(t *testing.T) {
	reference := fixture(t, "../../docs/policy/reference.md")
	for _, block := range strings.Split(reference, "```yaml\n")[1:] {
		example, _, _ := strings.Cut(block, "```")
		mustParse(t, example)
	}
	for _, field := range Fields() {
		if name := field.Name(); name != anyName && !strings.Contains(reference, name+"`") {
			t.Errorf("docs/policy/reference.md does not mention %s", field.Path)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fixture(f, "full.yaml"))
	f.Add(fixture(f, "identities.yaml"))
	f.Add(fixture(f, "spending.yaml"))
	for example := range strings.SplitSeq(fixture(f, "problems.txt"), "\n=== ") {
		_, text, _ := strings.Cut(example, "\n")
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, problems := Parse("f", []byte(text))
		for _, p := range problems {
			if p.Line < 1 {
				t.Errorf("%+v has no line", p)
			}
		}
		if problems == nil {
			_ = file.Warnings() // It must not panic.
			equal(t, "exported", mustParse(t, string(file.Settings.YAML())).Settings, file.Settings)
		}
	})
}
