package redis

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/store/servertest"
)

func TestURLsAreRead(t *testing.T) {
	for text, want := range map[string]string{
		" redis://localhost\n":                                     "[localhost:6379] : 0 ",
		"valkey://app:p%2Fw@[::1]:7000/3":                          "[[::1]:7000] app:p/w 3 ",
		"redis://word@127.0.0.1/":                                  "[127.0.0.1:6379] :word 0 ",
		"redis://127.0.0.1:1,127.0.0.2:2?addr=127.0.0.3":           "[127.0.0.1:1 127.0.0.2:2 127.0.0.3:6379] : 0 ",
		"rediss://:w@127.0.0.1/1?master_set=main&addr=127.0.0.2:9": "[127.0.0.1:26379 127.0.0.2:9] :w 1 main",
	} {
		o, err := parseURL(text)
		if got := fmt.Sprintf("%v %s:%s %d %s", o.InitAddress, o.Username, o.Password, o.SelectDB, o.Sentinel.MasterSet); err != nil || got != want {
			t.Errorf("%q = %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestBadURLsNameTheFixAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"127.0.0.1:6379":                           "redis://",
		"http://:hunter2@127.0.0.1":                "needs a scheme and a host",
		"redis://:hunter2/x@127.0.0.1":             "percent-encode",
		"redis://hunter2:12/x@127.0.0.1":           "percent-encode",
		"redis://hunter2:12#x@127.0.0.1":           "percent-encode",
		"redis://a:12?hunter2@127.0.0.1":           "unknown option",
		"redis://:hunter2%zz@127.0.0.1":            "percent-encode",
		"redis://:hunter2@127.0.0.1/main":          "database number",
		"redis://127.0.0.1?password=hunter2":       "the options are",
		"redis://:hunter2@127.0.0.1?ca_file=x":     "rediss://",
		"rediss://:hunter2@127.0.0.1?ca_file=none": "ca_file cannot be read",
		"rediss://127.0.0.1?ca_file=url.go":        "no PEM certificate",
		"rediss://127.0.0.1?cert_file=url.go":      "key_file",
	} {
		if _, err := parseURL(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v, want %q and no secret", text, err, want)
		}
	}
}

func refusedAtStart(t *testing.T, address, want string) {
	t.Helper()
	r, err := tryOpen(t, Options{URL: address})
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error()+r.log.String(), "hunter2") {
		t.Errorf("%s: %v, want %q and no secret", address, err, want)
	}
}

func TestTLSAndPasswords(t *testing.T) {
	t.Parallel()
	server := servertest.StartSecureRedis(t)
	r := openUp(t, Options{URL: server.URL})
	expect(t, "admitted", r.admits(5, 1, perMonth(3)), 3)
	if status := r.Status(); !status.TLS || status.Topology != Single || status.Version == "" || status.RoundTrip == 0 || status.Evicts {
		t.Errorf("status = %+v", status)
	}
	as := func(user *url.Userinfo, path string) string {
		parsed, _ := url.Parse(server.URL)
		parsed.User, parsed.Path = user, path
		return parsed.String()
	}
	refusedAtStart(t, as(url.UserPassword("", "hunter2"), ""), "does not accept the URL's user and password")
	refusedAtStart(t, as(nil, ""), "does not accept the URL's user and password")
	refusedAtStart(t, as(url.UserPassword("", servertest.RedisPassword), "/99"), "choose a database")
	refusedAtStart(t, "rediss://:hunter2@"+server.Address(), "ca_file")

	// These are the rights that the manual lists.
	server.Do(strings.Fields("ACL SETUSER falaj on >hunter2 ~falaj:* +@connection +@hash +eval +evalsha +time +pexpireat +info +role +cluster|slots +cluster|shards")...)
	other := openUp(t, Options{URL: as(url.UserPassword("falaj", "hunter2"), "/2")})
	expect(t, "admitted in another database", other.admits(5, 1, perMonth(3), slots(9)), 3)
	expect(t, "its log", other.log.String(), "")
	server.Do(strings.Fields("ACL SETUSER reader on >hunter2 ~* +@connection +@read")...)
	refusedAtStart(t, as(url.UserPassword("reader", "hunter2"), ""), "rights")
}

func TestEvictionPolicyIsReportedAtStart(t *testing.T) {
	t.Parallel()
	r := openUp(t, Options{URL: servertest.StartRedis(t, "maxmemory-policy volatile-lru", `rename-command CONFIG ""`).URL})
	if status := r.Status(); !status.Evicts || status.EvictionPolicy != "volatile-lru" || !strings.Contains(r.log.String(), "noeviction") {
		t.Errorf("status = %+v", status)
	}
}

func TestMarksAndIdentityOutliveAFlush(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	first := openUp(t, Options{URL: server.URL})
	bind := func(r *replica, mark string) (existing string) {
		eventually(t, "it could bind", func() (bound bool) {
			var err error
			existing, err = r.Bind(t.Context(), mark)
			return err == nil
		})
		return existing
	}
	identity := func(r *replica) string {
		identity, err := r.Identity(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return identity
	}
	expect(t, "the first mark", bind(first, "riyadh"), "riyadh")
	before := identity(first)
	server.Flush()
	second := openUp(t, Options{URL: server.URL})
	eventually(t, "the identity was written back", func() bool { return identity(second) == before })
	expect(t, "the mark that another finds", bind(second, "dubai"), "riyadh")
	expect(t, "the first's identity", identity(first), before)
	first.Close()
	expect(t, "the mark once no replica has another", bind(second, "dubai"), "dubai")
	if identity(openUp(t, Options{URL: server.URL, Namespace: "other"})) == before {
		t.Error("another namespace has the same identity")
	}
	if _, err := first.try(1, false, perMonth(1)); !errors.Is(err, limit.ErrUnavailable) {
		t.Errorf("a closed store answered %v", err)
	}
}
