package release_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	shelved "github.com/falaj-gateway/falaj/enforce/release"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
	"github.com/falaj-gateway/falaj/web/release"
)

const (
	policy = `
deployment: {name: sa-riyadh, timezone: Asia/Riyadh, upstream: "http://127.0.0.1:9000", approval: evidence}
classes:
  reads:
    routes: [GET /items]
    limits: {tenant: {rate: 5/min}}
`
	rate = "classes.reads.limits.tenant.rate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig has a stand-in for the suite, so that a test can choose its result.
type rig struct {
	*nodetest.Rig
	t       *testing.T
	verdict evidence.Verdict
	broken  error
	runs    int
}

func open(t *testing.T, policy string, adjust ...func(*node.Options)) *rig {
	return &rig{Rig: nodetest.Open(t, policy, adjust...), t: t, verdict: evidence.Passed}
}

func runOn(subject evidence.Subject, binary string, verdict evidence.Verdict) *evidence.Run {
	return &evidence.Run{Subject: subject.Digest(), Binary: binary, Scenarios: []evidence.Scenario{{Name: evidence.Burst, Verdict: verdict}}}
}

func (r *rig) try(request release.Request) (evidence.Release, error) {
	return release.Of(r.Node).Shelf.Make(r.t.Context(), nodetest.Actor(), request, shelved.Means{
		Binary: "v1.2.3", Census: r.Census(), Secrets: r.Secrets(),
		Suite: func(_ context.Context, subject evidence.Subject) (*evidence.Run, error) {
			r.runs++
			return runOn(subject, "v1.2.3", r.verdict), r.broken
		},
	})
}

func (r *rig) make(name string) evidence.Release { return must(r.try(release.Request{Name: name})) }

func (r *rig) export(number uint64) []byte {
	desk := release.Of(r.Node)
	return must(desk.Bundle(r.t.Context(), must(desk.Get(r.t.Context(), number))))
}

func (r *rig) edit(path, value string) publish.Edit {
	live := r.Publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone()}
	must(0, edit.Settings.Set(path, value).Err())
	return edit
}

// raise publishes a rate, with a passing run by that binary.
func (r *rig) raise(value, binary string) {
	edit := r.edit(rate, value)
	must(0, r.Publisher.StoreRun(r.t.Context(), nodetest.Actor(), *runOn(evidence.Subject{Settings: edit.Settings}, binary, evidence.Passed)))
	must(r.Publisher.Publish(r.t.Context(), nodetest.Actor(), edit))
}

func (r *rig) note(text string, file *capacity.File) evidence.Capacity {
	stated := policyrecord.Evidence{Supports: &policyrecord.Rate{Units: 50, Period: time.Second}, Note: text}
	return must(r.Capacity.AddNote(r.t.Context(), nodetest.Actor(), "reads", stated, file))
}

func filesOf(t *testing.T, bundle []byte) map[string]string {
	files := map[string]string{}
	for _, f := range must(zip.NewReader(bytes.NewReader(bundle), int64(len(bundle)))).File {
		files[f.Name] = string(must(io.ReadAll(must(f.Open()))))
		if _, after, found := strings.Cut(files[f.Name], locales.MissingMark); found {
			t.Errorf("%s lacks the message %.50s", f.Name, after)
		}
	}
	return files
}

func story(r evidence.Release) string {
	text := fmt.Sprintf("since %d %q:", r.Since, r.Previous)
	for _, c := range r.Changes {
		text += fmt.Sprintf(" %s>%s", c.Old, c.New)
	}
	for _, v := range r.Versions {
		text += fmt.Sprintf(", %d %s", v.Number, v.Basis.Ground)
	}
	return text + fmt.Sprintf("; emergency %t, open %d", r.Emergency, len(r.Open))
}

