// What both versions of OpenCode share. It sends no transcript: it marks each turn, and the worker reads the rest.
import { randomUUID } from "node:crypto"
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { Refusal, Worker, home, opencodeFolder } from "./worker.js"

const TOOL_MS = 15_000
const UNAWAITED_MS = 5000
const HEARTBEAT_MS = 60_000
const PROMPT_CHARS = 16_000

/**
 * @typedef {{description: string, schema: {properties: object, required: string[]}}} Tool
 * @typedef {{message: string | null, command?: boolean, time: number, name: string}} Turn
 * @typedef {object} Generated
 * @property {string} python
 * @property {string} note
 * @property {Record<string, Tool>} tools
 * @property {string[]} overrides
 * @property {number} recallMs
 * @property {number} startingMs
 */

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
  /** @type {Map<string, Turn[]>} The turns under way, by session. Prompts can be queued, so there may be several. */
  #open = new Map()

  /** @param {{host: 1 | 2, directory: string, channel?: string, shared?: boolean}} where */
  constructor({ host, directory, channel, shared }) {
    /** @type {Generated} */
    const generated = JSON.parse(readFileSync(new URL("generated.json", import.meta.url), "utf8"))
    this.note = generated.note
    this.recallMs = generated.recallMs
    this.startingMs = generated.startingMs
    this.tools = Object.entries(generated.tools).map(([name, tool]) => ({ name, id: `memory_${name}`, ...tool }))
    // A shared service has its first client's environment, which must not speak for the others.
    const names = shared ? [] : generated.overrides.filter((name) => process.env[name])
    this.overrides = Object.fromEntries(names.map((name) => [name, String(process.env[name])]))
    this.address = { host, directory, database: database(channel) }
    this.worker = new Worker(generated.python, this.overrides)
    const beat = safely(() => this.worker.call("heartbeat", { directory }, TOOL_MS))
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
    const turn = { ...stamp(), message, command }
    this.#open.set(session, [...(this.#open.get(session) ?? []), turn])
    this.#write(session, turn, false)
  }

  /**
   * @param {string} session
   * @param {string} message
   */
  has(session, message) {
    return this.#open.get(session)?.some((turn) => turn.message === message) ?? false
  }

  /** Whether the session's latest turn, still under way, came from a slash command. */
  isCommanded(/** @type {string} */ session) {
    return this.#open.get(session)?.at(-1)?.command ?? false
  }

  end(/** @type {string} */ session) {
    const turns = this.#open.get(session)
    if (!turns) return
    this.#open.delete(session)
    for (const turn of turns) this.#write(session, turn, true)
    this.sync()
  }

  /** An undo or a redo, which is no turn. */
  revise(/** @type {string} */ session) {
    this.#write(session, { ...stamp(), message: null }, true)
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
      throw error instanceof Refusal ? error : new Error("Memory did not answer. The user can run `scrubjay status`.")
    }
  }

  close() {
    clearInterval(this.heart)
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

  /**
   * @param {string} session
   * @param {Turn} turn
   * @param {boolean} ended
   */
  #write(session, { name, ...turn }, ended) {
    const folder = join(home(), "markers")
    const marker = { ...this.address, ...turn, session, ended, pid: process.pid, overrides: this.overrides }
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeFileSync(join(folder, `${name}.tmp`), JSON.stringify(marker), { mode: 0o600 })
    renameSync(join(folder, `${name}.tmp`), join(folder, `${name}.json`))
  }
}

function stamp() {
  const time = Date.now()
  return { time, name: `${time}-${randomUUID()}` }
}

/** Neither version tells a plugin where its database is. */
function database(channel = "latest") {
  const plain = ["latest", "dev", "beta", "next", "prod"].includes(channel)
  const name = process.env.OPENCODE_DB || (plain ? "opencode.db" : `opencode-${channel}.db`)
  return resolve(opencodeFolder("XDG_DATA_HOME", ".local/share"), name)
}
