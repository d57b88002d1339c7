import.open: Import from CSV
import.title: Import tenants
import.lead: Bring in your customers with the keys that they already use. You see what will change before anything does.
import.file: CSV file
import.file_help: Up to {{.Rows}} rows and {{.MiB}} MiB. In Excel, save as CSV UTF-8.
import.file_missing: Choose a file to import.
import.preview: Preview
import.secrets: Keys are hashed as the file is read. They are never stored or shown.
import.columns: Columns
import.columns_lead: The first row names the columns, in any order, in English or Arabic. Only id is required. An empty cell leaves what is there.
import.column: Column
import.column.id: The tenant's id. Repeat it on more rows to give the tenant more keys.
import.column.name: The tenant's name, in any language.
import.column.plan: A plan of the policy. A downgrade waits for the end of the billing period.
import.column.key: A key that the tenant already uses.
import.column.key_sha256: In place of the key, its SHA-256 digest.
import.column.language: The language of its refusals, ar or en.
import.column.contact: "The e-mail address that is told when the tenant's plan changes."
import.column.kind: customer, or service for one of your own services.
import.column.billing_day: The day of the month on which its billing period starts.
import.column.key_name: What to call the key in the console.
import.column.user: The user that the key's requests count as.
import.column.test: yes for a test key.

import.problems:
  one: Nothing was imported, because the file has 1 problem.
  other: Nothing was imported, because the file has {{.Count}} problems.
import.problems_help: Correct the file and upload it again. Rows are numbered as in your spreadsheet.
import.problems_title: Problems
import.problems_listed: Only the first {{.Listed}} of {{.Total}} problems are listed.
import.problem: Problem
import.row: Row
import.whole_file: Whole file

import.preview_title: Preview of the import
import.read:
  one: 1 row was read from {{.File}}. Nothing has changed yet.
  other: "{{.Count}} rows were read from {{.File}}. Nothing has changed yet."
import.nothing: Everything in this file is already in place, so there is nothing to import.
import.created: New tenants
import.changed: Changed
import.unchanged: Unchanged
import.keys_added: Keys added
import.downgrades: Downgrades
import.cancels: "Downgrades that were waiting, and that this file cancels by naming another plan: {{.Cancelled}}"
import.ignored: "These columns are not read:"
import.sample: What will change
import.sample_lead: The first few of each kind of change.
import.change: Change
import.outcome.created: New
import.outcome.keys: Gets more keys
import.plan_now: "{{.Plan}}, in place of {{.Old}}"
import.plan_later: "{{.Old}} until {{.Date}}, then {{.Plan}}"
import.confirm: Import
import.confirm_help: All rows are imported together, or none is.
import.another: Choose another file
import.expired: That preview has expired or was already imported. Upload the file again; importing it twice does no harm.
import.done: "The file was imported. New tenants: {{.Created}}. Changed: {{.Changed}}. Keys added: {{.Keys}}. Downgrades scheduled: {{.Downgrades}}."

audit.tenant_imported: Tenant created by an import
audit.tenants_imported: Tenants imported
audit.detail.tenants_created: New tenants
audit.detail.tenants_changed: Changed tenants
audit.detail.keys_added: Keys added
audit.detail.downgrades_scheduled: Downgrades scheduled

error.import_invalid: Nothing was imported. Correct what is listed under problems, and send the file again.
error.import_too_large: The file is over {{.MiB}} MiB. Split it, and import each part.
error.import_too_many_rows: The file has over {{.Max}} rows. Split it, and import each part.
error.import_workbook: This is a workbook (.xlsx, .xls, .ods) or an archive, not CSV. In Excel, choose Save As, then CSV UTF-8.
error.import_not_text: This is not UTF-8 text, nor UTF-16 with a byte order mark. In Excel, choose Save As, then CSV UTF-8.
error.import_code_page: The file is in a legacy code page such as Windows-1256, not UTF-8, so its letters cannot be read safely. In Excel, choose Save As, then CSV UTF-8.
error.import_empty: The file is empty. Export it again.
error.import_no_header: No row names the columns. Put a header above the data, such as id,name,plan,key.
error.import_no_id: The header has no id column. Add one that holds each tenant's id.
error.import_no_rows: The file has a header and no rows below it. Add a row for each tenant.
error.import_near_miss: The title of column {{.Letter}} is not known, but looks like {{.Column}}. Rename it to that, or delete the column.
error.import_column_twice: Columns {{.First}} and {{.Second}} both have this title. Delete or rename one.
error.import_row_too_long: This row is over 1 MiB, most likely because a double quote is never closed. Close or remove it.
error.import_quotes: A double quote in this row is not closed, or text follows the closing one. Put the whole cell in quotes, and double any quote inside it.
error.import_extra_cells: This row has more cells than the header. Put quotes around a value that holds the separator, or give the last column a title.
error.import_one_cell: This row has no separator between cells. Delete it if it is a note, or use the same separator as the header.
error.import_totals: This looks like a row of totals. Delete it, or give it a name if it is a tenant.
error.import_id_missing: This row has no id. Give one on every row, also on a tenant's further keys.
error.import_spreadsheet_error: "The cell holds a spreadsheet error, such as #N/A, in place of its value. Correct the formula, or empty the cell."
error.import_scientific: Excel has turned this value into a number such as 1.23E+15, and lost digits. Format the column as Text, and paste the values again from their source.
error.import_rounded: The long numbers in this column are all zeros after their 15th digit, as Excel leaves them. Format the column as Text, and paste the values again from their source.
error.import_garbled: This text lost its letters in a legacy code page, which left question marks or stray signs. Restore it from its source, and save as CSV UTF-8.
error.import_control: This text holds an invisible control character, such as NUL or a colour code. Retype it.
error.import_kind: The kind must be customer or service, or be left empty.
error.import_test: Write yes for a test key, and no or nothing for any other.
error.import_service_billing_day: A service has no billing period. Empty this cell, or make the tenant a customer.
error.import_digest_differs: This row has both a key and a digest, and the digest is not of that key. Keep one of them.
error.import_key_exposed: This cell holds a key, and would be stored and shown as it is. Put keys only in the key column.
error.import_key_missing: This row describes a key and gives none. Add the key or its digest, or empty key_name, user and test.
error.import_conflict: Row {{.Row}} gives the same tenant another value here. Make them agree, or leave one empty.
error.import_key_shared: Row {{.Row}} gives this key to another tenant. Give each tenant keys of its own.
error.import_unknown_plan: "This plan is not in the policy. Add it there, or use one of these: {{.Plans}}"
error.import_no_plans: The policy has no plans yet. Add them to the policy first, or empty this column.
error.import_plan_override: The tenant has an override that does not fit this plan. Change or remove the override first.
error.import_key_taken: This key belongs, or once belonged, to {{.Owner}}. Give each tenant keys of its own.
error.import_key_revoked: This key was revoked or rotated out, and cannot be used again. Remove it from the file.
error.import_too_many_keys: This tenant would have more keys than a tenant may ({{.Max}}). Leave out those that are no longer used.
