package access

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/store/bolt"
)

const password = "date palms by the channel"

var (
	operator = records.Actor{Kind: records.ActorCLI}
	office   = netip.MustParseAddr("192.0.2.1")
)

// disk is a real store whose commits can be made to fail.
type disk struct {
	records.Store
	full atomic.Bool
}

func (d *disk) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	return d.Store.Update(ctx, locks, func(tx records.Tx) error {
		if err := change(tx); err != nil || !d.full.Load() {
			return err
		}
		return records.ErrOutcomeUnknown
	})
}

type fixture struct {
	*Directory
	t     *testing.T
	ctx   context.Context
	clock *clockwork.FakeClock
	disk  *disk
	log   *bytes.Buffer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func newFixture(t *testing.T) *fixture {
	store := must(bolt.OpenRecords(filepath.Join(t.TempDir(), "records.db")))
	t.Cleanup(func() { _ = store.Close() })
	f := &fixture{t: t, ctx: t.Context(), disk: &disk{Store: store}, log: &bytes.Buffer{}}
	f.clock = clockwork.NewFakeClockAt(time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC))
	f.restart()
	return f
}

// restart forgets all that is not in the store.
func (f *fixture) restart() {
	f.Directory = must(New(Options{Store: f.disk, Clock: f.clock, Logger: slog.New(slog.NewTextHandler(f.log, nil))}))
}

func secretOf(link Link) string { return path.Base(link.Path) }

func (f *fixture) join(name string, role Role) Session {
	return must(f.Join(f.ctx, secretOf(must(f.Invite(f.ctx, operator, name, role))), password))
}

// want checks an error's code, and that it has a message; an empty code means no error.
func (f *fixture) want(err error, code string) {
	f.t.Helper()
	var coded *records.Error
	switch {
	case err == nil && code == "":
	case !errors.As(err, &coded) || coded.Code != code:
		f.t.Fatalf("got %v, want %q", err, code)
	default:
		text := must(locales.Load()).Printer(locales.Arabic).Text(coded.MessageKey(), coded.Args)
		if strings.Contains(text, locales.MissingMark) || strings.Contains(text, "<no value>") {
			f.t.Errorf("%s reads %q", code, text)
		}
	}
}

func (f *fixture) wantSignedIn(session Session, want bool) {
	f.t.Helper()
	if _, err := f.SessionUser(f.ctx, session.Secret); want != (err == nil) || err != nil && !errors.Is(err, ErrSignedOut) {
		f.t.Fatalf("the session gives %v; signed in should be %v", err, want)
	}
}

func (f *fixture) stored(prefix string) (entries []string) {
	f.want(f.disk.View(f.ctx, func(r records.Reader) error {
		return r.Scan(records.Span{Prefix: prefix}, func(key string, value []byte) (bool, error) {
			entries = append(entries, key+string(value))
			return true, nil
		})
	}), "")
	return entries
}

func TestSetupLinkMakesOneAdmin(t *testing.T) {
	f := newFixture(t)
	expired := must(f.SetupLink(f.ctx))
	f.clock.Advance(time.Hour)
	f.want(errorOf(f.SetUp(f.ctx, secretOf(expired), "admin", password)), "link_spent")

	links := []Link{must(f.SetupLink(f.ctx)), must(f.SetupLink(f.ctx))}
	f.want(errorOf(f.SetUp(f.ctx, secretOf(links[0]), "admin", "too short")), "password_length")
	f.want(errorOf(f.SetUp(f.ctx, secretOf(links[0]), "../admin", password)), "user_name_invalid")
	f.want(errorOf(f.Enter(f.ctx, secretOf(links[0]))), "link_spent")
	var racers sync.WaitGroup
	for i, name := range []string{"a", "b", "c", "d"} {
		racers.Go(func() { _, _ = f.SetUp(f.ctx, secretOf(links[i%2]), name, password) })
	}
	racers.Wait()
	if users := must(f.Users(f.ctx)); len(users) != 1 || users[0].Role != Admin {
		t.Errorf("the users are %v", users)
	}
	f.want(errorOf(f.SetupLink(f.ctx)), "already_set_up")
}

func TestSetupLinkDiesWhenAnAdminComesAnotherWay(t *testing.T) {
	f := newFixture(t)
	setup := must(f.SetupLink(f.ctx))
	enter := must(f.SignInLink(f.ctx, operator, "demo", Admin))
	f.want(errorOf(f.CheckLink(f.ctx, SetupPath, secretOf(setup))), "link_spent")
	f.wantSignedIn(must(f.Enter(f.ctx, secretOf(enter))), true)
	f.want(errorOf(f.Enter(f.ctx, secretOf(enter))), "link_spent")
	f.want(errorOf(f.SignIn(f.ctx, "demo", "", office)), "sign_in_failed")
}

