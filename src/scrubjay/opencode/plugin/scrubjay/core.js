// What both versions of OpenCode share. It sends no transcript: it marks each turn, and the worker reads the rest.
import { resolve } from "node:path"
import { Actions } from "./actions.js"
import { generated, isInstalled, opencodeFolder } from "./installed.js"
import { Markers } from "./markers.js"
import { Outage } from "./outage.js"
import { Policy } from "./policy.js"
import { python } from "./start.js"
import { Refusal, Worker, workerUrl } from "./worker.js"

const TOOL_MS = 15_000
const THINKING_MS = 55_000
const DOCTOR_MS = 120_000
const UNAWAITED_MS = 5000
const SOON_MS = 500
const HEARTBEAT_MS = 60_000
const SENT_CHARS = 16_000

/** @typedef {{shown: string, for_model?: string}} Answer */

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
  note = ""
  endedAt = 0
  /** @type {({name: string, id: string} & import("./policy.js").Tool)[]} */
  tools = []
  /** @type {string | undefined} As the worker last named it. */
  project
  /** @type {NodeJS.Timeout | undefined} */
  #soon
  /** @type {(session: string) => Promise<Record<string, string>>} What the host keeps apart for each summary. */
  carried = async () => ({})

  /**
   * @param {{host: 1 | 2, directory: string, channel?: string, shared?: boolean}} where
   * @param {(notice: import("./outage.js").Notice) => unknown} tell
   */
  constructor({ host, directory, channel, shared }, tell) {
    const { recallMs, startingMs, overrides: allowed } = generated()
    this.recallMs = recallMs
    this.startingMs = startingMs
    // A shared service has its first client's environment, which must not speak for the others.
    const names = shared ? [] : allowed.filter((name) => process.env[name])
    const overrides = Object.fromEntries(names.map((name) => [name, String(process.env[name])]))
    this.project = overrides.SCRUBJAY_PROJECT?.trim() || undefined
    this.address = { host, directory, database: database(channel) }
    this.tell = safely((/** @type {import("./outage.js").Notice} */ notice) => isInstalled() && tell(notice))
    this.outage = new Outage(this.tell)
    this.markers = new Markers({ ...this.address, overrides }, (reason) => this.outage.report("markers", reason))
    this.worker = new Worker(overrides, (reason) => this.outage.report("worker", reason))
    this.policy = new Policy(overrides)
    this.actions = new Actions(this)
    const beat = safely(async () => {
      this.markers.flush()
      this.project = (await this.worker.call("heartbeat", { directory }, TOOL_MS)).project
    })
    this.heart = setInterval(beat, HEARTBEAT_MS).unref()
    void beat()
  }

  /** What the model is offered is settled once, since each request must extend the last. */
  async ready() {
    const { note, tools } = await this.policy.current()
    this.note = note
    this.tools = Object.entries(tools).map(([name, tool]) => ({ name, id: `memory_${name}`, ...tool }))
    return this
  }

  /** Without it, the skill and the subagent would speak of tools that are not there. */
  get canSearch() {
    return this.tools.some(({ name }) => name === "search")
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
    void this.#tellFaults().catch(() => {})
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
    this.actions.reset(session)
    if (!this.markers.open(session).length) return
    this.markers.end(session)
    this.endedAt = performance.now()
    this.outage.userSeen()
    this.sync()
    this.worker.checkSoon()
  }

  /** An undo or a redo, which is no turn. */
  revise(/** @type {string} */ session) {
    this.markers.revise(session)
    this.sync()
  }

  /** Not at once: the host is busy with its next request, and idle once that has gone to the model. */
  syncSoon() {
    this.#soon ??= setTimeout(() => this.sync(), SOON_MS).unref()
  }

  sync() {
    this.#soon = void clearTimeout(this.#soon)
    this.worker.call("sync", {}, UNAWAITED_MS).catch(() => {})
  }

  /**
   * @param {string} session
   * @param {string} message
   * @param {string} prompt
   */
  async recall(session, message, prompt) {
    const body = { session, message, prompt: ends(prompt), carried: await this.carried(session) }
    const { text = "", project = this.project, noted } = await this.#ask("recall", body)
    this.project = project
    this.actions.noted = noted && new Set(noted)
    return text
  }

  /**
   * A tool's result does not wait for a worker to start.
   * @param {string} session
   * @param {{files?: string[], command?: string, output?: string}} what
   * @param {string[]} given
   * @returns {Promise<{text: string, ids: string[]}>}
   */
  async atAction(session, { files, command, output = "" }, given) {
    try {
      const what = { files, command: command && ends(command), output: ends(output), given }
      const body = { ...this.address, ...what, session, carried: await this.carried(session) }
      return await this.worker.attempt("action", body, this.recallMs)
    } catch {
      return { text: "", ids: [] }
    }
  }

  /** Working memory is committed, and the sandbox written down. The worker goes on with it past the deadline. */
  async beforeCompaction(/** @type {string} */ session) {
    await this.#ask("compacting", { session })
  }

  /**
   * @param {string} session
   * @param {string} [summarisedTo]
   */
  async carryOver(session, summarisedTo) {
    this.actions.reset(session)
    return (await this.#ask("carry", { session, summarised_to: summarisedTo })).text ?? ""
  }

  /**
   * @param {string} name
   * @param {string} session
   * @param {unknown} given
   * @returns {Promise<string>}
   */
  async tool(name, session, given) {
    try {
      const body = { ...this.address, session, arguments: given ?? {}, carried: await this.carried(session) }
      const thinks = /reflect|agentic|sandbox_|thread_decompose/.test(name + JSON.stringify(given))
      return (await this.worker.call(`tool/${name}`, body, thinks ? THINKING_MS : TOOL_MS)).text
    } catch (error) {
      throw error instanceof Refusal ? error : new Error("Memory did not answer. The user can run `scrubjay doctor`.")
    }
  }

  /**
   * @param {string} name With its prefix.
   * @param {string} session
   * @param {string} text What was typed after it.
   * @returns {Promise<Answer>}
   */
  async command(name, session, text) {
    try {
      if (name === "memory-setup") return { shown: await this.#doctor() }
      await this.worker.call("sync", {}, TOOL_MS)
      const body = { ...this.address, session, text, tools: this.tools.length, url: workerUrl() }
      return await this.worker.call(`command/${name.replace("memory-", "")}`, body, TOOL_MS)
    } catch (error) {
      const why = error instanceof Refusal ? error.message : "Memory did not answer. Try /memory-setup."
      return { shown: `/${name} failed. ${why}` }
    }
  }

  /**
   * For a shell command. Never the token: whatever the agent runs could read it.
   * @param {string} [session]
   */
  environment(session) {
    const all = { SCRUBJAY_PROJECT_NAME: this.project, SCRUBJAY_SESSION_ID: session, SCRUBJAY_WORKER_URL: workerUrl() }
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value && isInstalled()))
  }

  close() {
    clearInterval(this.heart)
    clearTimeout(this.#soon)
    this.markers.flush()
    this.worker.close()
  }

  /** It runs by itself, since a worker that is down is what it is most needed for. */
  async #doctor() {
    const said = await python(["scrubjay", "doctor"], DOCTOR_MS, this.address.directory)
    return said.trim() || `scrubjay does not run from ${generated().python}. Install it again, and run \`scrubjay init\`.`
  }

  async #tellFaults() {
    const reason = (await this.actions.faults()).join(" ")
    if (reason) await this.tell({ outage: reason, reason, title: "A memory setting is ignored" })
  }

  /**
   * @param {string} route
   * @param {object} body
   * @returns {Promise<{text?: string, project?: string, noted?: string[]}>}
   */
  #ask(route, body) {
    return this.worker.call(route, { ...this.address, ...body }, this.recallMs, this.startingMs).catch(() => ({}))
  }
}

function ends(/** @type {string} */ text) {
  if (text.length <= SENT_CHARS) return text
  // The end may be inside a private block whose tag would be cut out.
  return `${text.slice(0, SENT_CHARS / 2)}\n${/<\s*private/i.test(text) ? "" : text.slice(-SENT_CHARS / 2)}`
}

/** Neither version tells a plugin where its database is. */
function database(channel = "latest") {
  const plain = ["latest", "dev", "beta", "next", "prod"].includes(channel)
  const name = process.env.OPENCODE_DB || (plain ? "opencode.db" : `opencode-${channel}.db`)
  return resolve(opencodeFolder("XDG_DATA_HOME", ".local/share"), name)
}
