package store

import (
	"context"
	"errors"

	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// migrateFiles takes the data folder to this release's format. A replica uses only its counters.
func (s *Stores) migrateFiles(ctx context.Context) error {
	paths := []string{s.file(countersName)}
	if s.options.Postgres == "" {
		paths = []string{s.file(recordsName), s.file(ledgerName), s.file(deliveriesName), s.file(historyName), s.file(countersName)}
	}
	return s.noteMigration(bolt.Migrate(ctx, s.options.Steps, paths...))
}

// migrateAsReplica upgrades the schema before this replica has touched anything of its own. It joins
// the replicas meanwhile, with no Redis known yet, which shows that none of an older format runs.
func (s *Stores) migrateAsReplica(ctx context.Context) (err error) {
	if s.postgres.Format() == s.format() {
		return nil
	}
	options, setup := s.options, s.setup()
	options.Run, setup[redisSetup] = "", ""
	if options.GlobalRedis != "" {
		setup[globalSetup] = ""
	}
	upgrading := newStores(options)
	upgrading.postgres = s.postgres
	defer func() { err = errors.Join(err, upgrading.Close()) }()
	if err := upgrading.join(ctx, func() replica.Setup { return setup }); err != nil {
		return err
	}
	return s.migratePostgres(ctx)
}

func (s *Stores) migratePostgres(ctx context.Context) error {
	return s.noteMigration(s.postgres.Migrate(ctx, s.options.Steps, recordsName, ledgerName, deliveriesName))
}

func (s *Stores) noteMigration(migrated bool, err error) error {
	if migrated {
		s.options.Log.Info("the data was upgraded, and earlier releases can no longer open it", "format", s.format())
	}
	return err
}

func (s *Stores) format() int { return s.options.Steps.Newest() }
