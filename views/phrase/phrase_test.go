package phrase

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func printers(t *testing.T) (english, arabic *locales.Printer) {
	t.Helper()
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	return catalogue.Printer(locales.English), catalogue.Printer(locales.Arabic)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../..", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parse(t *testing.T, text string) *policyrecord.Policy {
	t.Helper()
	file, problems := policyrecord.Parse("f", []byte(text))
	if problems != nil {
		t.Fatal(problems)
	}
	return file.Policy
}

// inBoth returns a check that something has sound words in each language.
func inBoth(t *testing.T) func(write func(*locales.Printer) string) {
	english, arabic := printers(t)
	return func(write func(*locales.Printer) string) {
		t.Helper()
		en, ar := write(english), write(arabic)
		if both := en + ar; en == "" || en == ar || strings.Contains(both, locales.MissingMark) || strings.Contains(both, "<no value>") {
			t.Errorf("unsound words: %q and %q", en, ar)
		}
		opened := strings.Count(ar, "\u2066") + strings.Count(ar, "\u2068")
		if strings.Contains(en, "\u2069") || opened != strings.Count(ar, "\u2069") {
			t.Errorf("stray isolates: %q and %q", en, ar)
		}
	}
}

// checkAllUsed fails if the catalogue has a message under prefix that the test did not reach.
func checkAllUsed(t *testing.T, prefix string, used map[string]bool) {
	t.Helper()
	for _, match := range regexp.MustCompile(`(?m)^(`+prefix+`\.\S+):`).FindAllStringSubmatch(read(t, "locales/messages/policy.en.yaml"), -1) {
		if !used[match[1]] {
			t.Errorf("nothing produced %s", match[1])
		}
	}
}

const minimal = "deployment:\n  upstream: http://a\n"

func TestEveryProblemHasWords(t *testing.T) {
	manyPlans, wideSection := "plans:\n", "x: &x\n"
	for i := range 750 {
		name := strings.Repeat("p", 1+i/26) + string(rune('a'+i%26))
		manyPlans, wideSection = manyPlans+"  "+name+": {<<: *x}\n", wideSection+"  "+name+":\n"
	}
	files := []string{
		"", "\xff", strings.Repeat(" ", policyrecord.MaxFileBytes+1), minimal + "  name: " + strings.Repeat("a", 999),
		wideSection + manyPlans, strings.ReplaceAll(manyPlans, "<<: *x", ""),
	}
	for _, example := range strings.Split(read(t, "policyrecord/testdata/problems.txt"), "\n=== ")[1:] {
		_, text, _ := strings.Cut(example, "\n")
		files = append(files, text, minimal+text)
	}
	problems := policyrecord.Settings{}.Set("deployment", "x")
	for _, text := range files {
		_, found := policyrecord.Parse("f", []byte(text))
		problems = append(problems, found...)
	}
	for _, example := range strings.Split(read(t, "policyrecord/testdata/warnings.txt"), "\n=== ")[1:] {
		_, text, _ := strings.Cut(example, "\n")
		if !strings.HasPrefix(text, "deployment") {
			text = minimal + text
		}
		problems = append(problems, parse(t, text).Warnings()...)
	}
	_, switchedOff := policyrecord.Build(policyrecord.Settings{"classes.default.bounds.graphql.depth": {Text: "5"}})
	spending := parse(t, read(t, "policyrecord/testdata/spending.yaml"))
	problems = slices.Concat(problems, switchedOff, spending.On(policyrecord.Setup{}).Unkept(), parse(t, minimal).WarningsAfter(spending),
		policyrecord.Settings{}.Set("classes.a.spend.models", "a input=1\nb input=1 input=1\nc input=1 output=1\nc input=1 output=1"))
	secret := parse(t, `identity: {lookup: {url: "https://example.com?key=${FALAJ_SECRET_A}"}}`)
	problems = append(problems, secret.On(policyrecord.Setup{Getenv: func(string) string { return "" }}).Unkept()...)
	byKey := parse(t, `classes: {a: {routes: [/a], limits: {key: {rate: 1/s, counted: global}}}}`)
	problems = append(problems, byKey.On(policyrecord.Setup{GlobalCounters: true}).Unkept()...)
	check, used := inBoth(t), map[string]bool{}
	for _, problem := range problems {
		used["problem."+problem.Code] = true
		check(func(p *locales.Printer) string { return Problem(p, problem) })
	}
	checkAllUsed(t, "problem", used)
}

