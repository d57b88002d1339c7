package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/store"
)

const (
	embeddedStore = "embedded"
	sharedStore   = "shared"
	// wideTimeout bounds a round.
	wideTimeout = time.Hour
	// An item that can be repeated is, up to repeats times, until it has taken quick.
	repeats, quick = 3, 30 * time.Millisecond
)

type userInterface struct {
	name string
	time func(*deployment, context.Context) error
}

var interfaces = []userInterface{
	{"suite", (*deployment).timeSuite}, // first, since it makes the release that calls and pages show
	{"api", (*deployment).timeReads}, {"console", (*deployment).timePages}, {"commands", (*deployment).timeCommands},
	{"forms", (*deployment).timeForms}, // last, since it removes much of what the others show
}

// wideResult has a row for each item and store, the slowest first.
type wideResult struct {
	Sizes []int      `json:"tenants"`
	Rows  []*wideRow `json:"rows"`
}

type wideRow struct {
	Item  string `json:"item"`
	Store string `json:"store"`
	// Timings has those of all rounds, by the number of tenants. Untimed says why one is lacking.
	Timings map[size]timings `json:"timings"`
	Untimed string           `json:"untimed,omitempty"`
}

type timing struct {
	Millis float64 `json:"ms"`
	// CPUMillis is Falaj's, with that of a command, and StoreMillis that of Redis and PostgreSQL.
	CPUMillis   float64 `json:"cpu_ms"`
	StoreMillis float64 `json:"store_cpu_ms"`
	// Bytes is the size of the admin port's answers, which tells a job that grew from one that slowed.
	Bytes float64 `json:"answer_bytes"`
}

type timings []timing

func (all timings) median() timing {
	return timing{
		median(all, func(t timing) float64 { return t.Millis }), median(all, func(t timing) float64 { return t.CPUMillis }),
		median(all, func(t timing) float64 { return t.StoreMillis }), median(all, func(t timing) float64 { return t.Bytes }),
	}
}

// spread is the quickest and the slowest.
func (all timings) spread() string {
	byMillis := func(a, b timing) int { return cmp.Compare(a.Millis, b.Millis) }
	return fmt.Sprintf("%.1f to %.1f", slices.MinFunc(all, byMillis).Millis, slices.MaxFunc(all, byMillis).Millis)
}

// errNoData marks an answer that succeeded, and showed nothing. It is listed, and fails no run.
var errNoData = errors.New("it had no data to show")

// deployment is a Falaj with a week behind it.
type deployment struct {
	*rig
	size
	store, token string
	// storeFlags name its stores to a command.
	storeFlags []string
	client     *http.Client
	// values fill the {names} in paths, bodies and arguments.
	values map[string]string
	result *wideResult
	// commandCPU is that of all the commands that have ended.
	commandCPU time.Duration
	// received counts the bytes of all the admin port's answers.
	received int
	// landed is the last request to the admin port, after any redirect.
	landed   *http.Request
	failures error
}

func (b *bench) measureWide(ctx context.Context) (failures error) {
	ctx, cancel := context.WithTimeout(ctx, wideTimeout*time.Duration(b.Rounds))
	defer cancel()
	needs := []program{taskset, nginx}
	if slices.Contains(b.Stores, sharedStore) {
		needs = append(needs, sharedStores()...)
	}
	a, err := b.prepare(ctx, needs...)
	if err != nil {
		return err
	}
	b.report.Wide = &wideResult{Sizes: b.Sizes}
	defer b.report.Wide.sort()
	for range b.Rounds {
		for _, tenants := range b.Sizes {
			backup, err := b.backupOfWeek(ctx, size(tenants))
			if err != nil {
				return err
			}
			for _, name := range b.Stores {
				d := &deployment{rig: &rig{arena: a.onBothCores(), workload: workloads[0]}, size: size(tenants), store: name, token: rand.Text() + rand.Text(), result: b.report.Wide}
				if err := errors.Join(b.timeDeployment(ctx, d, backup), d.failures); err != nil {
					failures = errors.Join(failures, fmt.Errorf("%s, %d tenants: %w", name, tenants, err))
				}
			}
		}
	}
	return failures
}

