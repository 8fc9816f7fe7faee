// Around a tool call: the rules before it, and after it the warnings and the notes that ride on its result.
import { realpathSync } from "node:fs"
import { resolve, sep } from "node:path"
import { warnings } from "./edits.js"
import { objection } from "./guards.js"
import { generated, isInstalled, orNothing } from "./installed.js"
import { faultIn, refusal } from "./rules.js"

/** @typedef {import("./calls.js").Call} Call */

export class Actions {
  /** @type {Set<string> | undefined} The names of the files and folders that had notes at the last prompt, if known. */
  noted
  #memory
  /** @type {Map<string, Promise<string[]>>} For each session, the records given in its turn, once its last call is done. */
  #given = new Map()

  /** @param {import("./core.js").Memory} memory */
  constructor(memory) {
    this.#memory = memory
  }

  /** Throws if a rule or a guard stops the call, and for no other reason. */
  async before(/** @type {Call} */ call) {
    const { policy, address } = this.#memory
    const ruled = await policy.current().then(({ rules }) => refusal(rules, call, address.host)).catch(() => {})
    const said = ruled ?? orNothing(() => objection(call, address.directory, this.#memory.project))
    if (said && isInstalled()) throw new Error(said)
  }

  /** What is wrong with the settings that the plugin acts on. */
  async faults() {
    const { faults, rules } = await this.#memory.policy.current()
    return [...faults, ...rules.flatMap((rule) => faultIn(rule) ?? [])]
  }

  /**
   * @param {string} session
   * @param {Call} call
   * @param {string} [failure] A command's output, if it failed.
   * @returns {Promise<string>} What to add to the result.
   */
  async after(session, call, failure) {
    if (!isInstalled()) return ""
    const added = await Promise.all([this.#notes(session, call, failure), this.#warnings(session, call)])
    this.#memory.syncSoon()
    return added.filter(Boolean).join("\n")
  }

  /** From now on, what the session can see is all in OpenCode's database. */
  reset(/** @type {string} */ session) {
    this.#given.delete(session)
  }

  /**
   * Calls that run side by side take turns here, or each would be given the same note.
   * @param {string} session
   * @param {Call} call
   * @param {string} [output]
   */
  async #notes(session, { files, command }, output) {
    const failed = command !== undefined && output !== undefined
    if (!failed && !files.some((file) => this.#mayHaveNotes(file))) return ""
    const what = failed ? { command, output } : { files }
    let text = ""
    const next = (this.#given.get(session) ?? Promise.resolve([])).then(async (given) => {
      const found = await this.#memory.atAction(session, what, given)
      text = found.text
      return [...given, ...found.ids]
    })
    this.#given.set(session, next)
    await next
    return text
  }

  #mayHaveNotes(/** @type {string} */ file) {
    const path = resolve(this.#memory.address.directory, file)
    return (orNothing(() => realpathSync(path)) ?? path).split(sep).some((name) => this.noted?.has(name) ?? true)
  }

  /**
   * @param {string} session
   * @param {Call} call
   */
  async #warnings(session, call) {
    if (!call.edits) return ""
    const { policy, address } = this.#memory
    const values = await policy.current()
    const each = call.files.flatMap((file) => orNothing(() => warnings(file, session, address.directory, values)) ?? [])
    // A file's name can hold anything, and must not close the fence.
    const lines = each.map((said) => `- ${said.replace(/[<\p{Cc}]/gu, " ")}`)
    const { tag } = generated()
    return lines.length ? [`<${tag} kind="warning">`, ...lines, `</${tag}>`].join("\n") : ""
  }
}
