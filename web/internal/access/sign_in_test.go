package access

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/falaj-gateway/falaj/enforce/records"
)

func (f *fixture) code(secret string) string { return must(totp.GenerateCode(secret, f.clock.Now())) }

func (f *fixture) enableTOTP(name string) (secret string, proof Proof) {
	secret, proof = must(Enrol("test", name, "")).Secret, Proof{name, password, office}
	must(f.EnableTOTP(f.ctx, proof, secret, f.code(secret)))
	return secret, proof
}

func (f *fixture) signInWithCode(name, code string) (Session, error) {
	return f.SubmitCode(f.ctx, must(f.SignIn(f.ctx, name, password, office)).Secret, code, office)
}

func TestNamesAndPasswordsAsTyped(t *testing.T) {
	f := newFixture(t)
	link := must(f.Invite(f.ctx, operator, "Ops١@Example.com", Admin))
	must(f.Join(f.ctx, secretOf(link), "\u0622بار النخيل في الواحة"))
	f.wantSignedIn(must(f.SignIn(f.ctx, "\u200f ops1@example.COM ", "\u0627\u0653بار النخيل في الواحة", office)), true)
}

func TestSessionsEnd(t *testing.T) {
	for name, end := range map[string]func(*fixture, Session){
		"on sign-out":        func(f *fixture, s Session) { f.want(f.SignOut(f.ctx, s.Secret), "") },
		"with time":          func(f *fixture, _ Session) { f.clock.Advance(sessionLifetime) },
		"on a role change":   func(f *fixture, _ Session) { f.want(f.SetRole(f.ctx, operator, "user", Admin), "") },
		"on a second factor": func(f *fixture, _ Session) { f.enableTOTP("user") },
		"on a password change": func(f *fixture, _ Session) {
			f.wantSignedIn(must(f.ChangePassword(f.ctx, Proof{"user", password, office}, "another long password")), true)
		},
		"when the name passes to someone else": func(f *fixture, _ Session) {
			f.want(f.Remove(f.ctx, operator, "user"), "")
			must(f.Invite(f.ctx, operator, "user", Support))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			session := f.join("user", Support)
			f.restart()
			f.wantSignedIn(session, true)
			end(f, session)
			f.restart()
			f.wantSignedIn(session, false)
		})
	}
}

func TestStoredSessionsAreBounded(t *testing.T) {
	f := newFixture(t)
	enter := func() Session {
		f.clock.Advance(time.Second)
		return must(f.Enter(f.ctx, secretOf(must(f.SignInLink(f.ctx, operator, "user", Admin)))))
	}
	oldest, second := enter(), enter()
	for range maxSessionsPerUser - 1 {
		enter()
	}
	f.wantSignedIn(oldest, false)
	f.wantSignedIn(second, true)
	f.clock.Advance(sessionLifetime)
	enter()
	if left := f.stored(sessionPrefix); len(left) != 1 {
		t.Errorf("%d sessions are stored", len(left))
	}
}

func TestGuessesAreThrottledAlikeForAnyName(t *testing.T) {
	for _, name := range []string{"admin", "nobody"} {
		f := newFixture(t)
		f.join("admin", Admin)
		var checked atomic.Int64
		var guessers sync.WaitGroup
		for i := range 3 * accountGuesses {
			guessers.Go(func() {
				_, err := f.SignIn(f.ctx, strings.ToUpper(name), "guess", netip.AddrFrom4([4]byte{192, 0, 2, byte(i)}))
				if errors.Is(err, ErrSignInFailed) {
					checked.Add(1)
				}
			})
		}
		guessers.Wait()
		var throttled *ThrottledError
		if _, err := f.SignIn(f.ctx, name, password, office); checked.Load() != accountGuesses || !errors.As(err, &throttled) {
			t.Fatalf("%s: %d guesses were checked, and then %v", name, checked.Load(), err)
		}
		f.clock.Advance(throttled.Until.Sub(f.clock.Now()) - time.Second)
		if _, err := f.SignIn(f.ctx, name, "guess", office); !errors.As(err, &throttled) {
			t.Errorf("%s: a second early gave %v", name, err)
		}
		f.clock.Advance(time.Second)
		f.want(errorOf(f.SignIn(f.ctx, name, "guess", office)), "sign_in_failed")

		must(f.Join(f.ctx, secretOf(must(f.Reset(f.ctx, operator, "admin"))), password))
		must(f.SignIn(f.ctx, "admin", password, office))
	}
}

func TestOneNetworkCannotTryEveryName(t *testing.T) {
	throttle, now, allowed := newThrottle(), time.Unix(1_800_000_000, 0), 0
	for range 2 * addressGuesses { // Right passwords cost nothing.
		must(throttle.take(now, "admin", netip.MustParseAddr("2001:db8::1")))()
	}
	for i := range 2 * addressGuesses {
		if _, err := throttle.take(now, fmt.Sprint("user", i), netip.MustParseAddr(fmt.Sprint("2001:db8::", i))); err == nil {
			allowed++
		}
	}
	if allowed != addressGuesses {
		t.Errorf("%d guesses were allowed", allowed)
	}
}

func TestHashingIsBounded(t *testing.T) {
	h := newHasher()
	for range maxHashing {
		h.running <- struct{}{}
	}
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := h.hash(gone, password); !errors.Is(err, context.Canceled) {
		t.Errorf("with every core taken, got %v", err)
	}
	for range cap(h.admitted) {
		h.admitted <- struct{}{}
	}
	if _, err := h.hash(t.Context(), password); !errors.Is(err, ErrBusy) {
		t.Errorf("with the waiting room full, got %v", err)
	}
}