func TestReleasesAccountForEveryVersion(t *testing.T) {
	r := open(t, policy)
	step := func(name, want string, runs int) evidence.Release {
		t.Helper()
		made := r.make(name)
		if got := story(made); got != want || r.runs != runs {
			t.Errorf("%s: %s after %d runs\nwant %s after %d", name, got, r.runs, want, runs)
		}
		return made
	}
	step("الأول", `since 1 "":, 1 first_policy; emergency false, open 0`, 1)

	r.Set(rate, "4/min")
	r.note("Load test.", nil)
	r.raise("9/min", "v1.2.3")
	second := step("b", `since 1 "الأول": 5/min>9/min, 2 no_raise, 3 proven; emergency false, open 0`, 1)
	if !second.Capacity[slices.IndexFunc(second.Capacity, func(c evidence.Raise) bool { return c.Class == "reads" })].Supported ||
		!second.Before().Equal(must(r.Publisher.Version(t.Context(), 1)).Settings) {
		t.Errorf("the second release is %+v", second)
	}

	r.raise("10/min", "v1.2.2")
	step("by another binary", `since 3 "b": 9/min>10/min, 4 proven; emergency false, open 0`, 2)

	must(r.Publisher.Publish(t.Context(), nodetest.Actor(), r.edit(rate, "9000/s"), publish.InEmergency(publish.Urgency{Reason: "A launch."})))
	r.Set("classes.reads.owner", "ops")
	step("d", `since 4 "by another binary": >ops 10/min>9000/s, 5 emergency, 6 no_raise; emergency true, open 1`, 3)
	again := step("d again", `since 6 "d":, 6 no_raise; emergency true, open 1`, 4)
	cover, rest, _ := strings.Cut(filesOf(t, r.export(again.Number))["report.en.html"], "</section>")
	if !strings.Contains(cover, "emergency raise was still in force") || !strings.Contains(cover, "need attention") || !strings.Contains(rest, "A launch.") {
		t.Error("the report does not flag the emergency")
	}
	log := must(records.AuditLog(t.Context(), r.Records, shelved.Subject, records.PageRequest{})).Items
	if len(log) != 5 || log[0].Detail["name"] != "d again" || log[0].Detail["version"] != "6" {
		t.Errorf("the audit log has %+v", log)
	}
}

func TestAReportSaysThatAnEmergencyWasUndone(t *testing.T) {
	r := open(t, policy)
	must(r.Publisher.Publish(t.Context(), nodetest.Actor(), r.edit(rate, "9000/s"), publish.InEmergency(publish.Urgency{Reason: "A launch."})))
	must(r.Publisher.EndEmergency(t.Context(), nodetest.Actor(), 1))
	files := filesOf(t, r.export(r.make("after").Number))
	cover, rest, _ := strings.Cut(files["report.en.html"], "</section>")
	if !strings.Contains(cover, "in an emergency: 1; with no check: 0. Returns to a recent version: 0.") {
		t.Error("the cover counts the emergency's end among the raises")
	}
	if !strings.Contains(rest, "Undoes emergency raise 1") || !strings.Contains(files["report.ar.html"], "تراجع عن الرفع الطارئ") || !strings.Contains(files["release.json"], `"undoes": 1`) {
		t.Error("the bundle does not say which version ended the emergency")
	}
}

