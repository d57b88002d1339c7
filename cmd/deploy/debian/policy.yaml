# The policy of falaj.service. `falaj init` prints a fuller one, with comments.
# After a change, as root: falaj check /etc/falaj/policy.yaml && systemctl reload falaj

deployment:
  # The API behind the gateway.
  upstream: http://127.0.0.1:9000

  # observe lets requests through and records what would have been refused.
  # Change it to enforce once those records look right.
  mode: observe
