access.lead: Who can use this console and the admin API.
access.done: Done
access.signed_out: You have signed out.
access.throttled: Too many failed attempts. Try again {{.When}}.
access.role.admin: Admin
access.role.support: Support
access.column.user: User
access.column.last_sign_in: Last sign-in
access.column.created: Created
access.column.by: By
access.field.name: Email or user name
access.field.password: Password
access.field.current_password: Current password
access.field.new_password: New password
access.field.new_password_help: At least 12 characters. A few unrelated words work well.
access.field.repeat_password: Repeat the new password
access.field.code: Six-digit code
access.field.role: Role
access.field.role_help: Support reads and sees no secret. An admin can change anything.
access.field.token_name: Name
access.field.token_name_help: The audit log shows this name for what the token does.

access.sign_in.title: Sign in
access.sign_in.lead: Manage limits and explain refusals.
access.sign_in.submit: Sign in
access.sign_in.sign_on: Use single sign-on
access.sign_in.code_lead: Enter the code that your authenticator app shows for Falaj.
access.sign_in.recovery: Locked out? An admin can send you a new link from the Access page, or with {{.Command}} on the server.
access.setup.title: Welcome to Falaj
access.setup.lead: Create the first admin. You can invite others afterwards.
access.setup.submit: Create the admin
access.setup.waiting_title: Falaj is not set up yet
access.setup.waiting_lead: There is no admin, and no default password.
access.setup.waiting_help: Open the setup link that {{.Command}} printed when it started. If the link has expired, restart Falaj for a new one.
access.join.title: Choose a password
access.join.lead: You will sign in as {{.Name}}.
access.join.submit: Save and sign in
access.link_spent.title: This link no longer works

access.account.password_lead: Changing it signs you out everywhere else.
access.account.change_password: Change password
access.account.password_changed: Your password was changed, and your other sessions have ended.
access.account.no_password: You signed in without a password. To have one, ask another admin to reset your access.
access.two_step.title: Two-step verification
access.two_step.lead: Signing in also asks for a code from an authenticator app, so a stolen password is not enough.
access.two_step.is_on: On
access.two_step.is_off: Off
access.two_step.enable: Turn on
access.two_step.disable: Turn off
access.two_step.disable_lead: Your password alone will be enough to sign in.
access.two_step.scan: 1. Add Falaj to your authenticator app
access.two_step.scan_lead: Scan the picture, or type the key below it.
access.two_step.qr: QR code for your authenticator app
access.two_step.confirm: 2. Confirm
access.two_step.confirm_lead: Enter the code that the app now shows.
access.two_step.enabled: Two-step verification is on.
access.two_step.disabled: Two-step verification is off.

access.users.title: Users
access.users.invited: Not yet
access.users.invite_title: Invite a user
access.users.invite_lead: You get a one-time link to pass on. Falaj sends no email.
access.users.sign_on_help: With their email address they can use single sign-on, and need no link.
access.users.invite: Invite
access.users.link_title: One-time link
access.users.link_help: Send this privately to {{.Name}}, who chooses a password there. It works once, until {{.Expires}}.
access.users.change_role: Change role
access.users.change_role_question: Change the role of {{.Name}}?
access.users.change_role_effect: They are signed out, and have the new role when they sign in again.
access.users.role_changed: The role of {{.Name}} was saved.
access.users.reset: Reset access
access.users.reset_question: Reset access for {{.Name}}?
access.users.reset_effect: Their password and two-step verification are removed and they are signed out. You get a one-time link for them to choose a new password.
access.users.remove: Remove
access.users.remove_question: Remove {{.Name}}?
access.users.remove_effect: They are signed out at once. API tokens that they made keep working until you revoke them.
access.users.removed: "{{.Name}} was removed."

access.tokens.title: API tokens
access.tokens.empty: No API tokens yet
access.tokens.empty_help: A token lets a script or a pipeline use the admin API. Your customers' API keys are under Tenants.
access.tokens.issue_title: Create a token
access.tokens.issue: Create
access.tokens.new_title: Token for {{.Name}}
access.tokens.new_help: Send it after {{.Header}}, or put it in {{.Variable}} for the command line.
access.tokens.revoke: Revoke
access.tokens.revoke_question: Revoke {{.Name}}?
access.tokens.revoke_effect: Whatever uses this token stops working at once. This cannot be undone.
access.tokens.revoked: The token was revoked.

access.audit.lead: Every change, with who made it. Entries cannot be edited or removed.
access.audit.time: Time
access.audit.action: Change
access.audit.subject: Subject
access.audit.empty: No changes found
access.audit.empty_help: A subject must match in full. Clear the filter and choose one from the list.

audit.setup_link_issued: Setup link issued
audit.sign_in_link_issued: Sign-in link issued
audit.user_set_up: First admin created
audit.user_invited: User invited
audit.user_reset: Access reset
audit.user_role_changed: Role changed
audit.user_removed: User removed
audit.user_signed_in: Signed in
audit.user_password_set: Password set
audit.user_totp_enabled: Two-step verification turned on
audit.user_totp_disabled: Two-step verification turned off
audit.token_issued: API token created
audit.token_revoked: API token revoked
audit.detail.name: Name
audit.detail.role: Role
audit.detail.role.admin: Admin
audit.detail.role.support: Support
audit.detail.method: Method
audit.detail.method.password: Password
audit.detail.method.totp: Password and code
audit.detail.method.oidc: Single sign-on
audit.detail.method.link: One-time link

error.role_unknown: The role must be admin or support.
error.user_not_found: There is no user named {{.Name}}.
error.user_name_invalid: Use an email address, or a name of letters, digits, dots and hyphens with no spaces, up to 120 characters.
error.user_exists: There is already a user named {{.Name}}. Reset their access if they need a new link.
error.user_reset_self: You cannot reset your own access. Change your password on your account page.
error.user_last_admin: "{{.Name}} is the last admin. Another admin must sign in first."
error.link_spent: The link has been used, has been replaced, or has expired.
error.already_set_up: There is already an admin. Sign in, or reset a user's access.
error.password_length: A password takes {{.Min}} to {{.Max}} characters.
error.password_mismatch: The two passwords differ. Type both again.
error.password_wrong: That is not your current password.
error.sign_in_failed: The name or the password is wrong.
error.sign_in_busy: Too many people are signing in at once. Try again in a moment.
error.signed_out: Your session has ended. Sign in again.
error.code_wrong: That code is wrong or has been used. Wait for the next one, and check the clock on your phone.
error.sign_on_failed: Single sign-on did not complete. Try again; the cause is in the server's log.
error.sign_on_unknown_user: "{{.Email}} is not a user here. Ask an admin to invite that address."
error.token_unknown: There is no such API token. It may have been revoked.
error.token_name_invalid: Give the token a name of 1 to {{.Max}} characters.
error.token_exists: There is already a token named {{.Name}}. Choose another name, or revoke that one.
