// OpenCode 1 reaches a model only through a session, so each call gets one, which is deleted afterwards.
import { setTimeout as sleep } from "node:timers/promises"
import { faultOf, Lender } from "./lending.js"

const AGENT = "memory-compressor"
// A session with a parent is never shared. With this one, not even a leftover is shown among the user's, or imported.
const PARENT = "ses_scrubjay"
const LEFTOVER_MS = 10 * 60_000
const ABORT_MS = 1000
const FAILED = {
  outage: AGENT,
  title: "Memory could not borrow your model",
  reason: "Nothing is lost, and your own work is not affected. `scrubjay status` says more.",
}

/**
 * @typedef {{input: number, output: number, reasoning: number, cache: {read: number, write: number}}} Tokens
 * @typedef {{role: string, finish?: string, error?: object, tokens?: Tokens}} Info
 * @typedef {{info: Info, parts: {type: string, text?: string}[]}} Reply
 * @typedef {(request: object) => Promise<{data?: any, error?: unknown}>} Route
 * @typedef {{list: Route, create: Route, prompt: Route, abort: Route, delete: Route}} Sessions
 * @typedef {{type: string, properties: {sessionID?: string, status?: Status}}} Event
 * @typedef {{maxTokens: number, requests: number, fault?: import("./lending.js").Fault, wait?: number}} Call
 * @typedef {{type: string, next?: number}} Status
 */

export class SessionLender {
  /** @type {Map<string, Call>} Those that are under way. */
  #calls = new Map()
  #isSwept = false

  /**
   * @param {import("./core.js").Memory} memory
   * @param {Sessions} sessions
   */
  constructor(memory, sessions) {
    this.memory = memory
    this.sessions = sessions
    this.lender = new Lender(memory, !process.argv.slice(2).includes("run"), (...given) => this.#generate(...given))
  }

  /** Such a session fires every hook again, and must be neither captured nor given memory. */
  owns(/** @type {string | undefined} */ session) {
    return this.#calls.has(session ?? "")
  }

  /** As a subagent it would be offered to the model, even if hidden. */
  configure(/** @type {{agent?: Record<string, object>}} */ config) {
    const agent = { mode: "primary", hidden: true, prompt: "You answer in JSON.", permission: { "*": "deny" } }
    config.agent = { ...config.agent, [AGENT]: agent }
  }

  /**
   * Before each request. The ledger has room for one, but after a tool call OpenCode would go on and on.
   * @param {string} session
   * @param {{maxOutputTokens?: number}} parameters
   */
  async limit(session, parameters) {
    const call = this.#calls.get(session)
    if (!call) return
    // Where OpenCode sets none, the provider may refuse one.
    if (call.maxTokens < (parameters.maxOutputTokens ?? 0)) parameters.maxOutputTokens = call.maxTokens
    if (++call.requests === 1) return
    this.stop(session, "bad")
    await sleep(ABORT_MS, undefined, { ref: false })
  }

  /** OpenCode would try a limited provider again and again. The worker does the waiting instead. */
  heard(/** @type {Event} */ { type, properties: { sessionID: id = "", status } }) {
    const call = this.#calls.get(id)
    if (!call || type !== "session.status" || status?.type !== "retry") return
    call.wait = Math.max(Math.ceil(((status.next ?? 0) - Date.now()) / 1000), 1)
    this.stop(id, "busy")
  }

  /**
   * @param {string} id
   * @param {import("./lending.js").Fault} fault
   */
  stop(id, fault) {
    const call = this.#calls.get(id)
    if (!call) return
    call.fault ??= fault
    this.sessions.abort({ path: { id } }).catch(() => {})
  }

  /** @type {import("./lending.js").Generate} */
  async #generate({ instructions, text, maxTokens }, model, signal) {
    this.#sweep().catch(() => {})
    const { id } = (await this.sessions.create({ body: { parentID: PARENT, title: AGENT } })).data
    /** @type {Call} */
    const call = { maxTokens, requests: 0 }
    this.#calls.set(id, call)
    signal.addEventListener("abort", () => this.stop(id, "late"))
    try {
      const chosen = model && { providerID: model.providerID, modelID: model.id }
      const body = { agent: AGENT, model: chosen, system: instructions, parts: [{ type: "text", text }] }
      const { data } = await this.sessions.prompt({ path: { id }, body })
      if (call.fault) return { fault: call.fault, wait: call.wait }
      // OpenCode shows the provider's error, with nothing to say whose call it was.
      if (!data?.info || data.info.error) void this.memory.tell(FAILED)
      // It gives no reply at all for a model that it does not know.
      return data?.info ? outcomeOf(data) : { fault: "barred" }
    } finally {
      await this.sessions.delete({ path: { id } }).finally(() => this.#calls.delete(id))
    }
  }

  /** What a window that was killed in the middle of a call has left. */
  async #sweep() {
    if (this.#isSwept) return
    this.#isSwept = true
    for (const { id, parentID, time } of (await this.sessions.list({})).data) {
      if (parentID === PARENT && Date.now() - time.updated > LEFTOVER_MS) await this.sessions.delete({ path: { id } })
    }
  }
}

/** @returns {import("./lending.js").Outcome} */
function outcomeOf(/** @type {Reply} */ { info: { role, finish, error, tokens }, parts }) {
  // A call that was cut short gives the prompt back, with no error.
  if (role !== "assistant") return { fault: "busy" }
  const usage = tokens && [tokens.input + tokens.cache.read + tokens.cache.write, tokens.output + tokens.reasoning]
  if (error) return { fault: faultOf(error), usage }
  if (finish === "length") return { fault: "bad", usage }
  if (finish === "content-filter") return { fault: "refused", usage }
  return { text: parts.map((part) => (part.type === "text" ? part.text : "")).join(""), usage }
}