func TestARaiseOfAnOverrideAloneIsInTheNextRelease(t *testing.T) {
	r := open(t, policy+"tenants: {acme: {}}")
	raise := func(perMinute int64, options ...publish.Option) {
		live, limits := r.Publisher.Live(), policyrecord.Limits{policyrecord.ScopeTenant: {Rate: &policyrecord.Rate{Units: perMinute, Period: time.Minute}}}
		edit := publish.Edit{Base: live.Number, Settings: live.Settings, Overrides: []publish.Override{{Tenant: "acme"}}}
		edit.Overrides[0].Class, edit.Overrides[0].Reason, edit.Overrides[0].Limits = "reads", "For acme", limits
		subject := evidence.Subject{Settings: live.Settings, Overrides: []evidence.Override{{Tenant: "acme", Class: "reads", Limits: limits}}}
		must(0, r.Publisher.StoreRun(t.Context(), nodetest.Actor(), *runOn(subject, "v1.2.3", evidence.Passed)))
		must(r.Publisher.Publish(t.Context(), nodetest.Actor(), edit, options...))
	}
	noted := r.note("Load test.", &capacity.File{Name: "load.txt", Content: []byte("It held.")})
	raise(50)
	must(0, r.Capacity.Withdraw(t.Context(), nodetest.Actor(), noted.ID))
	files := filesOf(t, r.export(r.make("a").Number))
	if report := files["report.en.html"]; files[noted.Attachment.Path()] != "It held." || strings.Contains(files["release.json"], "acme") ||
		!strings.Contains(report, "Raises made with evidence: 1;") || !strings.Contains(report, "single tenant, under version 1") {
		t.Errorf("the raise or its report is lost, or its tenant is named: %s", files["release.json"])
	}
	if again := r.make("b"); again.Overrides != nil {
		t.Errorf("the next release has it too: %+v", again.Overrides)
	}

	r.note("Load test.", nil)
	for i := range int64(100) {
		raise(51 + i)
	}
	raise(9000, publish.InEmergency(publish.Urgency{Reason: "A launch."}))
	made := r.make("c")
	if len(made.Overrides) != 100 || made.Overrides[99].Basis.Ground != evidence.Emergency ||
		!strings.Contains(filesOf(t, r.export(made.Number))["report.en.html"], "only in the audit log: 1.") {
		t.Errorf("it has %d raises, and counts %d more", len(made.Overrides), made.EarlierOverrides)
	}
}

func TestPrunedVersionsAlterNoReleaseAndAreOwnedUpTo(t *testing.T) {
	r := open(t, policy)
	r.Set(rate, "4/min")
	r.make("a")
	first := r.export(1)
	for _, value := range []string{"3/min", "2/min", "1/min"} {
		r.Set(rate, value)
	}
	must(0, r.Records.Update(t.Context(), []string{records.AuditLock}, func(tx records.Tx) error {
		pinned := must(shelved.Pins(tx))
		if !pinned(2) || pinned(3) {
			t.Error("the released version, and no other, should be pinned")
		}
		return tx.Delete(records.Numbered("policy-version/", 3))
	}))
	made := r.make("b")
	if got, want := story(made), `since 2 "a": 4/min>1/min, 4 no_raise, 5 no_raise; emergency false, open 0`; got != want || made.Pruned != 1 || made.Versions[0].Changes != nil {
		t.Errorf("%s, with %d pruned\nwant %s", got, made.Pruned, want)
	}
	if !strings.Contains(filesOf(t, r.export(2))["report.en.html"], "before this release was made: 1.") || !bytes.Equal(r.export(1), first) {
		t.Error("the report hides the gap, or the earlier bundle changed")
	}
}

func TestAFailedOrMissingRunIsStatedFirst(t *testing.T) {
	r := open(t, policy)
	check := func(outcome evidence.Outcome) {
		t.Helper()
		made := r.make(fmt.Sprint(outcome, r.runs))
		files := filesOf(t, r.export(made.Number))
		for _, language := range locales.Languages() {
			_, notice, _ := strings.Cut(files["report."+string(language)+".html"], `<div class="notice`)
			notice, _, _ = strings.Cut(notice, "</strong>")
			if !strings.Contains(notice, r.Catalogue.Printer(language).Text("release.headline."+string(outcome), nil)) || strings.HasPrefix(notice, " good") {
				t.Errorf("%s: the first notice in %s is %s", outcome, language, notice)
			}
		}
		if want := `"suite": "` + string(outcome); !strings.Contains(files["release.json"], want) || !strings.Contains(files[evidence.ManifestName], want) {
			t.Errorf("%s is not in the JSON and the manifest", outcome)
		}
	}
	r.verdict = evidence.Failed
	check(evidence.SuiteFailed)
	r.verdict = evidence.NotApplicable
	check(evidence.NothingApplied)
	r.broken = errors.New("no space left on device")
	check(evidence.SuiteNotRun)

	// The pass that let a version go live does not hide a later failure.
	r.note("Load test.", nil)
	r.raise("9/min", "v1.2.3")
	must(0, r.Publisher.StoreRun(t.Context(), nodetest.Actor(), *runOn(evidence.Subject{Settings: r.Publisher.Live().Settings}, "v1.2.3", evidence.Failed)))
	check(evidence.SuiteFailed)
}

