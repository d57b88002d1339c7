package console

import (
	"context"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const goodPassword = "date palms by the channel"

// site is a console on a real node, served on loopback.
type site struct {
	t *testing.T
	*nodetest.Rig
	URL   string
	clock *clockwork.FakeClock
	disk  *disk
}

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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newSite starts a console with no users, on nodetest.Policy. Each adjust may change the node first; URL is known by then.
func newSite(t *testing.T, adjust ...func(*site)) *site {
	t.Helper()
	return newSiteWith(t, nodetest.Policy, adjust...)
}

func newSiteWith(t *testing.T, policy string, adjust ...func(*site)) *site {
	t.Helper()
	rig := nodetest.Open(t, policy)
	server := httptest.NewUnstartedServer(nil)
	t.Cleanup(server.Close)
	s := &site{t: t, Rig: rig, URL: "http://" + server.Listener.Addr().String(), clock: rig.Time, disk: &disk{Store: rig.Records}}
	s.Access = must(access.New(access.Options{Store: s.disk, Clock: s.clock, Logger: s.Log}))
	for _, change := range adjust {
		change(s)
	}
	server.Config.Handler = New(s.Node)
	server.Start()
	return s
}

var operator = records.Actor{Kind: records.ActorCLI}

// signInURL adds a user if need be, and returns a link that signs them in and opens path.
func (s *site) signInURL(name string, role access.Role, path string) string {
	return s.URL + must(s.Access.SignInLink(s.t.Context(), operator, name, role)).Path + "?next=" + url.QueryEscape(path)
}

// addUser adds a user whose password is goodPassword.
func (s *site) addUser(name string, role access.Role) {
	link := must(s.Access.Invite(s.t.Context(), operator, name, role))
	must(s.Access.Join(s.t.Context(), strings.TrimPrefix(link.Path, string(access.JoinPath)), goodPassword))
}

// client keeps cookies and follows no redirect.
type client struct {
	site   *site
	http   *http.Client
	header http.Header
}

func (s *site) visitor() *client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{s, &http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: stay}, http.Header{}}
}

// as returns a client that has signed in.
func (s *site) as(name string, role access.Role) *client {
	s.t.Helper()
	c := s.visitor()
	c.get(strings.TrimPrefix(s.signInURL(name, role, "/"), s.URL)).goesTo("/")
	return c
}

type reply struct {
	t      *testing.T
	asked  string
	status int
	header http.Header
	body   string
}

func (c *client) get(path string) reply { c.site.t.Helper(); return c.send(http.MethodGet, path, nil) }

// post takes the form as names and values in turn.
func (c *client) post(path string, fields ...string) reply {
	c.site.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return c.send(http.MethodPost, path, form)
}

// send fails the test for any page with a missing message.
func (c *client) send(method, path string, form url.Values) reply {
	t := c.site.t
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), method, c.site.URL+path, strings.NewReader(form.Encode())))
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.http.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	r := reply{t, method + " " + path, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
	return r.lacks(locales.MissingMark, "&lt;no value&gt;")
}

// is checks the status, and that the HTML holds each text.
func (r reply) is(status int, texts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: status %d, want %d\n%s", r.asked, r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Errorf("%s lacks %q", r.asked, text)
		}
	}
	return r
}

func (r reply) lacks(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if _, after, found := strings.Cut(r.body, text); found {
			r.t.Errorf("%s holds %s%.60s", r.asked, text, after)
		}
	}
	return r
}

func (r reply) goesTo(location string) {
	r.t.Helper()
	if got := r.is(http.StatusSeeOther).header.Get("Location"); got != location {
		r.t.Errorf("%s goes to %q, want %q", r.asked, got, location)
	}
}

// find returns the first group of a pattern in the HTML, unescaped.
func (r reply) find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.body)
	if match == nil {
		r.t.Fatalf("%s has nothing like %s", r.asked, pattern)
	}
	return html.UnescapeString(match[1])
}

// copyable returns the value of the page's first ui.Code or ui.Secret.
func (r reply) copyable() string { r.t.Helper(); return r.find(`data-copy-source>([^<]*)`) }
