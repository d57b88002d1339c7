package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// explain words a failure of the driver or the server as one line, with the fix if one is known.
func (db *DB) explain(err error) error {
	cause, fix := err.Error(), ""
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		cause, fix = strings.TrimSpace(cause[strings.LastIndex(cause, ": ")+1:]), "check that it runs, and that --postgres names its primary"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		cause = "no answer came in time"
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		cause, fix = refusal.Message, map[string]string{
			"28P01": "check the user and password in --postgres",
			"28000": "check the user in --postgres, and the server's pg_hba.conf",
			"3D000": "create the database, or name another in --postgres",
			"42501": "let the user create the schema " + db.schema + ", or make the user its owner",
			"53300": "raise max_connections, or lower pool_max_conns in --postgres",
			"53100": "free space on the server's disk",
			"55P03": "another change is taking long; try again",
		}[refusal.Code]
	}
	sentence := fmt.Sprintf("%s failed (%s)", db, cause)
	if fix != "" {
		sentence += ": " + fix
	}
	return failure{sentence, err}
}

type failure struct {
	sentence string
	cause    error
}

func (f failure) Error() string { return f.sentence }
func (f failure) Unwrap() error { return f.cause }

func (f failure) Is(target error) bool {
	_, unconnected := errors.AsType[*pgconn.ConnectError](f.cause)
	return target == records.ErrUnreachable && (unconnected || errors.Is(f.cause, context.DeadlineExceeded))
}
