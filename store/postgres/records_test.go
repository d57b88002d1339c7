package postgres_test

import (
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/store/storetest"
)

func openDB(t testing.TB, url string, options postgres.Options) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(t.Context(), url, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestRecordsConform(t *testing.T) {
	storetest.Records(t, func(t *testing.T) records.Store {
		return openDB(t, servertest.PostgresURL(t), postgres.Options{}).Records("records")
	})
}
