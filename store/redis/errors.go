package redis

import (
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/rueidis"
)

// passing is how Redis's errors begin when it may well recover by itself.
var passing = []string{
	"LOADING", "BUSY", "OOM", "READONLY", "CLUSTERDOWN", "MASTERDOWN", "TRYAGAIN", "MISCONF", "NOREPLICAS", "max number of clients",
}

func isOutOfMemory(err error) bool { return strings.Contains(err.Error(), "OOM ") }

// explain returns the error that a failure at the start deserves; nil if it is only an outage.
func explain(address string, failure error) error {
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(failure.Error(), word) })
	}
	_, refused := errors.AsType[*rueidis.RedisError](failure)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](failure)
	var advice string
	switch {
	case says("WRONGPASS", "NOAUTH", "without any password"):
		return fmt.Errorf("the Redis at %s does not accept the URL's user and password; write them as redis://user:password@host, "+
			"percent-encoded, or for a Sentinel as ?sentinel_password=", address)
	case says("NEWERLAYOUT"):
		return fmt.Errorf("the counters in the Redis at %s were written by a newer release of Falaj: upgrade Falaj, or give another Redis", address)
	case untrusted:
		advice = "name its authority's certificate with ?ca_file=PATH, and the host as its certificate does"
	case says("certificate required"):
		advice = "give a client certificate with ?cert_file=PATH&key_file=PATH"
	case says("not look like a TLS handshake"):
		advice = "if it does not use TLS, begin the URL with redis://"
	case !refused || says(passing...):
		return nil
	case says("NOPERM", "can't run this command", "ACL"):
		advice = "its user needs the rights listed in docs/operating/replicas.md"
	case says("DB index", "SELECT"):
		advice = "choose a database that it has; a cluster has only /0"
	case says("cluster support disabled"):
		advice = "several addresses need a cluster, or Sentinel's ?master_set=NAME"
	case says("unknown command"):
		// Redis quotes the arguments of a command that it does not know, and those may be the password.
		return fmt.Errorf("the server at %s lacks a command of Redis 7; if it is a Sentinel, add ?master_set=NAME to the URL", address)
	default:
		advice = "Falaj needs Redis 7 or Valkey, with scripts allowed"
	}
	return fmt.Errorf("the Redis at %s cannot be used: %w; %s", address, failure, advice)
}

// causeOf leaves out the arguments that Redis quotes with an unknown command, which may be secret.
func causeOf(failure error) string {
	cause, _, _ := strings.Cut(failure.Error(), ", with args beginning with")
	return cause
}