func TestEveryFieldHasWords(t *testing.T) {
	check, used := inBoth(t), map[string]bool{}
	for _, field := range policyrecord.Fields() {
		used[field.Key+".label"], used[field.Key+".help"] = true, true
		check(func(p *locales.Printer) string { return Label(p, field) })
		check(func(p *locales.Printer) string { return Help(p, field) })
		for _, value := range field.Allowed {
			used[field.Key+".value."+value] = true
			check(func(p *locales.Printer) string { return Choice(p, field, value) })
		}
	}
	for _, column := range policyrecord.PriceColumns() {
		used[column.Key+".label"] = true
		check(func(p *locales.Printer) string { return Label(p, column) })
	}
	checkAllUsed(t, "field", used)
}

const remainingCases = minimal + `
  mode: observe
plans:
  all: {limits: {tenant: {rate: 0/s}, user: {rate: 1/s}, key: {rate: 1/s}}}
classes:
  strict: {routes: [/a], mode: enforce, outage: {action: reject}, limits: {key: {concurrency: 1}}}
  unbudgeted: {routes: [/b], mode: enforce, spend: {reserve: 1, models: {m: {input: 1, output: 1}}}}
`

func TestEveryStatementAndLimitHasWords(t *testing.T) {
	check, used := inBoth(t), map[string]bool{}
	for _, policy := range []*policyrecord.Policy{
		parse(t, read(t, "policyrecord/testdata/full.yaml")), parse(t, remainingCases), parse(t, read(t, "policyrecord/testdata/spending.yaml")),
		parse(t, read(t, "policyrecord/testdata/identities.yaml")), parse(t, minimal+"identity: {unverified: pass}"),
		parse(t, minimal+`classes:
  sync: {background: true, limits: {deployment: {concurrency: 2}}, queue: {wait: 2s}}
  login: {routes: [/login], priority: high, limits: {deployment: {rate: 5/s}}}`),
	} {
		for _, class := range policy.Classes {
			record := policy.Record(class)
			for i, topic := range record.Topics {
				used[topic.Key+".label"] = true
				for _, s := range topic.Statements {
					used[s.Key] = true
				}
				check(func(p *locales.Printer) string {
					written := Record(p, policyrecord.Record{Topics: record.Topics[i : i+1]})[0]
					return written.Label + strings.Join(written.Lines, "\n")
				})
			}
			for _, e := range policy.ForTestKeys(class) {
				check(func(p *locales.Printer) string {
					return Effective(p, e) + Subject(p, e.Level, e.Scope) + Level(p, e.Level)
				})
			}
			for _, plan := range policy.PlanNames() {
				for _, e := range policy.Applying(class, plan, policyrecord.Limits{policyrecord.ScopeUser: {Concurrency: new(int64(2))}}) {
					check(func(p *locales.Printer) string { return Effective(p, e) })
					for _, level := range slices.DeleteFunc([]policyrecord.Level{e.RateFrom, e.ConcurrencyFrom}, func(l policyrecord.Level) bool { return l == "" }) {
						check(func(p *locales.Printer) string { return Level(p, level) })
					}
				}
			}
		}
	}
	checkAllUsed(t, "record", used)
}

