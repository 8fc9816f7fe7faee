// With aiProvider "opencode", the worker borrows this window's model. It cannot call us, so we ask it for work.
import { randomUUID } from "node:crypto"

const POLL_MS = 1000
// One answer is often followed by the next question.
const SOON_MS = 100
const CALL_MS = 5000
// Work that nobody waits for must not compete with a turn, nor begin just as `opencode run` is about to end.
const IDLE_MS = 2000

/**
 * @typedef {{id: string, instructions: string, text: string, model?: string, maxTokens: number, ms: number}} Loan
 * @typedef {{providerID: string, id: string}} Model
 * @typedef {"busy" | "barred" | "refused" | "bad" | "late"} Fault
 * @typedef {{text?: string, fault?: Fault, wait?: number, usage?: number[]}} Outcome
 * @typedef {(loan: Loan, model: Model | undefined, signal: AbortSignal) => Promise<Outcome>} Generate
 */

export class Lender {
  /** @type {Model | undefined} The one that the user last talked to here. */
  model
  #window = randomUUID()
  /** @type {(Outcome & {id: string})[]} */
  #returned = []
  /** @type {NodeJS.Timeout | undefined} */
  #timer
  #busyAt = performance.now()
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
    memory.worker.onBorrows = () => this.#timer ?? this.#pollIn(SOON_MS)
    if (memory.worker.borrows) this.#pollIn(0)
  }

  close() {
    this.#closing.abort()
    clearTimeout(this.#timer)
  }

  #pollIn(/** @type {number} */ ms) {
    clearTimeout(this.#timer)
    if (!this.#closing.signal.aborted) this.#timer = setTimeout(() => this.#poll(), ms).unref()
  }

  /** Once the worker is gone or borrows no more, it stops until some other reply says to go on. */
  async #poll() {
    const { worker, markers, project = "" } = this.memory
    if (markers.isAnyOpen) this.#busyAt = performance.now()
    const idle = this.lingers && performance.now() - Math.max(this.#busyAt, this.memory.endedAt) > IDLE_MS
    const returned = this.#returned.splice(0)
    try {
      const body = { window: this.#window, project, idle, returned }
      const { loans, borrows } = await worker.ifRunning("lend", body, CALL_MS)
      for (const loan of loans) void this.#serve(loan)
      if (borrows) return this.#pollIn(returned.length || this.#returned.length ? SOON_MS : POLL_MS)
    } catch {}
    this.#timer = undefined
  }

  async #serve(/** @type {Loan} */ loan) {
    const [providerID, ...rest] = loan.model?.split("/") ?? []
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(Math.max(loan.ms, 0))])
    const model = rest.length ? { providerID, id: rest.join("/") } : this.model
    const outcome = await this.generate(loan, model, signal).catch((error) => ({ fault: faultOf(error) }))
    this.#returned.push({ id: loan.id, ...outcome, ...(signal.aborted && { fault: "late" }) })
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
