// OpenCode 1 reaches a model only through a session, so each call gets one, which is deleted afterwards.
import { faultOf, Lender } from "./lending.js"

const AGENT = "memory-compressor"
// A session with a parent is never listed or shared. With this one, not even a leftover is among the user's.
const PARENT = "ses_scrubjay"

/**
 * @typedef {{input: number, output: number, reasoning: number, cache: {read: number, write: number}}} Tokens
 * @typedef {{role: string, finish?: string, error?: object, tokens?: Tokens}} Info
 * @typedef {{info: Info, parts: {type: string, text?: string}[]}} Reply
 * @typedef {(request: object) => Promise<{data?: any, error?: unknown}>} Route
 * @typedef {{create: Route, prompt: Route, abort: Route, delete: Route}} Sessions
 * @typedef {{type: string, properties: {sessionID?: string, status?: Status}}} Event
 * @typedef {{type: string, next?: number}} Status
 */

export class SessionLender {
  /** @type {Map<string, {maxTokens: number, wait?: number}>} Those that are under way. */
  #calls = new Map()

  /**
   * @param {import("./core.js").Memory} memory
   * @param {Sessions} sessions
   */
  constructor(memory, sessions) {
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
   * @param {string} session
   * @param {{maxOutputTokens?: number}} parameters
   */
  limit(session, parameters) {
    const call = this.#calls.get(session)
    // Where OpenCode sets none, the provider may refuse one.
    if (call && call.maxTokens < (parameters.maxOutputTokens ?? 0)) parameters.maxOutputTokens = call.maxTokens
  }

  /** OpenCode would try a limited provider again and again. The worker does the waiting instead. */
  heard(/** @type {Event} */ { type, properties: { sessionID: id = "", status } }) {
    const call = this.#calls.get(id)
    if (!call || type !== "session.status" || status?.type !== "retry") return
    call.wait = Math.max(Math.ceil(((status.next ?? 0) - Date.now()) / 1000), 1)
    this.#abort(id)
  }

  #abort(/** @type {string} */ id) {
    this.sessions.abort({ path: { id } }).catch(() => {})
  }

  /** @type {import("./lending.js").Generate} */
  async #generate({ instructions, text, maxTokens }, model, signal) {
    const { id } = (await this.sessions.create({ body: { parentID: PARENT, title: AGENT } })).data
    /** @type {{maxTokens: number, wait?: number}} */
    const call = { maxTokens }
    this.#calls.set(id, call)
    const abort = () => this.#abort(id)
    signal.addEventListener("abort", abort)
    try {
      const chosen = model && { providerID: model.providerID, modelID: model.id }
      const body = { agent: AGENT, model: chosen, system: instructions, parts: [{ type: "text", text }] }
      const { data } = await this.sessions.prompt({ path: { id }, body })
      // It gives no reply at all for a model that it does not know.
      return call.wait ? { fault: "busy", wait: call.wait } : data?.info ? outcomeOf(data) : { fault: "barred" }
    } finally {
      signal.removeEventListener("abort", abort)
      await this.sessions.delete({ path: { id } }).finally(() => this.#calls.delete(id))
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
