import { setTimeout as sleep } from "node:timers/promises"
import { Memory, safely } from "./core.js"
import { oncePerOutage } from "./outage.js"

const DRAWING_MS = 3000

/**
 * @typedef {{sessionID: string}} InSession
 * @typedef {{id: string, type: string, text?: string, synthetic?: boolean, [more: string]: unknown}} Part
 * @typedef {{id: string, sessionID: string, role: string, summary?: unknown}} Info
 */

/** @param {{directory: string, client: {tui: {showToast(request: {body: object}): Promise<unknown>}}}} input */
export async function server({ directory, client }) {
  let isNewSession = false
  const tell = oncePerOutage(async (body) => {
    // A toast that is up before a session's page is drawn ends up beneath its first message.
    if (isNewSession) await sleep(DRAWING_MS, undefined, { ref: false })
    await client.tui.showToast({ body })
  })
  const memory = new Memory({ host: 1, directory }, tell)
  /** @type {Set<string>} Sessions whose next prompt comes from a slash command. */
  const commanded = new Set()
  /** @type {Map<string, {to?: string, summary?: string}>} Compactions under way. */
  const compacting = new Map()
  /** @type {Map<string, string | undefined>} */
  const undone = new Map()

  /** @param {{event: {type: string, properties: InSession & {info: Info & {revert?: {messageID: string}}}}}} input */
  function event({ event: { type, properties } }) {
    const { sessionID, info } = properties
    if (type === "session.created") isNewSession = true
    if (type === "session.idle") {
      isNewSession = false
      compacting.delete(sessionID)
      memory.end(sessionID)
    }
    if (type === "session.updated" && info.revert?.messageID !== undone.get(info.id)) {
      undone.set(info.id, info.revert?.messageID)
      memory.revise(info.id)
    }
    // On a user's message, `summary` is an object.
    if (type === "message.updated" && info.summary === true) {
      const compaction = compacting.get(info.sessionID)
      if (compaction) compaction.summary = info.id
    }
  }

  /**
   * @param {InSession} input
   * @param {{message: Info, parts: Part[]}} output
   */
  async function prompted({ sessionID }, { message, parts }) {
    memory.begin(sessionID, message.id, commanded.delete(sessionID))
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text)
    const text = await memory.recall(sessionID, typed.join("\n"))
    // Parts are ordered by id, and one that is missing or taken breaks the prompt.
    const last = parts.map((part) => part.id).sort().at(-1)
    if (!text || !last) return
    parts.push({ id: `${last}m`, sessionID, messageID: message.id, type: "text", text, synthetic: true })
  }

  /**
   * @param {unknown} _
   * @param {{messages: {info: Info}[]}} output
   */
  function shown(_, { messages }) {
    const last = messages.at(-1)?.info
    if (!last) return
    const compaction = compacting.get(last.sessionID)
    // The summariser is shown only the messages that will be dropped, which is the one way to learn which are kept.
    if (compaction) compaction.to ??= last.id
    // After an overflow, OpenCode goes on from a copy of the prompt, and calls no `chat.message` for it.
    else if (last.role === "user") memory.begin(last.sessionID, last.id, memory.isCommanded(last.sessionID))
  }

  /**
   * @param {InSession & {messageID: string}} input
   * @param {{text: string}} output
   */
  async function completed({ sessionID, messageID }, output) {
    const compaction = compacting.get(sessionID)
    if (compaction?.summary !== messageID) return
    compacting.delete(sessionID)
    const text = await memory.carryOver(sessionID, compaction.to)
    if (text) output.text += `\n\n${text}`
  }

  /**
   * Every argument of a plugin's tool counts as required until it is changed here.
   * @param {{toolID: string}} input
   * @param {{jsonSchema?: object}} output
   */
  function defined({ toolID }, output) {
    const tool = memory.tools.find(({ id }) => id === toolID)
    if (tool) output.jsonSchema = tool.schema
  }

  const tools = memory.tools.map(({ id, name, description, schema }) => {
    /** @type {(given: unknown, context: InSession) => Promise<string>} */
    const execute = (given, { sessionID }) => memory.tool(name, sessionID, given)
    return [id, { description, args: schema.properties, execute }]
  })

  return {
    tool: Object.fromEntries(tools),
    event: safely(event),
    "chat.message": safely(prompted),
    "tool.definition": safely(defined),
    "tool.execute.after": safely(() => memory.sync()),
    "command.execute.before": safely((/** @type {InSession} */ { sessionID }) => commanded.add(sessionID)),
    // Added to the first, since a second entry becomes a second system message, which some providers refuse.
    "experimental.chat.system.transform": safely((_, /** @type {{system: string[]}} */ { system }) => {
      system[0] = `${system[0] ?? ""}\n\n${memory.note}`
    }),
    "experimental.session.compacting": safely((/** @type {InSession} */ { sessionID }) => {
      compacting.set(sessionID, {})
      memory.sync()
    }),
    "experimental.chat.messages.transform": safely(shown),
    "experimental.text.complete": safely(completed),
    dispose: safely(() => memory.close()),
  }
}
