package servertest

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"
)

// PostgresPassword is in every URL, so that a test can look for it where it must not be.
const PostgresPassword = "pg-s3cret-w0rd"

// Postgres is a PostgreSQL server on loopback. It ends with the test process at the latest.
type Postgres struct {
	install  *postgresInstall
	folder   string
	port     int
	settings []string

	process *os.Process
	exited  chan struct{}
}

var (
	sharedPostgres = sync.OnceValues(func() (*Postgres, error) { return newPostgres([]string{"max_connections=400"}) })
	postgresCount  atomic.Int64
)

// PostgresURL returns the URL of a new, empty database on the server that the test binary shares.
func PostgresURL(t testing.TB) string {
	t.Helper()
	needPostgres(t)
	server, err := sharedPostgres()
	if err == nil {
		name := fmt.Sprint("test", postgresCount.Add(1))
		if err = runSQL(server.URL(), "CREATE DATABASE "+name+" STRATEGY FILE_COPY"); err == nil {
			return server.url(name)
		}
	}
	t.Fatal(err)
	return ""
}

// StartPostgres starts a server of the test's own, to kill, pause or restart. Settings are such
// as "fsync=on"; it is off otherwise.
func StartPostgres(t testing.TB, settings ...string) *Postgres {
	t.Helper()
	needPostgres(t)
	server, err := newPostgres(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		server.Kill()
		_ = os.RemoveAll(server.folder) // What is left goes when the test process ends.
	})
	return server
}

// URL is that of the server's one database.
func (p *Postgres) URL() string { return p.url("postgres") }

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://falaj:%s@127.0.0.1:%d/%s?sslmode=disable", PostgresPassword, p.port, database)
}

// Kill ends the server with no checkpoint, so that it next starts by crash recovery.
func (p *Postgres) Kill() {
	select {
	case <-p.exited:
	default:
		p.signal("QUIT", p.process.Pid)
		p.Resume()
		<-p.exited
	}
}

// Restart kills the server if it runs, and starts it on the same port and data.
func (p *Postgres) Restart(t testing.TB) {
	t.Helper()
	p.Kill()
	if err := p.start(); err != nil {
		t.Fatal(err)
	}
}

// Pause freezes the server: connections are still accepted, and never answered.
func (p *Postgres) Pause() {
	p.signal("STOP", p.process.Pid) // First, so that it starts no child unseen.
	p.signal("STOP", p.family()...)
}

// Resume undoes Pause.
func (p *Postgres) Resume() { p.signal("CONT", p.family()...) }

// family lists the server's processes, each of which is in a process group of its own.
func (p *Postgres) family() []int {
	family := []int{p.process.Pid}
	all, _ := procfs.AllProcs()
	for _, process := range all {
		if stat, err := process.Stat(); err == nil && stat.PPID == p.process.Pid {
			family = append(family, process.PID)
		}
	}
	return family
}

func (p *Postgres) signal(name string, ids ...int) {
	// It fails for a process that has just ended.
	_ = exec.Command("sh", "-c", "kill -"+name+" "+strings.Trim(fmt.Sprint(ids), "[]")).Run()
}

func newPostgres(settings []string) (*Postgres, error) {
	install, err := installedPostgres()
	if err != nil {
		return nil, err
	}
	p := &Postgres{install: install, settings: settings, folder: filepath.Join(install.root, fmt.Sprint("server", postgresCount.Add(1)))}
	if err := install.run("cp", "-a", install.template(), p.folder); err != nil {
		return nil, err
	}
	for range 3 { // Another process may take the port first.
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return nil, err
		}
		p.port = listener.Addr().(*net.TCPAddr).Port
		_ = listener.Close()
		if err = p.start(); err == nil {
			return p, nil
		}
	}
	return nil, err
}

