backup.title: Backups
backup.lead: One file holds the policy, tenants, users, spending, history and what is left of each allowance.
backup.verify: "To check a copy without restoring it:"
backup.take.title: Take a backup now
backup.take.lead: Requests are served meanwhile. The download begins once the file is made and verified.
backup.take.secrets: The file holds this deployment's secrets and is not encrypted. Keep it as you would a password.
backup.take.button: Download a backup
backup.schedule.title: On a schedule
backup.schedule.lead: Run this from a scheduled job, with an admin API token.
backup.restore.title: To restore
backup.restore.lead: Stop Falaj everywhere it runs, then run this.
backup.latest: Latest backups and restores
backup.empty: No backup has been taken
backup.empty_help: Each backup appears here, with who took it.
audit.backup_taken: Backup taken
audit.backup.verify: "To check a copy without restoring it:"
audit.detail.taken: Taken
audit.detail.backup_file: File
error.backup_running: Another backup is being made or downloaded. Try again when it has finished.
error.backup_too_slow: The backup was given up, because it ran so slowly that {{.File}} grew too far meanwhile. Try again when the server is less busy.
error.backup_no_room: The backup could not be written in the server's data folder ({{.Cause}}). Free space there, then try again.