func TestWording(t *testing.T) {
	en, ar := printers(t)
	policy := parse(t, read(t, "policyrecord/testdata/full.yaml"))
	reads, reports := policy.Applying(policy.Classes["reads"], "", nil)[0], policy.Applying(policy.Classes["reports"], "", nil)[0]
	_, problems := policyrecord.Parse("falaj.yaml", []byte(minimal+"  mdoe: observe\n"))
	value := func(p *locales.Printer, path string) string {
		field, _ := policyrecord.FieldAt(path)
		return Value(p, field, policy.Settings[path])
	}
	spending := parse(t, read(t, "policyrecord/testdata/spending.yaml"))
	billing := func(quotaMode, mode, exempt string) string {
		p := parse(t, minimal+"  mode: "+mode+"\nplans: {a: {quota: 5/day, quota_mode: "+quotaMode+"}}\nclasses: {default: {exempt: "+exempt+"}}")
		lines := Record(en, p.Record(p.Classes["default"]))[11].Lines
		return strings.TrimPrefix(lines[len(lines)-1], "(Plan a) ")
	}
	sms := Record(en, spending.Record(spending.Classes["sms"]))[8].Lines
	for _, c := range [][2]string{
		{sms[0], "Each request reserves SAR 0.25 before it is sent on."},
		{sms[2], "(Plan free) Each tenant may hold and spend SAR 20.00 a month, in all paid classes together."},
		{Budget(ar, policyrecord.Budget{Amount: 1_500_000, Per: policyrecord.Daily}, "KWD"), "1.500 د.ك في اليوم"},
		{billing("hard", "enforce", "[]"), "Each tenant's quota is 5 a day, in all billed classes together. Requests beyond it are refused."},
		{billing("hard", "observe", "[]"), billing("soft", "enforce", "[]")},
		{billing("hard", "enforce", "[plan]"), "No quota applies."},
		{MoneyRounded(en, 1_500_000, "JPY"), "JPY 2"},
		{Effective(en, reads), "600 a minute, up to 50 at once, for each tenant, in this deployment"},
		{Effective(ar, reads), "600 في الدقيقة، حتى 50 في المرة الواحدة، لكل جهة، في بيئة التشغيل هذه"},
		{Amount(en, reports), "100 a minute, in a sliding window, 2 requests in progress at a time"},
		{Amount(en, policyrecord.Effective{}), "no limit"},
		{Rate(en, policyrecord.Rate{Units: 1000, Period: time.Hour}), "1,000 an hour"},
		{Rate(en, policyrecord.Rate{Units: 3, Period: 10 * time.Minute}), "3 every 10 minutes"},
		{Rate(ar, policyrecord.Rate{Units: 3, Period: 2 * time.Minute}), "3 كل دقيقتين"},
		{Size(en, 1500_000) + ", " + Size(ar, 2<<20), "1,500 kB, 2 ميبيبايت"},
		{Duration(en, time.Second), "1 second"},
		{Duration(en, 1500*time.Millisecond), "1,500 milliseconds"},
		{Duration(ar, 2*time.Minute), "دقيقتان"},
		{Duration(ar, 72*time.Hour), "3 أيام"},
		{Duration(ar, 11*24*time.Hour), "11 يومًا"},
		{Mode(en, policyrecord.Observe), "Observe"},
		{value(en, "deployment.limits.deployment.concurrency"), "2,000"},
		{value(en, "classes.reads.limits.user.rate"), "120 a minute"},
		{value(en, "classes.reads.outage.for"), "15 minutes"},
		{value(en, "classes.otp.public"), "Open to anyone"},
		{value(en, "classes.otp.owner"), "Not set"},
		{value(ar, "deployment.trusted_proxies"), "\u206810.0.0.0/8\u2069، \u2068192.0.2.7\u2069"},
		{Problems(en, problems)[0], "falaj.yaml:3: deployment.mdoe: There is no setting named “mdoe”. Did you mean “mode”?"},
		{Record(en, policy.Record(policy.Classes["reads"]))[3].Lines[0], "(Plans free, trial, or no plan) Each tenant: up to 50 at once."},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %q\nwant %q", c[0], c[1])
		}
	}
}