func (p *Postgres) start() error {
	arguments := []string{"-D", p.folder, "-p", strconv.Itoa(p.port), "-h", "127.0.0.1", "-k", ""}
	for _, setting := range append([]string{"fsync=off", "shared_buffers=32MB", "dynamic_shared_memory_type=mmap"}, p.settings...) {
		arguments = append(arguments, "-c", setting)
	}
	log, err := os.Create(p.folder + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	command := p.install.command(filepath.Join(p.install.programs, "postgres"), arguments...)
	command.Stderr = log
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.process, p.exited = command.Process, exited
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		// The folder's name tells this server from another that took its port.
		if err = runSQL(p.URL(), "SELECT 1 / (current_setting('data_directory') LIKE '%"+filepath.Base(p.install.root)+"%')::int"); err == nil {
			return nil
		}
		select {
		case <-exited:
			deadline = time.Time{}
		case <-time.After(20 * time.Millisecond):
		}
	}
	p.Kill()
	said, _ := os.ReadFile(log.Name())
	return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, said)
}

// RunSQL runs statements in a database, behind the product's back.
func RunSQL(t testing.TB, url, statements string) {
	t.Helper()
	if err := runSQL(url, statements); err != nil {
		t.Fatal(err)
	}
}

func runSQL(url, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	connection, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer connection.Close(ctx)
	_, err = connection.Exec(ctx, statement)
	return err
}

// postgresInstall is what the servers of one test process share.
type postgresInstall struct {
	programs, root string
	// lifeline is never written to. When this process ends, however it does, the janitor sees it close.
	lifeline io.WriteCloser
}

const postgresJanitor = `trap '' INT TERM HUP; read _
for file in "$0"/*/postmaster.pid; do id=$(head -1 "$file"); kill -QUIT $id; kill -CONT $id; done
for try in 1 2 3 4 5 6 7 8; do ls "$0"/*/postmaster.pid || break; sleep 1; done
rm -rf "$0"`

var installedPostgres = sync.OnceValues(func() (install *postgresInstall, err error) {
	install = &postgresInstall{programs: postgresPrograms()}
	root, err := install.command("mktemp", "-d", "/tmp/falaj-postgres-XXXXXXXX").Output()
	if err != nil {
		return nil, fmt.Errorf("make a folder for PostgreSQL: %w", err)
	}
	install.root = strings.TrimSpace(string(root))
	janitor := exec.Command("sh", "-c", postgresJanitor, install.root)
	if install.lifeline, err = janitor.StdinPipe(); err != nil {
		return nil, err
	}
	if err := janitor.Start(); err != nil {
		return nil, err
	}
	password := filepath.Join(install.root, "password")
	if err := os.WriteFile(password, []byte(PostgresPassword), 0o644); err != nil {
		return nil, err
	}
	// md5, since SCRAM's key stretching would slow every connection under the race detector.
	return install, install.run(filepath.Join(install.programs, "initdb"), "--no-sync", "--username=falaj", "--auth=md5",
		"--pwfile="+password, "--locale=C", "--encoding=UTF8", "--wal-segsize=1", install.template())
})

func (i *postgresInstall) template() string { return filepath.Join(i.root, "template") }

// command runs as nobody if this process is root's, which PostgreSQL refuses.
func (i *postgresInstall) command(program string, arguments ...string) *exec.Cmd {
	if os.Geteuid() == 0 {
		program, arguments = "setpriv", append([]string{"--reuid=65534", "--regid=65534", "--clear-groups", program}, arguments...)
	}
	command := exec.Command(program, arguments...)
	command.Dir = "/"
	return command
}

func (i *postgresInstall) run(program string, arguments ...string) error {
	if said, err := i.command(program, arguments...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, said)
	}
	return nil
}

// postgresPrograms returns the folder of the server's programs, which Debian keeps off the PATH.
func postgresPrograms() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		return ""
	}
	return filepath.Dir(found[len(found)-1])
}

func needPostgres(t testing.TB) {
	t.Helper()
	if postgresPrograms() == "" {
		t.Skip("PostgreSQL is not installed")
	}
}
