import { dirname } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { activated } from "./activated.js"
import { Call } from "./calls.js"
import { Memory, safely } from "./core.js"
import { claim, generated } from "./installed.js"
import { SessionLender } from "./lending1.js"
import { COMMANDS, READER, skill } from "./offers.js"
import { oncePerOutage } from "./outage.js"

const DRAWING_MS = 3000
// With no placeholder, OpenCode would append what was typed, and run any !`command` in it. This one is never filled.
const TEMPLATE = "Tell the user that this memory command did not run.$9999"

/**
 * @typedef {{sessionID: string}} InSession
 * @typedef {{id?: string, type: string, text?: string, metadata?: object, [more: string]: unknown}} Part
 * @typedef {{id: string, sessionID: string, role: string, summary?: unknown, model?: Chosen}} Info
 * @typedef {{providerID: string, modelID: string}} Chosen
 * @typedef {{parentID?: string, revert?: {messageID: string}}} SessionInfo
 * @typedef {{showToast(request: {body: object}): Promise<unknown>}} Tui
 * @typedef {{tui: Tui, session: import("./lending1.js").Sessions}} Client
 * @typedef {object} Config
 * @property {Record<string, {template?: string}>} [command]
 * @property {Record<string, object>} [agent]
 * @property {{paths?: string[]}} [skills]
 * @property {Record<string, object>} [mcp]
 */

/**
 * @param {{directory: string, client: Client}} input
 * @returns {Promise<object>}
 */
