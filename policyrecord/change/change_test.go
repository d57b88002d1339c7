package change

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// edit applies steps separated by semicolons: "PATH=TEXT" sets, and "-SECTION" removes. A bar
// separates a list's items, and @ stands for the class reads.
func edit(t *testing.T, s policyrecord.Settings, steps string) policyrecord.Settings {
	t.Helper()
	s = s.Clone()
	for step := range strings.SplitSeq(strings.NewReplacer("@", "classes.reads", "|", "\n").Replace(steps), ";") {
		step = strings.TrimSpace(step)
		if section, ok := strings.CutPrefix(step, "-"); ok {
			s.Remove(section)
		} else if path, text, ok := strings.Cut(step, "="); ok {
			if problems := s.Set(path, text); problems != nil {
				t.Fatal(problems)
			}
		}
	}
	return s
}

func sample(t *testing.T) policyrecord.Settings {
	return edit(t, nil, `deployment.upstream=http://a; deployment.trusted_proxies=10.0.0.1; plans.pro.limits.tenant.rate=9000/h;
		@.routes=/a|/b; @.limits.tenant.rate=600/min; @.limits.tenant.burst=50; @.limits.user.rate=60/min;
		@.plans.pro.tenant.rate=900/min; @.plans.pro.key.rate=5/s; @.outage.ceiling=60/min;
		@.bounds.body=1MiB; @.bounds.records.max=50; @.weigh.by=records; @.weigh.per=10; identity.lookup.url=http://a/me`)
}

func TestWhatLoosens(t *testing.T) {
	for steps, want := range map[string]bool{
		"@.limits.tenant.rate=11/s":                            true,
		"@.limits.tenant.rate=10/s":                            false,
		"@.limits.tenant.rate=36000/h":                         false, // the same pace, and the burst still holds
		"@.limits.user.rate=3600/h":                            true,  // the same pace, and sixty times the burst
		"-@.limits.user":                                       true,
		"-@.limits.tenant.burst":                               true,
		"@.limits.user.burst=60":                               false,
		"@.limits.user.burst=61":                               true,
		"@.limits.key.burst=6":                                 true, // it meets the plan's rate
		"@.limits.ip.rate=9/s":                                 false,
		"@.limits.tenant.concurrency=5":                        false,
		"-@.plans.pro.tenant":                                  false, // back to the class's lower rate
		"@.plans.pro.user.rate=61/min":                         true,
		"@.limits.user.algorithm=token_bucket":                 false,
		"@.limits.user.algorithm=fixed_window":                 true,
		"@.limits.user.counted=instance":                       true,
		"@.mode=observe":                                       true,
		"@.mode=enforce":                                       false,
		"deployment.mode=observe":                              true,
		"@.public=true":                                        true,
		"@.bounds.timeout=61s":                                 true,
		"@.bounds.timeout=59s":                                 false,
		"@.outage.ceiling=2/s":                                 true,
		"-@.outage; @.outage.action=reject":                    false,
		"@.routes=/b|/a":                                       false,
		"@.routes=/a":                                          true,
		"deployment.trusted_proxies=10.0.0.0/8":                true,
		"-deployment.trusted_proxies":                          false,
		"@.routes=/a note=Slow.|/b":                            false,
		"@.routes=/a host=a.example|/b":                        true,
		"@.exempt=plan":                                        true,
		"@.bounds.body=1MB":                                    false,
		"@.bounds.body=1100kB":                                 true,
		"-@.bounds.body":                                       true,
		"@.bounds.duration=1s":                                 false,
		"@.bounds.records.path=items":                          true,
		"-@.bounds.records; -@.weigh":                          true,
		"@.weigh.per=11":                                       true,
		"@.weigh.per=9":                                        false,
		"@.bounds.graphql=true; @.bounds.graphql.depth=99":     false,
		"@.bounds.page_size.param=n; @.bounds.page_size.max=9": false,
		"@.limits.field.from=body.a; @.limits.field.rate=1/s":  false,
		"identity.unverified=pass":                             true,
		"identity.jwt.issuer=x":                                true,
		"identity.lookup.cache=61s":                            true,
		"-identity.lookup":                                     false,
		"identity.test_keys.rate=11/min":                       true,
		"identity.test_keys.rate=9/min":                        false,
		"@.owner=someone":                                      false,
		"-@":                                                   true,
	} {
		changes := Diff(sample(t), edit(t, sample(t), steps))
		if got := slices.ContainsFunc(changes, func(c Change) bool { return c.Loosens }); got != want || len(changes) == 0 {
			t.Errorf("%s: want loosens %v, got %+v", steps, want, changes)
		}
	}
}

func TestWhatLoosensSpending(t *testing.T) {
	paid := edit(t, sample(t), `-@.outage; deployment.currency=SAR; plans.pro.quota=3100/month; plans.pro.budget=10/day; @.spend.reserve=0.25;
		@.spend.models=a* input=2 output=2|ab input=3 output=3`)
	for steps, want := range map[string]bool{
		"plans.pro.quota=3101/month": true, "plans.pro.quota=100/day": false, "plans.pro.quota=101/day": true, "-plans.pro.quota": true,
		"plans.pro.budget=10/month": false, "plans.pro.budget=11/month": true, "deployment.budget=1/day": false, "plans.pro.quota_mode=soft": true,
		"@.spend.reserve=0.249": true, "@.spend.reserve=1": false, "-@.spend.reserve": true, "-@.spend": true, "@.spend.budget=1/day": false,
		"@.spend.release_on=404": false, "@.spend.release_on=none": false, "@.spend.release_on=4xx 503": true,
		"@.spend.idempotency=required": false, "@.billing=none": true, "@.billing=attempted": false, "@.limits.user.counted=global": false,
		"@.spend.models=a* input=2 output=2":                                         true, // ab falls to the cheaper prefix
		"@.spend.models=ab input=3 output=4":                                         false,
		"@.spend.models=ab input=3 output=3 cache_read=1":                            true,
		"@.spend.models=ab input=3 output=3|b input=9 output=9":                      true,
		"@.spend.models=a* input=2 output=2|ab input=3 output=3|ac input=5 output=5": false,
		"deployment.currency=KWD":                                                    true,
	} {
		changes := Diff(paid, edit(t, paid, steps))
		if got := slices.ContainsFunc(changes, func(c Change) bool { return c.Loosens }); got != want || len(changes) == 0 {
			t.Errorf("%s: want loosens %v, got %+v", steps, want, changes)
		}
	}
}