func TestAnUnprotectedClassIsOnTheCover(t *testing.T) {
	r := open(t, policy+"    evidence: {supports: 9/s}\n  default: {limits: {tenant: {rate: 1/s}}, evidence: {supports: 9/s}}\n")
	run := runOn(evidence.Subject{Settings: r.Publisher.Live().Settings}, "v1.2.3", evidence.Passed)
	cover := func(name string) string {
		must(0, r.Publisher.StoreRun(t.Context(), nodetest.Actor(), *run))
		cover, _, _ := strings.Cut(filesOf(t, r.export(r.make(name).Number))["report.en.html"], "</section>")
		return cover
	}
	if strings.Contains(cover("clean"), "need attention") {
		t.Error("a clean pass has reservations")
	}
	run.Scenarios = append(run.Scenarios, evidence.Scenario{Name: evidence.Isolation, Verdict: evidence.Unprotected, Remarks: []evidence.Remark{
		{Class: "reads", Code: evidence.Starved, Args: map[string]string{"Beside": "default"}},
	}})
	if run.Verdicts().Scenarios[1].Exposed() == nil {
		t.Error("a version's verdicts lose the class")
	}
	exposed := cover("exposed")
	for _, want := range []string{"need attention", "from a busy neighbour: reads.", "Not protected"} {
		if !strings.Contains(exposed, want) {
			t.Errorf("the cover does not say %q", want)
		}
	}
}

func TestABundleNeverChanges(t *testing.T) {
	nodetest.KeepToFiles(t)
	var data string
	r := open(t, policy, func(o *node.Options) { data = o.Data })
	noted := r.note("<script>alert(1)</script>", &capacity.File{Name: `..\تقرير الحمل.CSV`, Content: []byte("a,b\r\n")})
	r.make("إصدار <b>يناير")
	first := r.export(1)
	files, key := filesOf(t, first), must(release.Of(r.Node).PublicKey(t.Context()))
	want := []string{"attachments/" + noted.Attachment.SHA256[:16] + ".csv", "manifest.json", "manifest.sig", "policy.yaml", "release.json", "report.ar.html", "report.en.html"}
	if names := slices.Sorted(maps.Keys(files)); !slices.Equal(names, want) || files[want[0]] != "a,b\r\n" {
		t.Errorf("the bundle has %v", names)
	}
	if html := files["report.ar.html"]; strings.Contains(html, "<script") || strings.Contains(html, "<b>") || !strings.Contains(html, "تقرير الحمل.CSV") {
		t.Error("a note or a name did not stay text")
	}
	if v := must(evidence.VerifyZip(bytes.NewReader(first), int64(len(first)), key)); !v.Intact {
		t.Errorf("the bundle is %+v", v)
	}

	must(0, r.Capacity.Withdraw(t.Context(), nodetest.Actor(), noted.ID))
	r.Set(rate, "1/min", "deployment.name", "other", "deployment.timezone", "Asia/Dubai")
	r.Time.Advance(time.Minute)
	r.make("later")
	if !bytes.Equal(r.export(1), first) {
		t.Error("later changes altered the bundle")
	}

	backup, restored := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	must(0, r.Close())
	options := store.Options{Data: data, Clock: r.Time, Log: slog.New(slog.DiscardHandler), Timeout: time.Minute}
	must(store.BackUp(t.Context(), options, nodetest.Actor(), backup))
	options.Data = restored
	must(store.Restore(t.Context(), options, store.RestoreRequest{Path: backup, Actor: nodetest.Actor()}))
	if !bytes.Equal(open(t, policy, func(o *node.Options) { o.Data = restored }).export(1), first) {
		t.Error("a restored deployment exports other bytes")
	}
	if bytes.Equal(must(release.Of(open(t, policy).Node).PublicKey(t.Context())), key) {
		t.Error("two deployments have one key")
	}
}

