// Every page works without this. It keeps them fresh, searches as you type, and gives buttons their keys.
const POLL_MS = 2000
const TYPING_MS = 150

const items = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-item]")])
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id))

/** @type {AbortController | undefined} */
let loading

/**
 * Asks for the page again, and takes from it the parts that are marked as fresh. A later call overtakes an earlier.
 * @param {string} url
 * @param {RequestInit} options
 */
async function refresh(url, options) {
  loading?.abort()
  const own = (loading = new AbortController())
  try {
    const response = await fetch(url, { ...options, signal: own.signal })
    byId("gone").hidden = response.status !== 401
    if (response.status === 204 || response.status === 401) return
    const page = new DOMParser().parseFromString(await response.text(), "text/html")
    document.body.dataset.mark = page.body.dataset.mark
    for (const old of document.querySelectorAll("[data-fresh]")) {
      // An error's page has none of these parts, and its message stands in for the results.
      const fresh = page.getElementById(old.matches("main > :last-child") && !response.ok ? "fault" : old.id)
      if (fresh) fill(old, fresh)
    }
  } catch {
    if (!own.signal.aborted) byId("gone").hidden = false
  } finally {
    if (loading === own) loading = undefined
  }
}

/**
 * What was open stays open, and the focus stays on the same link.
 * @param {Element} old
 * @param {Element} fresh
 */
function fill(old, fresh) {
  for (const { id } of old.querySelectorAll("details[open][id]")) fresh.querySelector(`#${id}`)?.setAttribute("open", "")
  if (old.innerHTML === fresh.innerHTML) return
  const focusable = () => /** @type {HTMLElement[]} */ ([...old.querySelectorAll("a, summary")])
  const name = (/** @type {Element} */ each) => each.getAttribute("href") ?? each.parentElement?.id
  const focused = focusable().find((each) => each === document.activeElement)
  old.setAttribute("data-says", fresh.getAttribute("data-says") ?? fresh.textContent ?? "")
  const was = focused && name(focused)
  old.replaceChildren(...fresh.childNodes)
  if (focused) focusable().find((each) => name(each) === was)?.focus({ preventScroll: true })
}

function poll() {
  const isReading = !document.getSelection()?.isCollapsed
  if (document.hidden || loading || isReading) return
  void refresh(location.href, { headers: { "Scrubjay-Mark": document.body.dataset.mark ?? "" } })
}

async function send(/** @type {HTMLFormElement} */ form) {
  const fields = new URLSearchParams([...new FormData(form)].flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])))
  if (form.method === "post") await refresh(form.action, { method: "POST", body: fields })
  else {
    history.replaceState(null, "", `?${fields}`)
    await refresh(location.href, {})
  }
  byId("announcer").textContent = document.querySelector("main > [data-says]:last-child")?.getAttribute("data-says") ?? ""
}

function focusOn(/** @type {HTMLElement | undefined} */ item) {
  const target = item?.hasAttribute("tabindex") ? item : item?.querySelector("a")
  target?.focus()
}

/** A key presses a button only within the item that has the focus, so that a stray one changes nothing. */
function pressed(/** @type {KeyboardEvent} */ event) {
  const target = /** @type {HTMLElement} */ (event.target)
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return
  const all = items()
  if (target.matches("input, textarea, select")) {
    if (event.key !== "ArrowDown" || !target.matches("[type=search]") || !all.length) return
    focusOn(all[0])
  } else if (event.key === "j" || event.key === "k") {
    const at = all.findIndex((item) => item.contains(target))
    focusOn(all[Math.max(at + (event.key === "j" ? 1 : -1), 0)])
  } else {
    const scope = event.key === "/" ? document : target.closest("[data-item]")
    const control = scope?.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`)
    if (!(control instanceof HTMLElement) || event.repeat) return
    control instanceof HTMLInputElement ? control.select() : control.click()
  }
  event.preventDefault()
}

/** Arrow keys change a closed list at each step, so from the keyboard a choice waits for Enter or Tab. */
function followProject(/** @type {HTMLSelectElement} */ list) {
  const first = list.value
  let isKeyed = false
  const go = () => {
    if (list.value === first || !list.form) return
    const url = new URL(list.form.action)
    // On the same page, the search and the filters stay.
    if (url.pathname === location.pathname) url.search = location.search
    for (const name of ["offset", "id"]) url.searchParams.delete(name)
    url.searchParams.set("project", list.value)
    location.assign(url)
  }
  list.addEventListener("pointerdown", () => (isKeyed = false))
  list.addEventListener("keydown", (event) => (event.key === "Enter" ? ((isKeyed = false), go()) : (isKeyed = true)))
  list.addEventListener("change", () => isKeyed || go())
  list.addEventListener("blur", go)
}

for (const list of document.querySelectorAll("select")) if (list.id === "project") followProject(list)
for (const form of document.querySelectorAll("form")) {
  let timer = 0
  if (!form.hasAttribute("data-instant")) continue
  form.addEventListener("submit", (event) => (event.preventDefault(), send(form)))
  form.addEventListener("input", () => {
    clearTimeout(timer)
    timer = setTimeout(() => send(form), TYPING_MS)
  })
}

// After an action, the item that took the last one's place has the focus.
const address = new URL(location.href)
if (address.searchParams.has("done")) {
  const at = Number(address.searchParams.get("at"))
  if (at) focusOn(items()[Math.min(at, items().length) - 1])
  for (const name of ["done", "at"]) address.searchParams.delete(name)
  history.replaceState(null, "", address)
}
document.addEventListener("keydown", pressed)
if (document.querySelector("[data-live]")) setInterval(poll, POLL_MS)
