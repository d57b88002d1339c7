package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/redis"
)

const (
	// replicasName is the store of what belongs to one PostgreSQL's replicas and to no backup.
	replicasName = "replicas"

	// The keys of a replica's setup.
	redisSetup   = "redis"
	globalSetup  = "global_redis"
	restoreSetup = "restore"
	formatSetup  = "format"

	// globalNamespace is the same for all deployments, whatever their own.
	globalNamespace = "global"
	// leavePatience bounds the last word to the other replicas.
	leavePatience = 2 * time.Second
)

func checkFlags(o Options) error {
	switch {
	case o.Redis != "" && o.Postgres == "":
		return errors.New("with --redis alone, each replica would keep its own policy, keys and money: add --postgres, or leave out --redis for a single binary")
	case o.Postgres != "" && o.Redis == "":
		return errors.New("with --postgres alone, each replica would give out a whole allowance of its own: add --redis, or leave out --postgres for a single binary")
	case o.Namespace == globalNamespace:
		return errors.New("the namespace global is that of the counters that deployments share: choose another --namespace")
	}
	return nil
}

func (s *Stores) openPostgres(ctx context.Context) error {
	o := &s.options
	db, err := postgres.Open(ctx, o.Postgres, postgres.Options{Namespace: o.Namespace, Scratch: o.Scratch, Log: o.Log, Format: s.format()})
	if err == nil {
		s.usePostgres(db)
		s.closers = append(s.closers, db.Close)
	}
	return err
}

func (s *Stores) usePostgres(db *postgres.DB) {
	s.postgres, s.history = db, db.History()
	s.Records, s.Ledger, s.Deliveries, s.History = db.Records(recordsName), db.Records(ledgerName), db.Records(deliveriesName), s.history
	if s.options.Fault != nil {
		s.Ledger = faulty{s.Ledger, s.options.Fault}
	}
}

// refuseSingleFolder keeps a single binary's records from being left behind by two new flags.
func (s *Stores) refuseSingleFolder(ctx context.Context) error {
	data := s.options.Data
	if exists(filepath.Join(data, replicaMark)) || !exists(s.file(recordsName)) {
		return nil
	}
	local, err := bolt.OpenRecordsWith(s.file(recordsName), bolt.RecordsOptions{Large: true, Format: s.format()})
	if err != nil {
		return err
	}
	empty, err := isEmpty(ctx, local)
	if err := errors.Join(err, local.Close()); err != nil || empty {
		return err
	}
	if restores, err := records.Read(ctx, s.Records, restore.List); err != nil || len(restores) > 0 {
		return err
	}
	return fmt.Errorf("%s holds a single binary's records, which are not in %s: move them with falaj backup FILE --data %[1]s "+
		"and falaj restore FILE --postgres URL --redis URL, or choose another folder with --data", data, s.postgres)
}

// joinReplicas makes this node a replica, if it counts where the running ones do. One whose Redis
// is down starts all the same, in an outage, and is checked once Redis answers.
func (s *Stores) joinReplicas(ctx context.Context) error {
	if err := s.join(ctx, s.setup); err != nil {
		return err
	}
	if err := s.bindRedis(ctx); errors.Is(err, limit.ErrUnavailable) {
		s.bindLater()
	} else if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.options.Data, replicaMark), []byte(s.postgres.String()+"\n"), 0o600)
}

func (s *Stores) setup() replica.Setup {
	setup := replica.Setup{formatSetup: strconv.Itoa(s.format())}
	for name, counters := range map[string]*redis.Counters{redisSetup: s.Redis, globalSetup: s.GlobalRedis} {
		if counters != nil {
			setup[name], _ = counters.Identity(context.Background()) // It is empty until Redis has answered.
		}
	}
	return setup
}

func (s *Stores) join(ctx context.Context, setup func() replica.Setup) (err error) {
	options := s.replicaOptions()
	options.Store, options.Setup = s.postgres.Records(replicasName), setup
	s.Replicas, err = replica.Join(ctx, options)
	if refused, ok := errors.AsType[*replica.SetupError](err); ok {
		return s.explainSetup(setup(), refused.Other)
	}
	if err != nil {
		return err
	}
	s.joined.Store(s.Replicas)
	s.closers = append(s.closers, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), leavePatience)
		defer cancel()
		if err := s.Replicas.Leave(ctx); err != nil {
			s.options.Log.Warn("the other replicas could not be told of this stop, and will find this one lost", "cause", err)
		}
		return nil
	})
	return nil
}

func (s *Stores) explainSetup(own replica.Setup, other replica.Member) error {
	switch {
	case other.Setup[restoreSetup] != "":
		return fmt.Errorf("a backup is being restored into %s: try again once falaj restore has finished", s.postgres)
	case own[restoreSetup] != "":
		return fmt.Errorf("the replica %s is running on %s: stop every replica first", other.Name, s.postgres)
	case own[formatSetup] != "" && own[formatSetup] != other.Setup[formatSetup]:
		return fmt.Errorf("the running replica %s keeps its data in format %s, and this release in format %s: stop every replica, and then start them all on the newer release",
			other.Name, other.Setup[formatSetup], own[formatSetup])
	case !replica.Setup{redisSetup: own[redisSetup]}.Agrees(replica.Setup{redisSetup: other.Setup[redisSetup]}):
		return fmt.Errorf("the running replica %s counts in another Redis, so tenants would get two allowances: "+
			"give the same --redis as it has; to move to a new Redis, stop every replica first", other.Name)
	}
	return fmt.Errorf("the running replica %s has another --global-redis, or only one of the two has any, so global limits would be split: "+
		"give the same --global-redis as it has; to change it, stop every replica first", other.Name)
}