func TestABackupFromBeforeAnyReleaseRestoresTheKey(t *testing.T) {
	nodetest.KeepToFiles(t)
	backup, data, restored := filepath.Join(t.TempDir(), "backup"), t.TempDir(), t.TempDir()
	r := open(t, policy, func(o *node.Options) { o.Data = data })
	must(0, r.Close())
	options := store.Options{Data: data, Clock: r.Time, Log: slog.New(slog.DiscardHandler), Timeout: time.Minute}
	must(store.BackUp(t.Context(), options, nodetest.Actor(), backup))
	options.Data = restored
	must(store.Restore(t.Context(), options, store.RestoreRequest{Path: backup, Actor: nodetest.Actor()}))
	keyIn := func(data string) evidence.PublicKey {
		return must(release.Of(open(t, policy, func(o *node.Options) { o.Data = data }).Node).PublicKey(t.Context()))
	}
	if !bytes.Equal(keyIn(data), keyIn(restored)) {
		t.Error("the restored deployment signs with another key")
	}
}

func TestABundleHoldsNoSecret(t *testing.T) {
	digest := strings.Repeat("5ec2", 16)
	t.Setenv("FALAJ_SECRET_POOL", "a-variable-PLANTED20")
	r := open(t, `
deployment:
  currency: SAR
  approval: evidence
  upstream: http://127.0.0.1:9000/PLANTED1
  signals: {pool: {url: "http://127.0.0.1:9/metrics?token=PLANTED2"}}
identity:
  jwt: {jwks_url: "http://127.0.0.1:9/PLANTED3/keys", issuer: "https://id.example.com", audience: api, tenant_claim: org}
  lookup: {url: "http://127.0.0.1:9/whoami?key=PLANTED4"}
classes:
  reads:
    routes: [{match: GET /items, note: "See https://wiki.example.com/PLANTED5."}]
    limits: {tenant: {rate: 5/min}}
  sms:
    routes: [POST /sms]
    spend: {reserve: 0.25, status_url: "http://127.0.0.1:9/{operation}?auth=PLANTED6"}
tenants:
  planted7.sa: {name: PLANTED8, contact: planted9@example.com, keys: [{name: PLANTED10, sha256: "`+digest+`"}]}
`, func(o *node.Options) {
		o.AdminToken, o.SMTP = "an-admin-token-PLANTED11", "smtp://mail:a-password-PLANTED21@127.0.0.1:9?from=falaj@example.com"
	})
	issued := r.AddKey("planted7.sa", "planted12")
	r.note("Run with "+issued+" on postgres://app:PLANTED13@db/app, signed by whsec_PLANTED14aaaaaaaaaaaaaaaaaaaaaa==", nil)
	r.note("With an-admin-token-PLANTED11, a-variable-PLANTED20 and a-password-PLANTED21.", &capacity.File{Name: "clean.txt", Content: []byte("flj_…")})
	r.note("", &capacity.File{Name: "run.log", Content: []byte("FALAJ_ADMIN_TOKEN=an-admin-token-PLANTED11")})
	r.note("", &capacity.File{Name: "load.js", Content: []byte("key = '" + issued + "'")})

	// A raise of an override, together with a change of token.
	edit, urgent := r.edit("identity.lookup.url", "http://127.0.0.1:9/whoami?key=PLANTED15"), publish.Urgency{Reason: "See https://chat.example.com/PLANTED16"}
	edit.Note, edit.Overrides = "With fljadm_PLANTED17aaaaaaaaaaaaaaaaaaaaaa", []publish.Override{{Tenant: "planted7.sa"}}
	edit.Overrides[0].Class, edit.Overrides[0].Reason = "reads", "PLANTED18"
	edit.Overrides[0].Limits = policyrecord.Limits{policyrecord.ScopeTenant: {Rate: &policyrecord.Rate{Units: 7, Period: time.Second}}}
	must(r.Publisher.Publish(t.Context(), nodetest.Actor(), edit, publish.InEmergency(urgent)))
	if made := r.make("ran an-admin-token-PLANTED11"); len(made.Absent) != 2 || len(made.Attached()) != 3 {
		t.Errorf("of %d attachments, these are left out: %v", len(made.Attached()), made.Absent)
	}
	r.broken = errors.New(`Get "http://127.0.0.1:9/?key=PLANTED19": refused`)
	r.make("broke")

	seed := must(release.Of(r.Node).Key(t.Context())).Seed()
	secrets := []string{"planted", digest, issued[4:], string(seed), hex.EncodeToString(seed), base64.StdEncoding.EncodeToString(seed[:30]),
		evidence.Subject{Settings: r.Publisher.Live().Settings}.Digest()}
	first := filesOf(t, r.export(1))
	for _, files := range []map[string]string{first, filesOf(t, r.export(2))} {
		for name, content := range files {
			for _, secret := range secrets {
				if at := strings.Index(strings.ToLower(content), strings.ToLower(secret)); at >= 0 {
					t.Errorf("%s holds %.80q", name, content[at:])
				}
			}
		}
	}
	file, problems := policyrecord.Parse("policy.yaml", []byte(first["policy.yaml"]))
	var read evidence.Release
	must(0, errors.Join(problems.Err(), json.Unmarshal([]byte(first["release.json"]), &read)))
	if read.Run.Subject != (evidence.Subject{Settings: file.Policy.Settings}).Digest() || len(read.Changes) != 1 || !strings.Contains(first["release.json"], "tenants.redacted.overrides.reads") {
		t.Errorf("the policy file, its change or the override's raise is lost: %s", first["release.json"])
	}
}

