import { Memory, safely } from "./core.js"
import { RPC } from "./outage.js"
import { isFromTemplate } from "./templates.js"

const CHECKPOINT = "<conversation-checkpoint>"
const CHECKPOINTS_KEPT = 3
const ENDED = /^session\.execution\.(succeeded|failed|interrupted)$/

/**
 * @typedef {{type: string, text?: string}} Part
 * @typedef {{id?: string, role: string, content: Part[], metadata?: {scrubjay?: string}}} Message
 * @typedef {{sessionID: string, system: Part[], messages: Message[]}} ModelRequest
 * @typedef {{sessionID: string, messageID: string, prompt: {text: string}, metadata?: object}} Prompt
 * @typedef {{type: string, data: {sessionID: string}, location?: {directory: string}}} HostEvent
 * @typedef {(name: string, hook: (event: any) => Promise<void>) => Promise<unknown>} Hook
 * @typedef {{emit(name: string, data: object): Promise<void>}} Events
 * @typedef {object} Host
 * @property {{directory: string}} location
 * @property {{channel?: string}} app
 * @property {{hook: Hook}} session
 * @property {{hook: Hook, transform(change: (tools: {add(tool: object): void}) => void): Promise<unknown>}} tool
 * @property {{get(key: string): Promise<any>, set(key: string, value: unknown): Promise<unknown>}} storage
 * @property {{register(definition: object, handlers: object): Promise<{events: Events}>}} rpc
 * @property {{subscribe(options: {signal: AbortSignal}): AsyncIterable<HostEvent>}} event
 */

/** @param {Host} host */
export async function setup(host) {
  // OpenCode 1 calls this too.
  if (typeof host.session?.hook !== "function") return
  const { directory } = host.location
  const shared = process.argv.includes("--service")
  /** @type {Events | undefined} Heard by tui.js. The host neither stores them nor shows them to the model. */
  let events
  await safely(async () => ({ events } = await host.rpc.register(RPC, {})))()
  const where = { directory, channel: host.app.channel, shared }
  const memory = new Memory({ host: 2, ...where }, (notice) => events?.emit("outage", notice))

  /** @returns {Promise<Record<string, string>>} What was added to each of the session's last summaries. */
  const carried = async (/** @type {string} */ session) => (await host.storage.get(session)) ?? {}

  /**
   * Asked for once and kept by the host, even if empty: each request must extend the last, across restarts too.
   * @param {string} session
   * @param {string} checkpoint
   */
  async function carryOver(session, checkpoint) {
    const known = await carried(session)
    if (checkpoint in known) return known[checkpoint]
    const text = await memory.carryOver(session)
    const kept = [...Object.entries(known), [checkpoint, text]].slice(-CHECKPOINTS_KEPT)
    await host.storage.set(session, Object.fromEntries(kept))
    return text
  }

  /** @param {Prompt} event */
  async function prompted(event) {
    memory.begin(event.sessionID, event.messageID, isFromTemplate(event.prompt.text, directory))
    const text = await memory.recall(event.sessionID, event.prompt.text, await carried(event.sessionID))
    if (text) event.metadata = { ...event.metadata, scrubjay: text }
  }

  /**
   * The host stores no edit made here, so the same ones are made to every request.
   * @param {ModelRequest} request
   */
  async function requested({ sessionID, system, messages }) {
    system.push({ type: "text", text: memory.note })
    for (const { id, role, content, metadata } of messages) {
      const checkpoint = role === "user" && id && content[0]?.text?.startsWith(CHECKPOINT)
      const text = checkpoint ? await carryOver(sessionID, id) : metadata?.scrubjay
      if (text) content.push({ type: "text", text: `\n\n${text}` })
    }
  }

  /**
   * A turn that the service resumes after a crash has no prompt.
   * @param {ModelRequest} request
   */
  function stepped({ sessionID, messages }) {
    const { id, content = [] } = messages.findLast((message) => message.role === "user" && message.id) ?? {}
    if (!id || memory.has(sessionID, id)) return
    memory.begin(sessionID, id, isFromTemplate(content.map((part) => part.text).join("\n"), directory))
  }

  /** Events reach every project's copy of the plugin. */
  function heard(/** @type {HostEvent} */ { type, data, location }) {
    if (ENDED.test(type)) memory.end(data.sessionID)
    if (type.startsWith("session.revert.") && location?.directory === directory) memory.revise(data.sessionID)
  }

  await host.session.hook("prompt", safely(prompted))
  await host.session.hook("context", safely(stepped))
  await host.session.hook("context", safely(requested))
  await host.session.hook("compaction", safely(requested))
  await host.session.hook("compaction", safely(() => memory.sync()))
  await host.tool.hook("execute.after", safely(() => memory.sync()))
  await host.tool.transform((tools) => {
    for (const { id, name, description, schema } of memory.tools) {
      const execute = async (/** @type {unknown} */ given, /** @type {{sessionID: string}} */ { sessionID }) => ({
        content: await memory.tool(name, sessionID, given),
      })
      tools.add({ name: id, description, input: schema, options: { codemode: false }, execute })
    }
  })

  const stop = new AbortController()
  void safely(async () => {
    for await (const event of host.event.subscribe({ signal: stop.signal })) await safely(heard)(event)
  })()
  return () => {
    stop.abort()
    memory.close()
  }
}
