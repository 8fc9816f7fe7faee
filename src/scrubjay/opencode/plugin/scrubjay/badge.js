// Follows what the worker says of one session.
import { readFileSync, readdirSync } from "node:fs"
import { get } from "node:http"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { home, isInstalled } from "./installed.js"
import { listed } from "./worker.js"

export const QUIET = "MEM quiet"
const RETRY_MS = 1000
// A turn waits for a moment whenever the worker starts, and that is no failure.
const TRIES_BEFORE_FAILING = 5

/**
 * @param {string} session
 * @param {(label: string) => void} show
 * @returns {() => void} Stops it.
 */
export function follow(session, show) {
  const stop = new AbortController()
  let tries = 0

  /** @param {import("node:http").IncomingMessage} incoming */
  async function read(incoming) {
    for await (const line of createInterface({ input: incoming })) {
      const { label } = line.startsWith("data:") ? JSON.parse(line.slice(5)) : { label: "" }
      if (label) show(label)
      if (label) tries = 0
    }
  }

  async function listen() {
    await new Promise((resolve, reject) => {
      const { host = "127.0.0.1", port, token } = listed()
      const path = `/api/events?sessionId=${encodeURIComponent(session)}`
      const options = { host, port, path, headers: { authorization: `Bearer ${token}` }, agent: false }
      get({ ...options, signal: stop.signal }, (incoming) => read(incoming.on("close", resolve)).then(resolve, reject))
        .on("socket", (socket) => socket.unref())
        .on("error", reject)
    }).catch(() => {})
    if (stop.signal.aborted) return
    if (!isInstalled()) return show("")
    const count = ++tries >= TRIES_BEFORE_FAILING && waiting(session)
    if (count) show(`${QUIET} · fail ${count}`)
    setTimeout(listen, RETRY_MS).unref()
  }

  void listen()
  return () => stop.abort()
}

/** The session's turns that are over, and that no worker has stored. */
function waiting(/** @type {string} */ session) {
  try {
    const folder = join(home(), "markers")
    const names = readdirSync(folder).filter((name) => name.endsWith(".json"))
    const markers = names.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")))
    return markers.filter((marker) => marker.session === session && marker.ended && marker.message).length
  } catch {
    return 0
  }
}
