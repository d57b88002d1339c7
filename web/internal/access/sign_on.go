package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// SignOnReturnPath is where the provider sends people back to the console.
const SignOnReturnPath = "/sign-in/oidc/callback"

const providerTimeout = 10 * time.Second

// ErrSignOnFailed is returned when the provider did not vouch for anyone. The cause is logged.
var ErrSignOnFailed = records.Invalid("sign_on_failed", nil)

// SignOnOptions names an OpenID Connect provider and our registration with it.
type SignOnOptions struct {
	Issuer       string
	ClientID     string
	ClientSecret string
	// ConsoleURL is the address at which browsers reach the console, such as
	// https://falaj.example.com. With SignOnReturnPath it is the redirect URI to register.
	ConsoleURL string
}

type signOn struct {
	SignOnOptions
	client *http.Client
	// provider is discovered at first use, so that its outage cannot stop Falaj from starting.
	provider atomic.Pointer[oidc.Provider]
}

func newSignOn(options *SignOnOptions) (*signOn, error) {
	if options == nil {
		return nil, nil
	}
	if !isProtected(options.Issuer) {
		return nil, errors.New("the OIDC issuer must be an https URL, such as https://accounts.example.com")
	}
	if options.ClientID == "" {
		return nil, errors.New("OIDC sign-on needs the client id that the provider gave to Falaj")
	}
	if console, err := url.Parse(options.ConsoleURL); err != nil || console.Host == "" {
		return nil, errors.New("OIDC sign-on needs the console's own URL, such as https://falaj.example.com")
	}
	return &signOn{SignOnOptions: *options, client: &http.Client{Timeout: providerTimeout}}, nil
}

// isProtected reports whether traffic to a URL is encrypted or stays on this machine.
func isProtected(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	host, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Scheme == "https" || parsed.Scheme == "http" && (host.IsLoopback() || parsed.Hostname() == "localhost")
}

func (s *signOn) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider := s.provider.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, s.client), s.Issuer); err != nil {
			return nil, nil, err
		}
		s.provider.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: strings.TrimRight(s.ConsoleURL, "/") + SignOnReturnPath,
		Scopes:      []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// SignOnAttempt ties the provider's answer to the browser that asked, which keeps it in a cookie.
type SignOnAttempt struct {
	State, Nonce, Verifier string
}

// OffersSignOn reports whether a provider is configured.
func (d *Directory) OffersSignOn() bool { return d.signOn != nil }

// BeginSignOn returns the provider's page to send the browser to.
func (d *Directory) BeginSignOn(ctx context.Context) (string, SignOnAttempt, error) {
	if !d.OffersSignOn() {
		return "", SignOnAttempt{}, ErrSignOnFailed
	}
	_, config, err := d.signOn.discover(ctx)
	if err != nil {
		d.logger.Warn("the OIDC provider could not be discovered", "cause", err)
		return "", SignOnAttempt{}, ErrSignOnFailed
	}
	attempt := SignOnAttempt{rand.Text(), rand.Text(), oauth2.GenerateVerifier()}
	return config.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), attempt, nil
}

// FinishSignOn takes the query that the provider sent back, and signs in the user whose name is
// the verified email address. It adds no user, and leaves any second factor to the provider.
func (d *Directory) FinishSignOn(ctx context.Context, attempt SignOnAttempt, answer url.Values) (Session, error) {
	if !d.OffersSignOn() {
		return Session{}, ErrSignOnFailed
	}
	email, err := d.signOn.verifiedEmail(ctx, attempt, answer, d.clock.Now)
	if err != nil {
		d.logger.Warn("OIDC sign-on failed", "cause", err)
		return Session{}, ErrSignOnFailed
	}
	a, err := d.account(ctx, email)
	if errors.Is(err, records.ErrNotFound) {
		return Session{}, records.Invalid("sign_on_unknown_user", records.Args{"Email": email})
	} else if err != nil {
		return Session{}, err
	}
	return d.open(ctx, a, "oidc", nil)
}

func (s *signOn) verifiedEmail(ctx context.Context, attempt SignOnAttempt, answer url.Values, now func() time.Time) (string, error) {
	if attempt.State == "" || subtle.ConstantTimeCompare([]byte(attempt.State), []byte(answer.Get("state"))) != 1 {
		return "", errors.New("the answer is not for this browser's attempt")
	}
	if refusal := answer.Get("error"); refusal != "" {
		return "", fmt.Errorf("the provider answered %.80q", refusal)
	}
	provider, config, err := s.discover(ctx)
	if err != nil {
		return "", err
	}
	ctx = oidc.ClientContext(ctx, s.client)
	tokens, err := config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return "", err
	}
	raw, _ := tokens.Extra("id_token").(string)
	identity, err := provider.Verifier(&oidc.Config{ClientID: s.ClientID, Now: now}).Verify(ctx, raw)
	if err != nil {
		return "", err
	}
	var claims struct {
		Email string `json:"email"`
		// Some providers send the flag as a string.
		Verified any `json:"email_verified"`
	}
	switch err := identity.Claims(&claims); {
	case err != nil:
		return "", err
	case identity.Nonce != attempt.Nonce:
		return "", errors.New("the ID token is not for this browser's attempt")
	case claims.Verified != true && claims.Verified != "true":
		return "", errors.New("the ID token does not have email_verified set to true")
	case !isPlainEmail(claims.Email):
		return "", errors.New("the ID token's email is not an ASCII email address")
	}
	return claims.Email, nil
}

// isPlainEmail keeps out addresses that canonicalName would fold into someone else's.
func isPlainEmail(email string) bool {
	return strings.Contains(email, "@") && !strings.ContainsFunc(email, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII })
}
