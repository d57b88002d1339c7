package store_test

import (
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/store/servertest"
)

func TestReplicasShareRecordsCountersAndChanges(t *testing.T) {
	t.Parallel()
	options := shared(t)
	options.GlobalRedis = servertest.StartRedis(t).URL
	a, b := open(t, another(t, options)), open(t, another(t, options))
	elsewhere := single(t)
	elsewhere.GlobalRedis = options.GlobalRedis
	alone := open(t, elsewhere)
	for place, want := range map[limit.Place][]int64{limit.InDeployment: {9, 8, 9}, limit.InInstance: {9, 9, 9}, limit.InGlobal: {9, 8, 7}} {
		if got := []int64{spend(t, a, place, 1), spend(t, b, place, 1), spend(t, alone, place, 1)}; !slices.Equal(got, want) {
			t.Errorf("in place %d, two replicas and another deployment have %v left, want %v", place, got, want)
		}
	}

	var heard atomic.Int64
	feed := records.NewFeed(b.Records)
	succeed(t, feed.Follow(t.Context(), func(_ records.Reader, changed records.Changed) (func(), error) {
		return func() { heard.Add(int64(len(changed.Keys))) }, nil
	}))
	defer b.Follow(feed)()
	succeed(t, records.NewFeed(a.Records).Update(t.Context(), operator, time.Now(), func(c *records.Change) error {
		c.Announce("tenant/acme")
		return nil
	}))
	eventually(t, "the other replica heard of a change", func() bool { return heard.Load() == 1 })
	servertest.RunSQL(t, options.Postgres, `INSERT INTO falaj.records VALUES ('feed/00000000000000000002', '{"keys":["a"]}');
		UPDATE falaj.records SET value = '2' WHERE key = 'count/feed'`)
	eventually(t, "it found a change that came with no notification", func() bool { return heard.Load() == 2 })

	b.ReportWith(func() replica.Report { return replica.Report{PolicyVersion: 3} })
	eventually(t, "each replica knows of the other", func() bool {
		members, _ := a.Replicas.List(t.Context())
		return a.Replicas.Count() == 2 && slices.ContainsFunc(members, func(m replica.Member) bool { return m.PolicyVersion == 3 })
	})
	succeed(t, a.Close())
	eventually(t, "the one that is left leads", b.Replicas.Leads)
}

func TestSplitSetupsAreRefused(t *testing.T) {
	t.Parallel()
	redis, otherRedis := servertest.StartRedis(t), servertest.StartRedis(t)
	options := single(t)
	options.Name, options.Postgres, options.Redis = "first", servertest.PostgresURL(t), redis.URL
	first := open(t, options)
	with := func(change func(*store.Options)) error {
		changed := another(t, options)
		change(&changed)
		return tryOpen(t, changed)
	}
	refused(t, with(func(o *store.Options) { o.Postgres = "" }), "add --postgres")
	refused(t, with(func(o *store.Options) { o.Redis = "" }), "add --redis")
	global := make(chan error)
	go func() { global <- with(func(o *store.Options) { o.GlobalRedis = otherRedis.URL }) }()
	errRedis, errGlobal := with(func(o *store.Options) { o.Redis = otherRedis.URL }), <-global
	refused(t, errRedis, "replica first counts in another Redis")
	refused(t, errGlobal, "the same --global-redis")
	refused(t, with(func(o *store.Options) { o.Postgres = servertest.PostgresURL(t) }), "--namespace")
	succeed(t, with(func(o *store.Options) { o.Namespace = "staging" }))

	redis.Flush()
	succeed(t, with(func(*store.Options) {}))
	succeed(t, first.Close())
	redis.Flush()
	succeed(t, with(func(*store.Options) {}))
	succeed(t, with(func(o *store.Options) { o.Redis = otherRedis.URL }))

	options.Postgres, options.Redis = "", ""
	refused(t, tryOpen(t, options), "give --postgres and --redis again")
}

func TestAReplicaStartsAndBacksUpWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	redis, options := servertest.StartRedis(t), single(t)
	options.Postgres, options.Redis = servertest.PostgresURL(t), redis.URL
	first := open(t, options)
	redis.Kill()
	second := open(t, another(t, options))
	backup, err := second.Backup(t.Context(), operator)
	succeed(t, err)
	if backup.Close(); !backup.CountersMissing {
		t.Error("a backup claims counters that it could not read")
	}
	succeed(t, first.Close())
	redis.Start()
	other := another(t, options)
	other.Postgres = servertest.PostgresURL(t)
	eventually(t, "the replica has marked the Redis as its own", func() bool {
		time.Sleep(200 * time.Millisecond) // While the other runs, it keeps this one from doing so.
		return tryOpen(t, other) != nil
	})
}

func TestASingleBinarysFolderBecomesAReplicasOnlyAfterARestore(t *testing.T) {
	t.Parallel()
	before, after, path := single(t), shared(t), filepath.Join(t.TempDir(), "backup")
	stores := open(t, before)
	put(t, stores.Records, map[string]string{"tenant/acme": "1"})
	succeed(t, stores.Close())
	after.Data = before.Data
	refused(t, tryOpen(t, after), "falaj restore")
	succeed(t, tryOpen(t, before))

	_, err := store.BackUp(t.Context(), before, operator, path)
	succeed(t, err)
	succeed(t, restore(t, after, path, false))
	succeed(t, tryOpen(t, after))
	refused(t, tryOpen(t, before), "has served as a replica")
	_, err = store.BackUp(t.Context(), before, operator, path)
	refused(t, err, "has served as a replica")

	succeed(t, restore(t, before, path, true))
	succeed(t, tryOpen(t, before))
}
