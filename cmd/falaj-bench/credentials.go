package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jws"
)

const issuer = "https://id.example.com"

// authority is one key, made for the run, behind both the tokens and the proxies' certificate.
type authority struct {
	key     *ecdsa.PrivateKey
	trusted *x509.CertPool
	// These are the texts of files: three in PEM, and a JSON Web Key Set.
	certificate, private, public, keySet []byte
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, privateErr := x509.MarshalPKCS8PrivateKey(key)
	public, publicErr := x509.MarshalPKIXPublicKey(key.Public())
	webKey, err := jwk.Import(key.Public())
	if err := errors.Join(certificateErr, privateErr, publicErr, err); err != nil {
		return nil, err
	}
	asPEM := func(kind string, content []byte) []byte {
		return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})
	}
	a := &authority{
		key: key, trusted: x509.NewCertPool(),
		certificate: asPEM("CERTIFICATE", certificate), private: asPEM("PRIVATE KEY", private), public: asPEM("PUBLIC KEY", public),
	}
	a.trusted.AppendCertsFromPEM(a.certificate)
	a.keySet, err = json.Marshal(map[string][]jwk.Key{"keys": {webKey}})
	return a, err
}

// token has the same length for every tenant.
func (a *authority) token(tenant int) (string, error) {
	claims := fmt.Appendf(nil, `{"iss":%q,"aud":"api","exp":%d,"org_id":%q,"sub":"user-%07d"}`, issuer, time.Now().Add(24*time.Hour).Unix(), tenantID(tenant), tenant)
	token, err := jws.Sign(claims, jws.WithKey(jwa.ES256(), a.key))
	return string(token), err
}

func (r *rig) certificateFiles() (certificate, key string) {
	return r.write("certificate.pem", "%s", r.authority.certificate), r.write("key.pem", "%s", r.authority.private)
}
