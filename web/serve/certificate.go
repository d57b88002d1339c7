package serve

import (
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"time"
)

// certificateCheckEvery is the least time between two readings of the files.
const certificateCheckEvery = time.Second

// certificate serves the pair that the files hold, and the last good one while they hold none, as
// they do halfway through a renewal.
type certificate struct {
	options Options

	mu      sync.Mutex
	current *tls.Certificate
	checked time.Time
	failing bool
}

// loadTLS returns nil if the options name no certificate.
func loadTLS(options Options) (*tls.Config, error) {
	if options.TLSCert == "" && options.TLSKey == "" {
		return nil, nil
	}
	if options.TLSCert == "" || options.TLSKey == "" {
		return nil, errors.New("TLS needs a certificate and its key: give both --tls-cert and --tls-key")
	}
	c := &certificate{options: options, checked: options.Clock.Now()}
	if err := c.load(); err != nil {
		return nil, fmt.Errorf("the TLS certificate cannot be used (%w): give a PEM certificate chain with --tls-cert and its key with --tls-key", err)
	}
	return &tls.Config{GetCertificate: c.get, MinVersion: tls.VersionTLS12}, nil
}

func (c *certificate) load() error {
	pair, err := tls.LoadX509KeyPair(c.options.TLSCert, c.options.TLSKey)
	if err == nil {
		c.current = &pair
	}
	return err
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := c.options.Clock.Now(); now.Sub(c.checked).Abs() >= certificateCheckEvery {
		err := c.load()
		if err != nil && !c.failing {
			c.options.Log.Warn("the TLS files cannot be used; the last good certificate is served until they can", "cause", err)
		}
		c.checked, c.failing = now, err != nil
	}
	return c.current, nil
}
