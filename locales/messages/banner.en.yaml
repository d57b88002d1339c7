banner.outage: The counter store has been down since {{.Since}}. Each class is following its outage policy. Check the data folder's disk; recovery needs no restart.
banner.outage_link: See which classes are on a fallback
banner.proxies: "A private address is sending forwarding headers but is not trusted, so everyone behind it counts as one address. If it is your load balancer, add this to the deployment's settings: {{.Line}}"