func TestDiffIsInFileOrder(t *testing.T) {
	text := func(s string) policyrecord.Value { return policyrecord.Value{Text: s} }
	got := Diff(sample(t), edit(t, sample(t), "classes.new=; -@.limits.user; deployment.upstream=http://b"))
	want := []Change{
		{Path: "deployment.upstream", Kind: Changed, Old: text("http://a"), New: text("http://b")},
		{Path: "classes.new", Kind: Added},
		{Path: "classes.reads.limits.user.rate", Kind: Removed, Old: text("60/min"), Loosens: true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, edited, current, want, conflicts string }{
		{"apart", "@.owner=a", "-@.limits.user", "@.owner=a; -@.limits.user", ""},
		{"alike", "@.owner=a", "@.owner=a", "@.owner=a", ""},
		{"against", "@.owner=a", "@.owner=b", "@.owner=a", "@.owner"},
		{"removed against changed", "-@.limits.user", "@.limits.user.rate=1/s", "-@.limits.user", "@.limits.user.rate"},
		{"list items", "@.routes=/b|/c", "@.routes=/a|/b weight=2|/d", "@.routes=/b weight=2|/d|/c", ""},
		{"one route twice", "@.routes=/a|/b|/{x} weight=2", "@.routes=/a|/b|/{y}", "@.routes=/a|/b|/{x} weight=2", "@.routes"},
		{"two models", "@.spend.models=a input=1 output=1", "@.spend.models=b input=1 output=1", "@.spend.models=b input=1 output=1|a input=1 output=1", ""},
		{"one model twice", "@.spend.models=a input=1 output=1", "@.spend.models=a input=2 output=1", "@.spend.models=a input=1 output=1", "@.spend.models"},
		{"two release rules", "@.spend.release_on=none", "@.spend.release_on=503", "@.spend.release_on=none", "@.spend.release_on"},
		{"one new class twice", "classes.n.routes=/m", "classes.n.routes=/n; classes.n.owner=b", "classes.n.routes=/n|/m; classes.n.owner=b", ""},
		{"class deleted", "-@", "@.owner=b; @.routes=/a|/b|/c", "-@", "@.owner @.routes"},
		{"class stays deleted", "plans.free=", "-@", "-@; plans.free=", ""},
		{"class comes back whole", "@.owner=a", "-@", "@.owner=a", "@"},
		{"class comes back without a deleted plan", "@.owner=a", "-@; -plans.pro", "@.owner=a; -plans.pro", "@"},
		{"plan deleted", "-plans.pro", "@.plans.pro.user.rate=1/s", "-plans.pro", "@.plans.pro.user.rate"},
		{"plan comes back whole", "@.plans.pro.user.rate=1/s", "-plans.pro", "@.plans.pro.user.rate=1/s", "plans.pro"},
	} {
		base := sample(t)
		got, conflicts := Merge(base, edit(t, base, c.edited), edit(t, base, c.current))
		if want := edit(t, base, c.want); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: differs by %+v", c.name, Diff(want, got))
		}
		if got := strings.ReplaceAll(strings.Join(conflicts, " "), "classes.reads", "@"); got != c.conflicts {
			t.Errorf("%s: conflicts %q, want %q", c.name, got, c.conflicts)
		}
	}
}

func TestMergeLaws(t *testing.T) {
	steps := []string{
		"-@", "-plans.pro", "@.owner=a", "@.owner=b", "@.routes=/a|/c", "@.routes=/d", "-@.limits", "classes.n.routes=/n",
		"plans.pro=; @.plans.pro.user.rate=1/s", "plans.free=; classes.n.plans.free.key.rate=1/s", "-plans.free",
	}
	const seed = 7
	random := rand.New(rand.NewPCG(seed, seed))
	vary := func(s policyrecord.Settings) policyrecord.Settings {
		for range random.IntN(4) {
			s = edit(t, s, steps[random.IntN(len(steps))])
		}
		return s
	}
	for round := range 300 {
		base := vary(sample(t))
		edited, current := vary(base), vary(base)
		merged, conflicts := Merge(base, edited, current)
		check := func(law string, holds bool) {
			if !holds {
				t.Fatalf("seed %d, round %d: %s\nbase %v\nedited %v\ncurrent %v\nmerged %v", seed, round, law, base, edited, current, merged)
			}
		}
		alone, none := Merge(base, edited, base)
		check("an edit alone is taken whole", alone.Equal(edited) && none == nil)
		untouched, none := Merge(base, base, current)
		check("no edit changes nothing", untouched.Equal(current) && none == nil)
		if swapped, others := Merge(base, current, edited); conflicts == nil && others == nil {
			check("without conflicts, order matters only within lists", len(swapped) == len(merged))
		}
		for path := range merged {
			for _, entry := range policyrecord.Needs(path) {
				check(path+" has what it needs", has(merged, entry))
			}
		}
	}
}
