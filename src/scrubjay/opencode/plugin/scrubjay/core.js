// What both versions of OpenCode share. It sends no transcript: it marks each turn, and the worker reads the rest.
import { resolve } from "node:path"
import { generated, isInstalled, opencodeFolder } from "./installed.js"
import { Markers } from "./markers.js"
import { Outage } from "./outage.js"
import { Refusal, Worker } from "./worker.js"

const TOOL_MS = 15_000
const UNAWAITED_MS = 5000
const HEARTBEAT_MS = 60_000
const PROMPT_CHARS = 16_000

/**
 * A hook that throws loses the prompt or fails the turn.
 * @template {any[]} Given
 * @param {(...given: Given) => unknown} hook
 */
export function safely(hook) {
  return async (/** @type {Given} */ ...given) => {
    try {
      await hook(...given)
    } catch {}
  }
}

export class Memory {
  /**
   * @param {{host: 1 | 2, directory: string, channel?: string, shared?: boolean}} where
   * @param {(notice: import("./outage.js").Notice) => unknown} tell
   */
  constructor({ host, directory, channel, shared }, tell) {
    const { note, recallMs, startingMs, tools, overrides: allowed } = generated()
    this.note = note
    this.recallMs = recallMs
    this.startingMs = startingMs
    this.tools = Object.entries(tools).map(([name, tool]) => ({ name, id: `memory_${name}`, ...tool }))
    // A shared service has its first client's environment, which must not speak for the others.
    const names = shared ? [] : allowed.filter((name) => process.env[name])
    const overrides = Object.fromEntries(names.map((name) => [name, String(process.env[name])]))
    this.address = { host, directory, database: database(channel) }
    this.outage = new Outage(safely((notice) => isInstalled() && tell(notice)))
    this.markers = new Markers({ ...this.address, overrides }, (reason) => this.outage.report("markers", reason))
    this.worker = new Worker(overrides, (reason) => this.outage.report("worker", reason))
    const beat = safely(() => {
      this.markers.flush()
      return this.worker.call("heartbeat", { directory }, TOOL_MS)
    })
    this.heart = setInterval(beat, HEARTBEAT_MS).unref()
    void beat()
  }

  /**
   * @param {string} session
   * @param {string} message Any message of the turn.
   * @param {boolean} command Whether its prompt came from a slash command.
   */
  begin(session, message, command) {
    if (this.has(session, message)) return
    this.markers.begin(session, message, command)
    this.outage.userSeen()
  }

  /**
   * @param {string} session
   * @param {string} message
   */
  has(session, message) {
    return this.markers.open(session).some((turn) => turn.message === message)
  }

  /** Whether the session's latest turn, still under way, came from a slash command. */
  isCommanded(/** @type {string} */ session) {
    return this.markers.open(session).at(-1)?.command ?? false
  }

  end(/** @type {string} */ session) {
    if (!this.markers.open(session).length) return
    this.markers.end(session)
    this.outage.userSeen()
    this.sync()
    this.worker.checkSoon()
  }

  /** An undo or a redo, which is no turn. */
  revise(/** @type {string} */ session) {
    this.markers.revise(session)
    this.sync()
  }

  sync() {
    this.worker.call("sync", {}, UNAWAITED_MS).catch(() => {})
  }

  /**
   * @param {string} session
   * @param {string} prompt
   * @param {Record<string, string>} carried
   */
  recall(session, prompt, carried = {}) {
    const half = PROMPT_CHARS / 2
    // The end may be inside a private block whose tag would be cut out.
    const end = /<\s*private/i.test(prompt) ? "" : prompt.slice(-half)
    const ends = prompt.length > PROMPT_CHARS ? `${prompt.slice(0, half)}\n${end}` : prompt
    return this.#text("recall", { session, prompt: ends, carried })
  }

  /**
   * @param {string} session
   * @param {string} [summarisedTo]
   */
  carryOver(session, summarisedTo) {
    return this.#text("carry", { session, summarised_to: summarisedTo })
  }

  /**
   * @param {string} name
   * @param {string} session
   * @param {unknown} given
   * @returns {Promise<string>}
   */
  async tool(name, session, given) {
    try {
      return (await this.worker.call(`tool/${name}`, { ...this.address, session, arguments: given }, TOOL_MS)).text
    } catch (error) {
      throw error instanceof Refusal ? error : new Error("Memory did not answer. The user can run `scrubjay doctor`.")
    }
  }

  close() {
    clearInterval(this.heart)
    this.markers.flush()
    this.worker.close()
  }

  /**
   * @param {string} route
   * @param {object} body
   * @returns {Promise<string>}
   */
  async #text(route, body) {
    const asked = this.worker.call(route, { ...this.address, ...body }, this.recallMs, this.startingMs)
    return asked.then((reply) => reply.text).catch(() => "")
  }
}

/** Neither version tells a plugin where its database is. */
function database(channel = "latest") {
  const plain = ["latest", "dev", "beta", "next", "prod"].includes(channel)
  const name = process.env.OPENCODE_DB || (plain ? "opencode.db" : `opencode-${channel}.db`)
  return resolve(opencodeFolder("XDG_DATA_HOME", ".local/share"), name)
}
