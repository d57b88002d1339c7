package servertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// RedisPassword is that of StartSecureRedis. It needs escaping in a URL.
const RedisPassword = "s3cret/@:word"

// StartSecureRedis starts a single server that wants TLS and a password.
func StartSecureRedis(t testing.TB) *Redis {
	t.Helper()
	r := newRedis(t)
	certificate, key := filepath.Join(r.dir, "redis.crt"), filepath.Join(r.dir, "redis.key")
	if err := writeRedisCertificate(certificate, key); err != nil {
		t.Fatal(err)
	}
	r.URL = fmt.Sprintf("rediss://%s@%s?ca_file=%s", url.UserPassword("", RedisPassword), r.Address(), url.QueryEscape(certificate))
	r.login = []string{"--tls", "--cacert", certificate, "--no-auth-warning", "-a", RedisPassword}
	r.configure("port 0", fmt.Sprint("tls-port ", r.Port), "tls-cert-file redis.crt", "tls-key-file redis.key",
		"tls-auth-clients no", "requirepass "+RedisPassword)
	return r
}

func writeRedisCertificate(certificatePath, keyPath string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "redis"
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return errors.Join(signErr, keyErr,
		os.WriteFile(certificatePath, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600),
		os.WriteFile(keyPath, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
}

// StartRedisCluster starts three primaries that share the slots. Any one's URL finds them all.
func StartRedisCluster(t testing.TB) []*Redis {
	t.Helper()
	const slots = 16384
	nodes := make([]*Redis, 3)
	for i := range nodes {
		bus := strconv.Itoa(redisPort(t))
		nodes[i] = StartRedis(t, "cluster-enabled yes", "cluster-port "+bus)
		nodes[i].Do("CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1))
		nodes[i].Do("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*slots/len(nodes)), strconv.Itoa((i+1)*slots/len(nodes)-1))
		for _, earlier := range nodes[:i] {
			earlier.Do("CLUSTER", "MEET", "127.0.0.1", strconv.Itoa(nodes[i].Port), bus)
		}
	}
	for _, node := range nodes {
		node.Await("cluster_state:ok", "CLUSTER", "INFO")
	}
	return nodes
}

// RedisSentinel is a primary, its replica, and a Sentinel that promotes the replica about a second
// after the primary stops answering.
type RedisSentinel struct {
	URL                        string
	Primary, Replica, Sentinel *Redis
}

// StartRedisSentinel returns once a failover is possible.
func StartRedisSentinel(t testing.TB) *RedisSentinel {
	t.Helper()
	s := &RedisSentinel{Primary: StartRedis(t, "repl-diskless-sync-delay 0"), Sentinel: newRedis(t)}
	s.Replica = StartRedis(t, fmt.Sprint("replicaof 127.0.0.1 ", s.Primary.Port))
	s.Replica.Await("master_link_status:up", "INFO", "replication")
	s.Primary.Await("state=online", "INFO", "replication")
	s.Sentinel.arguments = []string{"--sentinel"}
	s.Sentinel.configure(fmt.Sprintf("sentinel monitor falaj 127.0.0.1 %d 1", s.Primary.Port),
		"sentinel down-after-milliseconds falaj 1000", "sentinel failover-timeout falaj 3000")
	s.Sentinel.Await("master-link-status\nok", "SENTINEL", "REPLICAS", "falaj")
	s.URL = s.Sentinel.URL + "?master_set=falaj"
	return s
}