func TestSecondFactor(t *testing.T) {
	f := newFixture(t)
	f.join("admin", Admin)
	offered := must(Enrol("test", "admin", "")).Secret
	f.want(errorOf(f.EnableTOTP(f.ctx, Proof{"admin", "wrong", office}, offered, f.code(offered))), "password_wrong")
	f.want(errorOf(f.EnableTOTP(f.ctx, Proof{"admin", password, office}, "AAAAAAAA", f.code("AAAAAAAA"))), "code_wrong")
	secret, _ := f.enableTOTP("admin")
	f.want(errorOf(f.signInWithCode("admin", f.code(secret))), "code_wrong") // Enabling spent it.

	f.clock.Advance(time.Minute)
	waiting, code := must(f.SignIn(f.ctx, "admin", password, office)), f.code(secret)
	f.wantSignedIn(waiting, false)
	arabic := strings.Map(func(r rune) rune { return r - '0' + '٠' }, code[:3]) + " " + code[3:]
	f.wantSignedIn(must(f.SubmitCode(f.ctx, waiting.Secret, arabic, office)), true)
	f.restart()
	f.want(errorOf(f.signInWithCode("admin", code)), "code_wrong")
	f.clock.Advance(time.Minute)
	f.want(errorOf(f.SubmitCode(f.ctx, waiting.Secret, f.code(secret), office)), "signed_out")

	// A right password between wrong codes wins no guesses back. Three are spent, restart or not.
	for range accountGuesses - 3 {
		f.want(errorOf(f.signInWithCode("admin", "wrong")), "code_wrong")
	}
	var throttled *ThrottledError
	if _, err := f.SignIn(f.ctx, "admin", password, office); !errors.As(err, &throttled) {
		t.Errorf("after %d wrong codes, got %v", accountGuesses, err)
	}
}

func TestSigningInAndOutWhileTheDiskIsFull(t *testing.T) {
	f := newFixture(t)
	earlier := f.join("support", Support)
	f.join("admin", Admin)
	secret, _ := f.enableTOTP("admin")
	f.clock.Advance(time.Minute)

	f.disk.full.Store(true)
	f.wantSignedIn(earlier, true)
	during := must(f.signInWithCode("admin", f.code(secret)))
	f.want(errorOf(f.signInWithCode("admin", f.code(secret))), "code_wrong")
	f.want(f.SignOut(f.ctx, earlier.Secret), "")
	if _, err := f.Invite(f.ctx, operator, "another", Support); !errors.Is(err, records.ErrOutcomeUnknown) {
		t.Errorf("an invitation gave %v", err)
	}

	f.disk.full.Store(false)
	f.wantSignedIn(earlier, false)
	f.wantSignedIn(during, true)
	f.want(f.SignOut(f.ctx, during.Secret), "")
	f.wantSignedIn(during, false)
	if !strings.Contains(f.log.String(), "did not take a sign-in") {
		t.Errorf("the log is silent: %s", f.log)
	}
}

func TestSignOnOptionsAreChecked(t *testing.T) {
	for want, options := range map[string]SignOnOptions{
		"https URL": {Issuer: "http://id.example.com", ClientID: "falaj", ConsoleURL: "https://falaj.example.com"},
		"client id": {Issuer: "https://id.example.com", ConsoleURL: "https://falaj.example.com"},
		"own URL":   {Issuer: "https://id.example.com", ClientID: "falaj", ConsoleURL: "falaj.example.com"},
	} {
		if _, err := New(Options{SignOn: &options}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v", options, err)
		}
	}
}

// replica returns another instance on the same store.
func (f *fixture) replica() *fixture {
	other := *f
	other.restart()
	return &other
}

func TestReplicasShareTheGuesses(t *testing.T) {
	a := newFixture(t)
	a.join("admin", Admin)
	replicas := []*fixture{a, a.replica()}
	allowed := func(name string) (guesses int) {
		for i := range 3 * accountGuesses {
			if _, err := replicas[i%2].takeGuess(a.ctx, name, netip.AddrFrom4([4]byte{192, 0, 2, byte(i)})); err == nil {
				guesses++
			}
		}
		return guesses
	}
	if guesses := allowed("admin"); guesses != accountGuesses {
		t.Errorf("two replicas allowed %d guesses", guesses)
	}
	must(a.Join(a.ctx, secretOf(must(a.Reset(a.ctx, operator, "admin"))), password))
	must(replicas[1].SignIn(a.ctx, "admin", password, office))

	a.disk.full.Store(true)
	if guesses := allowed("admin"); guesses != 2*accountGuesses {
		t.Errorf("with the store refusing writes, two replicas allowed %d guesses", guesses)
	}
	a.disk.full.Store(false)
	a.clock.Advance(time.Hour)
	for range 2 {
		must(a.takeGuess(a.ctx, "admin", office))()
	}
	if left := a.stored(guessesPrefix); len(left) != 0 {
		t.Errorf("slots that have refilled are still stored: %v", left)
	}
}

func TestASignOutDuringAnOutageReachesTheOtherReplica(t *testing.T) {
	a := newFixture(t)
	session, b := a.join("admin", Admin), a.replica()
	a.disk.full.Store(true)
	a.want(a.SignOut(a.ctx, session.Secret), "")
	if a.Flush(a.ctx) == nil {
		t.Error("Flush hid a failed write")
	}
	a.disk.full.Store(false)
	b.wantSignedIn(session, true)
	a.want(a.Flush(a.ctx), "")
	a.wantSignedIn(session, false)
	b.wantSignedIn(session, false)
}
