import { activated } from "./activated.js"
import { Call } from "./calls.js"
import { Memory, safely } from "./core.js"
import { claim } from "./installed.js"
import { Lender } from "./lending.js"
import { COMMANDS, READER, skill } from "./offers.js"
import { RPC } from "./outage.js"
import { isFromTemplate } from "./templates.js"

const CHECKPOINT = "<conversation-checkpoint>"
const CHECKPOINTS_KEPT = 3
const ENDED = /^session\.execution\.(succeeded|failed|interrupted)$/

/**
 * @typedef {{type: string, text?: string}} Part
 * @typedef {{id?: string, role: string, content: Part[], metadata?: {scrubjay?: string}}} Message
 * @typedef {{sessionID: string, system: Part[], messages: Message[], model?: Model}} ModelRequest
 * @typedef {import("./lending.js").Model} Model
 * @typedef {{text(request: {prompt: string, model?: Model}): Promise<{text: string}>}} Generator
 * @typedef {{sessionID: string, messageID: string, prompt: {text: string}, metadata?: object}} Prompt
 * @typedef {{type: string, data: {sessionID: string}, location?: {directory: string}}} HostEvent
 * @typedef {(name: string, hook: (event: any) => Promise<void>) => Promise<unknown>} Hook
 * @typedef {{emit(name: string, data: object): Promise<void>}} Events
 * @typedef {(change: (list: {add(entry: object): void}) => void) => Promise<unknown>} Adding
 * @typedef {{mode: string, description?: string, system?: string, permissions: object[]}} Agent
 * @typedef {{update(id: string, change: (agent: Agent) => void): void}} Agents
 * @typedef {{get(name: string): object | undefined, set(name: string, server: object): void}} Servers
 * @typedef {{content?: string | Part[], metadata?: {exit?: number}}} Result
 * @typedef {{tool: string, sessionID: string, input: unknown, result?: Result}} Run
 * @typedef {object} Host
 * @property {{directory: string}} location
 * @property {{channel?: string}} app
 * @property {{generate: Generator}} experimental
 * @property {{hook: Hook, synthetic(message: object): Promise<unknown>}} session
 * @property {{hook: Hook, transform: Adding}} tool
 * @property {{hook: Hook}} shell
 * @property {{transform: Adding}} command
 * @property {{transform: Adding}} skill
 * @property {{transform(change: (servers: Servers) => void): Promise<unknown>}} mcp
 * @property {{transform(change: (agents: Agents) => void): Promise<unknown>}} agent
 * @property {{get(key: string): Promise<any>, set(key: string, value: unknown): Promise<unknown>}} storage
 * @property {{register(definition: object, handlers: object): Promise<{events: Events}>}} rpc
 * @property {{subscribe(options: {signal: AbortSignal}): AsyncIterable<HostEvent>}} event
 */

/** @param {Host} host */
export async function setup(host) {
  // OpenCode 1 calls this too.
  if (typeof host.session?.hook !== "function") return
  const { directory } = host.location
  const release = claim(directory)
  if (!release) return
  const shared = process.argv.includes("--service")
  /** @type {Events | undefined} Heard by tui.js. The host neither stores them nor shows them to the model. */
  let events
  await safely(async () => ({ events } = await host.rpc.register(RPC, {})))()
  const where = { directory, channel: host.app.channel, shared }
  const memory = await new Memory({ host: 2, ...where }, (notice) => events?.emit("outage", notice)).ready()
  // This call fires no hook, and the host stores none of it.
  /** @type {Lender} */
  const lender = new Lender(memory, true, async ({ id, instructions, text }, model, signal) => {
    const prompt = `${instructions}\n\nThe user's message:\n${text}`
    const call = host.experimental.generate.text({ prompt, model })
    return lender.abandonable(id, call.then((answer) => ({ text: answer.text })), signal)
  })

  /** @returns {Promise<Record<string, string>>} What was added to each of the session's last summaries. */
  const carried = async (/** @type {string} */ session) => (await host.storage.get(session)) ?? {}
  memory.carried = carried
  /** @type {Map<string, string>} The shell's hook is not told the session, so it is looked up by the command. */
  const running = new Map()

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
    const text = await memory.recall(event.sessionID, event.messageID, event.prompt.text)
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
  function stepped({ sessionID, messages, model }) {
    const { id, content = [] } = messages.findLast((message) => message.role === "user" && message.id) ?? {}
    if (id && !memory.has(sessionID, id)) {
      memory.begin(sessionID, id, isFromTemplate(content.map((part) => part.text).join("\n"), directory))
    }
    if (model) memory.markers.setModel(sessionID, model.providerID, model.id)
  }

  const compacting = (/** @type {ModelRequest} */ { sessionID }) => memory.beforeCompaction(sessionID)

  async function starting(/** @type {Run} */ { sessionID, tool, input }) {
    const call = new Call(tool, input)
    await memory.actions.before(call)
    if (call.command) running.set(call.command, sessionID)
  }

  function spawning(/** @type {{command: string, env: Record<string, string | undefined>}} */ { command, env }) {
    Object.assign(env, memory.environment(env.OPENCODE_SESSION_ID ?? running.get(command)))
  }

  async function ran(/** @type {Run} */ { sessionID, tool, input, result }) {
    const call = new Call(tool, input)
    running.delete(call.command ?? "")
    if (!result) return memory.syncSoon()
    const parts = typeof result.content === "string" ? [{ type: "text", text: result.content }] : (result.content ?? [])
    const failure = result.metadata?.exit ? parts.map((part) => part.text ?? "").join("\n") : undefined
    const text = await memory.actions.after(sessionID, call, failure)
    if (text) result.content = [...parts, { type: "text", text }]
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
  await host.session.hook("compaction", safely(compacting))
  await host.tool.hook("execute.before", starting)
  await host.tool.hook("execute.after", safely(ran))
  await safely(() => host.shell.hook("create.before", safely(spawning)))()
  await safely(offer)(host, memory)
  await safely(offerActivated)(host, memory)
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
    release()
    stop.abort()
    lender.close()
    memory.close()
  }
}

/**
 * @param {Host} host
 * @param {Memory} memory
 */
async function offer(host, memory) {
  await host.command.transform((commands) => {
    for (const [name, description] of Object.entries(COMMANDS)) {
      const execute = safely(async (/** @type {Prompt} */ { sessionID, prompt }) => {
        const { shown, for_model: told } = await memory.command(name, sessionID, prompt.text)
        const text = `The user ran /${name}, which is done, and has seen its result.\n\n${told ?? shown}`
        await host.session.synthetic({ sessionID, text, description: shown, resume: false })
      })
      commands.add({ name, description, execute })
    }
  })
  if (!memory.canSearch) return
  const found = skill()
  await host.skill.transform((skills) => skills.add({ id: found.name, ...found }))
  await host.agent.transform((agents) =>
    agents.update(READER.name, (agent) => {
      Object.assign(agent, { mode: "subagent", description: READER.description, system: READER.prompt })
      const allowed = READER.tools.map((action) => ({ action, resource: "*", effect: "allow" }))
      agent.permissions.push({ action: "*", resource: "*", effect: "deny" }, ...allowed)
    }),
  )
}

/**
 * A server of the same name in the user's own config wins.
 * @param {Host} host
 * @param {Memory} memory
 */
async function offerActivated(host, memory) {
  const { skills, servers } = activated(host.location.directory, memory.project)
  for (const each of skills) await host.skill.transform((list) => list.add({ id: each.name, ...each }))
  for (const [name, server] of servers) await host.mcp.transform((list) => list.get(name) ?? list.set(name, server))
}
