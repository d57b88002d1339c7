package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/falaj-gateway/falaj/store/format"
)

const (
	defaultPatience = 5 * time.Second
	// poolSize is each store's most connections, unless the URL has pool_max_conns.
	poolSize = 4
)

// ErrNewer is wrapped by the refusal of a schema that a later release has written.
var ErrNewer = errors.New("was written by a newer release of Falaj")

// Options configures a DB. Its zero value is the default.
type Options struct {
	// Namespace keeps deployments in one database apart. The schema is "falaj", or "falaj_NAMESPACE".
	Namespace string
	// Patience is how long a silent replica keeps its locks: 5 s if zero. A round trip may take
	// twice as long, and a wait for locks three times.
	Patience time.Duration
	// Scratch does not wait for the server's disk, for data that need not outlive a crash.
	Scratch bool
	Log     *slog.Logger
	// Format is that of a new schema, and the newest that opens; zero for this release's.
	Format int
}

// DB is one deployment's schema.
type DB struct {
	options Options
	config  *pgxpool.Config
	schema  string
	// prefix is that of the tables that a restore fills.
	prefix string
	format int

	mu     sync.Mutex
	pools  map[string]*pgxpool.Pool
	stores map[string]*Records
}

var namespacePattern = regexp.MustCompile(`^[a-z0-9_-]{0,40}$`)

// Open connects, and makes the schema if this replica is the first. One in an older format needs Migrate.
func Open(ctx context.Context, url string, options Options) (*DB, error) {
	if !namespacePattern.MatchString(options.Namespace) {
		return nil, fmt.Errorf("the namespace %q must be at most 40 lower-case letters, digits, _ and -", options.Namespace)
	}
	options.Patience = cmp.Or(options.Patience, defaultPatience)
	options.Format = cmp.Or(options.Format, format.Released().Newest())
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	config, err := parseURL(strings.TrimSpace(url), options.Patience)
	if err != nil {
		return nil, err
	}
	db := &DB{options: options, config: config, schema: "falaj", pools: map[string]*pgxpool.Pool{}, stores: map[string]*Records{}}
	if options.Namespace != "" {
		db.schema += "_" + options.Namespace
	}
	if err := db.prepare(ctx); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// parseURL never repeats the URL, nor what the driver says of it: in a malformed one, any part
// may be the password.
func parseURL(url string, patience time.Duration) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	scheme, rest, _ := strings.Cut(url, "://")
	address, _, _ := strings.Cut(rest, "?")
	host, database, _ := strings.Cut(address, "/")
	strayAt := strings.Count(host, "@") > 1 || strings.Contains(database, "@") || !strings.Contains(host, "@") && strings.Contains(host, ":") && strings.Contains(rest, "@")
	if err != nil || strayAt || scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("--postgres is not a usable URL: write postgres://USER:PASSWORD@HOST:5432/DATABASE, " +
			"percent-encode any @, /, ? or % in the password, and check its parameters and the files that they name")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = poolSize
	}
	config.MaxConnIdleTime, config.PingTimeout = time.Minute, patience
	connection := config.ConnConfig
	connection.ConnectTimeout = cmp.Or(connection.ConnectTimeout, patience)
	connection.RuntimeParams["application_name"] = cmp.Or(connection.RuntimeParams["application_name"], "falaj")
	if connection.ValidateConnect == nil { // Of several hosts, this finds the primary.
		connection.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	return config, nil
}

func (db *DB) prepare(ctx context.Context) error {
	formatTable := db.table("format")
	var syncs bool
	err := db.transact(ctx, db.pool("records"), db.writing(db.lockID("schema")), func(t *transaction) error {
		// A user who was given the schema may have no right to create one, even "if not exists".
		var hasSchema, hasFormat bool
		err := t.queryRow(`SELECT to_regnamespace($1) IS NOT NULL, to_regclass($2) IS NOT NULL, current_setting('fsync')::bool`,
			[]any{pgx.Identifier{db.schema}.Sanitize(), formatTable}, &hasSchema, &hasFormat, &syncs)
		if err == nil && !hasSchema {
			err = t.exec(`CREATE SCHEMA ` + pgx.Identifier{db.schema}.Sanitize())
		}
		if err == nil && !hasFormat {
			err = t.exec(fmt.Sprintf(`CREATE TABLE %s AS SELECT %d AS version`, formatTable, db.options.Format))
		}
		if err != nil {
			return err
		}
		return t.queryRow(`SELECT version FROM `+formatTable, nil, &db.format)
	})
	switch {
	case err != nil:
		return err
	case !syncs && !db.options.Scratch:
		db.options.Log.Warn("PostgreSQL runs with fsync off, so a power cut can lose paid operations: set fsync = on")
	}
	return db.refuseNewer(db.format)
}

// define runs statements that create what does not exist yet, one replica at a time.
func (db *DB) define(ctx context.Context, pool *pgxpool.Pool, statements ...string) error {
	return db.transact(ctx, pool, db.writing(db.lockID("schema")), func(t *transaction) error {
		for _, statement := range statements {
			if err := t.exec(statement); err != nil {
				return err
			}
		}
		return nil
	})
}

// table returns a table's full name, quoted.
func (db *DB) table(name string) string {
	return pgx.Identifier{db.schema, db.prefix + name}.Sanitize()
}

// pool returns the connections of one store. They are made as needed, and closed with the DB.
func (db *DB) pool(name string) *pgxpool.Pool {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.pools[name] == nil {
		db.pools[name], _ = pgxpool.NewWithConfig(context.Background(), db.config.Copy()) // It fails only for a size below one.
	}
	return db.pools[name]
}

// String names the server and the database, with no credential.
func (db *DB) String() string { return "PostgreSQL at " + db.Address() }

// Address is the host, port and database.
func (db *DB) Address() string {
	c := db.config.ConnConfig
	return net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))) + "/" + c.Database
}

// Close closes every connection. It waits a second at most for a server that does not answer.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	closed := make(chan struct{}, len(db.pools))
	for _, pool := range db.pools {
		go func() {
			pool.Close()
			closed <- struct{}{}
		}()
	}
	timeout := time.After(time.Second)
	for range db.pools {
		select {
		case <-closed:
		case <-timeout:
			return nil
		}
	}
	return nil
}
