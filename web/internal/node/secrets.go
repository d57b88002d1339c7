package node

import (
	"net/url"
	"os"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Secrets returns those that the node was given, so that they can be kept out of what it exports.
func (n *Node) Secrets() []string { return n.secrets }

func (o Options) secrets() []string {
	secrets := []string{strings.TrimSpace(o.AdminToken)}
	if o.SignOn != nil {
		secrets = append(secrets, o.SignOn.ClientSecret)
	}
	for _, address := range []string{o.Redis, o.GlobalRedis, o.Postgres, o.SMTP} {
		if parsed, err := url.Parse(address); err == nil {
			password, _ := parsed.User.Password()
			secrets = append(secrets, password, parsed.Query().Get("password"))
		}
	}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, policyrecord.SecretVariables) || name == "PGPASSWORD" {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
