// Reaches the worker, and starts it when there is none. No call outlasts its deadline, or keeps the host alive.
import { readFileSync } from "node:fs"
import { request } from "node:http"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { generated, home, isInstalled } from "./installed.js"
import { start } from "./start.js"

const RETRY_MS = 50
const RESTART_GAP_MS = 20_000
// Trouble that passes sooner, such as a start that fails in the middle of an upgrade, is not worth a word.
const LASTING_MS = 3000
const CHECK_MS = 5000

/** @typedef {{pid: number, host?: string, port: number, token: string, version: string}} Listing */

/** Its message says what to do. */
export class Refusal extends Error {}

/** The request reached no worker. Only then may it be sent again: a save must not happen twice. */
class Absent extends Error {}

export class Worker {
  /** @type {number | undefined} The worker that answered last. */
  #pid
  #absent = false
  /** Once for each outage, a hook may wait for the worker to start. */
  #mayWait = false
  #startedAt = -Infinity
  #failed = false
  /** @type {number | undefined} The last worker that was found to be of another version. */
  #challenged
  /** @type {"new" | "lasting" | undefined} */
  #trouble
  /** @type {NodeJS.Timeout | undefined} */
  #check
  #closed = false
  /** Whether it wants this window's model. */
  borrows = false

  /**
   * @param {Record<string, string>} overrides
   * @param {(reason?: string) => void} report Why nothing is being captured, if that is so.
   */
  constructor(overrides, report) {
    this.report = report
    // A header cannot hold more than ASCII.
    const escape = (/** @type {string} */ letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`
    this.overrides = JSON.stringify(overrides).replace(/[^ -~]/g, escape)
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {number} ms
   * @param {number} [startingMs] For a hook: its deadline if it is the one that waits for a start.
   * @returns {Promise<any>}
   */
  async call(route, body, ms, startingMs) {
    if (!isInstalled()) throw new Refusal("Memory has been uninstalled.")
    const began = performance.now()
    const left = () => ((this.#mayWait && startingMs) || ms) - (performance.now() - began)
    try {
      for (;;) {
        try {
          return await this.attempt(route, body, left())
        } catch (error) {
          if (!(error instanceof Absent) || left() < 2 * RETRY_MS) throw error
          if (this.#failed) throw new Refusal("Memory could not start. The user can run `scrubjay doctor` to see why.")
        }
        await sleep(RETRY_MS, undefined, { ref: false })
      }
    } finally {
      if (startingMs) this.#mayWait = false
    }
  }

  /** Asks again in a moment, by when the worker has tried what it was just given. */
  checkSoon() {
    clearTimeout(this.#check)
    if (this.#closed) return
    const check = () => {
      if (this.#trouble === "new") {
        this.#trouble = "lasting"
        if (this.#failed) this.#startedAt = -Infinity
      }
      this.call("sync", {}, CHECK_MS).catch(() => {})
    }
    this.#check = setTimeout(check, LASTING_MS).unref()
  }

  close() {
    this.#closed = true
    clearTimeout(this.#check)
  }

  /**
   * Once only. If there is no worker, it starts one, and does not wait for it.
   * @param {string} route
   * @param {object} body
   * @param {number} ms
   */
  async attempt(route, body, ms) {
    try {
      const worker = listed()
      const reply = await post(worker, route, body, this.overrides, ms)
      this.#answered(worker)
      if (reply.error) throw new Refusal(reply.error.message)
      this.#learn(reply.trouble)
      this.borrows = reply.borrows
      return reply
    } catch (error) {
      if (error instanceof Absent && !this.#absent) this.#absent = this.#mayWait = true
      if (!(error instanceof Refusal)) this.#start()
      throw error
    }
  }

  /**
   * It starts none, or `scrubjay stop` would last a second.
   * @param {string} route
   * @param {object} body
   * @param {number} ms
   */
  async ifRunning(route, body, ms) {
    return post(listed(), route, body, this.overrides, ms)
  }

  #answered(/** @type {Listing} */ { pid, version }) {
    if (pid !== this.#pid) this.#startedAt = -Infinity
    this.#pid = pid
    this.#absent = this.#failed = false
    if (pid === this.#challenged || version === generated().version) return
    // Which is the newer is for `scrubjay start` to say. Asking only once for each worker rules out a fight.
    this.#challenged = pid
    this.#start()
  }

  /** @param {string} [trouble] */
  #learn(trouble) {
    if (!trouble || this.#trouble === "lasting") this.report(trouble)
    else if (!this.#trouble) this.checkSoon()
    this.#trouble = trouble ? (this.#trouble ?? "new") : undefined
  }

  #start() {
    if (!isInstalled() || performance.now() - this.#startedAt < RESTART_GAP_MS) return
    this.#startedAt = performance.now()
    this.#failed = false
    void start().then((reason) => {
      if (!reason || !this.#absent || !isInstalled()) return
      this.#failed = true
      this.#learn(reason)
    })
  }
}

/**
 * A dead worker's port may be another program's by now, and must not be sent a prompt.
 * @returns {Listing}
 */
export function listed() {
  try {
    const worker = JSON.parse(readFileSync(join(home(), "worker.json"), "utf8"))
    process.kill(worker.pid, 0)
    return worker
  } catch {
    throw new Absent()
  }
}

export function workerUrl() {
  try {
    const { host = "127.0.0.1", port } = listed()
    return `http://${host.includes(":") ? `[${host}]` : host}:${port}`
  } catch {}
}

/**
 * Not with `fetch`, which would obey HTTP_PROXY.
 * @param {Listing} worker
 * @param {string} route
 * @param {object} body
 * @param {string} overrides
 * @param {number} ms
 * @returns {Promise<any>}
 */
function post({ host = "127.0.0.1", port, token }, route, body, overrides, ms) {
  const headers = { authorization: `Bearer ${token}`, "scrubjay-overrides": overrides }
  const outgoing = request({ host, port, path: `/plugin/v1/${route}`, method: "POST", headers, agent: false })
  /** @type {NodeJS.Timeout} */
  let timer
  return new Promise((resolve, reject) => {
    timer = setTimeout(() => reject(new Error("The worker did not answer in time.")), ms).unref()
    outgoing.on("socket", (socket) => socket.unref())
    outgoing.on("response", (incoming) => read(incoming).then(resolve, reject))
    outgoing.on("error", (error) => reject("code" in error && error.code === "ECONNREFUSED" ? new Absent() : error))
    outgoing.end(JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)))
  }).finally(() => {
    clearTimeout(timer)
    outgoing.destroy()
  })
}

/** @param {import("node:http").IncomingMessage} incoming */
async function read(incoming) {
  const chunks = []
  for await (const chunk of incoming) chunks.push(chunk)
  if (incoming.statusCode === 401) throw new Absent()
  return JSON.parse(Buffer.concat(chunks).toString())
}
