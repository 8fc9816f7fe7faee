// With aiProvider "opencode", the worker borrows this window's model. It cannot call us, so we ask it for work.
import { randomUUID } from "node:crypto"
import { stat } from "node:fs/promises"
import { join } from "node:path"
import { home } from "./installed.js"

const POLL_MS = 1000
// One answer is often followed by the next question.
const SOON_MS = 100
const CALL_MS = 5000
// Work that nobody waits for must not compete with a turn, nor begin just as `opencode run` is about to end.
const IDLE_MS = 2000
// So that the worker hears why a call ended before it gives up by itself.
const MARGIN_MS = 300
const STALLED_MS = 15 * 60_000

/**
 * @typedef {object} Loan
 * @property {string} id
 * @property {string} instructions
 * @property {string} text
 * @property {string} [model] The one that the settings name.
 * @property {string} [usual] The one that had the turn, or else the project's last.
 * @property {number} maxTokens
 * @property {number} ms
 * @typedef {{providerID: string, id: string}} Model
 * @typedef {"busy" | "stalled" | "barred" | "refused" | "bad" | "late"} Fault
 * @typedef {{text?: string, fault?: Fault, wait?: number, usage?: number[]}} Outcome
 * @typedef {(loan: Loan, model: Model | undefined, signal: AbortSignal) => Promise<Outcome>} Generate
 */

export class Lender {
  #window = randomUUID()
  /** @type {(Outcome & {id: string})[]} */
  #returned = []
  /** @type {NodeJS.Timeout | undefined} */
  #timer
  #busyAt = performance.now()
  /** @type {Map<string, number>} Calls that were given up and have not ended, and since when. */
  #stalled = new Map()
  /** @type {number | undefined} */
  #settingsSavedAt
  #closing = new AbortController()

  /**
   * @param {import("./core.js").Memory} memory
   * @param {boolean} lingers False if the process is known to end with its turn.
   * @param {Generate} generate
   */
  constructor(memory, lingers, generate) {
    this.memory = memory
    this.lingers = lingers
    this.generate = generate
    this.#pollIn(SOON_MS)
  }

  close() {
    this.#closing.abort()
    clearTimeout(this.#timer)
  }

  /**
   * For a host that cannot stop a call, and by itself waits out a limit and tries again. It gets no other meanwhile.
   * @param {string} id
   * @param {Promise<Outcome>} call
   * @param {AbortSignal} signal
   * @returns {Promise<Outcome>}
   */
  abandonable(id, call, signal) {
    return new Promise((resolve, reject) => {
      const abandon = () => {
        this.#stalled.set(id, performance.now())
        resolve({ fault: "stalled" })
      }
      signal.addEventListener("abort", abandon)
      void call.then(resolve, reject).finally(() => {
        signal.removeEventListener("abort", abandon)
        this.#stalled.delete(id)
      })
    })
  }

  #pollIn(/** @type {number} */ ms) {
    clearTimeout(this.#timer)
    if (!this.#closing.signal.aborted) this.#timer = setTimeout(() => this.#poll(), ms).unref()
  }

  async #poll() {
    const { worker, project = "" } = this.memory
    const returned = this.#returned.splice(0)
    try {
      if (worker.borrows || (await this.#haveSettingsChanged())) {
        const body = { window: this.#window, project, takes: this.#takes(), returned }
        const { loans = [], borrows } = await worker.ifRunning("lend", body, CALL_MS)
        worker.borrows = borrows
        for (const loan of loans) void this.#serve(loan)
      }
      this.#pollIn(returned.length || this.#returned.length ? SOON_MS : POLL_MS)
    } catch {
      // They have been paid for.
      this.#returned.push(...returned)
      this.#pollIn(POLL_MS)
    }
  }

  async #haveSettingsChanged() {
    const before = this.#settingsSavedAt
    this.#settingsSavedAt = await stat(join(home(), "settings.json")).then(({ mtimeMs }) => mtimeMs, () => 0)
    return before !== undefined && before !== this.#settingsSavedAt
  }

  #takes() {
    const now = performance.now()
    if (this.memory.markers.oldest) this.#busyAt = now
    if ([...this.#stalled.values()].some((since) => now - since < STALLED_MS)) return "none"
    return this.lingers && now - Math.max(this.#busyAt, this.memory.endedAt) > IDLE_MS ? "all" : "awaited"
  }

  async #serve(/** @type {Loan} */ loan) {
    // A subagent's turn begins after the user's own, and may be on another model.
    const [providerID, ...rest] = (loan.model ?? this.memory.markers.oldest?.model ?? loan.usual)?.split("/") ?? []
    const model = rest.length ? { providerID, id: rest.join("/") } : undefined
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(Math.max(loan.ms - MARGIN_MS, 0))])
    const outcome = await this.generate(loan, model, signal).catch((error) => ({ fault: faultOf(error) }))
    this.#returned.push({ id: loan.id, ...outcome })
    this.#pollIn(0)
  }
}

/**
 * Only its sort goes to the worker, since a provider's message may quote the text or the key.
 * @param {any} error
 * @returns {Fault}
 */
export function faultOf(error) {
  const status = error?.status ?? error?.data?.statusCode
  const said = [error?.name, error?._tag, error?.reason, error?.message, error?.data?.message].join(" ")
  if (status === 429 || status >= 500) return "busy"
  if (/overflow|context.(length|window)|too long|content.?(filter|policy)/i.test(said)) return "refused"
  if ((status > 400 && status < 405) || /auth|credit|billing|model\s?(not|unavailable)/i.test(said)) return "barred"
  return status === 400 || /outputlength/i.test(said) ? "bad" : "busy"
}
