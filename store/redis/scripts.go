package redis

import (
	"context"
	_ "embed"

	"github.com/redis/rueidis"
)

var (
	//go:embed lua/layout.lua
	layoutLua string
	//go:embed lua/balance.lua
	balanceLua string
	//go:embed lua/decide.lua
	decideLua string
	//go:embed lua/lease.lua
	leaseLua string
	//go:embed lua/forget.lua
	forgetLua string
)

// scripts are sent by their digest, and whole when Redis answers that it has none such.
type scripts struct{ decide, lease, forget *rueidis.Lua }

func newScripts() scripts {
	return scripts{
		decide: rueidis.NewLuaScript(layoutLua + balanceLua + decideLua),
		lease:  rueidis.NewLuaScript(layoutLua + leaseLua),
		forget: rueidis.NewLuaScript(layoutLua + forgetLua),
	}
}

// Every answer but forget's begins with one of these, Redis's time, and the moment counted at.
const (
	statusDone = iota
	// statusLate and statusRejoin say that nothing was done.
	statusLate
	statusRejoin
)

// run calls a script on the lane's hash. After an error the client library may still be reading
// the arguments.
func (l *lane) run(client rueidis.Client, script *rueidis.Lua, arguments []string) (answer, error) {
	if fault := l.options.Fault; fault != nil {
		if err := fault(); err != nil {
			return answer{}, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), l.patience)
	defer cancel()
	text, err := script.Exec(ctx, client, l.keys, arguments).ToString()
	return newAnswer(text), err
}
