banner.outage: The counter store has been down since {{.Since}}. Each class is following its outage policy. Check the data folder's disk; recovery needs no restart.
banner.outage_link: See which classes are on a fallback
banner.identity.lookup: "The identity lookup has been down since {{.Since}}. Callers whose credential is not cached get a 503."
banner.identity.jwt: "The JWT key set has been out of reach since {{.Since}}. Callers with a token get a 503."
banner.identity.jwt_cached: "The JWT key set has been out of reach since {{.Since}}. The keys fetched earlier work until {{.Until}}; a token signed with a newer one gets a 503."
banner.identity.fault.unreachable: "Falaj could not connect: {{.Detail}}"
banner.identity.fault.timeout: "It did not answer in time."
banner.identity.fault.status: "It answered with status {{.Detail}}."
banner.identity.fault.too_large: "Its answer was too large."
banner.identity.fault.not_json: "Its answer was not JSON."
banner.identity.fault.no_tenant: "Its answer held no valid tenant id."
banner.identity.fault.no_keys: "It holds no key for the policy's algorithms."
banner.proxies: "A private address is sending forwarding headers but is not trusted, so everyone behind it counts as one address. If it is your load balancer, add this to the deployment's settings: {{.Line}}"
banner.ledger: "The ledger has been down since {{.Since}}. Every paid request gets a 503, and money that was held stays held. Check the ledger's disk or database; recovery needs no restart."
