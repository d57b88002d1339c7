package policyrecord

import (
	"strings"
	"testing"
)

func TestWhereASecretMayStand(t *testing.T) {
	const signal, lookup, status = "deployment.signals.cpu.url", "identity.lookup.url", "classes.sms.spend.status_url"
	for _, c := range [][3]string{ // § stands for a secret's name, and a bare word for a problem's code
		{signal, "HTTPS://Me:§@Example.com/A/§?key=§", "https://Me:§@example.com/A/§?key=§"},
		{signal, "https://§:@example.com", "https://§:@example.com"},
		{status, "https://§:§@example.com/{operation}?key=§", "https://§:§@example.com/{operation}?key=§"},
		{lookup, "https://example.com/me?key=§", "https://example.com/me?key=§"},
		{lookup, "https://me:§@example.com", "url_password"},
		{signal, "https://me:hunter2@example.com", "secret_written_out"},
		{signal, "https://§:hunter2@example.com", "secret_written_out"},
		{signal, "https://§.example.com", "secret_in_host"},
		{signal, "https://example.com§", "secret_in_host"},
		{signal, "§", "secret_in_host"},
		{signal, "https://example.com?key=${FALAJ_ADMIN_TOKEN}", "secret_name"},
		{signal, "https://example.com?key=${FALAJ_SECRET_A", "secret_name"},
		{signal, "https://example.com/a b?key=§", "bad_url"},
		{signal, "https://example.com/#§", "bad_url"},
		{status, "https://example.com/§", "bad_placeholders"},
		{"deployment.upstream", "https://example.com/§", "environment"},
	} {
		field, _ := FieldAt(c[0])
		value, problems := field.Parse(strings.ReplaceAll(c[1], "§", "${FALAJ_SECRET_A}"))
		if problems != nil {
			value.Text = problems[0].Code
		}
		equal(t, c[1], strings.ReplaceAll(value.Text, "${FALAJ_SECRET_A}", "§"), c[2])
	}
}

func TestASecretStaysAName(t *testing.T) {
	const address = "https://me:${FALAJ_SECRET_A}@example.com/keys?key=${FALAJ_SECRET_B}"
	policy := `identity: {jwt: {issuer: i, audience: a, tenant_claim: t, jwks_url: "` + address + `"}}`
	file, environment := mustParse(t, policy), map[string]string{"FALAJ_SECRET_A": "a b@${FALAJ_SECRET_B}"}
	getenv := func(name string) string { return environment[name] }
	equal(t, "exported", mustParse(t, string(file.Settings.YAML())).Policy.Identity.JWT.JWKSURL, address)
	equal(t, "unset", len(file.Policy.On(Setup{Getenv: getenv}).Unkept()), 1)
	if filled, err := FillSecrets(address, getenv); filled != "" || err == nil || !strings.Contains(err.Error(), "FALAJ_SECRET_B") {
		t.Errorf("with a secret unset, got %q and %v", filled, err)
	}

	environment["FALAJ_SECRET_B"] = "b&c"
	filled, _ := FillSecrets(address, getenv)
	equal(t, "filled", filled, "https://me:a%20b%40%24%7BFALAJ_SECRET_B%7D@example.com/keys?key=b%26c")
	equal(t, "unset", len(file.Policy.On(Setup{Getenv: getenv}).Unkept()), 0)

	if _, problems := Parse("", []byte(strings.Replace(policy, "https:", "http:", 1))); len(problems) != 1 || problems[0].Code != "needs_https" {
		t.Errorf("keys over plain HTTP gave %v", problems)
	}
}
