// Comforts only: every page works without this script.

function revealCopyButtons() {
  for (const button of document.querySelectorAll("[data-copied]")) button.hidden = false;
}

async function copy(button) {
  const source = button.parentElement.querySelector("[data-copy-source]");
  const label = button.querySelector("[aria-live]");
  button.dataset.label ??= label.textContent;
  try {
    await navigator.clipboard.writeText(source.textContent);
    label.textContent = button.dataset.copied;
  } catch {
    // Browsers offer the clipboard only over HTTPS and on localhost.
    getSelection().selectAllChildren(source);
    label.textContent = button.dataset.selected;
  }
  setTimeout(() => (label.textContent = button.dataset.label), 2500);
}

// A second press must not send a change twice. The button is not disabled, since that would
// drop its name and value from the form.
function markBusy(event) {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.querySelector("[aria-busy]")) return event.preventDefault();
  event.submitter?.setAttribute("aria-busy", "true");
  // A download or a cancelled navigation leaves the page in place.
  setTimeout(clearBusy, 15000);
}

function clearBusy() {
  for (const button of document.querySelectorAll("[aria-busy]")) button.removeAttribute("aria-busy");
}

async function fetchHTML(url, signal) {
  const response = await fetch(url, { redirect: "manual", signal });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function inUse(region) {
  const selection = getSelection();
  return (
    region.querySelector(":focus-visible, details[open], :popover-open") ||
    (!selection.isCollapsed && region.contains(selection.anchorNode))
  );
}

async function refresh(regions) {
  try {
    const page = await fetchHTML(location.href, AbortSignal.timeout(10000));
    for (const region of regions) {
      const fresh = page.getElementById(region.id);
      if (!fresh || inUse(region)) continue;
      region.dataset.live = fresh.dataset.live; // Work that has ended asks for no more.
      if (fresh.innerHTML !== region.innerHTML) region.replaceChildren(...fresh.childNodes);
    }
    revealCopyButtons();
  } catch {
    for (const notice of document.querySelectorAll("[data-stale]")) notice.hidden = false;
  }
}

// Regions without an interval of their own, such as the banners, follow the others.
async function keepLive() {
  const regions = [...document.querySelectorAll("[data-live]")];
  const intervals = () => regions.map((region) => Number(region.dataset.live)).filter(Boolean);
  while (intervals().length) {
    await new Promise((resume) => setTimeout(resume, Math.min(...intervals())));
    if (!document.hidden) await refresh(regions);
  }
}

function echo(output) {
  const scope = output.closest("fieldset, form");
  let timer, pending;
  async function update() {
    pending = new AbortController();
    const url = new URL(output.dataset.echo, location.href);
    for (const [name, value] of new FormData(output.form)) {
      const control = scope.querySelector(`[name="${CSS.escape(name)}"]`);
      if (control && control.type !== "password") url.searchParams.append(name, value);
    }
    try {
      output.replaceChildren(...(await fetchHTML(url, pending.signal)).body.childNodes);
    } catch (error) {
      // No sentence is better than one about values that have since changed.
      if (error.name !== "AbortError") output.replaceChildren();
    }
  }
  scope.addEventListener("input", () => {
    clearTimeout(timer);
    pending?.abort();
    timer = setTimeout(update, 200);
  });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copied]");
  if (button) copy(button);
});
document.addEventListener("submit", markBusy);
addEventListener("pageshow", clearBusy);
document.querySelectorAll("[data-echo]").forEach(echo);
document.querySelector("[aria-invalid]")?.focus();
revealCopyButtons();
keepLive();