// backupOfWeek gives both stores the same data. One that was kept serves for a day.
func (b *bench) backupOfWeek(ctx context.Context, s size) (path string, err error) {
	path = filepath.Join(cmp.Or(b.Keep, b.scratch), fmt.Sprintf("week-%d.backup", s))
	if kept, err := os.Stat(path); err == nil && time.Since(kept.ModTime()) < 24*time.Hour {
		return path, nil
	}
	b.say("wide: seeding a week of %d tenants", s)
	options := (&rig{dir: b.scratch}).storeOptions()
	defer os.RemoveAll(options.Data)
	if err = seedWeek(ctx, options.Data, s); err == nil {
		_, err = store.BackUp(ctx, options, seeder, path)
	}
	return path, err
}

func (b *bench) timeDeployment(ctx context.Context, d *deployment, backup string) error {
	defer d.stop()
	b.say("wide: %s, %d tenants", d.store, d.size)
	if err := d.begin(ctx, backup); err != nil {
		return err
	}
	defer d.profile()()
	d.timeWrites(ctx)
	for _, each := range interfaces {
		if slices.Contains(b.Interfaces, each.name) {
			d.failures = errors.Join(d.failures, each.time(d, ctx))
		}
	}
	return nil
}

// begin restores a backup and starts Falaj on it.
func (d *deployment) begin(ctx context.Context, backup string) (err error) {
	d.contender = contender{name: d.store, ours: true, redis: d.store == sharedStore}
	if err := d.open(ctx); err != nil {
		return err
	}
	if err := freeAddresses(&d.listen); err != nil { // With no command, the rig stood the upstream in for its server.
		return err
	}
	jar, _ := cookiejar.New(nil) // It has no options to be wrong.
	d.server, d.client, d.values = nil, &http.Client{Jar: jar}, dates(time.Now())
	stores := d.storeOptions()
	d.storeFlags = []string{"--data", stores.Data}
	if d.store == sharedStore {
		if stores.Postgres, err = d.startPostgres(ctx); err != nil {
			return err
		}
		stores.Redis = "redis://" + d.redis
		d.storeFlags = []string{"--postgres", stores.Postgres, "--redis", stores.Redis}
	}
	maps.Copy(d.values, map[string]string{"id": tenantID(0), "class": className(0), "op": operationID(0), "upstream": d.upstream, "dir": d.dir})
	if !d.timeCommand(ctx, "restore", "Restored", slices.Concat([]string{"restore", "--moved", backup}, d.storeFlags)...) {
		return errors.New("nothing was restored")
	}
	d.command = slices.Concat([]string{"env", "FALAJ_ADMIN_TOKEN=" + d.token}, d.serveCommand(stores), []string{patientStores, "--upstream", "http://" + d.upstream})
	if !d.time("falaj serve, to its first request", 1, func() (err error) {
		if d.server, err = d.start(ctx, d.proxyCores, d.listen, d.command); err == nil {
			_, err = d.through(ctx, http.StatusOK)
		}
		return err
	}) {
		return errors.New("falaj did not start")
	}
	d.time("falaj serve, from then until it is quiet", 1, func() error { return d.awaitQuiet(ctx) })
	return nil
}

// awaitQuiet keeps a start's background work, such as reading every quota, out of the first items' figures.
func (d *deployment) awaitQuiet(ctx context.Context) error {
	const glance, little = 200 * time.Millisecond, 8 * time.Millisecond
	var before time.Duration
	for range time.Minute / glance {
		spent, err := cpuOf(d.server)
		if err != nil || spent[0]-before < little {
			return err
		}
		if before, err = spent[0], pause(ctx, glance); err != nil {
			return err
		}
	}
	return errors.New("it was still busy after a minute")
}

