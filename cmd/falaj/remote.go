package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"
)

const (
	tokenVariable = "FALAJ_ADMIN_TOKEN"
	// apiHeader is on every answer of the admin API.
	apiHeader     = "Falaj-Api"
	remoteTimeout = 2 * time.Minute
	// downloadTimeout covers making a backup of many gigabytes, and sending it.
	downloadTimeout = 6 * time.Hour
	// maxAnswerBytes is far above the difference between any two policies.
	maxAnswerBytes = 64 << 20
)

// remote is embedded in each command that calls a running server, and gives it these flags.
type remote struct {
	URL  string `env:"FALAJ_URL" default:"http://127.0.0.1:8081" help:"The server's admin address. Its token is read from FALAJ_ADMIN_TOKEN."`
	JSON bool   `help:"Report as JSON."`
}

// remoteCall is one call of the admin API.
type remoteCall struct {
	// method is GET if empty. path follows /api/v1, and is escaped.
	method, path string
	query        url.Values
	body         []byte
	// language is "ar", or empty for English.
	language string
	// file names the policy file that body holds, for the lines of its problems.
	file string
}

// report makes a call and has show print its answer. With --json it prints the answer itself.
func report[Answer any](ctx context.Context, r *remote, call remoteCall, show func(Answer)) error {
	_, err := reported(ctx, r, call, show)
	return err
}

// reported is report, and returns the answer too.
func reported[Answer any](ctx context.Context, r *remote, call remoteCall, show func(Answer)) (answer Answer, err error) {
	data, err := r.send(ctx, call)
	if err != nil {
		return answer, err
	}
	if json.Unmarshal(data, &answer) != nil {
		return answer, r.errUnreadable()
	}
	if r.JSON {
		return answer, printJSON(json.RawMessage(data))
	}
	show(answer)
	return answer, nil
}

// decode makes a call, and reads its answer into a value.
func (r *remote) decode(ctx context.Context, into any, call remoteCall) error {
	data, err := r.send(ctx, call)
	if err == nil && json.Unmarshal(data, into) != nil {
		return r.errUnreadable()
	}
	return err
}

// send returns the body of a call that succeeded. It prints the problem of one that was refused.
func (r *remote) send(ctx context.Context, call remoteCall) ([]byte, error) {
	return r.exchange(ctx, call, nil)
}

// exchange is send, except that it copies the body of a success to download, if that is set.
func (r *remote) exchange(ctx context.Context, call remoteCall, download io.Writer) ([]byte, error) {
	request, err := r.request(ctx, call)
	if err != nil {
		return nil, err
	}
	if err := r.confirmAddress(ctx, request.URL); err != nil {
		return nil, err
	}
	answer, err := roundTrip(request, download)
	_, unwritten := errors.AsType[*fs.PathError](err)
	switch {
	case unwritten:
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%s stopped answering (%w): see in its audit log whether anything changed, then try again", r.URL, rootCause(err))
	case answer.header.Get(apiHeader) == "":
		return nil, fmt.Errorf("a proxy in front of %s answered %d in its place: check that proxy's log", r.URL, answer.status)
	case answer.status == http.StatusUnauthorized:
		return nil, fmt.Errorf("%s does not accept the token in %s: make one in the console under Access, "+
			"or use the one that the server was started with", r.URL, tokenVariable)
	case answer.status >= http.StatusMultipleChoices:
		return nil, r.printProblem(answer.body, call.file)
	}
	return answer.body, nil
}

// answered is a response, read whole.
type answered struct {
	status int
	header http.Header
	body   []byte
}

// roundTrip follows no redirect: that would turn a POST into a GET, whose success would pass for
// the change's.
func roundTrip(request *http.Request, download io.Writer) (answered, error) {
	client := http.Client{Timeout: remoteTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if download != nil {
		client.Timeout = downloadTimeout
	}
	response, err := client.Do(request)
	if err != nil {
		return answered{}, err
	}
	defer func() { _ = response.Body.Close() }()
	if download != nil && response.StatusCode == http.StatusOK {
		_, err := io.Copy(download, response.Body)
		return answered{status: response.StatusCode, header: response.Header}, err
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	return answered{response.StatusCode, response.Header, data}, err
}

// confirmAddress asks without the token first. The gateway's port, given by mistake, would pass the
// token and the body on to the upstream.
func (r *remote) confirmAddress(ctx context.Context, address *url.URL) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, address.String(), nil)
	if err != nil {
		return err
	}
	answer, err := roundTrip(request, nil)
	untrusted, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case badCertificate:
		return fmt.Errorf("the certificate of %s is not trusted (%w): use the name that it was issued for, "+
			"or name its authority's file in SSL_CERT_FILE", r.URL, untrusted.Err)
	case err != nil:
		return fmt.Errorf("no answer from %s (%w): start the server with falaj serve, or give its admin address with --url", r.URL, rootCause(err))
	case answer.header.Get(apiHeader) != "":
		return nil
	case answer.header.Get("Falaj-Request-Id") != "":
		return fmt.Errorf("%s is the gateway's address: give the admin address, where the console is, with --url", r.URL)
	}
	return fmt.Errorf("%s answered %d, and not as Falaj's admin API: give the console's address, with its http or https, as --url", r.URL, answer.status)
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// base is the admin address with a scheme, and without the API's own prefix.
func (r *remote) base() (string, error) {
	base := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(r.URL), "/"), "/api/v1")
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	parsed, err := url.Parse(base)
	if err != nil || parsed.Host == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || strings.ContainsAny(base, "?#") {
		return "", errors.New("--url is not a server's address: give one such as http://127.0.0.1:8081")
	}
	return base, nil
}

func (r *remote) request(ctx context.Context, call remoteCall) (*http.Request, error) {
	base, err := r.base()
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	if token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return nil, fmt.Errorf("%s holds no token: set it to one made in the console under Access, "+
			"or to the one that the server was started with", tokenVariable)
	}
	request, err := http.NewRequestWithContext(ctx, call.method, base+"/api/v1"+call.path, bytes.NewReader(call.body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = call.query.Encode()
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept-Language", call.language)
	return request, nil
}

func (r *remote) errUnreadable() error {
	return fmt.Errorf("the answer of %s cannot be read: use the same release of falaj as the server", r.URL)
}

// printProblem prints a refusal: each of a policy's problems as "file:line: cause", else one sentence.
func (r *remote) printProblem(data []byte, file string) error {
	var refusal struct {
		Detail   string
		Problems []checkedProblem
	}
	switch {
	case json.Unmarshal(data, &refusal) != nil:
		return r.errUnreadable()
	case r.JSON:
		return errors.Join(printJSON(json.RawMessage(data)), exitStatus(1))
	case len(refusal.Problems) == 0:
		return errors.New(refusal.Detail)
	}
	for _, p := range refusal.Problems {
		place := "falaj"
		if file != "" && p.Line > 0 {
			place = fmt.Sprintf("%s:%d", file, p.Line)
		} else if file != "" {
			place = file
		}
		if p.Path != "" {
			place += ": " + p.Path
		}
		fmt.Fprintf(os.Stderr, "%s: %s\n", place, p.Message)
	}
	return exitStatus(1)
}