export async function server({ directory, client }) {
  const release = claim(directory)
  if (!release) return {}
  let isNewSession = false
  const tell = oncePerOutage(async (body) => {
    // A toast that is up before a session's page is drawn ends up beneath its first message.
    if (isNewSession) await sleep(DRAWING_MS, undefined, { ref: false })
    await client.tui.showToast({ body })
  })
  const memory = await new Memory({ host: 1, directory }, tell).ready()
  const lending = new SessionLender(memory, client.session)
  /** @type {Set<string>} Our slash commands, but for any whose name the user has taken. */
  const offered = new Set()
  /** @type {Set<string>} Sessions whose next prompt comes from a slash command. */
  const commanded = new Set()
  /** @type {Map<string, {to?: string, summary?: string}>} Compactions under way. */
  const compacting = new Map()
  /** @type {Map<string, string | undefined>} */
  const undone = new Map()

  /** @param {{event: {type: string, properties: InSession & {info: Info & SessionInfo}}}} input */
  function event({ event: { type, properties } }) {
    const { sessionID, info } = properties
    if (lending.owns(sessionID)) return lending.heard({ type, properties })
    if (type === "session.created" && !info.parentID) isNewSession = true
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
    if (isOwnCommand(parts) || lending.owns(sessionID)) return
    memory.begin(sessionID, message.id, commanded.delete(sessionID))
    if (message.model) memory.markers.setModel(sessionID, message.model.providerID, message.model.modelID)
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text)
    const text = await memory.recall(sessionID, message.id, typed.join("\n"))
    // Parts are ordered by id, and one that is missing or taken breaks the prompt.
    const last = parts.map((part) => part.id).sort().at(-1)
    if (!text || !last) return
    parts.push({ id: `${last}m`, sessionID, messageID: message.id, type: "text", text, synthetic: true })
  }

  /**
   * @param {unknown} _
   * @param {{messages: {info: Info, parts: Part[]}[]}} output
   */
  function shown(_, { messages }) {
    const { info: last, parts = [] } = messages.at(-1) ?? {}
    if (!last || lending.owns(last.sessionID)) return
    const compaction = compacting.get(last.sessionID)
    // The summariser is shown only the messages that will be dropped, which is the one way to learn which are kept.
    if (compaction) compaction.to ??= last.id
    // After an overflow, OpenCode goes on from a copy of the prompt, and calls no `chat.message` for it.
    else if (last.role === "user" && !isOwnCommand(parts)) {
      memory.begin(last.sessionID, last.id, memory.isCommanded(last.sessionID))
    }
  }

  /**
   * @param {InSession & {messageID: string}} input
   * @param {{text: string}} output
   */
  async function completed({ sessionID, messageID }, output) {
    if (lending.owns(sessionID)) return
    const compaction = compacting.get(sessionID)
    if (compaction?.summary !== messageID) return takeVerdict(sessionID, output)
    compacting.delete(sessionID)
    const text = await memory.carryOver(sessionID, compaction.to)
    if (text) output.text += `\n\n${text}`
  }

  /**
   * @param {string} session
   * @param {{text: string}} output
   */
  async function takeVerdict(session, output) {
    const tag = new RegExp(generated().verdict, "gim")
    const verdict = output.text.match(tag)?.at(-1)
    if (!verdict || !(await memory.policy.current()).verdictTag) return
    for (const turn of memory.markers.open(session)) turn.verdict = verdict
    // Some providers refuse a message with no text.
    output.text = output.text.replace(tag, "").trimEnd() || "Done."
  }

  function configured(/** @type {Config} */ config) {
    for (const [name, description] of Object.entries(COMMANDS)) {
      const command = ((config.command ??= {})[name] ??= /** @type {object} */ ({ template: TEMPLATE, description }))
      if (command.template === TEMPLATE) offered.add(name)
    }
    lending.configure(config)
    const { skills, servers } = activated(directory, memory.project)
    if (servers.length) config.mcp = { ...Object.fromEntries(servers), ...config.mcp }
    const paths = [...skills, ...(memory.canSearch ? [skill()] : [])].map(({ path }) => dirname(path))
    config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...paths] }
    if (!memory.canSearch) return
    const { name, description, prompt, tools } = READER
    const permission = { "*": "deny", ...Object.fromEntries(tools.map((tool) => [tool, "allow"])) }
    const reader = { mode: "subagent", description, prompt, permission, ...config.agent?.[name] }
    config.agent = { ...config.agent, [name]: reader }
  }

  /**
   * A command always ends in a model request here. By then it is done, and the model is only told so.
   * @param {InSession & {command: string, arguments: string}} input
   * @param {{parts: Part[]}} output
   */
  async function commandTyped({ sessionID, command, arguments: text }, { parts }) {
    if (!offered.has(command)) return void commanded.add(sessionID)
    const { shown, for_model: told } = await memory.command(command, sessionID, text)
    const midTurn = memory.markers.open(sessionID).length > 0
    const idle = command === "memory-recall" ? "Say briefly what it shows." : "Acknowledge it in a few words."
    const asked = midTurn ? "Carry on with your task." : `Call no tool. ${idle}`
    const hidden = `The user ran /${command}, which is done, and can see its result. ${asked}\n\n${told ?? shown}`
    parts.length = 0
    parts.push({ type: "text", text: shown, ignored: true })
    parts.push({ type: "text", text: hidden, synthetic: true, metadata: { scrubjayCommand: { midTurn } } })
  }

  /**
   * @param {InSession & {tool: string, args: unknown}} input
   * @param {{output?: string, metadata?: {exit?: number | null}}} result
   */
  async function ran({ sessionID, tool, args }, result) {
    const failure = result.metadata?.exit ? result.output : undefined
    const text = await memory.actions.after(sessionID, new Call(tool, args), failure)
    if (text) result.output += `\n\n${text}`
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
    config: safely(configured),
    "tool.execute.before": (/** @type {{tool: string}} */ { tool }, /** @type {{args: unknown}} */ { args }) =>
      memory.actions.before(new Call(tool, args)),
    "tool.execute.after": safely(ran),
    "shell.env": safely((/** @type {Partial<InSession>} */ { sessionID }, /** @type {{env: object}} */ { env }) =>
      Object.assign(env, memory.environment(sessionID)),
    ),
    "command.execute.before": safely(commandTyped),
    // Added to the first, since a second entry becomes a second system message, which some providers refuse.
    "experimental.chat.system.transform": safely(
      (/** @type {Partial<InSession>} */ { sessionID }, /** @type {{system: string[]}} */ { system }) => {
        if (!lending.owns(sessionID)) system[0] = `${system[0] ?? ""}\n\n${memory.note}`
      },
    ),
    "chat.params": safely((/** @type {InSession} */ { sessionID }, output) => lending.limit(sessionID, output)),
    "experimental.session.compacting": safely((/** @type {InSession} */ { sessionID }) => {
      if (lending.owns(sessionID)) return lending.stop(sessionID, "refused")
      compacting.set(sessionID, {})
      return memory.beforeCompaction(sessionID)
    }),
    "experimental.chat.messages.transform": safely(shown),
    "experimental.text.complete": safely(completed),
    dispose: safely(() => {
      release()
      lending.lender.close()
      memory.close()
    }),
  }
}

function isOwnCommand(/** @type {Part[]} */ parts) {
  return parts.some((part) => part.metadata && "scrubjayCommand" in part.metadata)
}