// time notes the mean of some runs of an item, or why it has none, and says whether it has.
func (d *deployment) time(item string, atMost int, run func() error) bool {
	spent := func() (own, stores time.Duration, err error) {
		each, err := cpuOf(append([]*process{d.server}, d.charged...)...)
		for i, cpu := range each {
			if i == 0 {
				own = cpu + d.commandCPU
			} else {
				stores += cpu
			}
		}
		return own, stores, err
	}
	own, stores, err := spent()
	runs, received, began := 0, d.received, time.Now()
	for ; err == nil && (runs == 0 || runs < atMost && time.Since(began) < quick); runs++ {
		err = run()
	}
	took := time.Since(began)
	ownAfter, storesAfter, unread := spent()
	row := d.result.row(item, d.store)
	if err = cmp.Or(err, unread); err != nil {
		if row.Untimed = err.Error(); !errors.Is(err, errNoData) {
			d.failures = errors.Join(d.failures, fmt.Errorf("%s: %w", item, err))
		}
		return false
	}
	mean := func(total time.Duration) float64 { return total.Seconds() * 1000 / float64(runs) }
	got := timing{mean(took), mean(ownAfter - own), mean(storesAfter - stores), float64((d.received - received) / runs)}
	row.Timings[d.size] = append(row.Timings[d.size], got)
	return true
}

func (w *wideResult) row(item, store string) *wideRow {
	i := slices.IndexFunc(w.Rows, func(row *wideRow) bool { return row.Item == item && row.Store == store })
	if i < 0 {
		i, w.Rows = len(w.Rows), append(w.Rows, &wideRow{Item: item, Store: store, Timings: map[size]timings{}})
	}
	return w.Rows[i]
}

func (w *wideResult) sort() {
	slowest := func(row *wideRow) (millis float64) {
		for _, t := range row.Timings {
			millis = max(millis, t.median().Millis)
		}
		return millis
	}
	slices.SortStableFunc(w.Rows, func(a, b *wideRow) int { return cmp.Compare(slowest(b), slowest(a)) })
}

func (r *report) wideTable() table {
	if r.Wide == nil {
		return table{}
	}
	t := table{
		title: "Every interface",
		note: fmt.Sprintf("The binary, on a week of uneven data in proportion to its tenants; the slowest first. Each figure is the median of %d rounds, "+
			"each on a new copy of that data. A round takes the first call, or the mean of up to %d if they take under %v. "+
			"CPU is Falaj's with its background work, then that of Redis and PostgreSQL.", r.Rounds, repeats, quick),
		columns: []string{"Item", "Store"},
	}
	for _, tenants := range r.Wide.Sizes {
		t.columns = append(t.columns, fmt.Sprintf("ms, %d tenants", tenants), "Range", "CPU ms")
	}
	t.columns = append(t.columns, "Ratio", "Ratio of CPU", "Ratio of bytes")
	for _, row := range r.Wide.Rows {
		cells := row.Item + "\t" + row.Store
		for _, tenants := range r.Wide.Sizes {
			rounds, timed := row.Timings[size(tenants)]
			if !timed {
				cells += "\t\t\t"
				continue
			}
			got := rounds.median()
			if cells += fmt.Sprintf("\t%.1f\t%s\t%.1f", got.Millis, rounds.spread(), got.CPUMillis); row.Store == sharedStore {
				cells += fmt.Sprintf(" + %.1f", got.StoreMillis)
			}
		}
		switch len(row.Timings) {
		case 1:
			t.add("%s\t\t\t", cells)
		case 2:
			usual, large := row.Timings[size(r.Wide.Sizes[0])].median(), row.Timings[size(r.Wide.Sizes[1])].median()
			cells += fmt.Sprintf("\t%.1f\t%.1f\t", large.Millis/usual.Millis, (large.CPUMillis+large.StoreMillis)/(usual.CPUMillis+usual.StoreMillis))
			if usual.Bytes > 0 {
				cells += fmt.Sprintf("%.1f", large.Bytes/usual.Bytes)
			}
			t.add("%s", cells)
		}
	}
	return t
}

func (r *report) untimedTable() table {
	t := table{title: "Not timed", note: "An answer counts only if it succeeded and showed data.", columns: []string{"Item", "Store", "Why"}}
	for _, row := range cmp.Or(r.Wide, &wideResult{}).Rows {
		if row.Untimed != "" {
			t.add("%s\t%s\t%s", row.Item, row.Store, oneLine(row.Untimed))
		}
	}
	return t
}
