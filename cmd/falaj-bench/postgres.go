package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// postgresProgram finds one of the server's programs, which Debian keeps off the PATH.
func postgresProgram(name string) program {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); len(found) > 0 {
		name = found[len(found)-1]
	}
	return program{name, "--version"}
}

// nobody runs PostgreSQL for root, whom it refuses.
const nobody = 65534

// startPostgres starts an empty server with PostgreSQL's default settings, fsync among them, and
// returns its URL. Its CPU and memory are the contender's.
func (r *rig) startPostgres(ctx context.Context) (url string, err error) {
	var asOwner []string
	folder, password := filepath.Join(r.dir, "postgres"), rand.Text()
	passwordFile := r.write("password", "%s", password)
	if err = os.Mkdir(folder, 0o700); err == nil && os.Geteuid() == 0 {
		asOwner = []string{"setpriv", fmt.Sprint("--reuid=", nobody), fmt.Sprint("--regid=", nobody), "--clear-groups", "--pdeathsig=QUIT"}
		err = errors.Join(os.Chown(folder, nobody, nobody), os.Chown(passwordFile, nobody, nobody), os.Chmod(r.dir, 0o711), os.Chmod(r.scratch, 0o711))
	}
	if err != nil {
		return "", err
	}
	create := slices.Concat(asOwner, []string{
		postgresProgram("initdb").path, "--no-sync", "--username=falaj", "--auth=scram-sha-256", "--pwfile=" + passwordFile, "--locale=C", "--encoding=UTF8", folder,
	})
	if said, err := pinned(ctx, r.loadCores, create...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("initdb: %w: %s", err, said)
	}
	host, port, _ := net.SplitHostPort(r.postgres)
	server, err := r.start(ctx, r.loadCores, r.postgres, append(asOwner, postgresProgram("postgres").path, "-D", folder, "-h", host, "-p", port, "-k", ""))
	if err != nil {
		return "", err
	}
	server.ending, r.charged = syscall.SIGQUIT, append(r.charged, server) // It then ends its workers too.
	url = fmt.Sprintf("postgres://falaj:%s@%s/postgres?sslmode=disable", password, r.postgres)
	for { // It listens a little before it lets anyone in.
		conn, err := pgx.Connect(ctx, url)
		if err == nil {
			return url, conn.Close(ctx)
		}
		if pause(ctx, 50*time.Millisecond) != nil {
			return "", err
		}
	}
}
