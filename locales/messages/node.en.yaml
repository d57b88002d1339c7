audit.allowance_reset: Allowance reset
audit.trial_started: Draft put on trial
audit.trial_stopped: Trial of a draft stopped
error.counters_unavailable: The counter store is down, so the reset could not be saved. Try again when it is back.
