// The part that runs in each terminal window. OpenCode 2 finds it by its name, and OpenCode 1 by a line in tui.json.
import { createElement, insert, setProp } from "@opentui/solid"
import { createEffect, createSignal, onCleanup } from "solid-js"
import { QUIET, follow } from "./badge.js"
import { GENERATED, claim, isInstalled } from "./installed.js"
import { RPC, oncePerOutage } from "./outage.js"

/**
 * @typedef {(context: unknown, input: {session_id?: string}) => object} Render
 * @typedef {object} Window1
 * @property {{current: {textMuted: unknown}}} theme
 * @property {{register(plugin: {slots: Record<string, Render>}): void}} slots
 * @property {{onDispose(cleanup: () => void): void}} lifecycle
 *
 * @typedef {{directory: string}} Location
 * @typedef {{data: import("./outage.js").Notice, location?: Location}} OutageEvent
 * @typedef {{append: string, render(input: {sessionID?: string}): object}} Slot
 * @typedef {object} Window2
 * @property {Location} [location]
 * @property {{text?: {muted?: unknown}}} [theme]
 * @property {{on(type: string, heard: (event: OutageEvent) => void): () => void, location: {default(): Location}}} data
 * @property {{toast: {show(toast: import("./outage.js").Toast): void}, slot(slot: Slot): () => void}} ui
 */

/**
 * @param {() => string | undefined} session
 * @param {() => unknown} colour
 */
function badge(session, colour) {
  const [label, setLabel] = createSignal(QUIET)
  const node = createElement("text")
  createEffect(() => {
    const id = session()
    setLabel(QUIET)
    if (id) onCleanup(follow(id, setLabel))
  })
  createEffect(() => setProp(node, "fg", colour()))
  setProp(node, "flexShrink", 0)
  insert(node, label)
  return node
}

async function tui(/** @type {Window1} */ window) {
  const release = isInstalled() && claim("window")
  if (!release) return
  window.lifecycle.onDispose(release)
  /** @type {Render} */
  const render = (_, input) => badge(() => input?.session_id, () => window.theme.current.textMuted)
  window.slots.register({ slots: { home_prompt_right: render, session_prompt_right: render } })
}

function setup(/** @type {Window2} */ window) {
  const release = isInstalled() && claim("window")
  if (!release) return
  const tell = oncePerOutage((toast) => window.ui.toast.show(toast))
  const stopHearing = window.data.on(`rpc.${RPC.id}.outage`, ({ data, location }) => {
    // Every project's copy of the plugin reports the same outage, and events reach every window.
    if (location?.directory === (window.location ?? window.data.location.default()).directory) tell(data)
  })
  const remove = window.ui.slot({
    append: "prompt.footer.status",
    render: (input) => badge(() => input.sessionID, () => window.theme?.text?.muted),
  })
  return () => [stopHearing, remove, release].forEach((undo) => undo())
}

// Two plugins may not have one id, and a repository may have a copy of its own.
export default { id: /[/\\]\.opencode[/\\]/.test(GENERATED) ? "scrubjay.repository.tui" : "scrubjay.tui", tui, setup }
