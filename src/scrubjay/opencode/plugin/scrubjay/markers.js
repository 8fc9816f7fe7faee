// A marker is a small file that names a turn. The worker reads the turn itself from OpenCode's database.
import { randomUUID } from "node:crypto"
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { home, isInstalled } from "./installed.js"

/**
 * @typedef {{message: string | null, command?: boolean, verdict?: string, model?: string, time: number, name: string}} Turn
 * @typedef {object} State
 * @property {Map<string, Turn[]>} open The turns under way, by session. Prompts can be queued, so there may be several.
 * @property {Map<string, object>} unwritten Markers that the disk has not yet taken, by name.
 */

// OpenCode 2 reloads the plugin when it is upgraded, even in mid-turn, and the new code has to end those turns.
// Give this another name if `State` changes.
const KEPT = Symbol.for("scrubjay.markers.1")
/** @type {Map<string, State>} */
const states = (/** @type {any} */ (globalThis)[KEPT] ??= new Map())

export class Markers {
  #common
  #report
  #state

  /**
   * @param {{directory: string} & Record<string, unknown>} common What each one holds.
   * @param {(reason?: string) => void} report
   */
  constructor(common, report) {
    this.#common = common
    this.#report = report
    this.#state = states.get(common.directory) ?? { open: new Map(), unwritten: new Map() }
    states.set(common.directory, this.#state)
  }

  /** Of the turns under way. */
  get oldest() {
    return [...this.#state.open.values()].at(0)?.at(-1)
  }

  /**
   * @param {string} session
   * @param {string} provider
   * @param {string} model
   */
  setModel(session, provider, model) {
    const turn = this.open(session).at(-1)
    if (turn) turn.model = `${provider}/${model}`
  }

  /** @returns {Turn[]} */
  open(/** @type {string} */ session) {
    return this.#state.open.get(session) ?? []
  }

  /**
   * @param {string} session
   * @param {string} message
   * @param {boolean} command
   */
  begin(session, message, command) {
    const turn = { ...stamp(), message, command }
    this.#state.open.set(session, [...this.open(session), turn])
    this.#write(session, turn, false)
  }

  end(/** @type {string} */ session) {
    for (const turn of this.open(session)) this.#write(session, turn, true)
    this.#state.open.delete(session)
  }

  revise(/** @type {string} */ session) {
    this.#write(session, { ...stamp(), message: null }, true)
  }

  flush() {
    const { unwritten } = this.#state
    const folder = join(home(), "markers")
    if (!isInstalled()) unwritten.clear()
    try {
      for (const [name, marker] of unwritten) {
        save(folder, name, marker)
        unwritten.delete(name)
      }
    } catch (error) {
      const { code } = /** @type {NodeJS.ErrnoException} */ (error)
      return this.#report(`Cannot write to ${folder} (${code}). Check that it is yours, and that its disk has room.`)
    }
    this.#report()
  }

  /**
   * @param {string} session
   * @param {Turn} turn
   * @param {boolean} ended
   */
  #write(session, { name, ...turn }, ended) {
    this.#state.unwritten.set(name, { ...this.#common, ...turn, session, ended, pid: process.pid })
    this.flush()
  }
}

function stamp() {
  const time = Date.now()
  return { time, name: `${time}-${randomUUID()}` }
}

/**
 * @param {string} folder
 * @param {string} name
 * @param {object} marker
 */
function save(folder, name, marker) {
  const draft = join(folder, `${name}.tmp`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, JSON.stringify(marker), { mode: 0o600 })
    renameSync(draft, join(folder, `${name}.json`))
  } finally {
    rmSync(draft, { force: true })
  }
}
