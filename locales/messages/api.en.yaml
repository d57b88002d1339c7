api.title.400: The request could not be read
api.title.401: A token is needed
api.title.403: This needs the admin role
api.title.404: Not found
api.title.405: Method not allowed
api.title.408: The request took too long
api.title.409: The request conflicts with what is stored
api.title.412: The policy has changed
api.title.413: The body is too large
api.title.422: The request is not valid
api.title.500: Something went wrong
api.title.503: The store is unavailable

api.fault.unknown_field: This call has no such field. Check its spelling, or remove it.
api.fault.unknown_parameter: This call has no such query parameter. Check its spelling, or remove it.
api.fault.missing_field: The field {{.Value}} is required.
api.fault.missing_parameter: This parameter is required.
api.fault.want_time: Give a time with its zone, such as 2027-01-04T14:05:00Z. In a URL, write a plus sign as %2B.
api.fault.want_text: Give text, in double quotes.
api.fault.want_integer: Give a whole number.
api.fault.want_boolean: Give true or false.
api.fault.want_object: Give a JSON object.
api.fault.want_list: Give a JSON list.
api.fault.want_choice: "Give one of these: {{.Value}}"
api.fault.too_small: Give {{.Value}} or more.
api.fault.too_large: Give {{.Value}} or less.
api.fault.no_value: This is empty. Give it a value, or leave it out.
api.fault.null_text: A field is null. Leave it out to keep its value, or give "" to clear it.
api.fault.not_utf8: The body is not UTF-8 text. Encode it as UTF-8.
api.fault.repeated_field: The field {{.Value}} is given twice. Keep one.
api.fault.not_json: The body is not JSON ({{.Value}}). Check its quotes, commas and brackets.
api.fault.bad_value: This value cannot be used ({{.Value}}).

error.unauthenticated: "The token is missing, wrong or revoked. Make one in the console under Access, and send it in the header Authorization: Bearer."
error.forbidden: This token’s role cannot do that. Use a token with the admin role.
error.call_not_found: The API has no such call. They are all listed at {{.Document}}.
error.method_not_allowed: "That path does not take this method. Use one of these: {{.Methods}}"
error.query_invalid: The query cannot be read. Percent-encode its values, including any % or semicolon.
error.body_too_large: The body is over {{.MiB}} MiB. Send less at a time.
error.body_incomplete: The body did not arrive whole, so nothing was changed. Send it again.
error.body_required: This call needs a body, and the one sent is empty.
error.request_invalid: Nothing was changed. Correct what is listed under problems, and send the request again.
error.policy_invalid: The settings cannot be used, so nothing was changed. Correct what is listed under problems.
error.internal: The call failed, and the cause is in the server's log. Try again in a moment.
error.digests_forbidden: The tenants of the policy file hold key digests, which the support role does not see. Use an admin token, or leave the tenants out (falaj export --no-tenants).
error.if_match_invalid: If-Match takes one ETag, as GET /policy gives it, such as "12".
error.tenants_with_edits: "This body changes tenants, and would also undo changes made elsewhere, so nothing was changed. Send it first without its tenants, or keep those changes with POST /policy/apply. They are: {{.Fields}}"
error.draft_tenants: A draft holds no tenants. Remove that section, and change tenants with their own calls.
error.no_such_class: The live policy has no class {{.Class}}. Check its name in the list of classes.
error.key_or_sha256: Give exactly one of key and sha256.