func TestARefusedReleaseLeavesNothing(t *testing.T) {
	r := open(t, policy)
	if made := r.make("\u200f إصدار  2027 "); made.Name != "إصدار 2027" {
		t.Errorf("the name is %q", made.Name)
	}
	r.broken = records.Conflict("suite_busy", nil)
	for request, want := range map[release.Request]string{
		{Name: " \u200f"}: "release_name", {Name: "a\x1b[2J"}: "release_name", {Name: "a\xff"}: "release_name", {Name: strings.Repeat("ع", 101)}: "release_name",
		{Name: "اصدار ٢٠٢٧"}: "release_name_taken", {Name: "a", Version: 2}: "release_version", {Name: "a", Note: "\x00"}: "reason_invalid", {Name: "a"}: "suite_busy",
	} {
		_, err := r.try(request)
		if coded, _ := errors.AsType[*records.Error](err); coded == nil || coded.Code != want {
			t.Errorf("%+v: got %v, want %s", request, err, want)
		}
	}
	if listed := must(release.Of(r.Node).List(t.Context(), records.PageRequest{})); len(listed.Items) != 1 || r.runs != 2 {
		t.Errorf("%d releases after %d runs", len(listed.Items), r.runs)
	}
}

func TestReleasesMadeAtOnceFormOneChain(t *testing.T) {
	r := open(t, policy)
	desk := release.Of(r.Node)
	var makers, running sync.WaitGroup
	running.Add(8)
	means := shelved.Means{Suite: func(_ context.Context, subject evidence.Subject) (*evidence.Run, error) {
		running.Done()
		running.Wait()
		return runOn(subject, "", evidence.Passed), nil
	}}
	for i := range 8 {
		makers.Go(func() {
			if _, err := desk.Shelf.Make(t.Context(), nodetest.Actor(), release.Request{Name: fmt.Sprint(i / 2)}, means); err != nil && !errors.Is(err, records.ErrConflict) {
				t.Error(err)
			}
		})
	}
	makers.Wait()
	listed, previous := must(desk.List(t.Context(), records.PageRequest{})).Items, ""
	for i := range listed {
		made := must(desk.Get(t.Context(), uint64(i+1)))
		if made.Previous != previous {
			t.Errorf("release %d follows %q, not %q", made.Number, made.Previous, previous)
		}
		previous = made.Name
	}
	if len(listed) != 4 {
		t.Errorf("four names made %d releases", len(listed))
	}
}
