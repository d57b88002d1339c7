package main

import (
	"context"
	"fmt"
	"strings"
)

// timeCommand runs Falaj once. It must succeed and print what is wanted, which is kept as the value {printed}.
func (d *deployment) timeCommand(ctx context.Context, item, want string, arguments ...string) bool {
	return d.time("falaj "+item, 1, func() error {
		command := pinned(ctx, d.proxyCores, append([]string{d.falaj}, arguments...)...)
		command.Env = append(command.Env, "FALAJ_URL=http://"+d.admin, "FALAJ_ADMIN_TOKEN="+d.token)
		said, err := command.CombinedOutput()
		if state := command.ProcessState; state != nil {
			d.commandCPU += state.UserTime() + state.SystemTime()
		}
		if d.values["printed"] = string(said); err != nil || !strings.Contains(string(said), want) {
			return fmt.Errorf("it ended with %s, and should print %q: %s", command.ProcessState, want, said[max(0, len(said)-300):])
		}
		return nil
	})
}

// timeEach takes pairs of a command line and what it must print. An item is named by its words up to the first value.
func (d *deployment) timeEach(ctx context.Context, commands ...[2]string) {
	for _, each := range commands {
		arguments := strings.Fields(each[0])
		for i := range arguments {
			arguments[i] = d.fill(arguments[i])
		}
		item, _, _ := strings.Cut(each[0], " {")
		d.timeCommand(ctx, item, d.fill(each[1]), arguments...)
	}
}

func (d *deployment) timeCommands(ctx context.Context) error {
	d.write("policy.yaml", "%s", d.policy(d.upstream, d.editions()+4))
	d.write("openapi.yaml", "%s", d.openAPI())
	d.write("tenants.csv", "%s", tenantsFile(int(d.size)*7/5))
	d.write("statement.csv", "%s", d.statement())
	d.timeEach(ctx,
		[2]string{"check --records {dir}/policy.yaml", "{class}"},
		[2]string{"limits {dir}/policy.yaml", "{class}"},
		[2]string{"init --openapi {dir}/openapi.yaml", "/v2/things1"},
		[2]string{"diff {dir}/policy.yaml", "{class}"},
		[2]string{"apply {dir}/policy.yaml", "{class}"},
		[2]string{"export", "{class}"},
		[2]string{"explain {request_id}", "class-1"},
		[2]string{"tenants import {dir}/tenants.csv", "The file was imported."},
		[2]string{"usage export --month {month}", "{id}"},
		[2]string{"reconcile {dir}/statement.csv --from {from} --to {to} --settle --correct", "Differences left: 0."},
		[2]string{"backup {dir}/backup", "Wrote and verified"},
		[2]string{"verify {dir}/backup", "is whole"},
	)
	return d.unwritten
}

// timeSuite times the commands that run the acceptance suite, and those that need a release.
func (d *deployment) timeSuite(ctx context.Context) error {
	if d.store == embeddedStore { // It uses no running server, so once is enough.
		d.write("policy.yaml", "%s", d.policy(d.upstream, 0))
		d.timeEach(ctx, [2]string{"accept {dir}/policy.yaml", "The suite passed"})
	}
	d.values["release"] = "1"
	d.timeEach(ctx,
		[2]string{"evidence release {month}", "Released policy version"},
		[2]string{"evidence export --output {dir}/release.zip", "Wrote"},
		[2]string{"evidence key", "PUBLIC KEY"},
		[2]string{"evidence verify {dir}/release.zip --key={printed}", "Intact"},
	)
	return d.unwritten
}
