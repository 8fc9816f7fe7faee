// Tells the user, once, that capture has stopped. Nothing here ever reaches the model.
import { randomUUID } from "node:crypto"

const PRESENT_MS = 60_000
const SHOWN_MS = 20_000
const REASON_CHARS = 500

/**
 * @typedef {{outage: string, reason: string, title?: string}} Notice
 * @typedef {{title: string, message: string, variant: "warning", duration: number}} Toast
 */

export const RPC = { id: "scrubjay", methods: {}, events: { outage: { schema: { type: "object" } } } }

/** One lasts from its first cause until none is left. */
export class Outage {
  /** @type {Map<string, string>} */
  #reasons = new Map()
  #id = ""
  #seenAt = -Infinity

  /** @param {(notice: Notice) => unknown} send Called again and again, since windows come and go. */
  constructor(send) {
    this.send = send
  }

  /**
   * @param {"worker" | "markers"} cause
   * @param {string} [reason] With none, all is well there.
   */
  report(cause, reason) {
    if (!reason) return void this.#reasons.delete(cause)
    if (!this.#reasons.size) this.#id = randomUUID()
    this.#reasons.set(cause, reason)
    this.#tell()
  }

  /** A notice is lost unless a window is open, and only a turn shows that one is. */
  userSeen() {
    this.#seenAt = performance.now()
    this.#tell()
  }

  #tell() {
    const [reason] = this.#reasons.values()
    if (reason && performance.now() - this.#seenAt < PRESENT_MS) this.send({ outage: this.#id, reason })
  }
}

/** @param {(toast: Toast) => unknown} show */
export function oncePerOutage(show) {
  const told = new Set()
  return (/** @type {Notice} */ { outage, reason, title = "Memory is not being recorded" }) => {
    if (told.has(outage)) return
    told.add(outage)
    const plain = reason.replace(/\p{Cc}/gu, " ").slice(0, REASON_CHARS)
    const message = `${plain}\n\nFor more, run \`scrubjay doctor\`.`
    return show({ title, message, variant: "warning", duration: SHOWN_MS })
  }
}
