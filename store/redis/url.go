package redis

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/rueidis"
)

const urlForm = "write it as redis://[user:password@]host[:port][/database], or rediss:// for TLS"

// urlOptions is all that may follow a URL's question mark.
var urlOptions = []string{
	"addr", "master_set", "sentinel_username", "sentinel_password", "ca_file", "cert_file", "key_file",
}

// parseURL reads a Redis URL. Its errors quote no part of it, since in a URL that is not well
// formed any part may be a piece of the password.
func parseURL(text string) (option rueidis.ClientOption, err error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Fragment != "" || strings.Contains(parsed.Path, "@") {
		return option, errors.New("the Redis URL is not well formed; " + urlForm + ", and percent-encode any / ? # % or space in the password")
	}
	secure := parsed.Scheme == "rediss" || parsed.Scheme == "valkeys"
	if !secure && parsed.Scheme != "redis" && parsed.Scheme != "valkey" || parsed.Hostname() == "" {
		return option, errors.New("the Redis URL needs a scheme and a host; " + urlForm)
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	for name := range query {
		if !slices.Contains(urlOptions, name) {
			err = errors.ErrUnsupported
		}
	}
	if err != nil {
		return option, errors.New("the Redis URL has an unknown option; the options are " + strings.Join(urlOptions, ", "))
	}
	if database := strings.Trim(parsed.Path, "/"); database != "" {
		if option.SelectDB, err = strconv.Atoi(database); err != nil || option.SelectDB < 0 {
			return option, errors.New("the Redis URL's path must be a database number, such as /0")
		}
	}
	option.Username = parsed.User.Username()
	var hasPassword bool
	if option.Password, hasPassword = parsed.User.Password(); !hasPassword { // redis-cli reads a lone word as the password.
		option.Username, option.Password = "", option.Username
	}
	option.Sentinel = rueidis.SentinelOption{
		MasterSet: query.Get("master_set"), Username: query.Get("sentinel_username"), Password: query.Get("sentinel_password"),
	}
	port := "6379"
	if option.Sentinel.MasterSet != "" {
		port = "26379"
	}
	for _, address := range append(strings.Split(parsed.Host, ","), query["addr"]...) {
		if _, _, err := net.SplitHostPort(address); err != nil {
			address = net.JoinHostPort(strings.Trim(address, "[]"), port)
		}
		option.InitAddress = append(option.InitAddress, address)
	}
	if secure {
		option.TLSConfig, err = tlsConfig(query)
		option.Sentinel.TLSConfig = option.TLSConfig
	} else if query.Has("ca_file") || query.Has("cert_file") || query.Has("key_file") {
		err = errors.New("the Redis URL names a certificate but would not use TLS; begin it with rediss://")
	}
	return option, err
}

// tlsConfig names no server, so that each node is verified under the name that it is dialled by.
func tlsConfig(query url.Values) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if path := query.Get("ca_file"); path != "" {
		certificates, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("the Redis URL's ca_file cannot be read: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("the Redis URL's ca_file, %s, holds no PEM certificate", path)
		}
	}
	if query.Has("cert_file") || query.Has("key_file") {
		pair, err := tls.LoadX509KeyPair(query.Get("cert_file"), query.Get("key_file"))
		if err != nil {
			return nil, fmt.Errorf("the Redis URL's cert_file and key_file must name a PEM certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
