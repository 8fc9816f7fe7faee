// The installed plugin, called as OpenCode 1 calls it. Each line in is a turn, and each line out what was shown so far.
import { createInterface } from "node:readline"
import { pathToFileURL } from "node:url"

const shown = []
const client = { tui: { showToast: async ({ body }) => shown.push(body.message) } }
const { default: plugin } = await import(pathToFileURL(process.argv[2]))
const hooks = await plugin.server({ directory: process.cwd(), client })
for await (const line of createInterface({ input: process.stdin })) {
  const { session, message } = JSON.parse(line)
  if (message) {
    await hooks["chat.message"]({ sessionID: session }, { message: { id: message }, parts: [] })
    await hooks.event({ event: { type: "session.idle", properties: { sessionID: session } } })
  }
  console.log(JSON.stringify(shown))
}
await hooks.dispose()
