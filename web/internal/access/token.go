package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
)

const (
	tokenPrefix = "access/token/"
	// tokenMark lets secret scanners, and people, tell an admin API token from a tenant's key.
	tokenMark          = "fljadm_"
	maxTokenNameLength = 80
	// adminTokenName stands in the audit log for Options.AdminToken.
	adminTokenName = "FALAJ_ADMIN_TOKEN"
)

// ErrTokenUnknown is returned for an API token that was revoked or never issued.
var ErrTokenUnknown = records.NotFound("token_unknown", nil)

// Token describes an API token, without its secret.
type Token struct {
	ID        string        `json:"id"`
	Name      string        `json:"name"`
	Role      Role          `json:"role"`
	Created   time.Time     `json:"created"`
	CreatedBy records.Actor `json:"created_by"`
}

// Actor names the token in the audit log.
func (t Token) Actor() records.Actor {
	return records.Actor{Kind: records.ActorToken, Name: t.Name, Owner: t.CreatedBy.Person()}
}

func (t Token) audit(c *records.Change, action string) error {
	return c.Audit(action, "token/"+t.ID, map[string]string{"name": t.Name, "role": string(t.Role)})
}

// IssueToken makes a token and returns its secret, which cannot be read again. Names are unique,
// since the audit log knows a token by its name.
func (d *Directory) IssueToken(ctx context.Context, actor records.Actor, name string, role Role) (token Token, secret string, err error) {
	name = locales.Typed(name)
	if name == "" || !utf8.ValidString(name) || utf8.RuneCountInString(name) > maxTokenNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return Token{}, "", records.Invalid("token_name_invalid", records.Args{"Max": maxTokenNameLength})
	}
	if err := role.validate(); err != nil && role != Application {
		return Token{}, "", err
	}
	id, secret := "tok_"+strings.ToLower(rand.Text()[:12]), tokenMark+rand.Text()
	err = d.update(ctx, actor, func(c *records.Change) error {
		tokens, err := listTokens(c)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(append(tokens, Token{Name: adminTokenName}), func(t Token) bool { return strings.EqualFold(t.Name, name) }) {
			return records.Conflict("token_exists", records.Args{"Name": name})
		}
		token = Token{id, name, role, c.Time, actor}
		if err := records.Put(c, tokenPrefix+digest(secret), token); err != nil {
			return err
		}
		return token.audit(c, "token_issued")
	})
	if err != nil {
		return Token{}, "", err
	}
	return token, secret, nil
}

// Tokens lists the stored tokens by name.
func (d *Directory) Tokens(ctx context.Context) ([]Token, error) {
	return records.Read(ctx, d.store, listTokens)
}

func listTokens(r records.Reader) ([]Token, error) {
	tokens, err := all[Token](r, tokenPrefix)
	return slices.SortedFunc(maps.Values(tokens), func(a, b Token) int { return strings.Compare(a.Name, b.Name) }), err
}

// RevokeToken makes a token fail from its next use.
func (d *Directory) RevokeToken(ctx context.Context, actor records.Actor, id string) error {
	return d.update(ctx, actor, func(c *records.Change) error {
		tokens, err := all[Token](c, tokenPrefix)
		if err != nil {
			return err
		}
		for key, token := range tokens {
			if token.ID == id {
				if err := c.Delete(key); err != nil {
					return err
				}
				return token.audit(c, "token_revoked")
			}
		}
		return ErrTokenUnknown
	})
}

// VerifyToken returns the token that has this secret, or ErrTokenUnknown. It writes nothing.
func (d *Directory) VerifyToken(ctx context.Context, secret string) (Token, error) {
	if d.adminToken != "" && subtle.ConstantTimeCompare([]byte(digest(secret)), []byte(digest(d.adminToken))) == 1 {
		return Token{Name: adminTokenName, Role: Admin}, nil
	}
	return records.Read(ctx, d.store, func(r records.Reader) (Token, error) {
		token, found, err := records.Get[Token](r, tokenPrefix+digest(secret))
		if err == nil && !found {
			err = ErrTokenUnknown
		}
		return token, err
	})
}