func TestReset(t *testing.T) {
	f := newFixture(t)
	session := f.join("admin", Admin)
	f.enableTOTP("admin")
	f.want(errorOf(f.Reset(f.ctx, User{Name: "admin"}.Actor(), "Admin")), "user_reset_self")
	f.want(errorOf(f.Reset(f.ctx, operator, "nobody")), "user_not_found")
	replaced, link := must(f.Reset(f.ctx, operator, "admin")), must(f.Reset(f.ctx, operator, "admin"))
	f.wantSignedIn(session, false)
	f.want(errorOf(f.SignIn(f.ctx, "admin", password, office)), "sign_in_failed")
	f.want(errorOf(f.Join(f.ctx, secretOf(replaced), password)), "link_spent")
	f.wantSignedIn(must(f.Join(f.ctx, secretOf(link), "another long password")), true)
	f.want(errorOf(f.Join(f.ctx, secretOf(link), password)), "link_spent")
	f.wantSignedIn(must(f.SignIn(f.ctx, "admin", "another long password", office)), true)
}

func TestAnAdminRemains(t *testing.T) {
	f := newFixture(t)
	f.join("first", Admin)
	invitation := must(f.Invite(f.ctx, operator, "second", Admin))
	f.want(errorOf(f.Invite(f.ctx, operator, " SECOND ", Support)), "user_exists")
	f.want(f.SetRole(f.ctx, operator, "first", "owner"), "role_unknown")
	f.want(f.SetRole(f.ctx, operator, "first", Support), "user_last_admin")
	f.want(f.Remove(f.ctx, operator, "first"), "user_last_admin")

	must(f.Join(f.ctx, secretOf(invitation), password))
	var racers sync.WaitGroup
	racers.Go(func() { _ = f.Remove(f.ctx, operator, "first") })
	racers.Go(func() { _ = f.SetRole(f.ctx, operator, "second", Support) })
	racers.Wait()
	if admins := slices.DeleteFunc(must(f.Users(f.ctx)), func(u User) bool { return u.Role != Admin }); len(admins) != 1 {
		t.Errorf("the admins are %v", admins)
	}
}

func TestTokens(t *testing.T) {
	f := newFixture(t)
	token, secret, err := f.IssueToken(f.ctx, operator, " Dashboards ", Support)
	f.want(err, "")
	if got := must(f.VerifyToken(f.ctx, secret)); got.Name != "Dashboards" || got.Role.Covers(Admin) || !got.Role.Covers(Support) {
		t.Errorf("the token is %+v", got)
	}
	for name, code := range map[string]string{"dashboards": "token_exists", adminTokenName: "token_exists", " ": "token_name_invalid", "a\x00": "token_name_invalid"} {
		_, _, err := f.IssueToken(f.ctx, operator, name, Admin)
		f.want(err, code)
	}
	f.want(f.RevokeToken(f.ctx, operator, token.ID), "")
	f.want(errorOf(f.VerifyToken(f.ctx, secret)), "token_unknown")
	f.want(errorOf(f.VerifyToken(f.ctx, "")), "token_unknown")

	static := must(New(Options{Store: f.disk, Clock: f.clock, Logger: f.logger, AdminToken: "from-the-environment\n"}))
	if got := must(static.VerifyToken(f.ctx, "from-the-environment")); got.Role != Admin {
		t.Errorf("the static token is %+v", got)
	}
	f.want(errorOf(static.VerifyToken(f.ctx, "from-the")), "token_unknown")
}

func TestChangesAreAuditedAndNoSecretIsKept(t *testing.T) {
	f := newFixture(t)
	setup := must(f.SetupLink(f.ctx))
	session := must(f.SetUp(f.ctx, secretOf(setup), "admin", password))
	invitation := must(f.Invite(f.ctx, operator, "support", Support))
	f.want(f.SetRole(f.ctx, operator, "support", Admin), "")
	reset := must(f.Reset(f.ctx, operator, "support"))
	token, secret, err := f.IssueToken(f.ctx, operator, "ci", Admin)
	f.want(err, "")
	f.want(errorOf(f.SignIn(f.ctx, "typed-in-the-wrong-field", password, office)), "sign_in_failed")

	kept := strings.Join(f.stored(""), "\n") + f.log.String()
	for _, s := range []string{password, session.Secret, secretOf(setup), secretOf(invitation), secretOf(reset), secret, "typed-in"} {
		if strings.Contains(kept, s) {
			t.Errorf("the store or the log holds %q", s)
		}
	}
	if !strings.Contains(kept, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Error("no Argon2id hash is stored")
	}

	f.want(f.RevokeToken(f.ctx, operator, token.ID), "")
	f.want(f.Remove(f.ctx, operator, "support"), "")
	must(f.SignInLink(f.ctx, operator, "admin", Admin))
	_, proof := f.enableTOTP("admin")
	must(f.DisableTOTP(f.ctx, proof))
	must(f.SignIn(f.ctx, "admin", password, office))
	must(f.ChangePassword(f.ctx, proof, "another long password"))
	var actions []string
	printer := must(locales.Load()).Printer(locales.Arabic)
	for _, entry := range slices.Backward(must(records.AuditLog(f.ctx, f.disk, "", records.PageRequest{})).Items) {
		actions = append(actions, entry.Action)
		if !printer.Has(entry.MessageKey()) || !printer.Has(entry.Actor.MessageKey()) {
			t.Errorf("%+v has no message", entry)
		}
	}
	want := "setup_link_issued user_set_up user_invited user_role_changed user_reset token_issued token_revoked " +
		"user_removed sign_in_link_issued user_totp_enabled user_totp_disabled user_signed_in user_password_set"
	if got := strings.Join(actions, " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
