package store_test

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/servertest"
)

var benchImports = flag.Int("imports", 1, "how many files of 100,000 tenants the benchmarks import")

func openTenants(b *testing.B, in records.Store) *tenant.Directory {
	noPolicy := func(records.Reader) (*policyrecord.Policy, error) { return nil, nil }
	directory, err := tenant.Open(b.Context(), records.NewFeed(in), single(b).Clock, noPolicy)
	succeed(b, err)
	return directory
}

// importTenants reports the time of the last import, which is into the fullest store.
func importTenants(b *testing.B, into records.Store) {
	directory := openTenants(b, into)
	defer directory.Close()
	for file := range *benchImports {
		text := []byte("id,name,key\n")
		for n := file * 100_000; n < (file+1)*100_000; n++ {
			text = fmt.Appendf(text, "tenant-%07d,مؤسسة الأفق %[1]d,key-%040[1]d\n", n)
		}
		rows, err := tenant.ReadImport(text)
		succeed(b, err)
		began := time.Now()
		_, err = directory.Import(b.Context(), operator, rows)
		succeed(b, err)
		b.ReportMetric(time.Since(began).Seconds(), "s/import")
	}
}

// Run these with -benchtime 1x.

func BenchmarkTenantsOnPostgres(b *testing.B) {
	db, err := postgres.Open(b.Context(), servertest.StartPostgres(b, "fsync=on", "shared_buffers=128MB", "max_wal_size=1GB").URL(), postgres.Options{})
	succeed(b, err)
	defer db.Close()
	importTenants(b, db.Records("records"))
	began := time.Now()
	openTenants(b, db.Records("records")).Close()
	b.ReportMetric(time.Since(began).Seconds(), "s/load")
}

func BenchmarkMovingUp(b *testing.B) {
	stores, target := open(b, single(b)), shared(b)
	importTenants(b, stores.Records)
	began := time.Now()
	path := backUp(b, stores)
	b.ReportMetric(time.Since(began).Seconds(), "s/backup")
	began = time.Now()
	succeed(b, restore(b, target, path, false))
	b.ReportMetric(time.Since(began).Seconds(), "s/restore")
	info, err := os.Stat(path)
	succeed(b, err)
	b.ReportMetric(float64(info.Size())/1e6, "MB")
}
